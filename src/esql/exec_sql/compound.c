/* Reading the steps of a compound statement, and writing them with C's own if and else between them. */
#include "esql/exec_sql/compound.h"

#include "ast/statement.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/status.h"
#include "esql/c_source/c_lexer.h"
#include "esql/c_source/unit.h"
#include "esql/c_source/writer.h"
#include "esql/exec_sql/embedded.h"
#include "esql/exec_sql/engine_sql.h"
#include "esql/exec_sql/sql_reader.h"
#include "grammar/lexer.h"

enum {
    DEEPEST_NESTING = 30
};

struct step {
    struct request request; /* without a kind if there is only `after` */
    const char *after;      /* C text */
};

struct compound {
    struct step *steps;
    int count;
    int depth;
};

static int read_step(struct sql_reader *reader, struct compound *compound);

static int add_step(struct unit *unit, struct compound *compound, struct request request, const char *after)
{
    TRY_ALLOC(compound->steps = arena_grow(&unit->arena, compound->steps, (size_t)compound->count,
                                           sizeof *compound->steps));
    compound->steps[compound->count++] = (struct step){ request, after };
    return STATUS_OK;
}

bool compound_is_next(const struct sql_reader *reader)
{
    bool has_body = false;
    for (int i = 0; i < reader->count; i++)
        has_body |= reader->tokens[i].kind == TOKEN_SEMICOLON;
    return reader_is_at(reader, "IF") || (reader_is_at(reader, "BEGIN") && has_body);
}

/* Takes the tokens before a semicolon; or, for a condition, before the THEN that is not a CASE's. */
static int take_part(struct sql_reader *reader, bool is_condition, struct sql_reader *part)
{
    int count = 0;
    for (int cases = 0;; count++) {
        const struct sql_token *token = reader_peek(reader, count);
        cases += word_is_in_any_case(token->text, "CASE") - word_is_in_any_case(token->text, "END");
        if (token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_FINISH ||
            (is_condition && cases == 0 && token->kind == TOKEN_THEN))
            return reader_take_part(reader, count, part);
    }
}

static int read_statement(struct sql_reader *reader, struct compound *compound)
{
    struct unit *unit = reader->unit;
    const struct sql_token *first = reader_peek(reader, 0);
    struct request request = { 0 };
    struct sql_reader part;
    struct ast_statement *tree = NULL;
    TRY(take_part(reader, false, &part));
    TRY(engine_sql_read_rowset_for(&part, &request));
    if (!word_is_in_any_case(
            first->text,
            "OPEN FETCH CLOSE DECLARE PREPARE EXECUTE DESCRIBE ALLOCATE DEALLOCATE GET WHENEVER"))
        TRY(embedded_static(&part, &request, &tree));
    if (tree == NULL || (tree->kind != AST_STATEMENT_QUERY && tree->kind != AST_STATEMENT_CHANGE &&
                         tree->kind != AST_STATEMENT_SIGNAL && tree->kind != AST_STATEMENT_LOCK_TABLE))
        return unit_refuse(unit, first->span, "In a compound statement, this",
                           "It takes SELECT INTO, INSERT, UPDATE, DELETE, MERGE, LOCK TABLE, SET of a host "
                           "variable, IF and SIGNAL.");
    request.kind = "MX_ESQL_STEP";
    TRY(request_look_up(unit, first->span, &request));
    return add_step(unit, compound, request, "");
}

static int read_steps(struct sql_reader *reader, struct compound *compound)
{
    while (!word_is_in_any_case(reader_peek(reader, 0)->text, "END ELSE ELSEIF")) {
        TRY(read_step(reader, compound));
        if (reader_peek(reader, 0)->kind != TOKEN_SEMICOLON)
            return reader_expected(reader, "END");
        reader_take(reader);
    }
    return STATUS_OK;
}

/* From after IF or ELSEIF to before END IF. */
static int read_branches(struct sql_reader *reader, struct compound *compound)
{
    struct unit *unit = reader->unit;
    int open_tests = 0;
    do {
        struct span start = reader_peek(reader, 0)->span;
        struct request test = { .kind = "MX_ESQL_TEST" };
        struct sql_reader condition;
        struct ast_statement *tree;
        TRY(take_part(reader, true, &condition));
        TRY(engine_sql_read(&condition, "SELECT 1 WHERE", &test, &tree));
        TRY(request_look_up(unit, start, &test));
        TRY(reader_expect(reader, "THEN"));
        TRY(add_step(unit, compound, test, "if (mx_esql_step == 0) { "));
        TRY(read_steps(reader, compound));
        TRY(add_step(unit, compound, (struct request){ 0 }, "} else { "));
        open_tests++;
    } while (reader_accept(reader, "ELSEIF"));
    if (reader_accept(reader, "ELSE"))
        TRY(read_steps(reader, compound));
    while (open_tests-- > 0)
        TRY(add_step(unit, compound, (struct request){ 0 }, "} "));
    return STATUS_OK;
}

static int read_step(struct sql_reader *reader, struct compound *compound)
{
    bool is_block = reader_is_at(reader, "BEGIN");
    if (!is_block && !reader_is_at(reader, "IF"))
        return read_statement(reader, compound);
    if (++compound->depth > DEEPEST_NESTING)
        return unit_error(reader->unit, reader_peek(reader, 0)->span,
                          "BEGIN and IF are nested more than %d deep.", DEEPEST_NESTING);
    reader_take(reader);
    if (is_block)
        reader_accept(reader, "ATOMIC");
    TRY(is_block ? read_steps(reader, compound) : read_branches(reader, compound));
    compound->depth--;
    return reader_expect(reader, is_block ? "END" : "END IF");
}

int compound_read(struct sql_reader *reader, struct request *request)
{
    if (reader->next > 0)
        return unit_error(reader->unit, reader->tokens->span,
                          "ROWSET FOR does not apply to a compound statement. Write it before a step.");
    request->kind = "MX_ESQL_END_COMPOUND";
    TRY_ALLOC(request->compound = ARENA_NEW(&reader->unit->arena, struct compound));
    TRY(add_step(reader->unit, request->compound, (struct request){ .kind = "MX_ESQL_BEGIN_COMPOUND" }, ""));
    TRY(read_step(reader, request->compound));
    return reader_expect_end(reader);
}

/* A test's declarations end before its branches, whose own would hide them. */
void compound_write(struct unit *unit, const struct compound *compound)
{
    struct writer *writer = &unit->writer;
    writer_printf(writer, "int mx_esql_step; ");
    for (const struct step *step = compound->steps; step < compound->steps + compound->count; step++) {
        if (step->request.kind != NULL) {
            writer_printf(writer, "{ ");
            request_write_description(unit, &step->request);
            writer_printf(writer, "mx_esql_step = mx_esql_run(&mx_esql_this, &mx_esql_given, 0); } ");
        }
        writer_printf(writer, "%s", step->after);
    }
    writer_printf(writer, "(void)mx_esql_step; ");
}
