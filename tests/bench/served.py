"""mxserve beside PostgreSQL, with the same libpq clients on Unix sockets: served.py [PART]...

Each of pgbench's clients enqueues a message, takes one in a transaction, and commits that once it has the
row. PostgreSQL is also measured with a dequeue that commits by itself, which loses the message of a consumer
that dies, and which mxserve refuses.
"""

import contextlib
import os
import pathlib
import random
import re
import resource
import select
import statistics
import subprocess
import sys
import tempfile
import time

import psycopg

import peers
from cluster import Cluster, ask
from serving import mxci, serving
from tap import until

RUNS = int(os.environ.get("MX_RUNS", 3))
SECONDS = int(os.environ.get("MX_SECONDS", 2))
ENQUEUE = f"INSERT INTO q (body) VALUES ('{'x' * 100}');"
OURS = "CREATE TABLE q (body TEXT NOT NULL)"
OUR_TAKE = "SELECT body FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS t LIMIT 1;"
THEIRS = "CREATE TABLE q (id bigserial PRIMARY KEY, body text NOT NULL)"
THEIR_TAKE = """DELETE FROM q WHERE id = (SELECT id FROM q ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
                RETURNING body;"""
THEIR_SETTINGS = "jit=off", "enable_seqscan=off"


def in_transaction(take):
    return f"\\startpipeline\nBEGIN;\n{take}\n\\endpipeline\nCOMMIT;"


def queue_rate(server, table, take, clients, syncs):
    """SKIP LOCKED may find no row, so those that are left do not count."""
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP TABLE IF EXISTS q; {table}")
        command = [peers.postgres_program("pgbench"), "-nMprepared", f"-c{clients}", f"-T{SECONDS}", "-f-"]
        settings = {**os.environ, "PGOPTIONS": f"-c synchronous_commit={'on' if syncs else 'off'}"}
        script = f"{ENQUEUE}\n{take}"
        output = subprocess.check_output([*command, server], input=script, text=True, env=settings)
        left, = connection.execute("SELECT COUNT(*) FROM q").fetchone()
    done, rate = (float(re.search(rf"{label} ([\d.]+)", output)[1]) for label in ("processed:", "tps ="))
    return rate * (done - left) / done


def compare_rates(title, ours, theirs, clients, syncs):
    systems = {
        "mxserve": (ours, OURS, in_transaction(OUR_TAKE)),
        "PostgreSQL": (theirs, THEIRS, in_transaction(THEIR_TAKE)),
        "in autocommit": (theirs, THEIRS, THEIR_TAKE),
    }
    runs = [[queue_rate(*system, clients, syncs) for system in systems.values()] for _ in range(RUNS)]
    rates = [statistics.median(column) for column in zip(*runs)]
    print(f"{title:19}", *(f"{name} {rate:6,.0f} " for name, rate in zip(systems, rates)), end="")
    print(f" ratios {rates[0] / rates[1]:.2f} {rates[0] / rates[2]:.2f}", flush=True)


def part_queues():
    with serving(), peers.postgres(*THEIR_SETTINGS) as theirs:
        for syncs in False, True:
            for clients in 1, 4, 64:
                title = f"{clients} clients{', sync' * syncs}"
                compare_rates(title, f"host={os.path.abspath('db')}", theirs, clients, syncs)


def wake_times(server, listen, publish):
    """From before the send until the listener's socket has the message, after a millisecond of rest."""
    options = f"{server} options=--synchronous_commit=off".encode()
    listener, publisher = psycopg.pq.PGconn.connect(options), psycopg.pq.PGconn.connect(options)
    publisher.exec_(b"DROP TABLE IF EXISTS q; " + OURS.encode())
    publisher.prepare(b"publish", publish.encode())
    listener.send_query(listen.encode())
    time.sleep(0.2)
    for _ in range(1000):
        while select.select([listener.socket], [], [], 0.001)[0]:
            os.read(listener.socket, 4096)
        start = time.perf_counter()
        publisher.send_query_prepared(b"publish", [b"x" * 100])
        select.select([listener.socket], [], [])
        yield 1e6 * (time.perf_counter() - start)
        assert b"x" * 100 in os.read(listener.socket, 4096)
        while publisher.get_result() is not None:
            pass


def part_wake():
    with serving(), peers.postgres(*THEIR_SETTINGS) as theirs:
        insert = "INSERT INTO q VALUES ($1)"
        systems = {
            "mxserve": (f"host={os.path.abspath('db')}", "SELECT * FROM STREAM(q)", insert),
            "PostgreSQL": (theirs, "LISTEN q", f"{insert} RETURNING pg_notify('q', body)"),
            "with no row": (theirs, "LISTEN q", "SELECT pg_notify('q', $1)"),
        }
        times = {name: [] for name in systems}
        for _ in range(RUNS):
            for name, system in systems.items():
                times[name] += wake_times(*system)
    for title, place in ("wake, median us", 49), ("wake, 99% us", 98):
        figures = {name: statistics.quantiles(them, n=100)[place] for name, them in times.items()}
        print(f"{title:17}", *(f"{name} {figure:6.0f} " for name, figure in figures.items()))


def usage(process):
    """KiB of memory, and seconds of processor time."""
    place = pathlib.Path(f"/proc/{process.pid}")
    memory = int(re.search(r"VmRSS:\s+(\d+)", (place / "status").read_text())[1])
    return memory, sum(int(task.read_text().split()[0]) for task in place.glob("task/*/schedstat")) / 1e9


def part_idle():
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    mxci(OURS)
    with serving() as server:
        empty, _ = usage(server)
        clients = [psycopg.pq.PGconn.connect(f"host={os.path.abspath('db')}".encode()) for _ in range(1000)]
        for client in clients:
            client.send_query(f"BEGIN; {OUR_TAKE}".encode())
        until(lambda: mxci("SELECT consumers_waiting FROM information_schema.table_activity") == ["1000"])
        _, before = usage(server)
        time.sleep(10)
        memory, after = usage(server)
    print(f"1,000 blocked: {(memory - empty) / 1000:.0f} KiB each, {(after - before) * 10:.2f}% of a core")


def part_cluster():
    """Either way, a commit waits for two of three disks."""
    with (Cluster().start() as cluster,
          peers.postgres(*THEIR_SETTINGS, "synchronous_standby_names='ANY 1 (*)'") as theirs,
          peers.postgres(primary=theirs), peers.postgres(primary=theirs)):
        until(lambda: ask(theirs, "SELECT sync_state FROM pg_stat_replication") == [("quorum",)] * 2)
        ours = f"host={cluster.hosts[cluster.leader()]}"
        for clients in 1, 16, 64:
            compare_rates(f"3 nodes, {clients} clients", ours, theirs, clients, True)


def part_failover():
    """From the signal to the leader until a client that looks for the next has a commit acknowledged."""
    with Cluster().start() as cluster:
        cluster.run(OURS)
        for title, end, count in ("SIGKILL", cluster.kill, 40), ("SIGTERM", cluster.stop, 10):
            gaps = []
            for _ in range(count):
                cluster.await_voters()
                time.sleep(1 + random.random() / 10)
                leader = cluster.leader()
                start = time.monotonic()
                end(leader)
                until(lambda: ask(cluster.writable, ENQUEUE) == [])
                gaps.append(time.monotonic() - start)
                cluster.start(leader)
            print(f"{count} times {title}: median {statistics.median(gaps):.2f} s, longest {max(gaps):.2f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["queues", "wake", "idle", "cluster", "failover"]:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            globals()[f"part_{part}"]()
