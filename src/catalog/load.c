/* Loading a catalog from its rows, and its lifetime. Only the rows that differ from those of the connection's
 * previous catalog are decoded. */
#include <stdlib.h>

#include "catalog/contents.h"
#include "catalog/name.h"
#include "catalog/rows.h"
#include "txn/schema.h"

static const struct definition built_in[] = {
    { .kind = OBJECT_CATALOG, .name = { .catalog = DEFAULT_CATALOG } },
    { .kind = OBJECT_SCHEMA, .name = { .catalog = DEFAULT_CATALOG, .schema = DEFAULT_SCHEMA } },
};

/* Takes over the caller's reference, even on failure. */
static int add_entry(struct catalog *catalog, struct entry *entry)
{
    struct entry **entries =
        arena_grow(&catalog->arena, catalog->entries, catalog->entry_count, sizeof(struct entry *));
    if (entries == NULL) {
        entry_release(entry);
        return STATUS_NO_MEMORY;
    }
    entries[catalog->entry_count++] = entry;
    catalog->entries = entries;
    return STATUS_OK;
}

static int add_built_in(struct catalog *catalog)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        struct entry *entry = NULL;
        TRY(entry_from_constant(&built_in[i], &entry));
        TRY(add_entry(catalog, entry));
    }
    return STATUS_OK;
}

static int add_next_row(struct catalog *catalog, const struct catalog *previous, struct catalog_rows *rows)
{
    uint64_t id = 0;
    struct slice stored;
    TRY(catalog_rows_next(rows, &id, &stored));
    if (id <= catalog_at(catalog, catalog->entry_count - 1)->id)
        return diag_error(rows->diag, ERR_DAMAGED, "The catalog is damaged: its rows are out of order.");
    struct entry *entry = previous == NULL ? NULL : catalog_entry_by_id(previous, id);
    if (entry != NULL && slice_equal(entry->stored, stored))
        return add_entry(catalog, entry_retain(entry));
    TRY(entry_from_row(rows->diag, id, stored, &entry));
    return add_entry(catalog, entry);
}

static int add_rows(struct catalog *catalog, const struct catalog *previous, struct txn *txn,
                    struct diag *diag)
{
    struct catalog_rows rows;
    int status = catalog_rows_open(txn, diag, &rows);
    catalog->version = rows.version;
    while (status == STATUS_OK)
        status = add_next_row(catalog, previous, &rows);
    catalog_rows_close(&rows);
    return end_is_ok(status);
}

static int add_name_keys(struct catalog *catalog, struct diag *diag, const struct entry *entry)
{
    for (size_t i = 0; i < entry->name_key_count; i++) {
        const struct name_key *name_key = &entry->name_keys[i];
        size_t slot = catalog_slot(catalog, name_key);
        if (catalog->slots[slot] != NULL)
            return diag_error(diag, ERR_DAMAGED, "The catalog is damaged: it defines %s %s twice.",
                              name_space_noun(name_key->space), name_quote(&name_key->name).text);
        catalog->slots[slot] = name_key;
    }
    return STATUS_OK;
}

static int index_names(struct catalog *catalog, struct diag *diag)
{
    size_t name_key_count = 0;
    for (size_t i = 0; i < catalog->entry_count; i++)
        name_key_count += catalog->entries[i]->name_key_count;
    catalog->slot_count = 1;
    while (catalog->slot_count < 2 * name_key_count)
        catalog->slot_count *= 2;
    catalog->slots = ARENA_ARRAY(&catalog->arena, const struct name_key *, catalog->slot_count);
    TRY_ALLOC(catalog->slots);
    for (size_t i = 0; i < catalog->entry_count; i++)
        TRY(add_name_keys(catalog, diag, catalog->entries[i]));
    return STATUS_OK;
}

static int fill(struct catalog *catalog, const struct catalog *previous, struct txn *txn, struct diag *diag)
{
    TRY(add_built_in(catalog));
    TRY(add_rows(catalog, previous, txn, diag));
    TRY(index_names(catalog, diag));
    return catalog_resolve_references(catalog, diag);
}

static int reload(struct txn *txn, struct diag *diag, struct catalog **catalog)
{
    struct catalog *loaded = calloc(1, sizeof *loaded);
    TRY_ALLOC(loaded);
    loaded->references = 1;
    int status = fill(loaded, *catalog, txn, diag);
    if (status != STATUS_OK) {
        catalog_release(loaded);
        return status;
    }
    catalog_release(*catalog);
    *catalog = loaded;
    return STATUS_OK;
}

int catalog_refresh(struct txn *txn, struct diag *diag, struct catalog **catalog)
{
    if (*catalog != NULL && (*catalog)->version == txn_schema_version(txn))
        return STATUS_OK;
    return reload(txn, diag, catalog);
}

struct catalog *catalog_retain(struct catalog *catalog)
{
    catalog->references++;
    return catalog;
}

void catalog_release(struct catalog *catalog)
{
    if (catalog == NULL || --catalog->references > 0)
        return;
    for (size_t i = 0; i < catalog->entry_count; i++)
        entry_release(catalog->entries[i]);
    arena_free(&catalog->arena);
    free(catalog);
}

uint64_t catalog_version(const struct catalog *catalog)
{
    return catalog->version;
}
