/* Constructors of triggers and compound statements. */
#include "grammar/make/routine.h"

#include <string.h>

#include "grammar/make/literal.h"
#include "grammar/make/parameter.h"
#include "grammar/make/statement.h"

int make_block(struct parser *parser, struct ast_statement **block, struct ast_statement *item)
{
    if (*block == NULL)
        TRY(make_statement(parser, AST_STATEMENT_BLOCK, block));
    PARSER_APPEND(parser, (*block)->block.items, (*block)->block.count, item);
    return STATUS_OK;
}

int make_choice(struct parser *parser, struct ast_expr *condition, struct ast_statement *then,
                struct ast_statement *otherwise, struct ast_statement **choice)
{
    TRY(make_statement(parser, AST_STATEMENT_IF, choice));
    (*choice)->choice = (struct ast_choice){ condition, then, otherwise };
    return STATUS_OK;
}

/* Classes 00, 01 and 02 are no errors. */
int make_signal(struct parser *parser, struct token sqlstate, struct ast_expr *message,
                struct ast_statement **signal)
{
    const char *text = NULL;
    TRY(make_text(parser, sqlstate, &text));
    if (strlen(text) != 5 || strspn(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 5 ||
        strncmp(text, "03", 2) < 0)
        return diag_error_at(parser->diag, ERR_SYNTAX, sqlstate.span,
                             "An SQLSTATE is five digits or capitals, and that of an error does not begin "
                             "with 00, 01 or 02. 45000 is usual.");
    TRY(make_statement(parser, AST_STATEMENT_SIGNAL, signal));
    (*signal)->signal = (struct ast_signal){ text, message };
    return STATUS_OK;
}

int make_misplaced_step(struct parser *parser, struct token word)
{
    enum error_number number = ERR_UNSUPPORTED;
    if (word.kind == TOKEN_COMMIT || word.kind == TOKEN_ROLLBACK || word.kind == TOKEN_SAVEPOINT)
        number = ERR_TRANSACTION_IN_COMPOUND;
    else if (word.kind == TOKEN_CREATE || word.kind == TOKEN_ALTER || word.kind == TOKEN_DROP)
        number = ERR_DDL_IN_COMPOUND;
    return diag_error_at(parser->diag, number, word.span,
                         "%s is not supported in a trigger or a compound statement. They take INSERT, "
                         "UPDATE, DELETE, MERGE, IF, SET and SIGNAL, "
                         "between BEGIN and END if there are several.",
                         parser_excerpt(parser, word.span).text);
}

int make_trigger(struct parser *parser, struct ast_trigger *trigger, bool or_replace, struct token timing)
{
    trigger->or_replace = or_replace;
    trigger->is_before = trigger->is_per_row = timing.kind == TOKEN_BEFORE;
    return timing.kind == TOKEN_INSTEAD ? parser_refuse(parser, timing.span, "An INSTEAD OF trigger")
                                        : STATUS_OK;
}

int make_trigger_event(struct parser *parser, struct ast_trigger *trigger, struct token event,
                       struct ast_names columns)
{
    enum ast_change_kind kind = event.kind == TOKEN_INSERT   ? AST_INSERT
                                : event.kind == TOKEN_UPDATE ? AST_UPDATE
                                                             : AST_DELETE;
    if ((trigger->events >> kind & 1) != 0)
        return parser_repeated(parser, event.span, "The event");
    if (columns.count > 0 && kind != AST_UPDATE)
        return diag_error_at(parser->diag, ERR_SYNTAX, columns.items[0].span,
                             "Only UPDATE takes a list of columns.");
    trigger->events |= 1U << kind;
    if (kind == AST_UPDATE)
        trigger->columns = columns;
    return STATUS_OK;
}

int make_trigger_row(struct parser *parser, struct ast_trigger *trigger, struct token version,
                     struct ast_name name)
{
    struct ast_name *given = version.kind == TOKEN_OLD ? &trigger->old_name : &trigger->new_name;
    if (given->text != NULL)
        return parser_repeated(parser, version.span, version.kind == TOKEN_OLD ? "OLD" : "NEW");
    *given = name;
    return STATUS_OK;
}

int make_trigger_action(struct parser *parser, struct ast_definition *definition,
                        const struct ast_statement *action)
{
    struct lexer lexer = { parser->lexer.text, action->span.offset, parser->lexer.end };
    struct span span = parser_span(parser, lexer_next(&lexer, 0).span);
    definition->trigger.sql_offset = span.offset;
    return make_stored_text(parser, span, "A trigger", &definition->trigger.sql);
}

int make_trigger_table(struct parser *parser, struct ast_definition *drop, struct token on,
                       const struct ast_object_name *table)
{
    if (drop->object != AST_OBJECT_TRIGGER)
        return diag_error_at(parser->diag, ERR_SYNTAX, on.span,
                             "Only DROP TRIGGER takes ON. Name the object alone.");
    drop->trigger.table = *table;
    return STATUS_OK;
}
