"""A queue and a large fetch from Python, beside sqlite3, psycopg and redis-py.

Each system gives a function that enqueues a message and dequeues it, in a transaction each. A peer's
dequeue commits by itself, which is its fastest form; ours is a worker's, which commits afterwards.
"""

import contextlib
import os
import sqlite3
import statistics
import tempfile
import time

import psycopg
import redis

import mxengine
import peers

RUNS = int(os.environ.get("MX_RUNS", 3))
SECONDS = int(os.environ.get("MX_MILLISECONDS", 1000)) / 1000
ROWS = int(os.environ.get("MX_ROWS", 1_000_000))


def ours(directory, syncs):
    connection = mxengine.connect(f"{directory}/ours", durability="sync" if syncs else "write")
    connection.execute("CREATE TABLE q (body BLOB NOT NULL)")
    connection.commit()
    taken = connection.execute("SELECT body FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS t")

    def pass_on(message):
        connection.execute("INSERT INTO q VALUES (?)", (message,))
        connection.commit()
        body, = taken.fetchone()
        connection.commit()
        return body

    return pass_on


def sqlite(directory, syncs):
    connection = sqlite3.connect(f"{directory}/sqlite", isolation_level=None)
    connection.executescript(f"""
        PRAGMA journal_mode = WAL; PRAGMA synchronous = {"FULL" if syncs else "NORMAL"};
        PRAGMA secure_delete = OFF; CREATE TABLE q (id INTEGER PRIMARY KEY, body BLOB NOT NULL)""")

    def pass_on(message):
        connection.execute("INSERT INTO q (body) VALUES (?)", (message,))
        sql = "DELETE FROM q WHERE id = (SELECT min(id) FROM q) RETURNING body"
        return connection.execute(sql).fetchall()[0][0]

    return pass_on


def postgres(server, syncs):
    connection = psycopg.connect(server, autocommit=True)
    connection.execute(f"""
        SET synchronous_commit = {"on" if syncs else "off"}; SET enable_seqscan = off;
        DROP TABLE IF EXISTS q; CREATE TABLE q (id bigserial PRIMARY KEY, body bytea NOT NULL)""")

    def pass_on(message):
        connection.execute("INSERT INTO q (body) VALUES (%s)", (message,))
        sql = """DELETE FROM q WHERE id = (SELECT id FROM q ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
                 RETURNING body"""
        return connection.execute(sql).fetchone()[0]

    return pass_on


def redis_list(path, syncs):
    connection = redis.Redis(unix_socket_path=path, single_connection_client=True)
    connection.config_set("appendfsync", "always" if syncs else "no")

    def pass_on(message):
        connection.rpush("q", message)
        return connection.lpop("q")

    return pass_on


def rate(pass_on):
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        for count in range(count + 1, count + 21):
            message = b"%100d" % count
            assert pass_on(message) == message
    return count / elapsed


def report(title, runs):
    """Each run has a rate for each system."""
    rates = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    ratio = rates["mxengine"] / max(rate for name, rate in rates.items() if name != "mxengine")
    print(f"{title:18}", *(f"{name} {rate:9,.0f} " for name, rate in rates.items()), f"ratio {ratio:.2f}")


def compare_queues(server, path):
    for syncs in False, True:
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as directory:
                systems = {
                    "mxengine": (ours, directory),
                    "sqlite3": (sqlite, directory),
                    "psycopg": (postgres, server),
                    "redis-py": (redis_list, path),
                }
                runs.append({name: rate(make(place, syncs)) for name, (make, place) in systems.items()})
        report("messages/s, sync" if syncs else "messages/s", runs)


def fetch_rate(connection):
    start = time.perf_counter()
    rows = connection.execute("SELECT * FROM t").fetchall()
    elapsed = time.perf_counter() - start
    assert len(rows) == ROWS and rows[-1] == (ROWS - 1, f"name {ROWS - 1}", (ROWS - 1) / 4)
    return ROWS / elapsed


def compare_fetches(directory):
    systems = {it.__name__: it.connect(f"{directory}/{it.__name__}") for it in (mxengine, sqlite3)}
    rows = [(n, f"name {n}", n / 4) for n in range(ROWS)]
    for connection in systems.values():
        with connection:
            connection.execute("CREATE TABLE t (n INTEGER PRIMARY KEY, name TEXT, x DOUBLE PRECISION)")
            connection.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    report("rows fetched/s", [{name: fetch_rate(it) for name, it in systems.items()} for _ in range(RUNS)])
    for connection in systems.values():
        connection.close()


with contextlib.ExitStack() as stack:
    compare_queues(stack.enter_context(peers.postgres("jit=off")), stack.enter_context(peers.redis()))
    compare_fetches(stack.enter_context(tempfile.TemporaryDirectory()))
