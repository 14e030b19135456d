/* Constructors of names, and of lists and paths of them. */
#include "grammar/make/name.h"

#include "base/characters.h"
#include "base/utf8.h"
#include "grammar/keywords.h"

enum {
    LONGEST_PATH = 4 /* catalog.schema.table.column */
};

char *make_unquoted(struct parser *parser, struct slice quoted, size_t *length)
{
    char *text = arena_alloc(parser->arena, quoted.length - 1);
    if (text == NULL)
        return NULL;
    size_t count = 0;
    for (size_t i = 1; i < quoted.length - 1; i++) {
        text[count++] = quoted.data[i];
        if (quoted.data[i] == quoted.data[0])
            i++;
    }
    text[count] = '\0';
    *length = count;
    return text;
}

int make_name_fit(struct parser *parser, struct span span, struct slice name)
{
    if (name.length <= LIMIT_NAME_CHARACTERS || utf8_count(name.data, name.length) <= LIMIT_NAME_CHARACTERS)
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_NAME_TOO_LONG, span, "The name %s is longer than %d characters.",
                         parser_excerpt(parser, span).text, LIMIT_NAME_CHARACTERS);
}

static int make_delimited_name(struct parser *parser, struct span span, struct ast_name *name)
{
    size_t length;
    char *text = make_unquoted(parser, parser_text(parser, span), &length);
    TRY_ALLOC(text);
    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    if (length == 0)
        return diag_error_at(parser->diag, ERR_SYNTAX, span,
                             "A name cannot be empty. A string is written in single quotes.");
    *name = (struct ast_name){ text, span };
    return make_name_fit(parser, span, slice_of(text, length));
}

int make_name(struct parser *parser, struct token token, struct ast_name *name)
{
    struct slice word = parser_text(parser, token.span);
    if (word.data[0] == '"')
        return make_delimited_name(parser, token.span, name);
    TRY(make_name_fit(parser, token.span, word));
    char *text = arena_strndup(parser->arena, word.data, word.length);
    TRY_ALLOC(text);
    for (size_t i = 0; i < word.length; i++)
        text[i] = character_upper(text[i]);
    *name = (struct ast_name){ text, token.span };
    return STATUS_OK;
}

/* There is room for all the columns of a table, and for its SYSKEY. */
int make_names(struct parser *parser, struct ast_names *names, struct ast_name name)
{
    TRY(parser_check_room(parser, names->count, LIMIT_COLUMNS + 1, "columns in one list"));
    PARSER_APPEND(parser, names->items, names->count, name);
    return STATUS_OK;
}

int make_more_names(struct parser *parser, struct ast_names *names, struct ast_names more)
{
    for (int i = 0; i < more.count; i++)
        TRY(make_names(parser, names, more.items[i]));
    return STATUS_OK;
}

static int too_many_parts(struct parser *parser, struct span span, const char *longest)
{
    return diag_error_at(parser->diag, ERR_NAME_PARTS, span,
                         "The name %s has too many parts. The most that it can have is %s.",
                         parser_excerpt(parser, span).text, longest);
}

int make_path(struct parser *parser, struct ast_names *path, struct ast_name name)
{
    if (path->count == LONGEST_PATH)
        return too_many_parts(parser, parser_span(parser, path->items[0].span),
                              "catalog.schema.table, and then a column");
    PARSER_APPEND(parser, path->items, path->count, name);
    return STATUS_OK;
}

int make_quoted_path(struct parser *parser, struct token string, struct ast_names *path)
{
    struct lexer lexer = { parser->lexer.text, string.span.offset + 1,
                           string.span.offset + string.span.length - 1 };
    *path = (struct ast_names){ 0 };
    for (;;) {
        struct token part = lexer_next(&lexer, TOKEN_DOT);
        struct slice text = parser_text(parser, part.span);
        if ((part.kind != TOKEN_IDENTIFIER && keyword_find(text) == NULL) ||
            memchr(text.data, '\'', text.length) != NULL)
            break;
        struct ast_name name;
        TRY(make_name(parser, part, &name));
        TRY(make_path(parser, path, name));
        int after = lexer_next(&lexer, TOKEN_IDENTIFIER).kind;
        if (after == TOKEN_FINISH)
            return STATUS_OK;
        if (after != TOKEN_DOT)
            break;
    }
    return diag_error_at(parser->diag, ERR_SYNTAX, string.span,
                         "The string %s does not hold a name. Write the name without the single quotes.",
                         parser_excerpt(parser, string.span).text);
}

int make_qualified_name(struct parser *parser, struct ast_names path, enum name_level level,
                        struct ast_object_name *name)
{
    static const char *const forms[] = { "catalog", "catalog.schema", "catalog.schema.object" };
    *name = (struct ast_object_name){ 0 };
    if (path.count == 0)
        return STATUS_OK;
    struct span first = path.items[0].span;
    struct span last = path.items[path.count - 1].span;
    name->span = (struct span){ first.offset, last.offset + last.length - first.offset };
    int missing = (int)level + 1 - path.count;
    if (missing < 0)
        return too_many_parts(parser, name->span, forms[level]);
    const char **parts[] = { &name->catalog, &name->schema, &name->object };
    for (int i = 0; i < path.count; i++)
        *parts[missing + i] = path.items[i].text;
    return STATUS_OK;
}

int make_object_name(struct parser *parser, struct ast_names path, enum name_level level,
                     struct ast_object_name **name)
{
    TRY_ALLOC(*name = ARENA_NEW(parser->arena, struct ast_object_name));
    return make_qualified_name(parser, path, level, *name);
}
