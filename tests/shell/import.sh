#!/bin/bash
# Import: formats, encodings, headers, transactions, and reading back what mxci writes.
# shellcheck source=tests/shell/import.inc
. "$TOP_SRCDIR/tests/shell/import.inc"

set_up "CREATE TABLE t (id INT UNIQUE, full_name VARCHAR(20) DEFAULT 'none'); CREATE TABLE log (line TEXT)"

rows='1,Zoë €\n2,"a,b"'
clean='id,full_name\n1,Zoë €\n2,"a,b"\n'
loads 'CSV' "$rows" "$clean" t
loads 'names in another case and order' "$rows" 'Full Name,ID\nZoë €,1\n"a,b",2' t
loads 'a byte-order mark and CRLF' "$rows" '\xef\xbb\xbfid,full_name\r\n1,Zoë €\r\n2,"a,b"\r\n' t
loads 'CR' "$rows" 'id,full_name\r1,Zoë €\r2,"a,b"\r' t
loads 'a quoted CR does not end lines' '1,"a\rb"\n2,c' '1,"a\rb"\n2,c\n' t --no-header
loads 'semicolons' "$rows" 'id;full_name\n1;Zoë €\n2;a,b\n' t
loads 'tabs' "$rows" 'id\tfull_name\n1\tZoë €\n2\ta,b\n' t
loads 'another delimiter' "$rows" 'id:full_name\n1:Zoë €\n2:a,b\n' t --delimiter :
loads 'blanks after delimiters' "$rows" 'id, full_name\n1, Zoë €\n2, "a,b"\n' t
loads 'empty columns at the side' "$rows" ',id,full_name,\n,1,Zoë €,\n,2,"a,b"\n' t
loads 'a title and blank rows' "*** 1 line(s) above the header were left out.
*** 1 blank row(s) were left out; --keep-blank-rows loads them.\n$rows" \
    'Staff,\n\nid,full_name\n1,Zoë €\n\n,\n2,"a,b"\n' t
titled='*** 1 line(s) above the header were left out.'
loads 'a label that names a column' "$titled\n$rows" "ID,7\n\n$clean" t
loads '...with another delimiter' "$titled\n1,a" 'Full name,all\nid;full_name\n1;a\n' t
loads '...or names one many times' "$titled\n$rows" "id,id,id\n$clean" t
loads '...or as many as the header' "$titled\n1,none" 'id,7\nid\n1\n' t
loads 'a title with a stray quote' "$titled\n$rows" "\"Staff\" list\n$clean" t
refuses 'two lines that may be the header' 'line 1: * --header-line.' 'id,7\nnote,id\n8,1\n' t --skip-unknown
loads '--header-line' '1,none' 'id,7\nnote,id\n8,1\n' t --skip-unknown --header-line 2
loads '...far down' "$rows" "$(seq 20000)\n$clean" t --header-line 20001
refuses '...past the end' '* The file ends before its header. *' "$clean" t --header-line 9
loads 'a repeated header' "*** 1 repeat(s) of the header were left out; --keep-totals loads them.\n1,a\n2,b" \
    'id,full_name\n1,a\nid,full_name\n2,b\n' t
loads "a value that is its column's name" 'line' 'line\nline\n' log
for delimiter in ',' ';' '\t' '|'; do
    loads "$delimiter at the end of every line" '1,a' "id${delimiter}full_name$delimiter\n1${delimiter}a$delimiter\n" t
    loads '...with no header' '1,a\n2,b' "1${delimiter}a$delimiter\n2${delimiter}b$delimiter\n" t --no-header
    loads '...and one column' 'a\nb' "a$delimiter\nb$delimiter\n" log --no-header
done
loads 'at the end of only some, it is text' 'a;\nb' 'a;\nb\n' log --no-header
refuses 'two delimiters that fit' '*--delimiter.' '1,5;a\n' t --no-header
loads 'a missing column gets its default' '1,none' 'id\n1\n' t
loads 'no header, and a list of columns' '1,a' 'a,1\n' 't (full_name, id)' --no-header
loads 'NULL, the empty string and --null' '1,\n2,""\n3,' 'id,full_name\n1,\n2,""\n3,NA\n' t --null NA
loads 'SQL in a value stays text' "1,'); DROP TABLE t;--" "id,full_name\n1,'); DROP TABLE t;--\n" t
loads 'an empty file' '' '' t
loads 'lines' '"a,""b"\n""\nc' 'a,"b\n\nc' log --input-format lines

for encoding in UTF-16 UTF-32; do
    printf '%b' "$clean" | iconv -f UTF-8 -t $encoding >file
    tap_same $encoding "$(try_file t)" "$(printf '%b' "$rows")"
done
for encoding in UTF-16LE UTF-16BE CP1251 KOI8-R; do
    printf 'Пётр\nИван\n' | iconv -f UTF-8 -t $encoding >file
    refuses "$encoding without a mark is not guessed" 'line 1: * with --encoding.' "$(od -An -v -tx1 file | sed 's/ /\\x/g' | tr -d '\n')" \
        log --no-header
    tap_same "...but can be named" "$(try_file log --no-header --encoding $encoding)" $'Пётр\nИван'
done
refuses 'nor is Windows-1252' 'line 2: The line is not text in UTF-8. * --encoding.' 'id,full_name\n1,caf\xe9' t
refuses 'a workbook' 'line 1: * Save the file as CSV *' 'PK\x03\x04\x14\x00\x06\x00\n' t
loads 'a byte-order mark outranks --encoding' '1,é' '\xef\xbb\xbfid,full_name\n1,é\n' t --encoding windows-1252
loads 'a named encoding' '1,Łódź' 'id,full_name\n1,\xa3\xf3d\x9f\n' t --encoding windows-1250
refuses 'mixed encodings' 'line 3: * with --encoding.' 'id,full_name\n1,é\n2,\xe9\n' t
refuses 'UTF-16 that ends inside a character' 'line 2: * with --encoding.' '\xff\xfei\x00d\x00\n\x001' t

refuses 'an unknown column' "line 1: 'note' names no column of t, * --skip-unknown." 'id,note\n1,x\n' t
loads '--skip-unknown' '1,a' 'id,note,full_name\n1,x,a\n' t --skip-unknown
refuses '--skip-unknown still counts fields' 'line 2: The row ends *' 'id,note\n1\n' t --skip-unknown
refuses 'a column twice' 'line 1: The column ID is named twice.' 'id,ID\n1,2\n' t
refuses 'no header' "line 1: '1' names no column * --no-header*" '1,a\n' t
refuses 'a short row' 'line 3, column FULL_NAME: The row ends after 1 of its 2 fields.' 'id,full_name\n1,a\n2' t
refuses 'a long row' "line 3: Field 3, 'c', has no column.* --delimiter." 'id,full_name\n1,a\n2,b,c\n' t
refuses 'an end inside quotes' 'line 3: Field 2 opens a quote that is not closed.' 'id,full_name\n1,a\n2,"b\n' t
refuses 'a stray quote' 'line 2: Field 2 has a stray quote.*' 'id,full_name\n1,"a"b\n' t
refuses 'lines are counted inside quotes' "line 4, column ID: 'x' *" 'id,full_name\n1,"a\nb"\nx,c\n' t
refuses 'a constraint' 'line 3: * (ID) = (1), *' 'id\n1\n1\n' t

for start in '' '\xef\xbb\xbf'; do
    for end in '\n' '\r\n'; do
        for field in '"Hello, world"' '"No"' '"No" he said' 'C:\\new' '\\N'; do
            refuses "among tabs, $field is in doubt: $start $end" 'line 2: Field 2 * --input-format tsv *' \
                "${start}id\tfull_name${end}1\t$field$end" t
        done
        loads '...but not these' '1,"a""b"\n2,a\tb\n3,C:\\dir\n4,"5 ""ft"""\n5,' \
            "${start}id\tfull_name${end}1\t\"a\"\"b\"${end}2\t\"a\tb\"${end}3\tC:\\\\dir${end}4\t5 \"ft\"${end}5\t$end" t
    done
done
loads 'a header in quotes is not TSV' '1,No\n2,C:\\new' '"id"\t"full_name"\n1\t"No"\n2\tC:\\new\n' t
loads 'escapes' '1,a\tb\n2,' 'id\tfull_name\r\n1\ta\\tb\r\n2\t\\N\r\n' t --input-format tsv
loads 'backslashes as text' '1,C:\\new' 'id\tfull_name\n1\tC:\\new\n' t --input-format csv
for text in 'id\tfull_name\r\n1\t"open\r\n2\tshut"\r\n' '"id"\t"full_name"\n1\t"open\n2\tshut"\n'; do
    refuses 'quotes that would join lines' 'line 2: Field 2 opens a quote that would join * --input-format tsv *' "$text" t
done
loads '...as text' '1,"""open"\n2,"shut"""' 'id\tfull_name\n1\t"open\n2\tshut"\n' t --input-format tsv
loads '...as quotes' '1,"open\n2\tshut"' 'id\tfull_name\n1\t"open\n2\tshut"\n' t --input-format csv
guarded='id,full_name\n1,"\x27=1"\n2,"\x27tis"\n'
refuses 'an apostrophe that may be a guard' "line 2: Field 2 * --input-format spreadsheet *" "$guarded" t
loads '...dropped' "1,=1\n2,'tis" "$guarded" t --input-format spreadsheet
loads '...kept' "1,'=1\n2,'tis" "$guarded" t --input-format csv

loads 'JSON Lines' '1,é\n2,none\n3,\n4,"[1, {}]"' \
    '{"id":1,"full_name":"\\u00e9"}\n\n{"ID":"2"}\n{"full_name":null,"id":3}\n{"id":4,"full_name":[1, {}]}' t
refuses 'an unknown key' "line 2: 'x' names no column * --skip-unknown." '{"id":1}\n{"id":2,"x":0}\n' t
loads '...skipped' '2,none' '{"x":0,"id":2}\n' t --skip-unknown
refuses '...unless no key is known' "line 1: 'x' names no column *" '{"x":0}\n' t --skip-unknown
refuses 'an end inside an object' 'line 2: The line is not one whole JSON object.*' '{"id":1}\n{"id":2' t
refuses 'bad JSON' 'line 1: The JSON is not valid at byte *' '{"id":1,}\n' t
refuses 'an array' 'line 1: * jq *' '[{"id":1}]\n' t
refuses 'half a surrogate pair' 'line 1: * surrogate pair.' '{"full_name":"\\ud83d"}\n' t

tap_same '--continuous keeps the rows before a bad one' \
    "$(try 'id\n1\nx\n3\n' t --continuous | sed 's/.*\. The/The/')" $'The first 1 row(s) were loaded.\nexit 1\n1,none'

seq 20000 | sed 's/.*/"é\n&"/' >wanted
iconv -f UTF-8 -t UTF-16 wanted | "$MXCI" --import - --into log --no-header >/dev/null
"$MXCI" --format csv --no-header -q 'SELECT * FROM log' >seen
tap_same 'records that cross the blocks of a pipe' "$(cmp seen wanted 2>&1)" ''

printf 'id\n1\n' >"it's good"
printf 'id\n2\n-\n' >bad
run --keep-going --format csv --no-header -q "IMPORT bad INTO t; IMPORT missing INTO t; IMPORT bad INTO t QUICKLY;
    IMPORT bad INTO t DECIMAL 5; BEGIN WORK; IMPORT 'it''s good' INTO t; SELECT id FROM t;
    IMPORT bad INTO t (id) NULL '-' KEEP_BLANK_ROWS; SELECT COUNT(*) FROM t; IMPORT bad INTO t CONTINUOUS;
    ROLLBACK WORK; SELECT COUNT(*) FROM t"
filter -E -e 's/^\*\*\* ERROR\[[0-9]+\] //' -e '/^(---|$)/d'
expect 'IMPORT is part of an open transaction, and a failure loads nothing' <<'END'
bad, line 3, column ID: '-' is not a number. If it stands for NULL, name it with NULL. Nothing was loaded.
missing: Cannot read it: No such file or directory. Nothing was loaded.
Expected INTO or an option, not "QUICKLY". Write: IMPORT 'file' INTO table [(columns)] [option]...;
DECIMAL takes point or comma.
1
3
bad: CONTINUOUS commits, so it cannot be used inside a transaction. Nothing was loaded.
*** The transaction was aborted, and its work is undone.
0
exit 1
END

set_up "CREATE TABLE every (s TEXT, c CHAR(4), b BLOB, n NUMERIC(38, 3), d DOUBLE PRECISION, f BOOLEAN, t TIME(3),
        ts TIMESTAMP, y INTERVAL YEAR TO MONTH, i INTERVAL DAY TO SECOND);
    CREATE TABLE back LIKE every;
    INSERT INTO every VALUES ('', '', X'', 1.234, 0.1e0 + 0.2e0, TRUE, '23:59:59.999', '0001-01-01 00:00:00.000001',
        INTERVAL -'1-11' YEAR TO MONTH, INTERVAL '3 04:05:06.789' DAY TO SECOND);
    INSERT INTO every (b, n, d) VALUES (X'0012', -99999999999999999999999999999999999.999, 1e300), (X'FF', 0, 5e-324);
    INSERT INTO every DEFAULT VALUES;
    INSERT INTO every (s) VALUES ('\N'), ('\"q\"'), (' a, b; '), ('=1+1'), (' @a'), ('007'), ('1E5'), ('''tis'), ('漢😀'),
        (U&'a\0009b\000D\000Ac\000D'), ('NULL'), ('''=1')"
wanted=$("$MXCI" --format csv --no-header -q 'SELECT * FROM every')
for format in csv tsv jsonl spreadsheet; do
    "$MXCI" --format $format -q 'SELECT * FROM every' >file
    tap_same "$format comes back as it was" "$(try_file back --input-format $format --keep-blank-rows)" "$wanted"
done

set_up 'CREATE TABLE pair (a TEXT, b TEXT)'
loads 'a last letter that could yet take an accent is not lost' 'viet a,' 'a\nviet a' pair --encoding windows-1258
loads 'a byte may become many characters' "$(printf 'ஸ்ரீ%.0s' {1..200})," "a\n$(printf '\\x82%.0s' {1..200})" pair --encoding TSCII
refuses 'an unfinished string after a JSON object' 'line 1: The line is not one whole JSON object.*' '{"a":1} "x}' pair
refuses 'a NUL in a JSON key' 'line 1: A key has ?u0000 in it.' '{"a\\u0000b":1}' pair --skip-unknown
loads 'a quote inside a bare field is text' '"5"" nail","a,""b"' 'a,b\n5" nail,"a,""b"' pair

set_up 'CREATE TABLE "ceny" ("Żółć" INT, "ILOŚĆ_SZTUK" INT); CREATE TABLE bill (k INT, item TEXT, cost NUMERIC(9, 2))'
loads 'names beyond ASCII, in another case and composition' '1,2' 'żÓŁĆ,Ilos\xcc\x81ć sztuk\n1,2\n' '"ceny"'
bill='k,item,cost\n,rent,1000.10\n,tea,0.20\n'
billed=',rent,1000.10\n,tea,0.20'
total='*** The totals on line 4 were left out; --keep-totals loads them.'
for last in ',Total,1000.30' 'TOTAL:,,"1,000.3"' ',Grand total (EUR),1000.30\n' ',Итого,1000.30'; do
    loads "totals: $last" "$total\n$billed" "$bill$last\n" bill
done
loads 'totals with decimal commas' "$total\n,a,4000.00\n,b,0.50" 'item;cost\na;4.000\nb;0,5\nSumme;4.000,50\n' bill
loads 'totals in columns of text' "$total\nx,1\ny,-1" 'a,b\nx,1\ny,-1\nTotal,0\n' pair
loads '--keep-totals' "$billed\n,Total,1000.30" "$bill,Total,1000.30\n" bill --keep-totals
loads 'a label without the sums is a row' "$billed\n,Total,7.00" "$bill,Total,7\n" bill
loads 'so are the sums without a label' "$billed\n,Summer,1000.30" "$bill,Summer,1000.30\n" bill
loads '...and a third row that mentions one' '1,a,\n2,b,\n3,a total loss,' 'k,item\n1,a\n2,b\n3,a total loss\n' bill
refuses 'a rounded total' 'line 4: * nearly or partly * --keep-totals *' "$bill,Total,1000.31\n" bill
refuses 'a subtotal' 'line 4: * rows follow it. * --keep-totals *' "$bill,Total,1000.30\n,milk,1\n" bill

printf 'a\nhome\n' >~/at-home
run --format csv --no-header -q 'IMPORT ~/at-home /* as OBEY reads a name */ INTO pair; SELECT a FROM pair; IMPORT x'
expect 'IMPORT reads its arguments as other commands do' <<'END'
home
*** ERROR[15001] Expected INTO at the end of the command. Write: IMPORT 'file' INTO table [(columns)] [option]...;
exit 1
END
tap_end
