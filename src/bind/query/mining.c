/* Binding SQL/MX's SAMPLE, TRANSPOSE and SEQUENCE BY. */
#include "ast/window.h"
#include "bind/expr/template.h"
#include "bind/expr/window.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

/* A CASE that gives each row its stratum's size, or its number. It is NULL for a row that is in none. */
static int choose_stratum(struct binder *binder, const struct ast_sample *sample, bool wants_size,
                          struct ast_expr **choice)
{
    struct ast_expr **args = ARENA_ARRAY(binder->arena, struct ast_expr *, 2 * sample->count + 1);
    TRY_ALLOC(args);
    TRY(template_fill(binder, sample->span, "CASE WHEN TRUE THEN NULL END", NULL, choice));
    int count = 0;
    for (const struct ast_stratum *stratum = sample->strata; stratum < sample->strata + sample->count;
         stratum++) {
        struct ast_expr *number = arena_copy(binder->arena, stratum->size, sizeof *number);
        TRY_ALLOC(number);
        if (!wants_size)
            number->literal = (struct ast_literal){ type_of(TYPE_INTEGER), value_exact(count) };
        args[count++] = stratum->condition != NULL ? stratum->condition : (*choice)->args[0];
        args[count++] = number;
    }
    args[count++] = (*choice)->args[2];
    (*choice)->args = args;
    (*choice)->arg_count = count;
    return STATUS_OK;
}

/* The rows of each stratum are numbered, unless the sample is random. */
static int bind_sample(struct binder *binder, const struct ast_sample *sample, struct rel **rel)
{
    static const char *const conditions[] = { [AST_SAMPLE_RANDOM] = "RANDOM() * 100 < $1",
                                              [AST_SAMPLE_FIRST] = "$2 <= $1",
                                              [AST_SAMPLE_PERIODIC] = "MOD($2 - 1, $3) < $1" };
    struct block *block = binder->environment.block;
    struct ast_window over = { .span = sample->span, .partition_by.count = 1 };
    struct ast_expr *stratum;
    struct ast_expr *args[] = { NULL, NULL, sample->period };
    TRY(choose_stratum(binder, sample, true, &args[0]));
    TRY(choose_stratum(binder, sample, false, &stratum));
    TRY(template_fill(binder, sample->span, "ROW_NUMBER()", NULL, &args[1]));
    over.partition_by = (struct ast_exprs){ sample->strata[0].condition != NULL, &stratum };
    if (sample->sort_by != NULL)
        over.order_by = *sample->sort_by;
    args[1]->call.clauses = &(struct ast_call_clauses){ .over = &over };

    struct expr *condition = NULL;
    block->clause = "SAMPLE";
    block->sees_windows = true;
    TRY(bind_template(binder, sample->span, conditions[sample->method], args, &condition));
    block->sees_windows = false;
    TRY(windowing_apply(binder, &block->windowing, false, rel));
    block->windowing = (struct windowing){ 0 };
    if (block->expansion != NULL)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, sample->span,
                             "A function that gives rows is not supported in SAMPLE.");
    return rel_filter(binder, rel, condition);
}

static int bind_transpose(struct binder *binder, const struct ast_table *values, struct relation *from,
                          struct rel **rel)
{
    struct relation added;
    binder->environment.block->clause = "TRANSPOSE";
    TRY(bind_table(binder, values, &added));
    for (int i = 0; i < added.columns.count; i++)
        TRY(column_list_add(binder, &from->columns, added.columns.items[i]));
    return rel_join_lateral(binder, rel, added.rel);
}

int bind_mining(struct binder *binder, const struct ast_mining *ast, struct relation *from, struct rel **rel)
{
    struct block *block = binder->environment.block;
    if (ast->sample != NULL) {
        TRY(placement_check(binder, USE_WINDOWED, from->flow, ast->sample->span));
        TRY(bind_sample(binder, ast->sample, rel));
    }
    for (int i = 0; i < ast->transpose_count; i++)
        TRY(bind_transpose(binder, ast->transposes[i], from, rel));
    block->end_slot = binder->statement->slot_count;
    block->sequencing.order = ast->sequence_by;
    return STATUS_OK;
}
