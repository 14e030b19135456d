/* Buffers the first rows of a result, so that the box and markdown formats can size their columns. There
 * are few enough that neither the memory nor the delay is noticed. */
#include "shell/format/lookahead.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 1000,
    MOST_BYTES = 4 * 1024 * 1024
};

struct held_value {
    const char *text;
    size_t length;
};

/* The texts follow the values, in the same allocation. */
struct held_row {
    struct held_row *next;
    struct held_value values[];
};

bool lookahead_hold(struct lookahead *lookahead, const struct result *result)
{
    size_t size = sizeof(struct held_row);
    for (int i = 0; i < result->count; i++)
        size += sizeof(struct held_value) + result->columns[i].length + 1;
    struct held_row *row =
        lookahead->rows < MOST_ROWS && size <= MOST_BYTES - lookahead->bytes ? malloc(size) : NULL;
    if (row == NULL)
        return false;
    char *place = (char *)(row->values + result->count);
    for (int i = 0; i < result->count; i++) {
        const struct column *column = &result->columns[i];
        row->values[i].text = column->text != NULL ? memcpy(place, column->text, column->length + 1) : NULL;
        row->values[i].length = column->length;
        place += column->length + 1;
    }
    row->next = NULL;
    *(lookahead->last != NULL ? &lookahead->last->next : &lookahead->first) = row;
    lookahead->last = row;
    lookahead->rows++;
    lookahead->bytes += size;
    return true;
}

static void make_current(struct result *result, const struct held_row *row)
{
    for (int i = 0; i < result->count; i++) {
        result->columns[i].text = row->values[i].text;
        result->columns[i].length = row->values[i].length;
    }
}

void lookahead_release(struct lookahead *lookahead, struct output *out, const struct format *format,
                       struct result *result)
{
    for (const struct held_row *row = lookahead->first; row != NULL; row = row->next) {
        make_current(result, row);
        format_fit_columns(format, result);
    }
    while (lookahead->first != NULL) {
        struct held_row *row = lookahead->first;
        make_current(result, row);
        format->row(out, result);
        result->rows++;
        lookahead->first = row->next;
        free(row);
    }
    *lookahead = (struct lookahead){ 0 };
}
