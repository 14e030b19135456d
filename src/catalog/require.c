/* Look-ups for which a miss is an error, and the hint that goes with it. */
#include "base/suggest.h"
#include "catalog/contents.h"
#include "catalog/name.h"
#include "catalog/system/view.h"

/* What someone who asked for a missing name may have had in mind. */
struct hints {
    const struct name_key *other_space; /* the same name, but of another kind of object */
    const struct name_key *elsewhere;   /* the same kind and last part, in another schema or catalog */
    struct suggestion near;             /* the same kind and place */
};

static void consider(struct hints *hints, enum name_space space, const struct object_name *name,
                     const struct name_key *name_key)
{
    struct object_name container = name_container(name);
    if (name_key->space != space) {
        if (name_equal(&name_key->name, name))
            hints->other_space = name_key;
    } else if (space == SPACE_CATALOG || name_within(&name_key->name, &container)) {
        suggest_consider(&hints->near, name_last(&name_key->name));
    } else if (hints->elsewhere == NULL && strcmp(name_last(&name_key->name), name_last(name)) == 0) {
        hints->elsewhere = name_key;
    }
}

static const char *name_key_noun(const struct name_key *name_key)
{
    return name_key->space == SPACE_TABLE ? definition_noun(&name_key->owner->definition)
                                          : name_space_noun(name_key->space);
}

static void append_hint(const struct catalog *catalog, struct diag *diag, enum name_space space,
                        const struct object_name *name)
{
    struct hints hints = { .near = { .wanted = name_last(name) } };
    for (size_t i = 0; i < catalog->entry_count; i++) {
        const struct entry *entry = catalog->entries[i];
        for (size_t j = 0; j < entry->name_key_count; j++)
            consider(&hints, space, name, &entry->name_keys[j]);
    }
    for (size_t i = 0; name_is_system(name) && system_view_at(i) != NULL; i++)
        suggest_consider(&hints.near, system_view_at(i)->name);
    if (hints.other_space != NULL)
        diag_append(diag, "That name belongs to %s %s.", hints.other_space->space == SPACE_INDEX ? "an" : "a",
                    name_key_noun(hints.other_space));
    else if (hints.elsewhere != NULL)
        diag_append(diag, "Did you mean %s?", name_quote(&hints.elsewhere->name).text);
    else
        suggest_append(&hints.near, diag);
}

int catalog_missing(const struct catalog *catalog, struct diag *diag, enum error_number number,
                    enum name_space space, const char *noun, const struct object_name *name)
{
    int status = diag_error(diag, number, "There is no %s %s.", noun, name_quote(name).text);
    append_hint(catalog, diag, space, name);
    struct object_name place = name_beside(name, space == SPACE_TABLE ? name->object : NULL);
    return diag_about(diag, status, &place, NULL, space == SPACE_CONSTRAINT ? name->object : NULL);
}

static int missing(const struct catalog *catalog, struct diag *diag, enum error_number number,
                   enum name_space space, const struct object_name *name)
{
    return catalog_missing(catalog, diag, number, space, name_space_noun(space), name);
}

int catalog_require_schema(const struct catalog *catalog, struct diag *diag, const struct object_name *name)
{
    struct object_name container = { .catalog = name->catalog };
    if (catalog_find(catalog, SPACE_CATALOG, &container) == NULL)
        return missing(catalog, diag, ERR_NO_CATALOG, SPACE_CATALOG, &container);
    container.schema = name->schema;
    if (name->schema != NULL && !name_is_system(name) &&
        catalog_find(catalog, SPACE_SCHEMA, &container) == NULL)
        return missing(catalog, diag, ERR_NO_SCHEMA, SPACE_SCHEMA, &container);
    return STATUS_OK;
}

int catalog_require(const struct catalog *catalog, struct diag *diag, enum error_number number,
                    enum name_space space, const struct object_name *name, const struct definition **found)
{
    *found = catalog_find(catalog, space, name);
    if (*found != NULL)
        return STATUS_OK;
    TRY(catalog_require_schema(catalog, diag, name));
    return missing(catalog, diag, number, space, name);
}

int catalog_require_table(const struct catalog *catalog, struct diag *diag, enum error_number number,
                          const struct object_name *name, const struct table **table)
{
    *table = catalog_find_table(catalog, name);
    if (*table != NULL)
        return STATUS_OK;
    if (catalog_find_view(catalog, name) != NULL || system_view_find(catalog, name) != NULL)
        return diag_error(diag, number, "%s is a view, and a table is needed here.", name_quote(name).text);
    TRY(catalog_require_schema(catalog, diag, name));
    return missing(catalog, diag, number, SPACE_TABLE, name);
}
