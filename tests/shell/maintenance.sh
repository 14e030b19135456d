#!/bin/bash
# --backup, --check and VACUUM.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

run_here() {
    run "$@"
    filter "s|$PWD/||g"
}

# damage FILE OFFSET
damage() {
    printf 'damage' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

run --check
expect "a check does not make a missing database" <<END
*** ERROR[8563] Cannot use $PWD/db as a database directory: No such file or directory.
exit 2
END

mkdir empty
run --backup copy empty
find empty db copy >>seen 2>/dev/null
expect "nor does a backup, of an empty directory" <<'END'
*** ERROR[8563] empty holds no database.
exit 2
empty
END

set_up "CREATE TABLE q (n INT); CREATE INDEX q_n ON q (n); CREATE TABLE r (n INT);
        INSERT INTO q VALUES (5), (6), (7); DELETE FROM q WHERE n = 5; INSERT INTO r VALUES (1)"
run --backup copy
"$MXCI" --format csv --no-header -q "SELECT SYSKEY, n FROM q" copy >>seen
"$MXCI" --check copy >>seen
expect "a backup is a database, with the same SYSKEYs" <<'END'
exit 0
2,6
3,7
No faults found.
END

run --backup empty
expect "an empty directory will do" <<<"exit 0"

mkdir full
echo mine >full/note
ln -s db link
# refused DIRECTORY REASON
refused() {
    run --backup "$1"
    expect "no backup into $1" <<END
*** ERROR[8563] Cannot back up into $1: $2.
exit 1
END
}
refused full "it is not empty. Name a new or empty directory"
refused copy "it is not empty. Name a new or empty directory"
refused full/note "Not a directory"
refused missing/copy "No such file or directory"
refused db "it is the database's own directory, or lies inside it"
refused link/inner/ "it is the database's own directory, or lies inside it"
tap_same "what was refused is untouched" "$(ls full; cat full/note; find db -mindepth 1 -type d)" $'note\nmine'

damage db/tree.17 5000
truncate -s 4096 db/tree.18
before=$(cat db/tree.* | cksum)
run_here --check
expect "a check names each damaged file, and goes on" <<'END'
Page 1 of tree.17 fails its checksum. The file holds index Q_N of MX.PUBLIC.Q.
The database is damaged: page 1 of db/tree.18 is missing, blank or overwritten. The file holds table MX.PUBLIC.R.
*** ERROR[8562] The database in db is damaged: 2 fault(s) found.
exit 1
END
tap_same "and changes nothing" "$(cat db/tree.* | cksum)" "$before"

damage copy/tree.1 5000
damage copy/tree.16 100
run_here --check copy
expect "without the catalog, pages are still checked" <<'END'
Page 1 of tree.1 fails its checksum. The file holds the catalog.
The catalog cannot be read, so only pages can be checked.
The database is damaged: page 0 of copy/tree.16 is missing, blank or overwritten. The file holds a table or an index.
*** ERROR[8562] The database in copy is damaged: 3 fault(s) found.
exit 1
END

damage empty/tree.2 5000
run --check empty
tap_same "damage that keeps the database from opening is a fault too" \
    "$(grep -c 'ERROR\[8562\].*tree\.2' seen) $(tail -1 seen)" "1 exit 1"

export MX_DATABASE="$PWD/other"
run_plain "CREATE TABLE vacuum (n INT); CREATE VIEW v AS SELECT * FROM vacuum; VACUUM vacuum; VACUUM;
           VACUUM nothing; BEGIN WORK; VACUUM" --keep-going
filter -E 's/ \(.*//'
expect "VACUUM needs a table that exists, and no transaction" <<'END'
*** ERROR[4082]
*** ERROR[8603]
*** The transaction was aborted, and its work is undone.
exit 1
END
tap_end
