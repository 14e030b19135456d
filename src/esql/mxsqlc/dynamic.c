/* PREPARE, EXECUTE and DEALLOCATE. Their SQL is checked at run time. */
#include "esql/mxsqlc/embedded.h"

static int read_statement_name(struct phrase *phrase, struct request *request)
{
    return request_read_name(phrase, "the name of a statement", &request->prepared);
}

static int read_text(struct phrase *phrase, struct request *request)
{
    request->directive_count = phrase->unit->directive_count;
    if (sql_token_is_host(phrase_peek(phrase, 0)))
        return hostvar_read(phrase, &request->text);
    return phrase_take_string(phrase, "a host variable or a string", &request->sql);
}

int embedded_prepare(struct phrase *phrase, struct request *request)
{
    request->kind = "MX_ESQL_PREPARE";
    TRY(read_statement_name(phrase, request));
    TRY(phrase_expect(phrase, "FROM"));
    return read_text(phrase, request);
}

int embedded_execute_immediate(struct phrase *phrase, struct request *request)
{
    request->kind = "MX_ESQL_EXECUTE_IMMEDIATE";
    return read_text(phrase, request);
}

int embedded_execute(struct phrase *phrase, struct request *request)
{
    request->kind = "MX_ESQL_EXECUTE";
    TRY(read_statement_name(phrase, request));
    if (request->key_by != NULL)
        return unit_refuse(phrase->unit, request->prepared.span, "KEY BY with a prepared statement", NULL);
    for (;;) {
        if (request->inputs.count == 0 && phrase_accept(phrase, "USING"))
            TRY(hostvar_read_list(phrase, &request->inputs));
        else if (request->outputs.count == 0 && phrase_accept(phrase, "INTO"))
            TRY(hostvar_read_list(phrase, &request->outputs));
        else
            return STATUS_OK;
    }
}

int embedded_deallocate(struct phrase *phrase, struct request *request)
{
    request->kind = "MX_ESQL_DEALLOCATE";
    TRY(phrase_expect(phrase, "PREPARE"));
    return read_statement_name(phrase, request);
}
