/* Turning embedded SQL into the engine's, with a record of where each piece came from, so that the grammar's
 * errors can point into the source. */
#include "esql/exec_sql/engine_sql.h"

#include "grammar/parse.h"
#include "mxesql.h"

struct piece {
    int offset; /* in the text */
    struct span origin;
};

struct builder {
    struct sql_reader *reader;
    struct request *request;
    struct buffer text;
    struct piece *pieces;
    int piece_count;
    bool needs_gap;
};

static int append(struct builder *builder, const struct sql_token *origin, struct slice text)
{
    if (builder->text.length > 0 && text.length > 0 && (origin->follows_gap || builder->needs_gap))
        TRY(buffer_append_byte(&builder->text, ' '));
    builder->needs_gap = false;
    TRY_ALLOC(builder->pieces = arena_grow(&builder->reader->unit->arena, builder->pieces,
                                           (size_t)builder->piece_count, sizeof *builder->pieces));
    builder->pieces[builder->piece_count++] = (struct piece){ (int)builder->text.length, origin->span };
    return buffer_append_slice(&builder->text, text);
}

static int append_text(struct builder *builder, const struct sql_token *origin, const char *text)
{
    return append(builder, origin, slice_of_string(text));
}

static int take_into(struct builder *builder)
{
    struct span span = reader_take(builder->reader)->span;
    if (builder->request->outputs.count > 0)
        return unit_error(builder->reader->unit, span, "The statement has INTO twice.");
    builder->needs_gap = true;
    return hostvar_read_list(builder->reader, &builder->request->outputs);
}

static int take_name(struct builder *builder)
{
    struct sql_reader *reader = builder->reader;
    bool is_qualified =
        reader->next > 0 && word_is_in_any_case(reader->tokens[reader->next - 1].text, ". AS");
    const struct sql_token *token = reader_peek(reader, 0);
    const char *name;
    TRY(reader_take_name(reader, "a name", &name));
    if (is_qualified || strcmp(name, builder->request->key_by) != 0 || reader_is_at(reader, "."))
        return append(builder, token, token->text);
    TRY(hostvar_append(reader->unit, &builder->request->inputs,
                       (struct hostvar_value){ .is_row_index = true }));
    return append_text(builder, token, "CAST(? AS INTEGER)");
}

/* Whether the words come next, and then a host variable. */
static bool precedes_host(const struct sql_reader *reader, const char *words)
{
    struct sql_reader rest = *reader;
    return reader_accept(&rest, words) && sql_token_is_host(reader_peek(&rest, 0));
}

static bool ends_insert(const struct sql_reader *reader, const char *words)
{
    struct sql_reader rest = *reader;
    return reader->next > 0 && reader->tokens[reader->next - 1].kind == TOKEN_RIGHT_PAREN &&
           reader_accept(&rest, words) && reader_peek(&rest, 0)->kind == TOKEN_FINISH;
}

static int check_support(const struct sql_reader *reader)
{
    struct unit *unit = reader->unit;
    const struct sql_token *token = reader_peek(reader, 0);

    if (precedes_host(reader, "CURRENT OF") || precedes_host(reader, "CURRENT OF GLOBAL"))
        return unit_refuse(unit, token->span, "CURRENT OF a cursor that a host variable names", NULL);
    if (token->kind == TOKEN_PARAMETER && !sql_token_is_host(token))
        return unit_error(unit, token->span,
                          "A parameter with ? is for prepared statements. Write a host variable, as :name.");
    return STATUS_OK;
}

static bool is_at_rowset_table(const struct sql_reader *reader)
{
    bool has_size = reader_peek(reader, 1)->kind == TOKEN_NUMBER || precedes_host(reader, "ROWSET");
    return precedes_host(reader, "ROWSET (") || (reader_is_at(reader, "ROWSET") && has_size);
}

/* The table's own list of columns gives the index its name. */
static int check_key_name(struct sql_reader reader, const char *key)
{
    struct span span = reader_peek(&reader, 0)->span;
    const char *last = "";
    while (!reader_is_at(&reader, ")") && sql_token_is_name(reader_peek(&reader, 0))) {
        TRY(reader_take_name(&reader, "a name", &last));
        (void)(reader_accept(&reader, "(") || reader_accept(&reader, ","));
    }
    if (reader_is_at(&reader, ")") && strcmp(last, key) == 0)
        return STATUS_OK;
    return unit_error(reader.unit, span,
                      "After KEY BY, %s must be the last of the table's columns, as in AS r(a, %s).", key,
                      key);
}

/* ROWSET [size] (:a, ...) [KEY BY name] becomes ROWSET(?, ?, ...): the rows, and a parameter to type each
 * column. */
static int take_rowset_table(struct builder *builder)
{
    struct sql_reader *reader = builder->reader;
    struct hostvar_values *inputs = &builder->request->inputs;
    const struct sql_token *word = reader_take(reader);
    struct hostvar_value size = { .is_number = reader_is_at(reader, "(") };
    if (!size.is_number)
        TRY(hostvar_read_integer(reader, &size));
    size.role = MX_ESQL_TABLE_SIZE;
    TRY(hostvar_append(reader->unit, inputs, size));
    int first = inputs->count;
    TRY(reader_expect(reader, "("));
    do
        TRY(hostvar_read_onto(reader, inputs));
    while (reader_accept(reader, ","));
    TRY(reader_expect(reader, ")"));
    if (reader_accept(reader, "KEY BY")) {
        const char *key;
        TRY(reader_take_name(reader, "a name for the row's index", &key));
        TRY(check_key_name(*reader, key));
        TRY(hostvar_append(reader->unit, inputs, (struct hostvar_value){ .is_row_index = true }));
    }
    TRY(append_text(builder, word, "ROWSET(?"));
    for (int i = first; i < inputs->count; i++) {
        inputs->items[i].role = MX_ESQL_TABLE_COLUMN;
        TRY(buffer_append_text(&builder->text, i + 1 < inputs->count ? ", ?" : ", ?)"));
    }
    return STATUS_OK;
}

static int take_next(struct builder *builder, bool is_insert)
{
    struct sql_reader *reader = builder->reader;
    const struct sql_token *token = reader_peek(reader, 0);
    TRY(check_support(reader));
    if (precedes_host(reader, "INTO") && !word_is_in_any_case(token[-(reader->next > 0)].text, "INSERT"))
        return take_into(builder);
    if (is_at_rowset_table(reader))
        return take_rowset_table(builder);
    if (is_insert && ends_insert(reader, "ATOMIC")) {
        reader_take(reader);
        return STATUS_OK;
    }
    if (sql_token_is_host(token)) {
        TRY(hostvar_read_onto(reader, &builder->request->inputs));
        TRY(append_text(builder, token, "?"));
        builder->needs_gap = sql_token_is_word(reader_peek(reader, 0));
        return STATUS_OK;
    }
    if (builder->request->key_by != NULL && sql_token_is_name(token))
        return take_name(builder);
    return append(builder, reader_take(reader), token->text);
}

static struct span origin_of(const struct builder *builder, int offset)
{
    int i = builder->piece_count - 1;
    while (i > 0 && builder->pieces[i].offset > offset)
        i--;
    return builder->pieces[i].origin;
}

static int build_and_parse(struct builder *builder, const char *prefix, struct ast_statement **tree)
{
    struct sql_reader *reader = builder->reader;
    struct unit *unit = reader->unit;
    bool is_insert = reader_is_at(reader, "INSERT");
    TRY(append_text(builder, reader_peek(reader, 0), prefix));
    builder->needs_gap = true;
    while (reader_peek(reader, 0)->kind != TOKEN_FINISH)
        TRY(take_next(builder, is_insert));
    TRY(append_text(builder, reader_peek(reader, 0), ""));
    TRY(buffer_append_text(&builder->text, ""));
    TRY_ALLOC(builder->request->sql = arena_strdup(&unit->arena, builder->text.data));

    size_t used;
    int status = parse_statement(&unit->arena, &unit->diag, buffer_slice(&builder->text), tree, &used);
    for (int i = 0; i < unit->diag.count; i++)
        unit->diag.conditions[i].span = origin_of(builder, unit->diag.conditions[i].span.offset);
    TRY(status);
    return *tree == NULL ? reader_expected(reader, "a statement") : STATUS_OK;
}

int engine_sql_read(struct sql_reader *reader, const char *prefix, struct request *request,
                    struct ast_statement **tree)
{
    struct builder builder = { .reader = reader, .request = request };
    request->directive_count = reader->unit->directive_count;
    int status = build_and_parse(&builder, prefix, tree);
    buffer_free(&builder.text);
    return status;
}

bool engine_sql_gives_rows(const struct ast_statement *tree)
{
    return tree->kind == AST_STATEMENT_QUERY || tree->kind == AST_STATEMENT_EXPLAIN ||
           (tree->kind == AST_STATEMENT_CHANGE && tree->change->returning.count > 0);
}

static int read_rowset_option(struct sql_reader *reader, struct request *request)
{
    if (!hostvar_is_present(&request->input_size) && reader_accept(reader, "INPUT SIZE"))
        return hostvar_read_integer(reader, &request->input_size);
    if (!hostvar_is_present(&request->output_size) && reader_accept(reader, "OUTPUT SIZE"))
        return hostvar_read_integer(reader, &request->output_size);
    if (request->key_by == NULL && reader_accept(reader, "KEY BY"))
        return reader_take_name(reader, "a name for the row's index", &request->key_by);
    return reader_expected(reader, "INPUT SIZE, OUTPUT SIZE or KEY BY, each at most once");
}

int engine_sql_read_rowset_for(struct sql_reader *reader, struct request *request)
{
    if (!reader_accept(reader, "ROWSET FOR"))
        return STATUS_OK;
    do
        TRY(read_rowset_option(reader, request));
    while (reader_accept(reader, ",") || reader_is_at(reader, "KEY BY") ||
           reader_is_at(reader, "OUTPUT SIZE"));
    return STATUS_OK;
}
