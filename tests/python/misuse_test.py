"""Misuse raises and never crashes; and waits leave room for threads and signals."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import mxengine
from common import DEQUEUE, ENDLESS, await_waiters, column, connect, outcome, queue, start
from tap import raises, same


def test_closed_objects():
    connection = queue(1, 2)
    with connection.execute("SELECT * FROM q") as closed:
        closed.fetchone()
    for call in closed.fetchone, closed.fetchall, lambda: closed.execute("SELECT 1"):
        with raises(mxengine.ProgrammingError, "cursor is closed"):
            call()
    left = connection.execute("SELECT * FROM q")
    left.fetchone()
    connection.close()
    for call in left.fetchone, connection.cursor, connection.commit, lambda: left.execute("SELECT 1"):
        with raises(mxengine.ProgrammingError, "connection is closed"):
            call()
    for call in connection.close, connection.cancel, left.close:
        call()


def test_calls_that_make_no_sense():
    connection = queue()
    for call in [
        connection.cursor().fetchone,
        connection.execute("DELETE FROM q").fetchall,
        lambda: connection.execute(None),
        lambda: connection.execute(""),
        lambda: connection.execute("SELECT 1").fetchmany(-1),
        lambda: connection.executemany("SELECT ?", [(1,)]),
        lambda: connection.executescript(DEQUEUE),
        mxengine.current_connection,
    ]:
        with raises(mxengine.ProgrammingError):
            call()
    with raises(ValueError):
        connection.execute("DELETE FROM q\0 WHERE n = 1")


def test_two_threads_on_one_connection():
    connection = queue()
    other = connection.execute("SELECT * FROM q")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(connection.execute(DEQUEUE).fetchone)
        await_waiters()
        for call in connection.commit, connection.close, other.fetchone:
            with raises(mxengine.ProgrammingError, "another thread"):
                call()
        del other, call
        with connect() as publisher:
            publisher.execute("INSERT INTO q (n) VALUES (7)")
        same(waiting.result().n, 7)
    connection.commit()


def test_another_thread_cancels_a_wait():
    connection = queue()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(connection.execute(DEQUEUE).fetchone)
        await_waiters()
        connection.cancel()
        with raises(mxengine.OperationalError, sqlcode=-8007):
            waiting.result()


def test_a_child_of_fork_cannot_use_or_harm_the_connection():
    connection = queue(1)
    cursor = connection.execute(DEQUEUE)
    cursor.fetchone()
    if (child := os.fork()) == 0:
        status = 1
        try:
            for call in connection.commit, cursor.fetchone, lambda: connection.execute("SELECT 1"):
                with raises(mxengine.ProgrammingError, "fork"):
                    call()
            connection.close()
            same(column("SELECT n FROM q"), [1])
            status = 0
        finally:
            os._exit(status)
    same(os.waitpid(child, 0)[1], 0)
    connection.commit()
    same(column("SELECT n FROM q"), [])


def test_exit_with_cursors_open_and_threads_waiting():
    queue(1)
    program = """
        import asyncio, threading
        cursor = connect().execute(DEQUEUE)
        cursor.fetchone()
        threading.Thread(target=connect().execute(DEQUEUE).fetchone, daemon=True).start()
        await_waiters()
        kept = asyncio.run(mxengine.aio.connect("db"))
    """
    same(outcome(start(program)), (0, ""))
    same(column("SELECT n FROM q"), [1])


def test_a_signal_ends_a_wait_or_a_long_query():
    holder = queue(1)
    holder.execute("DELETE FROM q")
    for sql in DEQUEUE, "UPDATE q SET tries = 1", ENDLESS:
        process = start(f"""
            connection = connect()
            try:
                print(flush=True)
                connection.execute({sql!r}).fetchone()
            except KeyboardInterrupt:
                print(connection.execute("SELECT 'usable'").fetchone()[0])
        """)
        process.stdout.readline()
        await_waiters(int(sql != ENDLESS))
        process.send_signal(signal.SIGINT)
        same(outcome(process), (0, "usable\n"))


def test_a_wait_goes_on_after_a_handler_that_returns():
    publisher = queue()

    def publish(*_):
        with publisher:
            publisher.execute("INSERT INTO q (n) VALUES (7)")

    signal.signal(signal.SIGUSR1, publish)
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (await_waiters(), os.kill(os.getpid(), signal.SIGUSR1)))
        same(connect().execute(DEQUEUE).fetchone().n, 7)
