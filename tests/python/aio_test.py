"""mxengine.aio. Each test would hang if a call blocked the event loop."""

import asyncio
import random

import mxengine
from common import COUNTING, DEQUEUE, ENDLESS, await_waiters, column, committed, queue
from tap import raises, same


async def connect(**options):
    return await mxengine.aio.connect("db", durability="write", **options)


async def blocked(call, waiters=1):
    task = asyncio.create_task(call)
    await asyncio.to_thread(await_waiters, waiters)
    return task


async def cancel(task):
    task.cancel()
    with raises(asyncio.CancelledError):
        await task


async def publish(*numbers):
    async with await connect() as connection:
        await connection.executemany("INSERT INTO q (n) VALUES (?)", [(n,) for n in numbers])


async def test_queries_and_transactions():
    queue()
    await publish(*range(600))
    connection = await connect()
    async with await connection.execute("SELECT n FROM q") as cursor:
        rows = [await cursor.fetchone(), *await cursor.fetchmany(300)] + [row async for row in cursor]
    same(rows, [(n,) for n in range(600)])
    same((await connection.execute("DELETE FROM q")).rowcount, 600)
    await connection.close()
    same(column("SELECT COUNT(*) FROM q"), [600])
    with raises(mxengine.ProgrammingError, "closed"):
        await connection.commit()


async def test_a_waiting_stream_leaves_its_connection_free():
    queue()
    connection = await connect()
    waiting = await blocked((await connection.execute(DEQUEUE)).fetchone())
    same(await (await connection.execute("SELECT 1")).fetchall(), [(1,)])
    await publish(7)
    same((await waiting).n, 7)


async def test_a_stream_times_out():
    queue()
    with raises(mxengine.StreamTimeout):
        await (await (await connect(stream_timeout=5)).execute(DEQUEUE)).fetchone()


async def test_a_lock_wait_and_a_long_query_can_be_cancelled():
    holder = queue(1)
    holder.execute("DELETE FROM q")
    connection = await connect()
    await cancel(await blocked(connection.execute("UPDATE q SET tries = 1")))
    with raises(TimeoutError):
        await asyncio.wait_for((await connection.execute(ENDLESS)).fetchone(), 0.01)
    waiting = await blocked(connection.execute("UPDATE q SET tries = 1"))
    holder.rollback()
    same((await waiting).rowcount, 1)


async def test_tasks_that_deadlock_get_the_error():
    queue(1, 2)

    async def take(connection, sql, n):
        try:
            return await (await connection.execute(sql, [n])).fetchone()
        finally:
            await connection.rollback()

    for sql in "DELETE FROM q WHERE n = ? RETURNING n", "SELECT n FROM (DELETE FROM STREAM(q) WHERE n = ?) q":
        first, second = await connect(), await connect()
        await first.execute("DELETE FROM q WHERE n = 1")
        await second.execute("DELETE FROM q WHERE n = 2")
        waiting = await blocked(take(first, sql, 2))
        ends = await asyncio.gather(waiting, take(second, sql, 1), return_exceptions=True)
        same(sorted(getattr(end, "sqlcode", 0) for end in ends), [-8616, 0])


async def test_a_cancelled_fetch_takes_no_row_at_any_moment():
    queue()
    chance = random.Random(1)
    connection = await connect()
    cursor = await connection.execute(DEQUEUE)
    seen = []
    for n in range(300):
        fetch = asyncio.create_task(cursor.fetchone())
        if n % 3:
            await publish(n)
        for _ in range(chance.randrange(9)):
            await asyncio.sleep(0)
        fetch.cancel()
        await asyncio.wait([fetch])
        seen += [] if fetch.cancelled() else [fetch.result().n]
        await connection.commit()
    same(sorted(seen + column("SELECT n FROM q")), [n for n in range(300) if n % 3])


async def test_what_is_cancelled_just_too_late_is_undone():
    queue(1)
    connection = await connect()
    cursor = await connection.execute(DEQUEUE + " LIMIT 1")
    for call in connection.execute("DELETE FROM q RETURNING n"), cursor.fetchone():
        task = asyncio.create_task(call)
        await asyncio.sleep(0)
        await cancel(task)
        await connection.commit()
        same(column("SELECT n FROM q"), [1])
    same((await cursor.fetchone()).n, 1)


async def test_work_is_stopped_in_a_lock_wait():
    holder = queue(1)
    holder.execute("DELETE FROM q")
    connection = await connect()
    working = await blocked(connection.work("SELECT * FROM (DELETE FROM STREAM(q)) AS q", print))
    connection.stop_work()
    await working


async def test_a_cancelled_waiter_does_not_keep_a_row_from_the_next():
    queue()
    first = await blocked((await (await connect()).execute(DEQUEUE)).fetchone())
    second = await blocked((await (await connect()).execute(DEQUEUE)).fetchone(), 2)
    await cancel(first)
    await publish(7)
    same((await second).n, 7)


async def test_closing_ends_a_wait():
    queue()
    connection = await connect()
    waiting = await blocked((await connection.execute(DEQUEUE)).fetchone())
    await connection.close()
    with raises(mxengine.ProgrammingError, "closed"):
        await waiting


async def test_work_gives_back_the_row_of_a_cancelled_task():
    queue(1, 2)
    connection = await connect()
    began = asyncio.Event()

    async def handle(row):
        await connection.execute("INSERT INTO done VALUES (?)", row)
        if row.n == 2:
            began.set()
            await asyncio.Future()

    working = asyncio.create_task(connection.work(COUNTING, handle))
    await began.wait()
    await cancel(working)
    same((column("SELECT n FROM done"), committed("SELECT n, tries FROM q")), ([1], [(2, 1)]))
