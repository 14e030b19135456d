/* INTERSECT and EXCEPT, with and without ALL. The distinct rows of the first arm are counted in a hash table;
 * each later arm can only lower those counts. */
#include "exec/hash_table.h"
#include "exec/operator.h"
#include "exec/packer.h"

struct tally {
    struct slice row;
    uint64_t count;  /* in the result so far */
    uint64_t in_arm; /* in the arm being read */
};

struct compare_sets {
    struct op op;
    struct op **arms;
    struct packer packer; /* of the result's slots */
    struct hash_table table;
    bool is_counted;
    struct tally *current;
};

static int compare_sets_create(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    self->table = (struct hash_table){ .budget = op->run->budget, .payload_size = sizeof(struct tally) };
    TRY(packer_create(&self->packer, op->run, op->plan->set.result));
    return op_build_arms(op, &self->arms);
}

static void compare_sets_close(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    hash_table_clear(&self->table);
    self->is_counted = false;
}

static int compare_sets_open(struct op *op)
{
    compare_sets_close(op);
    return STATUS_OK;
}

static int count_row(struct compare_sets *self, int arm)
{
    struct slice key;
    TRY(packer_key(&self->packer, &key));
    if (arm > 0) {
        struct tally *tally = hash_table_find(&self->table, key);
        if (tally != NULL)
            tally->in_arm++;
        return STATUS_OK;
    }
    void *payload;
    bool is_new;
    TRY(hash_table_add(&self->table, key, &payload, &is_new));
    struct tally *tally = payload;
    tally->count = self->op.plan->set.rel->set.all ? tally->count + 1 : 1;
    return is_new ? packer_keep(&self->packer, &self->table.arena, &tally->row) : STATUS_OK;
}

/* Ends with STATUS_END. */
static int count_arm(struct compare_sets *self, int arm)
{
    TRY(op_open(self->arms[arm]));
    for (;;) {
        TRY(op_next_of_arm(&self->op, self->arms, arm));
        TRY(count_row(self, arm));
    }
}

static void combine_counts(struct compare_sets *self)
{
    bool is_except = self->op.plan->set.rel->set.kind == SET_EXCEPT;
    for (struct tally *tally = NULL; (tally = hash_table_next(&self->table, tally)) != NULL;) {
        uint64_t shared = tally->count < tally->in_arm ? tally->count : tally->in_arm;
        tally->count = is_except ? tally->count - shared : shared;
        tally->in_arm = 0;
    }
}

static int count_arms(struct compare_sets *self)
{
    for (int arm = 0; arm < self->op.plan->set.rel->set.arm_count; arm++) {
        TRY(end_is_ok(count_arm(self, arm)));
        if (arm > 0)
            combine_counts(self);
    }
    self->is_counted = true;
    self->current = hash_table_next(&self->table, NULL);
    return STATUS_OK;
}

static int compare_sets_next(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    if (!self->is_counted)
        TRY(count_arms(self));
    while (self->current != NULL && self->current->count == 0)
        self->current = hash_table_next(&self->table, self->current);
    if (self->current == NULL)
        return STATUS_END;
    self->current->count--;
    TRY(run_tick(op->run));
    return packer_unpack(&self->packer, self->current->row);
}

static void compare_sets_destroy(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    hash_table_free(&self->table);
    packer_free(&self->packer);
}

const struct op_class compare_sets_class = {
    .size = sizeof(struct compare_sets),
    .create = compare_sets_create,
    .open = compare_sets_open,
    .next = compare_sets_next,
    .close = compare_sets_close,
    .destroy = compare_sets_destroy,
};
