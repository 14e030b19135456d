/* The system views IDENTITY_COLUMNS and SYSKEYS: how far numbers have been given out. Counters are outside
 * transactions, so these show the present, which is never behind a snapshot. */
#include "catalog/system_row.h"
#include "txn/write.h"

static const struct system_column identity_columns[] = {
    NAME_COLUMNS("TABLE"),
    TEXT_COLUMN("COLUMN_NAME"),
    LARGE_COLUMN("NEXT_VALUE"),
};

static int describe_identity(const struct system_rows *rows, const struct definition *object)
{
    for (int i = 0; i < object->column_count; i++) {
        const struct column *column = &object->columns[i];
        if (column->identity == NULL)
            continue;
        uint64_t used;
        int64_t next = 0;
        TRY(write_identities_used(rows->txn, &catalog_table_by_id(rows->catalog, object->id)->layout, &used));
        bool has_next = identity_value(column->identity, used, &next);
        struct system_row row = { 0 };
        system_put_name(&row, &object->name, object->name.object);
        system_put_text(&row, column->name);
        system_put_number_if(&row, has_next, next);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

static int produce_identities(const struct system_rows *rows)
{
    return system_describe_all(rows, describe_identity);
}

const struct system_view system_identity_columns =
    SYSTEM_VIEW("IDENTITY_COLUMNS", identity_columns, produce_identities);

static const struct system_column syskeys_columns[] = { LARGE_COLUMN("LAST_SYSKEY") };

static int produce_syskeys(const struct system_rows *rows)
{
    int64_t last;
    TRY(write_last_syskey(rows->txn, &last));
    struct system_row row = { 0 };
    system_put_number(&row, last);
    return system_add(rows, &row);
}

const struct system_view system_syskeys = SYSTEM_VIEW("SYSKEYS", syskeys_columns, produce_syskeys);
