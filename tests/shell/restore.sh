#!/bin/bash
# ALTER DATABASE SET ARCHIVE, and --restore.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

# ask DIRECTORY SQL
ask() {
    "$MXCI" --format csv --no-header -q "$2" "$1" 2>&1 | xargs -r -d '\n'
}

# restore DIRECTORY OPTION...: prints its complaint, or the rows of t that it has, and whether it is sound.
restore() {
    rm -rf "$1"
    "$MXCI" --restore backup "${@:2}" "$1" 2>&1 >/dev/null | sed "s|$PWD/||g; s/wal\.[0-9a-f]*\./wal.ID./" | xargs -r -d '\n'
    [[ ! -e $1 ]] || echo "$(ask "$1" 'SELECT COUNT(*), SUM(n) FROM t') $("$MXCI" --check "$1")"
}

last_commit() {
    ask db 'SELECT commit_number FROM information_schema.database_status'
}

set_up "CREATE TABLE t (n INT, body TEXT); CREATE INDEX by_n ON t (n); INSERT INTO t VALUES (1, 'before');
        ALTER DATABASE SET ARCHIVE 'archive'; INSERT INTO t VALUES (2, 'also before')"
tap_same 'the archive is shown by its whole path' \
    "$(ask db 'SELECT archive_directory, is_archive_behind FROM information_schema.database_status')" "$PWD/archive,NO"
early=$(last_commit)
set_up "INSERT INTO t VALUES (3, 'backed up')"
run --backup backup
set_up "INSERT INTO t VALUES (10, 'small')"
small=$(last_commit)
moment=$(date -u '+%F %T.%6N')
set_up "INSERT INTO t VALUES (100, REPEAT('large', 500000)); VACUUM; UPDATE t SET n = n * 2 WHERE n = 1"
large=$(last_commit)
set_up 'DELETE FROM t WHERE n < 100'

tap_same 'a backup alone is restored as it is' "$(restore new)" '3,6 No faults found.'
tap_same 'with the archive, it has every commit' "$(restore new --archive archive)" '1,100 No faults found.'
tap_same 'or those up to a number' "$(restore new --archive archive --until "$small")" '4,16 No faults found.'
tap_same 'also after a large commit and a VACUUM' "$(restore new --archive archive --until "$large")" '5,117 No faults found.'
tap_same 'or those up to a time' "$(restore new --archive archive --until "$moment")" '4,16 No faults found.'
tap_same 'it says how far it has come' \
    "$("$MXCI" --restore backup --archive archive --until "$moment" said | sed 's/ at .* UTC/ at TIME/')" \
    "Restored up to commit $small, at TIME."
tap_same 'the restored database uses no SYSKEY again, and has no archive' \
    "$(ask new "INSERT INTO t VALUES (0, 'new'); SELECT SYSKEY > 1000 FROM t WHERE n = 0;
                SELECT archive_directory IS NULL FROM information_schema.database_status")" 'TRUE TRUE'

refused() {
    local seen
    seen=$(restore new "${@:3}")
    tap_same "$1" "$(grep -cF "$2" <<<"$seen") $([[ -e new ]] || echo nothing)" '1 nothing'
}
refused 'a commit before the backup is refused' 'Use an earlier one' --archive archive --until "$early"
refused 'so is a time before it' 'Use an earlier one' --archive archive --until '2020-01-01 00:00:00'
refused 'and a commit that was never made' 'the last that there is to restore' --archive archive --until 999999
refused 'and a moment that is neither' 'until a commit number, or a time in UTC' --archive archive --until yesterday
refused 'and one without an archive' 'until needs --archive' --until 5
mkdir other
refused "and another database's archive" 'is no archive of the database' --archive other
refused 'and one that is missing' 'No such file' --archive nowhere
tap_same 'a database is never written over' \
    "$("$MXCI" --restore backup db 2>&1 | grep -c 'not empty') $(ask db 'SELECT n FROM t')" '1 100'

cp -r archive gap
mapfile -t logs < <(find gap -name 'wal.*' | sort -V)
rm "${logs[-3]}"
refused 'a missing file is a gap' 'The archive has a gap after commit' --archive gap
tap_same 'what lies before the gap can be had' "$(restore new --archive gap --until "$small")" '4,16 No faults found.'
cp archive/* gap
printf 'damage' | dd of="${logs[-2]}" bs=1 seek=120 conv=notrunc status=none
refused 'a changed byte is a gap' 'The archive has a gap after commit' --archive gap
cp archive/* gap
rm gap/run.*
refused 'a missing run is named' 'is missing' --archive gap

mv archive away
run -q "INSERT INTO t VALUES (1000, 'kept')"
tap_same 'without its directory, a commit warns and closing fails' "$(grep -oE '^\*\*\* [A-Z]+\[[0-9]+\]|^exit.*' seen | xargs -d '\n')" \
    '*** WARNING[8566] *** ERROR[8568] exit 1'
tap_same 'and the view says so' "$(ask db 'SELECT is_archive_behind FROM information_schema.database_status' | cut -c1-3)" YES
mv away archive
set_up 'SELECT * FROM t WHERE n = 0'
tap_same 'once it is back, it is given all that it missed' "$(restore new --archive archive)" '2,1100 No faults found.'

cp -r db twin
tap_same 'a copy of the directory keeps out of the archive' \
    "$(ask twin 'DELETE FROM t' | grep -c 'is a copy of') $(restore new --archive archive)" '1 2,1100 No faults found.'
set_up "INSERT INTO t VALUES (1, 'original')"
tap_same 'also when it is told to use that' \
    "$(ask twin "ALTER DATABASE SET ARCHIVE 'archive'" | grep -c 'archive of another copy')" 1
tap_same 'until it is given its own' "$(ask twin "ALTER DATABASE SET ARCHIVE 'twins'; DELETE FROM t")" ''

tap_same 'the archive cannot be in the database' "$(ask db "ALTER DATABASE SET ARCHIVE 'db/inner'" | grep -c 'own directory') $(find db -type d)" '1 db'
tap_same 'nor be set in a transaction' "$(ask db "BEGIN; ALTER DATABASE SET ARCHIVE NONE" | grep -c 8603)" 1
set_up "ALTER DATABASE SET ARCHIVE NONE; DELETE FROM t"
set_up "ALTER DATABASE SET ARCHIVE 'archive'; INSERT INTO t VALUES (1, 'after')"
refused 'a time without an archive is a gap' 'The archive has a gap' --archive archive

rm -r backup
set_up 'CREATE TABLE q (tries INT); CREATE INDEX by_tries ON q (tries); INSERT INTO q VALUES (0)'
"$MXCI" -q 'SELECT [FIRST 1] * FROM (DELETE FROM STREAM(q) SET ON ROLLBACK tries = 1) AS q' \
    --each "'$MXCI' --backup backup db" db >/dev/null
tap_same 'a backup has a held row as after a crash' "$(ask backup 'SELECT * FROM q') $("$MXCI" --check backup)" '1 No faults found.'
tap_same 'and can be restored further, though it has been read' \
    "$(restore new --archive archive) $(ask new 'SELECT COUNT(*) FROM q')" '1,1 No faults found. 0'
ask backup 'DELETE FROM q'
refused 'but not once it has been written to' 'has been written to since' --archive archive

rm -r backup
coproc WRITER { exec "$MXCI" --format csv --no-header db; }
writer=$WRITER_PID
echo "INSERT INTO t VALUES (20, REPEAT('large', 500000)); SELECT COUNT(*) FROM t;" >&"${WRITER[1]}"
read -r _ <&"${WRITER[0]}"
run --backup backup
rm archive/run.*
kill -KILL "$writer"
wait "$writer" 2>/dev/null
tap_same 'the archive goes on after a crash, though what lay before the backup has been removed from it' \
    "$(ask db "INSERT INTO t VALUES (300, 'later')")$(restore new --archive archive)" '3,321 No faults found.'
tap_end
