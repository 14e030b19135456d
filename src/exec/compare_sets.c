/* INTERSECT and EXCEPT, with and without ALL. The distinct rows of the first arm are counted in a hash table;
 * each later arm can only lower those counts. Rows that the table has no room for are set aside in a sorter,
 * and counted afterwards, one key at a time. */
#include "exec/hash_table.h"
#include "exec/operator.h"
#include "exec/packer.h"
#include "exec/sorter.h"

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
    struct sorter later;     /* the number of an arm as a varint; for the first arm, the row too */
    struct buffer later_row; /* being written, or being given */
    struct tally later_tally;
    bool is_table_given;
};

static int compare_sets_create(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    self->table = (struct hash_table){ .budget = op->run->budget, .payload_size = sizeof(struct tally) };
    sorter_init(&self->later, op->run);
    TRY(packer_create(&self->packer, op->run, op->plan->set.result));
    return op_build_arms(op, &self->arms);
}

static void compare_sets_close(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    hash_table_clear(&self->table);
    sorter_free(&self->later);
    self->is_counted = false;
    self->is_table_given = false;
}

static int compare_sets_open(struct op *op)
{
    compare_sets_close(op);
    return STATUS_OK;
}

static void count_in_arm(const struct compare_sets *self, struct tally *tally, int arm)
{
    if (arm > 0)
        tally->in_arm++;
    else
        tally->count = self->op.plan->set.rel->set.all ? tally->count + 1 : 1;
}

/* After each arm but the first. */
static void combine_counts(const struct compare_sets *self, struct tally *tally)
{
    uint64_t shared = tally->count < tally->in_arm ? tally->count : tally->in_arm;
    tally->count = self->op.plan->set.rel->set.kind == SET_EXCEPT ? tally->count - shared : shared;
    tally->in_arm = 0;
}

static int set_aside(struct compare_sets *self, struct slice key, int arm)
{
    struct buffer *kept_key = &self->op.run->key;
    struct slice row = { 0 };
    TRY(buffer_set(kept_key, key));
    if (arm == 0)
        TRY(packer_pack(&self->packer, &row));
    self->later_row.length = 0;
    TRY(buffer_append_varint(&self->later_row, (uint64_t)arm));
    TRY(buffer_append_slice(&self->later_row, row));
    return sorter_add(&self->later, buffer_slice(kept_key), buffer_slice(&self->later_row));
}

static int count_row(struct compare_sets *self, int arm)
{
    struct slice key;
    TRY(packer_key(&self->packer, &key));
    bool has_overflowed = !sorter_is_empty(&self->later);
    void *payload = NULL;
    bool is_new = false;
    if (arm == 0 && !has_overflowed && !hash_table_is_full(&self->table))
        TRY(hash_table_add(&self->table, key, &payload, &is_new));
    else
        payload = hash_table_find(&self->table, key);
    struct tally *tally = payload;
    if (tally == NULL)
        return arm == 0 || has_overflowed ? set_aside(self, key, arm) : STATUS_OK;
    count_in_arm(self, tally, arm);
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

static int count_arms(struct compare_sets *self)
{
    for (int arm = 0; arm < self->op.plan->set.rel->set.arm_count; arm++) {
        TRY(end_is_ok(count_arm(self, arm)));
        for (struct tally *tally = NULL; arm > 0 && (tally = hash_table_next(&self->table, tally)) != NULL;)
            combine_counts(self, tally);
    }
    self->is_counted = true;
    self->current = hash_table_next(&self->table, NULL);
    return sorter_finish(&self->later);
}

/* The rows of a key come in the order of their arms. */
static int count_later_key(struct compare_sets *self, struct tally *tally)
{
    *tally = (struct tally){ 0 };
    TRY(sorter_next_key(&self->later));
    uint64_t combined = 1;
    uint64_t arm;
    struct slice row;
    int status;
    while ((status = sorter_next_of_key(&self->later, &row)) == STATUS_OK && take_varint(&row, &arm)) {
        if (arm == 0 && tally->count == 0)
            TRY(buffer_set(&self->later_row, row));
        for (; combined < arm; combined++)
            combine_counts(self, tally);
        count_in_arm(self, tally, (int)arm);
    }
    for (; combined < (uint64_t)self->op.plan->set.rel->set.arm_count; combined++)
        combine_counts(self, tally);
    tally->row = buffer_slice(&self->later_row);
    return end_is_ok(status);
}

static int next_tally(struct compare_sets *self)
{
    if (!self->is_table_given && self->current != NULL)
        self->current = hash_table_next(&self->table, self->current);
    if (!self->is_table_given && self->current != NULL)
        return STATUS_OK;
    self->is_table_given = true;
    self->current = &self->later_tally;
    return count_later_key(self, self->current);
}

static int compare_sets_next(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    if (!self->is_counted)
        TRY(count_arms(self));
    while (self->current == NULL || self->current->count == 0)
        TRY(next_tally(self));
    self->current->count--;
    TRY(run_tick(op->run));
    return packer_unpack(&self->packer, self->current->row);
}

static void compare_sets_destroy(struct op *op)
{
    struct compare_sets *self = (struct compare_sets *)op;
    hash_table_free(&self->table);
    buffer_free(&self->later_row);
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
