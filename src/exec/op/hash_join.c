/* The hash join: inner, left or full. The inner side is read into a map when the first outer row has come,
 * and again when an outer row finds the map stale. With no keys all its rows are under the empty key, which
 * makes this a nested loop over a copy. Outer rows keep their order, and so do the matches of each, also when
 * the map is on disk. */
#include <limits.h>

#include "exec/expr/equal_key.h"
#include "exec/expr/eval.h"
#include "exec/run/cache_stamp.h"
#include "exec/run/operator.h"
#include "exec/spill/row_map.h"
#include "exec/spill/slot_codec.h"

enum phase {
    PHASE_NEXT_OUTER,
    PHASE_MATCHING,
    PHASE_UNMATCHED_INNER, /* of a full join, after the last outer row */
};

struct hash_join {
    struct op op;
    struct op *inner;
    struct slot_codec codec;
    struct row_map rows; /* in a full join, each is followed by its number */
    struct buffer key;
    struct buffer matched; /* in a full join, a bit for each inner row */
    size_t held;
    struct cache_stamp stamp;
    enum phase phase;
    bool can_match;
    bool has_matched;
};

static bool is_full(const struct hash_join *self)
{
    return self->op.plan->join.kind == JOIN_FULL;
}

static int hash_join_create(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    row_map_init(&self->rows, op->run, false);
    TRY(slot_codec_create(&self->codec, op->run, op->plan->join.inner_slots));
    return op_build(op->run, op->plan->join.inner, &self->inner);
}

static int hash_join_open(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    if (op->plan->join.dependence.on_outer_row || is_full(self))
        self->stamp = (struct cache_stamp){ 0 };
    self->phase = PHASE_NEXT_OUTER;
    return op_open(op->input);
}

/* Leaves one side's key in self->key. STATUS_END if it can match nothing. */
static int build_key(struct hash_join *self, bool is_inner)
{
    struct op *op = &self->op;
    self->key.length = 0;
    arena_reset(&op->scratch);
    for (int i = 0; i < op->plan->join.key_count; i++) {
        const struct hash_key *key = &op->plan->join.keys[i];
        const struct expr *expr = is_inner ? key->inner : key->outer;
        struct value value;
        TRY(eval(op->run, &op->scratch, expr, &value));
        TRY(equal_key_append(&self->key, &expr->type, &value, &key->inner->type));
    }
    return STATUS_OK;
}

static int number_row(struct hash_join *self, struct slice *row)
{
    if (self->rows.count % CHAR_BIT == 0) {
        TRY(buffer_append_byte(&self->matched, 0));
        (void)budget_hold(self->op.run->budget, &self->held, self->matched.capacity);
    }
    TRY(buffer_append_u64(&self->codec.bytes, self->rows.count));
    *row = buffer_slice(&self->codec.bytes);
    return STATUS_OK;
}

static uint64_t take_number(struct slice *row)
{
    row->length -= sizeof(uint64_t);
    return get_u64(row->data + row->length);
}

static int add_inner_row(struct hash_join *self)
{
    int status = build_key(self, true);
    if (status != STATUS_OK && (status != STATUS_END || !is_full(self)))
        return end_is_ok(status);

    /* A full join keeps the rows that cannot match under the empty key, which no probe with keys has. */
    if (status == STATUS_END)
        self->key.length = 0;
    struct slice row;
    TRY(slot_codec_encode(&self->codec, &row));
    if (is_full(self))
        TRY(number_row(self, &row));
    return row_map_add(&self->rows, buffer_slice(&self->key), row);
}

static void hash_join_close(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    self->stamp = (struct cache_stamp){ 0 };
    row_map_clear(&self->rows);
    buffer_free(&self->matched);
    (void)budget_hold(op->run->budget, &self->held, 0);
}

static int refresh_rows(struct hash_join *self)
{
    struct run *run = self->op.run;

    /* A full join has no stream, and must not forget which rows have matched. */
    if (is_full(self) ? self->stamp.is_set
                      : cache_stamp_is_current(&self->stamp, run, self->op.plan->join.dependence))
        return STATUS_OK;
    hash_join_close(&self->op);
    TRY(op_open(self->inner));
    int status;
    while ((status = op_next(self->inner)) == STATUS_OK)
        TRY(add_inner_row(self));
    TRY(end_is_ok(status));
    TRY(row_map_finish(&self->rows));
    self->stamp = cache_stamp_now(run);
    return STATUS_OK;
}

static int begin_outer_row(struct hash_join *self)
{
    int status = op_next(self->op.input);
    if (status == STATUS_END && is_full(self)) {
        TRY(refresh_rows(self));
        row_map_seek_all(&self->rows);
        self->phase = PHASE_UNMATCHED_INNER;
        return STATUS_OK;
    }
    TRY(status);
    TRY(refresh_rows(self));
    status = self->rows.count == 0 ? STATUS_END : build_key(self, false);
    TRY(end_is_ok(status));
    self->can_match = status == STATUS_OK;
    if (self->can_match)
        row_map_seek(&self->rows, buffer_slice(&self->key));
    self->has_matched = false;
    self->phase = PHASE_MATCHING;
    return STATUS_OK;
}

static int find_match(struct hash_join *self)
{
    uint64_t number = 0;
    for (bool holds = false; !holds;) {
        struct slice row;
        TRY(row_map_next(&self->rows, &row));
        TRY(run_tick(self->op.run));
        number = is_full(self) ? take_number(&row) : 0;
        TRY(slot_codec_decode(&self->codec, row));
        TRY(op_test(&self->op, &holds));
    }
    if (is_full(self))
        ((unsigned char *)self->matched.data)[number / CHAR_BIT] |= 1U << number % CHAR_BIT;
    self->has_matched = true;
    return STATUS_OK;
}

/* STATUS_END when the outer row has given all that it will. */
static int next_match(struct hash_join *self)
{
    int status = self->can_match ? find_match(self) : STATUS_END;
    if (status != STATUS_END)
        return status;
    self->phase = PHASE_NEXT_OUTER;
    if (self->has_matched || self->op.plan->join.kind == JOIN_INNER)
        return STATUS_END;
    run_set_null(self->op.run, self->op.plan->join.inner_slots);
    return STATUS_OK;
}

static int next_unmatched(struct hash_join *self)
{
    for (;;) {
        struct slice row;
        TRY(run_tick(self->op.run));
        TRY(row_map_next(&self->rows, &row));
        uint64_t number = take_number(&row);
        if (((unsigned char)self->matched.data[number / CHAR_BIT] >> number % CHAR_BIT & 1U) == 0) {
            run_set_null(self->op.run, self->op.plan->join.outer_slots);
            return slot_codec_decode(&self->codec, row);
        }
    }
}

static int hash_join_next(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    for (;;) {
        if (self->phase == PHASE_NEXT_OUTER)
            TRY(begin_outer_row(self));
        if (self->phase == PHASE_UNMATCHED_INNER)
            return next_unmatched(self);
        int status = next_match(self);
        if (status != STATUS_END)
            return status;
    }
}

static int hash_join_redo(struct op *op, enum redo when)
{
    (void)when;
    ((struct hash_join *)op)->phase = PHASE_NEXT_OUTER;
    return STATUS_OK;
}

static void hash_join_destroy(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    row_map_free(&self->rows);
    slot_codec_free(&self->codec);
    buffer_free(&self->key);
}

const struct op_class hash_join_class = {
    .size = sizeof(struct hash_join),
    .create = hash_join_create,
    .open = hash_join_open,
    .next = hash_join_next,
    .redo = hash_join_redo,
    .close = hash_join_close,
    .destroy = hash_join_destroy,
};
