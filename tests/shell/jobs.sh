#!/bin/bash
# --each with --jobs, ROLLBACK_REASON and HOLD_TIMEOUT.
# shellcheck source=tests/shell/common.inc disable=SC2016
. "$TOP_SRCDIR/tests/shell/common.inc"

TAKE='(DELETE FROM STREAM(q) SET ON ROLLBACK why = ROLLBACK_REASON WHERE why IS NULL FOR SKIP CONFLICT ACCESS) d'

fill() {
    rm -f started.*
    set_up "DROP TABLE IF EXISTS q CASCADE; CREATE TABLE q (n INT, why TEXT); INSERT INTO q (n) VALUES $1"
}

# A command that goes on only when so many have started.
meet() {
    echo "touch started.\$\$; until [ \$(ls started.* | wc -l) -ge $1 ]; do sleep 0.01; done"
}

await_file() {
    until [[ -e $1 ]]; do sleep 0.01; done
}

fill '(1), (2), (3), (4), (5), (6)'
run --jobs 3 --each "$(meet 3); cat" -q "SELECT [FIRST 5] n FROM $TAKE"
sort -o seen seen
also_rows 'SELECT n FROM q'
expect 'the jobs run at once, and FIRST counts for all together' <<'END'
exit 0
{"n":1}
{"n":2}
{"n":3}
{"n":4}
{"n":5}
6
END

run --jobs 2 --param least=0 --each cat -q "CREATE SCHEMA s; SET SCHEMA s; CREATE TABLE r (n INT); INSERT INTO r VALUES (1);
    SET TABLE * STREAM TIMEOUT 0; SELECT * FROM (DELETE FROM STREAM(r) WHERE n > ?least FOR SKIP CONFLICT ACCESS) d"
filter '/8006/d'
expect 'the set-up runs once, and each job has its settings and parameters' <<'END'
{"n":1}
exit 3
END

fill '(1)'
run --jobs 3 --each no-such-program -q "SELECT n FROM $TAKE"
filter -n '$p'
expect 'a failure that every row would meet ends all jobs' <<<'exit 1'

fill '(1), (2), (3)'
"$MXCI" --jobs 2 --each "$(meet 2); touch both; until [ -e sent ]; do sleep 0.01; done; sleep 0.3" \
    -q "SELECT n FROM $TAKE" >seen 2>&1 &
await_file both
kill $! && touch sent
wait $!
echo "exit $?" >>seen
also_rows 'SELECT n FROM q'
expect 'on SIGTERM each job finishes its row' <<<$'exit 0\n3'

fill '(1), (2)'
"$MXCI" --jobs 2 --each "$(meet 2); flock -s lock sh -c 'touch locked; sleep 600'" -q "SELECT n FROM $TAKE" >seen 2>&1 &
await_file locked
kill -KILL $!
wait $! 2>/dev/null
run_plain "SELECT [FIRST 2] why LIKE '%died%' FROM (DELETE FROM STREAM(q)) d"
flock -n lock echo dead >>seen
expect 'the jobs and their commands die with the worker' <<<$'TRUE\nTRUE\nexit 0\ndead'

set_up 'CREATE SUBSCRIPTION feed ON q'
run --jobs 2 --each cat -q 'SELECT * FROM STREAM(q) SUBSCRIPTION feed'
expect 'a subscription cannot have several jobs' <<'END'
*** ERROR[3242] A subscription is read in order, by one reader at a time, so --jobs cannot be more than 1.
exit 1
END

for call in '--jobs 2 -q x' '--jobs 0 --each cat -q x' '--jobs many --each cat -q x'; do
    read -ra words <<<"$call"
    run "${words[@]}"
    tap_same "a wrong call: $call" "$(grep -c -e '^mxci: --jobs' -e '^exit 2' seen)" 2
done

fill '(1), (2), (3), (4)'
run --each 'case $(cat) in
    *1*) echo "no route" >&2; exit 7 ;;
    *2*) seq 1000 >&2; exit 1 ;;
    *3*) printf "caf\351\0!" >&2; kill $$ ;;
    *) exit 2 ;;
    esac' -q "SELECT [FIRST 4] n FROM $TAKE"
tap_same 'standard error is passed on' "$(grep -ac -e 'no route' -e '^[0-9]*$' seen)" 1001
run_plain "SELECT REPLACE(why, U&'\\000A', ' ') FROM q"
filter 's/ 953 .* 999 / ... /'
expect 'the reason has the exit status and the end of standard error' <<'END'
The command exited with 7: no route
The command exited with 1: 952 ... 1000
The command was ended by signal 15: caf??!
The command exited with 2.
exit 0
END

fill '(1)'
"$MXCI" --each '(until [ -e left ]; do sleep 0.01; done; echo late >&2) &' -q "SELECT [FIRST 1] n FROM $TAKE" 2> >(
    cat >seen
    touch read
)
touch left
await_file read
expect 'what a command leaves running keeps its standard error' <<<'late'

fill '(1), (2)'
run --each 'grep -q 2 || sleep 600' -q "CONTROL QUERY DEFAULT HOLD_TIMEOUT '100'; SELECT [FIRST 2] n FROM $TAKE"
filter 's/process [0-9]*/process N/'
also_rows "SELECT n, why LIKE '%timed out%' FROM q"
expect 'a command that hangs is ended at HOLD_TIMEOUT, and the worker goes on' <<'END'
*** The transaction timed out: process N held a row for more than its HOLD_TIMEOUT of 1 seconds. Its work has been undone. Its command has been ended.
exit 0
1,TRUE
END

fill '(1)'
rm -f locked
"$MXCI" --each "flock lock sh -c 'touch locked; sleep 600'" \
    -q "CONTROL QUERY DEFAULT HOLD_TIMEOUT '100'; SELECT [FIRST 1] n FROM $TAKE" 2>/dev/null &
await_file locked
kill -STOP $!
flock lock echo dead >seen
kill -CONT $!
wait $!
expect 'and so is the command of a worker that is stopped' <<<'dead'

set_up "CREATE TABLE busy (n INT); INSERT INTO busy VALUES $(seq -s , -f '(%g)' 1000)"
"$MXCI" --jobs 4 --each 'touch begun; sleep "0.$((3 + $$ % 3))"' \
    -q 'SELECT * FROM (DELETE FROM STREAM(busy) FOR SKIP CONFLICT ACCESS) AS d' &
until [[ -e begun ]]; do sleep 0.01; done
run_plain 'ALTER TABLE busy ADD m INT; SELECT COUNT(*) > 700 FROM busy'
kill $! && wait $!
tap_same 'an ALTER TABLE gets through jobs that overlap' "$(xargs <seen) $?" 'TRUE exit 0 0'

# The first command publishes two rows long after the other job has first timed out. Each of those waits for the other.
set_up 'CREATE TABLE lull (n INT); INSERT INTO lull VALUES (1)'
run --jobs 2 --each 'n=$(tr -dc 0-9); touch "lull$n"
    if [ "$n" = 1 ]; then sleep 0.5; "$MXCI" -q "INSERT INTO lull VALUES (2), (3)" >/dev/null; fi
    until [ -e lull2 ] && [ "$n" = 1 ] || [ -e "lull$((5 - n))" ]; do sleep 0.01; done' \
    -q "CQD STREAM_TIMEOUT '10'; SELECT * FROM (DELETE FROM STREAM(lull) FOR SKIP CONFLICT ACCESS) AS d"
tap_same 'the jobs time out together, and say so once' "$(grep -oE '8006|exit.*' seen | xargs)" '8006 exit 3'
tap_end
