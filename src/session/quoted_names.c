/* Reading the quoted names of a served client as PostgreSQL does. */
#include "session/quoted_names.h"

#include <string.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/characters.h"
#include "base/limits.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/contents.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "grammar/lexer.h"

static bool is_lower_case(struct slice name)
{
    return name.length > 0 && !character_is_digit(name.data[0]) &&
           strspn(name.data, "abcdefghijklmnopqrstuvwxyz0123456789_") == name.length;
}

static bool is_spelt(const char *stored, struct slice name)
{
    return stored != NULL && strncmp(stored, name.data, name.length) == 0 && stored[name.length] == '\0';
}

static bool is_in_catalog(const struct catalog *catalog, struct slice name)
{
    for (size_t i = 0; i < catalog_count(catalog); i++) {
        const struct definition *definition = catalog_at(catalog, i);
        if (is_spelt(name_last(&definition->name), name))
            return true;
        for (int j = 0; j < definition->column_count; j++) {
            if (is_spelt(definition->columns[j].name, name))
                return true;
        }
        for (int j = 0; j < definition->key_count; j++) {
            if (is_spelt(definition->keys[j].name, name))
                return true;
        }
    }
    return false;
}

int quoted_names_fold(mx_conn *conn, struct arena *arena, struct slice *text)
{
    if (text->length > LIMIT_STATEMENT_BYTES || memchr(text->data, '"', text->length) == NULL)
        return STATUS_OK;
    char *copy = arena_strndup(arena, text->data, text->length);
    TRY_ALLOC(copy);
    TRY(catalog_refresh(conn->txn, &conn->diag, &conn->catalog));
    text->data = copy;
    struct lexer lexer = { .text = copy, .end = (int)text->length };
    for (struct token token; (token = lexer_next(&lexer, 0)).kind != TOKEN_FINISH;) {
        char *start = copy + token.span.offset;
        struct slice name = slice_of(start + 1, (size_t)token.span.length - 2);
        if (token.kind != TOKEN_IDENTIFIER || start[0] != '"' || !is_lower_case(name) ||
            is_in_catalog(conn->catalog, name))
            continue;
        for (size_t i = 1; i <= name.length; i++)
            start[i] = character_upper(start[i]);
    }
    return STATUS_OK;
}
