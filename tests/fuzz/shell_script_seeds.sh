#!/bin/bash
# Fills seeds/ with the text of the shell's tests, in short pieces, and makes a dictionary of the commands' words.
set -eu
cat "$TOP_SRCDIR"/tests/shell/{commands,describe,obey,prepared,scripts}.sh | grep ';' | split --lines=4 - seeds/lines-
{
    grep -ohE '"[A-Z?#!,][A-Z_ ]*"' "$TOP_SRCDIR"/shell/{command,core,session,sql}/*.c
    printf '"%s"\n' '\xEF\xBB\xBF' '\x0D\x0A' '--' '/*' '*/'
} | sort -u >dictionary
