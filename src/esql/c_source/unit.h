/* The state of one translation, which goes through the source once, from top to bottom.
 *
 * A function that finds a fault records it in `diag`, with a span of the source, and returns its status. The
 * caller that can go on, at the next statement or declaration, passes that to unit_report. */
#ifndef ESQL_C_SOURCE_UNIT_H
#define ESQL_C_SOURCE_UNIT_H

#include "esql/c_source/c_lexer.h"
#include "esql/c_source/c_names.h"
#include "esql/c_source/writer.h"

enum {
    UNIT_DEEPEST_BRACES = 1000,
    UNIT_LONGEST_STATEMENT_MIB = 1,
    UNIT_MOST_DIRECTIVES = 1000, /* each statement lists all that stand above it */
    UNIT_MOST_ERRORS = 100
};

/* In the order in which they are tested. */
enum whenever_condition {
    WHENEVER_NOT_FOUND,
    WHENEVER_ERROR,
    WHENEVER_WARNING,
    WHENEVER_COUNT
};

enum outcome_variable {
    OUTCOME_SQLCODE,
    OUTCOME_SQLSTATE,
    OUTCOME_COUNT
};

struct outcome_use {
    bool is_declared; /* anywhere in the file */
    bool is_read;     /* anywhere in its code */
    bool is_assumed;  /* to come from a header, and so to be visible everywhere */
};

struct unit {
    struct arena arena;
    struct diag diag;
    struct source source;
    struct writer writer;
    struct buffer messages;
    int error_count;
    bool has_given_up; /* the rest of the source is not read, and nothing more is reported */

    struct c_names names;
    int depth;    /* of the blocks around this place */
    int function; /* tells the function around this place from others; 0 outside any */
    bool in_section;
    struct span section; /* the BEGIN DECLARE SECTION */
    struct outcome_use outcomes[OUTCOME_COUNT];

    const char *actions[WHENEVER_COUNT]; /* C statements; NULL for CONTINUE */
    struct declared_cursor *cursors;     /* the last first */

    /* The SQL of each CONTROL QUERY DEFAULT, SET CATALOG and SET SCHEMA, which holds from its place on. */
    const char **directives;
    int directive_count;
};

extern const char *const outcome_names[OUTCOME_COUNT];

/* Moves what is in `diag` to the messages. Gives STATUS_OK unless memory has run out. */
int unit_report(struct unit *unit, int status);

/* The same, for an error after which there is no going on. */
int unit_give_up(struct unit *unit);

/* Says that a feature is not supported, and what to do about it if `advice` is not NULL. */
int unit_refuse(struct unit *unit, struct span span, const char *feature, const char *advice);

/* Gives `span` to all that is in `diag`, for what the engine said of a text other than the source. */
void unit_place_conditions(struct unit *unit, struct span span);

#define unit_error(unit, span, ...) diag_error_at(&(unit)->diag, ERR_SYNTAX, span, __VA_ARGS__)

/* The arguments of "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).length, (slice).data

#endif
