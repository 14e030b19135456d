/* DECLARE CURSOR, OPEN, FETCH and CLOSE. A declaration writes no code: it is kept as the request that each
 * OPEN makes. Only a cursor that a host variable names is declared at run time. */
#include "base/suggest.h"
#include "esql/mxsqlc/embedded.h"
#include "esql/mxsqlc/engine_sql.h"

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

static int read_query(struct phrase *phrase, struct request *request)
{
    struct span start = phrase_peek(phrase, 0)->span;
    struct ast_statement *tree;
    TRY(engine_sql_read(phrase, "", request, &tree));
    if (request->outputs.count > 0)
        return unit_error(phrase->unit, request->outputs.items->variable.tokens->span,
                          "A cursor's query has no INTO. Name the variables at FETCH.");
    if (!engine_sql_gives_rows(tree))
        return unit_error(phrase->unit, start, "A cursor needs a statement that gives rows.");
    request->kind = "MX_ESQL_OPEN";
    return STATUS_OK;
}

/* From after the cursor's name. */
static int read_definition(struct phrase *phrase, struct request *request)
{
    if (phrase_is_at(phrase, "SCROLL") || phrase_is_at(phrase, "INSENSITIVE"))
        return unit_refuse(phrase->unit, phrase_peek(phrase, 0)->span, "A SCROLL or INSENSITIVE cursor",
                           NULL);
    TRY(phrase_expect(phrase, "CURSOR"));
    request->with_hold = phrase_accept(phrase, "WITH HOLD");
    if (!request->with_hold)
        phrase_accept(phrase, "WITHOUT HOLD");
    TRY(phrase_expect(phrase, "FOR"));
    TRY(engine_sql_read_rowset_for(phrase, request));
    bool names_statement = phrase_peek(phrase, 1)->kind == TOKEN_FINISH || phrase_is_at(phrase, "GLOBAL") ||
                           sql_token_is_host(phrase_peek(phrase, 0));
    if (!names_statement)
        return read_query(phrase, request);
    TRY(request_read_name(phrase, "a query or the name of a prepared statement", &request->prepared));
    request->kind = "MX_ESQL_OPEN_PREPARED";
    return STATUS_OK;
}

static int declare_at_run_time(struct phrase *phrase, struct request *request)
{
    TRY(read_definition(phrase, request));
    if (request->sql != NULL)
        return unit_error(phrase->unit, request->cursor.span,
                          "A cursor that a host variable names must be FOR a prepared statement.");
    request->kind = "MX_ESQL_DECLARE_PREPARED";
    return STATUS_OK;
}

int embedded_declare_cursor(struct phrase *phrase, struct request *request)
{
    struct unit *unit = phrase->unit;
    TRY(request_read_name(phrase, "the name of a cursor", &request->cursor));
    if (request->cursor.text == NULL)
        return declare_at_run_time(phrase, request);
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
    TRY(read_definition(phrase, &cursor->open));
    for (int i = cursor->open.inputs.count - 1; i >= 0; i--) {
        const struct hostvar_path *input = &cursor->open.inputs.items[i].variable;
        if (input->count > 0 && input->first_root == NULL)
            cursor->undeclared = input;
    }
    return STATUS_OK;
}

static int read_cursor(struct phrase *phrase, struct request *request)
{
    TRY(request_read_name(phrase, "the name of a cursor", &request->cursor));
    return embedded_check_cursor(phrase->unit, &request->cursor);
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
    if (request->kind != NULL && request->sql != NULL && own.inputs.count != request->inputs.count)
        return unit_error(unit, own.cursor.span,
                          "The cursor's query has %d host variables, and USING has %d.",
                          request->inputs.count, own.inputs.count);
    request->inputs = own.inputs;
    return STATUS_OK;
}

int embedded_open(struct phrase *phrase, struct request *request)
{
    TRY(read_cursor(phrase, request));
    if (phrase_accept(phrase, "USING"))
        TRY(hostvar_read_list(phrase, &request->inputs));
    if (request->cursor.text != NULL)
        return open_declared(phrase->unit, find(phrase->unit, request->cursor.text), request);
    request->kind = "MX_ESQL_OPEN_DECLARED";
    return STATUS_OK;
}

int embedded_fetch(struct phrase *phrase, struct request *request)
{
    const struct sql_token *first = phrase_peek(phrase, 0);
    if (!word_is_in_any_case(phrase_peek(phrase, 1)->text, "INTO USING")) {
        if (word_is_in_any_case(first->text, "PRIOR FIRST LAST ABSOLUTE RELATIVE"))
            return unit_refuse(phrase->unit, first->span, "A FETCH other than of the NEXT row", NULL);
        phrase_accept(phrase, "NEXT");
        phrase_accept(phrase, "FROM");
    }
    TRY(read_cursor(phrase, request));
    if (!phrase_accept(phrase, "USING"))
        TRY(phrase_expect(phrase, "INTO"));
    request->kind = "MX_ESQL_FETCH";
    return hostvar_read_list(phrase, &request->outputs);
}

int embedded_close(struct phrase *phrase, struct request *request)
{
    request->kind = "MX_ESQL_CLOSE";
    return read_cursor(phrase, request);
}
