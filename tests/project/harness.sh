#!/bin/bash
# The harness can fail: each outcome refuses what it does not describe, and each kind of broken test is counted.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

# verdict STEPS: plays steps, apart by " | ", on a table of two rows.
verdict() {
    printf '%s\n' 'CREATE TABLE t' '    (n INT)' 'INSERT INTO t VALUES (1), (2)' '== case' "${1// | /$'\n'}" >case.txt
    "$TOP_BUILDDIR/tests/play" case.txt 2>&1 | sed -n 's/ 1 - case$//p'
}

# Each line is steps, the last one's true outcome, and false ones.
while IFS='~' read -ra fields; do
    steps=${fields[0]} verdicts=() wanted=()
    for outcome in "${fields[@]:1}"; do
        verdicts+=("$outcome: $(verdict "$steps => $outcome")")
        wanted+=("$outcome: ${wanted:+not }ok")
    done
    tap_same "$steps => ${fields[1]}" "$(printf '%s\n' "${verdicts[@]}")" "$(printf '%s\n' "${wanted[@]}")"
done <<'END'
SELECT n FROM t ORDER BY n~1; 2~2; 1~1~1,2~1; 2; 3~ok~none~end~error~blocks~@x; @x
SELECT n FROM t~unordered 2; 1~unordered 1; 1~unordered 2~unordered 1; 2; 2
SELECT n FROM t~count 2 && columns N && no warning~count 2 && columns M~count 1~types DATE~warning 8402
SELECT n FROM t ORDER BY n~contains 1 ... 2 && lacks 3~contains 2 ... 1~lacks 2
INSERT INTO t VALUES (3)~changed 1~changed 2~none~count 0~lacks 3
SELEKT~error 15001~error 1500~error 15001 no such words~ok~no warning~changed 0
BIND 2 | SELECT n FROM t WHERE n = ?~2~1
SELECT n FROM t ORDER BY n => @a; @b | SELECT n FROM t WHERE n = @b~@b~@a
OPEN.2 SELECT n FROM t | OPEN SELECT n FROM t | FETCH ALL => count 2 | FETCH~end~none~ok
OPEN SELECT n FROM STREAM(t) AFTER LAST ROW | FETCH => blocks | B> INSERT INTO t VALUES (3) | ...~3~blocks
OPEN SELECT n FROM STREAM(t) AFTER LAST ROW | FETCH => blocks | CANCEL | ...~error 8007~blocks
END

tap_same "a step on a blocked connection fails" \
    "$(verdict 'OPEN SELECT n FROM STREAM(t) AFTER LAST ROW | FETCH => blocks | CLOSE')" "not ok"
tap_same "a case without steps fails" "$(verdict '')" "not ok"
tap_same "scratch databases are removed" "$(ls)" case.txt

while IFS='~' read -r script summary; do
    printf '#!/bin/sh\n%s\n' "$script" >test.sh
    chmod +x test.sh
    tap_same "a test that does: $script" \
        "$({ "$TOP_SRCDIR/tests/support/run" "$TOP_BUILDDIR" "$PWD/test.sh"; echo "status $?"; } | tail -n 2 | xargs)" \
        "$summary"
done <<'END'
echo ok 1; echo ok 2; echo 1..2~2 passed, 0 failed status 0
echo ok 1; echo not ok 2; echo 1..2~1 passed, 1 failed status 1
echo ok 1; echo 1..2~1 passed, 1 failed status 1
echo ok 1~1 passed, 1 failed status 1
echo ok 1; echo 1..1; exit 3~1 passed, 1 failed status 1
echo ok 1; echo 1..1; kill -KILL $$~1 passed, 1 failed status 1
echo 1..0~0 passed, 1 failed status 1
echo ok 1; echo ok 2 "#" SKIP why; echo 1..2~1 passed, 0 failed status 0
END
tap_same "running no test fails" "$("$TOP_SRCDIR/tests/support/run" "$TOP_BUILDDIR" || echo refused)" \
    $'0 passed, 0 failed\nrefused'
tap_end
