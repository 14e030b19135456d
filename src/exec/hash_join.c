/* The hash join: inner, left or full. The inner side is read into a table when the first outer row has come,
 * and again when an outer row finds the table stale. With no keys all its rows are in one chain, which makes
 * this a nested loop over a copy. Outer rows keep their order, and so do the matches of each. */
#include "exec/equal_key.h"
#include "exec/freshness.h"
#include "exec/hash_table.h"
#include "exec/operator.h"
#include "exec/packer.h"

struct inner_row {
    struct inner_row *next;
    struct slice bytes;
    bool has_matched;
};

/* The rows of one key. The first lies in the entry, since most keys have only one. */
struct chain {
    struct inner_row first;
    struct inner_row *last;
};

enum phase {
    PHASE_NEXT_OUTER,
    PHASE_MATCHING,
    PHASE_UNMATCHED_INNER, /* of a full join, after the last outer row */
    PHASE_DONE
};

struct hash_join {
    struct op op;
    struct op *inner;
    struct packer packer;
    struct hash_table table;
    struct buffer key;
    struct freshness freshness;
    enum phase phase;
    struct chain *chain;   /* in PHASE_UNMATCHED_INNER */
    struct inner_row *row; /* the next to be looked at */
    bool has_matched;
};

static int hash_join_create(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    self->table = (struct hash_table){ .budget = op->run->budget, .payload_size = sizeof(struct chain) };
    TRY(packer_create(&self->packer, op->run, op->plan->join.inner_slots));
    return op_build(op->run, op->plan->join.inner, &self->inner);
}

static int hash_join_open(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    if (op->plan->join.dependence.on_outer_row || op->plan->join.kind == JOIN_FULL)
        self->freshness = (struct freshness){ 0 };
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

static int add_inner_row(struct hash_join *self)
{
    int status = build_key(self, true);
    if (status != STATUS_OK && (status != STATUS_END || self->op.plan->join.kind != JOIN_FULL))
        return end_is_ok(status);

    /* A full join keeps the rows that cannot match under the empty key, which no probe with keys has. */
    if (status == STATUS_END)
        self->key.length = 0;
    void *payload;
    bool is_new;
    TRY(hash_table_add(&self->table, buffer_slice(&self->key), &payload, &is_new));
    struct chain *chain = payload;
    struct inner_row *row = &chain->first;
    if (!is_new) {
        TRY_ALLOC(row = ARENA_NEW(&self->table.arena, struct inner_row));
        chain->last->next = row;
    }
    chain->last = row;
    TRY(packer_keep(&self->packer, &self->table.arena, &row->bytes));
    hash_table_account(&self->table);
    return STATUS_OK;
}

static void hash_join_close(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    self->freshness = (struct freshness){ 0 };
    hash_table_clear(&self->table);
}

static int refresh_table(struct hash_join *self)
{
    struct run *run = self->op.run;
    const struct plan *plan = self->op.plan;

    /* A full join has no stream, and must not forget which rows have matched. */
    if (plan->join.kind == JOIN_FULL ? self->freshness.is_set
                                     : freshness_holds(&self->freshness, run, plan->join.dependence))
        return STATUS_OK;
    hash_join_close(&self->op);
    TRY(op_open(self->inner));
    int status;
    while ((status = op_next(self->inner)) == STATUS_OK)
        TRY(add_inner_row(self));
    TRY(end_is_ok(status));
    self->freshness = freshness_now(run);
    return STATUS_OK;
}

static int begin_outer_row(struct hash_join *self)
{
    int status = op_next(self->op.input);
    if (status == STATUS_END && self->op.plan->join.kind == JOIN_FULL) {
        self->phase = PHASE_UNMATCHED_INNER;
        self->chain = NULL;
        self->row = NULL;
        return refresh_table(self);
    }
    TRY(status);
    TRY(refresh_table(self));
    status = self->table.count == 0 ? STATUS_END : build_key(self, false);
    TRY(end_is_ok(status));
    struct chain *chain =
        status == STATUS_OK ? hash_table_find(&self->table, buffer_slice(&self->key)) : NULL;
    self->row = chain == NULL ? NULL : &chain->first;
    self->has_matched = false;
    self->phase = PHASE_MATCHING;
    return STATUS_OK;
}

/* STATUS_END when the outer row has given all that it will. */
static int next_match(struct hash_join *self)
{
    struct op *op = &self->op;
    while (self->row != NULL) {
        struct inner_row *row = self->row;
        self->row = row->next;
        TRY(run_tick(op->run));
        TRY(packer_unpack(&self->packer, row->bytes));
        bool holds;
        TRY(op_test(op, &holds));
        if (holds) {
            row->has_matched = true;
            self->has_matched = true;
            return STATUS_OK;
        }
    }
    self->phase = PHASE_NEXT_OUTER;
    if (self->has_matched || op->plan->join.kind == JOIN_INNER)
        return STATUS_END;
    run_set_null(op->run, op->plan->join.inner_slots);
    return STATUS_OK;
}

static int next_unmatched(struct hash_join *self)
{
    for (;;) {
        TRY(run_tick(self->op.run));
        if (self->row == NULL) {
            self->chain = hash_table_next(&self->table, self->chain);
            if (self->chain == NULL) {
                self->phase = PHASE_DONE;
                return STATUS_END;
            }
            self->row = &self->chain->first;
        }
        const struct inner_row *row = self->row;
        self->row = row->next;
        if (!row->has_matched) {
            run_set_null(self->op.run, self->op.plan->join.outer_slots);
            return packer_unpack(&self->packer, row->bytes);
        }
    }
}

static int hash_join_next(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    for (;;) {
        if (self->phase == PHASE_NEXT_OUTER)
            TRY(begin_outer_row(self));
        if (self->phase != PHASE_MATCHING)
            return self->phase == PHASE_DONE ? STATUS_END : next_unmatched(self);
        int status = next_match(self);
        if (status != STATUS_END)
            return status;
    }
}

static void hash_join_destroy(struct op *op)
{
    struct hash_join *self = (struct hash_join *)op;
    hash_table_free(&self->table);
    packer_free(&self->packer);
    buffer_free(&self->key);
}

const struct op_class hash_join_class = {
    .size = sizeof(struct hash_join),
    .create = hash_join_create,
    .open = hash_join_open,
    .next = hash_join_next,
    .close = hash_join_close,
    .destroy = hash_join_destroy,
};
