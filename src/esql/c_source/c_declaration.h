/* Reading C declarations. The compiler judges them; this only learns the names and types that it can, and in
 * a declare section rewrites SQL's types as C's. */
#ifndef ESQL_C_SOURCE_C_DECLARATION_H
#define ESQL_C_SOURCE_C_DECLARATION_H

#include "esql/c_source/unit.h"

enum c_place {
    C_IN_BLOCK,
    C_IN_CLASS,
    C_IN_PARAMETERS, /* these two declare names for the block that follows */
    C_IN_FOR
};

/* Reads the declaration that starts at `offset`, if one does, and says how far it came. */
int c_declaration_read(struct unit *unit, enum c_place place, int offset, int *reached);

/* ---- Shared with sql_type.c ---- */

struct c_parser {
    struct unit *unit;
    enum c_place place;
    struct c_lexer lexer;
    struct c_token token; /* never a directive; it stays at the end, and at EXEC SQL */
    struct span last;     /* of the token before */
    int nesting;          /* of structures */
};

/* What stands before the first declarator. */
struct c_specifiers {
    struct c_type type;
    bool has_type;
    bool is_typedef;
    struct slice rows; /* the [n] of ROWSET [n] */
    int text_bytes;    /* the array that a type such as DATE adds to each declarator; or 0 */
};

void c_parser_advance(struct c_parser *parser);

/* From an opening bracket of any kind, to past its partner. */
void c_parser_skip_group(struct c_parser *parser);

/* If ROWSET [n], a type of SQL or a CHARACTER SET comes next, reads and rewrites it. Otherwise STATUS_END. */
int sql_type_read(struct c_parser *parser, struct c_specifiers *specifiers);

#endif
