/* COMMENT ON. A comment is part of the definition, and changes nothing else. */
#include "ast/definition.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/statements.h"

int ddl_comment(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    const char *text = ast->comment.text == NULL || ast->comment.text[0] == '\0' ? NULL : ast->comment.text;
    struct definition draft = *found;
    if (found->id == 0)
        return diag_error(ddl->diag, ERR_UNSUPPORTED,
                          "A comment on the %s %s, which is part of every database, is not supported.",
                          definition_noun(found), name_quote(&found->name).text);
    if (ast->comment.column.text != NULL) {
        int column = 0;
        TRY(draft_find_column(ddl, found, &ast->comment.column, &column));
        TRY_ALLOC(draft.columns = arena_copy(ddl->arena, found->columns,
                                             (size_t)found->column_count * sizeof *found->columns));
        draft.columns[column].comment = text;
    } else if (ast->object == AST_OBJECT_INDEX) {
        TRY_ALLOC(draft.keys =
                      arena_copy(ddl->arena, found->keys, (size_t)found->key_count * sizeof *found->keys));
        draft.keys[definition_find_key(found, SPACE_INDEX, ast->name.object)].comment = text;
    } else {
        draft.comment = text;
    }
    return ddl_store(ddl, &draft);
}
