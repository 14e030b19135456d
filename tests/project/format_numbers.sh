#!/bin/bash
# What format 1 stored keeps its types and values under today's arithmetic. format-1-numbers.sql says what it holds.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

tar --no-same-owner -xzf "$TOP_SRCDIR/tests/project/format-1-numbers.tar.gz"
run --check
tap_same 'it is sound' "$(tail -n 1 seen)" 'exit 0'
tap_same 'and opening it has raised its format' "$(cat db/format)" 'mxengine database format 2'

everything="TABLE sales; TABLE averages; SELECT COUNT(*) FROM spare; TABLE whole; TABLE euros;
    SELECT table_name, column_type FROM information_schema.columns WHERE table_name <> 'SPARE'"
run_plain "$everything"
expect 'columns are as they were, a bare CAST keeps its type, and a view computes afresh' <<'END'
1,1999,3,1.99,0.12
2,551,4,10.25,0.12
1
2
2,CAST(price AS NUMERIC),1.25
10,CAST(price AS NUMERIC),1.25
1,19.99
2,5.51
SALES,"NUMERIC(9, 0)"
SALES,LARGEINT
SALES,"DECIMAL(9, 0) UNSIGNED"
SALES,"NUMERIC(6, 2)"
SALES,"NUMERIC(3, 2)"
AVERAGES,LARGEINT
WHOLE,"DECIMAL(9, 0)"
WHOLE,CHAR(22)
WHOLE,"NUMERIC(3, 2)"
EUROS,"NUMERIC(9, 0)"
EUROS,NUMERIC
exit 0
END

"$MXCI" --dump >dump.sql && "$MXCI" copy <dump.sql >restore.log
tap_same 'a dump restores the same' "$(cat seen)" "$(run_plain "$everything" copy && cat seen)"

run_plain "ALTER TABLE sales ADD COLUMN share NUMERIC DEFAULT CAST(0.25 AS NUMERIC);
    INSERT INTO sales (id, price) VALUES (3, 10.25) RETURNING units, fee, share;
    SELECT column_default FROM information_schema.columns WHERE table_name = 'SALES' AND ordinal_position IN (3, 6);
    INSERT INTO sales (id, price) VALUES (4, 11)"
expect 'defaults and CHECKs keep the types of their CASTs when the table is altered' <<'END'
2,0.13,0.25
"CAST(2.25 AS DECIMAL(9, 0))"
CAST(0.25 AS NUMERIC)
*** ERROR[8101]
exit 1
END
tap_end
