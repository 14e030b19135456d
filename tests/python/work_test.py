"""Connection.work, and python -m mxengine worker."""

import contextlib
import logging
import os
import pathlib
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mxengine
from common import COUNTING, DEQUEUE, await_waiters, column, committed, outcome, queue, start
from tap import raises, same, until

HANDLERS = """
import os, time
import mxengine

def record(row):
    open(f"began {row.n}", "w").write(str(os.getpid()))
    while os.path.exists("hold"):
        time.sleep(0.005)
    mxengine.current_connection().execute("INSERT INTO done VALUES (?)", [row.n])

async def record_later(row):
    await mxengine.current_connection().execute("INSERT INTO done VALUES (?)", [row.n])
"""


def test_work_commits_each_row_or_gives_it_back_with_the_reason():
    connection = queue(1, 2, 3, stream_timeout=0)
    logged = []
    logging.getLogger("mxengine").addFilter(lambda record: logged.append(record.exc_info[0]))

    def handle(row):
        connection.execute("INSERT INTO done VALUES (?)", row)
        return 1 / (row.n - 2)

    connection.work(COUNTING, handle)
    same(column("SELECT n FROM done"), [1, 3])
    same(committed("SELECT * FROM q"), [(2, 3, "ZeroDivisionError: division by zero")])
    same(logged, [ZeroDivisionError] * 3)


def test_an_exit_or_a_crash_in_the_handler_loses_nothing():
    queue(1)
    for handler in "sys.exit(3)", "__import__('os')._exit(3)":
        same(outcome(start(f"connect().work(COUNTING, lambda row: {handler})")), (3, ""))
    until(lambda: column("SELECT tries FROM q") == [2])


def test_work_refuses_what_could_lose_rows():
    connection = queue(1)

    with raises(mxengine.ProgrammingError, "dequeue"):
        connection.work("SELECT * FROM STREAM(q)", print)
    with raises(mxengine.ProgrammingError, "aio"):
        connection.work(DEQUEUE, lambda row: (yield))
    with raises(mxengine.ProgrammingError, sqlcode=-4150):
        connection.work(DEQUEUE + " LEFT JOIN done ON done.n = q.n", print)
    connection.execute("INSERT INTO done VALUES (1)")
    with raises(mxengine.ProgrammingError, "Commit or roll back"):
        connection.work(DEQUEUE, print)
    same(column("SELECT n FROM q"), [1])


def test_another_thread_stops_the_work():
    connection = queue(1)
    with ThreadPoolExecutor() as pool:
        working = pool.submit(connection.work, DEQUEUE, str)
        await_waiters()
        connection.stop_work()
        working.result()
    same(connection.execute("SELECT * FROM q").fetchall(), [])


@contextlib.contextmanager
def workers(handler, *arguments, query=COUNTING):
    pathlib.Path("jobs.py").write_text(HANDLERS)
    command = [sys.executable, "-m", "mxengine", "worker", handler, "--query", query, *arguments]
    environment = {**os.environ, "MX_DATABASE": "db"}
    process = subprocess.Popen(command, env=environment, stdout=-1, stderr=subprocess.STDOUT, text=True)
    try:
        yield process
    finally:
        process.kill()


def holder_of(n):
    path = pathlib.Path(f"began {n}")
    return int(until(lambda: path.exists() and path.read_text()))


def test_a_worker_that_dies_is_restarted():
    queue(1)
    pathlib.Path("hold").touch()
    with workers("jobs:record", "--processes", "2") as process:
        os.kill(holder_of(1), signal.SIGKILL)
        os.remove("hold")
        until(lambda: column("SELECT n FROM done") == [1])
        await_waiters(2)
        process.terminate()
        status, output = outcome(process)
    assert status == 0 and "status -9, and is restarted" in output, output


def test_sigterm_lets_the_row_in_hand_finish():
    queue(1)
    pathlib.Path("hold").touch()
    with workers("jobs:record", "--processes", "2") as process:
        holder_of(1)
        await_waiters(1)
        process.terminate()
        await_waiters(0)
        os.remove("hold")
        same(outcome(process), (0, ""))
    same(column("SELECT n FROM done"), [1])


def test_workers_leave_with_their_supervisor():
    queue(1, 2)
    with workers("jobs:record_later", "--processes", "3") as process:
        until(lambda: len(column("SELECT n FROM done")) == 2)
        await_waiters(3)
        process.kill()
        same(outcome(process), (-9, ""))


def test_a_wrong_call_starts_nothing():
    queue()
    for handler, query, words in [
        ("jobs:missing", DEQUEUE, "no module:function"),
        ("jobs:record", "SELECT * FROM q", "needs a dequeue"),
        ("jobs:record", DEQUEUE.replace("(q)", "(r)"), "R"),
    ]:
        with workers(handler, query=query) as process:
            status, output = outcome(process)
        assert status == 2 and words in output, output
