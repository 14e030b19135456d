/* Building the rows of system views. */
#include "catalog/system/row.h"

#include <assert.h>

#include "base/clock.h"
#include "catalog/privileges.h"

static void put(struct system_row *row, struct value value)
{
    assert(row->count < SYSTEM_MAX_COLUMNS);
    row->values[row->count++] = value;
}

void system_put_text(struct system_row *row, const char *text)
{
    put(row, text == NULL ? value_null() : value_bytes(text, strlen(text)));
}

void system_put_flag(struct system_row *row, bool flag)
{
    system_put_text(row, flag ? "YES" : "NO");
}

void system_put_number(struct system_row *row, int64_t number)
{
    put(row, value_exact(number));
}

void system_put_number_if(struct system_row *row, bool applies, int64_t number)
{
    put(row, applies ? value_exact(number) : value_null());
}

void system_put_name(struct system_row *row, const struct object_name *place, const char *name)
{
    system_put_text(row, place->catalog);
    system_put_text(row, place->schema);
    system_put_text(row, name);
}

int system_describe_all(const struct system_rows *rows, system_describe_fn *describe)
{
    for (size_t i = 0; i < catalog_count(rows->catalog); i++) {
        if (privileges_show(rows->catalog, rows->user, catalog_at(rows->catalog, i)))
            TRY(describe(rows, catalog_at(rows->catalog, i)));
    }
    return STATUS_OK;
}

void system_put_seconds(struct system_row *row, int64_t duration)
{
    system_put_number_if(row, duration >= 0, duration / MILLISECOND);
}
