/* The list of system views. */
#include "catalog/system/view.h"

#include "catalog/name.h"
#include "catalog/system/row.h"

static const struct system_view *const views[] = {
    &system_check_constraints,
    &system_columns,
    &system_comments,
    &system_connections,
    &system_database_status,
    &system_definitions,
    &system_held_rows,
    &system_identity_columns,
    &system_index_columns,
    &system_indexes,
    &system_key_column_usage,
    &system_locks,
    &system_nodes,
    &system_referential_constraints,
    &system_schemata,
    &system_sequences,
    &system_subscribers,
    &system_subscriptions,
    &system_syskeys,
    &system_table_activity,
    &system_table_constraints,
    &system_table_privileges,
    &system_tables,
    &system_triggers,
    &system_users,
    &system_views,
};

int system_view_produce(const struct system_view *view, const struct system_rows *rows)
{
    return view->produce != NULL ? view->produce(rows) : system_describe_all(rows, view->describe);
}

const struct system_view *system_view_at(size_t position)
{
    return position < COUNT_OF(views) ? views[position] : NULL;
}

const struct system_view *system_view_find(const struct catalog *catalog, const struct object_name *name)
{
    if (!name_is_system(name) ||
        catalog_find(catalog, SPACE_CATALOG, &(struct object_name){ .catalog = name->catalog }) == NULL)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (strcmp(views[i]->name, name->object) == 0)
            return views[i];
    }
    return NULL;
}
