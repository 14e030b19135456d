#!/bin/bash
# Import: the spellings of values, and those that are refused as bad or ambiguous.
# shellcheck source=tests/shell/import.inc
. "$TOP_SRCDIR/tests/shell/import.inc"

set_up 'CREATE TABLE n (k INT, v NUMERIC(12, 3)); CREATE TABLE d (v DATE); CREATE TABLE ts (v TIMESTAMP(2));
    CREATE TABLE f (v BOOLEAN); CREATE TABLE b (v BLOB); CREATE TABLE i (v INTERVAL SECOND(2, 1));
    CREATE TABLE y (v BYTEA); CREATE TABLE t (v TIME); CREATE TABLE s (v VARCHAR(3)); CREATE TABLE x (v NUMERIC)'

# spellings TABLE ROW VALUE...: each value, alone in a file, loads as that row.
spellings() {
    for value in "${@:3}"; do
        loads "$value" "$2" "v\n\"$value\"\n" "$1"
    done
}

spellings n ,1234.500 1234.5 1,234.5 1.234,5 '1 234,5' "1'234.5" 1.2345e3 ' +1234.50000 '
spellings n ,-0.700 -0.7 '(0,7)' −7e-1 ' -.7 '
spellings n ,-7.000 -7 '(7)' −7
spellings d 2026-03-04 2026-03-04 2026/3/4 20260304 4-Mar-2026 'March 4th, 2026' 'Wed, 4 Mar 2026' \
    '2026-03-04 00:00' '2026-03-03T23:00-01:00'
spellings ts '2026-03-04 13:45:00.00' 2026-03-04T13:45:00Z '4 March 2026 1:45 PM' '2026-03-04 13:45:00.000+00:00'
spellings ts '2026-03-01 00:30:00.12' 2026-02-28T19:00:00.120000000-05:30 '2026-03-01 02:30:00,12 +0200' \
    '1 Mar 2026 1:30:00.12 AM GMT+01'
spellings ts '0001-01-01 00:00:00.00' 0001-01-01T00:00:00Z
spellings d 2026-09-04 'Sept 4, 2026' 20260904T00:00
spellings t 23:30:00 23:30 '11:30 pm' 01:30+02:00
spellings ts '2026-03-04 00:05:07.25' '2026-03-04 12:05:07.25 am'
spellings y 00FF5C 00ff5c '\\x00FF5C'
spellings f TRUE true Y on 1
spellings f FALSE False no f 0

loads 'decimal commas' '1,1234.000\n2,0.500' 'k;v\n1;1.234\n2;0,5\n' n
refuses 'a point among commas' "line 2, column V: '4.000' * --decimal point or --decimal comma." 'k,v\n1,4.000\n2,12\n' n
refuses '...among tabs' "line 2, column K: '4.000' * --decimal *" 'k\tv\n4.000\t1\n' n
refuses '...in a JSON string' "line 1, column V: '4.000' * --decimal *" '{"v":"4.000"}\n{"v":0.5}\n' n
loads 'a later value shows a decimal point' '1,4.000\n2,0.500' 'k,v\n1,4.000\n2,0.500\n' n
loads '...or one in the same row' '4000,0.500' 'k;v\n4.000;0,5\n' n
printf 'k,v\n1,4.000\n2,"1.000.000"\n' | "$MXCI" --import - --into n >/dev/null
loads '...or one in a pipe' '1,4000.000\n2,1000000.000' '' n
{ echo v && yes 4.000 | head -n 20000 && echo 0.5; } >file
tap_same '...or one far down' "$(try_file n | uniq)" $',4.000\n,0.500'
refuses 'a point among semicolons' "line 2, column V: '1.234' * --decimal point or --decimal comma." 'k;v\n1;1.234\n' n
refuses 'a comma alone' "line 2, column V: '1,234' * --decimal point or --decimal comma." 'k,v\n1,"1,234"\n' n
loads '--decimal point' '1,1234.000' 'k,v\n1,"1,234"\n' n --decimal point
loads '--decimal comma' '1,1.234' 'k,v\n1,"1,234"\n' n --decimal comma
loads "--decimal leaves JSON's numbers alone" ',1.234' '{"v":1.234}\n' n --decimal comma
refuses 'both marks' "line 3, column V: '2.5' * --decimal point." 'k;v\n1;1,5\n2;2.5\n' n
refuses 'not a number' "line 3, column V: 'n/a' is not a number. * --null." 'v\n1\nn/a\n' n
long=999999999999999999999999999999999999.99
loads 'a NUMERIC with no precision' "2.75\n0.9999999999999999\n$long" "v\n2.7500\n0.9999999999999999\n00${long}00\n" x
refuses 'more digits than it has' "line 2, column V: * is more precise *" "v\n1$long\n" x
refuses 'too many places' "line 2, column V: '0.0005' is more precise *" 'v\n0.0005\n' n
refuses 'a fraction for an integer' "line 2, column K: '15e-1' is more precise *" 'k\n15e-1\n' n
refuses 'out of range' "line 2, column K: *3000000000*" 'k\n3000000000\n' n

refuses 'day or month' "line 3, column V: '03/04/2026' * --date-order dmy or --date-order mdy." \
    'v\n2026-01-01\n03/04/2026\n' d
refuses '...with dots too' "line 2, column V: '4.3.2026' * --date-order *" 'v\n4.3.2026\n' d
loads '...unless a later date settles it' '2026-03-04\n2026-03-25' 'v\n4.3.2026\n25.3.2026\n' d
loads '--date-order dmy' 2026-04-03 'v\n03/04/2026\n' d --date-order dmy
loads '--date-order mdy' 2026-03-04 'v\n03/04/2026\n' d --date-order mdy
loads 'a later date shows the day first' '2026-04-03\n2026-12-25' 'v\n03/04/2026\n25/12/2026\n' d
loads 'a later date shows the month first' '2026-03-04\n2026-12-25' 'v\n03/04/2026\n12/25/2026\n' d
refuses 'both orders' "line 3, column V: '12/25/2026' * --date-order *" 'v\n25/12/2026\n12/25/2026\n' d
refuses 'a short year' "line 2, column V: '25/12/26' * --date-order *" 'v\n25/12/26\n' d
loads '...settled' '2068-12-25\n1969-12-25' 'v\n68/12/25\n69/12/25\n' d --date-order ymd
refuses 'no such day' "line 2, column V: '2026-02-30' *" 'v\n2026-02-30\n' d
refuses 'a serial date' "line 2, column V: '46085' is not a date *" 'v\n46085\n' d
refuses 'eight digits that end in the year' "line 2, column V: '04032026' is not a date*" 'v\n04032026\n' d
refuses 'a time in a date' "line 2, column V: '2026-03-04 10:00' is more precise *" 'v\n2026-03-04 10:00\n' d
refuses 'a zone by its name' "line 2, column V: * is not a date *" 'v\n2026-03-04 10:00 CST\n' ts
refuses 'no such day, with an offset' "line 2, column V: * is not a date *" 'v\n2026-02-29T01:00+02:00\n' ts
refuses 'an offset that leaves the calendar' 'line 2, column V: *' 'v\n9999-12-31T23:00-02:00\n' ts
refuses 'a century is not guessed' "line 2, column V: 'Mar 4, 50' * --date-order *" 'v\n"Mar 4, 50"\n' d
refuses 'too fine a time' "line 2, column V: * is more precise *" 'v\n2026-03-04 10:00:00.125\n' ts

loads 'an interval' 1.2 'v\n1.2\n' i
refuses 'too fine an interval' "line 2, column V: '1.25' is more precise *" 'v\n1.25\n' i
loads 'bytes' '00FF\n00FF\n00FF' 'v\n00ff\n0x00FF\n\\x00ff\n' b
refuses 'half a byte' "line 2, column V: 'abc' is not pairs *" 'v\nabc\n' b
refuses 'not a truth value' "line 2, column V: 'maybe' is not true or false. *" 'v\nmaybe\n' f
refuses 'too long a text' "line 3, column V: 'abcd' *" 'v\nabc\nabcd\n' s
tap_end
