/* Binding what FROM names: tables, streams, named queries, derived tables and embedded statements. */
#include "bind/change.h"
#include "bind/query.h"

static const char *column_name(const struct table *table, int column)
{
    return column < table->layout.column_count ? table->columns[column].name : "SYSKEY";
}

int table_add_slots(struct binder *binder, const struct table *table, const char *qualifier, int *first_slot)
{
    int count = table->layout.column_count;
    *first_slot = binder->statement->slot_count;
    for (int i = 0; i <= count; i++) {
        struct slot description = { .type = type_of(TYPE_LARGEINT), .origin = ORIGIN_SYSKEY };
        if (i < count)
            description =
                (struct slot){ .type = table->columns[i].type, .nullable = !table->columns[i].not_null };
        TRY_ALLOC(description.name = arena_printf(binder->arena, "%s.%s", qualifier, column_name(table, i)));
        int slot = 0;
        TRY(slot_add(binder, description, &slot));
    }
    return STATUS_OK;
}

int table_columns(struct binder *binder, const struct table *table, int first_slot,
                  struct column_list *columns)
{
    int count = table->layout.column_count;
    *columns = (struct column_list){ 0 };
    for (int i = 0; i < count + table->layout.has_syskey; i++) {
        struct named_column column = {
            .name = column_name(table, i),
            .heading = i < count ? table->columns[i].heading : NULL,
            .slot = first_slot + i,
            .hidden = i == count,
        };
        TRY(column_list_add(binder, columns, column));
    }
    return STATUS_OK;
}

static int find_table(struct binder *binder, const struct ast_object_name *ast, const struct table **table)
{
    const struct bind_context *context = binder->context;
    struct object_name name = {
        .catalog = ast->catalog != NULL ? ast->catalog : context->default_catalog,
        .schema = ast->schema != NULL ? ast->schema : context->default_schema,
        .object = ast->object,
    };
    int status = catalog_require_table(context->catalog, binder->diag, ERR_NO_TABLE, &name, table);
    return status == STATUS_OK ? status : diag_locate(binder->diag, status, ast->span);
}

int bind_source(struct binder *binder, const struct ast_table *ast, struct source **source)
{
    struct bound_statement *statement = binder->statement;
    const struct table *table = NULL;
    TRY(find_table(binder, &ast->name, &table));
    if (ast->subscription.object != NULL) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->subscription.span,
            "SUBSCRIPTION is not supported. To resume a stream, keep the last SYSKEY and write "
            "WHERE SYSKEY > that.");
    }
    TRY_ALLOC(*source = ARENA_NEW(binder->arena, struct source));
    **source = (struct source){
        .index = statement->source_count,
        .table = table,
        .alias = ast->alias.text,
        .access = binder->around.access,
        .locking = binder->around.locking,
        .is_stream = ast->is_stream,
        .after_last_row = ast->after_last_row,
        .span = ast->span,
    };
    if (ast->is_stream && binder->around.access != ACCESS_SKIP_CONFLICT)
        (*source)->access = ACCESS_READ_COMMITTED;
    statement->has_stream |= ast->is_stream;
    TRY(LIST_GROW(binder, statement->sources, statement->source_count));
    statement->sources[statement->source_count++] = *source;
    const char *qualifier = ast->alias.text != NULL ? ast->alias.text : table->name.object;
    return table_add_slots(binder, table, qualifier, &(*source)->first_slot);
}

int relation_expose_source(struct binder *binder, const struct source *source, struct relation *relation)
{
    struct range range = { source->alias, NULL, source->span, relation->columns };
    if (source->alias == NULL) {
        range.name = source->table->name.object;
        range.table = &source->table->name;
    }
    return relation_add_range(binder, relation, range);
}

static int bind_stored_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    struct source *source = NULL;
    TRY(bind_source(binder, ast, &source));
    if (source->is_stream && source->locking != LOCKING_NONE) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->span,
            "IN SHARE MODE and IN EXCLUSIVE MODE are not supported on a stream. To hold rows as "
            "they come, select from (UPDATE STREAM(...) ...) or (DELETE FROM STREAM(...)).");
    }
    TRY_ALLOC(relation->rel = rel_new(binder, REL_TABLE, ast->span, NULL));
    relation->rel->source = source;
    relation->flow.stream = source->is_stream;
    TRY(table_columns(binder, source->table, source->first_slot, &relation->columns));
    TRY(column_list_rename(binder, &relation->columns, &ast->columns));
    return relation_expose_source(binder, source, relation);
}

/* Gives the result of a query or an embedded statement its names. It goes by `name` unless it has an alias.
 */
static int expose_result(struct binder *binder, const struct ast_table *ast, const char *name,
                         struct relation *relation)
{
    TRY(column_list_rename(binder, &relation->columns, &ast->columns));
    for (int i = 0; i < relation->columns.count; i++) {
        struct slot *slot = &binder->statement->slots[relation->columns.items[i].slot];
        if (slot->name == NULL)
            slot->name = relation->columns.items[i].name;
    }
    struct range range = { ast->alias.text != NULL ? ast->alias.text : name, NULL, ast->span,
                           relation->columns };
    return range.name == NULL ? STATUS_OK : relation_add_range(binder, relation, range);
}

static int bind_named_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    struct with_scope *named = with_find(binder, &ast->name);
    if (named == NULL)
        return bind_stored_table(binder, ast, relation);
    if (ast->is_stream) {
        return diag_error_at(
            binder->diag, ERR_STREAM_ON_VIEW, ast->span,
            "STREAM needs a table, and %s is a query named by WITH. Write STREAM inside that "
            "query.",
            ast->name.object);
    }
    TRY(bind_named_query(binder, named, ast->span, relation));
    return expose_result(binder, ast, ast->name.object, relation);
}

int bind_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    *relation = (struct relation){ 0 };
    switch (ast->kind) {
    case AST_TABLE_NAMED:
        return bind_named_table(binder, ast, relation);
    case AST_TABLE_DERIVED:
        TRY(bind_query(binder, ast->query, relation));
        return expose_result(binder, ast, NULL, relation);
    case AST_TABLE_EMBEDDED:
        TRY(bind_embedded(binder, ast->change, relation));
        return expose_result(binder, ast, ast->change->target->name.object, relation);
    case AST_TABLE_JOIN:
        break;
    }
    return bind_join(binder, ast, relation);
}
