#!/bin/bash
# The README's examples run as printed, and so do the displays of mxengine(3), mxsqlc(1) and mxqueue(7) that are
# neither recipes nor programs of this folder.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

# display PAGE HEADING: the first one under that heading.
display() {
    sed -n "/^\.S[hs] $2\$/,/^\.Ed/p" "$TOP_SRCDIR/man/$1" | sed -e '1,/^\.Bd /d' -e '$d'
}

cat >parcels.c <<END
#include <mxengine.h>

int main(void)
{
    mx_conn *conn;
    mx_stmt *insert;
    if (mx_open(NULL, NULL, &conn) != MX_OK ||
        mx_exec(conn, "CREATE TABLE parcels (id LARGEINT, zip CHAR(5))") != MX_OK ||
        mx_prepare(conn, "INSERT INTO parcels VALUES (?, ?)", 0, &insert) != MX_OK)
        return 2;
$(display mxengine.3 Rowsets)
    return mx_close(conn) != MX_OK || code != MX_OK;
}
END
tap_same "mxengine(3): a rowset is inserted" \
    "$({ esql_build parcels parcels.c && ./parcels &&
        "$MXCI" --format csv --no-header -q 'SELECT id, zip, zip IS NULL FROM parcels'; } 2>&1)" \
    $'1,95014,FALSE\n2,,TRUE\n3,10001,FALSE'

cat >query.c <<END
#include <mxengine.h>
#include <stdio.h>

int main(void)
{
$(display mxengine.3 'A query')
    return 0;
}
END
"$MXCI" shop -q "CREATE TABLE items (name TEXT, stock INT); INSERT INTO items VALUES ('bolt', 40), ('nut', 7)" >/dev/null
tap_same "mxengine(3): a query prints its row" "$({ esql_build query query.c && ./query; } 2>&1)" nut

display mxsqlc.1 'A first program' | sed 's/\\e/\\/g' >first.sql
tap_same "mxsqlc(1): the first program takes a row for good" \
    "$({ "$TOP_BUILDDIR/mxsqlc" first.sql && esql_build first first.c && export MX_DATABASE=shop && ./first && ./first; } 2>&1)" \
    $'bolt\nnut'

cat >fragments.sql <<END
#include <stdio.h>
long SQLCODE;
int main(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    int n = 1;
    VARCHAR name[81], message[512];
    ROWSET [100] VARCHAR city[21];
    EXEC SQL END DECLARE SECTION;
$(sed -n '/^\.\\" tested EXEC SQL$/,/^\.Ed/p' "$TOP_SRCDIR/man/mxsqlc.1" | sed -e '/^\./d' -e "s/\\\\(aq/'/g" -e 's/\\e/\\/g')
    return 0;
}
END
tap_same "mxsqlc(1): the fragments compile" \
    "$({ "$TOP_BUILDDIR/mxsqlc" fragments.sql && esql_build fragments fragments.c; } 2>&1 || echo "exit $?")" ""

# The page asks for a minute, so the query is run as printed and then without that wait.
watch=$(display mxqueue.7 'WATCHING AND UNSTICKING')
tap_same "mxqueue(7): who has held rows" \
    "$("$MXCI" --format csv --no-header -q "BEGIN WORK; DELETE FROM parcels; $watch ${watch/> 60/>= 0} ROLLBACK WORK" 2>&1 |
        cut -d , -f 3-5 | head -n 1)" "mxci,PARCELS,(SYSKEY) = (1)"

# typed WORDS: the statement at the README's prompt that has these words.
typed() {
    sed -n 's/^    >>//p' "$TOP_SRCDIR/README" | grep -F "$1"
}

"$MXCI" -q "$(typed CREATE) $(typed INSERT)" >/dev/null
tap_same "README: the subscriber prints its row" \
    "$("$MXCI" -q "SET TABLE * STREAM TIMEOUT 0; $(typed WHERE)" 2>/dev/null | sed -n '/^SYMBOL/,/^ABC/s/ *$//p')" \
    "$(sed -n '/^    SYMBOL/,/^    ABC/s/^\(    \)\?//p' "$TOP_SRCDIR/README")"
tap_same "README: the dequeue takes the first row" "$("$MXCI" --format csv --no-header -q "$(typed DELETE)" 2>&1)" \
    ABC,40.25

sed -n '/^    #include <mxengine.h>/,/^    }/p' "$TOP_SRCDIR/README" >worker.c
esql_build worker worker.c
mkfifo printed
./worker >printed &
read -r -t 60 symbol <printed
kill $! 2>/dev/null
wait
tap_same "README: the worker prints the next" "$symbol" XYZ
tap_end
