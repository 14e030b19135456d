/* The queries that DDL runs for itself: to compute a default, and to test existing rows against a new
 * constraint. */
#include "exec/ddl/internal_sql.h"

#include "ast/statement.h"
#include "catalog/name.h"
#include "catalog/print.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/draft.h"
#include "exec/program/program.h"
#include "txn/txn.h"

static struct program_context next_step(const struct ddl *ddl)
{
    txn_begin_step(ddl->txn);
    return (struct program_context){ .run = ddl->context->run,
                                     .default_catalog = ddl->context->default_catalog,
                                     .default_schema = ddl->context->default_schema };
}

/* Takes what is wanted from the row that a program is on. */
typedef int row_fn(const struct ddl *ddl, const struct program *program, void *result);

/* Runs a query, whose text it frees, as far as its first row. STATUS_END if there is none. */
static int first_row(const struct ddl *ddl, struct printer *sql, row_fn *take, void *result)
{
    struct program_context context = next_step(ddl);
    struct program *program = NULL;
    int status = sql->status;
    if (status == STATUS_OK)
        status = program_compile_text(&context, sql->text.data, &program);
    if (status == STATUS_OK) {
        status = program_start(program);
        if (status == STATUS_OK)
            status = program_next(program);
        if (status == STATUS_OK)
            status = take(ddl, program, result);
        program_stop(program);
        program_free(program);
    }
    buffer_free(&sql->text);
    /* A place in this text is none in the user's statement. */
    if (diag_failed(ddl->diag))
        ddl->diag->conditions[0].span = NO_SPAN;
    return status;
}

struct constant {
    const struct type *type;
    struct value value;
};

static int take_constant(const struct ddl *ddl, const struct program *program, void *result)
{
    struct constant *constant = result;
    int slot = program->bound->columns[0].slot;
    constant->value = program->run->slots[slot];
    bool is_clock = program->bound->reads_clock && type_is_datetime(constant->type);
    TRY(value_convert(ddl->diag, ddl->arena, is_clock ? CONVERT_CLOCK : CONVERT_ASSIGN,
                      run_slot_type(program->run, slot), constant->type, &constant->value));
    return value_keep(ddl->arena, constant->type, &constant->value);
}

int ddl_evaluate_default(const struct ddl *ddl, const struct column *column, const struct value **value)
{
    struct printer sql = { 0 };
    struct constant *constant = ARENA_NEW(ddl->arena, struct constant);
    TRY_ALLOC(constant);
    constant->type = &column->type;
    print_format(&sql, "SELECT %s", column->default_sql);
    TRY(first_row(ddl, &sql, take_constant, constant));
    *value = constant->value.is_null ? NULL : &constant->value;
    return STATUS_OK;
}

/* Gives "(A, B) = (1, 'x')". */
static int describe_row(const struct ddl *ddl, const struct program *program, void *result)
{
    const struct bound_statement *bound = program->bound;
    struct printer row = { 0 };
    for (int i = 0; i < bound->column_count; i++)
        print_format(&row, "%s%s", i == 0 ? "(" : ", ", name_quote_part(bound->columns[i].name).text);
    for (int i = 0; i < bound->column_count; i++) {
        int slot = bound->columns[i].slot;
        print_format(&row, "%s%s", i == 0 ? ") = (" : ", ",
                     value_quote(run_slot_type(program->run, slot), &program->run->slots[slot]).text);
    }
    print_format(&row, ")");
    return buffer_move_to_arena(&row.text, row.status, ddl->arena, result);
}

/* Starts a query for these columns of a table, which it calls C; with none, for all. */
static void print_select(struct printer *sql, const struct definition *table, int count, const int *columns)
{
    print_format(sql, count == 0 ? "SELECT *" : "SELECT ");
    print_columns(sql, table, count, columns);
    print_format(sql, " FROM ");
    print_name(sql, &table->name);
    print_format(sql, " C");
}

static int refuse_any_row(const struct ddl *ddl, struct printer *sql, const struct definition *table,
                          const char *constraint, const char *fault)
{
    const char *row = NULL;
    int status = first_row(ddl, sql, describe_row, &row);
    if (diag_failed(ddl->diag))
        diag_append(ddl->diag, "The rows were being checked against constraint %s.",
                    name_quote_part(constraint).text);
    if (status != STATUS_OK)
        return end_is_ok(status);
    status = diag_error(ddl->diag, ERR_ROWS_VIOLATE, "Constraint %s cannot be added: %s has a row %s: %s.",
                        name_quote_part(constraint).text, name_quote(&table->name).text, fault, row);
    return diag_about(ddl->diag, status, &table->name, NULL, constraint);
}

int ddl_require_no_rows(const struct ddl *ddl, const struct definition *table, const struct column *column)
{
    struct printer sql = { 0 };
    const char *row = NULL;
    print_select(&sql, table, 1, &(int){ 0 });
    int status = first_row(ddl, &sql, describe_row, &row);
    if (status != STATUS_OK)
        return end_is_ok(status);
    status = diag_error(ddl->diag, ERR_ROWS_VIOLATE,
                        "Column %s is NOT NULL, and would be NULL in the rows of %s, such as that with %s. "
                        "Give it a DEFAULT.",
                        name_quote_part(column->name).text, name_quote(&table->name).text, row);
    return diag_about(ddl->diag, status, &table->name, column->name, NULL);
}

int ddl_require_no_nulls(const struct ddl *ddl, const struct definition *table, const struct column *column,
                         const char *constraint)
{
    struct printer sql = { 0 };
    const struct key_definition *key = &table->keys[0];
    int columns[LIMIT_KEY_PARTS + 1] = { definition_find_column(table, column->name) };
    for (int i = 0; constraint == NULL && i < key->part_count; i++)
        columns[i + 1] = key->parts[i].column;
    print_select(&sql, table, 1 + (constraint == NULL ? key->part_count : 0), columns);
    print_format(&sql, " WHERE C.");
    print_identifier(&sql, column->name);
    print_format(&sql, " IS NULL");
    if (constraint != NULL)
        return refuse_any_row(ddl, &sql, table, constraint, "with no value for the key");
    const char *row = NULL;
    int status = first_row(ddl, &sql, describe_row, &row);
    if (status != STATUS_OK)
        return end_is_ok(status);
    status =
        diag_error(ddl->diag, ERR_ROWS_VIOLATE, "Column %s cannot be made NOT NULL: %s has a row with %s.",
                   name_quote_part(column->name).text, name_quote(&table->name).text, row);
    return diag_about(ddl->diag, status, &table->name, column->name, NULL);
}

int ddl_validate_check(const struct ddl *ddl, const struct definition *table,
                       const struct check_definition *check)
{
    struct check_reads reads;
    TRY(draft_check_reads(ddl, table, check->sql, &reads));
    int *columns = ARENA_ARRAY(ddl->arena, int, table->column_count);
    TRY_ALLOC(columns);
    int count = 0;
    for (int i = 0; i < table->column_count; i++) {
        if (reads.columns[i])
            columns[count++] = i;
    }
    struct printer sql = { 0 };
    print_select(&sql, table, count, columns);
    print_format(&sql, " WHERE NOT (%s)", check->sql);
    return refuse_any_row(ddl, &sql, table, check->name, "that violates it");
}

int ddl_validate_foreign_key(const struct ddl *ddl, const struct definition *table,
                             const struct foreign_key *key)
{
    const struct definition *parent =
        key->parent == table->id ? table : catalog_by_id(ddl->catalog, key->parent);
    const struct key_definition *unique = &parent->keys[definition_key_by_tree(parent, key->parent_tree)];
    struct printer sql = { 0 };
    print_select(&sql, table, key->column_count, key->columns);
    print_format(&sql, " WHERE");
    for (int i = 0; i < key->column_count; i++) {
        print_format(&sql, " C.");
        print_identifier(&sql, table->columns[key->columns[i]].name);
        print_format(&sql, " IS NOT NULL AND");
    }
    print_format(&sql, " NOT EXISTS (SELECT 1 FROM ");
    print_name(&sql, &parent->name);
    for (int i = 0; i < key->column_count; i++) {
        print_format(&sql, i == 0 ? " P WHERE P." : " AND P.");
        print_identifier(&sql, parent->columns[unique->parts[i].column].name);
        print_format(&sql, " = C.");
        print_identifier(&sql, table->columns[key->columns[i]].name);
    }
    print_format(&sql, ")");
    return refuse_any_row(ddl, &sql, table, key->name, "with no parent");
}
