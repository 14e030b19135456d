/* Upgrading a definition of format 1 as it is read. There, a NUMERIC or DECIMAL with no precision was (9,
 * 0). Columns are stored with their sizes, but views, defaults and CHECKs are stored as text, so the sizes
 * are added to each CAST that lacks them. */
#include "catalog/upgrade.h"

#include "grammar/lexer.h"

#define OLD_SIZES "(9, 0)"

/* `casts` has a byte for each parenthesis that is open: whether it is a CAST's. */
static int add_sizes(const char *sql, struct buffer *casts, struct buffer *out)
{
    struct lexer lexer = { .text = sql, .end = (int)strlen(sql) };
    int copied = 0;
    int previous = TOKEN_FINISH;
    for (struct token token; (token = lexer_next(&lexer, previous)).kind != TOKEN_FINISH;) {
        bool is_target = previous == TOKEN_AS && casts->length > 0 && casts->data[casts->length - 1] != 0;
        bool is_decimal =
            token.kind == TOKEN_NUMERIC || token.kind == TOKEN_DECIMAL || token.kind == TOKEN_DEC;
        struct lexer ahead = lexer;
        if (token.kind == TOKEN_LEFT_PAREN) {
            TRY(buffer_append_byte(casts, previous == TOKEN_CAST));
        } else if (token.kind == TOKEN_RIGHT_PAREN && casts->length > 0) {
            casts->length--;
        } else if (is_target && is_decimal && lexer_next(&ahead, token.kind).kind != TOKEN_LEFT_PAREN) {
            int end = token.span.offset + token.span.length;
            TRY(buffer_printf(out, "%.*s" OLD_SIZES, end - copied, sql + copied));
            copied = end;
        }
        previous = token.kind;
    }
    return buffer_printf(out, "%s", sql + copied);
}

static int upgrade_sql(struct arena *arena, const char **sql)
{
    if (*sql == NULL)
        return STATUS_OK;
    struct buffer casts = { 0 };
    struct buffer out = { 0 };
    int status = add_sizes(*sql, &casts, &out);
    buffer_free(&casts);
    return buffer_move_to_arena(&out, status, arena, sql);
}

int definition_upgrade(struct arena *arena, struct definition *definition)
{
    for (int i = 0; i < definition->column_count; i++)
        TRY(upgrade_sql(arena, &definition->columns[i].default_sql));
    for (int i = 0; i < definition->check_count; i++)
        TRY(upgrade_sql(arena, &definition->checks[i].sql));
    return upgrade_sql(arena, &definition->query_sql);
}
