#!/bin/bash
# Fills seeds/ with the tests' programs and faulty statements, and makes a dictionary of the preprocessor's words.
set -eu
cp "$TOP_SRCDIR"/tests/{esql,examples}/*.sql seeds
errors=$TOP_SRCDIR/tests/esql/translate_errors.sh
declarations=$(sed -n "/^declarations=/,/'\$/p" "$errors" | sed -e 's/^declarations=.//' -e "s/'\$//")
count=0
while IFS='|' read -r body _; do
    count=$((count + 1))
    printf '%s\n%s\n}\n' "$declarations" "$body" >"seeds/statement-$count"
done < <(grep 'EXEC SQL.*|' "$errors")
{
    grep -ohE '"[A-Za-z_][A-Za-z0-9_ ]*"' "$TOP_SRCDIR"/src/esql/{c_source,exec_sql,mxsqlc}/*.c | tr -d '"' | tr ' ' '\n' | grep .
    printf '%s\n' 'EXEC SQL ' '\x0A#if 0\x0A' '\x0A#else\x0A' '\x0A#endif\x0A' '\\\x0A' 'R\"(' '/*' '*/' 'ROWSET [2] '
} | sort -u | sed 's/.*/"&"/' >dictionary
