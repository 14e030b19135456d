#!/bin/bash
# --metrics.
# shellcheck source=tests/shell/common.inc disable=SC2016
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up 'CREATE TABLE q (k INT PRIMARY KEY, s TEXT); CREATE SUBSCRIPTION s ON q; CREATE TABLE "a""b\c
d" (n INT)'
set_up "INSERT INTO q VALUES (1, 'bad'), (2, '2'), (3, '3')"
"$MXCI" --each '"$MXCI" --metrics >metrics' 2>/dev/null \
    -q 'SELECT [FIRST 1] k FROM (DELETE FROM STREAM(q) WHERE CAST(s AS INT) > 0 FOR SKIP CONFLICT ACCESS) d'

grep -E '^mxengine_(table_rows(_held|_uncomputable_total)?|subscription_rows_behind|held_row_seconds)\{' metrics |
    sed -E -e 's/catalog="MX",schema="PUBLIC",//' -e 's/(connection|pid)="[0-9]+"/\1/g' -e 's/ [0-9]+\.[0-9]+$//' >seen
expect 'tables, subscriptions and held rows, with their names escaped' <<'END'
mxengine_table_rows{table="Q"} 3
mxengine_table_rows{table="a\"b\\c\nd"} 0
mxengine_table_rows_held{table="Q"} 1
mxengine_table_rows_held{table="a\"b\\c\nd"} 0
mxengine_table_rows_uncomputable_total{table="Q"} 1
mxengine_table_rows_uncomputable_total{table="a\"b\\c\nd"} 0
mxengine_subscription_rows_behind{table="Q",subscription="S"} 3
mxengine_held_row_seconds{table="Q",key="(K) = (2)",connection,pid,program="mxci"}
END

label='[a-z]+="([^"\\]|\\["\\n])*"'
tap_same 'every line is of the text format' "$(grep -vE -e '^# (HELP [a-z_]+ .+|TYPE [a-z_]+ (gauge|counter))$' \
    -e "^[a-z_]+(\{$label(,$label)*\})? [0-9]+(\.[0-9]+)?$" metrics)" ''
tap_same 'the lines of each metric stand together' "$(grep -oE 'mxengine_[a-z_]+' metrics | uniq | sort | uniq -d)" ''

run --metrics misspelt
filter -n '$p'
[[ -e misspelt ]] && echo created >>seen
expect 'it creates no database' <<<'exit 2'

tap_end
