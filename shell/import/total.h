/* Telling a spreadsheet's row of totals from data: it has a label, and its numbers are the sums so far. */
#ifndef SHELL_IMPORT_TOTAL_H
#define SHELL_IMPORT_TOTAL_H

#include "shell/import/record.h"

struct totals {
    double (*sums)[2]; /* for each field, if the decimal mark is a point and if it is a comma */
    size_t width;
    bool begun;         /* a number other than zero has been added */
    unsigned long line; /* of the row of totals, once it has been seen */
};

/* Adds a row to the sums, or sets `line`. False if that is in doubt, or if a row follows the totals. */
bool totals_add(struct totals *totals, struct records *records);

#endif
