/* The state of one parse, and what all the constructors of the tree share.
 *
 * A constructor runs when its rule's last token has been read and no later one, so a node's span is from the
 * first token of the rule, which the action passes as `from`, to parser->last. */
#ifndef GRAMMAR_PARSER_H
#define GRAMMAR_PARSER_H

#include "ast/statement.h"
#include "base/limits.h"
#include "grammar/lexer.h"

struct parameter_list {
    int count;
    const char **names;
    bool are_numbered;
    int rowset_size;
    struct span last; /* where one was last seen, if count is not 0 */
    int bucket_count;
    int *buckets; /* a hash table of the named ones: index + 1, or 0 */
};

struct parser {
    struct arena *arena;
    struct diag *diag;
    struct lexer lexer;
    int status;
    int goal; /* one of the TOKEN_START_ tokens, or 0 for a statement */
    struct span last;
    struct parameter_list parameters;
    struct ast_change *embedded; /* the last one read, or NULL */

    /* latest_query[n] is where the latest query that holds n levels of others starts. */
    int query_levels;
    int latest_query[LIMIT_QUERY_NESTING];

    struct ast_statement *statement;
    struct ast_expr *expr;
    struct ast_query *query;
};

static inline struct span parser_span(const struct parser *parser, struct span from)
{
    return (struct span){ from.offset, parser->last.offset + parser->last.length - from.offset };
}

static inline struct slice parser_text(const struct parser *parser, struct span span)
{
    return slice_of(parser->lexer.text + span.offset, (size_t)span.length);
}

/* Adds an element to an array that only this has ever sized. Returns from the caller if memory runs out. */
#define PARSER_APPEND(parser, array, count, element)                                                         \
    do {                                                                                                     \
        void *grown = arena_grow((parser)->arena, array, (size_t)(count), sizeof(__typeof__(*(array))));     \
        TRY_ALLOC(grown);                                                                                    \
        (array) = grown;                                                                                     \
        (array)[(count)++] = (element);                                                                      \
    } while (0)

/* The start of some text of the statement, for a message. Returned by value. */
struct excerpt {
    char text[176];
};
struct excerpt parser_excerpt(const struct parser *parser, struct span span);

/* Makes a node's *depth greater than a child's, within LIMIT_NESTING. */
int parser_deepen(struct parser *parser, int *depth, int child_depth);

/* The same for a child that is an expression, or NULL; and for several. */
int parser_deepen_by(struct parser *parser, int *depth, const struct ast_expr *child);
int parser_deepen_by_all(struct parser *parser, int *depth, struct ast_exprs children);

/* Counts a query or an embedded statement in parentheses, just read, against LIMIT_QUERY_NESTING. */
int parser_nest(struct parser *parser, struct span span);

/* An error if a list of `count` `things` has no room for one more. */
int parser_check_room(struct parser *parser, int count, int limit, const char *things);

/* These always give an error. `feature` and `clause` start a sentence. */
int parser_too_deep(struct parser *parser, struct span span);
int parser_repeated(struct parser *parser, struct span span, const char *clause);
int parser_refuse(struct parser *parser, struct span span, const char *feature);
int parser_refuse_word(struct parser *parser, struct token keyword);

#endif
