/* The views and functions of PostgreSQL's schema pg_catalog that its tools read. */
#ifndef CATALOG_SYSTEM_PG_CATALOG_H
#define CATALOG_SYSTEM_PG_CATALOG_H

struct definition;

/* NULL if there is none. Its id is 0, and it lists no columns. */
const struct definition *pg_catalog_view(const char *name);

/* An expression in which $1 and so on stand for the arguments. */
struct pg_function {
    const char *name;
    int min_args;
    int max_args;
    const char *sql;
};

const struct pg_function *pg_catalog_function(const char *name);

#endif
