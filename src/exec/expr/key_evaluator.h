/* What evaluates the expressions and conditions of indexes for a connection's transaction
 * (txn/shm/settings.h). */
#ifndef EXEC_EXPR_KEY_EVALUATOR_H
#define EXEC_EXPR_KEY_EVALUATOR_H

#include "base/arena.h"
#include "base/limits.h"
#include "txn/shm/settings.h"
#include "value/value.h"

struct client;
struct diag;

/* Start from a zeroed one, with key_evaluation_init. It must not move. */
struct key_evaluation {
    struct key_evaluator evaluator;
    struct diag *diag;
    const struct client *client;
    struct arena compiled; /* the keys that have been met */
    struct compiled_key *keys;
    int count;
    struct arena scratch;
    struct value parts[LIMIT_KEY_PARTS];
};

void key_evaluation_init(struct key_evaluation *evaluation, struct diag *diag, const struct client *client);
void key_evaluation_free(struct key_evaluation *evaluation);

#endif
