/* Grouping by hashing. Groups come out in the order of their first rows. Without aggregates, as for DISTINCT,
 * each comes out as soon as it is met, so a limit above can end the work early. */
#include <stdalign.h>

#include "exec/hash_table.h"
#include "exec/operator.h"
#include "exec/packer.h"
#include "value/key.h"

struct group {
    struct slice keys; /* packed */
    alignas(max_align_t) char states[];
};

struct group_op {
    struct op op;
    struct packer keys;
    size_t *state_offsets;
    struct hash_table groups;
    struct hash_table seen; /* for DISTINCT aggregates: the address of a state, then arguments given to it */
    bool is_filled;
    size_t groups_left;
    const struct group *last_given;
};

static int group_create(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    int count = op->plan->group.aggregate_count;
    self->groups.budget = op->run->budget;
    self->seen.budget = op->run->budget;
    TRY_ALLOC(self->state_offsets = ARENA_ARRAY(&op->run->lifetime, size_t, count));
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size_t padded = op->plan->group.aggregates[i].call.state_size + alignof(max_align_t) - 1;
        self->state_offsets[i] = size;
        size += padded - padded % alignof(max_align_t);
    }
    self->groups.payload_size = count == 0 ? 0 : sizeof(struct group) + size;
    return packer_create(&self->keys, op->run, op->plan->group.keys);
}

static void group_close(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    hash_table_clear(&self->groups);
    hash_table_clear(&self->seen);
    self->is_filled = false;
}

static int group_open(struct op *op)
{
    group_close(op);
    return op_open(op->input);
}

/* The group of the row in the slots. */
static int find_group(struct group_op *self, struct group **group, bool *is_new)
{
    struct slice key;
    void *payload;
    TRY(packer_key(&self->keys, &key));
    TRY(hash_table_add(&self->groups, key, &payload, is_new));
    *group = payload;
    if (*is_new && self->groups.payload_size > 0)
        TRY(packer_keep(&self->keys, &self->groups.arena, &(*group)->keys));
    return STATUS_OK;
}

static int note_arguments(struct group_op *self, const struct aggregate_call *call, const char *state,
                          const struct value *args, bool *is_new)
{
    struct buffer *key = &self->op.run->key;
    key->length = 0;
    TRY(buffer_append(key, &state, sizeof state));
    for (int i = 0; i < call->arg_count; i++)
        TRY(key_append(key, &call->arg_types[i], &args[i], false));
    void *payload;
    return hash_table_add(&self->seen, buffer_slice(key), &payload, is_new);
}

static int step(struct group_op *self, const struct aggregation *aggregation, char *state)
{
    struct op *op = &self->op;
    const struct aggregate_call *call = &aggregation->call;
    struct value args[COUNT_OF(aggregation->args)];
    for (int i = 0; i < call->arg_count; i++) {
        TRY(eval(op->run, &op->scratch, aggregation->args[i], &args[i]));
        if (args[i].is_null)
            return STATUS_OK;
    }
    bool is_new = true;
    if (aggregation->distinct)
        TRY(note_arguments(self, call, state, args, &is_new));
    return is_new ? call->step(call, op->run->diag, &self->groups.arena, state, args) : STATUS_OK;
}

/* Ends with STATUS_END. */
static int fill(struct group_op *self)
{
    struct op *op = &self->op;
    bool has_keys = op->plan->group.keys.count > 0;
    struct group *group = NULL;
    bool is_new;
    if (!has_keys)
        TRY(find_group(self, &group, &is_new));
    for (;;) {
        TRY(op_next(op->input));
        if (has_keys)
            TRY(find_group(self, &group, &is_new));
        arena_reset(&op->scratch);
        for (int i = 0; i < op->plan->group.aggregate_count; i++)
            TRY(step(self, &op->plan->group.aggregates[i], group->states + self->state_offsets[i]));
    }
}

static int give(struct group_op *self, const struct group *group)
{
    struct run *run = self->op.run;
    if (self->groups.payload_size > 0)
        TRY(packer_unpack(&self->keys, group->keys));
    for (int i = 0; i < self->op.plan->group.aggregate_count; i++) {
        const struct aggregation *aggregation = &self->op.plan->group.aggregates[i];
        struct value *result = &run->slots[aggregation->slot];
        result->is_null = false;
        TRY(aggregation->call.finish(&aggregation->call, run->diag, group->states + self->state_offsets[i],
                                     result));
    }
    return run_tick(run);
}

static int next_distinct(struct group_op *self)
{
    for (bool is_new = false; !is_new;) {
        struct group *group;
        TRY(op_next(self->op.input));
        TRY(find_group(self, &group, &is_new));
    }
    return STATUS_OK;
}

static int group_next(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    if (op->plan->group.aggregate_count == 0 && op->plan->group.keys.count > 0)
        return next_distinct(self);
    if (!self->is_filled) {
        TRY(end_is_ok(fill(self)));
        hash_table_clear(&self->seen);
        hash_table_account(&self->groups);
        self->is_filled = true;
        self->groups_left = self->groups.count;
        self->last_given = NULL;
    }
    if (self->groups_left == 0)
        return STATUS_END;
    self->groups_left--;
    self->last_given = hash_table_next(&self->groups, self->last_given);
    return give(self, self->last_given);
}

static void group_destroy(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    hash_table_free(&self->groups);
    hash_table_free(&self->seen);
    packer_free(&self->keys);
}

const struct op_class group_class = {
    .size = sizeof(struct group_op),
    .create = group_create,
    .open = group_open,
    .next = group_next,
    .close = group_close,
    .destroy = group_destroy,
};
