/* The window operator. It keeps one partition of its sorted input at a time, and gives each of its rows again
 * with the values of the functions. */
#include "base/arena.h"
#include "base/buffer.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/run/operator.h"
#include "exec/spill/slot_codec.h"
#include "exec/window/boundary.h"
#include "exec/window/frame.h"
#include "exec/window/functions.h"
#include "exec/window/partition.h"
#include "plan/plan.h"
#include "value/value.h"

struct window_op {
    struct op op;
    struct boundary_finder finder;
    bool needs_peers;
    struct partition partition;
    struct value *row_ahead; /* the carried slots of the next partition's first row */
    bool has_row_ahead;
    bool is_input_read;
    struct window_row row;
    struct row_cursor current;
    struct row_cursor peer;
    struct window_call *calls;
};

static int window_create(struct op *op)
{
    struct window_op *self = (struct window_op *)op;
    const struct window *window = op->plan->window.definition;
    TRY(partition_create(&self->partition, op->run, op->plan->window.carried));
    TRY_ALLOC(self->row_ahead =
                  ARENA_ARRAY(&op->run->lifetime, struct value, op->plan->window.carried.count));
    TRY_ALLOC(self->calls = ARENA_ARRAY(&op->run->lifetime, struct window_call, window->function_count));
    for (int i = 0; i < window->function_count; i++) {
        window_call_init(&self->calls[i], &window->functions[i], &self->partition);
        self->needs_peers |= window_function_needs_peers(&window->functions[i]);
    }
    return STATUS_OK;
}

static int window_open(struct op *op)
{
    struct window_op *self = (struct window_op *)op;
    self->finder.has_row = self->has_row_ahead = self->is_input_read = false;
    self->row.number = self->partition.count;
    return op_open(op->input);
}

/* Giving a row writes the input's slots, so they are put back as they were before it is asked again. This
 * ends with STATUS_END if the input does. */
static int read_partition(struct window_op *self)
{
    struct op *op = &self->op;
    struct slot_list carried = op->plan->window.carried;
    struct value *slots = op->run->slots;
    if (self->has_row_ahead) {
        for (int i = 0; i < carried.count; i++)
            slots[carried.items[i]] = self->row_ahead[i];
        TRY(partition_add(&self->partition, 0));
    }
    for (int64_t group = 0;;) {
        enum boundary boundary;
        TRY(op_next(op->input));
        TRY(boundary_find(&self->finder, op->run, op->plan->window.definition, !self->needs_peers,
                          &boundary));
        if (boundary == BOUNDARY_PARTITION && self->partition.count > 0)
            break;
        group += boundary == BOUNDARY_PEERS;
        TRY(partition_add(&self->partition, group));
    }
    for (int i = 0; i < carried.count; i++)
        self->row_ahead[i] = slots[carried.items[i]];
    self->has_row_ahead = true;
    return STATUS_OK;
}

static int begin_partition(struct window_op *self)
{
    if (self->is_input_read)
        return STATUS_END;
    partition_clear(&self->partition);
    self->row = (struct window_row){ .op = &self->op, .partition = &self->partition };
    int status = read_partition(self);
    self->is_input_read = status == STATUS_END;
    return self->partition.count > 0 ? end_is_ok(status) : status;
}

static int find_peers(struct window_op *self)
{
    struct window_row *row = &self->row;
    row->group = self->current.group;
    row->peers.start = row->number;
    for (row->peers.end = row->number + 1; row->peers.end < self->partition.count; row->peers.end++) {
        TRY(partition_seek(&self->partition, &self->peer, row->peers.end));
        if (self->peer.group != row->group)
            break;
    }
    return STATUS_OK;
}

static int window_next(struct op *op)
{
    struct window_op *self = (struct window_op *)op;
    if (self->row.number == self->partition.count)
        TRY(begin_partition(self));
    TRY(partition_seek(&self->partition, &self->current, self->row.number));
    TRY(slot_codec_decode(&self->partition.codec, self->current.row));
    if (self->needs_peers && self->row.number == self->row.peers.end)
        TRY(find_peers(self));
    arena_reset(&op->scratch);
    for (int i = 0; i < op->plan->window.definition->function_count; i++)
        TRY(window_call_compute(&self->calls[i], &self->row, &self->current));
    self->row.number++;
    return STATUS_OK;
}

static void window_close(struct op *op)
{
    struct window_op *self = (struct window_op *)op;
    for (int i = 0; i < op->plan->window.definition->function_count; i++)
        window_call_free(&self->calls[i], &self->partition);
    row_cursor_free(&self->partition, &self->current);
    row_cursor_free(&self->partition, &self->peer);
    partition_free(&self->partition);
    buffer_free(&self->finder.key);
}

const struct op_class window_class = {
    .size = sizeof(struct window_op),
    .create = window_create,
    .open = window_open,
    .next = window_next,
    .close = window_close,
};
