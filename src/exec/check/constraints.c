/* Checking one table's rows against its constraints. No tree is read whose pages are damaged. */
#include "catalog/name.h"
#include "catalog/print.h"
#include "exec/check/check.h"
#include "txn/admin/integrity.h"
#include "txn/mvcc/scan.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "value/key.h"

/* The way from a foreign key to its parents. */
struct parents {
    const struct layout *layout;
    int key;
    struct scan *scan; /* NULL if they cannot be read */
};

struct contents {
    struct checker *checker;
    const struct table *table;
    struct parents *parents; /* for each foreign key */
    struct value *values;
    struct buffer low;
    struct buffer high;
};

/* `what` goes on from "the row with its key". */
static int report_row(const struct contents *contents, const struct value *values, const char *column,
                      const char *constraint, const char *what)
{
    struct checker *checker = contents->checker;
    const struct layout *layout = &contents->table->layout;
    int status = diag_error(checker->diag, ERR_DAMAGED, "Table %s: the row with %s %s %s.", layout->name,
                            layout_describe_key(layout, checker->diag, 0, values).text, what,
                            name_quote_part(column != NULL ? column : constraint).text);
    return observer_absorb(checker->observer,
                           diag_about(checker->diag, status, &layout->stored_name, column, constraint));
}

/* STATUS_END if there is none. */
static int find_parent(struct contents *contents, const struct foreign_key *key,
                       const struct parents *parents, const struct value *values)
{
    contents->low.length = 0;
    for (int i = 0; i < key->column_count; i++) {
        const struct key_part *part = &parents->layout->keys[parents->key].parts[i];
        struct value fitted;
        if (key_fit(layout_type(&contents->table->layout, key->columns[i]), &values[key->columns[i]],
                    layout_type(parents->layout, part->column), &fitted) != FIT_EXACT)
            return STATUS_END;
        TRY(layout_append_part(&contents->low, parents->layout, part, &fitted));
    }
    TRY(buffer_set(&contents->high, buffer_slice(&contents->low)));
    key_past_prefix(&contents->high);
    struct key_range range = { buffer_slice(&contents->low), buffer_slice(&contents->high) };
    TRY(scan_seek(parents->scan, contents->checker->snapshot, range, false));
    return scan_next(parents->scan, &(struct record){ 0 });
}

static int check_foreign_key(struct contents *contents, int index, const struct value *values)
{
    const struct foreign_key *key = &contents->table->definition->foreign_keys[index];
    for (int i = 0; i < key->column_count; i++) {
        if (values[key->columns[i]].is_null)
            return STATUS_OK;
    }
    int status = find_parent(contents, key, &contents->parents[index], values);
    if (status != STATUS_END && status != -ERR_DAMAGED)
        return status;
    diag_forget_error(contents->checker->diag);
    return report_row(contents, values, NULL, key->name, "has no parent for the foreign key");
}

static int check_row(void *context, const struct value *values)
{
    struct contents *contents = context;
    const struct definition *table = contents->table->definition;
    for (int i = 0; i < table->column_count; i++) {
        if (table->columns[i].not_null && values[i].is_null)
            TRY(report_row(contents, values, table->columns[i].name, NULL,
                           "has NULL in the NOT NULL column"));
    }
    for (int i = 0; i < table->foreign_key_count; i++) {
        if (contents->parents[i].scan != NULL)
            TRY(check_foreign_key(contents, i, values));
    }
    return STATUS_OK;
}

static int open_parents(struct checker *checker, const struct foreign_key *key, struct parents *parents)
{
    const struct table *parent = catalog_table_by_id(checker->catalog, key->parent);
    parents->layout = &parent->layout;
    parents->key = definition_key_by_tree(parent->definition, key->parent_tree);
    if (!checker_can_read(checker, key->parent) || !checker_can_read(checker, key->parent_tree))
        return STATUS_OK;
    return scan_create(txn_mvcc(checker->txn), parents->layout, parents->key, &parents->scan);
}

/* The query gives the parts of the table key. */
static int report_violations(struct contents *contents, struct program *program, const char *constraint)
{
    const struct layout_key *key = &contents->table->layout.keys[0];
    TRY(program_start(program));
    for (;;) {
        TRY(program_next(program));
        for (int i = 0; i < key->part_count; i++)
            contents->values[key->parts[i].column] = program->run->slots[program->bound->columns[i].slot];
        TRY(report_row(contents, contents->values, NULL, constraint, "violates the constraint"));
    }
}

/* The CASE keeps the planner from trusting an index. */
static void print_query(struct printer *sql, const struct table *table, const char *condition)
{
    const struct layout_key *key = &table->layout.keys[0];
    for (int i = 0; i < key->part_count; i++) {
        print_format(sql, i == 0 ? "SELECT " : ", ");
        print_identifier(sql, table_column(table, key->parts[i].column)->name);
    }
    print_format(sql, " FROM ");
    print_name(sql, &table->name);
    print_format(sql, " WHERE CASE WHEN NOT (%s) THEN 1 ELSE 0 END = 1", condition);
}

/* A condition that fails on a stored row would have kept that row out. */
static int blame_rows(struct contents *contents, const char *constraint, int status)
{
    struct diag *diag = contents->checker->diag;
    if (status >= 0 || !diag_failed(diag) ||
        (status != -ERR_DAMAGED && strncmp(diag->conditions[0].sqlstate, "22", 2) != 0))
        return end_is_ok(status);
    struct condition cause = diag->conditions[0];
    diag_forget_error(diag);
    status = diag_error(diag, ERR_DAMAGED, "Table %s: the constraint %s cannot be tested on every row. %s",
                        contents->table->layout.name, name_quote_part(constraint).text, cause.message);
    return diag_about(diag, status, &contents->table->name, NULL, constraint);
}

static int check_condition(struct contents *contents, const struct check_definition *check)
{
    struct checker *checker = contents->checker;
    struct printer sql = { 0 };
    struct program *program = NULL;
    observer_begin(checker->observer, "Checking constraint %s", name_quote_part(check->name).text);
    print_query(&sql, contents->table, check->sql);
    int status = sql.status;
    if (status == STATUS_OK)
        status = program_compile_text(checker->context, sql.text.data, &program);
    if (status == STATUS_OK) {
        status = report_violations(contents, program, check->name);
        program_stop(program);
        program_free(program);
    }
    buffer_free(&sql.text);
    return blame_rows(contents, check->name, status);
}

static int check_table(struct contents *contents)
{
    struct checker *checker = contents->checker;
    const struct definition *table = contents->table->definition;
    const struct layout *layout = &contents->table->layout;
    struct integrity_request request = { .backend = txn_backend(checker->txn),
                                         .snapshot = checker->snapshot,
                                         .layout = layout,
                                         .observer = checker->observer,
                                         .examine = check_row,
                                         .context = contents };
    for (int i = 0; i < table->foreign_key_count; i++)
        TRY(open_parents(checker, &table->foreign_keys[i], &contents->parents[i]));
    observer_begin(checker->observer, "Checking the rows of %s", layout->name);
    TRY(integrity_check_rows(&request));
    for (int key = 1; key < layout->key_count; key++) {
        observer_begin(checker->observer, "Checking index %s", layout->keys[key].name);
        if (checker_can_read(checker, layout->keys[key].tree))
            TRY(checker_go_on(checker, integrity_check_index(&request, key)));
    }
    for (int i = 0; i < table->check_count; i++)
        TRY(checker_go_on(checker, check_condition(contents, &table->checks[i])));
    return STATUS_OK;
}

int check_contents(struct checker *checker, const struct table *table)
{
    if (!checker_can_read(checker, table->layout.id))
        return STATUS_OK;
    int parent_count = table->definition->foreign_key_count;
    struct contents contents = { .checker = checker, .table = table };
    arena_reset(&checker->arena);
    TRY_ALLOC(contents.parents = ARENA_ARRAY(&checker->arena, struct parents, parent_count + 1));
    TRY_ALLOC(contents.values = ARENA_ARRAY(&checker->arena, struct value, table->layout.column_count + 1));
    int status = checker_go_on(checker, check_table(&contents));
    for (int i = 0; i < parent_count; i++)
        scan_free(contents.parents[i].scan);
    buffer_free(&contents.low);
    buffer_free(&contents.high);
    return status;
}
