/* CREATE and DROP TRIGGER. The action is kept as text, with whole names, and depends on what it names as a
 * view does. */
#include <string.h>

#include "ast/change.h"
#include "ast/definition.h"
#include "ast/name.h"
#include "base/arena.h"
#include "base/compile_limit.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/object_name.h"
#include "base/status.h"
#include "bind/bind.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"
#include "exec/ddl/statements.h"
#include "txn/lock/lock.h"
#include "txn/txn.h"

static int draft_columns(const struct ddl *ddl, const struct ast_names *names, const struct definition *table,
                         struct trigger_definition *trigger)
{
    TRY_ALLOC(trigger->fields = ARENA_ARRAY(ddl->arena, int, names->count));
    for (; trigger->field_count < names->count; trigger->field_count++) {
        int column = 0;
        TRY(draft_find_column(ddl, table, &names->items[trigger->field_count], &column));
        trigger->fields[trigger->field_count] = table->columns[column].field;
    }
    return STATUS_OK;
}

static int draft_action(const struct ddl *ddl, const struct ast_trigger *ast, struct definition *draft)
{
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    struct bound_view bound;
    compile_limit_begin(context.arena);
    int status = compile_limit_end(context.arena, context.diag, bind_stored_view(&context, draft, &bound));
    if (status == -ERR_NO_QUALIFIER)
        diag_append(ddl->diag, "%s",
                    ast->is_per_row ? "An INSERT has no old row, and a DELETE no new one."
                                    : "Only a trigger FOR EACH ROW has an old and a new row.");
    if (diag_failed(ddl->diag) && ddl->diag->conditions[0].span.offset >= 0)
        ddl->diag->conditions[0].span.offset += ast->sql_offset;
    TRY(status);
    draft->query_sql = bound.sql;
    for (int i = 0; i < bound.dependency_count; i++)
        TRY(definition_add_dependency(ddl->arena, draft, bound.dependencies[i].object->id));
    return STATUS_OK;
}

int ddl_create_trigger(const struct ddl *ddl, const struct ast_definition *definition,
                       const struct object_name *name)
{
    _Static_assert(ON_INSERT == 1 << AST_INSERT && ON_UPDATE == 1 << AST_UPDATE &&
                       ON_DELETE == 1 << AST_DELETE,
                   "the tree has the stored bits");
    const struct ast_trigger *ast = &definition->trigger;
    const struct definition *old = catalog_find(ddl->catalog, SPACE_TRIGGER, name);
    const struct table *table = NULL;
    TRY(ddl_require_table(ddl, &ast->table, &table));
    if (old != NULL && old->table_id != table->layout.id)
        return ddl_name_taken(ddl, ERR_OBJECT_EXISTS, SPACE_TRIGGER, name, old);
    struct definition draft = { .kind = OBJECT_TRIGGER,
                                .name = *name,
                                .table_id = table->layout.id,
                                .query_sql = ast->sql,
                                .trigger = {
                                    .is_before = ast->is_before,
                                    .is_per_row = ast->is_per_row,
                                    .events = ast->events,
                                    .old_name = ast->old_name.text != NULL ? ast->old_name.text : "OLD",
                                    .new_name = ast->new_name.text != NULL ? ast->new_name.text : "NEW" } };
    TRY(draft_columns(ddl, &ast->columns, table->definition, &draft.trigger));
    TRY(draft_action(ddl, ast, &draft));
    TRY(lock_table(txn_locker(ddl->txn), &table->layout, TABLE_SHARE));
    if (old != NULL) {
        draft.id = old->id;
        draft.comment = old->comment;
    }
    return ddl_store(ddl, &draft);
}

int ddl_drop_trigger(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    const struct definition *table = catalog_by_id(ddl->catalog, found->table_id);
    const char *said = ast->trigger.table.object;
    if (said == NULL || strcmp(said, table->name.object) == 0)
        return ddl_drop_object(ddl, ast, found);
    if (ast->conditional)
        return STATUS_OK;
    return diag_error(ddl->diag, ERR_NO_OBJECT, "The trigger %s is on %s, not on %s.",
                      name_quote(&found->name).text, name_quote_part(table->name.object).text,
                      name_quote_part(said).text);
}
