/* Comparing the names of objects, and printing them as they would be typed. */
#ifndef CATALOG_NAME_H
#define CATALOG_NAME_H

#include "catalog/catalog.h"

bool name_equal(const struct object_name *a, const struct object_name *b);

/* Whether `name` is the catalog or schema `container`, or lies in it. */
bool name_within(const struct object_name *name, const struct object_name *container);

static inline bool name_is_system(const struct object_name *name)
{
    return name->schema != NULL && strcmp(name->schema, INFORMATION_SCHEMA) == 0;
}

/* The last part that a name has, and the name without it. */
const char *name_last(const struct object_name *name);
struct object_name name_container(const struct object_name *name);

/* The name of something in the same schema as a table. */
static inline struct object_name name_beside(const struct object_name *table, const char *object)
{
    return (struct object_name){ table->catalog, table->schema, object };
}

/* "table", "index" and so on. */
const char *name_space_noun(enum name_space space);

/* The parts that are not NULL, joined by dots. The second gives NULL if memory has run out. */
int name_append(struct buffer *out, const struct object_name *name);
const char *name_print(struct arena *arena, const struct object_name *name);

/* The same for messages, and for a name of one part. Returned by value, to be used as an argument. */
struct name_quote {
    char text[DIAG_MESSAGE_SIZE / 2];
};
struct name_quote name_quote(const struct object_name *name);
struct name_quote name_quote_part(const char *part);

#endif
