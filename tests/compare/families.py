"""Random statements that mxengine and PostgreSQL should answer alike, by family.

Each function takes a random.Random, and gives one statement, or several apart by ";" and a line end.
"""

import json

ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"]
WORDS = ["", "a", "ab", "Ab1", "b,a", "äb", "aab22", "x_y%"]


def pick(chance, choices):
    """One of the choices, which are apart by " | "."""
    return chance.choice(choices.split(" | "))


def document(chance, depth=2):
    kind = chance.randrange(6 if depth else 4)
    if kind < 4:
        return [None, chance.random() < 0.5, chance.randint(-2, 8) / 2, chance.choice(WORDS)][kind]
    members = [document(chance, depth - 1) for _ in range(chance.randrange(4))]
    return members if kind == 4 else {chance.choice(["a", "b", "ab"]): it for it in members}


def jsonb(chance):
    return f"'{json.dumps(document(chance))}'::JSONB"


def moment(chance):
    day = pick(chance, "03-29 | 10-25 | 03-08 | 11-01 | 04-05 | 10-04 | 12-31 | 01-31")
    year = chance.choice([2026, 2026, 1975, 2090])
    return f"{year}-{day} {chance.randrange(8):02}:{chance.choice([0, 15, 30]):02}:00"


def tables(chance):
    def maybe(text):
        return "NULL" if chance.random() < 0.15 else text

    def row(key):
        numbers = [chance.randrange(3), chance.randrange(8), chance.randrange(-500, 500) / 100]
        texts = [chance.choice(WORDS), json.dumps(document(chance)), moment(chance) + "+00"]
        cells = [*map(str, numbers), *(f"'{text}'" for text in texts)]
        return f"({key}, {', '.join(map(maybe, cells))})"

    return [
        "SET TIME ZONE 'UTC'",
        "DROP TABLE IF EXISTS t",
        "DROP TABLE IF EXISTS u",
        "CREATE TABLE t (id INT PRIMARY KEY, g INT, n INT, d NUMERIC(6, 2), s TEXT, j JSONB,"
        " at TIMESTAMPTZ)",
        "INSERT INTO t VALUES " + ", ".join(row(key) for key in range(24)),
        "CREATE INDEX by_length ON t ((CHAR_LENGTH(s)), n) WHERE g > 0",
        "CREATE TABLE u (id INT PRIMARY KEY, n INT)",
        "CREATE INDEX by_rest ON u ((MOD(n, 3))) WHERE n > 2",
    ]


def condition(chance):
    return pick(chance, "g = 1 | n > 3 | d < 0 | s <> 'a' | n IS NULL | TRUE | FALSE | g > 0")


def aggregate(chance):
    call = pick(
        chance,
        "COUNT(*) | COUNT(n) | SUM(n) | SUM(d) | AVG(d) | MIN(s) | MAX(n) | MAX(at) | BOOL_AND(n > 1)"
        " | VAR_POP(n) | STDDEV_SAMP(d)",
    )
    return call + (f" FILTER (WHERE {condition(chance)})" if chance.random() < 0.25 else "")


def window(chance):
    unit = pick(chance, "ROWS | RANGE | GROUPS")
    order = pick(chance, "n | d | g") + " " + pick(chance, "ASC | DESC | NULLS FIRST | DESC NULLS LAST")
    call = pick(chance, "RANK() | DENSE_RANK() | PERCENT_RANK() | CUME_DIST()")
    if chance.random() < 0.8:
        call = aggregate(chance)
    if unit == "ROWS":
        order += ", id"
        if chance.random() < 0.5:
            call = pick(
                chance,
                "ROW_NUMBER() | NTILE(5) | LAG(s) | LEAD(n, 2, -1) | LAG(d, g) | FIRST_VALUE(s)"
                " | LAST_VALUE(n) | NTH_VALUE(d, 2) | STRING_AGG(s, '-') | JSONB_AGG(n)",
            )
    near = f"{chance.randrange(3)} PRECEDING | CURRENT ROW | {chance.randrange(3)} FOLLOWING"
    frame = f"{unit} BETWEEN {pick(chance, 'UNBOUNDED PRECEDING | ' + near)}"
    frame += f" AND {pick(chance, 'UNBOUNDED FOLLOWING | 2 FOLLOWING | ' + near)}"
    frame += chance.choice(["", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"])
    partition = chance.choice(["", "PARTITION BY g", "PARTITION BY s, g"])
    return f"SELECT id, {call} OVER ({partition} ORDER BY {order} {frame}) FROM t"


def grouping(chance):
    sets = pick(
        chance,
        "ROLLUP (g, n) | CUBE (g, n) | g, ROLLUP (n) | GROUPING SETS ((g), (n), ()) | g, n"
        " | GROUPING SETS ((g, n), ROLLUP (n), g) | ROLLUP ((g, n))",
    )
    fraction = chance.randrange(11) / 10
    ordered = pick(
        chance,
        f"PERCENTILE_CONT({fraction}) WITHIN GROUP (ORDER BY d) | COUNT(DISTINCT s)"
        f" | PERCENTILE_DISC({fraction}) WITHIN GROUP (ORDER BY s DESC) | JSONB_AGG(j ORDER BY id)"
        " | STRING_AGG(s, ',' ORDER BY d DESC, id) | STRING_AGG(DISTINCT s, '' ORDER BY s)",
    )
    return (
        f"SELECT g, n, GROUPING(g, n), {aggregate(chance)}, {ordered} FROM t"
        f" WHERE {condition(chance)} GROUP BY {sets} HAVING COUNT(*) >= {chance.randrange(3)}"
    )


def query(chance):
    test, limit = condition(chance), chance.randrange(4)
    return chance.choice(
        [
            f"SELECT DISTINCT ON (g) g, id FROM t WHERE {test} ORDER BY g, n DESC, id",
            f"SELECT a.id, b.id FROM t a {pick(chance, 'LEFT | INNER')} JOIN LATERAL (SELECT id"
            f" FROM t WHERE g = a.g AND {test} ORDER BY d, id LIMIT {limit}) b ON b.id <> a.n",
            f"SELECT id, k FROM t, GENERATE_SERIES(g, n, {pick(chance, '1 | 2 | -1')}) k WHERE {test}",
            f"WITH RECURSIVE r (k) AS (SELECT n FROM t WHERE {test} UNION"
            f" SELECT n + {limit} FROM r JOIN t ON id = k) SELECT * FROM r",
            f"WITH RECURSIVE r (k, path) AS (SELECT id, s FROM t WHERE {test} UNION ALL SELECT id,"
            f" path || s FROM r JOIN t ON n = k AND id > k + {limit}) SELECT * FROM r",
            f"SELECT id FROM t WHERE CHAR_LENGTH(s) {pick(chance, '= | < | >=')} {limit} AND {test}",
        ]
    )


def documents(chance):
    step = pick(chance, "'a' | 'ab' | 0 | 1 | -1")
    path = pick(chance, "'{a}' | '{0}' | '{a,b}' | '{1,a}' | '{-1,0}' | '{b,5}'")
    is_a = "WHERE JSONB_TYPEOF(j) = "
    target = jsonb(chance)
    # PostgreSQL does not check the path where there is nothing to replace and nothing may be added.
    creates = chance.random() < 0.7 or target.startswith("'[]'")
    return chance.choice(
        [
            f"SELECT id, j -> {step}, j ->> {step} FROM t WHERE JSONB_TYPEOF(j) IN ('array', 'object')",
            f"SELECT id, j #> {path}, j #>> {path}, JSONB_TYPEOF(j) FROM t",
            f"SELECT id, j @> {jsonb(chance)}, {jsonb(chance)} @> j, j = {jsonb(chance)} FROM t",
            f"SELECT JSONB_SET({target}, {path}, {jsonb(chance)}, {creates})",
            f"SELECT JSONB_BUILD_OBJECT('b', {pick(chance, 'n | d | s | j')}, 'a', g = 1) FROM t",
            f"SELECT TO_JSONB({pick(chance, 'n | d | s | j | CAST(at AS DATE)')}) FROM t",
            f"SELECT e FROM JSONB_ARRAY_ELEMENTS{chance.choice(['', '_TEXT'])}({jsonb(chance)}) e",
            f"SELECT id, e.* FROM (SELECT * FROM t {is_a} 'object') o, JSONB_EACH(j) e",
            f"SELECT JSONB_ARRAY_LENGTH({jsonb(chance)})",
        ]
    )


def zones(chance):
    zone = chance.choice(ZONES)
    interval = pick(chance, "90 seconds | 1 month | -2 days | 1 year 2 months | 1.5 hours | 1 week")
    field = pick(chance, "EPOCH | YEAR | MONTH | DAY | HOUR | MINUTE | DOW | DOY | ISODOW | QUARTER")
    form = pick(chance, "YYYY-MM-DD HH24:MI:SS | Dy, DD Mon YY | HH12:MI AM TZ | IYYY-IW | FMMonth FMDD OF")
    item = chance.choice(
        [
            f"at AT TIME ZONE '{chance.choice(ZONES)}'",
            f"TIMESTAMP '{moment(chance)}' AT TIME ZONE '{chance.choice(ZONES)}'",
            f"TIMESTAMPTZ '{moment(chance)}', CAST(at AS DATE)",
            f"at + INTERVAL '{interval}'",
            f"EXTRACT({field} FROM at)",
            f"DATE_TRUNC('{pick(chance, 'year | quarter | month | day | hour | minute')}', at)",
            f"TO_CHAR(at, '{form}')",
        ]
    )
    return f"SET TIME ZONE '{zone}';\nSELECT id, {item} FROM t"


def texts(chance):
    atoms = r"a | b | . | \d | [a-b] | (a|b) | \w | [^a]"
    repeats = ["", "", "*", "+", "?", "{2}"]
    pattern = "".join(pick(chance, atoms) + chance.choice(repeats) for _ in range(2))
    pattern = f"'{chance.choice(['', '^'])}{pattern}{chance.choice(['', '$'])}'"
    like = pick(chance, "'a%' | '_B%' | '%Ä%' | 'ab_'")
    form = pick(chance, "999 | FM990.00 | 0.9 | S9,999.99 | 99.9MI")
    item = chance.choice(
        [
            f"s {pick(chance, '~ | ~* | !~')} {pattern}, s ILIKE {like}",
            f"REGEXP_REPLACE(s, {pattern}, '<\\&>', '{pick(chance, 'g | i | gi')}')",
            f"REGEXP_COUNT(s, {pattern}), REGEXP_SUBSTR(s, {pattern}), REGEXP_INSTR(s, {pattern})",
            f"SPLIT_PART(s, '{chance.choice(WORDS)}', {pick(chance, '1 | 2 | -1')}), MD5(s)",
            "CONCAT_WS('-', s, n, d), GREATEST(n, g, d), LEAST(s, 'ab')",
            f"'[' || TO_CHAR(d, '{form}') || ']'",
        ]
    )
    return f"SELECT id, {item} FROM t"


def changes(chance):
    test, value = condition(chance), pick(chance, "u.n + 1 | s.n | s.g * 3 | NULL")
    source = f"(SELECT {pick(chance, 'id | id | id + 9 | n')} AS id, n, g FROM t WHERE {test}) s"
    single = f"(SELECT id, n, g FROM t WHERE {test}) s"
    matched = pick(chance, f"DELETE | DO NOTHING | UPDATE SET n = {value}")
    change = chance.choice(
        [
            f"MERGE INTO u USING {source} ON u.id = s.id WHEN MATCHED AND u.n > s.n THEN {matched}"
            f" WHEN MATCHED THEN UPDATE SET n = {value}"
            " WHEN NOT MATCHED AND s.g > 0 THEN INSERT VALUES (s.id, s.n)",
            f"UPDATE u SET n = {value} FROM {single} WHERE s.id = u.id AND MOD(u.n, 3) <> 1",
            f"DELETE FROM u USING {source} WHERE s.id = u.id AND s.g = 2",
        ]
    )
    return f"{change};\nSELECT * FROM u;\nSELECT id FROM u WHERE n > 2 AND MOD(n, 3) = 0"


FAMILIES = {
    family.__name__: family for family in [window, grouping, query, documents, zones, texts, changes]
}
