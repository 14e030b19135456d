#!/bin/bash
# The command line, and finding the database.
. "$TOP_SRCDIR/tests/shell/common.inc"

wrong_call() {
    message=$1
    shift
    run "$@"
    expect "refused: $*" <<END
mxci: $message
Try 'mxci --help'.
exit 2
END
}

wrong_call "there is no option '--form'" --form csv
wrong_call "--backup needs its COPY" --backup
wrong_call "the format 'xml' is unknown; choose one of mxci, box, markdown, line, csv, spreadsheet, tsv, json, jsonl" \
    --format xml
wrong_call "-q needs its TEXT" -q
wrong_call "--bail takes no value" --bail=no
wrong_call "give only one -i, -q, --dump, --import, --backup, --restore, --check or --metrics" -i a -q b
wrong_call "give only one -i, -q, --dump, --import, --backup, --restore, --check or --metrics" --dump -q b
wrong_call "give only one of --bail and --keep-going" --bail --keep-going
wrong_call "--keep-going is only for scripts, not for --each, --import, --dump, --backup or --check" \
    --keep-going --each cat -q 'VALUES (1)'
wrong_call "--param takes NAME=VALUE, not 'a'" --param a
wrong_call "'a' and 'b' cannot both be the database; statements go after -q" a b

for sql in 'select 1' 'SELECT*FROM t' ' (VALUES(1))' $'/* a */ insert\ninto t values (1)' 'update t set n = 1' \
    'delete from t' 'create unique index i on t (n)' 'drop table t' 'with w as (values (1)) table w' 'show tables' \
    'get indexes' 'commit work' 'vacuum;'; do
    "$MXCI" "$sql" >message 2>&1
    [ $? = 2 ] && grep -q 'looks like SQL.*after -q' message && [ ! -e "$sql" ] || echo "$sql"
done >seen
mkdir 'select 2'
for name in 'select 2' './select 3' select selected 'update notes' 'create stuff' 'drop box' 'my table'; do
    "$MXCI" -q '' "$name" && [ -e "$name/format" ] || echo "$name"
done >>seen
expect 'SQL is not taken for a directory, nor a directory for SQL' </dev/null

run -imissing.sql
[ -e db ] && echo 'a database was made' >>seen
expect 'a missing script is a wrong call, and makes no database' <<'END'
*** ERROR[15007] Cannot read missing.sql: No such file or directory.
exit 2
END

"$MXCI" -q '' sound
for option in --help --version --check; do
    "$MXCI" "$option" sound >/dev/full 2>seen
    echo "exit $?" >>seen
    expect "$option says that its output was lost" <<'END'
*** ERROR[8560] Cannot write to standard output: No space left on device.
exit 1
END
done

run --version
filter -E 's/[0-9]+\.[0-9]+[.0-9]*/N/'
expect '--version' <<'END'
mxci (mxengine) N
exit 0
END

"$MXCI" --help | sed -nE 's/^  (-., )?-(-?[a-z-]+).*/\2/p' | sort >seen
expect 'the help and the manual have the same options' <<END
$(sed -n '/^\.Ss Options$/,/^\.Ss /p' "$TOP_SRCDIR/man/mxci.1" | sed -e '/^\.Bl/d' -e '/^\.Bd/,/^\.Ed/d' |
    grep -oE -e ' -[a-z-]+' -e '^\.It Fl [iq] ' |
    sed -E 's/^(\.It Fl)? | $//g' | sort -u | grep . || echo some)
END

mkdir foreign && echo text >foreign/letter
run -q '' foreign
hide_engine_messages
expect 'a directory that cannot be opened' <<'END'
*** ERROR[8563]
exit 2
END

set_up 'CREATE TABLE t (n INT, s VARCHAR(30))'
run --format csv --param n=1 --param n=2 --param "?s=a=b'); DROP TABLE t; --" \
    -q 'INSERT INTO t VALUES (?n, :s); SELECT * FROM t' -- db
expect 'a parameter is a value, never SQL, and the last one given counts' <<'END'
N,S
2,a=b'); DROP TABLE t; --
exit 0
END

run --format csv --param S=x -q 'INSERT INTO t VALUES (?, ?s)'
expect 'each parameter without a value is named' <<'END'
*** ERROR[15016] Parameter ?(UNNAMED_1) has no value. Name it, or give it one with EXECUTE ... USING.
*** ERROR[15016] Parameter ?s has no value. Give it one with SET PARAM or --param.
exit 1
END

unset MX_DATABASE
set_up 'CREATE TABLE here (n INT)'
run --format csv -q 'SELECT n FROM here' "$HOME/.local/share/mxengine/default"
expect 'the default database' <<'END'
N
exit 0
END

tap_end
