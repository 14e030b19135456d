#!/bin/bash
# Holds the direction of includes, and keeps each outside library in its one folder.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

# Reads "FILE:LINE:#include ..." and prints the lines that break a rule.
# shellcheck disable=SC2016
rules='
BEGIN {
    # A folder may include itself and those on its row.
    may["base"]    = ""
    may["storage"] = "base"
    may["value"]   = "base"
    may["ast"]     = "base value"
    may["grammar"] = "base value ast"
    may["func"]    = "base value ast"
    may["txn"]     = "base value storage"
    may["catalog"] = "base value ast func grammar txn"
    may["bind"]    = may["catalog"] " catalog"
    may["plan"]    = may["bind"] " bind"
    may["exec"]    = may["plan"] " plan"
    may["session"] = may["exec"] " exec"
    may["api"]     = may["session"] " session"
    may["esql"]    = may["api"] " api mxesql.h"
    may["shell"]   = ""
    may["python"]  = ""
    may["net"]     = ""
    may["cluster"] = "net"
    may["server"]  = "net cluster"
    may["mxengine.h"] = ""
    may["mxesql.h"] = ""

    # A subfolder may include itself and those before it. The dot is for the files of the folder itself.
    order["shell"] = "base output format core sql dump import command completion terminal session worker ."
    order["exec"] = "run spill expr op window program change queue ddl check"
    order["esql"] = "c_source exec_sql mxsqlc runtime"
    order["server"] = "wire session ."
    order["value"] = ". types"
    order["bind"] = ". core expr queue query change statement"
    order["plan"] = ". access join query explain"
    order["storage"] = "os region wal memtable btree bdb . admin"
    order["txn"] = "table shm writeset lock changelog mvcc commit queue monitor admin ."
}
function rank_of(path,    parts, count, place) {
    sub(/^src\//, "", path)
    count = split(path, parts, "/")
    place = index(" " order[parts[1]] " ", " " (count > 2 ? parts[2] : ".") " ")
    return parts[1] in order && order[parts[1]] != "" ? place : 1
}
function folder_of(path) {
    sub(/^src\//, "", path)
    sub(/\/.*/, "", path)
    return path
}
{
    from = folder_of($1)
    match($0, /[<"][^>"]*/)
    quoted = substr($0, RSTART, 1) == "\""
    header = substr($0, RSTART + 1, RLENGTH - 1)
    to = folder_of(header)
    if (!(from in may))
        allowed = 0
    else if (header ~ /^db(_.*)?\.h$/)
        allowed = $1 ~ /^storage\/bdb\//
    else if (to == "readline")
        allowed = from == "shell"
    else if (header ~ /\.\.\//)
        allowed = 0
    else if (to == from)
        allowed = rank_of(header) > 0 && rank_of(header) <= rank_of($1)
    else if (to == "mxengine.h" || (!quoted && !(to in may)))
        allowed = 1
    else
        allowed = index(" " may[from] " ", " " to " ") > 0
    if (!allowed)
        print
}'

breaches() {
    awk -F: "$rules"
}

includes=$(cd "$TOP_SRCDIR" && grep -rnIE '^\s*#\s*include\s*[<"]' --include='*.[ch]' --include='*.lemon' --include='*.def' grammar shell src storage)
tap_same "every layer is looked at" "$(cut -d/ -f1 <<<"$includes" | sort -u | xargs)" "grammar shell src storage"
tap_same "each folder includes only what it may" "$(breaches <<<"$includes")" ""
tap_same "no folder has more than 40 source files" "$(cd "$TOP_SRCDIR" &&
    find grammar shell src storage -name '*.[ch]' -printf '%h\n' | sort | uniq -c | awk '$1 > 40')" ""

while read -r line; do
    tap_same "this would be caught: $line" "$(breaches <<<"$line")" "$line"
done <<'END'
src/value/a.c:1:#include "exec/run/run.h"
src/value/a.c:1:#include <exec/run/run.h>
src/value/a.c:1:#include "value/../exec/run/run.h"
src/exec/ddl/a.c:1:#include "storage/store.h"
src/session/a.c:1:#include "api/columns.h"
src/txn/a.c:1:#include <db.h>
src/txn/lock/a.c:1:#include "txn/queue/consumer.h"
src/txn/lock/a.c:1:#include "txn/parts.h"
src/txn/unheard_of/a.c:1:#include "txn/shm/backend.h"
src/api/a.c:1:#include <readline/history.h>
src/unheard_of/a.c:1:#include "base/arena.h"
storage/a.c:1:#include "value/row.h"
storage/wal/a.c:1:#include <db.h>
storage/wal/a.c:1:#include "storage/store.h"
shell/a.c:1:#include "base/arena.h"
END
tap_end
