#!/bin/bash
# Fills seeds/ with spellings of values under each column, and makes a dictionary of the import's words.
set -eu
count=0
for value in '1,234.5' '1.234,5' '1 234,5' "1'234.5" '(7)' '1.2e3' 20260304 4.3.2026 4-Mar-2026 'Wed, 4 Mar 2026' \
    13:45:07.25 '1:45 PM' '2026-03-04 13:45+05:30' off '\x00ff' 1-02 '3 04:05:06.7'; do
    for column in b f u n x d t ts y i; do
        count=$((count + 1))
        printf '\ns;%s\na;%s\n' "$column" "$value" >"seeds/value-$count"
    done
done
{
    grep -ohE '"[A-Za-z_+:0-9]+"' "$TOP_SRCDIR"/shell/import/*.c
    printf '"%s"\n' '\xEF\xBB\xBF' '\xFF\xFE' '\x0D\x0A' '\xC2\xA0' '\xE2\x80\xAF' '\xE2\x88\x92' '\\N' '\\ud83d' '\"\"' \
        SHIFT_JIS ISO-2022-JP UTF-7 TSCII CP1255 Total
} | sort -u >dictionary
