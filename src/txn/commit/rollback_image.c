/* Saving rollback images, and applying them. Images live in the system tree. Numbers in the value are
 * varints:
 *
 *     'R', session (8), table (8), table key -> step, clock, layout,
 *                                               count of clock columns + 65,536 * count of reason patterns,
 *                                               each clock column, each pattern's column and counted text,
 * row
 *
 * An image carries its table's layout so that anyone can apply it, with no catalog. The layout cannot change
 * meanwhile: DDL waits for the row's lock, and the lock outlasts the image. */
#include "txn/commit/rollback_image.h"

#include <string.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/diag.h"
#include "base/utf8.h"
#include "storage/os/crash_point.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/commit/commit.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/key_moves.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"
#include "value/value.h"

enum {
    KEY_PREFIX = sizeof(struct system_key) + sizeof(uint64_t),
    BATCH_BYTES = 64 * 1024,
    MANY_IMAGES = 1000,
    PATTERN_COUNT_UNIT = 65536
};

static int image_key(struct rollback_images *images, uint64_t table, struct slice key)
{
    struct system_key prefix;
    TRY(buffer_set(&images->backend->key,
                   system_key(&prefix, RECORD_ROLLBACK_IMAGE, images->backend->store.session)));
    TRY(buffer_append_u64(&images->backend->key, table));
    return buffer_append_slice(&images->backend->key, key);
}

static int read_base(struct rollback_images *images, const struct layout *layout, struct slice key,
                     struct buffer *copy, struct record *record)
{
    struct slice saved;
    TRY(buffer_set(&images->base_key, key));
    TRY(moves_trace_back(images->stage, layout->id, &images->base_key));
    key = buffer_slice(&images->base_key);
    TRY(image_key(images, layout->id, key));
    int status = images->has_images ? tree_get(&images->backend->store, TREE_SYSTEM,
                                               buffer_slice(&images->backend->key), &saved)
                                    : STATUS_END;
    if (status != STATUS_END)
        return status == STATUS_OK ? STATUS_END : status;
    TRY(latest_get_committed(images->stage, layout->id, key, record));
    if (held_table_find(images->locker, layout->id)->redefined_step != 0)
        return diag_error(images->backend->diag, ERR_UNSUPPORTED,
                          "SET ON ROLLBACK is not supported in a transaction that has altered or indexed %s. "
                          "Commit that first.",
                          layout->name);
    return record_keep(copy, record);
}

int image_read_base(struct rollback_images *images, const struct layout *layout, struct slice key,
                    struct buffer *copy, struct record *record)
{
    TRY(backend_latch(images->backend));
    int status = read_base(images, layout, key, copy, record);
    backend_unlatch(images->backend);
    return status;
}

static int note_saved(struct rollback_images *images, struct slice key)
{
    if (images->saved == NULL)
        TRY_ALLOC(images->saved = write_set_create(images->backend->diag, images->backend->budget));
    if (images->saved->trees == NULL)
        TRY_ALLOC(write_set_add_tree(images->saved, TREE_SYSTEM));
    images->saved->last_order++;
    return write_set_put(images->saved, images->saved->trees, &(struct write_entry){ .key = key, .step = 1 });
}

/* The image is due when this step is undone; or, if an earlier step has written the row,
 * when its lock goes. */
static int save(struct rollback_images *images, const struct layout *layout, const struct image *image)
{
    struct buffer *value = &images->backend->value;
    uint64_t step = images->backend->step;
    struct latest_row row;
    int status = latest_get(images->stage, layout->id, image->key, &row);
    TRY(end_is_ok(status));
    if (status == STATUS_END || row.step != 0)
        TRY(row_lock_step(images->locker, held_table_find(images->locker, layout->id), image->key, &step));
    value->length = 0;
    TRY(buffer_append_varint(value, step));
    TRY(buffer_append_varint(value, (uint64_t)image->now));
    TRY(layout_encode(value, layout));
    TRY(buffer_append_varint(value, (uint64_t)image->clock_column_count +
                                        (uint64_t)image->pattern_count * PATTERN_COUNT_UNIT));
    for (int i = 0; i < image->clock_column_count; i++)
        TRY(buffer_append_varint(value, (uint64_t)image->clock_columns[i]));
    for (int i = 0; i < image->pattern_count; i++) {
        TRY(buffer_append_varint(value, (uint64_t)image->patterns[i].column));
        TRY(buffer_append_counted(value, image->patterns[i].text));
    }
    TRY(layout_append_row(value, layout, image->values));
    TRY(image_key(images, layout->id, image->key));
    images->last_image_step = images->backend->step;
    images->has_images = true;
    images->backend->state->has_images = true;
    return backend_write(images->backend,
                         batch_put(&images->backend->batch, TREE_SYSTEM, buffer_slice(&images->backend->key),
                                   buffer_slice(value)));
}

int image_check_size(struct rollback_images *images, const struct layout *layout, const struct value *values)
{
    return stage_check_size(images->stage, layout, values);
}

int image_save(struct rollback_images *images, const struct layout *layout, const struct image *image)
{
    TRY(image_key(images, layout->id, image->key));
    TRY(buffer_set(&images->last_image, buffer_slice(&images->backend->key)));
    TRY(note_saved(images, buffer_slice(&images->last_image)));
    TRY(backend_latch(images->backend));
    int status = save(images, layout, image);
    crash_point("image.saved");
    if (images->backend->store.is_replica) /* it must outlive this node */
        images->backend->owed_commit = counter_last(&images->backend->store, COUNTER_COMMIT);
    backend_unlatch(images->backend);
    if (images->backend->store.merge_debt != 0)
        store_maintain(&images->backend->store);
    return status;
}

int image_withdraw(struct rollback_images *images, uint64_t step)
{
    if (images->last_image_step < step)
        return STATUS_OK;
    TRY(backend_latch(images->backend));
    int status = backend_write(images->backend, batch_delete(&images->backend->batch, TREE_SYSTEM,
                                                             buffer_slice(&images->last_image)));
    backend_unlatch(images->backend);
    return status;
}

static int delete_image(void *batch, const struct write_entry *entry)
{
    return batch_delete(batch, TREE_SYSTEM, entry->key);
}

int image_discard(struct rollback_images *images, struct write_batch *batch)
{
    return images->has_images ? write_set_each(images->saved, images->saved->trees, delete_image, batch)
                              : STATUS_OK;
}

struct image_work {
    struct rollback_images *images;
    uint64_t step;
    const char *reason;
    struct tree_batch batch;
    struct stage staged;
    struct arena arena;
    struct buffer old;
    struct buffer low;
};

static bool is_due(const struct image_work *work, struct slice *value)
{
    uint64_t step;
    return !take_varint(value, &step) || step >= work->step;
}

/* A value that would leave its type's range, or that an index could not be computed from, stays as it is. */
static void move_on(struct image_work *work, const struct layout *layout, int column, struct value *values,
                    int64_t held_for)
{
    struct diag *diag = work->images->backend->diag;
    bool had_failed = diag_failed(diag);
    struct type exact = type_of(layout->types[column].kind);
    struct value before = values[column];
    if (before.is_null || held_for <= 0)
        return;
    values[column].exact += held_for;
    if (value_convert(diag, &work->arena, CONVERT_ASSIGN, &exact, &layout->types[column], &values[column]) ==
            STATUS_OK &&
        stage_check_size(&work->staged, layout, values) == STATUS_OK)
        return;
    values[column] = before;
    if (!had_failed)
        diag_forget_error(diag);
}

/* As much of the reason goes in as the limits of a key and a row allow. */
static int put_reason(struct image_work *work, const struct layout *layout, struct reason_pattern pattern,
                      struct value *values)
{
    struct diag *diag = work->images->backend->diag;
    bool had_failed = diag_failed(diag);
    struct value without = values[pattern.column];
    for (size_t length = strlen(work->reason); length > 0; length /= 2) {
        struct slice reason = slice_of(work->reason, utf8_valid_prefix(work->reason, length));
        int status = reason_fill(diag, &work->arena, pattern.text, reason, &layout->types[pattern.column],
                                 &values[pattern.column]);
        if (status == STATUS_OK)
            status = stage_check_size(&work->staged, layout, values);
        if (status == STATUS_OK || status == STATUS_NO_MEMORY)
            return status;
        if (!had_failed)
            diag_forget_error(diag);
    }
    values[pattern.column] = without;
    return STATUS_OK;
}

/* A clock column has no text. */
static bool take_late_column(struct slice *in, const struct layout *layout, bool has_text,
                             struct reason_pattern *late)
{
    uint64_t column;
    if (!take_varint(in, &column) || column >= (uint64_t)layout->column_count)
        return false;
    late->column = (int)column;
    return !has_text || (type_is_text(&layout->types[column]) && take_counted(in, &late->text));
}

static int read_values(struct image_work *work, const struct layout *layout, struct record record,
                       int64_t held_for, struct value *values)
{
    uint64_t counts;
    struct reason_pattern late = { 0 };
    if (!take_varint(&record.row, &counts))
        return backend_damaged(work->images->backend);
    uint64_t clocks = counts % PATTERN_COUNT_UNIT;
    uint64_t count = clocks + counts / PATTERN_COUNT_UNIT;
    struct slice columns = record.row;
    for (uint64_t i = 0; i < count; i++) {
        if (!take_late_column(&record.row, layout, i >= clocks, &late))
            return backend_damaged(work->images->backend);
    }
    TRY(layout_read_all(layout, work->images->backend->diag, &record, values));
    for (uint64_t i = 0; i < count && take_late_column(&columns, layout, i >= clocks, &late); i++) {
        if (i < clocks)
            move_on(work, layout, late.column, values, held_for);
        else
            TRY(put_reason(work, layout, late, values));
    }
    return STATUS_OK;
}

static int stage_image(struct image_work *work, struct slice key, struct slice value)
{
    struct rollback_images *images = work->images;
    uint64_t clock;
    struct layout layout;
    if (key.length <= KEY_PREFIX || !take_varint(&value, &clock))
        return backend_damaged(images->backend);
    arena_reset(&work->arena);
    TRY(layout_decode(&value, &work->arena, images->backend->diag, &layout));
    struct value *values = ARENA_ARRAY(&work->arena, struct value, layout.column_count + 1);
    TRY_ALLOC(values);
    struct record image = { .key = slice_from(key, KEY_PREFIX), .row = value };
    TRY(read_values(work, &layout, image, clock_utc() - (int64_t)clock, values));

    struct record old;
    TRY(latest_get_committed(images->stage, layout.id, image.key, &old));
    TRY(record_keep(&work->old, &old));
    return stage_update(&work->staged, 1, &layout, &old, values);
}

/* Each image is deleted by the commit that applies it. */
static int stage_batch(struct image_work *work, bool *any_is_due)
{
    for (int i = 0; i < work->batch.count; i++) {
        struct tree_entry entry = work->batch.entries[i];
        if (entry.value.data != NULL && is_due(work, &entry.value)) {
            *any_is_due = true;
            TRY(end_is_ok(stage_image(work, entry.key, entry.value)));
            TRY(batch_delete(&work->images->backend->batch, TREE_SYSTEM, entry.key));
        }
    }
    return STATUS_OK;
}

static int commit_staged(struct image_work *work)
{
    struct committer *committer = work->images->committer;
    struct commit commit = { .writes = work->staged.writes, .batch = &committer->backend->batch };
    TRY(commit_build(committer, &commit));
    TRY(commit_number(committer, &commit));
    return commit_write(committer, &commit);
}

static int apply_batch(struct image_work *work)
{
    bool any_is_due = false;
    stage_start_afresh(&work->staged);
    int status = stage_batch(work, &any_is_due);
    if (status == STATUS_OK && any_is_due)
        status = commit_staged(work);
    batch_clear(&work->images->backend->batch);
    return status;
}

static int apply_range(struct image_work *work, struct slice low, struct slice high)
{
    struct backend *backend = work->images->backend;
    TRY(buffer_set(&work->low, low));
    while (!work->batch.is_last) {
        struct tree_request request = { TREE_SYSTEM, buffer_slice(&work->low), high, false, BATCH_BYTES,
                                        LATEST };
        if (!backend_latch_to_release(backend))
            return diag_error(backend->diag, ERR_LOCK_TIMEOUT, "The database in %s is locked.",
                              store_directory(&backend->store));
        int status = tree_read(&backend->store, &request, &work->batch);
        if (status == STATUS_OK)
            status = apply_batch(work);
        backend_unlatch(backend);
        if (status != STATUS_OK || work->batch.count == 0)
            return status;
        TRY(buffer_set(&work->low, work->batch.entries[work->batch.count - 1].key));
        TRY(buffer_append_byte(&work->low, 0));
    }
    return STATUS_OK;
}

int image_apply(struct rollback_images *images, uint64_t session, uint64_t step, const char *reason)
{
    struct system_key low;
    struct system_key high;
    struct image_work work = {
        .images = images, .step = step, .reason = reason, .staged = { .backend = images->backend }
    };
    int status =
        apply_range(&work, system_key(&low, RECORD_ROLLBACK_IMAGE, session),
                    system_key(&high, RECORD_ROLLBACK_IMAGE, session == 0 ? UINT64_MAX : session + 1));
    tree_batch_free(&work.batch);
    stage_free(&work.staged);
    arena_free(&work.arena);
    buffer_free(&work.old);
    buffer_free(&work.low);
    return status;
}

void image_apply_if_many(struct rollback_images *images, uint64_t step, const char *reason)
{
    struct backend *backend = images->backend;
    bool had_failed = diag_failed(backend->diag);
    if (images->has_images && images->saved->last_order > MANY_IMAGES &&
        image_apply(images, backend->store.session, step, reason) != STATUS_OK && !had_failed)
        diag_forget_error(backend->diag);
}

void images_forget(struct rollback_images *images)
{
    images->has_images = false;
    if (images->saved != NULL && images->saved->trees != NULL)
        write_set_clear(images->saved);
}

void images_free(struct rollback_images *images)
{
    write_set_release(images->saved);
    buffer_free(&images->last_image);
    buffer_free(&images->base_key);
}
