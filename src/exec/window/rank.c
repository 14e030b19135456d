/* The operator for a window that has only ROW_NUMBER, RANK and DENSE_RANK. It keeps no rows. */
#include <string.h>

#include "base/buffer.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/run/operator.h"
#include "exec/window/boundary.h"
#include "value/value.h"

struct rank_op {
    struct op op;
    struct boundary_finder finder;
    int64_t numbers[WINDOW_DENSE_RANK + 1];
};

static int rank_open(struct op *op)
{
    ((struct rank_op *)op)->finder.has_row = false;
    return op_open(op->input);
}

static int rank_next(struct op *op)
{
    struct rank_op *self = (struct rank_op *)op;
    const struct window *window = op->plan->window.definition;
    bool only_numbers = window->function_count == 1 && window->functions[0].kind == WINDOW_ROW_NUMBER;
    enum boundary boundary;
    TRY(op_next(op->input));
    TRY(boundary_find(&self->finder, op->run, window, only_numbers, &boundary));
    if (boundary == BOUNDARY_PARTITION)
        memset(self->numbers, 0, sizeof self->numbers);
    self->numbers[WINDOW_ROW_NUMBER]++;
    if (boundary != BOUNDARY_NONE) {
        self->numbers[WINDOW_RANK] = self->numbers[WINDOW_ROW_NUMBER];
        self->numbers[WINDOW_DENSE_RANK]++;
    }
    for (int i = 0; i < window->function_count; i++)
        op->run->slots[window->functions[i].slot] = value_exact(self->numbers[window->functions[i].kind]);
    return STATUS_OK;
}

static void rank_destroy(struct op *op)
{
    buffer_free(&((struct rank_op *)op)->finder.key);
}

const struct op_class rank_class = {
    .size = sizeof(struct rank_op),
    .open = rank_open,
    .next = rank_next,
    .destroy = rank_destroy,
};
