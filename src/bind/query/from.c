/* Binding what FROM names: tables, views, streams, named queries, derived tables and embedded statements. */
#include <string.h>

#include "ast/privilege.h"
#include "base/suggest.h"
#include "bind/core/needs.h"
#include "bind/core/recursion.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "bind/query/feed.h"
#include "bind/query/query.h"
#include "bind/query/subscription.h"
#include "bind/query/view.h"
#include "catalog/name.h"
#include "catalog/system/pg_catalog.h"

int table_add_slots(struct binder *binder, const struct table *table, const char *qualifier, int *first_slot)
{
    int count = table->layout.column_count;
    *first_slot = binder->statement->slot_count;
    for (int i = 0; i <= count; i++) {
        struct slot description = { .type = type_of(TYPE_LARGEINT), .origin = ORIGIN_SYSKEY };
        if (i < count)
            description =
                (struct slot){ .type = table->columns[i].type, .nullable = !table->columns[i].not_null };
        TRY_ALLOC(description.name =
                      arena_printf(binder->arena, "%s.%s", qualifier, table_column(table, i)->name));
        TRY(slot_add(binder, description, NULL));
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
            .name = table_column(table, i)->name,
            .heading = i < count ? table->columns[i].heading : NULL,
            .slot = first_slot + i,
            .hidden = i == count,
        };
        TRY(column_list_add(binder, columns, column));
    }
    return STATUS_OK;
}

static void suggest_system_view(struct binder *binder, const char *name)
{
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; system_view_at(i) != NULL; i++)
        suggest_consider(&suggestion, system_view_at(i)->name);
    suggest_append(&suggestion, binder->diag);
}

static int look_up(struct binder *binder, const struct object_name *name, struct object *object)
{
    const struct catalog *catalog = binder->context->catalog;
    if (strcmp(name->schema, INFORMATION_SCHEMA) == 0) {
        TRY(catalog_require_schema(catalog, binder->diag, &(struct object_name){ .catalog = name->catalog }));
        TRY_ALLOC(object->name = arena_copy(binder->arena, name, sizeof *name));
        object->system = system_view_find(catalog, name);
        if (object->system != NULL)
            return STATUS_OK;
        int status =
            diag_error(binder->diag, ERR_NO_TABLE, INFORMATION_SCHEMA " has no view %s.", name->object);
        suggest_system_view(binder, name->object);
        diag_set_subject(binder->diag, status, name, NULL, NULL);
        return status;
    }
    object->view = catalog_find_view(catalog, name);
    bool may_be_postgres = strcmp(name->schema, "PG_CATALOG") == 0 || binder->environment.in_stored_text ||
                           strcmp(name->schema, binder->context->default_schema) == 0;
    if (object->view == NULL && may_be_postgres && catalog_find_table(catalog, name) == NULL)
        object->view = pg_catalog_view(name->object);
    if (object->view == NULL)
        TRY(catalog_require_table(catalog, binder->diag, ERR_NO_TABLE, name, &object->table));
    object->name = object->view != NULL ? &object->view->name : &object->table->name;
    return STATUS_OK;
}

int find_object(struct binder *binder, const struct ast_object_name *ast, struct object *object)
{
    struct object_name name = binder_complete_name(binder, ast);
    *object = (struct object){ 0 };
    int status = look_up(binder, &name, object);
    if (status == STATUS_OK)
        return view_text_note_name(binder, ast, &name);
    diag_locate(binder->diag, status, ast->span);
    return status;
}

int bind_source(struct binder *binder, const struct ast_table *ast, const struct table *table,
                struct source **source)
{
    struct bound_statement *statement = binder->statement;
    TRY_ALLOC(*source = ARENA_NEW(binder->arena, struct source));
    **source = (struct source){
        .index = statement->source_count,
        .table = table,
        .alias = ast->alias.text,
        .access = binder->environment.access,
        .locking = binder->environment.locking,
        .is_stream = ast->is_stream,
        .after_last_row = ast->after_last_row,
        .is_feed = ast->is_feed,
        .span = binder_place(binder, ast->span),
    };
    if (ast->is_stream && binder->environment.access != ACCESS_SKIP_CONFLICT)
        (*source)->access = ACCESS_READ_COMMITTED;
    statement->has_stream |= ast->is_stream;
    TRY(LIST_GROW(binder, statement->sources, statement->source_count));
    statement->sources[statement->source_count++] = *source;
    const char *qualifier = ast->alias.text != NULL ? ast->alias.text : table->name.object;
    TRY(table_add_slots(binder, table, qualifier, &(*source)->first_slot));
    if (ast->is_feed || ast->subscription.object != NULL)
        TRY(feed_add_slots(binder, *source));
    TRY(bind_source_keys(binder, *source));
    return ast->subscription.object == NULL ? STATUS_OK
                                            : bind_subscription(binder, &ast->subscription, *source);
}

/* The relation goes by range.name unless it has an alias. */
static int expose_range(struct binder *binder, const struct ast_table *ast, struct range range,
                        struct relation *relation)
{
    TRY(column_list_rename(binder, &relation->columns, &ast->columns));
    for (int i = 0; i < relation->columns.count; i++) {
        const struct named_column *column = &relation->columns.items[i];
        if (column->derivation == NULL && binder->statement->slots[column->slot].name == NULL)
            binder->statement->slots[column->slot].name = column->name;
    }
    if (ast->alias.text != NULL)
        range = (struct range){ .name = ast->alias.text };
    range.span = ast->span;
    range.columns = relation->columns;
    return range.name == NULL ? STATUS_OK : relation_add_range(binder, relation, range);
}

int relation_expose(struct binder *binder, const struct ast_table *ast, const struct object_name *name,
                    struct relation *relation)
{
    return expose_range(binder, ast, (struct range){ .name = name->object, .table = name }, relation);
}

static int bind_stored_table(struct binder *binder, const struct ast_table *ast, const struct table *table,
                             struct relation *relation)
{
    struct source *source = NULL;
    TRY(bind_source(binder, ast, table, &source));
    if (source->is_stream && source->locking != LOCKING_NONE) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->span,
            "IN SHARE MODE and IN EXCLUSIVE MODE are not supported on a stream. To hold rows as "
            "they come, select from (UPDATE STREAM(...) ...) or (DELETE FROM STREAM(...)).");
    }
    TRY_ALLOC(relation->rel = rel_new(binder, REL_TABLE, ast->span, NULL));
    relation->rel->source = source;
    relation->flow.stream = source->is_stream;
    TRY(table_columns(binder, table, source->first_slot, &relation->columns));
    return view_text_note_object(binder, table->definition, &relation->columns);
}

static int bind_system_view(struct binder *binder, const struct ast_table *ast,
                            const struct system_view *view, struct relation *relation)
{
    if (ast->is_stream) {
        return diag_error_at(binder->diag, ERR_STREAM_ON_VIEW, ast->span,
                             INFORMATION_SCHEMA ".%s cannot be read as a stream. Leave out STREAM.",
                             view->name);
    }
    TRY_ALLOC(relation->rel = rel_new(binder, REL_SYSTEM, ast->span, NULL));
    relation->rel->system.view = view;
    relation->rel->system.first_slot = binder->statement->slot_count;
    for (int i = 0; i < view->column_count; i++) {
        struct named_column column = { .name = view->columns[i].name };
        TRY(slot_add(binder, (struct slot){ .type = view->columns[i].type, .nullable = true }, &column.slot));
        TRY(column_list_add(binder, &relation->columns, column));
    }
    return STATUS_OK;
}

static int bind_object(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    struct object object;
    int first_source = binder->statement->source_count;
    TRY(find_object(binder, &ast->name, &object));
    if (ast->is_feed && object.view != NULL)
        return diag_error_at(binder->diag, ERR_STREAM_ON_VIEW, ast->span,
                             "CHANGES OF needs a table, and %s is a view. Name its table.",
                             name_quote(object.name).text);
    if (object.system != NULL)
        TRY(bind_system_view(binder, ast, object.system, relation));
    else if (object.view != NULL)
        TRY(bind_view(binder, ast, object.view, relation));
    else
        TRY(bind_stored_table(binder, ast, object.table, relation));
    if (object.system != NULL ? object.system->is_for_superusers
                              : object.view == NULL || object.view->id != 0)
        TRY(need_add(binder, object.table != NULL ? object.table->definition : object.view, PRIVILEGE_SELECT,
                     first_source));
    TRY(relation_expose(binder, ast, object.name, relation));
    const struct source *source = object.table == NULL ? NULL : relation->rel->source;
    return source != NULL && source_reads_log_columns(source) ? feed_expose(binder, source, relation)
                                                              : STATUS_OK;
}

static int bind_named_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    struct with_scope *named = with_find(binder, &ast->name);
    if (named == NULL)
        return bind_object(binder, ast, relation);
    if (ast->is_stream) {
        return diag_error_at(
            binder->diag, ERR_STREAM_ON_VIEW, ast->span,
            "STREAM needs a table, and %s is a query named by WITH. Write STREAM inside that "
            "query.",
            ast->name.object);
    }
    TRY(bind_named_query(binder, named, ast->span, relation));
    return expose_range(binder, ast, (struct range){ .name = ast->name.object }, relation);
}

/* A function's one column also goes by the table's name, as in PostgreSQL. */
static int bind_function_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    struct block block;
    struct expr *call = NULL;
    block_enter_empty(binder, &block, "the arguments of a table function");
    int status = bind_table_call(binder, ast->call, &call);
    block_leave(binder, &block);
    TRY(status);
    TRY(rel_function(binder, call, ast->with_ordinality, &relation->rel));
    const char *name = ast->alias.text != NULL ? ast->alias.text : ast->call->call.name;
    int first_slot = relation->rel->function.first_slot;
    for (int slot = first_slot; slot < first_slot + relation->rel->function.column_count; slot++) {
        const char *own = binder->statement->slots[slot].name;
        TRY(column_list_add(binder, &relation->columns,
                            (struct named_column){ .name = own != NULL ? own : name, .slot = slot }));
    }
    const struct function *function = call->call->function;
    if (function->column != NULL && !function->has_key && ast->columns.count == 0 &&
        strcmp(function->column, name) != 0)
        TRY(column_list_add(binder, &relation->columns,
                            (struct named_column){ .name = name, .slot = first_slot, .hidden = true }));
    return expose_range(binder, ast, (struct range){ .name = name }, relation);
}

static int bind_single_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    switch (ast->kind) {
    case AST_TABLE_NAMED:
        return bind_named_table(binder, ast, relation);
    case AST_TABLE_BACKLOG:
        return bind_backlog(binder, ast, relation);
    case AST_TABLE_DERIVED:
        TRY(bind_query(binder, ast->query, relation));
        return expose_range(binder, ast, (struct range){ 0 }, relation);
    case AST_TABLE_EMBEDDED:
        TRY(bind_embedded(binder, ast->change, relation));
        return expose_range(binder, ast, (struct range){ .name = ast->change->target->name.object },
                            relation);
    default:
        return bind_function_table(binder, ast, relation);
    }
}

int bind_table(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    *relation = (struct relation){ 0 };
    if (ast->kind == AST_TABLE_JOIN)
        return bind_join(binder, ast, relation);
    struct environment before = binder->environment;
    if (ast->is_lateral && before.lateral != NULL)
        binder->environment.block = before.lateral;
    binder->environment.lateral = NULL;
    TRY(bind_single_table(binder, ast, relation));
    binder->environment = before;
    return STATUS_OK;
}
