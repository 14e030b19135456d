/* Turning embedded SQL into the engine's, with a record of where each piece came from, so that the grammar's
 * errors can point into the source. */
#include "esql/mxsqlc/engine_sql.h"

#include "grammar/parse.h"

struct piece {
    int offset; /* in the text */
    struct span origin;
};

struct builder {
    struct phrase *phrase;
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
    TRY_ALLOC(builder->pieces = arena_grow(&builder->phrase->unit->arena, builder->pieces,
                                           (size_t)builder->piece_count, sizeof *builder->pieces));
    builder->pieces[builder->piece_count++] = (struct piece){ (int)builder->text.length, origin->span };
    return buffer_append_slice(&builder->text, text);
}

static int append_text(struct builder *builder, const struct sql_token *origin, const char *text)
{
    return append(builder, origin, slice_of(text, strlen(text)));
}

static int take_into(struct builder *builder)
{
    struct span span = phrase_take(builder->phrase)->span;
    if (builder->request->outputs.count > 0)
        return unit_error(builder->phrase->unit, span, "The statement has INTO twice.");
    builder->needs_gap = true;
    return hostvar_read_list(builder->phrase, &builder->request->outputs);
}

static int take_name(struct builder *builder)
{
    struct phrase *phrase = builder->phrase;
    bool is_qualified =
        phrase->next > 0 && word_is_in_any_case(phrase->tokens[phrase->next - 1].text, ". AS");
    const struct sql_token *token = phrase_take(phrase);
    const char *name;
    TRY(sql_token_name(phrase->unit, token, &name));
    if (is_qualified || strcmp(name, builder->request->key_by) != 0 || phrase_is_at(phrase, "."))
        return append(builder, token, token->text);
    TRY(hostvar_append(phrase->unit, &builder->request->inputs,
                       (struct hostvar_value){ .is_row_index = true }));
    return append_text(builder, token, "CAST(? AS INTEGER)");
}

/* Whether the words come next, and then a host variable. */
static bool precedes_host(const struct phrase *phrase, const char *words)
{
    struct phrase rest = *phrase;
    return phrase_accept(&rest, words) && sql_token_is_host(phrase_peek(&rest, 0));
}

static bool ends_insert(const struct phrase *phrase, const char *words)
{
    struct phrase rest = *phrase;
    return phrase->next > 0 && phrase->tokens[phrase->next - 1].kind == TOKEN_RIGHT_PAREN &&
           phrase_accept(&rest, words) && phrase_peek(&rest, 0)->kind == TOKEN_FINISH;
}

static int check_support(const struct phrase *phrase)
{
    struct unit *unit = phrase->unit;
    const struct sql_token *token = phrase_peek(phrase, 0);
    bool has_size = phrase_peek(phrase, 1)->kind == TOKEN_NUMBER || precedes_host(phrase, "ROWSET");
    if (precedes_host(phrase, "ROWSET (") || (phrase_is_at(phrase, "ROWSET") && has_size))
        return unit_refuse(unit, token->span, "ROWSET(...) as a table",
                           "Name the rowsets in VALUES, SET or WHERE.");
    if (ends_insert(phrase, "NOT ATOMIC"))
        return unit_refuse(unit, token->span, "NOT ATOMIC", "A rowset is inserted whole or not at all.");
    if (precedes_host(phrase, "CURRENT OF") || precedes_host(phrase, "CURRENT OF GLOBAL"))
        return unit_refuse(unit, token->span, "CURRENT OF a cursor that a host variable names", NULL);
    if (token->kind == TOKEN_PARAMETER && !sql_token_is_host(token))
        return unit_error(unit, token->span,
                          "A parameter with ? is for prepared statements. Write a host variable, as :name.");
    return STATUS_OK;
}

static int take_next(struct builder *builder, bool is_insert)
{
    struct phrase *phrase = builder->phrase;
    const struct sql_token *token = phrase_peek(phrase, 0);
    TRY(check_support(phrase));
    if (precedes_host(phrase, "INTO") && !word_is_in_any_case(token[-(phrase->next > 0)].text, "INSERT"))
        return take_into(builder);
    if (is_insert && ends_insert(phrase, "ATOMIC")) {
        phrase_take(phrase);
        return STATUS_OK;
    }
    if (sql_token_is_host(token)) {
        TRY(hostvar_read_onto(phrase, &builder->request->inputs));
        TRY(append_text(builder, token, "?"));
        builder->needs_gap = sql_token_is_word(phrase_peek(phrase, 0));
        return STATUS_OK;
    }
    if (builder->request->key_by != NULL && sql_token_is_name(token))
        return take_name(builder);
    return append(builder, phrase_take(phrase), token->text);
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
    struct phrase *phrase = builder->phrase;
    struct unit *unit = phrase->unit;
    bool is_insert = phrase_is_at(phrase, "INSERT");
    TRY(append_text(builder, phrase_peek(phrase, 0), prefix));
    builder->needs_gap = true;
    while (phrase_peek(phrase, 0)->kind != TOKEN_FINISH)
        TRY(take_next(builder, is_insert));
    TRY(append_text(builder, phrase_peek(phrase, 0), ""));
    TRY(buffer_append_text(&builder->text, ""));
    TRY_ALLOC(builder->request->sql = arena_strdup(&unit->arena, builder->text.data));

    size_t used;
    int status = parse_statement(&unit->arena, &unit->diag, buffer_slice(&builder->text), tree, &used);
    for (int i = 0; i < unit->diag.count; i++)
        unit->diag.conditions[i].span = origin_of(builder, unit->diag.conditions[i].span.offset);
    TRY(status);
    return *tree == NULL ? phrase_expected(phrase, "a statement") : STATUS_OK;
}

int engine_sql_read(struct phrase *phrase, const char *prefix, struct request *request,
                    struct ast_statement **tree)
{
    struct builder builder = { .phrase = phrase, .request = request };
    request->directive_count = phrase->unit->directive_count;
    int status = build_and_parse(&builder, prefix, tree);
    buffer_free(&builder.text);
    return status;
}

bool engine_sql_gives_rows(const struct ast_statement *tree)
{
    return tree->kind == AST_STATEMENT_QUERY || tree->kind == AST_STATEMENT_EXPLAIN ||
           (tree->kind == AST_STATEMENT_CHANGE && tree->change->returning.count > 0);
}

static int read_rowset_option(struct phrase *phrase, struct request *request)
{
    if (!hostvar_is_present(&request->input_size) && phrase_accept(phrase, "INPUT SIZE"))
        return hostvar_read_integer(phrase, &request->input_size);
    if (!hostvar_is_present(&request->output_size) && phrase_accept(phrase, "OUTPUT SIZE"))
        return hostvar_read_integer(phrase, &request->output_size);
    if (request->key_by == NULL && phrase_accept(phrase, "KEY BY"))
        return phrase_take_name(phrase, "a name for the row's index", &request->key_by);
    return phrase_expected(phrase, "INPUT SIZE, OUTPUT SIZE or KEY BY, each at most once");
}

int engine_sql_read_rowset_for(struct phrase *phrase, struct request *request)
{
    if (!phrase_accept(phrase, "ROWSET FOR"))
        return STATUS_OK;
    do
        TRY(read_rowset_option(phrase, request));
    while (phrase_accept(phrase, ",") || phrase_is_at(phrase, "KEY BY") ||
           phrase_is_at(phrase, "OUTPUT SIZE"));
    return STATUS_OK;
}
