/* The trees of these statements point to nothing, so a copy outlives its arena. */
#include "api/phrases.h"

const struct ast_statement *phrases_find(const struct phrases *phrases, const char *text)
{
    for (int i = 0; i < phrases->count; i++) {
        if (strcmp(phrases->items[i].text, text) == 0)
            return &phrases->items[i].ast;
    }
    return NULL;
}

void phrases_consider(struct phrases *phrases, const char *text, const struct ast_statement *ast)
{
    size_t size = strlen(text) + 1;
    if ((ast->kind != AST_STATEMENT_BEGIN && ast->kind != AST_STATEMENT_COMMIT &&
         ast->kind != AST_STATEMENT_ROLLBACK) ||
        ast->parameter_count > 0 || size > PHRASE_SIZE || phrases->count == PHRASE_COUNT)
        return;
    memcpy(phrases->items[phrases->count].text, text, size);
    phrases->items[phrases->count++].ast = *ast;
}
