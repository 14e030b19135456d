/* INTERSECT and EXCEPT, with and without ALL. The distinct rows of the first arm are counted in a hash table;
 * each later arm can only lower those counts. Rows that the table has no room for are set aside in a sorter,
 * and counted afterwards, one key at a time. */
#include "exec/run/operator.h"
#include "exec/spill/hash_table.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/sorter.h"

struct tally {
    struct slice row;
    uint64_t count;  /* in the result so far */
    uint64_t in_arm; /* in the arm being read */
};

struct set_op {
    struct op op;
    struct op **arms;
    struct slot_codec codec; /* of the result's slots */
    struct hash_table table;
    bool is_counted;
    struct tally *current;
    struct sorter later;     /* the number of an arm as a varint; for the first arm, the row too */
    struct buffer later_row; /* being written, or being given */
    struct tally later_tally;
    bool is_table_given;
};

static int set_op_create(struct op *op)
{
    struct set_op *self = (struct set_op *)op;
    self->table = (struct hash_table){ .budget = op->run->budget, .payload_size = sizeof(struct tally) };
    sorter_init(&self->later, op->run);
    TRY(slot_codec_create(&self->codec, op->run, op->plan->set.result));
    return op_build_arms(op, &self->arms);
}

static void set_op_close(struct op *op)
{
    struct set_op *self = (struct set_op *)op;
    hash_table_clear(&self->table);
    sorter_free(&self->later);
    self->is_counted = false;
    self->is_table_given = false;
}

static int set_op_open(struct op *op)
{
    set_op_close(op);
    return STATUS_OK;
}

static void count_in_arm(const struct set_op *self, struct tally *tally, int arm)
{
    if (arm > 0)
        tally->in_arm++;
    else
        tally->count = self->op.plan->set.rel->set.all ? tally->count + 1 : 1;
}

/* After each arm but the first. */
static void combine_counts(const struct set_op *self, struct tally *tally)
{
    uint64_t shared = tally->count < tally->in_arm ? tally->count : tally->in_arm;
    tally->count = self->op.plan->set.rel->set.kind == SET_EXCEPT ? tally->count - shared : shared;
    tally->in_arm = 0;
}

static int set_aside(struct set_op *self, struct slice key, int arm)
{
    struct buffer *kept_key = &self->op.run->key;
    struct slice row = { 0 };
    TRY(buffer_set(kept_key, key));
    if (arm == 0)
        TRY(slot_codec_encode(&self->codec, &row));
    self->later_row.length = 0;
    TRY(buffer_append_varint(&self->later_row, (uint64_t)arm));
    TRY(buffer_append_slice(&self->later_row, row));
    return sorter_add(&self->later, buffer_slice(kept_key), buffer_slice(&self->later_row));
}

static int count_row(struct set_op *self, int arm)
{
    struct slice key;
    TRY(slot_codec_key(&self->codec, &key));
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
    return is_new ? slot_codec_keep(&self->codec, &self->table.arena, &tally->row) : STATUS_OK;
}

/* Ends with STATUS_END. */
static int count_arm(struct set_op *self, int arm)
{
    TRY(op_open(self->arms[arm]));
    for (;;) {
        TRY(op_next_of_arm(&self->op, self->arms, arm));
        TRY(count_row(self, arm));
    }
}

static int count_arms(struct set_op *self)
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
static int count_later_key(struct set_op *self, struct tally *tally)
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

static int next_tally(struct set_op *self)
{
    if (!self->is_table_given && self->current != NULL)
        self->current = hash_table_next(&self->table, self->current);
    if (!self->is_table_given && self->current != NULL)
        return STATUS_OK;
    self->is_table_given = true;
    self->current = &self->later_tally;
    return count_later_key(self, self->current);
}

static int set_op_next(struct op *op)
{
    struct set_op *self = (struct set_op *)op;
    if (!self->is_counted)
        TRY(count_arms(self));
    while (self->current == NULL || self->current->count == 0)
        TRY(next_tally(self));
    self->current->count--;
    TRY(run_tick(op->run));
    return slot_codec_decode(&self->codec, self->current->row);
}

static void set_op_destroy(struct op *op)
{
    struct set_op *self = (struct set_op *)op;
    hash_table_free(&self->table);
    buffer_free(&self->later_row);
    slot_codec_free(&self->codec);
}

const struct op_class intersect_except_class = {
    .size = sizeof(struct set_op),
    .create = set_op_create,
    .open = set_op_open,
    .next = set_op_next,
    .close = set_op_close,
    .destroy = set_op_destroy,
};
