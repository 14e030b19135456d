/* The statements whose SQL is the engine's, and SET of host variables, which is a SELECT INTO. */
#include "ast/statement.h"
#include "base/diag.h"
#include "base/status.h"
#include "esql/c_source/c_lexer.h"
#include "esql/c_source/unit.h"
#include "esql/exec_sql/embedded.h"
#include "esql/exec_sql/engine_sql.h"
#include "esql/exec_sql/hostvar.h"
#include "esql/exec_sql/request.h"
#include "esql/exec_sql/sql_reader.h"

/* Finds the cursor of WHERE CURRENT OF among the tokens, since the tree has no places in the source. */
static int find_positioned_cursor(struct sql_reader reader, struct request *request)
{
    for (reader.next = 0; reader.next < reader.count; reader.next++) {
        if (reader_accept(&reader, "WHERE CURRENT OF")) {
            TRY(request_read_name(&reader, "a cursor", &request->cursor));
            return embedded_check_cursor(reader.unit, &request->cursor);
        }
    }
    return STATUS_OK;
}

static bool is_at_query(const struct sql_reader *reader)
{
    return word_is_in_any_case(reader_peek(reader, 0)->text, "SELECT VALUES WITH");
}

/* SET :a, :b = 1, 2 or SET :a, :b = SELECT ... One variable takes a query in parentheses as any other value.
 */
static int read_assignment(struct sql_reader *reader, struct request *request, struct ast_statement **tree)
{
    TRY(hostvar_read_list(reader, &request->outputs));
    TRY(reader_expect(reader, "="));
    struct sql_reader inner = *reader;
    bool is_query = is_at_query(reader) ||
                    (request->outputs.count > 1 && reader_accept(&inner, "(") && is_at_query(&inner));
    return engine_sql_read(reader, is_query ? "" : "SELECT", request, tree);
}

int embedded_static(struct sql_reader *reader, struct request *request, struct ast_statement **tree)
{
    struct unit *unit = reader->unit;
    struct span start = reader_peek(reader, 0)->span;
    if (sql_token_is_host(reader_peek(reader, 1)) && reader_accept(reader, "SET"))
        TRY(read_assignment(reader, request, tree));
    else
        TRY(engine_sql_read(reader, "", request, tree));
    bool has_rows = engine_sql_gives_rows(*tree);
    if (has_rows && request->outputs.count == 0)
        return unit_error(unit, start, "The statement gives rows, so it needs INTO or a cursor.");
    if (!has_rows && request->outputs.count > 0)
        return unit_error(unit, start, "The statement gives no rows, so it cannot have INTO.");
    request->kind = "MX_ESQL_STATIC";
    return find_positioned_cursor(*reader, request);
}
