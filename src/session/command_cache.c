/* The cache of parsed transaction statements. The trees of these statements point to nothing, so a copy
 * outlives its arena. */
#include "session/command_cache.h"

const struct ast_statement *command_cache_find(const struct command_cache *commands, const char *text)
{
    for (int i = 0; i < commands->count; i++) {
        if (strcmp(commands->items[i].text, text) == 0)
            return &commands->items[i].ast;
    }
    return NULL;
}

void command_cache_offer(struct command_cache *commands, const char *text, const struct ast_statement *ast)
{
    size_t size = strlen(text) + 1;
    if ((ast->kind != AST_STATEMENT_BEGIN && ast->kind != AST_STATEMENT_COMMIT &&
         ast->kind != AST_STATEMENT_ROLLBACK) ||
        ast->parameter_count > 0 || size > COMMAND_TEXT_SIZE || commands->count == COMMAND_CACHE_ENTRIES)
        return;
    memcpy(commands->items[commands->count].text, text, size);
    commands->items[commands->count++].ast = *ast;
}
