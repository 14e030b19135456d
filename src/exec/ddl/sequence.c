/* CREATE and ALTER SEQUENCE. A RESTART gives the sequence a new counter, so that a rollback goes back to the
 * old one. */
#include <inttypes.h>

#include "ast/definition.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/object_name.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "catalog/rows.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/statements.h"
#include "txn/schema.h"
#include "value/type.h"
#include "value/value.h"

static int draft_sequence(const struct ddl *ddl, const struct ast_sequence *ast, struct definition *draft)
{
    struct sequence_definition *sequence = &draft->sequence;
    struct identity_restart restart = sequence->values.restart;
    struct identity *values = &sequence->values;
    const char *owner = arena_printf(ddl->arena, "Sequence %s", name_quote(&draft->name).text);
    TRY_ALLOC(owner);
    TRY(draft_complete_values(ddl, &ast->options, &sequence->type, owner, values));
    if (ast->says_cycle)
        sequence->cycles = ast->options.cycle;
    if (ast->restarts || sequence->counter == 0) {
        if (sequence->counter != 0)
            TRY(schema_drop_tree(ddl->txn, draft->id, sequence->counter));
        TRY(schema_new_id(ddl->txn, &sequence->counter));
        restart = (struct identity_restart){ true,
                                             ast->exhausts        ? identity_limit(values)
                                             : ast->restart.given ? ast->restart.value
                                                                  : values->start,
                                             -ast->exhausts };
    }
    values->restart = restart;
    if (restart.value < values->minimum || restart.value > values->maximum)
        return diag_error(ddl->diag, ERR_BAD_DEFINITION,
                          "%s would count from %" PRId64 ", which is not between MINVALUE %" PRId64
                          " and MAXVALUE %" PRId64 ". Give it a RESTART WITH a value that is.",
                          owner, restart.value, values->minimum, values->maximum);
    return STATUS_OK;
}

int ddl_create_sequence(const struct ddl *ddl, const struct ast_definition *ast,
                        const struct object_name *name)
{
    struct definition draft = { .kind = OBJECT_SEQUENCE, .name = *name };
    struct ast_sequence said = ast->sequence;
    said.options.span = NO_SPAN;
    draft.sequence.type = said.type.kind == TYPE_UNKNOWN ? type_of(TYPE_LARGEINT) : said.type;
    TRY(catalog_require_schema(ddl->catalog, ddl->diag, name));
    TRY(schema_new_id(ddl->txn, &draft.id));
    TRY(draft_sequence(ddl, &said, &draft));
    return catalog_insert(ddl->txn, ddl->diag, ddl->arena, &draft);
}

static void keep_unless_said(struct ast_option_number *option, int64_t value)
{
    if (!option->given && !option->declined)
        *option = (struct ast_option_number){ .given = true, .value = value };
}

/* A bound that was the old type's becomes the new one's. */
int ddl_alter_sequence(const struct ddl *ddl, const struct ast_definition *ast,
                       const struct definition *found)
{
    const struct identity *old = &found->sequence.values;
    struct value_range range = value_range(&found->sequence.type);
    struct definition draft = *found;
    struct ast_sequence said = ast->sequence;
    bool is_retyped = said.type.kind != TYPE_UNKNOWN;
    said.options.span = NO_SPAN;
    keep_unless_said(&said.options.start, old->start);
    keep_unless_said(&said.options.increment, old->increment);
    if (!is_retyped || old->minimum != range.least)
        keep_unless_said(&said.options.minimum, old->minimum);
    if (!is_retyped || old->maximum != range.greatest)
        keep_unless_said(&said.options.maximum, old->maximum);
    if (is_retyped)
        draft.sequence.type = said.type;
    TRY(draft_sequence(ddl, &said, &draft));
    return ddl_store(ddl, &draft);
}
