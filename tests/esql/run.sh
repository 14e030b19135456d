#!/bin/bash
# Embedded SQL at run time. The files run_*.sql are the modules of one program, which prints TAP.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

esql_flags+=(-I"$TOP_SRCDIR/tests/esql")
esql_build run "$TOP_SRCDIR"/tests/esql/run_*.sql && exec ./run
