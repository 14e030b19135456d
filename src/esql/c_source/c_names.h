/* What the program has declared, and which of it is visible at the place that the translation has reached.
 * Names outside declare sections are kept too: they may be SQLCODE, a type, or hide a host variable. */
#ifndef ESQL_C_SOURCE_C_NAMES_H
#define ESQL_C_SOURCE_C_NAMES_H

#include "base/arena.h"
#include "base/bytes.h"

struct c_record;

/* An array of `dimensions`, of `pointers` to what the other members describe. */
struct c_type {
    int form; /* an mx_esql_form; 0 for a structure, or a type that SQL has no use for */
    int precision;
    int scale;
    const char *sql_type;
    struct c_record *record;
    struct slice spelling; /* of a type that has neither form nor record */
    bool is_short;
    bool is_const;
    bool is_rowset; /* the first dimension is that of ROWSET [n] */
    int dimensions; /* with that of a string's characters */
    int pointers;
};

enum c_name_kind {
    C_VARIABLE,
    C_TYPEDEF,
    C_TAG
};

struct c_name {
    const char *text;
    enum c_name_kind kind;
    struct c_type type;
    bool is_host; /* declared in a declare section, or hiding one that is */
    int offset;   /* of its declaration */
    int depth;    /* of its block; 0 is the file */
    struct c_name *older;
    struct c_name *older_in_bucket;
};

struct c_record {
    struct c_name *members; /* the last first */
};

enum {
    C_NAME_BUCKETS = 1024
};

/* Zeroed, it is empty. */
struct c_names {
    struct c_name *newest;
    struct c_name *buckets[C_NAME_BUCKETS];
};

void c_names_add(struct c_names *names, struct c_name *name);

/* The innermost of that name and kind, or NULL. */
struct c_name *c_names_find(const struct c_names *names, struct slice text, enum c_name_kind kind);

/* Forgets what was declared deeper than `depth`. */
void c_names_leave(struct c_names *names, int depth);

/* The same, but host variables move out to `depth`: a class's are used by methods that follow its body. */
void c_names_leave_class(struct c_names *names, int depth);

static inline bool c_name_is(const struct c_name *name, struct slice text)
{
    return slice_equal(text, slice_of_string(name->text));
}

#endif
