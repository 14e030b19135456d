/* Images live in the system tree. Numbers in the value are varints:
 *
 *     'R', session (8), table (8), table key -> step, clock, layout,
 *                                               count and numbers of the clock columns, row
 *
 * An image carries its table's layout so that anyone can apply it, with no catalog. The layout cannot change
 * meanwhile: DDL waits for the row's lock, and the lock outlasts the image. */
#include "txn/image.h"

#include <limits.h>

#include "storage/crash_point.h"
#include "txn/latest.h"
#include "txn/moves.h"

enum {
    KEY_PREFIX = sizeof(struct system_key) + sizeof(uint64_t),
    BATCH_BYTES = 64 * 1024
};

static int image_key(struct txn *txn, uint64_t table, struct slice key)
{
    struct system_key prefix;
    TRY(buffer_set(&txn->key, system_key(&prefix, RECORD_ROLLBACK_IMAGE, txn->link.session)));
    TRY(buffer_append_u64(&txn->key, table));
    return buffer_append_slice(&txn->key, key);
}

static int read_base(struct txn *txn, const struct layout *layout, struct slice key, struct buffer *copy,
                     struct record *record)
{
    struct slice saved;
    TRY(buffer_set(&txn->sought_key, key));
    TRY(moves_trace_back(txn, layout->id, &txn->sought_key));
    key = buffer_slice(&txn->sought_key);
    TRY(image_key(txn, layout->id, key));
    int status =
        txn->has_images ? tree_get(&txn->link, TREE_SYSTEM, buffer_slice(&txn->key), &saved) : STATUS_END;
    if (status != STATUS_END)
        return status == STATUS_OK ? STATUS_END : status;
    TRY(latest_get_committed(txn, layout->id, key, record));
    if (held_table_find(txn, layout->id)->redefined_step != 0)
        return diag_error(txn->diag, ERR_UNSUPPORTED,
                          "SET ON ROLLBACK is not supported in a transaction that has altered or indexed %s. "
                          "Commit that first.",
                          layout->name);
    return record_keep(copy, record);
}

int image_read_base(struct txn *txn, const struct layout *layout, struct slice key, struct buffer *copy,
                    struct record *record)
{
    TRY(txn_enter(txn));
    int status = read_base(txn, layout, key, copy, record);
    txn_leave(txn);
    return status;
}

/* The image is due when this step is undone; or, if an earlier step has written the row,
 * when its lock goes. */
static int save(struct txn *txn, const struct layout *layout, const struct image *image)
{
    struct buffer *value = &txn->value;
    uint64_t step = txn->step;
    struct latest_row row;
    int status = latest_get(txn, layout->id, image->key, &row);
    TRY(end_is_ok(status));
    if (status == STATUS_END || row.step != 0)
        TRY(row_lock_step(txn, held_table_find(txn, layout->id), image->key, &step));
    value->length = 0;
    TRY(buffer_append_varint(value, step));
    TRY(buffer_append_varint(value, (uint64_t)image->now));
    TRY(layout_encode(value, layout));
    TRY(buffer_append_varint(value, (uint64_t)image->clock_column_count));
    for (int i = 0; i < image->clock_column_count; i++)
        TRY(buffer_append_varint(value, (uint64_t)image->clock_columns[i]));
    TRY(row_encode(value, layout->types, image->values, layout->column_count));
    TRY(image_key(txn, layout->id, image->key));

    TRY(buffer_set(&txn->last_image, buffer_slice(&txn->key)));
    txn->last_image_step = txn->step;
    txn->has_images = true;
    txn->peer->has_images = true;
    TRY(tree_update_begin(&txn->link));
    return tree_update_end(&txn->link,
                           tree_put(&txn->link, TREE_SYSTEM, buffer_slice(&txn->key), buffer_slice(value)));
}

int image_check_size(struct txn *txn, const struct layout *layout, const struct value *values)
{
    return stage_check_size(&txn->stage, layout, values);
}

int image_save(struct txn *txn, const struct layout *layout, const struct image *image)
{
    TRY(txn_enter(txn));
    int status = save(txn, layout, image);
    crash_point("image.saved");
    txn_leave(txn);
    return status;
}

int image_withdraw(struct txn *txn, uint64_t step)
{
    if (txn->last_image_step < step)
        return STATUS_OK;
    TRY(txn_enter(txn));
    int status = tree_update_begin(&txn->link);
    if (status == STATUS_OK)
        status =
            tree_update_end(&txn->link, tree_delete(&txn->link, TREE_SYSTEM, buffer_slice(&txn->last_image)));
    txn_leave(txn);
    return status;
}

int image_discard(struct txn *txn)
{
    struct system_key low;
    struct system_key high;
    return end_is_ok(
        tree_delete_range(&txn->link, TREE_SYSTEM, system_key(&low, RECORD_ROLLBACK_IMAGE, txn->link.session),
                          system_key(&high, RECORD_ROLLBACK_IMAGE, txn->link.session + 1), INT_MAX));
}

struct image_work {
    struct txn *txn;
    uint64_t step;
    struct tree_batch batch;
    struct stage stage;
    struct arena arena;
    struct buffer old;
    struct buffer low;
};

static bool is_due(const struct image_work *work, struct slice *value)
{
    uint64_t step;
    return !take_varint(value, &step) || step >= work->step;
}

/* A value that would leave its type's range stays as it is. */
static void move_on(struct image_work *work, const struct type *type, struct value *value, int64_t held_for)
{
    struct type exact = type_of(type->kind);
    struct value moved = value_exact(value->exact + held_for);
    struct diag ignored;
    diag_clear(&ignored);
    if (!value->is_null && held_for > 0 &&
        value_convert(&ignored, &work->arena, CONVERT_ASSIGN, &exact, type, &moved) == STATUS_OK)
        *value = moved;
}

static int read_values(struct image_work *work, const struct layout *layout, struct record record,
                       int64_t held_for, struct value *values)
{
    uint64_t count;
    uint64_t column;
    if (!take_varint(&record.row, &count))
        return txn_damaged(work->txn);
    struct slice columns = record.row;
    for (uint64_t i = 0; i < count; i++) {
        if (!take_varint(&record.row, &column) || column >= (uint64_t)layout->column_count)
            return txn_damaged(work->txn);
    }
    TRY(layout_read_all(layout, work->txn->diag, &record, values));
    for (uint64_t i = 0; i < count && take_varint(&columns, &column); i++)
        move_on(work, &layout->types[column], &values[column], held_for);
    return STATUS_OK;
}

static int stage_image(struct image_work *work, struct slice key, struct slice value)
{
    struct txn *txn = work->txn;
    uint64_t clock;
    struct layout layout;
    if (key.length <= KEY_PREFIX || !take_varint(&value, &clock))
        return txn_damaged(txn);
    arena_reset(&work->arena);
    TRY(layout_decode(&value, &work->arena, txn->diag, &layout));
    struct value *values = ARENA_ARRAY(&work->arena, struct value, layout.column_count + 1);
    TRY_ALLOC(values);
    struct record image = { .key = slice_from(key, KEY_PREFIX), .row = value };
    TRY(read_values(work, &layout, image, clock_utc() - (int64_t)clock, values));

    struct record old;
    TRY(latest_get_committed(txn, layout.id, image.key, &old));
    TRY(record_keep(&work->old, &old));
    return stage_update(&work->stage, 1, &layout, &old, values);
}

static int delete_batch(struct txn *txn, void *context)
{
    const struct image_work *work = context;
    for (int i = 0; i < work->batch.count; i++) {
        struct tree_entry entry = work->batch.entries[i];
        if (is_due(work, &entry.value))
            TRY(tree_delete(&txn->link, TREE_SYSTEM, entry.key));
    }
    return STATUS_OK;
}

/* Each image goes in the same update that applies it. */
static int apply_batch(struct image_work *work)
{
    bool any_is_due = false;
    stage_start_afresh(&work->stage);
    for (int i = 0; i < work->batch.count; i++) {
        struct tree_entry entry = work->batch.entries[i];
        if (is_due(work, &entry.value)) {
            any_is_due = true;
            TRY(end_is_ok(stage_image(work, entry.key, entry.value)));
        }
    }
    struct commit commit = { .writes = work->stage.writes, .also = delete_batch, .context = work };
    return any_is_due ? apply_commit(work->txn, &commit) : STATUS_OK;
}

static int apply_range(struct image_work *work, struct slice low, struct slice high)
{
    TRY(buffer_set(&work->low, low));
    while (!work->batch.is_last) {
        struct tree_request request = { TREE_SYSTEM, buffer_slice(&work->low), high, false, BATCH_BYTES };
        TRY(tree_read(&work->txn->link, &request, &work->batch));
        if (work->batch.count == 0)
            break;
        TRY(apply_batch(work));
        TRY(buffer_set(&work->low, work->batch.entries[work->batch.count - 1].key));
        TRY(buffer_append_byte(&work->low, 0));
    }
    return STATUS_OK;
}

/* Applies the images that are due when this step is undone. */
int image_apply(struct txn *txn, uint64_t session, uint64_t step)
{
    struct system_key low;
    struct system_key high;
    struct image_work work = { .txn = txn,
                               .step = step,
                               .stage = { .diag = txn->diag, .budget = txn->budget } };
    int status =
        apply_range(&work, system_key(&low, RECORD_ROLLBACK_IMAGE, session),
                    system_key(&high, RECORD_ROLLBACK_IMAGE, session == 0 ? UINT64_MAX : session + 1));
    tree_batch_free(&work.batch);
    stage_free(&work.stage);
    arena_free(&work.arena);
    buffer_free(&work.old);
    buffer_free(&work.low);
    return status;
}
