#!/bin/bash
# Sorts, groups, joins and updates a large table under the default memory budget, and prints the time and the
# peak memory of each. The resident size includes the page cache, which is a mapped file; the anonymous part is
# what the budget bounds, and is sampled twenty times a second.
#
# Usage: tests/bench/memory.sh MXCI [ROWS]     ROWS is at most 10000000, the default. It works under $TMPDIR.
set -euo pipefail

mxci=${1:?Name the mxci to measure.}
rows=${2:-10000000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

measure() {
    local title=$1 started=${EPOCHREALTIME/[.,]/} resident=0 anonymous=0 status
    echo "CONTROL QUERY DEFAULT DURABILITY 'WRITE'; $2;" >"$scratch/input"
    MX_DATABASE=$scratch/database "$mxci" <"$scratch/input" >"$scratch/output" 2>&1 &
    local pid=$!
    while status=$(cat "/proc/$pid/status" 2>/dev/null); do
        [[ $status =~ VmHWM:[[:space:]]*([0-9]+) ]] && resident=${BASH_REMATCH[1]}
        [[ $status =~ RssAnon:[[:space:]]*([0-9]+) ]] && ((BASH_REMATCH[1] > anonymous)) &&
            anonymous=${BASH_REMATCH[1]}
        sleep 0.05
    done
    wait "$pid" || { cat "$scratch/output" >&2 && exit 1; }
    printf '%-8s %7d ms  resident %4d MiB  anonymous %4d MiB  %s\n' "$title" \
        $(((${EPOCHREALTIME/[.,]/} - started) / 1000)) $((resident / 1024)) $((anonymous / 1024)) \
        "$(grep -E '^[ 0-9]+$|row' "$scratch/output" | tail -n 2 | tr -s ' \n' ' ')"
}

# K takes each value once, out of order, and has no index.
measure load "CREATE TABLE digits (d INT NOT NULL PRIMARY KEY);
    INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
    CREATE TABLE t (id INT NOT NULL PRIMARY KEY, k INT, v INT, note VARCHAR(30));
    INSERT INTO t SELECT n, MOD(n * 7919, $rows), MOD(n, 100), 'row number ' || CAST(n AS VARCHAR(9)) FROM
        (SELECT (((((a.d * 10 + b.d) * 10 + c.d) * 10 + e.d) * 10 + f.d) * 10 + g.d) * 10 + h.d AS n
         FROM digits a, digits b, digits c, digits e, digits f, digits g, digits h) AS numbers WHERE n < $rows"
measure sort "SELECT k, id, CHAR_LENGTH(note) FROM t ORDER BY k, note OFFSET $((rows - 1)) ROWS"
measure group "SELECT COUNT(*), SUM(total) FROM (SELECT k, SUM(v) AS total FROM t GROUP BY k) AS groups"
measure join "SELECT COUNT(*), SUM(a.v + b.v) FROM t a JOIN t b ON a.k = b.k"
measure update "UPDATE t SET v = v + 1"
