/* Constructors of whole statements, and of the clauses of those that control a connection. */
#include "grammar/make/statement.h"

int make_statement(struct parser *parser, enum ast_statement_kind kind, struct ast_statement **statement)
{
    TRY_ALLOC(*statement = ARENA_NEW(parser->arena, struct ast_statement));
    (*statement)->kind = kind;
    return STATUS_OK;
}

int make_query_statement(struct parser *parser, struct ast_query *query, struct ast_statement **statement)
{
    TRY(make_statement(parser, AST_STATEMENT_QUERY, statement));
    (*statement)->span = parser_span(parser, query->span);
    (*statement)->query = query;
    return STATUS_OK;
}

int make_change_statement(struct parser *parser, const struct with_clause *with, struct ast_change *change,
                          struct ast_statement **statement)
{
    if (with != NULL) {
        change->with = with->queries;
        change->span = parser_span(parser, with->span);
        TRY(parser_deepen(parser, &change->depth, with->depth - 1));
    }
    TRY(make_statement(parser, AST_STATEMENT_CHANGE, statement));
    (*statement)->span = change->span;
    (*statement)->change = change;
    return STATUS_OK;
}

/* Both statements list the parameters, so that the explained one can be bound as it stands. */
int make_explain(struct parser *parser, const char *options, struct ast_statement *explained,
                 struct ast_statement **statement)
{
    explained->parameter_count = parser->parameters.count;
    explained->parameter_names = parser->parameters.names;
    TRY(make_statement(parser, AST_STATEMENT_EXPLAIN, statement));
    (*statement)->explain = (struct ast_explain){ .options = options, .statement = explained };
    return STATUS_OK;
}

int make_transaction_mode(struct parser *parser, struct ast_transaction *transaction,
                          struct transaction_mode mode)
{
    if (mode.has_size) {
        if (transaction->diagnostics_size.given)
            return parser_repeated(parser, parser->last, "DIAGNOSTICS SIZE");
        transaction->diagnostics_size = (struct ast_option_number){ .given = true, .value = mode.size };
    } else if (mode.read_only != AST_UNSAID) {
        if (transaction->read_only != AST_UNSAID)
            return parser_repeated(parser, parser->last, "READ ONLY or READ WRITE");
        transaction->read_only = mode.read_only;
    } else {
        if (transaction->isolation != AST_ACCESS_DEFAULT)
            return parser_repeated(parser, parser->last, "ISOLATION LEVEL");
        transaction->isolation = mode.isolation;
    }
    if (transaction->isolation == AST_ACCESS_READ_UNCOMMITTED && transaction->read_only == AST_OFF)
        return diag_error_at(parser->diag, ERR_TRANSACTION_MODES, parser->last,
                             "A READ UNCOMMITTED transaction cannot be READ WRITE. Use READ COMMITTED.");
    return STATUS_OK;
}

int make_set_transaction(struct parser *parser, struct transaction_mode mode,
                         struct ast_statement **statement)
{
    TRY(make_statement(parser, AST_STATEMENT_SET_TRANSACTION, statement));
    return make_transaction_mode(parser, &(*statement)->transaction, mode);
}

int make_set_default(struct parser *parser, enum name_level level, struct ast_names path,
                     struct ast_statement **statement)
{
    TRY(make_statement(
        parser, level == NAME_OF_CATALOG ? AST_STATEMENT_SET_CATALOG : AST_STATEMENT_SET_SCHEMA, statement));
    return make_qualified_name(parser, path, level, &(*statement)->name);
}

int make_timeout(struct parser *parser, const struct ast_object_name *table, bool is_stream,
                 struct ast_expr *value, struct ast_statement **statement)
{
    if (is_stream && table != NULL)
        return diag_error_at(parser->diag, ERR_STREAM_TIMEOUT_TABLE, table->span,
                             "A stream timeout holds for all tables. Write SET TABLE * STREAM TIMEOUT.");
    TRY(make_statement(parser, AST_STATEMENT_SET_TIMEOUT, statement));
    (*statement)->timeout = (struct ast_timeout){ .is_stream = is_stream, .value = value };
    if (table != NULL)
        (*statement)->timeout.table = *table;
    return STATUS_OK;
}

int make_setting(struct parser *parser, struct ast_name attribute, const char *value,
                 struct ast_control **control)
{
    TRY_ALLOC(*control = ARENA_NEW(parser->arena, struct ast_control));
    **control = (struct ast_control){ .attribute = attribute, .value = value };
    return STATUS_OK;
}

int make_control(struct parser *parser, enum ast_statement_kind kind, const struct ast_object_name *table,
                 const struct ast_control *setting, struct ast_statement **statement)
{
    TRY(make_statement(parser, kind, statement));
    if (setting != NULL)
        (*statement)->control = *setting;
    if (table != NULL)
        (*statement)->control.table = *table;
    return STATUS_OK;
}

int make_set_setting(struct parser *parser, struct ast_name name, const char *value,
                     struct ast_statement **statement)
{
    struct ast_control control = { .attribute = name, .value = value, .is_set = true };
    return make_control(parser, AST_STATEMENT_CONTROL_DEFAULT, NULL, &control, statement);
}

int make_default_isolation(struct parser *parser, struct span span, enum ast_access level,
                           struct ast_statement **statement)
{
    const char *value = level == AST_ACCESS_READ_UNCOMMITTED ? "READ_UNCOMMITTED"
                        : level == AST_ACCESS_READ_COMMITTED ? "READ_COMMITTED"
                                                             : "SERIALIZABLE";
    return make_set_setting(parser, (struct ast_name){ "ISOLATION_LEVEL", span }, value, statement);
}

/* It keeps its quotes, since it may be a schema's name. */
int make_setting_word(struct parser *parser, struct token word, const char **value)
{
    struct slice text = parser_text(parser, word.span);
    TRY_ALLOC(*value = arena_strndup(parser->arena, text.data, text.length));
    return STATUS_OK;
}

int make_longer_setting(struct parser *parser, const char **values, const char *value)
{
    TRY_ALLOC(*values = arena_printf(parser->arena, "%.1000s, %s", *values, value));
    return STATUS_OK;
}
