/* CREATE VIEW, and the checks that keep existing views true. */
#include "exec/ddl/view.h"

#include <string.h>

#include "base/compile_limit.h"
#include "catalog/name.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/draft.h"

static const enum check_option check_options[] = {
    [AST_CHECK_OPTION_NONE] = CHECK_OPTION_NONE,
    [AST_CHECK_OPTION_CASCADED] = CHECK_OPTION_CASCADED,
    [AST_CHECK_OPTION_LOCAL] = CHECK_OPTION_LOCAL,
};

static bool names_column(const struct bound_view *bound, uint64_t id, const char *column)
{
    for (int i = 0; i < bound->dependency_count; i++) {
        const struct dependency *dependency = &bound->dependencies[i];
        int position = definition_find_column(dependency->object, column);
        if (dependency->object->id == id && position >= 0 && dependency->columns[position])
            return true;
    }
    return false;
}

int view_reads_column(const struct ddl *ddl, const struct definition *view, const struct definition *table,
                      int column, bool *reads)
{
    *reads = false;
    if (!definition_depends_on(view, table->id))
        return STATUS_OK;
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    struct bound_view bound;
    TRY(bind_stored_view(&context, view, &bound));
    *reads = names_column(&bound, table->id, table->columns[column].name);
    return STATUS_OK;
}

static bool reads_all_of(const struct bound_view *view, const struct bound_view *other)
{
    for (int i = 0; i < other->dependency_count; i++) {
        const struct definition *object = other->dependencies[i].object;
        for (int j = 0; j < object->column_count; j++) {
            if (other->dependencies[i].columns[j] && !names_column(view, object->id, object->columns[j].name))
                return false;
        }
    }
    return true;
}

static bool means_the_same(const struct bound_view *old, const struct bound_view *new, bool keeps_types)
{
    bool same = old->column_count == new->column_count &&
                (old->read_only_reason == NULL) == (new->read_only_reason == NULL);
    for (int i = 0; same && keeps_types && i < old->column_count; i++)
        same = type_equal(&old->columns[i].type, &new->columns[i].type);
    return same && reads_all_of(old, new) && reads_all_of(new, old);
}

static int check_dependent(const struct ddl *ddl, const struct catalog *latest, const struct definition *view,
                           bool keeps_types)
{
    struct diag trial = { 0 };
    struct bind_context before = ddl_binding(ddl, ddl->catalog);
    struct bind_context after = ddl_binding(ddl, latest);
    struct bound_view old;
    struct bound_view new;
    after.diag = &trial;
    TRY(bind_stored_view(&before, view, &old));
    int status = bind_stored_view(&after, view, &new);
    if (status == STATUS_NO_MEMORY || (status == STATUS_OK && means_the_same(&old, &new, keeps_types)))
        return status;
    status =
        diag_error(ddl->diag, ERR_DEPENDENT_VIEW,
                   "The %s %s would no longer mean the same. Drop it first, and create it again afterwards.",
                   definition_noun(view), name_quote(&view->name).text);
    if (diag_failed(&trial))
        diag_append(ddl->diag, "It would fail with: %s", trial.conditions[0].message);
    return status;
}

int view_check_dependents(const struct ddl *ddl, const struct definition *changed)
{
    const struct catalog *latest = NULL;
    TRY(ddl_reload(ddl, &latest));
    for (size_t i = 0; i < catalog_count(latest); i++) {
        if (definition_depends_on(catalog_at(latest, i), changed->id))
            TRY(check_dependent(ddl, latest, catalog_at(latest, i), true));
    }
    return STATUS_OK;
}

/* `seen` has a flag for each position in the catalog. The binder has limited the depth. */
static bool leads_to(const struct catalog *catalog, const struct definition *view, uint64_t id, bool *seen)
{
    for (int i = 0; i < view->dependency_count; i++) {
        size_t position = catalog_position(catalog, view->dependencies[i]);
        if (seen[position])
            continue;
        seen[position] = true;
        if (view->dependencies[i] == id || leads_to(catalog, catalog_at(catalog, position), id, seen))
            return true;
    }
    return false;
}

static int retype_view(const struct ddl *ddl, const struct catalog *latest, const struct definition *view)
{
    struct bind_context context = ddl_binding(ddl, latest);
    struct bound_view bound;
    struct definition draft = *view;
    TRY(bind_stored_view(&context, view, &bound));
    draft.column_count = draft.field_count = 0;
    draft.columns = NULL;
    draft.is_format_1 = false;
    for (int i = 0; i < view->column_count; i++) {
        bound.columns[i].name = view->columns[i].name;
        bound.columns[i].heading = view->columns[i].heading;
        TRY(draft_add_result_column(ddl, &draft, &bound.columns[i]));

        draft.columns[i].comment = view->columns[i].comment;
    }
    return ddl_store(ddl, &draft);
}

int view_follow_types(const struct ddl *ddl, const struct definition *table)
{
    const struct catalog *latest = NULL;
    TRY(ddl_reload(ddl, &latest));
    bool *seen = ARENA_ARRAY(ddl->arena, bool, catalog_count(latest));
    TRY_ALLOC(seen);
    for (size_t i = 0; i < catalog_count(latest); i++) {
        const struct definition *view = catalog_at(latest, i);
        if (view->dependency_count == 0)
            continue;
        memset(seen, 0, catalog_count(latest) * sizeof *seen);
        if (leads_to(latest, view, table->id, seen)) {
            TRY(check_dependent(ddl, latest, view, false));
            if (view->kind == OBJECT_VIEW)
                TRY(retype_view(ddl, latest, view));
        }
    }
    return STATUS_OK;
}

static int replace_view(const struct ddl *ddl, const struct definition *old, struct definition *draft)
{
    bool *seen = ARENA_ARRAY(ddl->arena, bool, catalog_count(ddl->catalog));
    TRY_ALLOC(seen);
    if (leads_to(ddl->catalog, draft, old->id, seen))
        return diag_error(ddl->diag, ERR_BAD_DEFINITION, "View %s would be defined in terms of itself.",
                          name_quote(&draft->name).text);
    draft->id = old->id;

    draft->comment = old->comment;
    for (int i = 0; i < draft->column_count; i++) {
        int same = definition_find_column(old, draft->columns[i].name);
        draft->columns[i].comment = same < 0 ? NULL : old->columns[same].comment;
    }
    TRY(ddl_store(ddl, draft));
    return view_check_dependents(ddl, old);
}

static int draft_view(const struct ddl *ddl, const struct ast_create_view *ast, struct definition *draft)
{
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    struct bound_view bound;
    context.keeps_view = ddl->context->is_restore;
    compile_limit_begin(context.arena);
    TRY(compile_limit_end(context.arena, context.diag, bind_view_definition(&context, ast, &bound)));
    draft->query_sql = bound.sql;
    draft->check_option = check_options[ast->check_option];
    draft->updatable = bound.read_only_reason == NULL;
    if (draft->check_option != CHECK_OPTION_NONE && !draft->updatable)
        return diag_error(ddl->diag, ERR_NOT_UPDATABLE,
                          "View %s cannot have a CHECK OPTION. It is not updatable, because %s.",
                          name_quote(&draft->name).text, bound.read_only_reason);
    for (int i = 0; i < bound.column_count; i++)
        TRY(draft_add_result_column(ddl, draft, &bound.columns[i]));
    for (int i = 0; i < bound.dependency_count; i++)
        TRY(definition_add_dependency(ddl->arena, draft, bound.dependencies[i].object->id));
    return STATUS_OK;
}

int ddl_create_view(const struct ddl *ddl, const struct ast_definition *ast, const struct object_name *name)
{
    struct definition draft = { .kind = OBJECT_VIEW, .name = *name };
    TRY(catalog_require_schema(ddl->catalog, ddl->diag, name));
    TRY(draft_view(ddl, &ast->view, &draft));
    const struct definition *old = catalog_find_view(ddl->catalog, name);
    if (old != NULL)
        return replace_view(ddl, old, &draft);
    return ddl_store(ddl, &draft);
}
