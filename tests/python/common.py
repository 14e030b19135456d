"""What the tests of the package share."""

import contextlib
import subprocess
import sys
import textwrap

import mxengine
from tap import until

DEQUEUE = "SELECT * FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS q"
COUNTING = """SELECT n FROM (DELETE FROM STREAM(q) SET ON ROLLBACK tries = tries + 1, why = ROLLBACK_REASON
              WHERE tries < 3 FOR SKIP CONFLICT ACCESS) AS q"""
ENDLESS = "SELECT COUNT(*) FROM GENERATE_SERIES(1, 999999999999) AS g (n)"


def connect(**options):
    return mxengine.connect("db", durability="write", **options)


def queue(*numbers, **options):
    """A connection to a new database, whose table q has those rows and whose table done has none."""
    connection = connect(**options)
    connection.executescript(
        "CREATE TABLE q (n INT PRIMARY KEY, tries INT DEFAULT 0, why TEXT); CREATE TABLE done (n INT)"
    )
    connection.executemany("INSERT INTO q (n) VALUES (?)", [(n,) for n in numbers])
    connection.commit()
    return connection


def committed(sql):
    with contextlib.closing(connect()) as connection:
        return connection.execute(sql).fetchall()


def column(sql):
    return [row[0] for row in committed(sql)]


def waiters():
    return sum(map(("WAITING", "BLOCKED").count, column("SELECT state FROM information_schema.connections")))


def await_waiters(count=1):
    until(lambda: waiters() == count)


def start(program):
    """Another process, with this module's names."""
    setup = f"import sys; sys.path.insert(0, {sys.path[0]!r})\nfrom common import *\n"
    command = [sys.executable, "-c", setup + textwrap.dedent(program)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def outcome(process):
    output = process.communicate(timeout=60)[0]
    return process.returncode, output
