#!/bin/bash
# The commands that people bring from psql, sqlite3 and mysql.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up 'CREATE TABLE t (k INT PRIMARY KEY, s VARCHAR(9) UNIQUE, n INT DEFAULT 7); CREATE INDEX i ON t (n);
    CREATE VIEW v AS TABLE t'

# lists COMMAND ROWS
lists() {
    tap_same "${1%%$'\n'*}" "$(printf '%s\n' "$1" | "$MXCI" --format csv --no-header 2>&1 | xargs)" "$2"
}

lists '\dt' T
lists '\dt public;' T
lists '\dv' V
lists '\di' I
for command in '\d' .tables 'SHOW TABLES;'; do
    lists "$command" 'T V'
done
for command in '\d t' '\d+ t' 'DESCRIBE t;' 'desc t;' 'SHOW COLUMNS FROM t;'; do
    lists "$command" 'K,INT,NO,PRIMARY KEY, S,VARCHAR(9),YES,UNIQUE, N,INT,YES,,7'
done
for command in '\q' quit .quit .exit; do
    lists "$command"$'\nVALUES (1);' ''
done
tap_same ".schema shows all, or one" "$("$MXCI" -q .schema | grep -c ^CREATE) $("$MXCI" -q '.schema v' | grep -c ^CREATE)" "3 1"
tap_same "a table's description has its indexes" "$("$MXCI" -q '\d t' | grep -c '^CREATE INDEX')" 1
tap_same "others are refused by name" "$("$MXCI" -q '\timing on' 2>&1 | grep -c 'The \\timing command is not')" 1
tap_end
