/* The system views IDENTITY_COLUMNS, SEQUENCES and SYSKEYS: how far numbers have been given out. Counters are
 * outside transactions, so these show the present, which is never behind a snapshot. */
#include "catalog/system/row.h"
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

const struct system_view system_identity_columns =
    SYSTEM_VIEW("IDENTITY_COLUMNS", identity_columns, .describe = describe_identity);

static const struct system_column syskeys_columns[] = { LARGE_COLUMN("LAST_SYSKEY") };

static int produce_syskeys(const struct system_rows *rows)
{
    int64_t last;
    TRY(write_last_syskey(rows->txn, &last));
    struct system_row row = { 0 };
    system_put_number(&row, last);
    return system_add(rows, &row);
}

const struct system_view system_syskeys =
    SUPERUSER_VIEW("SYSKEYS", syskeys_columns, .produce = produce_syskeys);

static const struct system_column sequences_columns[] = {
    NAME_COLUMNS("SEQUENCE"),      TEXT_COLUMN("DATA_TYPE"),      LARGE_COLUMN("START_VALUE"),
    LARGE_COLUMN("MINIMUM_VALUE"), LARGE_COLUMN("MAXIMUM_VALUE"), LARGE_COLUMN("INCREMENT"),
    TEXT_COLUMN("CYCLE_OPTION"),   LARGE_COLUMN("NEXT_VALUE"),
};

static int describe_sequence(const struct system_rows *rows, const struct definition *object)
{
    if (object->kind != OBJECT_SEQUENCE)
        return STATUS_OK;
    struct sequence_counter counter = catalog_sequence(rows->catalog, object);
    int64_t next = 0;
    int status = sequence_next(rows->txn, &counter, false, &next);
    TRY(end_is_ok(status));
    struct system_row row = { 0 };
    system_put_name(&row, &object->name, object->name.object);
    system_put_text(&row, type_standard_name(object->sequence.type.kind));
    system_put_number(&row, object->sequence.values.start);
    system_put_number(&row, counter.minimum);
    system_put_number(&row, counter.maximum);
    system_put_number(&row, counter.increment);
    system_put_flag(&row, counter.cycles);
    system_put_number_if(&row, status == STATUS_OK, next);
    return system_add(rows, &row);
}

const struct system_view system_sequences =
    SYSTEM_VIEW("SEQUENCES", sequences_columns, .describe = describe_sequence);
