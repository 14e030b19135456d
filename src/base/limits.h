/* The limits that users can meet. The manual states each, and tests/project/manual.sh holds it to them. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

enum {
    LIMIT_STATEMENT_BYTES = 64 * 1024 * 1024,
    LIMIT_NAME_CHARACTERS = 128,
    LIMIT_NESTING = 1000,      /* depth of an expression's tree */
    LIMIT_QUERY_NESTING = 100, /* subqueries, derived tables and views inside each other */
    LIMIT_PLAN_DEPTH = 2000,   /* operators above each other, through subqueries */
    LIMIT_JOINED_TABLES = 256, /* in one FROM clause */
    LIMIT_COLUMNS = 2000,      /* of a table or a select list */
    LIMIT_FIELDS = 10000,      /* columns that a table has ever had, and changes of type that rewrote one */
    LIMIT_LOG_COLUMNS = 2 * LIMIT_COLUMNS + 4, /* a row of CHANGES OF, with all that can be named beside it */
    LIMIT_GROUP_PLACES = 10000,                /* the n of AT MOST n PER */
    LIMIT_JSON_DEPTH = 256,                    /* arrays and objects inside each other */
    LIMIT_REGEX_STEPS = 20000000,              /* of one call, with the bytes that it moves over */
    LIMIT_REGEX_BYTES = 64 * 1024 * 1024,      /* to remember where to go back to */
    LIMIT_ZONES = 2048,                        /* that one process has used */
    LIMIT_JSON_WORK = 200000000,               /* bytes that one @> compares */
    LIMIT_GROUPING_SETS = 4096,                /* of one GROUP BY */
    LIMIT_RECURSION_ROWS = 20000000,           /* that the steps of one WITH RECURSIVE make */
    LIMIT_RECURSION_DISTINCT = 4000000,        /* the same without ALL, which must remember them */
    LIMIT_RECURSION_MIB = 2048,                /* their size */
    LIMIT_TRIGGER_DEPTH = 16,                  /* triggers that fire each other */
    LIMIT_FAILED_ROWS = 32000,                 /* of one NOT ATOMIC insert */
    LIMIT_KEY_PARTS = 32,                      /* columns of a key or an index */
    LIMIT_KEY_BYTES = 8 * 1024,                /* an encoded key */
    LIMIT_INDEXES = 255,                       /* of one table, those of its constraints included */
    LIMIT_CONSTRAINTS = 4000,                  /* CHECKs and foreign keys of one table */
    LIMIT_PARAMETERS = 65535,
    LIMIT_VALUE_BYTES = 64 * 1024 * 1024,
    LIMIT_ROW_BYTES = 128 * 1024 * 1024,
    LIMIT_EXPANSION_BYTES = 256 * 1024 * 1024, /* memory for what is bound afresh at each mention */
    /* memory for a statement's syntax tree, and again for its plan */
    LIMIT_COMPILED_BYTES = 512 * 1024 * 1024,
    LIMIT_SCRATCH_BYTES = 1024 * 1024 * 1024, /* the strings that one operator makes for one row */
    LIMIT_LIKE_RETRIES = 1000 * 1000 * 1000,  /* bytes of its pattern that one LIKE compares in vain */
    LIMIT_CONNECTIONS = 1024,
};

#endif
