"""The protocol's own habits: transactions, portals, cursors, COPY, cancel and limits."""

import struct
from concurrent.futures import ThreadPoolExecutor

import psycopg
from psycopg import errors

from common import QUEUE, SYNC, TAKE, Raw, await_waiters, bind, connect, execute, packet, parse, rows
from serving import mxci, refusal, serving
from tap import raises, same, until


def query(sql):
    return packet("Q", sql)


def test_an_error_aborts_the_block_and_a_savepoint_mends_it():
    with serving():
        client = Raw()
        same(client.ask(query("CREATE TABLE t (n INT PRIMARY KEY); BEGIN; SAVEPOINT s")), "CCCZ(T)")
        same(client.ask(query("INSERT INTO t VALUES (1), (1)")), "E(23505)Z(E)")
        same(client.ask(query("SELECT 1")), "E(25P02)Z(E)")
        same(client.ask(query("ROLLBACK TO s; INSERT INTO t VALUES (1); COMMIT")), "CCCZ(I)")
        same(client.ask(query("BEGIN; INSERT INTO t VALUES (2); SELEKT")), "CCE(42601)Z(E)")
        same(client.ask(query("COMMIT")), "CZ(I)")
        same(client.ask(query(" ; -- nothing")), "IZ(I)")
    same(mxci("TABLE t"), ["1"])


def test_a_query_or_a_pipeline_is_one_transaction():
    mxci("CREATE TABLE t (n INT PRIMARY KEY)")
    insert = [parse("INSERT INTO t VALUES (1)"), bind(), execute()]
    with serving():
        client = Raw()
        same(client.ask(query("INSERT INTO t VALUES (1); SELECT 1 / 0")), "CTE(22012)Z(I)")
        same(client.ask(*insert, *insert, *insert, SYNC), "12C12E(23505)Z(I)")
        same(mxci("TABLE t"), [])
        same(client.ask(*insert, SYNC), "12CZ(I)")
        same(mxci("TABLE t"), ["1"])


def test_a_portal_takes_no_row_beyond_its_limit():
    mxci(f"{QUEUE}; INSERT INTO q (n) VALUES (1), (2), (3), (4)")
    with serving():
        client = Raw()
        client.ask(query("BEGIN"))
        answers = client.ask(parse(TAKE, "s"), bind("a", "s"), bind("b", "s"), execute("a", 2), SYNC)
        same(answers, "122DDsZ(T)")
        same(mxci("SELECT n FROM q FOR SKIP CONFLICT ACCESS"), ["3", "4"])
        same(client.ask(execute("b", 9), query("COMMIT")), "DDsCZ(I)")
        same(client.ask(execute("a"), SYNC), "E(34000)Z(I)")
    same(mxci("TABLE q"), [])


def test_a_held_cursor_that_has_failed_does_not_seem_to_have_ended():
    with serving(), connect() as connection:
        connection.execute("DECLARE held CURSOR WITH HOLD FOR SELECT 1 / n FROM (VALUES (0), (1)) v (n)")
        for error in errors.DivisionByZero, errors.ObjectNotInPrerequisiteState:
            with raises(error):
                connection.execute("FETCH held")


def test_taking_rows_needs_a_block():
    mxci(f"{QUEUE}; CREATE SUBSCRIPTION s ON q; INSERT INTO q (n) VALUES (1)")
    with serving(), connect() as connection:
        connection.execute(f"DECLARE held CURSOR WITH HOLD FOR {TAKE}")
        for sql in TAKE, "SELECT * FROM STREAM(q) SUBSCRIPTION s", "FETCH held":
            with raises(errors.NoActiveSqlTransaction):
                connection.execute(sql)
        copying = connection.cursor().copy(f"COPY ({TAKE}) TO STDOUT")
        with raises(errors.NoActiveSqlTransaction), copying as out:
            list(out)
        with raises(errors.FeatureNotSupported):
            connection.execute("SET TRANSACTION AUTOCOMMIT ON")
        for n in 1, 2:
            with connection.transaction():
                same(rows(connection, "FETCH 100 FROM held"), [(n, 0)])
                connection.execute("INSERT INTO q (n) VALUES (%s)", [n + 1])
    same(mxci("SELECT n FROM q"), ["3"])


def test_a_stream_is_flushed_before_each_wait_and_its_timeout_is_no_error():
    mxci(f"{QUEUE}; INSERT INTO q (n) VALUES (1)")
    with serving():
        client = Raw()
        same(client.ask(query("SELECT * FROM STREAM(q) LIMIT 2"), last="D"), "TD")
        mxci("INSERT INTO q (n) VALUES (2)")
        same(client.ask(), "DCZ(I)")
        same(client.ask(query(f"SET STREAM_TIMEOUT = 1; BEGIN; {TAKE}")), "CCTDDNCZ(T)")


def test_named_cursors():
    with serving(), connect(autocommit=False) as connection:
        connection.execute("CREATE TABLE t AS SELECT * FROM GENERATE_SERIES(1, 250) AS g (n)")
        for binary in False, True:
            with connection.cursor("Mine", binary=binary) as cursor:
                cursor.execute("SELECT n FROM t WHERE n > %s", [5])
                cursor.scroll(5)
                same(list(cursor), [(n,) for n in range(11, 251)])
        connection.execute("DECLARE c CURSOR FOR SELECT n FROM t FOR UPDATE; FETCH c")
        same(connection.execute("DELETE FROM t WHERE CURRENT OF c").rowcount, 1)
        with raises(errors.FeatureNotSupported, "forward"):
            connection.execute("FETCH BACKWARD 1 FROM c")


def test_copy_in_every_format():
    data = [(1, 'a,"b"\t\\N\n\\.', b"\0\\"), (2, "", b""), (3, None, None), (4, "\\.", b"x")]
    with serving(), connect() as connection:
        connection.execute("CREATE TABLE t (n INT, s TEXT, b BYTEA)")
        connection.cursor().executemany("INSERT INTO t VALUES (%s, %s, %s)", data)
        for options in "", "(FORMAT csv, HEADER)", "WITH DELIMITER AS '|' NULL 'x' CSV", "BINARY":
            with connection.cursor().copy(f"COPY t TO STDOUT {options}") as out:
                whole = b"".join(map(bytes, out))
            connection.execute("DELETE FROM t")
            with connection.cursor().copy(f"COPY public.t (n, s, b) FROM STDIN {options}") as into:
                for i in range(len(whole)):
                    into.write(whole[i : i + 1])
            same(rows(connection, "TABLE t"), data)


def test_copy_loads_all_or_nothing():
    with serving(), connect() as connection:
        connection.execute("CREATE TABLE t (n INT, s TEXT)")
        for text, error in ("1,a\n2\n", errors.BadCopyFileFormat), ("1,a\nx,b\n", errors.DataError), (
            '1,a\n2,"b\n',
            errors.BadCopyFileFormat,
        ):
            with raises(error), connection.cursor().copy("COPY t FROM STDIN CSV") as into:
                into.write(text)
        with connection.cursor().copy("COPY t FROM STDIN CSV") as into:
            into.write("\ufeff1,a\r\n2,b")
        same(rows(connection, "TABLE t"), [(1, "a"), (2, "b")])
        for sql in "COPY t TO '/tmp/x'", "COPY t FROM PROGRAM 'ls'", "ALTER DATABASE SET ARCHIVE 'x'":
            with raises(errors.InsufficientPrivilege):
                connection.execute(sql)


def test_a_nul_is_no_digit_of_a_bytea():
    with serving(), connect() as connection:
        connection.execute("CREATE TABLE t (b BYTEA)")
        for text in b"\\x1\0\n", b"\\1\0\0\n":
            with raises(errors.BadCopyFileFormat), connection.cursor().copy("COPY t FROM STDIN CSV") as into:
                into.write(text)


def test_cancel_ends_a_blocked_fetch_and_nothing_later():
    mxci(QUEUE)
    with serving(), connect() as connection, ThreadPoolExecutor() as pool:
        waiting = pool.submit(connection.execute, "SELECT * FROM STREAM(q)")
        await_waiters()
        connection.cancel()
        with raises(errors.QueryCanceled):
            waiting.result()
        connection.cancel()
        waiting = pool.submit(rows, connection, "SELECT n FROM STREAM(q) LIMIT 1")
        await_waiters()
        Raw(user=None).ask(packet("", struct.pack("!iii", 80877102, connection.info.backend_pid, 0)))
        mxci("INSERT INTO q (n) VALUES (7)")
        same(waiting.result(), [(7,)])


def test_a_client_that_hangs_up_in_a_fetch_gives_its_rows_back():
    mxci(f"{QUEUE}; INSERT INTO q (n) VALUES (1)")
    with serving():
        client = Raw()
        client.ask(query(f"BEGIN; {TAKE}; COMMIT"), last="D")
        client.close()
        until(lambda: mxci("TABLE q") == ["1,1"])


def test_a_reader_that_does_not_read_holds_nobody_up():
    with serving(), connect() as other:
        Raw().ask(query("SELECT REPEAT('x', 999) FROM GENERATE_SERIES(1, 999999999) AS g (n)"), last="D")
        same(rows(other, "SELECT 1"), [(1,)])


def test_stopping_tells_clients_and_rolls_back():
    mxci(f"{QUEUE}; INSERT INTO q (n) VALUES (1)")
    with serving():
        idle, waiting = Raw(), Raw()
        waiting.ask(query(f"BEGIN; {TAKE}"), last="D")
        assert "another server" in refusal()
    same((idle.ask(), waiting.ask(), mxci("TABLE q")), ("E(57P01)", "E(57P01)", ["1,1"]))


def test_a_statement_does_not_outlive_its_columns():
    mxci("CREATE TABLE t (a INT)")
    with serving():
        client = Raw()
        client.ask(parse("TABLE t", "s"), SYNC)
        mxci("ALTER TABLE t ADD b INT")
        same(client.ask(bind("", "s"), execute(), SYNC), "2E(0A000)Z(I)")


def test_quoted_names_mean_what_they_do_to_postgresql():
    mxci('CREATE TABLE t ("kept" INT); CREATE TABLE "both" (n INT); CREATE TABLE "BOTH" (n INT)')
    with serving():
        client = connect()
        client.execute("""CREATE TABLE "jobs" ("id" INT, "order" TEXT DEFAULT '"id"', "Mixed" INT);
                          CREATE VIEW v AS SELECT "id" FROM "jobs"; INSERT INTO jobs (id) VALUES (1);
                          INSERT INTO "t" ("kept") VALUES (2); INSERT INTO "both" VALUES (3)""")
        cursor = client.execute('SELECT "id", "order", "Mixed" FROM "jobs"')
        same([column.name for column in cursor.description], ["id", "order", "Mixed"])
        same(cursor.fetchall(), [(1, '"id"', None)])
    same(mxci('TABLE v; TABLE t; TABLE "both"; SELECT COUNT(*) FROM "BOTH"'), ["1", "2", "3", "0"])


def test_limits_and_malformed_messages():
    with serving("--max-clients", "2"):
        client, second = Raw(), Raw()
        with raises(psycopg.OperationalError, "most clients"):
            connect()
        for n in range(2000):
            client.ask(parse("SELECT 1", f"s{n}"), SYNC)
        same(client.ask(parse("SELECT 1", "more"), SYNC), "E(54000)Z(I)")
        same(client.ask(packet("B", "", "s1", b"\0"), SYNC), "E(08P01)Z(I)")
        same(client.ask(b"Q\x7f\xff\xff\xff"), "E(54000)")
        same(second.ask(packet("?")), "E(08P01)")


def test_settings_are_the_clients_own():
    with serving(), connect(options="-c TimeZone=Asia/Kolkata", application_name="it's") as first:
        with connect() as second:
            same([rows(it, "SHOW TIME ZONE") for it in (first, second)], [[("Asia/Kolkata",)], [("UTC",)]])
            second.execute("SET TIME ZONE 'Europe/Berlin'")
            same(second.info.parameter_status("TimeZone"), "Europe/Berlin")
            second.execute("BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE")
            same(rows(second, "SHOW transaction_isolation"), [("serializable",)])
        assert "it's" in mxci("SELECT program FROM information_schema.connections")
        with raises(psycopg.OperationalError, "LATIN1"):
            connect(client_encoding="LATIN1")
