"""Real clients. Each does typed round trips, a transaction with an error in it, and a dequeue.

One that is not installed is skipped, unless MX_ALL_DRIVERS is set.
"""

import contextlib
import importlib.util
import json
import os
import pathlib
import re
import subprocess
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from unittest import SkipTest, mock

import psycopg

import peers
from common import QUEUE
from serving import PROGRAMS, free_port, mxci, serving
from tap import raises, same, until

DRIVERS = pathlib.Path(__file__).parent / "drivers"
TAKE = "SELECT n FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS q LIMIT 1"
SCHEMA = f"""{QUEUE}; INSERT INTO q (n) VALUES (7), (8); CREATE USER app PASSWORD 'horse' SUPERUSER;
    CREATE TABLE t (n BIGINT PRIMARY KEY, s VARCHAR(9), price NUMERIC(9,2), x DOUBLE PRECISION, flag BOOLEAN,
                    day DATE, plain TIMESTAMP, zoned TIMESTAMPTZ, bytes BYTEA, doc JSON)"""
MOMENT = datetime(2026, 1, 31, 1, 2, 3, 4)
VALUES = (2**40, "Zoë's", Decimal("12.50"), 0.1, True, date(2026, 1, 31), MOMENT)
VALUES += (MOMENT.replace(tzinfo=timezone.utc), b"\0\xff", '{"a": 1}')
DUPLICATE = "INSERT INTO t (n) SELECT n FROM t"


@contextlib.contextmanager
def driver(is_installed):
    """The server is in the environment. One row must be taken."""
    if not is_installed and "MX_ALL_DRIVERS" not in os.environ:
        raise SkipTest("it is not installed")
    mxci(SCHEMA)
    port = str(free_port())
    settings = {"PGHOST": "127.0.0.1", "PGPORT": port, "PGUSER": "app", "PGPASSWORD": "horse", "TAKE": TAKE}
    with serving("--listen", f"127.0.0.1:{port}"), mock.patch.dict(os.environ, settings, TZ="Asia/Kolkata"):
        yield
    same(mxci("SELECT n FROM q"), ["8"])


def run(*command, script=None, **settings):
    environment = {**os.environ, "LD_PRELOAD": "", **settings}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, input=script, env=environment, **pipes)
    assert done.returncode == 0, done.stdout
    return done.stdout


def check_worker_of_manual(name, *command):
    page = pathlib.Path(os.environ["TOP_SRCDIR"], "man/mxserve.1").read_text()
    pathlib.Path(name).write_text(re.search(rf"tested {name}\n.Bd.*?\n(.*?)\n.Ed", page, re.DOTALL)[1])
    mxci("CREATE TABLE jobs (body TEXT); INSERT INTO jobs VALUES ('one'), ('two')")
    environment = {**os.environ, "LD_PRELOAD": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as worker:
        try:
            same([worker.stdout.readline(), worker.stdout.readline()], ["one\n", "two\n"])
            until(lambda: mxci("TABLE jobs") == [])
        finally:
            worker.kill()


def check_dbapi(module):
    with contextlib.closing(module.connect("")) as connection:
        cursor = connection.cursor()
        cursor.execute(f"INSERT INTO t VALUES ({', '.join(['%s'] * len(VALUES))})", VALUES)
        connection.commit()
        cursor.execute("SELECT * FROM t")
        *plain, blob, document = cursor.fetchone()
        same((*plain, bytes(blob), json.dumps(document)), VALUES)
        with raises(module.errors.UniqueViolation):
            cursor.execute(DUPLICATE)
        with raises(module.errors.InFailedSqlTransaction):
            cursor.execute("SELECT 1")
        connection.rollback()
        cursor.execute(TAKE)
        same(cursor.fetchall(), [(7,)])
        connection.commit()


def test_psycopg_3():
    with driver(True):
        check_dbapi(psycopg)
        check_worker_of_manual("worker.py", sys.executable, "worker.py")


def test_psycopg_2():
    with driver(importlib.util.find_spec("psycopg2")):
        check_dbapi(importlib.import_module("psycopg2"))


def test_libpq():
    with driver(True):
        connection = psycopg.pq.PGconn.connect(b"")
        connection.prepare(b"put", b"INSERT INTO t (n, s) VALUES ($1, $2) RETURNING n, s")
        result = connection.exec_prepared(b"put", [(5).to_bytes(8), b"a"], [1, 0], 1)
        same((result.get_value(0, 0), result.get_value(0, 1), result.ftype(0)), ((5).to_bytes(8), b"a", 20))
        results = [connection.exec_(sql.encode()) for sql in ("BEGIN", DUPLICATE, "SELECT 1", "COMMIT")]
        outcomes = [it.error_field(ord("C")) or it.command_status for it in results]
        same(outcomes, [b"BEGIN", b"23505", b"25P02", b"ROLLBACK"])
        connection.exec_(b"BEGIN")
        same(connection.exec_params(TAKE.encode(), []).get_value(0, 0), b"7")
        connection.exec_(b"COMMIT")


async def test_asyncpg():
    with driver(importlib.util.find_spec("asyncpg")):
        asyncpg = importlib.import_module("asyncpg")
        async with asyncpg.create_pool(min_size=1, max_size=1) as pool:
            await pool.execute("INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", *VALUES)
            async with pool.acquire() as connection:
                await connection.copy_records_to_table("t", records=[(1, *VALUES[1:])])
                same([tuple(row)[1:] for row in await connection.fetch("SELECT * FROM t")], [VALUES[1:]] * 2)
                with raises(asyncpg.InFailedSQLTransactionError):
                    async with connection.transaction():
                        with raises(asyncpg.UniqueViolationError):
                            await connection.execute(DUPLICATE)
                        await connection.fetch("SELECT 1")
                async with connection.transaction():
                    same(await connection.fetchval(TAKE.removesuffix("LIMIT 1")), 7)
                await connection.execute("ALTER TABLE t ADD COLUMN added INT")
                same(len(await connection.fetchrow("SELECT * FROM t")), len(VALUES) + 1)


def test_jdbc():
    jar = "/usr/share/java/postgresql.jar"
    with driver(os.path.exists(jar)):
        same(run("java", "-cp", jar, DRIVERS / "Check.java"), "23505 25P02\n7\n")
        url = f"jdbc:postgresql://127.0.0.1:{os.environ['PGPORT']}/?user=app&password=horse"
        check_worker_of_manual("Worker.java", "java", "-cp", jar, "Worker.java", url)


def test_go():
    with driver(os.path.exists("/usr/share/gocode/src/github.com/lib/pq")):
        settings = {"GOPATH": "/usr/share/gocode", "GO111MODULE": "off", "GOCACHE": f"{PROGRAMS}/go-cache"}
        same(run("go", "run", DRIVERS / "check.go", **settings), "23505 25P02\n7\n")


def test_node_postgres():
    with driver(os.path.exists(f"{os.environ.get('NODE_PATH')}/pg")):
        same(run("node", DRIVERS / "check.js"), "23505 25P02\n7\n")
        check_worker_of_manual("worker.js", "node", "worker.js")


def test_psql():
    pathlib.Path("in.csv").write_text("n,s\n1,\"a,b\"\n")
    script = rf"""\copy t (n, s) FROM in.csv CSV HEADER
        \copy (SELECT n, s, DATE '2026-01-31', TRUE FROM t) TO out.txt
        CREATE INDEX by_s ON t (s DESC); ALTER TABLE t ADD CHECK (x > 0), ADD parent BIGINT REFERENCES t;
        \dt
        \d t
        BEGIN; {DUPLICATE}; SELECT 1; COMMIT; BEGIN; {TAKE}; COMMIT;"""
    with driver(peers.has_postgres()):
        output = run(peers.postgres_program("psql"), "-XA", "-vVERBOSITY=sqlstate", script=script)
    same(pathlib.Path("out.txt").read_text(), "1\ta,b\t2026-01-31\tt\n")
    for wanted in ["public|q|table", "n|bigint||not null", "price|numeric(9,2)", "23505", "25P02", "n\n7\n"]:
        assert wanted in output and output.count("ERROR") == 2, output
    for wanted in ['"t_pkey" PRIMARY KEY, btree (n)', "btree (s DESC)", "CHECK (x > 0)", "REFERENCES t(n)"]:
        assert wanted in output, output


def test_pgbench():
    with driver(peers.has_postgres()):
        pgbench = peers.postgres_program("pgbench")
        run(pgbench, "--initialize", "--quiet")
        for mode in "simple", "extended", "prepared":
            assert "processed: 60/60" in run(pgbench, "-M", mode, "-c", "3", "-t", "20")
        total, = mxci("SELECT SUM(abalance) FROM pgbench_accounts")
        same(mxci("SELECT SUM(bbalance) FROM pgbench_branches"), [total])
        run(pgbench, "-n", "-t", "1", "-f", "-", script=f"BEGIN;\n{TAKE};\nCOMMIT;")
