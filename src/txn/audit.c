/* An index is read first, and each entry held against its row. Entries that pass belong to different rows, so
 * only if they are fewer than the rows are the rows looked up in the index, to name those that it lacks. */
#include "txn/audit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "storage/counter.h"
#include "txn/latest.h"
#include "txn/pinned.h"
#include "txn/unique.h"

enum {
    ENTRIES_PER_REPORT = 4096,
    RAW_BATCH_BYTES = 64 * 1024,
    SHOWN_KEY_BYTES = 40
};

struct audit {
    struct audit_request *request;
    struct txn *txn;
    const struct layout *layout;
    int key;
    const struct pin *pin;
    struct value *values;
    uint64_t last_syskey;
    uint64_t good_entries;
    struct buffer row;
    struct buffer made_key;
    struct buffer last_unique;
    struct tree_batch batch;
    struct pinned_reader reader;
    struct pinned_reader prober;
};

#define FAULT(audit, ...) report(audit, diag_error((audit)->txn->diag, ERR_DAMAGED, __VA_ARGS__))

static int report(struct audit *audit, int status)
{
    const char *index = audit->key == 0 ? NULL : audit->layout->keys[audit->key].stored_name;
    return observer_absorb(audit->request->observer,
                           diag_about(audit->txn->diag, status, &audit->layout->stored_name, NULL, index));
}

/* Keys cannot be decoded, so one that has no readable row is shown as it is stored. */
static struct key_description describe_bytes(struct slice key)
{
    struct key_description description = { "X'" };
    char *end = description.text + strlen(description.text);
    for (size_t i = 0; i < key.length && i < SHOWN_KEY_BYTES; i++)
        end += snprintf(end, sizeof "FF", "%02X", (unsigned char)key.data[i]);
    (void)snprintf(end, sizeof "'...", key.length > SHOWN_KEY_BYTES ? "'..." : "'");
    return description;
}

static struct key_description describe_key(const struct audit *audit, int key)
{
    return layout_describe_key(audit->layout, key, audit->values);
}

static int bad_entry(struct audit *audit, struct slice key, const char *complaint)
{
    if (audit->key == 0)
        return FAULT(audit, "Table %s: the row with the stored key %s %s.", audit->layout->name,
                     describe_bytes(key).text, complaint);
    return FAULT(audit, "Index %s of %s: the entry %s %s.", audit->layout->keys[audit->key].name,
                 audit->layout->name, describe_bytes(key).text, complaint);
}

/* No snapshot shows an entry whose commit number is wrong,
 * so these are looked for in the tree as it is now. */
static int audit_commit_numbers(struct audit *audit)
{
    struct txn *txn = audit->txn;
    struct tree_batch *batch = &audit->batch;
    struct tree_request request = { .tree = audit->layout->keys[audit->key].tree, .bytes = RAW_BATCH_BYTES };
    for (;; request.low = buffer_slice(&audit->made_key)) {
        TRY(txn_check_cancel(txn));
        TRY(txn_enter(txn));
        int status = tree_read(&txn->link, &request, batch);
        uint64_t last_commit = counter_last(&txn->link, COUNTER_COMMIT);
        audit->last_syskey = counter_last(&txn->link, COUNTER_SYSKEY);
        link_leave_and_yield(&txn->link);
        TRY(status);
        for (struct tree_entry *entry = batch->entries;
             entry != NULL && entry < batch->entries + batch->count; entry++) {
            uint64_t commit;
            if (!stored_split(&entry->value, &commit) || commit > last_commit)
                TRY(bad_entry(audit, entry->key, "was written by no commit"));
        }
        if (batch->is_last || batch->entries == NULL)
            return STATUS_OK;
        TRY(buffer_set(&audit->made_key, batch->entries[batch->count - 1].key));
        TRY(buffer_append_byte(&audit->made_key, 0));
    }
}

static bool value_fits(const struct type *type, const struct value *value)
{
    if (value->is_null || type->kind == TYPE_BLOB)
        return true;
    if (type_representation(type) == AS_REAL)
        return isfinite(value->real);
    if (type_representation(type) != AS_BYTES) {
        struct value_range range = value_range(type);
        return value->exact >= range.least && value->exact <= range.greatest &&
               value->exact % range.step == 0;
    }
    struct slice text = value->bytes;
    return utf8_valid_prefix(text.data, text.length) == text.length &&
           (type->length == 0 || utf8_count(text.data, text.length) <= (size_t)type->length);
}

/* Fills audit->values. *misfit is the first column whose value is not of its type, or -1. */
static bool decode(struct audit *audit, const struct record *record, int *misfit)
{
    const struct layout *layout = audit->layout;
    if (layout_read_all(layout, audit->txn->diag, record, audit->values) != STATUS_OK) {
        diag_forget_error(audit->txn->diag);
        return false;
    }
    *misfit = -1;
    for (int column = layout->column_count; column-- > 0;) {
        if (!value_fits(&layout->types[column], &audit->values[column])) {
            audit->values[column] = value_null();
            *misfit = column;
        }
    }
    return true;
}

static int make_key(struct audit *audit, int key)
{
    audit->made_key.length = 0;
    return layout_append_key(&audit->made_key, audit->layout, key, audit->values);
}

static int audit_row(struct audit *audit, const struct pinned_entry *entry)
{
    const struct layout *layout = audit->layout;
    struct record record;
    int misfit;
    audit->request->row_count++;
    if (!record_of(entry->key, entry->value, entry->commit, &record) || !decode(audit, &record, &misfit))
        return bad_entry(audit, entry->key, "cannot be read");
    TRY(make_key(audit, 0));
    bool has_its_key = slice_compare(buffer_slice(&audit->made_key), entry->key) == 0;
    if (misfit >= 0)
        return FAULT(audit, "Table %s: in the row with %s%s, column %s has a value that is no %s.",
                     layout->name, has_its_key ? "" : "the stored key ",
                     (has_its_key ? describe_key(audit, 0) : describe_bytes(entry->key)).text,
                     layout->column_names[misfit], type_name(&layout->types[misfit]).text);
    if (!has_its_key)
        TRY(FAULT(audit, "Table %s: the row with %s is stored under another key, %s.", layout->name,
                  describe_key(audit, 0).text, describe_bytes(entry->key).text));
    if (layout->has_syskey && (uint64_t)audit->values[layout->column_count].exact > audit->last_syskey)
        TRY(FAULT(audit, "Table %s: the row with %s has a SYSKEY that was never given out.", layout->name,
                  describe_key(audit, 0).text));
    return audit->request->examine(audit->request->context, audit->values);
}

/* With the key's own parts in audit->made_key. Equal ones are neighbours. */
static int audit_uniqueness(struct audit *audit)
{
    if (!unique_applies(audit->layout, audit->key, audit->values))
        return STATUS_OK;
    if (slice_compare(buffer_slice(&audit->made_key), buffer_slice(&audit->last_unique)) != 0)
        return buffer_set(&audit->last_unique, buffer_slice(&audit->made_key));
    return FAULT(audit, "Table %s: %s is unique, but the row with %s is not the first with %s.",
                 audit->layout->name, audit->layout->keys[audit->key].name, describe_key(audit, 0).text,
                 describe_key(audit, audit->key).text);
}

/* An entry whose row is damaged is passed over: the row has been reported. */
static int audit_entry(struct audit *audit, const struct pinned_entry *entry)
{
    struct slice table_key;
    struct record record;
    int misfit;
    if (!table_key_of(entry->key, entry->value, &table_key))
        return bad_entry(audit, entry->key, "cannot be read");
    int status = pinned_get(audit->txn, audit->pin, table_key, &audit->row, &record);
    if (status == STATUS_END)
        return bad_entry(audit, entry->key, "has no row");
    if (status == -ERR_DAMAGED) {
        diag_forget_error(audit->txn->diag);
        return STATUS_OK;
    }
    TRY(status);
    if (!decode(audit, &record, &misfit) || misfit >= 0)
        return STATUS_OK;
    TRY(make_key(audit, audit->key));
    struct slice own_parts = slice_of(entry->key.data, entry->key.length - table_key.length);
    if (slice_compare(buffer_slice(&audit->made_key), own_parts) != 0)
        return FAULT(audit, "Index %s of %s: the entry %s does not match its row, with %s.",
                     audit->layout->keys[audit->key].name, audit->layout->name,
                     describe_bytes(entry->key).text, describe_key(audit, 0).text);
    audit->good_entries++;
    return audit_uniqueness(audit);
}

/* Passes over an entry whose commit number cannot be read, which has been reported. */
static int next_entry(struct pinned_reader *reader, struct pinned_entry *entry)
{
    for (;;) {
        entry->key.data = NULL;
        int status = pinned_next(reader, entry);
        if (status != -ERR_DAMAGED || entry->key.data == NULL)
            return status;
        diag_forget_error(reader->txn->diag);
    }
}

static int find_in_index(struct audit *audit, const struct pinned_entry *entry)
{
    struct record record;
    int misfit;
    if (!record_of(entry->key, entry->value, entry->commit, &record) || !decode(audit, &record, &misfit) ||
        misfit >= 0)
        return STATUS_OK;
    TRY(make_key(audit, audit->key));
    TRY(buffer_append_slice(&audit->made_key, entry->key));
    TRY(buffer_append_byte(&audit->made_key, 0));
    struct slice past = buffer_slice(&audit->made_key);
    TRY(pinned_seek(&audit->prober, (struct key_range){ slice_of(past.data, past.length - 1), past }, false));
    int status = next_entry(&audit->prober, &(struct pinned_entry){ 0 });
    if (status != STATUS_END)
        return status;
    return FAULT(audit, "Index %s of %s has no entry for the row with %s.",
                 audit->layout->keys[audit->key].name, audit->layout->name, describe_key(audit, 0).text);
}

static int show_progress(struct audit *audit, struct slice key)
{
    double fraction;
    TRY(txn_enter(audit->txn));
    int status = tree_position(&audit->txn->link, audit->reader.tree, key, &fraction);
    link_leave_and_yield(&audit->txn->link);
    TRY(status);
    observer_advance(audit->request->observer, fraction);
    return STATUS_OK;
}

static int each_entry(struct audit *audit, int key,
                      int (*examine)(struct audit *, const struct pinned_entry *))
{
    audit->reader.tree = audit->layout->keys[key].tree;
    TRY(pinned_seek(&audit->reader, (struct key_range){ 0 }, false));
    for (uint64_t count = 1;; count++) {
        struct pinned_entry entry;
        int status = next_entry(&audit->reader, &entry);
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(examine(audit, &entry));
        if (count % ENTRIES_PER_REPORT == 0)
            TRY(show_progress(audit, entry.key));
    }
}

static int audit_tree(struct audit *audit)
{
    TRY_ALLOC(audit->values = calloc((size_t)audit->layout->column_count + 1, sizeof *audit->values));
    TRY(audit_commit_numbers(audit));
    if (audit->key == 0)
        return each_entry(audit, 0, audit_row);
    TRY(each_entry(audit, audit->key, audit_entry));
    return audit->good_entries == audit->request->row_count ? STATUS_OK : each_entry(audit, 0, find_in_index);
}

int audit_index(struct audit_request *request, int key)
{
    const struct layout *layout = request->layout;
    const struct pin *pin = request->snapshot->pins;
    while (pin->table != layout->id)
        pin++;
    struct pinned_reader reader = { .txn = request->txn, .pin = pin, .tree = layout->keys[key].tree };
    struct audit audit = { .request = request,
                           .txn = request->txn,
                           .layout = layout,
                           .key = key,
                           .pin = pin,
                           .reader = reader,
                           .prober = reader };
    int status = audit_tree(&audit);
    free(audit.values);
    buffer_free(&audit.row);
    buffer_free(&audit.made_key);
    buffer_free(&audit.last_unique);
    tree_batch_free(&audit.batch);
    pinned_free(&audit.reader);
    pinned_free(&audit.prober);
    return status;
}

int audit_rows(struct audit_request *request)
{
    request->row_count = 0;
    return audit_index(request, 0);
}
