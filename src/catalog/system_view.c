/* The list of system views. */
#include "catalog/system_view.h"

static const struct system_view *const views[] = { NULL };

const struct system_view *system_view_at(size_t position)
{
    return position < COUNT_OF(views) ? views[position] : NULL;
}

const struct system_view *system_view_find(const struct catalog *catalog, const struct object_name *name)
{
    if (strcmp(name->schema, INFORMATION_SCHEMA) != 0 ||
        catalog_find(catalog, SPACE_CATALOG, &(struct object_name){ .catalog = name->catalog }) == NULL)
        return NULL;
    for (size_t i = 0; system_view_at(i) != NULL; i++) {
        if (strcmp(views[i]->name, name->object) == 0)
            return views[i];
    }
    return NULL;
}
