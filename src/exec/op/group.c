/* Grouping by hashing. Groups come out in the order of their first rows. Without aggregates, as for DISTINCT,
 * each comes out as soon as it is met, so a limit above can end the work early.
 *
 * When memory is spent, the groups that are in the table go on, and the rows of all others are set aside in a
 * sorter. They are grouped afterwards, one key at a time. The arguments of DISTINCT aggregates overflow in
 * the same way.
 *
 * If the input is sorted, the table holds one group at a time, which ends at the first row of the next. */
#include <stdalign.h>
#include <sys/param.h>

#include "exec/expr/eval.h"
#include "exec/op/aggregate_sort.h"
#include "exec/run/operator.h"
#include "exec/spill/hash_table.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/sorter.h"
#include "value/key.h"

struct group {
    struct slice keys; /* packed */
    alignas(max_align_t) char states[];
};

struct step_target {
    const struct aggregation *aggregation;
    char *state;
};

struct group_op {
    struct op op;
    struct slot_codec keys;
    size_t *state_offsets;
    struct hash_table groups;
    struct hash_table seen; /* for DISTINCT aggregates: a state, then arguments given to it */
    uintptr_t first_state;  /* states are named by how they differ from this, to keep the keys short */
    struct slot_codec carried;
    struct sorter later_groups;
    struct sorter later_arguments; /* keyed like `seen`, and then by a struct step_target */

    struct aggregate_sort ordered;

    bool has_ordered;
    struct value *row_ahead; /* the carried slots of that row */
    bool has_row_ahead;
    bool is_filled;
    bool is_input_read; /* rows now come from later_groups */
    size_t groups_left;
    struct group *last_given;
};

/* An aggregate whose rows are sorted first has its number among the results just after its state. */
static uint64_t *result_number(struct step_target target)
{
    return (uint64_t *)(target.state + roundup(target.aggregation->call.state_size, sizeof(uint64_t)));
}

static int group_create(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    int count = op->plan->group.aggregate_count;
    self->groups.budget = op->run->budget;
    self->seen.budget = op->run->budget;
    TRY_ALLOC(self->state_offsets = ARENA_ARRAY(&op->run->lifetime, size_t, count));
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        const struct aggregate_call *call = &op->plan->group.aggregates[i].call;
        self->state_offsets[i] = size;
        size +=
            roundup(call->state_size + (call->combine == NULL ? sizeof(uint64_t) : 0), alignof(max_align_t));
        self->has_ordered |= call->combine == NULL;
    }
    sorter_init(&self->ordered.sorter, op->run);
    self->groups.payload_size = count == 0 && !op->plan->group.is_sorted ? 0 : sizeof(struct group) + size;
    TRY_ALLOC(self->row_ahead = ARENA_ARRAY(&op->run->lifetime, struct value, op->plan->group.carried.count));
    sorter_init(&self->later_groups, op->run);
    sorter_init(&self->later_arguments, op->run);
    TRY(slot_codec_create(&self->carried, op->run, op->plan->group.carried));
    return slot_codec_create(&self->keys, op->run, op->plan->group.keys);
}

static void group_close(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    hash_table_clear(&self->groups);
    hash_table_clear(&self->seen);
    sorter_free(&self->later_groups);
    sorter_free(&self->later_arguments);
    aggregate_sort_free(&self->ordered);
    self->has_row_ahead = false;
    self->is_filled = false;
    self->is_input_read = false;
}

static int group_open(struct op *op)
{
    group_close(op);
    return op_open(op->input);
}

/* Finds or adds a key. If it is new and there is no room, or once was none, *payload is NULL. */
static inline int add_if_room(struct hash_table *table, const struct sorter *later, struct slice key,
                              void **payload, bool *is_new)
{
    if (table->count == 0 || (sorter_is_empty(later) && !hash_table_is_full(table)))
        return hash_table_add(table, key, payload, is_new);
    *is_new = false;
    *payload = hash_table_find(table, key);
    return STATUS_OK;
}

/* Keeps the row in the slots for later. */
static int set_aside(struct group_op *self, struct sorter *later, struct slice key)
{
    struct slice row;
    TRY(slot_codec_encode(&self->carried, &row));
    return sorter_add(later, key, row);
}

static struct step_target target_of(const struct group_op *self, struct group *group, int aggregate)
{
    return (struct step_target){ &self->op.plan->group.aggregates[aggregate],
                                 group->states + self->state_offsets[aggregate] };
}

/* The group of the row in the slots, or NULL if it is left for later. */
static int find_group(struct group_op *self, struct group **group, bool *is_new)
{
    struct slice key;
    void *payload;
    TRY(slot_codec_key(&self->keys, &key));
    TRY(add_if_room(&self->groups, &self->later_groups, key, &payload, is_new));
    *group = payload;
    if (payload == NULL)
        return set_aside(self, &self->later_groups, key);
    if (*is_new && self->groups.payload_size > 0)
        TRY(slot_codec_keep(&self->keys, &self->groups.arena, &(*group)->keys));
    int count = self->op.plan->group.aggregate_count;
    for (int i = 0; *is_new && self->has_ordered && i < count; i++) {
        if (self->op.plan->group.aggregates[i].call.combine == NULL)
            *result_number(target_of(self, *group, i)) = self->groups.count * (size_t)count + (size_t)i;
    }
    return STATUS_OK;
}

static int note_arguments(struct group_op *self, struct step_target target, const struct value *args,
                          bool *is_new)
{
    const struct aggregate_call *call = &target.aggregation->call;
    struct buffer *key = &self->op.run->key;
    if (self->seen.count == 0)
        self->first_state = (uintptr_t)target.state;
    key->length = 0;
    TRY(buffer_reserve(key, VARINT_MAX_SIZE));
    key->length = put_varint(key->data, (uintptr_t)target.state ^ self->first_state);
    for (int i = 0; i < call->arg_count; i++)
        TRY(key_append(key, &call->arg_types[i], &args[i], false));
    void *payload;
    TRY(add_if_room(&self->seen, &self->later_arguments, buffer_slice(key), &payload, is_new));
    if (payload != NULL)
        return STATUS_OK;
    TRY(buffer_append(key, &target, sizeof target));
    return set_aside(self, &self->later_arguments, buffer_slice(key));
}

static inline int step(struct group_op *self, struct step_target target, bool may_repeat)
{
    struct op *op = &self->op;
    const struct aggregate_call *call = &target.aggregation->call;
    struct value room[COUNT_OF(target.aggregation->args)];
    const struct value *args = room;
    for (int i = 0; i < call->arg_count; i++) {
        const struct expr *arg = target.aggregation->args[i];
        if (call->arg_count == 1 && arg->kind == EXPR_SLOT)
            args = &op->run->slots[arg->slot];
        else
            TRY(eval(op->run, &op->scratch, arg, &room[i]));
        if (args[i].is_null && !call->aggregate->takes_nulls)
            return STATUS_OK;
    }
    bool is_new = true;
    if (may_repeat)
        TRY(note_arguments(self, target, args, &is_new));
    if (!is_new)
        return STATUS_OK;
    if (call->combine != NULL)
        return call->step(call, op->run->diag, &self->groups.arena, target.state, args);
    if (call->aggregate->is_ordered_set)
        ++*(int64_t *)target.state;
    return aggregate_sort_add(&self->ordered, &op->scratch, *result_number(target), target.aggregation, args);
}

/* Puts the next row of the sorter's current key in the slots. */
static int take_back(struct group_op *self, struct sorter *later)
{
    struct slice row;
    TRY(sorter_next_of_key(later, &row));
    return slot_codec_decode(&self->carried, row);
}

/* Ends with STATUS_END. */
static int step_later_arguments(struct group_op *self)
{
    TRY(sorter_finish(&self->later_arguments));
    for (;;) {
        struct step_target target;
        TRY(sorter_next_key(&self->later_arguments));
        const struct buffer *key = &self->later_arguments.current_key;
        memcpy(&target, key->data + key->length - sizeof target, sizeof target);
        TRY(take_back(self, &self->later_arguments));
        arena_reset(&self->op.scratch);
        TRY(step(self, target, false));
    }
}

/* Giving a group writes the input's slots, so they are put back as they were before it is asked again. */
static int next_sorted_row(struct group_op *self)
{
    struct slot_list carried = self->carried.slots;
    struct value *slots = self->op.run->slots;
    if (self->has_row_ahead) {
        for (int i = 0; i < carried.count; i++)
            slots[carried.items[i]] = self->row_ahead[i];
        self->has_row_ahead = false;
        return STATUS_OK;
    }
    struct slice key;
    TRY(op_next(self->op.input));
    TRY(slot_codec_key(&self->keys, &key));
    if (self->groups.count == 0 ||
        slice_equal(key, hash_table_key(&self->groups, hash_table_next(&self->groups, NULL))))
        return STATUS_OK;
    for (int i = 0; i < carried.count; i++)
        self->row_ahead[i] = slots[carried.items[i]];
    self->has_row_ahead = true;
    return STATUS_END;
}

static inline int next_row(struct group_op *self)
{
    if (self->op.plan->group.is_sorted)
        return next_sorted_row(self);
    return self->is_input_read ? take_back(self, &self->later_groups) : op_next(self->op.input);
}

/* Ends with STATUS_END. */
static int step_rows(struct group_op *self)
{
    struct op *op = &self->op;
    bool has_keys = op->plan->group.keys.count > 0;
    bool is_one_group = self->is_input_read || op->plan->group.is_sorted;
    struct group *group = NULL;
    bool is_new;
    if (!has_keys)
        TRY(find_group(self, &group, &is_new));
    for (;;) {
        TRY(next_row(self));
        if (has_keys && (group == NULL || !is_one_group))
            TRY(find_group(self, &group, &is_new));
        arena_reset(&op->scratch);
        for (int i = 0; group != NULL && i < op->plan->group.aggregate_count; i++) {
            struct step_target target = target_of(self, group, i);
            bool holds = true;
            if (target.aggregation->filter != NULL)
                TRY(eval_condition(op->run, &op->scratch, target.aggregation->filter, &holds));
            if (holds)
                TRY(step(self, target, target.aggregation->distinct));
        }
    }
}

static int fill(struct group_op *self)
{
    if (self->has_ordered)
        aggregate_sort_free(&self->ordered);
    TRY(end_is_ok(step_rows(self)));
    hash_table_clear(&self->seen);
    if (!sorter_is_empty(&self->later_arguments)) {
        TRY(end_is_ok(step_later_arguments(self)));
        sorter_free(&self->later_arguments);
    }
    hash_table_account(&self->groups);
    self->is_filled = true;
    self->groups_left = self->groups.count;
    self->last_given = NULL;
    return sorter_finish(&self->ordered.sorter);
}

/* Leaves the groups of the table behind, and goes on to the next that is waiting. */
static int begin_later_group(struct group_op *self)
{
    hash_table_clear(&self->groups);
    if (self->has_row_ahead)
        return STATUS_OK;
    if (!self->is_input_read)
        TRY(sorter_finish(&self->later_groups));
    self->is_input_read = true;
    return sorter_next_key(&self->later_groups);
}

static int give(struct group_op *self, struct group *group)
{
    struct op *op = &self->op;
    if (self->groups.payload_size > 0)
        TRY(slot_codec_decode(&self->keys, group->keys));
    arena_reset(&op->scratch);
    for (int i = 0; i < op->plan->group.aggregate_count; i++) {
        struct step_target target = target_of(self, group, i);
        const struct aggregate_call *call = &target.aggregation->call;
        struct value *result = &op->run->slots[target.aggregation->slot];
        if (call->combine == NULL)
            TRY(aggregate_sort_step(&self->ordered, &op->scratch, *result_number(target), call,
                                    target.state));
        result->is_null = false;
        TRY(call->finish(call, op->run->diag, &op->scratch, target.state, result));
    }
    return run_tick(op->run);
}

static int next_distinct(struct group_op *self)
{
    while (!self->is_input_read) {
        int status = op_next(self->op.input);
        if (status == STATUS_END)
            break;
        TRY(status);
        struct group *group;
        bool is_new;
        TRY(find_group(self, &group, &is_new));
        if (is_new)
            return STATUS_OK;
    }
    TRY(begin_later_group(self));
    return take_back(self, &self->later_groups);
}

static int group_next(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    if (self->groups.payload_size == 0 && op->plan->group.keys.count > 0)
        return next_distinct(self);
    if (!self->is_filled)
        TRY(fill(self));
    if (self->groups_left == 0) {
        if (!self->has_row_ahead && sorter_is_empty(&self->later_groups))
            return STATUS_END;
        TRY(begin_later_group(self));
        TRY(fill(self));
    }
    self->groups_left--;
    self->last_given = hash_table_next(&self->groups, self->last_given);
    return give(self, self->last_given);
}

static void group_destroy(struct op *op)
{
    struct group_op *self = (struct group_op *)op;
    hash_table_free(&self->groups);
    hash_table_free(&self->seen);
    slot_codec_free(&self->keys);
    slot_codec_free(&self->carried);
}

const struct op_class group_class = {
    .size = sizeof(struct group_op),
    .create = group_create,
    .open = group_open,
    .next = group_next,
    .close = group_close,
    .destroy = group_destroy,
};
