/* Names in the syntax tree: regular identifiers are in upper case, delimited ones as written.
 *
 * Throughout the tree, what was not written is zero: a NULL pointer, an empty list, an enum's first value. */
#ifndef AST_NAME_H
#define AST_NAME_H

#include "base/diag.h"

struct ast_name {
    const char *text;
    struct span span;
};

struct ast_names {
    int count;
    struct ast_name *items;
};

/* [[catalog.]schema.]object. The name of a schema has no `object`, and that of a catalog only `catalog`. */
struct ast_object_name {
    const char *catalog;
    const char *schema;
    const char *object;
    struct span span;
};

#endif
