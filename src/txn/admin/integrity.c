/* Checking a table's rows and indexes against each other. An index is read first, and each entry held
 * against its row. Entries that pass belong to different rows, so only if they are fewer than the rows are
 * the rows looked up in the index, to name those that it lacks. */
#include "txn/admin/integrity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/observer.h"
#include "base/utf8.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/index_key.h"
#include "value/value.h"

enum {
    ENTRIES_PER_REPORT = 4096,
    RAW_BATCH_BYTES = 64 * 1024,
    SHOWN_KEY_BYTES = 40
};

struct checker {
    struct integrity_request *request;
    struct backend *backend;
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
    struct version_reader reader;
    struct version_reader prober;
};

#define FAULT(checker, ...) report(checker, diag_error((checker)->backend->diag, ERR_DAMAGED, __VA_ARGS__))

static int report(struct checker *checker, int status)
{
    const char *index = checker->key == 0 ? NULL : checker->layout->keys[checker->key].stored_name;
    return observer_absorb(
        checker->request->observer,
        diag_about(checker->backend->diag, status, &checker->layout->stored_name, NULL, index));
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

static struct key_description describe_key(const struct checker *checker, int key)
{
    return layout_describe_key(checker->layout, checker->backend->diag, key, checker->values);
}

static int bad_entry(struct checker *checker, struct slice key, const char *complaint)
{
    if (checker->key == 0)
        return FAULT(checker, "Table %s: the row with the stored key %s %s.", checker->layout->name,
                     describe_bytes(key).text, complaint);
    return FAULT(checker, "Index %s of %s: the entry %s %s.", checker->layout->keys[checker->key].name,
                 checker->layout->name, describe_bytes(key).text, complaint);
}

/* No snapshot shows an entry whose commit number is wrong,
 * so these are looked for in the tree as it is now. */
static int check_commit_numbers(struct checker *checker)
{
    struct backend *backend = checker->backend;
    struct tree_batch *batch = &checker->batch;
    struct tree_request request = { .tree = checker->layout->keys[checker->key].tree,
                                    .bytes = RAW_BATCH_BYTES,
                                    .as_of = LATEST };
    for (;; request.low = buffer_slice(&checker->made_key)) {
        TRY(store_check_cancel(&backend->store));
        TRY(backend_latch(backend));
        int status = tree_read(&backend->store, &request, batch);
        uint64_t last_commit = counter_last(&backend->store, COUNTER_COMMIT);
        checker->last_syskey = counter_last(&backend->store, COUNTER_SYSKEY);
        store_unlatch(&backend->store);
        TRY(status);
        for (struct tree_entry *entry = batch->entries;
             entry != NULL && entry < batch->entries + batch->count; entry++) {
            uint64_t commit;
            if (entry->value.data != NULL && (!stored_split(&entry->value, &commit) || commit > last_commit))
                TRY(bad_entry(checker, entry->key, "was written by no commit"));
        }
        if (batch->is_last || batch->entries == NULL)
            return STATUS_OK;
        TRY(buffer_set(&checker->made_key, batch->entries[batch->count - 1].key));
        TRY(buffer_append_byte(&checker->made_key, 0));
    }
}

static bool value_fits(const struct type *type, const struct value *value)
{
    if (value->is_null || type_is_binary(type))
        return true;
    if (type->kind == TYPE_UUID)
        return value->bytes.length == UUID_SIZE;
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

/* Fills checker->values. *misfit is the first column whose value is not of its type, or -1. */
static bool decode(struct checker *checker, const struct record *record, int *misfit)
{
    const struct layout *layout = checker->layout;
    if (layout_read_all(layout, checker->backend->diag, record, checker->values) != STATUS_OK) {
        diag_forget_error(checker->backend->diag);
        return false;
    }
    *misfit = -1;
    for (int column = layout->column_count; column-- > 0;) {
        if (!value_fits(&layout->types[column], &checker->values[column])) {
            checker->values[column] = value_null();
            *misfit = column;
        }
    }
    return true;
}

static int make_key(struct checker *checker, int key)
{
    return index_key_make(checker->backend, &checker->made_key, checker->layout, key, checker->values);
}

static int check_row(struct checker *checker, const struct version_entry *entry)
{
    const struct layout *layout = checker->layout;
    struct record record;
    int misfit;
    checker->request->row_count++;
    if (!record_of(entry->key, entry->value, entry->commit, &record) || !decode(checker, &record, &misfit))
        return bad_entry(checker, entry->key, "cannot be read");
    TRY(make_key(checker, 0));
    bool has_its_key = slice_equal(buffer_slice(&checker->made_key), entry->key);
    if (misfit >= 0)
        return FAULT(checker, "Table %s: in the row with %s%s, column %s has a value that is no %s.",
                     layout->name, has_its_key ? "" : "the stored key ",
                     (has_its_key ? describe_key(checker, 0) : describe_bytes(entry->key)).text,
                     layout->column_names[misfit], type_name(&layout->types[misfit]).text);
    if (!has_its_key)
        TRY(FAULT(checker, "Table %s: the row with %s is stored under another key, %s.", layout->name,
                  describe_key(checker, 0).text, describe_bytes(entry->key).text));
    if (layout->has_syskey && (uint64_t)checker->values[layout->column_count].exact > checker->last_syskey)
        TRY(FAULT(checker, "Table %s: the row with %s has a SYSKEY that was never given out.", layout->name,
                  describe_key(checker, 0).text));
    return checker->request->examine(checker->request->context, checker->values);
}

/* Equal keys are neighbours. */
static int check_uniqueness(struct checker *checker)
{
    TRY(index_key_make_unique(checker->backend, &checker->made_key, checker->layout, checker->key,
                              checker->values));
    if (checker->made_key.length == 0)
        return STATUS_OK;
    if (!slice_equal(buffer_slice(&checker->made_key), buffer_slice(&checker->last_unique)))
        return buffer_set(&checker->last_unique, buffer_slice(&checker->made_key));
    return FAULT(checker, "Table %s: %s is unique, but the row with %s is not the first with %s.",
                 checker->layout->name, checker->layout->keys[checker->key].name,
                 describe_key(checker, 0).text, describe_key(checker, checker->key).text);
}

/* An entry whose row is damaged is passed over: the row has been reported. */
static int check_entry(struct checker *checker, const struct version_entry *entry)
{
    struct slice table_key;
    struct record record;
    int misfit;
    if (!table_key_of(entry->key, entry->value, &table_key))
        return bad_entry(checker, entry->key, "cannot be read");
    int status = version_get(checker->backend, checker->pin, table_key, &checker->row, &record);
    if (status == STATUS_END)
        return bad_entry(checker, entry->key, "has no row");
    if (status == -ERR_DAMAGED) {
        diag_forget_error(checker->backend->diag);
        return STATUS_OK;
    }
    TRY(status);
    if (!decode(checker, &record, &misfit) || misfit >= 0)
        return STATUS_OK;
    TRY(make_key(checker, checker->key));
    struct slice own_parts = slice_of(entry->key.data, entry->key.length - table_key.length);
    if (!slice_equal(buffer_slice(&checker->made_key), own_parts))
        return FAULT(checker, "Index %s of %s: the entry %s does not match its row, with %s.",
                     checker->layout->keys[checker->key].name, checker->layout->name,
                     describe_bytes(entry->key).text, describe_key(checker, 0).text);
    checker->good_entries++;
    return check_uniqueness(checker);
}

/* Passes over an entry whose commit number cannot be read, which has been reported. */
static int next_entry(struct version_reader *reader, struct version_entry *entry)
{
    for (;;) {
        entry->key.data = NULL;
        int status = version_next(reader, entry);
        if (status != -ERR_DAMAGED || entry->key.data == NULL)
            return status;
        diag_forget_error(reader->backend->diag);
    }
}

static int find_in_index(struct checker *checker, const struct version_entry *entry)
{
    struct record record;
    int misfit;
    if (!record_of(entry->key, entry->value, entry->commit, &record) || !decode(checker, &record, &misfit) ||
        misfit >= 0)
        return STATUS_OK;
    TRY(make_key(checker, checker->key));
    if (checker->made_key.length == 0)
        return STATUS_OK;
    TRY(buffer_append_slice(&checker->made_key, entry->key));
    TRY(buffer_append_byte(&checker->made_key, 0));
    struct slice past = buffer_slice(&checker->made_key);
    TRY(version_seek(&checker->prober, (struct key_range){ slice_of(past.data, past.length - 1), past },
                     false));
    int status = next_entry(&checker->prober, &(struct version_entry){ 0 });
    if (status != STATUS_END)
        return status;
    return FAULT(checker, "Index %s of %s has no entry for the row with %s.",
                 checker->layout->keys[checker->key].name, checker->layout->name,
                 describe_key(checker, 0).text);
}

static int show_progress(struct checker *checker, struct slice key)
{
    double fraction;
    TRY(backend_latch(checker->backend));
    int status = tree_position(&checker->backend->store, checker->reader.tree, key, &fraction);
    store_unlatch(&checker->backend->store);
    TRY(status);
    observer_advance(checker->request->observer, fraction);
    return STATUS_OK;
}

static int each_entry(struct checker *checker, int key,
                      int (*examine)(struct checker *, const struct version_entry *))
{
    checker->reader.tree = checker->layout->keys[key].tree;
    TRY(version_seek(&checker->reader, (struct key_range){ 0 }, false));
    for (uint64_t count = 1;; count++) {
        struct version_entry entry;
        int status = next_entry(&checker->reader, &entry);
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(examine(checker, &entry));
        if (count % ENTRIES_PER_REPORT == 0)
            TRY(show_progress(checker, entry.key));
    }
}

static int check_tree(struct checker *checker)
{
    TRY_ALLOC(checker->values = calloc((size_t)checker->layout->column_count + 1, sizeof *checker->values));
    TRY(check_commit_numbers(checker));
    if (checker->key == 0)
        return each_entry(checker, 0, check_row);
    TRY(each_entry(checker, checker->key, check_entry));
    return checker->good_entries == checker->request->row_count ? STATUS_OK
                                                                : each_entry(checker, 0, find_in_index);
}

int integrity_check_index(struct integrity_request *request, int key)
{
    const struct layout *layout = request->layout;
    const struct pin *pin = request->snapshot->pins;
    while (pin->table != layout->id)
        pin++;
    struct version_reader reader = { .backend = request->backend,
                                     .pin = pin,
                                     .tree = layout->keys[key].tree };
    struct checker checker = { .request = request,
                               .backend = request->backend,
                               .layout = layout,
                               .key = key,
                               .pin = pin,
                               .reader = reader,
                               .prober = reader };
    int status = check_tree(&checker);
    free(checker.values);
    buffer_free(&checker.row);
    buffer_free(&checker.made_key);
    buffer_free(&checker.last_unique);
    tree_batch_free(&checker.batch);
    version_free(&checker.reader);
    version_free(&checker.prober);
    return status;
}

int integrity_check_rows(struct integrity_request *request)
{
    request->row_count = 0;
    return integrity_check_index(request, 0);
}
