#!/bin/bash
# What mxsqlc says of a bad source or a bad call, and that it then harms no file.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

said() {
    "$MXSQLC" "$@" 2>&1
    echo "exit $?"
}

declarations='EXEC SQL BEGIN DECLARE SECTION; int total, list[3], *pointer; short flag; const int fixed = 1;
char name[9]; VARCHAR bare; FILE file; ROWSET [2] int rows; struct { int width; } box;
EXEC SQL END DECLARE SECTION; int plain; EXEC SQL DECLARE orders CURSOR FOR SELECT 1; void f(void) {'

# Each line is a function's body, and the column and first words of its one error.
while IFS='|' read -r body wanted; do
    printf '%s\n%s\n}\n' "$declarations" "$body" >bad.sql
    got=$(said bad.sql)
    wanted="bad.sql:4:${wanted/ /: error: }"
    [[ $got == "$wanted"*$'\nexit 1' && $(wc -l <<<"$got") == 2 && ! -e bad.c ]] && got=$wanted
    tap_same "$body" "$got" "$wanted"
done <<'END'
EXEC SQL SELECT 'é', :total INTO :total FROM t WHERE ORDER BY 1;|54 Syntax error
EXEC SQL DELETE FROM;|17 Syntax error
EXEC SQL;|9 Syntax error at the end of the statement: expected a statement.
EXEC SQL COMMIT EXEC SQL COMMIT;|1 The statement has no semicolon before the next EXEC SQL.
EXEC SQL COMMIT|1 The statement has no semicolon.
EXEC SQL VALUES ('a);|18 The quote is not closed.
EXEC SQL COMMIT /* ;|17 The comment is not closed.
EXEC SQL VALUES (1) INTO :totl;|26 The host variable :totl is not declared. Did you mean :total?
EXEC SQL VALUES (1) INTO :TOTAL;|26 The host variable :TOTAL is not declared. Did you mean :total?
EXEC SQL VALUES (1) INTO :plain;|26 The host variable :plain is declared on line 3, outside a DECLARE SECTION.
{ EXEC SQL BEGIN DECLARE SECTION; int gone; EXEC SQL END DECLARE SECTION; } EXEC SQL VALUES (1) INTO :gone;|102 The host variable :gone is not
char *name; EXEC SQL VALUES (1) INTO :name;|38 The host variable :name is a pointer
EXEC SQL VALUES (1) INTO :list;|26 The host variable :list is an array.
EXEC SQL VALUES (1) INTO :fixed;|26 The host variable :fixed is const
EXEC SQL VALUES (1) INTO :bare;|26 The host variable :bare has no length.
EXEC SQL VALUES (1) INTO :file;|26 The host variable :file has the type FILE
EXEC SQL VALUES (1) INTO :box;|26 The host variable :box is a structure.
EXEC SQL VALUES (1) INTO :box.widht;|31 The structure has no member widht. Did you mean width?
EXEC SQL VALUES (1) INTO :box->width;|32 What stands before width is not a pointer to a structure
EXEC SQL VALUES (1) INTO :total[0];|32 What stands before [ is not an array.
EXEC SQL VALUES (1, 2) INTO :name :total;|35 The indicator :total is not a short.
EXEC SQL VALUES (1) INTO :rows :flag;|32 Of :rows and its indicator :flag, only one is a ROWSET.
EXEC SQL SELECT 1;|10 The statement gives rows, so it needs INTO or a cursor.
EXEC SQL COMMIT INTO :total;|10 The statement gives no rows
EXEC SQL SELECT 1 INTO :total FROM t INTO :total;|38 The statement has INTO twice.
EXEC SQL DELETE FROM t WHERE n = ?;|34 A parameter with ? is for prepared statements.
EXEC SQL OPEN order;|15 The cursor "ORDER" is not declared above this place. Did you mean ORDERS?
EXEC SQL DELETE FROM t WHERE CURRENT OF other;|41 The cursor OTHER is not declared
EXEC SQL DECLARE Orders CURSOR FOR SELECT 2;|18 The cursor ORDERS is already declared, on line 3.
EXEC SQL DECLARE c CURSOR FOR SELECT 1 INTO :total; EXEC SQL OPEN c;|45 A cursor's query has no INTO.
EXEC SQL DECLARE c CURSOR FOR DELETE FROM t;|31 A cursor needs a statement that gives rows.
EXEC SQL DECLARE c CURSOR FOR SELECT :none;|38 The host variable :none is not declared.
EXEC SQL DECLARE c CURSOR FOR SELECT :none; EXEC SQL OPEN c;|38 The host variable :none is not declared. It is looked up at the OPEN on line 4.
EXEC SQL OPEN orders USING :total;|15 The cursor's query has 0 host variables, and USING has 1.
EXEC SQL CLOSE orders now;|23 Syntax error at now: expected a semicolon.
EXEC SQL PREPARE s FROM :total;|25 The host variable :total must be one string.
EXEC SQL GET DIAGNOSTICS EXCEPTION :name :total = SQLCODE;|36 The host variable :name must be one integer.
EXEC SQL GET DIAGNOSTICS :total = ROWCOUNT;|35 The diagnostics item ROWCOUNT is not supported. Did you mean ROW_COUNT?
EXEC SQL GET DIAGNOSTICS :name = MESSAGE_TEXT;|34 MESSAGE_TEXT is an item of a condition
EXEC SQL WHENEVER SQLERROR STOP;|28 Syntax error at STOP: expected CONTINUE, GOTO or CALL.
EXEC SQL CONTROL QUERY DEFAULT STREAM_TIMEOUT 'soon';|32 STREAM_TIMEOUT
EXEC SQL CONTROL QUERY DEFAULT RESTORE_SYSKEYS '5';|32 RESTORE_SYSKEYS in a directive is not supported.
EXEC SQL ROWSET FOR INPUT SIZE 2 DELETE FROM t;|1 INPUT SIZE and KEY BY need a ROWSET
EXEC SQL ROWSET FOR INPUT SIZE 2 WHENEVER SQLERROR CONTINUE;|1 ROWSET FOR does not apply
} EXEC SQL COMMIT; {|3 This statement is executed, so it must be inside a function.
EXEC SQL BEGIN DECLARE SECTION;|10 There is no END DECLARE SECTION
EXEC SQL END DECLARE SECTION;|10 There is no DECLARE SECTION to end.
EXEC SQL BEGIN DECLARE SECTION; EXEC SQL COMMIT;|33 The DECLARE SECTION of line 4 must end
EXEC SQL BEGIN DECLARE SECTION; int n; char n[2]; EXEC SQL END DECLARE SECTION;|45 n was declared with another type
EXEC SQL BEGIN DECLARE SECTION; NUMERIC(19) n; EXEC SQL END DECLARE SECTION;|33 A NUMERIC host variable of more than 18
EXEC SQL BEGIN DECLARE SECTION; NCHAR n[2]; EXEC SQL END DECLARE SECTION;|33 A host variable of type NCHAR is not supported.
EXEC SQL BEGIN DECLARE SECTION; ROWSET [0] int n; EXEC SQL END DECLARE SECTION;|41 A ROWSET has at least one row.
EXEC SQL INVOKE t;|10 INVOKE is not supported.
EXEC SQL GET DESCRIPTOR 'd' :total = TYPE;|38 TYPE is an item of a descriptor's value, and needs VALUE n.
EXEC SQL SET DESCRIPTOR 'd' VALUE 1 COLLATION_NAME = 'a';|37 The descriptor item COLLATION_NAME is not supported.
EXEC SQL BEGIN DELETE FROM t; COMMIT WORK; END;|31 In a compound statement, this is not supported.
EXEC SQL BEGIN DELETE FROM t;|1 The statement has a body that does not end.
EXEC SQL INCLUDE SQLCA;|10 INCLUDE is not supported.
EXEC SQL INSERT INTO t SELECT * FROM ROWSET(:total) AS r(n);|45 The host variable :total must be declared as ROWSET [n].
EXEC SQL INSERT INTO t SELECT * FROM ROWSET(:rows) KEY BY k AS r(k, n);|61 After KEY BY, K must be the last of the table's columns
EXEC SQL FETCH PRIOR orders INTO :total;|16 A FETCH other than of the NEXT row is not supported.
#define DONE EXEC SQL COMMIT;|14 EXEC SQL in a macro is not supported.
END

cat >several.sql <<'END'
void f(void)
{
    EXEC SQL DELETE FROM t
             WHERE a = :one /* a comment
             of two lines */ AND b = :two;
    EXEC SQL UPDATE t \
             SET WHERE;
}
END
echo old >several.c
tap_same "one run gives every error" "$(said several.sql | cut -d' ' -f1 | xargs)" \
    "several.sql:4:24: several.sql:5:38: several.sql:7:18: exit"
tap_same "an old output outlasts a failure" "$(cat several.c)" old

cat >hidden.sql <<'END'
EXEC SQL BEGIN DECLARE SECTION; int n; EXEC SQL END DECLARE SECTION;
EXEC SQL DECLARE c CURSOR FOR VALUES (:n);
void f(int n) { EXEC SQL OPEN c; }
END
tap_same "a cursor's variable that is hidden at its OPEN gets a warning" "$(said hidden.sql)" \
    $'hidden.sql:2:39: warning: The OPEN on line 3 reads the n of line 3, which hides that of line 1.\nexit 0'

printf 'i\0n\0t\0' >wide.sql
tap_same "UTF-16 is named" "$(said wide.sql)" \
    $'wide.sql:1:2: error: The file holds a NUL byte. If it is UTF-16, save it as UTF-8.\nexit 1'

mkdir calls.d && cd calls.d || exit
echo 'int n;' | tee good.sql >same.c
ln -s good.sql link.c
while IFS='|' read -r call wanted; do
    read -ra words <<<"$call"
    tap_same "mxsqlc $call" "$(said "${words[@]}" | grep -v ^Try)" "mxsqlc: $wanted"$'\nexit 2'
done <<'END'
|name a source file
good.sql same.c|only one source file is taken, and this is another: same.c
good.sql -c|-c needs the name of a file
good.sql --frob|there is no option --frob
good.sql --help=1|there is no option --help=1
good.sql -m good.m|module files are not supported, and no program needs one. Leave out -m
missing.sql|cannot read missing.sql: No such file or directory
. -c out.c|cannot read .: Is a directory
good.sql -c missing/out.c|cannot write missing/out.c: No such file or directory
same.c|the output would overwrite the source. Give -c another name than same.c
good.sql -c link.c|the output would overwrite the source. Give -c another name than link.c
END
tap_same "those calls changed no file" "$(echo * && cat good.sql same.c)" $'good.sql link.c same.c\nint n;\nint n;'
tap_same "the output is named after the source" "$(said ../calls.d/good.sql && tail -n 1 good.c)" $'exit 0\nint n;'
tap_same "--help and --version" "$({ said --help && said --version; } | grep -cE '^(Usage: )?mxsqlc |^exit 0')" 4
tap_end
