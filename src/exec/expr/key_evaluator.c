/* Each index is bound when it is first met, and known by its tree from then on: DDL that changes what an
 * index means gives it a new one. Its expressions read no table, and so need almost nothing of a run. */
#include "exec/expr/key_evaluator.h"

#include "base/diag.h"
#include "base/status.h"
#include "bind/bind.h"
#include "exec/expr/eval.h"
#include "exec/run/run.h"
#include "func/func.h"
#include "plan/optimization.h"
#include "plan/plan.h"
#include "txn/table/layout.h"

enum {
    MOST_KEPT = 2 * LIMIT_INDEXES
};

struct compiled_key {
    struct compiled_key *next;
    uint64_t tree;
    struct bound_key bound;
    struct run run;
};

static int compile(struct key_evaluation *self, const struct layout *layout, int key)
{
    static const struct statement_plan plan = { .disabled = OPTIMIZE_LIST_HASH };
    if (self->count++ == MOST_KEPT)
        key_evaluation_free(self);
    struct bind_context context = { .arena = &self->compiled, .diag = self->diag, .client = self->client };
    struct compiled_key *made = ARENA_NEW(&self->compiled, struct compiled_key);
    TRY_ALLOC(made);
    TRY(bind_index_key(&context, layout, key, &made->bound));
    made->run = (struct run){ .plan = &plan,
                              .diag = self->diag,
                              .slots = ARENA_ARRAY(&self->compiled, struct value, made->bound.slot_count) };
    TRY_ALLOC(made->run.slots);
    made->tree = layout->keys[key].tree;
    made->next = self->keys;
    self->keys = made;
    return STATUS_OK;
}

static int evaluate(struct key_evaluator *evaluator, const struct layout *layout, int key,
                    const struct value *row, const struct value **parts)
{
    struct key_evaluation *self = (struct key_evaluation *)evaluator;
    const struct layout_key *index = &layout->keys[key];
    struct compiled_key *compiled = self->keys;
    while (compiled != NULL && compiled->tree != index->tree)
        compiled = compiled->next;
    if (compiled == NULL) {
        TRY(compile(self, layout, key));
        compiled = self->keys;
    }
    for (int i = 0; i < index->read_count; i++)
        compiled->run.slots[i] = row[index->reads[i]];
    bool holds;
    arena_reset(&self->scratch);
    TRY(eval_condition(&compiled->run, &self->scratch, compiled->bound.condition, &holds));
    for (int i = 0; holds && i < index->part_count; i++) {
        if (compiled->bound.parts[i] == NULL)
            self->parts[i] = row[index->parts[i].column];
        else
            TRY(eval(&compiled->run, &self->scratch, compiled->bound.parts[i], &self->parts[i]));
    }
    *parts = holds ? self->parts : NULL;
    return STATUS_OK;
}

void key_evaluation_init(struct key_evaluation *evaluation, struct diag *diag, const struct client *client)
{
    evaluation->evaluator.evaluate = evaluate;
    evaluation->diag = diag;
    evaluation->client = client;
}

void key_evaluation_free(struct key_evaluation *evaluation)
{
    arena_free(&evaluation->compiled);
    arena_free(&evaluation->scratch);
    evaluation->keys = NULL;
    evaluation->count = 0;
}
