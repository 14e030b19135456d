#!/bin/bash
# What a failed statement does to the rest of its script, and to its transaction.
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up 'CREATE TABLE a (k INT, n INT CHECK (n >= 0)); INSERT INTO a VALUES (1, 0), (2, 0); CREATE VIEW v AS SELECT k FROM a'
credit='UPDATE a SET n = n + 5 WHERE k = 2'
debit='UPDATE a SET n = n - 5 WHERE k = 1'

look() {
    hide_engine_messages
    filter -E 's/ \([a-z]+:[0-9]+\)$//'
    also_rows 'SELECT SUM(n) FROM a'
}

echo "BEGIN WORK; $credit; $debit; COMMIT WORK; VALUES ('later');" >transfer
echo "OBEY transfer; VALUES ('outer');" >outer
for way in '-i transfer' "-q $(<transfer)" '-i outer' "-q OBEY outer; VALUES ('outermost')" '--'; do
    read -r option operand <<<"$way"
    run --format csv "$option" ${operand:+"$operand"} <transfer
    look
    expect "a script stops, and half a transfer is undone: ${way:0:14}" <<'END'
*** ERROR[8101]
*** The transaction was aborted, and its work is undone.
*** The rest of the script was not run.
exit 1
0
END
done

run --keep-going --format csv --no-header -i outer
look
expect '--keep-going goes on in every script, and the COMMIT commits nothing' <<'END'
*** ERROR[8101]
*** The transaction was aborted, and its work is undone.
*** ERROR[8606]
later
outer
exit 1
0
END

for failure in 'SELECT FROM' 'UPDATE missing SET n = 1' 'SH false' 'OBEY missing' 'EXECUTE missing' 'VALUES (?unset)' \
    'IMPORT missing INTO a' 'CD missing' 'REPEAT' 'DROP TABLE a' 'DROP TABLE v' 'DROP VIEW a' 'ALTER TABLE missing DROP n'; do
    for option in --no-header --keep-going; do
        "$MXCI" "$option" -q "BEGIN WORK; $credit; $failure; COMMIT WORK" >/dev/null 2>&1 && echo "$failure $option"
        "$MXCI" "$option" -q "SET TRANSACTION AUTOCOMMIT OFF; $failure; $credit; COMMIT WORK" >/dev/null 2>&1
    done
    "$MXCI" --format csv -q "$failure; VALUES ('after $failure')" 2>/dev/null
done >seen
look
expect 'every kind of failure stops a script, and spoils its transaction even as the first statement' <<<0

drops='DROP TABLE t; DROP VIEW w; DROP INDEX i; DROP SUBSCRIPTION s; DROP SCHEMA x; DROP CATALOG c; DROP TABLE x.t'
for option in --no-header --keep-going; do
    run_plain "$drops; BEGIN WORK; DROP TABLE t; CREATE TABLE t (n INT); COMMIT WORK; DROP TABLE t; VALUES ('end')" "$option"
    expect "the DROP of what does not exist stops nothing, and aborts nothing: $option" <<'END'
*** ERROR[1004]
*** ERROR[1004]
*** ERROR[1006]
*** ERROR[1004]
*** ERROR[1003]
*** ERROR[1002]
*** ERROR[1003]
*** ERROR[1004]
end
exit 1
END
done

run_plain "DROP TABLE t; VALUES ('end')" --bail
expect '--bail stops there too' <<'END'
*** ERROR[1004]
exit 1
END

cat >bodies <<'SQL'
CREATE TRIGGER g AFTER INSERT ON a BEGIN
    SELECT CASE WHEN n > 0 THEN 1 END; VALUES ('ran');
END; VALUES (1);
CREATE FUNCTION f() RETURNS void AS $f$ BEGIN PERFORM $$;$$; VALUES ('ran'); END $f$ LANGUAGE plpgsql;
VALUES (2);
DO $$ BEGIN NULL; VALUES ('ran'); END $$;
VALUES ($$; VALUES ('ran'); $$);
BEGIN IF :n > 0 THEN DELETE FROM a; END IF; VALUES ('ran'); END;
DELIMITER //
CREATE PROCEDURE p() BEGIN SELECT 'it\'s'; VALUES ('ran'); END//
DELIMITER ;
SH test $$ != 0; VALUES (3);
BEGIN
VALUES ('ran'); VALUES ('ran');
SQL
run --keep-going --format csv --no-header -i bodies
filter -E 's/ They take.*several.//; s/ $//'
expect 'a body is refused as a whole, and the script goes on after it' <<'END'
*** ERROR[3242] SELECT is not supported in a trigger or a compound statement. (bodies:2)
1
*** ERROR[3242] A stored procedure or function is not supported. (bodies:4)
2
*** ERROR[3242] DO is not supported. (bodies:6)
; VALUES ('ran');
*** ERROR[3242] VALUES is not supported in a trigger or a compound statement. (bodies:8)
*** ERROR[3242] DELIMITER is not supported. (bodies:9)
3
*** ERROR[15003] The input ended inside the body of a statement. Is an END missing, or the semicolon after BEGIN? (bodies:13)
exit 1
END

tap_end
