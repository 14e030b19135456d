"""PEP 249, and what sqlite3 has taught people to expect beside it."""

import datetime
import pathlib
import pickle
import warnings

import mxengine
from common import COUNTING, DEQUEUE, column, committed, connect, queue
from tap import raises, same


def test_the_module_has_the_names_of_the_pep():
    same((mxengine.apilevel, mxengine.threadsafety, mxengine.paramstyle), ("2.0", 1, "qmark"))
    for name in "Data Operational Integrity Internal Programming NotSupported".split():
        assert issubclass(getattr(mxengine, f"{name}Error"), mxengine.DatabaseError)
    assert issubclass(mxengine.InterfaceError, mxengine.Error)
    assert not issubclass(mxengine.Warning, mxengine.Error)
    same(mxengine.Date(2026, 1, 2), datetime.date(2026, 1, 2))
    same(mxengine.TimeFromTicks(86399), datetime.datetime.fromtimestamp(86399).time())
    same(mxengine.Binary(b"x"), b"x")


def test_nothing_commits_before_commit():
    connection = queue()
    connection.execute("INSERT INTO q (n) VALUES (1)")
    assert connection.in_transaction
    same(column("SELECT n FROM q"), [])
    connection.commit()
    connection.execute("INSERT INTO q (n) VALUES (2)")
    connection.close()
    same(column("SELECT n FROM q"), [1])


def test_rows_that_were_read_to_their_end_are_not_acknowledged():
    connection = queue(1, 2)
    same(len(connection.execute(DEQUEUE + " LIMIT 2").fetchall()), 2)
    connection.close()
    same(column("SELECT n FROM q"), [1, 2])


def test_with_commits_or_rolls_back_with_a_reason():
    connection = queue(1)
    with raises(KeyError), connection:
        connection.execute(COUNTING).fetchone()
        raise KeyError("x")
    same(committed("SELECT * FROM q"), [(1, 1, "KeyError: 'x'")])
    with connection:
        connection.execute(COUNTING).fetchone()
    same(committed("SELECT * FROM q"), [])


def test_autocommit_commits_changes_and_refuses_dequeues():
    connection = queue(autocommit=True)
    connection.execute("INSERT INTO q (n) VALUES (1)")
    with raises(mxengine.ProgrammingError, sqlstate="25P01"):
        connection.execute(DEQUEUE).fetchone()
    same(column("SELECT n FROM q"), [1])
    connection.execute("BEGIN")
    same(connection.execute(DEQUEUE).fetchone().n, 1)


def test_parameters_by_place_and_by_name():
    connection = mxengine.connect(pathlib.Path("db"))
    same(connection.execute("SELECT ?, ?", [1, "'; --"]).fetchone(), (1, "'; --"))
    same(connection.execute("SELECT :a + :b + :a", {"a": 1, "b": 2, "c": 3}).fetchone(), (4,))
    for sql, values, words in [
        ("SELECT ?", (), "1"),
        ("SELECT ?", (1, 2), "2"),
        ("SELECT :a", {"b": 1}, ":a"),
        ("SELECT ?", {"a": 1}, "sequence"),
        ("SELECT ?", "a", "str"),
    ]:
        with raises(mxengine.ProgrammingError, words):
            connection.execute(sql, values)


def test_a_row_is_read_by_position_and_by_name():
    row = connect().execute('SELECT 1 AS n, 2 AS "Mixed", 3 AS count').fetchone()
    same((row[0], row[-1], row[:2]), (1, 3, (1, 2)))
    same((row["n"], row["N"], row["Mixed"], row.n, row.count), (1, 1, 2, 1, 3))
    same(dict(row), {"n": 1, "Mixed": 2, "count": 3})
    same(pickle.loads(pickle.dumps(row)).n, 1)
    with raises(KeyError):
        row["m"]


def test_description_and_rowcount():
    connection = connect()
    cursor = connection.execute("CREATE TABLE t (a NUMERIC(6,2) NOT NULL, b VARCHAR(9))")
    same((cursor.description, cursor.rowcount), (None, -1))
    same(cursor.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')").rowcount, 2)
    same(cursor.execute("UPDATE t SET b = 'c' RETURNING a").rowcount, 2)
    same(
        cursor.execute("SELECT * FROM t").description,
        (("a", mxengine.NUMBER, None, None, 6, 2, False), ("b", mxengine.STRING, None, 9, None, None, True)),
    )
    connection.execute("ALTER TABLE t ADD COLUMN c DATE")
    same(cursor.execute("SELECT * FROM t").description[2].type_code, mxengine.DATETIME)


def test_the_ways_of_fetching_mix():
    cursor = queue(*range(1000)).execute("SELECT n FROM q")
    rows = [cursor.fetchone(), *cursor.fetchmany(), *cursor.fetchmany(300), *cursor.fetchmany(0)]
    rows += [next(cursor), next(iter(cursor)), *cursor.fetchall()]
    same(rows, [(n,) for n in range(1000)])
    same((cursor.fetchone(), cursor.fetchmany(), cursor.fetchall()), (None, [], []))


def test_a_dequeue_takes_only_what_is_asked_for():
    connection = queue(*range(9))
    cursor = connection.execute(DEQUEUE)
    cursor.fetchone()
    next(iter(cursor))
    cursor.fetchmany(3)
    connection.commit()
    same(column("SELECT n FROM q"), [5, 6, 7, 8])
    same(len(cursor.fetchmany(100)), 4)


def test_a_stream_timeout_undoes_nothing():
    connection = queue(1, stream_timeout=0)
    cursor = connection.execute(DEQUEUE)
    same(len(cursor.fetchall()), 1)
    with raises(mxengine.StreamTimeout, sqlcode=-8006):
        cursor.fetchone()
    connection.commit()
    same(column("SELECT n FROM q"), [])


def test_executemany_is_all_or_nothing():
    for autocommit in False, True:
        connection = connect(autocommit=autocommit)
        connection.execute("CREATE TABLE t (n INT PRIMARY KEY)")
        with raises(mxengine.IntegrityError):
            connection.executemany("INSERT INTO t VALUES (?)", ((n % 9000,) for n in range(9001)))
        same(connection.executemany("INSERT INTO t VALUES (:n)", [{"n": 1}, {"n": "2"}]).rowcount, 2)
        same(connection.executemany("DELETE FROM t", []).rowcount, 0)
        same(connection.execute("SELECT * FROM t").fetchall(), [(1,), (2,)])
        connection.close()


def test_errors_have_their_classes_and_codes():
    connection = queue(1)
    with raises(mxengine.IntegrityError, sqlcode=-8102, table="Q"):
        connection.execute("INSERT INTO q (n) VALUES (1)")
    with raises(mxengine.DataError, sqlstate="22012"):
        connection.execute("SELECT 1 / (n - 1) FROM q").fetchall()
    with raises(mxengine.ProgrammingError, sqlcode=-15001):
        connection.execute("SELECT 1; SELECT 2")
    with raises(mxengine.NotSupportedError):
        connection.execute("SELECT ?", [object()])
    with raises(mxengine.OperationalError):
        mxengine.connect("/dev/null/db")
    with raises(mxengine.ProgrammingError, "DURABILITY"):
        mxengine.connect("db", durabilty="write")


def test_warnings_go_through_the_module_warnings():
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        queue().execute("INSERT INTO done VALUES (1) RETURNING SYSKEY").fetchall()
    same({(warning.category, warning.filename) for warning in given}, {(mxengine.Warning, __file__)})
