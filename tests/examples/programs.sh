#!/bin/bash
# The example programs build against an installed copy, as users build them, and do what they say.
# shellcheck source=tests/shell/common.inc disable=SC2016
. "$TOP_SRCDIR/tests/shell/common.inc"

examples=$TOP_SRCDIR/tests/examples
prefix=$PWD/usr
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

# Every directory is named, since configure may have been given any of them.
make -C "$TOP_BUILDDIR" install DESTDIR= prefix="$prefix" bindir="$prefix/bin" libdir="$prefix/lib" \
    includedir="$prefix/include" mandir="$prefix/man" >install.log 2>&1 || { sed 's/^/# /' install.log && exit 1; }

# A library that was built with a sanitizer needs it in the program too.
read -ra compiler <<<"$(sed -nE 's/^(CC|CFLAGS) = //p' "$TOP_BUILDDIR/Makefile" | tr '\n' ' ')"
linkage=()
[ -e "$prefix/lib/libmxengine.so" ] || linkage=(--static)
read -ra flags <<<"$(pkg-config "${linkage[@]}" --cflags --libs mxengine)"

build() {
    local name=${1%.*} source=$examples/$1
    if [[ $1 == *.sql ]]; then
        "$prefix/bin/mxsqlc" "$source" -c "$name.c" || return
        source=$name.c
    fi
    "${compiler[@]}" -Wall -Wextra -Werror -o "$name" "$source" "${flags[@]}"
}

# begin SOURCE [ARGUMENT]...: builds it, tries it on an empty database, and makes the tables of its first comment.
begin() {
    local name=${1%.*}
    MX_DATABASE=$PWD/$name.db
    tap_same "$name builds without a warning" "$(build "$1" 2>&1 || echo "exit $?")" ""
    [ -x "$name" ] || { tap_end; exit; }
    "./$name" "${@:2}" >seen 2>&1
    echo "exit $?" >>seen
    filter -E "s/^$name: .*There is no table .*/no table/"
    expect "$name reports a missing table" <<<$'no table\nexit 1'
    set_up "$(sed -n '/^ \* CREATE /,/^ \*\//s/^ \* //p' "$examples/$1")"
}

# start COMMAND...: in the background, writing to `seen`.
start() {
    : >seen
    "$@" >>seen 2>&1 &
    running=$!
}

stop() {
    kill "-$1" "$running"
    wait "$running"
} 2>/dev/null

# await COMMAND...: until it succeeds or the program has ended. The limit only guards against hangs.
await() {
    local limit=$((SECONDS + ${MX_TEST_PATIENCE:-60}))
    until "$@"; do
        ((SECONDS < limit)) && kill -0 "$running" 2>/dev/null || return
        sleep 0.02
    done
}

yields() {
    [ "$("$MXCI" --format csv --no-header -q "$1")" = "$2" ]
}

has_lines() {
    (($(wc -l <seen) >= $1))
}

# rows FORMAT FIRST LAST: a list for VALUES
rows() {
    seq -s , -f "($1)" "$2" "$3"
}

# ---- The worker ----

begin worker.c true
set_up "INSERT INTO jobs (task) VALUES ('poison'), ('\$(mail)')"
start ./worker sh -c 'test "$TASK" != poison && echo "did $TASK"'
await yields 'SELECT * FROM jobs' poison,3
set_up "INSERT INTO jobs (task) VALUES ('late')"
await yields 'SELECT * FROM jobs' poison,3
stop TERM
also_rows 'SELECT * FROM jobs'
expect 'the worker tries a job three times, leaves it, and goes on' <<'END'
poison: try 1 failed
poison: try 2 failed
poison: try 3 failed
did $(mail)
did late
poison,3
END

set_up "DELETE FROM jobs; INSERT INTO jobs (task) VALUES ('fatal')"
{ ./worker sh -c 'kill -KILL $PPID'; } 2>/dev/null
tap_same 'a job kills its worker' $? 137
start ./worker false
await yields 'SELECT * FROM jobs' fatal,3
stop TERM
expect 'the next worker finds that try counted' <<'END'
fatal: try 2 failed
fatal: try 3 failed
END

# ---- Two queues ----

begin two_queues.c
set_up "INSERT INTO orders VALUES $(rows "'%g'" 1 20); INSERT INTO refunds VALUES ('early')"
./two_queues >/dev/full 2>seen
echo "exit $?" >>seen
also_rows 'SELECT COUNT(*) FROM orders'
expect 'messages that cannot be printed stay in their queue' <<'END'
two_queues: Cannot write.
exit 1
20
END

start ./two_queues
await has_lines 21
set_up "INSERT INTO refunds VALUES ('late')"
await has_lines 22
set_up "INSERT INTO orders VALUES ('last')"
await has_lines 23
stop TERM
echo "exit $?" >>seen
also_rows 'SELECT * FROM orders UNION ALL SELECT * FROM refunds'
expect 'the queues take turns, either wakes the loop, and a signal ends it' <<END
$(seq -f 'order: %g' 1 16)
refund: early
$(seq -f 'order: %g' 17 20)
refund: late
order: last
exit 0
END

# ---- The router ----

begin router.sql
set_up "INSERT INTO routes VALUES ('95014', 'SJC'), ('10001', 'NY');
        INSERT INTO inbox VALUES $(rows "%g, '95014'" 1 11), (12, '10001'), (13, '99999')"
start ./router
await has_lines 2
set_up "INSERT INTO inbox VALUES (14, '10001')"
await has_lines 3
also_rows 'SELECT * FROM outbox ORDER BY parcel; SELECT COUNT(*) FROM inbox'
expect 'the router moves full and partial rowsets, and keeps a parcel that has no route' <<END
routed 10
routed 3
routed 1
$(seq -f '%g,SJC' 1 11)
12,NY
13,
14,NY
0
END

: >seen
set_up "INSERT INTO inbox VALUES (15, '10001'), (1, '10001')"
await false
stop KILL
echo "exit $?" >>seen
filter -E 's/(ERROR\[[0-9]+\]).*/\1/'
also_rows 'SELECT parcel FROM inbox; SELECT COUNT(*) FROM outbox'
expect 'a rowset that cannot be stored goes back whole' <<'END'
router: *** ERROR[8102]
exit 1
15
1
14
END

# ---- The subscriber ----

await_bookmark() {
    await yields "SELECT name FROM bookmarks WHERE last_key = (SELECT MAX(SYSKEY) FROM quotes)" "$1"
}

begin subscriber.sql ann
set_up "INSERT INTO quotes VALUES ('ABC', 40.25), ('XYZ', 7.10)"
start ./subscriber ann
await_bookmark ann
set_up "INSERT INTO quotes VALUES ('ABC', 41)"
await_bookmark ann
stop KILL
expect 'the subscriber prints old quotes, then new ones' <<'END'
ABC 40.25
XYZ 7.10
ABC 41.00
END

set_up "INSERT INTO quotes VALUES ('DEF', 0.05), ('XYZ', 9999999.99)"
./subscriber ann >/dev/full 2>seen
expect 'it stops at a quote that it cannot print' <<<'subscriber: Cannot write.'
start ./subscriber ann
await_bookmark ann
stop KILL
expect 'it resumes with just the quotes that it had not printed' <<'END'
DEF 0.05
XYZ 9999999.99
END

start ./subscriber "o'hara"
await has_lines 5
stop KILL
tap_same 'another name starts from the beginning' "$(cut -d ' ' -f 1 seen | xargs)" 'ABC XYZ ABC DEF XYZ'
tap_end
