"""Values in text and in binary, both ways; psycopg's own codecs are the judge."""

import random
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

from psycopg import errors
from psycopg.types.json import Jsonb

from common import connect, rows
from serving import serving
from tap import raises, same


def samples():
    chance = random.Random(1)
    many = range(200)
    moments = [datetime(1, 1, 2) + timedelta(microseconds=chance.randrange(3 * 10**17)) for _ in many]
    numbers = [Decimal(chance.randint(-(10**n), 10**n)).scaleb(-chance.randrange(13)) for n in range(20)]
    return {
        "SMALLINT": [-(2**15), 2**15 - 1],
        "INT UNSIGNED": [2**32 - 1],
        "BIGINT": [-(2**63), 2**63 - 1],
        "NUMERIC": [*numbers, Decimal(0), Decimal(10000), Decimal("0.0001")],
        "NUMERIC(38,10)": [Decimal("-9999999999999999999999999999.9999999999")],
        "REAL": [0.5],
        "DOUBLE PRECISION": [0.1, -1e308],
        "BOOLEAN": [True, False],
        "TEXT": ["", "Zoë's \\ 🙂"],
        "BYTEA": [b"", bytes(range(256))],
        "DATE": [moment.date() for moment in moments] + [date.min, date.max],
        "TIME(6)": [moment.time() for moment in moments] + [time.min],
        "TIMESTAMP": moments + [datetime(2000, 1, 1), datetime.max],
        "TIMESTAMPTZ": [moment.replace(tzinfo=timezone.utc) for moment in moments],
        "INTERVAL": [timedelta(microseconds=chance.randint(-(10**n), 10**n)) for n in range(16)],
        "UUID": [UUID(int=chance.getrandbits(128)) for _ in many],
        "JSON": [{"a": [1, None, "é"]}],
    }


def test_round_trips():
    with serving(), connect(autocommit=False, options="-c TimeZone=America/St_Johns") as connection:
        for kind, values in samples().items():
            connection.execute(f"CREATE TABLE t (v {kind})")
            given = [(Jsonb(value) if kind == "JSON" else value,) for value in values]
            for form in "%t", "%b":
                connection.cursor().executemany(f"INSERT INTO t VALUES ({form})", [*given, (None,)])
            for binary in False, True:
                got = [value for value, in connection.execute("SELECT v FROM t", binary=binary)]
                same([pair for pair in zip(got, [*values, None] * 2, strict=True) if pair[0] != pair[1]], [])
            connection.execute("DROP TABLE t")


def test_expressions_have_the_types_and_names_that_drivers_expect():
    with serving(), connect() as connection:
        cursor = connection.execute("""SELECT 1 + 1, COUNT(*), 7 / 2 AS "Half", INTERVAL '14' MONTH AS m""")
        same([(column.name, column.type_code) for column in cursor.description],
             [("?column?", 23), ("count", 20), ("Half", 1700), ("m", 1186)])
        same(cursor.pgresult.get_value(0, 3), b"1 year 2 mons")
        same(rows(connection, "SELECT 2 = ANY(%s), 'b' <> ALL(%s)", [[1, 2], ["a", "b c"]]), [(True, True)])
        with raises(errors.NumericValueOutOfRange):
            connection.execute("SELECT CAST(%b AS INT)", [2**40])
        with raises(errors.DataError):
            connection.execute("SELECT %b", [Decimal("NaN")])


def test_an_error_says_where_and_what():
    with serving(), connect() as connection:
        connection.execute("CREATE TABLE t (n INT CONSTRAINT positive CHECK (n > 0))")
        for sql, wanted in ("INSERT INTO t VALUES (0)", ("23514", "t", "positive")), (
            "SELECT 'é', m FROM t",
            ("42703", "13"),
        ):
            try:
                connection.execute(sql)
            except errors.Error as error:
                about = error.diag
            found = about.sqlstate, about.table_name, about.constraint_name, about.statement_position
            assert set(wanted) <= set(found), found
