/* Binding the ways to read a subscription: STREAM(t) SUBSCRIPTION s, BACKLOG(s) and HISTORY(s). A backlog may
 * be older than a NOT NULL constraint, so all its columns are nullable. */
#include "bind/query/subscription.h"

#include "ast/privilege.h"
#include "bind/core/needs.h"
#include "bind/query/feed.h"
#include "bind/query/query.h"
#include "catalog/definition.h"
#include "catalog/name.h"

/* What was not written of the name is as in `place`. */
static int find_subscription(struct binder *binder, const struct ast_object_name *ast,
                             struct object_name place, const struct definition **found)
{
    struct object_name name = {
        .catalog = ast->catalog != NULL ? ast->catalog : place.catalog,
        .schema = ast->schema != NULL ? ast->schema : place.schema,
        .object = ast->object,
    };
    int status = catalog_require(binder->context->catalog, binder->diag, ERR_NO_OBJECT, SPACE_SUBSCRIPTION,
                                 &name, found);
    TRY(diag_locate(binder->diag, status, ast->span));
    if (binder->view_text == NULL)
        return STATUS_OK;
    return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                         "A view cannot name a subscription. Define a view of the table, and read "
                         "STREAM(view) SUBSCRIPTION %s.",
                         name_quote_part(name.object).text);
}

static int attach(struct binder *binder, const struct definition *definition, struct source *source)
{
    struct subscription subscription = catalog_subscription(binder->context->catalog, definition);
    TRY_ALLOC(source->subscription = arena_copy(binder->arena, &subscription, sizeof subscription));
    for (int i = 0; i < source->table->layout.column_count; i++)
        binder->statement->slots[source->first_slot + i].nullable = true;
    return STATUS_OK;
}

static bool is_streamed(const struct bound_statement *statement, uint64_t id)
{
    for (int i = 0; i < statement->source_count; i++) {
        const struct source *source = statement->sources[i];
        if (source->is_stream && source->subscription != NULL && source->subscription->id == id)
            return true;
    }
    return false;
}

int bind_subscription(struct binder *binder, const struct ast_object_name *ast, struct source *source)
{
    const struct definition *found = NULL;
    TRY(find_subscription(binder, ast, source->table->name, &found));
    bool in_stored_text = binder->environment.in_stored_text;
    binder->environment.in_stored_text = false; /* no view names one, so the statement has */
    TRY(need_add(binder, found, PRIVILEGE_USAGE, binder->statement->source_count));
    binder->environment.in_stored_text = in_stored_text;
    if (found->table_id != source->table->layout.id) {
        return diag_error_at(binder->diag, ERR_NO_OBJECT, ast->span,
                             "Subscription %s is on table %s, not on %s.", name_quote(&found->name).text,
                             catalog_table_by_id(binder->context->catalog, found->table_id)->layout.name,
                             source->table->layout.name);
    }
    if (found->reads_changes != source->is_feed) {
        const char *changes = found->reads_changes ? "CHANGES OF " : "";
        return diag_error_at(
            binder->diag, ERR_NO_OBJECT, ast->span, "Subscription %s is on %s%s. Write STREAM(%s%s).",
            name_quote(&found->name).text, found->reads_changes ? changes : "the inserts and updates of ",
            source->table->layout.name, changes, name_quote_part(source->table->name.object).text);
    }
    if (is_streamed(binder->statement, found->id)) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->span,
            "The statement reads subscription %s twice, and it has one reader at a time. Read "
            "it once, or create another.",
            name_quote(&found->name).text);
    }
    if (binder->statement->taken_from == NULL)
        binder->statement->taken_from = source;
    return attach(binder, found, source);
}

int bind_backlog(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    const struct bind_context *context = binder->context;
    const struct definition *found = NULL;
    struct object_name place = { .catalog = context->default_catalog, .schema = context->default_schema };
    TRY(find_subscription(binder, &ast->subscription, place, &found));
    const struct table *table = catalog_table_by_id(context->catalog, found->table_id);
    TRY(need_add(binder, table->definition, PRIVILEGE_SELECT, binder->statement->source_count));

    struct source *source = NULL;
    TRY(bind_source(binder, &(struct ast_table){ .span = ast->span, .alias = ast->alias }, table, &source));
    if (source->access == ACCESS_SKIP_CONFLICT)
        source->access = ACCESS_READ_COMMITTED;
    source->locking = LOCKING_NONE;
    source->is_feed = found->reads_changes;
    source->with_retained = ast->with_retained;
    TRY(feed_add_slots(binder, source));
    TRY(attach(binder, found, source));
    TRY_ALLOC(relation->rel = rel_new(binder, REL_BACKLOG, ast->span, NULL));
    relation->rel->source = source;
    TRY(table_columns(binder, table, source->first_slot, &relation->columns));
    TRY(relation_expose(binder, ast, &found->name, relation));
    return feed_expose(binder, source, relation);
}
