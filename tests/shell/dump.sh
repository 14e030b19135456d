#!/bin/bash
# --dump, and restoring what it writes.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

# rows DIRECTORY SQL
rows() {
    "$MXCI" --format csv --no-header -q "$2" "$1" 2>&1
}

# dump_again DIRECTORY FILE: how its dump differs from the file. The restore was one more commit.
dump_again() {
    "$MXCI" --dump "$1" | diff -q -I RESTORE_COMMITS "$2" - 2>&1
}

# restore FILE DIRECTORY
restore() {
    "$MXCI" --format csv -i "$1" "$2" 2>&1
    echo "exit $?"
}

# Read without the dump's help: CONVERTTOHEX shows every bit.
contents() {
    rows "$1" "SELECT SYSKEY, * FROM numbers; SELECT SYSKEY, CONVERTTOHEX(r), CONVERTTOHEX(d) FROM floats;
        SELECT SYSKEY, CONVERTTOHEX(c), CONVERTTOHEX(v), CONVERTTOHEX(t), u, b, f FROM texts; SELECT * FROM times;
        SELECT SYSKEY, * FROM jobs; SELECT * FROM spent; SELECT * FROM hens; SELECT SYSKEY, * FROM eggs;
        SELECT SYSKEY, * FROM copied; SELECT * FROM outer_view; SELECT * FROM \"o'ther\".\"s;\"\"--\".\"a.b\";
        SELECT * FROM information_schema.columns ORDER BY 1, 2, 3, 5; SELECT * FROM information_schema.schemata;
        SELECT * FROM information_schema.definitions; SELECT * FROM information_schema.identity_columns" >contents
    echo "exit $? $(cksum <contents)"
}

tap_same 'the database to be dumped is made' "$(restore "$TOP_SRCDIR/tests/shell/dump.inc" db)" 'exit 0'
consumed=$(rows db 'SELECT SYSKEY FROM (DELETE FROM drained) AS d' | tail -n 1)
"$MXCI" --dump >first.sql
tap_same 'a dump restores' "$? $(restore first.sql copy)" '0 exit 0'
tap_same 'the copy has the same contents' "$(contents copy)" "exit 0 $(contents db | cut -d ' ' -f 3-)"
tap_same 'the dump of the copy is the same text' "$(dump_again copy first.sql)" ''
tap_same 'a dump has no control character but line ends' "$(LC_ALL=C tr -d '\n -~\200-\377' <first.sql | wc -c)" 0
tap_same 'the SYSKEY of a consumed row is not given again' \
    "$(rows copy 'INSERT INTO drained VALUES (3); SELECT SYSKEY FROM drained')" $((consumed + 1))
tap_same 'an identity goes on, and a queue keeps its order' \
    "$(rows copy 'INSERT INTO jobs (priority) VALUES (2); SELECT id FROM (DELETE FROM jobs) AS j' | xargs)" '20 30 5 15'
tap_same 'a spent identity stays spent' "$(rows copy 'INSERT INTO spent DEFAULT VALUES' | grep -o 8934)" 8934

rows empty 'VALUES (1)' >/dev/null
"$MXCI" --dump empty >empty.sql
tap_same 'an empty database' "$(restore empty.sql empty-copy; dump_again empty-copy empty.sql)" 'exit 0'

tables='SELECT table_name FROM information_schema.tables'
rows occupied 'CREATE TABLE hens (n INT)' >/dev/null
tap_same 'a restore stops at its first failure, and leaves nothing' \
    "$(restore first.sql occupied | grep -c -e 'ERROR' -e '^exit 1$') $(rows occupied "$tables")" '2 HENS'
sed '/^COMMIT WORK;$/,$d' first.sql >cut.sql
tap_same 'a dump that was cut short fails, and leaves nothing' \
    "$(restore cut.sql cut | tail -n 1; rows cut "$tables")" 'exit 1'

rows obeyed 'OBEY first.sql' >seen
tap_same 'a dump restores through OBEY' "$? $(cat seen; dump_again obeyed first.sql)" '0 '
run --bail --format csv -q 'OBEY cut.sql; CREATE TABLE later (n INT)' cut
rows cut "$tables" >>seen
expect '--bail stops after an obeyed dump that was cut short' <<'END'
*** The restore did not reach its COMMIT, so nothing was restored.
exit 1
END

"$MXCI" --dump >/dev/full 2>seen
echo "exit $?" >>seen
expect 'failed output is an error' <<'END'
*** ERROR[8560] Cannot write the dump to standard output: No space left on device.
exit 1
END

run --dump misspelt
[ -e misspelt ] && echo created >>seen
expect 'a directory that is missing is not made and dumped' <<'END'
*** ERROR[8563] Cannot use misspelt as a database directory: No such file or directory.
exit 2
END

mkdir unmounted
run --dump unmounted
tap_same 'nor is one that is empty' "$(tail -n 1 seen; ls unmounted)" 'exit 2'

# same_rows TITLE DIRECTORY SQL: a copy of the database gives the same rows, and the same dump.
same_rows() {
    "$MXCI" --dump "$2" >"$2.sql"
    tap_same "$1" "$? $(restore "$2.sql" "$2-copy"; dump_again "$2-copy" "$2.sql") $(
        rows "$2-copy" "$3" | cksum)" "0 exit 0 $(rows "$2" "$3" | cksum)"
    rm "$2.sql"
}

# The text has control characters, blanks and characters of several bytes at the ends of its pieces.
rows huge "CREATE TABLE t (n INT, v TEXT, b BLOB, c CHAR(5000), e TEXT); CREATE TABLE \"large values 1\" (n INT);
    INSERT INTO t VALUES (1, 'before', X'01', NULL, NULL), (2, REPEAT(CHAR(1), 14000000), NULL, 'c', ''),
        (3, 'between', X'', NULL, NULL);
    CREATE SUBSCRIPTION s ON t;
    INSERT INTO t VALUES (4, REPEAT(' ', 8388609) || REPEAT('漢', 2800000) || U&'\\0000''\\\\ ',
        X'$(printf '00FF%.0s' {1..3000})', NULL, 'short')" >seen
tap_same 'large rows are stored' "$(cat seen)" ''
same_rows 'rows too large for a statement are dumped in pieces' huge \
    'SELECT SYSKEY, * FROM t; SELECT SYSKEY, * FROM BACKLOG(s); SELECT table_name FROM information_schema.tables'

rows blob "CREATE TABLE t (b BLOB); INSERT INTO t VALUES (X'00FF27'); $(printf 'UPDATE t SET b = b || b;%.0s' {1..22})" >seen
tap_same 'a large BLOB is stored' "$(cat seen; rows blob 'SELECT OCTET_LENGTH(b) FROM t')" $((3 << 22))
same_rows 'a large BLOB is dumped in pieces' blob 'TABLE t'

rows wide "CREATE TABLE t ($(seq -f 'c%g INT' -s , 2000)); CREATE SUBSCRIPTION s ON t;
    INSERT INTO t (c1, c2000) VALUES (1, 2), (3, 4)" >/dev/null
same_rows 'a table of the most columns has room for its SYSKEY' wide 'SELECT SYSKEY, * FROM t; TABLE t'
tap_same 'and so has its backlog' "$(rows wide-copy 'SELECT SYSKEY, c1, c2000 FROM BACKLOG(s)' | xargs)" '1,1,2 2,3,4'

rows odd $'CREATE TABLE "a\n?SECTION x\n--b" ("x\ry" TEXT DEFAULT \'a\r\nb\n?SECTION y\n;\' HEADING \'\e[m\r\');
    INSERT INTO "a\n?SECTION x\n--b" DEFAULT VALUES;
    CREATE VIEW v AS SELECT * -- a comment; \'\n FROM "a\n?SECTION x\n--b" /* ; */' >seen
tap_same 'odd definitions are stored' "$(cat seen)" ''
same_rows 'line ends in names, defaults and views' odd 'TABLE v; SELECT * FROM information_schema.definitions'

rows newer "SET TIME ZONE 'Asia/Kolkata'; CREATE SEQUENCE s START WITH 7 MAXVALUE 8; CREATE SEQUENCE unused;
    CREATE TABLE log (n INT);
    CREATE TABLE docs (id SERIAL, n INT DEFAULT NEXTVAL('s'), j JSON, at TIMESTAMPTZ, u UUID DEFAULT UUIDV7(), b BYTEA);
    CREATE UNIQUE INDEX by_kind ON docs ((j ->> 'kind')) WHERE n > 0;
    CREATE TRIGGER counted AFTER INSERT ON docs FOR EACH ROW BEGIN INSERT INTO log VALUES (NEW.n); END;
    CREATE TRIGGER doubled BEFORE INSERT ON log SET NEW.n = 2 * NEW.n;
    COMMENT ON COLUMN docs.j IS 'it''s; JSON'; CREATE SUBSCRIPTION behind ON docs;
    INSERT INTO docs (j, at, b) VALUES ('{\"kind\": \"it''s\\n\", \"n\": 1.50}', '2026-01-31 10:00:00', X'00FF'),
        ('null', NULL, '')" >/dev/null
"$MXCI" --dump newer >newer.sql
newer_contents='TABLE docs; TABLE log; TABLE information_schema.sequences; TABLE information_schema.triggers;
    TABLE information_schema.comments; TABLE information_schema.indexes; SELECT * FROM BACKLOG(behind)'
tap_same 'JSON, zones, sequences, triggers, computed indexes and comments are restored, and no trigger fires' \
    "$(TZ=America/Lima restore newer.sql newer2 && dump_again newer2 newer.sql; rows newer2 'TABLE log' && rows newer2 "$newer_contents")" \
    "exit 0"$'\n14\n16\n'"$(rows newer "$newer_contents")"

# Every message is in exactly one of two tables, and the publisher counts them in a third.
rows busy 'CREATE TABLE inbox (id INT GENERATED ALWAYS AS IDENTITY); CREATE TABLE total (n INT);
    CREATE TABLE handled (id INT); INSERT INTO total VALUES (0)' >/dev/null
repeat_until_told() {
    {
        echo "CQD DURABILITY 'WRITE';"
        while [ ! -e stop ]; do
            echo "BEGIN; $1; COMMIT;"
        done
    } | "$MXCI" --format csv --bail busy
}
repeat_until_told 'INSERT INTO inbox DEFAULT VALUES; UPDATE total SET n = n + 1' &
publisher=$!
repeat_until_told 'INSERT INTO handled SELECT id FROM inbox; DELETE FROM inbox WHERE id IN (SELECT id FROM handled)' &
consumer=$!
rows busy 'SELECT [FIRST 1] id FROM STREAM(handled)' >/dev/null
for round in 1 2 3 4 5; do
    "$MXCI" --dump busy >"busy$round.sql"
done
touch stop
wait "$publisher" && wait "$consumer"
tap_same 'dumps hold up neither publishers nor consumers' $? 0
for round in 1 2 3 4 5; do
    tap_same "dump $round of a busy database is of one moment" "$(
        restore "busy$round.sql" "busy$round"
        dump_again "busy$round" "busy$round.sql"
        rows "busy$round" 'SELECT n > 0, n - (SELECT COUNT(*) FROM inbox) - (SELECT COUNT(*) FROM handled),
            n < (SELECT next_value FROM information_schema.identity_columns) FROM total'
    )" $'exit 0\nTRUE,0,TRUE'
done

mkdir bin manual && ln -s "$MXCI" bin/mxci
example=$(sed -n '/^\.Ss Dumps$/,/^\.Ed$/p' "$TOP_SRCDIR/man/mxci.1" | grep '^mxci ')
cp -r db manual/shop
tap_same 'the example of the manual' \
    "$(PATH=$PWD/bin:$PATH && cd manual && sh -ec "$example" 2>&1 && rows shop2 'SELECT id FROM eggs')" 7
tap_end
