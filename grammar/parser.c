/* The limits and the errors that the constructors of the tree share. */
#include "grammar/parser.h"

#include <stdio.h>

#include "base/utf8.h"
#include "grammar/keywords.h"

enum {
    EXCERPT_CHARACTERS = 40
};

struct excerpt parser_excerpt(const struct parser *parser, struct span span)
{
    struct slice text = parser_text(parser, span);
    size_t most = utf8_skip(text.data, text.length, EXCERPT_CHARACTERS);
    size_t length = 0;
    while (length < most && (unsigned char)text.data[length] >= ' ' && text.data[length] != '\x7F')
        length++;
    struct excerpt excerpt;
    snprintf(excerpt.text, sizeof excerpt.text, "%.*s%s", (int)length, text.data,
             length < text.length ? "..." : "");
    return excerpt;
}

int parser_deepen(struct parser *parser, int *depth, int child_depth)
{
    if (child_depth >= LIMIT_NESTING)
        return parser_too_deep(parser, parser->last);
    if (*depth <= child_depth)
        *depth = child_depth + 1;
    return STATUS_OK;
}

int parser_deepen_by(struct parser *parser, int *depth, const struct ast_expr *child)
{
    return child == NULL ? STATUS_OK : parser_deepen(parser, depth, child->depth);
}

int parser_deepen_by_all(struct parser *parser, int *depth, struct ast_exprs children)
{
    for (int i = 0; i < children.count; i++)
        TRY(parser_deepen_by(parser, depth, children.items[i]));
    return STATUS_OK;
}

/* Inner queries are finished first, so those that start after this one does are inside it. */
int parser_nest(struct parser *parser, struct span span)
{
    int inside = 0;
    while (inside < parser->query_levels && parser->latest_query[inside] > span.offset)
        inside++;
    if (inside == LIMIT_QUERY_NESTING)
        return diag_error_at(parser->diag, ERR_LIMIT, span, "Queries are nested more than %d deep.",
                             LIMIT_QUERY_NESTING);
    parser->latest_query[inside] = span.offset;
    if (inside == parser->query_levels)
        parser->query_levels++;
    return STATUS_OK;
}

int parser_check_room(struct parser *parser, int count, int limit, const char *things)
{
    if (count < limit)
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_LIMIT, parser->last, "There are more than %d %s.", limit, things);
}

int parser_too_deep(struct parser *parser, struct span span)
{
    return diag_error_at(parser->diag, ERR_LIMIT, span,
                         "The statement is nested more than %d deep. Each operator of a chain such as "
                         "a + b + c counts as a level.",
                         LIMIT_NESTING);
}

int parser_repeated(struct parser *parser, struct span span, const char *clause)
{
    return diag_error_at(parser->diag, ERR_SYNTAX, span, "%s is given twice.", clause);
}

int parser_refuse(struct parser *parser, struct span span, const char *feature)
{
    return diag_error_at(parser->diag, ERR_UNSUPPORTED, span, "%s is not supported.", feature);
}

int parser_refuse_word(struct parser *parser, struct token keyword)
{
    return parser_refuse(parser, keyword.span, keyword_find(parser_text(parser, keyword.span))->word);
}
