/* Comparing and printing the names of objects. */
#include "catalog/name.h"

#include <stdio.h>

#include "grammar/identifier.h"

static bool same_part(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

bool name_equal(const struct object_name *a, const struct object_name *b)
{
    return same_part(a->object, b->object) && same_part(a->schema, b->schema) &&
           same_part(a->catalog, b->catalog);
}

bool name_within(const struct object_name *name, const struct object_name *container)
{
    return same_part(name->catalog, container->catalog) &&
           (container->schema == NULL || same_part(name->schema, container->schema));
}

const char *name_last(const struct object_name *name)
{
    if (name->object != NULL)
        return name->object;
    return name->schema != NULL ? name->schema : name->catalog;
}

struct object_name name_container(const struct object_name *name)
{
    return (struct object_name){ .catalog = name->schema != NULL ? name->catalog : NULL,
                                 .schema = name->object != NULL ? name->schema : NULL };
}

const char *name_space_noun(enum name_space space)
{
    static const char *const nouns[] = {
        [SPACE_CATALOG] = "catalog",
        [SPACE_SCHEMA] = "schema",
        [SPACE_TABLE] = "table",
        [SPACE_INDEX] = "index",
        [SPACE_CONSTRAINT] = "constraint",
        [SPACE_SUBSCRIPTION] = "subscription",
        [SPACE_SEQUENCE] = "sequence",
        [SPACE_TRIGGER] = "trigger",
        [SPACE_USER] = "user",
    };
    return nouns[space];
}

int name_append(struct buffer *out, const struct object_name *name)
{
    const char *const parts[] = { name->catalog, name->schema, name->object };
    size_t start = out->length;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] == NULL)
            continue;
        if (out->length > start)
            TRY(buffer_append_byte(out, '.'));
        TRY(identifier_append(out, parts[i]));
    }
    return STATUS_OK;
}

const char *name_print(struct arena *arena, const struct object_name *name)
{
    struct buffer text = { 0 };
    const char *printed;
    (void)buffer_move_to_arena(&text, name_append(&text, name), arena, &printed);
    return printed;
}

/* Without memory the message makes do with the last part, unquoted. */
struct name_quote name_quote(const struct object_name *name)
{
    struct name_quote quote;
    struct arena arena = { 0 };
    const char *printed = name_print(&arena, name);
    (void)snprintf(quote.text, sizeof quote.text, "%s", printed != NULL ? printed : name_last(name));
    arena_free(&arena);
    return quote;
}

struct name_quote name_quote_part(const char *part)
{
    return name_quote(&(struct object_name){ .object = part });
}
