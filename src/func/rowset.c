/* ROWSET(...), the table that embedded SQL makes of host arrays. Its first argument holds the rows, each
 * counted and as value/row.h has it. The others only give the columns their types. */
#include "func/func.h"
#include "value/row.h"

static int next_row(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct table_cursor *cursor, struct value *row)
{
    (void)diag;
    (void)arena;
    struct slice bytes;
    struct row_reader reader;
    if (cursor->count == 0)
        cursor->rest = args[0].bytes;
    bool has_row = take_counted(&cursor->rest, &bytes) && row_open(&reader, bytes);
    for (int i = 1; has_row && i < call->arg_count; i++)
        has_row = row_field(&reader, i - 1, &call->arg_types[i], &row[i - 1]);
    return has_row ? STATUS_OK : STATUS_END;
}

static int rowset_type(struct call *call, const struct argument *args, struct diag *diag)
{
    (void)diag;
    call->result = call->arg_types[0] = type_of(TYPE_BLOB);
    for (int i = 1; i < call->arg_count; i++) {
        if (args[i].adapts)
            call->arg_types[i] = type_of(TYPE_VARCHAR);
    }
    return STATUS_OK;
}

const struct function function_rowset = { .name = "ROWSET",
                                          .min_args = 2,
                                          .max_args = LIMIT_COLUMNS,
                                          .takes_nulls = true,
                                          .type = rowset_type,
                                          .next = next_row };
