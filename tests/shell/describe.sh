#!/bin/bash
# GET, INVOKE and SHOWDDL.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up "CREATE TABLE t (id LARGEINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, s VARCHAR(10) DEFAULT 'a;''b',
        \"select\" DATE, n INT NOT NULL CHECK (n > 0));
    CREATE INDEX by_s ON t (s DESC); CREATE VIEW v AS SELECT id FROM t WHERE s <> '--';
    CREATE TABLE \"o'dd\"\"\" (id LARGEINT REFERENCES t ON DELETE CASCADE); CREATE SCHEMA other; CREATE TABLE other.u (n INT)"

run -q 'GET TABLES'
expect 'GET TABLES' <<'END'

Tables in Schema MX.PUBLIC
==========================

T
o'dd"

--- SQL operation complete.
exit 0
END

run_plain 'SET LIST_COUNT 1; GET SCHEMAS; GET VIEWS; GET INDEXES; GET TABLES IN SCHEMA mx.other; SET SCHEMA other; GET TABLES'
expect 'the lists are rows in csv, which LIST_COUNT does not cut' <<'END'
INFORMATION_SCHEMA
OTHER
PUBLIC
V
BY_S
U
U
exit 0
END

run -q 'INVOKE public.t'
filter -E 's/(current  )... ... .. ..:..:.. ....$/\1NOW/'
expect 'INVOKE' <<'END'

-- Definition of table MX.PUBLIC.T
-- Definition current  NOW

  (
    ID                               LARGEINT GENERATED ALWAYS AS IDENTITY
      NOT NULL NOT DROPPABLE
  , S                                VARCHAR(10) DEFAULT 'a;''b'
  , "select"                         DATE DEFAULT NULL
  , N                                INT NO DEFAULT NOT NULL NOT DROPPABLE
  )

--- SQL operation complete.
exit 0
END

"$MXCI" -q "SHOWDDL t; SHOWDDL v; SHOWDDL \"o'dd\"\"\"" >again.sql
definitions="SELECT sql_text FROM information_schema.definitions WHERE object_schema = 'PUBLIC' ORDER BY 1"
run_plain "OBEY again.sql; $definitions" copy
expect 'what SHOWDDL prints makes the same objects again' <<END
$("$MXCI" --format csv --no-header -q "$definitions")
exit 0
END

run -q 'SHOWDDL by_s'
expect 'SHOWDDL of an index' <<'END'

CREATE INDEX BY_S ON MX.PUBLIC.T (S DESC)
;

--- SQL operation complete.
exit 0
END

run --keep-going --format csv -q "INVOKE u; SHOWDDL \"x' OR 'a'='a\"; INVOKE a.b.c.d; SHOWDDL; GET TABLES IN nowhere; GET SCHEMAS IN nowhere; GET ALL"
filter 's/ Write: .*//'
expect 'what is missing or misspelt is named' <<'END'
*** ERROR[4082] The table or view MX.PUBLIC.U does not exist.
*** ERROR[4082] The table, view, index, sequence, trigger or subscription MX.PUBLIC."x' OR 'a'='a" does not exist.
*** ERROR[15001] Expected the end of the command, not ".d".
*** ERROR[15001] Expected a name at the end of the command.
*** ERROR[1003] The schema MX.NOWHERE does not exist.
*** ERROR[1002] The catalog NOWHERE does not exist.
*** ERROR[15001] Expected TABLES, VIEWS, INDEXES, SEQUENCES, TRIGGERS, SUBSCRIPTIONS or SCHEMAS, not "ALL".
exit 1
END
tap_end
