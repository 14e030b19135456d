/* Completing, checking and generating the names of objects. */
#include "exec/ddl/names.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/utf8.h"
#include "catalog/name.h"

struct object_name ddl_complete_name(const struct ddl *ddl, const struct ast_object_name *name)
{
    struct object_name whole = { name->catalog, name->schema, name->object };
    if (whole.catalog == NULL)
        whole.catalog = ddl->default_catalog;
    if (whole.schema == NULL && whole.object != NULL)
        whole.schema = ddl->default_schema;
    return whole;
}

int ddl_check_beside(const struct ddl *ddl, enum name_space space, const struct ast_object_name *name,
                     const struct object_name *table)
{
    if ((name->catalog == NULL || strcmp(name->catalog, table->catalog) == 0) &&
        (name->schema == NULL || strcmp(name->schema, table->schema) == 0))
        return STATUS_OK;
    return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, name->span,
                         "The %s %s must be in the same schema as its table %s. Write its name alone.",
                         name_space_noun(space), name_quote_part(name->object).text, name_quote(table).text);
}

int ddl_name_taken(const struct ddl *ddl, enum error_number number, enum name_space space,
                   const struct object_name *name, const struct definition *holder)
{
    if (space == SPACE_INDEX || space == SPACE_CONSTRAINT)
        return diag_error(ddl->diag, number, "The %s %s exists already, on table %s.", name_space_noun(space),
                          name_quote(name).text, name_quote_part(holder->name.object).text);
    return diag_error(ddl->diag, number, "The %s %s exists already.", name_space_noun(space),
                      name_quote(name).text);
}

/* The table that has a constraint of this name in the draft's schema, or NULL. The draft stands for its own
 * stored definition, if it has one. */
static const struct definition *constraint_holder(const struct ddl *ddl, const struct definition *draft,
                                                  const char *name)
{
    if (definition_find_key(draft, SPACE_CONSTRAINT, name) >= 0)
        return draft;
    for (int i = 0; i < draft->column_count; i++) {
        const char *other = draft->columns[i].not_null_name;
        if (other != NULL && strcmp(other, name) == 0)
            return draft;
    }
    struct object_name whole = name_beside(&draft->name, name);
    const struct definition *holder = catalog_find(ddl->catalog, SPACE_CONSTRAINT, &whole);
    return holder != NULL && holder->id != draft->id ? holder : NULL;
}

int ddl_check_constraint_name(const struct ddl *ddl, const struct definition *draft,
                              const struct ast_object_name *name)
{
    if (name->object == NULL)
        return STATUS_OK;
    TRY(ddl_check_beside(ddl, SPACE_CONSTRAINT, name, &draft->name));
    const struct definition *holder = constraint_holder(ddl, draft, name->object);
    if (holder == NULL)
        return STATUS_OK;
    struct object_name whole = name_beside(&draft->name, name->object);
    int status = ddl_name_taken(ddl, ERR_CONSTRAINT_EXISTS, SPACE_CONSTRAINT, &whole, holder);
    return diag_locate(ddl->diag, status, name->span);
}

/* The table's name and, unless the key is primary, its columns', joined by underscores. */
static int append_stem(struct buffer *stem, const struct definition *draft, const struct key_definition *key)
{
    TRY(buffer_append_text(stem, draft->name.object));
    for (int i = 0; key->role != KEY_PRIMARY && i < key->part_count; i++)
        TRY(buffer_printf(stem, "_%s", draft->columns[key->parts[i].column].name));
    return STATUS_OK;
}

/* STEM_KEY, or the first of STEM_KEY2, STEM_KEY3... that is free. The stem is cut if the name is too long. */
static int name_key(const struct ddl *ddl, const struct definition *draft, struct slice stem,
                    struct key_definition *key)
{
    const char *word = key->role == KEY_PRIMARY ? "_PKEY" : "_KEY";
    char suffix[32];
    (void)snprintf(suffix, sizeof suffix, "%s", word);
    for (size_t next = 2;; next++) {
        size_t kept = utf8_skip(stem.data, stem.length, LIMIT_NAME_CHARACTERS - strlen(suffix));
        const char *name = arena_printf(ddl->arena, "%.*s%s", (int)kept, stem.data, suffix);
        TRY_ALLOC(name);
        if (constraint_holder(ddl, draft, name) == NULL) {
            key->name = name;
            key->name_generated = true;
            return STATUS_OK;
        }
        (void)snprintf(suffix, sizeof suffix, "%s%zu", word, next);
    }
}

int ddl_generate_names(const struct ddl *ddl, struct definition *draft)
{
    struct buffer stem = { 0 };
    int status = STATUS_OK;
    for (int i = 0; i < draft->key_count && status == STATUS_OK; i++) {
        struct key_definition *key = &draft->keys[i];
        if (key->name != NULL || key->role == KEY_STORAGE)
            continue;
        stem.length = 0;
        status = append_stem(&stem, draft, key);
        if (status == STATUS_OK)
            status = name_key(ddl, draft, buffer_slice(&stem), key);
    }
    buffer_free(&stem);
    return status;
}
