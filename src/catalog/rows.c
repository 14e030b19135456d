/* Reading and writing the rows of the catalog's table. */
#include "catalog/rows.h"

#include <inttypes.h>

#include "catalog/stored.h"
#include "txn/mvcc/scan.h"
#include "txn/mvcc/snapshot.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/write.h"

enum {
    ID_COLUMN,
    DEFINITION_COLUMN,
    COLUMN_COUNT,
    ROW_VALUES /* the transaction wants room for a SYSKEY */
};

static const struct type column_types[] = { { .kind = TYPE_LARGEINT, .precision = 19 },
                                            { .kind = TYPE_BLOB } };
static const char *const column_names[] = { "ID", "DEFINITION" };
static const struct key_part id_part = { .column = ID_COLUMN };
static const struct layout_key id_key = {
    .tree = CATALOG_TABLE, .name = "ID", .unique = true, .part_count = 1, .parts = &id_part
};
static const struct layout catalog_layout = { .id = CATALOG_TABLE,
                                              .name = "the catalog",
                                              .column_count = COLUMN_COUNT,
                                              .types = column_types,
                                              .column_names = column_names,
                                              .key_count = 1,
                                              .keys = &id_key };

static int open_scan(struct txn *txn, struct diag *diag, struct catalog_rows *rows)
{
    *rows = (struct catalog_rows){ .diag = diag };
    TRY(snapshot_create(txn_mvcc(txn), &catalog_layout.id, 1, &rows->snapshot));
    TRY(snapshot_take(rows->snapshot));
    rows->version = snapshot_schema_version(rows->snapshot);
    return scan_create(txn_mvcc(txn), &catalog_layout, 0, &rows->scan);
}

int catalog_rows_open(struct txn *txn, struct diag *diag, struct catalog_rows *rows)
{
    TRY(open_scan(txn, diag, rows));
    return scan_seek(rows->scan, rows->snapshot, (struct key_range){ 0 }, false);
}

int catalog_rows_next(struct catalog_rows *rows, uint64_t *id, struct slice *stored)
{
    struct record record;
    struct value values[ROW_VALUES];
    TRY(scan_next(rows->scan, &record));
    TRY(layout_read_all(&catalog_layout, rows->diag, &record, values));
    if (values[ID_COLUMN].is_null || values[DEFINITION_COLUMN].is_null)
        return diag_error(rows->diag, ERR_DAMAGED, "The catalog is damaged: one of its rows is incomplete.");
    *id = (uint64_t)values[ID_COLUMN].exact;
    *stored = values[DEFINITION_COLUMN].bytes;
    return STATUS_OK;
}

void catalog_rows_close(struct catalog_rows *rows)
{
    scan_free(rows->scan);
    snapshot_free(rows->snapshot);
}

/* One row that cannot be read would shut everyone out of the database, so it is read before it is written. */
static int make_row(struct diag *diag, struct arena *scratch, const struct definition *draft,
                    struct value *values)
{
    struct slice stored;
    struct definition read_back;
    TRY(definition_encode(scratch, draft, &stored));
    TRY(definition_decode(scratch, diag, draft->id, stored, &read_back));
    values[ID_COLUMN] = value_exact(draft->id);
    values[DEFINITION_COLUMN] = value_bytes(stored.data, stored.length);
    return STATUS_OK;
}

static int find_row(struct catalog_rows *rows, uint64_t id, struct record *record)
{
    struct buffer key = { 0 };
    struct value value = value_exact(id);
    int status = layout_append_part(&key, &catalog_layout, &id_part, &value);
    if (status == STATUS_OK)
        status = scan_seek_row(rows->scan, rows->snapshot, buffer_slice(&key));
    if (status == STATUS_OK)
        status = scan_next(rows->scan, record);
    buffer_free(&key);
    if (status == STATUS_END)
        return diag_error(rows->diag, ERR_DAMAGED,
                          "The catalog is damaged: object %" PRIu64 " is not stored under its id.", id);
    return status;
}

/* Replaces the row with `values`, or deletes it if that is NULL. */
static int change_row(struct txn *txn, struct diag *diag, uint64_t id, struct value *values)
{
    struct catalog_rows rows;
    struct record old;
    int status = open_scan(txn, diag, &rows);
    if (status == STATUS_OK)
        status = find_row(&rows, id, &old);
    if (status == STATUS_OK)
        status = values != NULL ? write_update(txn, &catalog_layout, &old, values)
                                : write_delete(txn, &catalog_layout, &old);
    catalog_rows_close(&rows);
    return status;
}

int catalog_insert(struct txn *txn, struct diag *diag, struct arena *scratch, const struct definition *draft)
{
    struct value values[ROW_VALUES];
    TRY(make_row(diag, scratch, draft, values));
    return write_insert(txn, &catalog_layout, values);
}

int catalog_replace(struct txn *txn, struct diag *diag, struct arena *scratch, const struct definition *draft)
{
    struct value values[ROW_VALUES];
    TRY(make_row(diag, scratch, draft, values));
    TRY(change_row(txn, diag, draft->id, values));
    return write_finish(txn, &catalog_layout);
}

int catalog_delete(struct txn *txn, struct diag *diag, uint64_t id)
{
    return change_row(txn, diag, id, NULL);
}
