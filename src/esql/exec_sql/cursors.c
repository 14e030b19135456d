/* DECLARE CURSOR, OPEN, FETCH and CLOSE. A declaration writes no code: it is kept as the request that each
 * OPEN makes. Only a cursor that a host variable names is declared at run time. */
#include "base/suggest.h"
#include "esql/exec_sql/embedded.h"
#include "esql/exec_sql/engine_sql.h"

struct declared_cursor {
    struct request open;
    int function;
    bool is_opened;
    const struct hostvar_path *undeclared; /* an input that was not visible at the DECLARE */
    struct declared_cursor *older;
};

static struct declared_cursor *find(const struct unit *unit, const char *name)
{
    struct declared_cursor *cursor = unit->cursors;
    while (cursor != NULL && strcmp(cursor->open.cursor.text, name) != 0)
        cursor = cursor->older;
    return cursor;
}

int embedded_check_cursor(struct unit *unit, const struct request_name *name)
{
    if (name->text == NULL || find(unit, name->text) != NULL)
        return STATUS_OK;
    int status = unit_error(unit, name->span, "The cursor %s is not declared above this place.", name->text);
    struct suggestion suggestion = { .wanted = name->text };
    for (const struct declared_cursor *cursor = unit->cursors; cursor != NULL; cursor = cursor->older)
        suggest_consider(&suggestion, cursor->open.cursor.text);
    if (suggestion.best != NULL)
        diag_append(&unit->diag, "Did you mean %s?", suggestion.best);
    return status;
}

int embedded_check_unopened(struct unit *unit)
{
    for (const struct declared_cursor *cursor = unit->cursors; cursor != NULL; cursor = cursor->older) {
        if (!cursor->is_opened && cursor->undeclared != NULL &&
            hostvar_root(unit, cursor->undeclared) == NULL)
            TRY(unit_report(unit, hostvar_undeclared(unit, cursor->undeclared)));
    }
    return STATUS_OK;
}

static int read_query(struct sql_reader *reader, struct request *request)
{
    struct span start = reader_peek(reader, 0)->span;
    struct ast_statement *tree;
    TRY(engine_sql_read(reader, "", request, &tree));
    if (request->outputs.count > 0)
        return unit_error(reader->unit, request->outputs.items->variable.tokens->span,
                          "A cursor's query has no INTO. Name the variables at FETCH.");
    if (!engine_sql_gives_rows(tree))
        return unit_error(reader->unit, start, "A cursor needs a statement that gives rows.");
    request->kind = "MX_ESQL_OPEN";
    return STATUS_OK;
}

/* From after the cursor's name. */
static int read_definition(struct sql_reader *reader, struct request *request)
{
    if (reader_is_at(reader, "SCROLL") || reader_is_at(reader, "INSENSITIVE"))
        return unit_refuse(reader->unit, reader_peek(reader, 0)->span, "A SCROLL or INSENSITIVE cursor",
                           NULL);
    TRY(reader_expect(reader, "CURSOR"));
    request->with_hold = reader_accept(reader, "WITH HOLD");
    if (!request->with_hold)
        reader_accept(reader, "WITHOUT HOLD");
    TRY(reader_expect(reader, "FOR"));
    TRY(engine_sql_read_rowset_for(reader, request));
    bool names_statement = reader_peek(reader, 1)->kind == TOKEN_FINISH || reader_is_at(reader, "GLOBAL") ||
                           sql_token_is_host(reader_peek(reader, 0));
    if (!names_statement)
        return read_query(reader, request);
    TRY(request_read_name(reader, "a query or the name of a prepared statement", &request->prepared));
    request->kind = "MX_ESQL_OPEN_PREPARED";
    return STATUS_OK;
}

static int declare_at_run_time(struct sql_reader *reader, struct request *request)
{
    TRY(read_definition(reader, request));
    if (request->sql != NULL)
        return unit_error(reader->unit, request->cursor.span,
                          "A cursor that a host variable names must be FOR a prepared statement.");
    request->kind = "MX_ESQL_DECLARE_PREPARED";
    return STATUS_OK;
}

int embedded_declare_cursor(struct sql_reader *reader, struct request *request)
{
    struct unit *unit = reader->unit;
    TRY(request_read_name(reader, "the name of a cursor", &request->cursor));
    if (request->cursor.text == NULL)
        return declare_at_run_time(reader, request);
    const struct declared_cursor *earlier = find(unit, request->cursor.text);
    if (earlier != NULL && (earlier->function == 0 || earlier->function == unit->function))
        return unit_error(unit, request->cursor.span, "The cursor %s is already declared, on line %d.",
                          request->cursor.text, source_line(&unit->source, earlier->open.cursor.span.offset));

    /* It is known even if it is at fault, so that its uses raise no more errors. */
    struct declared_cursor *cursor = ARENA_NEW(&unit->arena, struct declared_cursor);
    TRY_ALLOC(cursor);
    *cursor =
        (struct declared_cursor){ .open = *request, .function = unit->function, .older = unit->cursors };
    unit->cursors = cursor;
    TRY(read_definition(reader, &cursor->open));
    for (int i = cursor->open.inputs.count - 1; i >= 0; i--) {
        const struct hostvar_path *input = &cursor->open.inputs.items[i].variable;
        if (input->count > 0 && input->first_root == NULL)
            cursor->undeclared = input;
    }
    return STATUS_OK;
}

static int read_cursor(struct sql_reader *reader, struct request *request)
{
    TRY(request_read_name(reader, "the name of a cursor", &request->cursor));
    return embedded_check_cursor(reader->unit, &request->cursor);
}

/* USING fills a prepared statement's parameters, or takes the place of a query's host variables. */
static int open_declared(struct unit *unit, struct declared_cursor *cursor, struct request *request)
{
    const struct request own = *request;
    cursor->is_opened = true;
    *request = cursor->open;
    if (hostvar_is_present(&own.input_size))
        request->input_size = own.input_size;
    if (own.key_by != NULL || hostvar_is_present(&own.output_size))
        return unit_error(unit, own.cursor.span, "Of ROWSET FOR, an OPEN takes only INPUT SIZE.");
    if (own.inputs.count == 0) {
        request->open_line = source_line(&unit->source, own.cursor.span.offset);
        return STATUS_OK;
    }
    if (request->kind != NULL && request->sql != NULL && own.inputs.items->role == 0 &&
        own.inputs.count != request->inputs.count)
        return unit_error(unit, own.cursor.span,
                          "The cursor's query has %d host variables, and USING has %d.",
                          request->inputs.count, own.inputs.count);
    request->inputs = own.inputs;
    return STATUS_OK;
}

int embedded_open(struct sql_reader *reader, struct request *request)
{
    TRY(read_cursor(reader, request));
    if (reader_accept(reader, "USING"))
        TRY(hostvar_read_list(reader, &request->inputs));
    if (request->cursor.text != NULL)
        return open_declared(reader->unit, find(reader->unit, request->cursor.text), request);
    request->kind = "MX_ESQL_OPEN_DECLARED";
    return STATUS_OK;
}

int embedded_fetch(struct sql_reader *reader, struct request *request)
{
    const struct sql_token *first = reader_peek(reader, 0);
    if (!word_is_in_any_case(reader_peek(reader, 1)->text, "INTO USING")) {
        if (word_is_in_any_case(first->text, "PRIOR FIRST LAST ABSOLUTE RELATIVE"))
            return unit_refuse(reader->unit, first->span, "A FETCH other than of the NEXT row", NULL);
        reader_accept(reader, "NEXT");
        reader_accept(reader, "FROM");
    }
    TRY(read_cursor(reader, request));
    if (!reader_accept(reader, "USING"))
        TRY(reader_expect(reader, "INTO"));
    request->kind = "MX_ESQL_FETCH";
    return hostvar_read_list(reader, &request->outputs);
}

int embedded_close(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_CLOSE";
    return read_cursor(reader, request);
}
