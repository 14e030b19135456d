/* The views of INFORMATION_SCHEMA, which every catalog has. They are not stored: code produces their rows. */
#ifndef CATALOG_SYSTEM_VIEW_H
#define CATALOG_SYSTEM_VIEW_H

#include "catalog/catalog.h"

struct system_column {
    const char *name;
    struct type type; /* any column can be NULL */
};

/* What a view's rows are made from, and where they go. */
struct system_rows {
    const struct catalog *catalog;
    struct txn *txn;
    struct diag *diag;
    struct arena *arena; /* for the producer's own use */
    uint64_t user;       /* who reads; see catalog/privileges.h */

    /* Gives the columns that a view's query has now, in `arena`. */
    int (*bind_view)(const struct system_rows *rows, const struct definition *view,
                     const struct column **columns);

    /* Takes a value for each column. Their bytes last only for the call. */
    int (*add)(void *receiver, const struct value *values);
    void *receiver;
};

typedef int system_describe_fn(const struct system_rows *rows, const struct definition *definition);

struct system_view {
    const char *name;
    int column_count;
    const struct system_column *columns;
    bool is_for_superusers; /* it has what other users do, or their secrets */

    /* One of these is set: `produce` adds all the rows, and `describe` those about one definition. */
    int (*produce)(const struct system_rows *rows);
    system_describe_fn *describe;
};

int system_view_produce(const struct system_view *view, const struct system_rows *rows);

/* NULL unless the name is that of such a view in a catalog that exists. */
const struct system_view *system_view_find(const struct catalog *catalog, const struct object_name *name);

/* Each view in turn, then NULL. */
const struct system_view *system_view_at(size_t position);

#endif
