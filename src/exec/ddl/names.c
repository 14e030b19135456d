/* Completing, checking and generating the names of objects. */
#include "exec/ddl/names.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/utf8.h"
#include "catalog/name.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/draft.h"

struct object_name ddl_complete_name(const struct ddl *ddl, const struct ast_object_name *name)
{
    struct object_name whole = { name->catalog, name->schema, name->object };
    if (whole.catalog == NULL)
        whole.catalog = ddl->context->default_catalog;
    if (whole.schema == NULL && whole.object != NULL)
        whole.schema = ddl->context->default_schema;
    return whole;
}

int ddl_require_table(const struct ddl *ddl, const struct ast_object_name *name, const struct table **table)
{
    struct object_name whole = ddl_complete_name(ddl, name);
    int status = catalog_require_table(ddl->catalog, ddl->diag, ERR_NO_OBJECT, &whole, table);
    return diag_locate(ddl->diag, status, name->span);
}

bool ddl_is_beside(const struct ast_object_name *name, const struct object_name *table)
{
    return (name->catalog == NULL || strcmp(name->catalog, table->catalog) == 0) &&
           (name->schema == NULL || strcmp(name->schema, table->schema) == 0);
}

int ddl_check_beside(const struct ddl *ddl, enum name_space space, const struct ast_object_name *name,
                     const struct object_name *table)
{
    if (ddl_is_beside(name, table))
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
    return diag_error(ddl->diag, number, "The %s %s exists already.", definition_noun(holder),
                      name_quote(name).text);
}

/* The table that has a constraint of this name in the draft's schema, or NULL. The draft stands for its own
 * stored definition, if it has one. */
static const struct definition *constraint_holder(const struct ddl *ddl, const struct definition *draft,
                                                  const char *name)
{
    if (definition_find_key(draft, SPACE_CONSTRAINT, name) >= 0 ||
        definition_find_not_null(draft, name) >= 0 || definition_find_check(draft, name) >= 0 ||
        definition_find_foreign_key(draft, name) >= 0)
        return draft;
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

/* A name that is being made: the table's, then those of the constraint's columns, joined by underscores. */
struct naming {
    const struct ddl *ddl;
    const struct definition *draft;
    struct buffer stem;
    const char *last_plain; /* the STEM_WORD that was last wanted, and the number that it got */
    size_t last_number;
};

static int add_to_stem(struct naming *naming, int column)
{
    return buffer_printf(&naming->stem, "_%s", naming->draft->columns[column].name);
}

static int start_stem(struct naming *naming)
{
    naming->stem.length = 0;
    return buffer_append_text(&naming->stem, naming->draft->name.object);
}

/* STEM_WORD for number 1, then STEM_WORD2 and so on. The stem is cut if the name is too long. */
static const char *numbered_name(const struct naming *naming, const char *word, size_t number)
{
    struct slice stem = buffer_slice(&naming->stem);
    char suffix[32];
    (void)snprintf(suffix, sizeof suffix, "_%s%.0zu", word, number == 1 ? 0 : number);
    size_t kept = utf8_skip(stem.data, stem.length, LIMIT_NAME_CHARACTERS - strlen(suffix));
    return arena_printf(naming->ddl->arena, "%.*s%s", (int)kept, stem.data, suffix);
}

/* The first of those that is free. A run of like constraints does not try again what the one before has. */
static int finish_name(struct naming *naming, const char *word, const char **name)
{
    const char *plain = numbered_name(naming, word, 1);
    TRY_ALLOC(plain);
    if (naming->last_plain == NULL || strcmp(naming->last_plain, plain) != 0)
        naming->last_number = 0;
    naming->last_plain = plain;
    const char *candidate;
    do
        TRY_ALLOC(candidate = numbered_name(naming, word, ++naming->last_number));
    while (constraint_holder(naming->ddl, naming->draft, candidate) != NULL);
    *name = candidate;
    return STATUS_OK;
}

static int name_key(struct naming *naming, struct key_definition *key)
{
    if (key->name != NULL || key->role == KEY_STORAGE)
        return STATUS_OK;
    TRY(start_stem(naming));
    for (int i = 0; key->role != KEY_PRIMARY && i < key->part_count; i++)
        TRY(add_to_stem(naming, key->parts[i].column));
    key->name_generated = true;
    return finish_name(naming, key->role == KEY_PRIMARY ? "PKEY" : "KEY", &key->name);
}

static int name_foreign_key(struct naming *naming, struct foreign_key *key)
{
    if (key->name != NULL)
        return STATUS_OK;
    TRY(start_stem(naming));
    for (int i = 0; i < key->column_count; i++)
        TRY(add_to_stem(naming, key->columns[i]));
    key->name_generated = true;
    return finish_name(naming, "FKEY", &key->name);
}

/* A CHECK is named after its column only if it reads just one. */
static int name_check(struct naming *naming, struct check_definition *check)
{
    if (check->name != NULL)
        return STATUS_OK;
    struct check_reads reads;
    TRY(draft_check_reads(naming->ddl, naming->draft, check->sql, &reads));
    TRY(start_stem(naming));
    for (int i = 0; reads.count == 1 && i < naming->draft->column_count; i++) {
        if (reads.columns[i])
            TRY(add_to_stem(naming, i));
    }
    check->name_generated = true;
    return finish_name(naming, "CHECK", &check->name);
}

/* Only a NOT NULL that can be dropped needs a name. */
static int name_not_null(struct naming *naming, struct column *column, int position)
{
    if (column->not_null_name != NULL || !column->not_null_droppable)
        return STATUS_OK;
    TRY(start_stem(naming));
    TRY(add_to_stem(naming, position));
    return finish_name(naming, "NOT_NULL", &column->not_null_name);
}

static int name_all(struct naming *naming, struct definition *draft)
{
    for (int i = 0; i < draft->column_count; i++)
        TRY(name_not_null(naming, &draft->columns[i], i));
    for (int i = 0; i < draft->key_count; i++)
        TRY(name_key(naming, &draft->keys[i]));
    for (int i = 0; i < draft->check_count; i++)
        TRY(name_check(naming, &draft->checks[i]));
    for (int i = 0; i < draft->foreign_key_count; i++)
        TRY(name_foreign_key(naming, &draft->foreign_keys[i]));
    return STATUS_OK;
}

int ddl_generate_names(const struct ddl *ddl, struct definition *draft)
{
    struct naming naming = { .ddl = ddl, .draft = draft };
    int status = name_all(&naming, draft);
    buffer_free(&naming.stem);
    return status;
}
