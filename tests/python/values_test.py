"""Values go in and come out as they were, or are refused."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import mxengine
from common import connect
from tap import raises, same

SAMPLES = {
    "BIGINT": [0, -(2**63), 2**63 - 1],
    "NUMERIC(38)": [10**38 - 1],
    "NUMERIC(30,10)": [Decimal("-12345678901234567890.0123456789")],
    "NUMERIC": [Decimal("2.75")],
    "DOUBLE PRECISION": [0.1, -1e308, 5e-324],
    "TEXT": ["", "naïve 🙂", "a\0b", "x" * 100_000],
    "BYTEA": [b"", bytes(range(256))],
    "BOOLEAN": [True, False],
    "DATE": [date.min, date.max],
    "TIME(6)": [time.min, time.max],
    "TIMESTAMP": [datetime.min, datetime.max],
    "TIMESTAMPTZ": [datetime(2026, 3, 29, 1, 30, tzinfo=timezone(timedelta(hours=5, minutes=45)))],
    "INTERVAL DAY(9) TO SECOND(6)": [timedelta(0), timedelta(microseconds=-1), timedelta(99999, 5, 7)],
    "UUID": [UUID(int=2**128 - 1)],
    "JSON": [{"a": [1, 0.1, None, True, "é"], "b": 10**30}, [], [Decimal("0.12345678901234567890123")]],
    "JSONB": [[Decimal("7" * 5000)]],
}


def test_each_type_in_a_column():
    connection = connect()
    for kind, values in SAMPLES.items():
        connection.execute(f"CREATE TABLE t (v {kind})")
        for value in values:
            connection.execute("INSERT INTO t VALUES (?)", [value])
        connection.executemany("INSERT INTO t VALUES (?)", [(value,) for value in [None, *values]])
        got = [value for value, in connection.execute("SELECT v FROM t")]
        wanted = [*values, None, *values]
        same((got, list(map(type, got))), (wanted, list(map(type, wanted))))
        connection.execute("DROP TABLE t")


def test_a_parameter_has_the_type_of_its_value():
    connection = connect()
    for values in SAMPLES.values():
        for value in values:
            same(connection.execute("SELECT ?", [value]).fetchone()[0], value)


def test_a_parameter_is_not_rounded_to_what_it_is_compared_with():
    connection = connect()
    connection.executescript("CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
    for value in 1.5, Decimal("1.5"), 2**70:
        same(connection.execute("SELECT * FROM t WHERE n = ?", [value]).fetchall(), [])
    same(connection.execute("SELECT n * ? FROM t", [Decimal("0.25")]).fetchone(), (Decimal("0.25"),))


def test_a_statement_forgets_the_types_of_earlier_values():
    connection = connect()
    for kind, value in ("DATE", date.min), ("INT", None):
        connection.executescript(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {kind})")
        same(connection.cursor().execute("INSERT INTO t VALUES (?)", [value]).rowcount, 1)
        connection.execute("DROP TABLE t")
        connection.execute("CREATE TABLE t (v UUID)")
        same(connection.execute("INSERT INTO t VALUES (?)", [None]).rowcount, 1)


def test_values_out_of_range_are_refused():
    connection = connect()
    for kind, value in [
        ("INT", 2**31),
        ("BIGINT", 2**63),
        ("NUMERIC", 10**5000),
        ("NUMERIC", Decimal("NaN")),
        ("DOUBLE PRECISION", float("inf")),
        ("VARCHAR(2)", "abc"),
        ("TEXT", "\ud800"),
        ("DATE", "30 February"),
        ("JSON", {"a": float("nan")}),
        ("JSON", {"a": object()}),
    ]:
        connection.execute(f"CREATE TABLE t (v {kind})")
        with raises(mxengine.DataError):
            connection.execute("INSERT INTO t VALUES (?)", [value])
        with raises(mxengine.DataError):
            connection.executemany("INSERT INTO t VALUES (?)", [(None,), (value,)])
        same(connection.execute("SELECT * FROM t").fetchall(), [])
        connection.execute("DROP TABLE t")
