#!/bin/bash
# A directory that is no database of this version's is refused, and left as it was.
. "$TOP_SRCDIR/tests/shell/common.inc"

# Names, sizes, times of change and contents. The directory's own time shows a file that came and went.
fingerprint() {
    find db -printf '%p %s %C@\n' | sort
    find db -type f -exec cksum {} + | sort
}

# refused TITLE NUMBER WORDS
refused() {
    local before
    before=$(fingerprint)
    run -q 'CREATE TABLE intruder (n INT)'
    filter -E "s/^(\*\*\* ERROR\[[0-9]+\]) .*($3).*/\1 \2/"
    diff <(echo "$before") <(fingerprint) >>seen
    expect "$1" <<END
*** ERROR[$2] $3
exit 2
END
}

mkdir db && echo text >db/letter
refused 'a directory that holds something else' 8563 letter
mv db/letter db/log.0000000001
refused 'a file that is only named like one of ours' 8563 log.0000000001
mv db/log.0000000001 db/format
refused "somebody else's file named format" 8563 'names no format of ours'
mv db/format db/DB_CONFIG
refused 'nothing but a DB_CONFIG' 8563 DB_CONFIG
rm db/DB_CONFIG

set_up 'CREATE TABLE t (n INT); INSERT INTO t VALUES (7)'
cp db/format format
echo 'mxengine database format 3' >db/format
refused 'a newer format' 8564 'format 3 by a newer mxengine'
: >db/format
refused 'an empty format file' 8562 'names no format of ours'
rm db/format
refused 'no format file' 8562 'format is missing'
cp format db/format
echo 'no such setting' >db/DB_CONFIG
set_up 'UPDATE t SET n = 7; VACUUM'

run --format csv -q 'SELECT n FROM t'
expect 'with the cause gone, the database is as it was, and no DB_CONFIG is read' <<'END'
N
7
exit 0
END

tap_end
