/* Finding the conditions outside an embedded statement that would lose rows, and wording the refusal.
 *
 * Each conjunct is bound by itself, to see whether it names a column of a joined table. The refusal shows
 * the statement as it should have been, so each value is also spelled as the WHERE inside the parentheses
 * would have to spell it. A spelling is NULL if it is too long to show, or lies in a view. */
#include "bind/queue/outer_filter.h"

#include <string.h>

#include "bind/core/recursion.h"
#include "bind/core/text_edit.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"

enum {
    LONGEST_SHOWN = DIAG_MESSAGE_SIZE - 300, /* leaves room for the sentences around it */
    NO_SPELLING = LONGEST_SHOWN + 1
};

/* What is known of the conjunct or the value that is being bound. */
struct reading {
    bool is_value;
    bool names_joined_table;
    size_t length; /* at least that of its spelling; more than LONGEST_SHOWN if it has none */
    struct text_edits names;
};

struct outer_filter {
    const struct ast_change *embedded; /* NULL if it lies in a view */
    const char *qualifier;             /* of its columns */
    struct reading reading;

    bool is_refused;
    struct span first_test;
    const char *tests;           /* those to be moved, joined by AND */
    struct text_edits statement; /* takes them out */
};

int outer_filter_begin(struct binder *binder, const struct ast_change *ast, const struct change *change,
                       const struct column_list *columns)
{
    const struct ast_table *table = ast->target;
    struct outer_filter outer_filter = {
        .embedded = ast->statement_text == NULL ? NULL : ast,
        .qualifier = table->alias.text != NULL ? table->alias.text : table->name.object,
        .reading.length = NO_SPELLING,
        .tests = "",
        .statement = { .arena = binder->arena, .text = ast->statement_text, .offset = ast->statement_offset },
    };
    TRY_ALLOC(binder->outer_filter = arena_copy(binder->arena, &outer_filter, sizeof outer_filter));

    struct slot *slots = binder->statement->slots;
    for (const struct named_column *column = columns->items; column < columns->items + columns->count;
         column++) {
        if (column->derivation != NULL)
            continue;
        slots[column->slot].taken_column = column->name;
        if (change->kind == CHANGE_UPDATE)
            slots[column->slot - change->source->first_slot + change->first_new_slot].taken_column =
                column->name;
    }
    return STATUS_OK;
}

/* ---- Spelling ---- */

static bool is_over_taken_rows(const struct block *block)
{
    return block->from->flow.embedded;
}

static bool is_in_sight(const struct binder *binder, const struct ast_expr *ast)
{
    return ast != NULL && binder->outer_filter->embedded != NULL && !binder->environment.in_stored_text &&
           ast->span.length <= LONGEST_SHOWN;
}

static void begin_reading(struct binder *binder, const struct ast_expr *ast, bool is_value)
{
    bool has_text = is_in_sight(binder, ast);
    binder->outer_filter->reading = (struct reading){
        .is_value = is_value,
        .length = has_text ? (size_t)ast->span.length : NO_SPELLING,
        .names = { .arena = binder->arena, .offset = has_text ? ast->span.offset : 0 },
    };
}

/* *text is NULL if the name is right as it stands. In a subquery, where a value may come to be used too, a
 * bare name could mean another table's column. */
static int spell_name(struct binder *binder, const struct block *block, const char *column,
                      const struct ast_column *written, const char **text)
{
    const struct outer_filter *outer_filter = binder->outer_filter;
    const char *table = written->table.object;
    bool qualifies = outer_filter->reading.is_value || block != binder->environment.block;
    *text = NULL;
    if (strcmp(written->name, column) == 0 &&
        (table == NULL ? !qualifies : strcmp(table, outer_filter->qualifier) == 0))
        return STATUS_OK;
    struct object_name qualifier = { .object = qualifies ? outer_filter->qualifier : NULL };
    TRY_ALLOC(*text = spell_column(binder->arena, qualifier, column));
    return STATUS_OK;
}

int outer_filter_note_column(struct binder *binder, const struct block *block,
                             const struct named_column *column, const struct ast_expr *ast)
{
    if (!is_over_taken_rows(block))
        return STATUS_OK;
    struct reading *reading = &binder->outer_filter->reading;
    const struct slot *slot =
        column->derivation == NULL ? &binder->statement->slots[column->slot] : &(struct slot){ 0 };
    reading->names_joined_table |= slot->is_joined;
    if (slot->taken_column == NULL && slot->taken_value == NULL)
        reading->length = NO_SPELLING;
    if (reading->length > LONGEST_SHOWN)
        return STATUS_OK;
    const char *text = slot->taken_value;
    if (slot->taken_column != NULL)
        TRY(spell_name(binder, block, slot->taken_column, &ast->column, &text));
    if (text == NULL)
        return STATUS_OK;
    reading->length += strlen(text);
    return text_edits_add(&reading->names, ast->span, text);
}

static const char *text_of(struct binder *binder, struct span span)
{
    const struct text_edits *statement = &binder->outer_filter->statement;
    return arena_strndup(binder->arena, statement->text + (span.offset - statement->offset),
                         (size_t)span.length);
}

static bool is_bare_or(const struct ast_expr *ast)
{
    return ast->kind == AST_OR && ast->span.offset == ast->args[0]->span.offset;
}

static int end_reading(struct binder *binder, const struct ast_expr *ast, const char **text)
{
    struct reading *reading = &binder->outer_filter->reading;
    *text = NULL;
    if (reading->length > LONGEST_SHOWN)
        return STATUS_OK;
    TRY_ALLOC(reading->names.text = text_of(binder, ast->span));
    TRY(text_edits_apply(&reading->names, text));
    if (reading->is_value || is_bare_or(ast))
        TRY_ALLOC(*text = arena_printf(binder->arena, "(%s)", *text));
    return STATUS_OK;
}

void outer_filter_begin_value(struct binder *binder, const struct ast_expr *ast)
{
    if (is_over_taken_rows(binder->environment.block))
        begin_reading(binder, ast, true);
}

int outer_filter_end_value(struct binder *binder, const struct ast_expr *ast, int slot)
{
    if (!is_over_taken_rows(binder->environment.block))
        return STATUS_OK;
    struct slot *described = &binder->statement->slots[slot];
    described->is_joined = binder->outer_filter->reading.names_joined_table;
    return end_reading(binder, ast, &described->taken_value);
}

/* Adds to a list of conjuncts, which starts as "". */
static int conjoin(struct binder *binder, const char **list, const char *conjunct)
{
    if (*list == NULL || conjunct == NULL || strlen(*list) > LONGEST_SHOWN)
        *list = NULL;
    else
        TRY_ALLOC(*list =
                      arena_printf(binder->arena, "%s%s%s", *list, **list == '\0' ? "" : " AND ", conjunct));
    return STATUS_OK;
}

/* ---- Conditions ---- */

static const char BY_JOIN[] = "an outer WHERE or a join";

void outer_filter_note_join(struct binder *binder, enum ast_join_kind kind, int first_slot, int end_slot)
{
    for (int slot = first_slot; slot < end_slot; slot++)
        binder->statement->slots[slot].is_joined = true;
    if (kind == AST_JOIN_INNER || kind == AST_JOIN_CROSS)
        binder->statement->discarded_by = BY_JOIN;
}

/* TRUE, or the 1 = 1 with which programs begin a WHERE that they add to. */
static bool is_always_true(const struct expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return !expr->constant.is_null && expr->constant.exact != 0;
    return expr->kind == EXPR_COMPARE && expr->comparison == COMPARE_EQUAL &&
           expr->args[0]->kind == EXPR_CONSTANT && !expr->args[0]->constant.is_null &&
           expr_equal(expr->args[0], expr->args[1]);
}

/* What is left of a WHERE or an ON. */
struct remainder {
    bool is_changed;
    const char *conjuncts;
};

/* One that names no column at all is refused too, since it would reject every row or none. */
static int bind_conjunct(struct binder *binder, const struct ast_expr *ast, struct remainder *rest,
                         struct expr **expr)
{
    struct outer_filter *outer_filter = binder->outer_filter;
    const char *text = NULL;
    begin_reading(binder, ast, false);
    TRY(bind_condition(binder, ast, expr));
    if (outer_filter->reading.names_joined_table)
        binder->statement->discarded_by = BY_JOIN;
    if (outer_filter->reading.names_joined_table || is_always_true(*expr)) {
        if (is_in_sight(binder, ast) && rest->conjuncts != NULL)
            TRY_ALLOC(text = text_of(binder, ast->span));
        return conjoin(binder, &rest->conjuncts, text);
    }
    if (!outer_filter->is_refused)
        outer_filter->first_test = binder_place(binder, ast->span);
    outer_filter->is_refused = true;
    rest->is_changed = true;
    TRY(end_reading(binder, ast, &text));
    return conjoin(binder, &outer_filter->tests, text);
}

/* The parser also makes an AND of (a, b) IS NOT NULL, and its operands then overlap. */
static bool is_written_with_and(const struct ast_expr *ast)
{
    return ast->kind == AST_AND &&
           ast->args[0]->span.offset + ast->args[0]->span.length <= ast->args[1]->span.offset;
}

static int bind_conjuncts(struct binder *binder, const struct ast_expr *ast, struct remainder *rest,
                          struct expr **expr)
{
    if (!is_written_with_and(ast))
        return bind_conjunct(binder, ast, rest, expr);
    TRY_ALLOC(*expr = expr_new(binder, EXPR_AND, ast->span, ast->arg_count));
    (*expr)->type = type_of(TYPE_BOOLEAN);
    TRY(binder_descend(binder, ast->span, 1));
    for (int i = 0; i < ast->arg_count; i++)
        TRY(bind_conjuncts(binder, ast->args[i], rest, &(*expr)->args[i]));
    binder->nesting--;
    return STATUS_OK;
}

/* If no conjunct is left, the statement that is shown has `filler` from the offset `start` to the clause's
 * end. */
static int bind_filter(struct binder *binder, const struct ast_expr *ast, int start, const char *filler,
                       struct expr **condition)
{
    struct outer_filter *outer_filter = binder->outer_filter;
    struct remainder rest = { .conjuncts = "" };
    TRY(bind_conjuncts(binder, ast, &rest, condition));
    if (!rest.is_changed)
        return STATUS_OK;
    if (rest.conjuncts == NULL)
        outer_filter->tests = NULL;
    if (outer_filter->tests == NULL)
        return STATUS_OK;
    if (*rest.conjuncts != '\0')
        return text_edits_add(&outer_filter->statement, ast->span, rest.conjuncts);
    return text_edits_add(&outer_filter->statement,
                          (struct span){ start, ast->span.offset + ast->span.length - start }, filler);
}

int bind_where(struct binder *binder, const struct ast_select *ast, struct expr **condition)
{
    if (ast->where == NULL || !is_over_taken_rows(binder->environment.block))
        return bind_clause(binder, "WHERE", ast->where, condition);
    binder->environment.block->clause = "WHERE";
    return bind_filter(binder, ast->where, ast->from->span.offset + ast->from->span.length, "", condition);
}

int bind_on(struct binder *binder, const struct ast_join *ast, struct expr **condition)
{
    if (ast->on == NULL || ast->kind != AST_JOIN_INNER || !is_over_taken_rows(binder->environment.block))
        return bind_clause(binder, "ON", ast->on, condition);
    binder->environment.block->clause = "ON";
    return bind_filter(binder, ast->on, ast->on->span.offset, "TRUE", condition);
}

/* ---- Reporting ---- */

static int move_tests_inside(struct binder *binder, const char **statement)
{
    struct outer_filter *outer_filter = binder->outer_filter;
    const struct ast_expr *where = outer_filter->embedded->where;
    bool brackets = where != NULL && is_bare_or(where);
    if (brackets)
        TRY(text_edits_add(&outer_filter->statement, (struct span){ where->span.offset, 0 }, "("));
    TRY(text_edits_add(&outer_filter->statement, (struct span){ outer_filter->embedded->where_end, 0 },
                       arena_printf(binder->arena, "%s %s %s", brackets ? ")" : "",
                                    where == NULL ? "WHERE" : "AND", outer_filter->tests)));
    return text_edits_apply(&outer_filter->statement, statement);
}

static int refuse(struct binder *binder, const char *table, const char *verb)
{
    const struct outer_filter *outer_filter = binder->outer_filter;
    const char *statement = NULL;
    if (outer_filter->tests != NULL)
        TRY(move_tests_inside(binder, &statement));
    int status = diag_error_at(
        binder->diag, ERR_ROWS_DISCARDED, outer_filter->first_test,
        "The rows of %.100s that fail this test would still be %s, and never returned. Only the "
        "WHERE inside the parentheses picks rows.",
        table, verb);
    if (statement != NULL && strlen(statement) <= LONGEST_SHOWN)
        diag_append(binder->diag, "Write: %s", statement);
    else if (statement != NULL && strlen(outer_filter->tests) <= LONGEST_SHOWN)
        diag_append(binder->diag, "Move this there: %s", outer_filter->tests);
    else if (outer_filter->embedded == NULL)
        diag_append(binder->diag, "Those are in a view: write out its query, and move the test there.");
    else
        diag_append(binder->diag, "Move the test there.");
    return status;
}

int outer_filter_check(struct binder *binder)
{
    struct bound_statement *statement = binder->statement;
    const char *table = statement->embedded->source->table->layout.name;
    const char *verb = statement->embedded->kind == CHANGE_DELETE ? "deleted" : "updated";
    if (binder->outer_filter->is_refused && !binder->context->keeps_view)
        return refuse(binder, table, verb);
    if (statement->discarded_by != NULL)
        diag_warning(
            binder->diag, ERR_ROWS_DISCARDED,
            "Rows of %s that find no match in an inner join, or fail a test of a joined table, are still "
            "%s, and are not returned. To leave them alone, test them with EXISTS in the WHERE inside the "
            "parentheses; to see them, use LEFT JOIN and test in its ON.",
            table, verb);
    const struct conflict *conflict = statement->change == NULL ? NULL : statement->change->conflict;
    if (conflict != NULL && (!conflict->does_update || conflict->where != NULL)) {
        statement->discarded_by = statement->discarded_by == NULL ? "ON CONFLICT" : "a join or ON CONFLICT";
        diag_warning(
            binder->diag, ERR_ROWS_DISCARDED,
            "Rows of %s that ON CONFLICT passes over are still %s. To leave them alone, test them with "
            "NOT EXISTS in the WHERE inside the parentheses.",
            table, verb);
    }
    return STATUS_OK;
}
