"""A load of publishers and consumers on a server or a cluster, with a ledger of what was acknowledged.

A consumer moves a message from the queue to the table `done`. Each process writes to the ledger file what the
server has acknowledged, and what it has merely shown.
"""

import collections
import itertools
import multiprocessing
import os
import time

import psycopg

from tap import same, until

SCHEMA = """CREATE TABLE q (message TEXT, padding TEXT, tries INT DEFAULT 0);
            CREATE TABLE done (message TEXT, place BIGINT, consumer TEXT)"""
TAKE = """SELECT message, SYSKEY FROM (DELETE FROM STREAM(q) SET ON ROLLBACK tries = tries + 1
          FOR SKIP CONFLICT ACCESS) AS q LIMIT 1"""


def publish(connection, name, note):
    connection.execute("INSERT INTO q (message, padding) VALUES (%s, REPEAT('x', 200))", [name])
    connection.commit()
    note("published", name)
    time.sleep(0.002)


def consume(connection, name, note):
    message, place = connection.execute(TAKE).fetchone()
    note("shown", message)
    connection.execute("INSERT INTO done VALUES (%s, %s, %s)", [message, place, name])
    connection.commit()
    note("consumed", f"{message},{name}")


def keep_doing(step, server, prefix):
    names = (f"{prefix}.{n}" for n in itertools.count())
    file = os.open("ledger", os.O_WRONLY | os.O_APPEND)
    while True:
        try:
            with psycopg.connect(server, connect_timeout=2) as connection:
                for name in names:
                    step(connection, name, lambda *words: os.write(file, (" ".join(words) + "\n").encode()))
        except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
            time.sleep(0.02)


class Load:
    def __init__(self, server):
        self.server = server
        self.started = 0
        open("ledger", "w").close()
        self.workers = [self.start(step) for step in (publish, publish, consume, consume, consume)]

    def start(self, step):
        self.started += 1
        worker = multiprocessing.Process(target=keep_doing, args=(step, self.server, self.started))
        worker.step = step
        worker.start()
        return worker

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop(publish, consume)

    def stop(self, *steps):
        for worker in self.workers:
            if worker.step in steps:
                worker.kill()
                worker.join()

    def kill_one(self, chance):
        place = chance.randrange(len(self.workers))
        assert self.workers[place].is_alive()
        self.workers[place].kill()
        self.workers[place].join()
        self.workers[place] = self.start(self.workers[place].step)

    def await_progress(self):
        """Until a message that is published from now on has been acknowledged."""
        with open("ledger") as ledger:
            ledger.seek(0, os.SEEK_END)
            count = itertools.accumulate(iter(lambda: ledger.read().count("published"), None))
            until(lambda: next(count) > 2)

    def query(self, sql):
        def attempt():
            try:
                with psycopg.connect(self.server, connect_timeout=2) as connection:
                    return [connection.execute(sql).fetchall()]
            except psycopg.OperationalError:
                return None

        return until(attempt)[0]

    def finish(self):
        """Drains the queue, checks the ledger, and says what there was."""
        assert all(worker.is_alive() for worker in self.workers)
        self.stop(publish)
        until(lambda: self.query("SELECT COUNT(*) FROM q") == [(0,)])
        self.stop(consume)
        noted = collections.defaultdict(list)
        with open("ledger") as ledger:
            for kind, what in map(str.split, ledger):
                noted[kind].append(what)
        done = self.query("SELECT message, place, consumer FROM done")
        left = self.query("SELECT message FROM q")
        messages = [row[0] for row in done + left]
        same(len(messages), len(set(messages)))
        same(len(done), len({place for _, place, _ in done}))
        same({*noted["published"], *noted["shown"]} - set(messages), set())
        same(set(noted["consumed"]) - {f"{message},{consumer}" for message, _, consumer in done}, set())
        again = len(noted["shown"]) - len(set(noted["shown"]))
        return f"{len(noted['published'])} acknowledged messages were consumed once; {again} were taken again"
