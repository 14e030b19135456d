/* PREPARE, EXECUTE, DESCRIBE, ALLOCATE and DEALLOCATE. Their SQL is checked at run time. */
#include "esql/exec_sql/embedded.h"

static int read_statement_name(struct sql_reader *reader, struct request *request)
{
    return request_read_name(reader, "the name of a statement", &request->prepared);
}

static int read_text(struct sql_reader *reader, struct request *request)
{
    request->directive_count = reader->unit->directive_count;
    if (sql_token_is_host(reader_peek(reader, 0)))
        return hostvar_read(reader, &request->text);
    return reader_take_string(reader, "a host variable or a string", &request->sql);
}

int embedded_prepare(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_PREPARE";
    TRY(read_statement_name(reader, request));
    TRY(reader_expect(reader, "FROM"));
    return read_text(reader, request);
}

int embedded_execute_immediate(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_EXECUTE_IMMEDIATE";
    return read_text(reader, request);
}

int embedded_execute(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_EXECUTE";
    TRY(read_statement_name(reader, request));
    if (request->key_by != NULL)
        return unit_refuse(reader->unit, request->prepared.span, "KEY BY with a prepared statement", NULL);
    for (;;) {
        if (request->inputs.count == 0 && reader_accept(reader, "USING"))
            TRY(hostvar_read_list(reader, &request->inputs));
        else if (request->outputs.count == 0 && reader_accept(reader, "INTO"))
            TRY(hostvar_read_list(reader, &request->outputs));
        else
            return STATUS_OK;
    }
}

int embedded_deallocate(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_DEALLOCATE";
    TRY(reader_expect(reader, "PREPARE"));
    return read_statement_name(reader, request);
}

int embedded_allocate_descriptor(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_ALLOCATE_DESCRIPTOR";
    TRY(hostvar_read_descriptor(reader, &request->text));
    return reader_accept(reader, "WITH MAX") ? hostvar_read_integer(reader, &request->condition) : STATUS_OK;
}

int embedded_deallocate_descriptor(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_DEALLOCATE_DESCRIPTOR";
    return hostvar_read_descriptor(reader, &request->text);
}

int embedded_describe(struct sql_reader *reader, struct request *request)
{
    bool is_input = reader_accept(reader, "INPUT");
    if (!is_input)
        reader_accept(reader, "OUTPUT");
    request->kind = is_input ? "MX_ESQL_DESCRIBE_INPUT" : "MX_ESQL_DESCRIBE_OUTPUT";
    TRY(read_statement_name(reader, request));
    TRY(reader_expect(reader, "USING"));
    reader_accept(reader, "SQL");
    TRY(reader_expect(reader, "DESCRIPTOR"));
    return hostvar_read_descriptor(reader, &request->text);
}
