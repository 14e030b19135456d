/* Parsing C declarations. Specifiers, declarators and structures. STATUS_END means that what stands there
 * is no declaration, or one of a form that cannot be a host variable's; it is left to the compiler. */
#include "esql/c_source/c_declaration.h"

#include "mxesql.h"

enum {
    DEEPEST_STRUCTURE = 32
};

static const char qualifiers[] = "const volatile restrict __restrict static extern auto register typedef "
                                 "inline mutable constexpr thread_local _Thread_local __thread __extension__";
static const char attributes[] = "__attribute__ _Alignas alignas";
static const char basic_types[] = "char short int long signed unsigned float double";
static const char statement_words[] =
    "return goto else do case sizeof if while for switch new delete throw using namespace";

/* The types of the standard headers, and of the original's. */
static const struct named_type {
    const char *names;
    struct c_type type;
} named_types[] = {
    { "int16_t Int16", { .form = MX_ESQL_SIGNED, .is_short = true } },
    { "int8_t int32_t int64_t ssize_t time_t off_t pid_t Int32 Int64 Lng32 _int64 __int64",
      { .form = MX_ESQL_SIGNED } },
    { "uint8_t uint16_t uint32_t uint64_t size_t UInt16 UInt32 UInt64 ULng32", { .form = MX_ESQL_UNSIGNED } },
};

static bool is_at_end(const struct c_parser *parser)
{
    return parser->token.kind == C_END || parser->token.kind == C_EXEC_SQL;
}

static bool is_at(const struct c_parser *parser, const char *choices)
{
    return word_is(parser->token.text, choices);
}

void c_parser_advance(struct c_parser *parser)
{
    if (is_at_end(parser))
        return;
    parser->last = parser->token.span;
    do
        parser->token = c_lexer_next(&parser->lexer);
    while (parser->token.kind == C_DIRECTIVE);
}

static bool pass_if(struct c_parser *parser, const char *choices)
{
    if (!is_at(parser, choices))
        return false;
    c_parser_advance(parser);
    return true;
}

/* It reads no further than c_walk.c will, which would else have it read the whole file at each brace. */
void c_parser_skip_group(struct c_parser *parser)
{
    int depth = 0;
    int braces = 0;
    do {
        depth += is_at(parser, "( [ {") - is_at(parser, ") ] }");
        braces += is_at(parser, "{") - is_at(parser, "}");
        c_parser_advance(parser);
        if (braces > UNIT_DEEPEST_BRACES)
            parser->token = (struct c_token){ C_END, parser->token.span, slice_of("", 0) };
    } while (depth > 0 && !is_at_end(parser));
}

static void skip_member(struct c_parser *parser)
{
    while (!is_at_end(parser) && !is_at(parser, "; ) ] }"))
        c_parser_skip_group(parser);
}

/* To the next declarator. A word after braces shows that they were a body, as of `int Shop::count() { }`. */
static void skip_initializer(struct c_parser *parser)
{
    while (!is_at_end(parser) && !is_at(parser, ", ; ) ] }")) {
        bool has_braces = is_at(parser, "{");
        c_parser_skip_group(parser);
        if (has_braces && parser->token.kind == C_WORD)
            return;
    }
}

static int new_name(struct c_parser *parser, struct c_token word, struct c_name **name)
{
    struct unit *unit = parser->unit;
    TRY_ALLOC(*name = ARENA_NEW(&unit->arena, struct c_name));
    TRY_ALLOC((*name)->text = arena_strndup(&unit->arena, word.text.data, word.text.length));
    (*name)->offset = word.span.offset;
    (*name)->depth = unit->depth + (parser->place == C_IN_PARAMETERS || parser->place == C_IN_FOR);
    return STATUS_OK;
}

static int read_declaration(struct c_parser *parser, struct c_record *record);

static int read_members(struct c_parser *parser, struct c_record *record)
{
    if (parser->nesting == DEEPEST_STRUCTURE)
        return STATUS_END;
    parser->nesting++;
    c_parser_advance(parser);
    do {
        TRY(end_is_ok(read_declaration(parser, record)));
        skip_member(parser);
    } while (pass_if(parser, ";"));
    parser->nesting--;
    return pass_if(parser, "}") ? STATUS_OK : STATUS_END;
}

/* A tag that is defined gets a new record, unless an earlier mention has left an empty one. */
static int find_record(struct c_parser *parser, struct c_record **record)
{
    struct unit *unit = parser->unit;
    struct c_token word = parser->token;
    struct c_name *tag = NULL;
    if (word.kind == C_WORD) {
        c_parser_advance(parser);
        tag = c_names_find(&unit->names, word.text, C_TAG);
    }
    if (tag != NULL && (!is_at(parser, "{") || tag->type.record->members == NULL)) {
        *record = tag->type.record;
        return STATUS_OK;
    }
    TRY_ALLOC(*record = ARENA_NEW(&unit->arena, struct c_record));
    if (word.kind == C_WORD) {
        TRY(new_name(parser, word, &tag));
        tag->kind = C_TAG;
        tag->type.record = *record;
        c_names_add(&unit->names, tag);
    }
    return STATUS_OK;
}

static int read_tagged_type(struct c_parser *parser, struct c_type *type)
{
    bool is_enum = is_at(parser, "enum");
    c_parser_advance(parser);
    while (pass_if(parser, attributes))
        c_parser_skip_group(parser);
    if (!is_enum) {
        TRY(find_record(parser, &type->record));
        return is_at(parser, "{") ? read_members(parser, type->record) : STATUS_OK;
    }
    type->form = MX_ESQL_SIGNED;
    if (parser->token.kind == C_WORD)
        c_parser_advance(parser);
    if (is_at(parser, "{"))
        c_parser_skip_group(parser);
    return STATUS_OK;
}

static void read_basic_type(struct c_parser *parser, struct c_type *type)
{
    struct span first = parser->token.span;
    bool is_char = false;
    bool is_float = false;
    bool is_long = false;
    bool is_unsigned = false;
    do {
        is_char |= is_at(parser, "char");
        is_float |= is_at(parser, "float double");
        is_long |= is_at(parser, "long");
        is_unsigned |= is_at(parser, "unsigned");
        type->is_short |= is_at(parser, "short");
        type->is_const |= is_at(parser, "const");
    } while (pass_if(parser, basic_types) || pass_if(parser, "const volatile _int64"));
    type->spelling =
        slice_of(parser->lexer.text + first.offset, (size_t)span_through(first, parser->last).length);
    if (is_char)
        type->form = MX_ESQL_CHAR;
    else if (is_float)
        type->form = is_long ? 0 : MX_ESQL_FLOAT;
    else
        type->form = is_unsigned ? MX_ESQL_UNSIGNED : MX_ESQL_SIGNED;
}

static void read_type_name(struct c_parser *parser, struct c_type *type)
{
    bool is_const = type->is_const;
    const struct c_name *name = c_names_find(&parser->unit->names, parser->token.text, C_TYPEDEF);
    if (name == NULL)
        name = c_names_find(&parser->unit->names, parser->token.text, C_TAG);
    *type = name != NULL ? name->type : (struct c_type){ .spelling = parser->token.text };
    for (size_t i = 0; i < COUNT_OF(named_types) && type->form == 0 && type->record == NULL; i++) {
        if (is_at(parser, named_types[i].names))
            *type = named_types[i].type;
    }
    type->is_const |= is_const;
    c_parser_advance(parser);
}

/* STATUS_END at the first token that is no specifier. */
static int read_specifier(struct c_parser *parser, struct c_specifiers *specifiers)
{
    if (parser->token.kind != C_WORD || is_at(parser, statement_words))
        return STATUS_END;
    int status = parser->unit->in_section ? sql_type_read(parser, specifiers) : STATUS_END;
    if (status != STATUS_END)
        return status;
    specifiers->type.is_const |= is_at(parser, "const constexpr");
    specifiers->is_typedef |= is_at(parser, "typedef");
    if (pass_if(parser, qualifiers))
        return STATUS_OK;
    if (pass_if(parser, attributes)) {
        c_parser_skip_group(parser);
        return STATUS_OK;
    }
    if (specifiers->has_type)
        return STATUS_END;
    specifiers->has_type = true;
    if (is_at(parser, "struct union class enum"))
        return read_tagged_type(parser, &specifiers->type);
    if (is_at(parser, basic_types))
        read_basic_type(parser, &specifiers->type);
    else
        read_type_name(parser, &specifiers->type);
    return STATUS_OK;
}

/* After a declarator's name. ROWSET [n] becomes the first dimension, and a text's length the last. */
static void read_dimensions(struct c_parser *parser, const struct c_specifiers *specifiers,
                            struct c_type *type)
{
    struct writer *writer = &parser->unit->writer;
    if (specifiers->rows.length > 0) {
        writer_copy_to(writer, span_end(parser->last));
        writer_printf(writer, "%.*s", SLICE_ARGS(specifiers->rows));
        if (memchr(specifiers->rows.data, '\n', specifiers->rows.length) != NULL)
            writer_line(writer, writer->copied);
        type->dimensions++;
        type->is_rowset = true;
    }
    for (; is_at(parser, "["); type->dimensions++)
        c_parser_skip_group(parser);
    if (specifiers->text_bytes > 0 && type->pointers == 0) {
        writer_copy_to(writer, span_end(parser->last));
        writer_printf(writer, "[%d]", specifiers->text_bytes);
        type->dimensions++;
    }
    if (parser->place == C_IN_PARAMETERS && parser->nesting == 0 && type->dimensions > 0) {
        type->pointers += type->dimensions;
        type->dimensions = 0;
    }
}

static int read_declarator(struct c_parser *parser, const struct c_specifiers *specifiers,
                           struct c_name **name)
{
    struct c_type type = specifiers->type;
    while (is_at(parser, "* &") || is_at(parser, qualifiers)) {
        type.pointers += is_at(parser, "*");
        c_parser_advance(parser);
    }
    if (parser->token.kind != C_WORD)
        return STATUS_END;
    struct c_token word = parser->token;
    c_parser_advance(parser);
    if (is_at(parser, "(") && c_lexer_peek(parser->lexer).kind != C_LITERAL)
        return STATUS_END;
    read_dimensions(parser, specifiers, &type);
    if (is_at(parser, ":") && parser->nesting > 0)
        type = (struct c_type){ .spelling = slice_of_string("bit-field") };
    TRY(new_name(parser, word, name));
    (*name)->kind = specifiers->is_typedef ? C_TYPEDEF : C_VARIABLE;
    (*name)->type = type;
    return STATUS_OK;
}

/* Sizes do not count, since the output leaves them to sizeof. */
static bool are_passed_alike(const struct c_type *a, const struct c_type *b)
{
    return a->form == b->form && a->precision == b->precision && a->scale == b->scale &&
           a->dimensions == b->dimensions && a->pointers == b->pointers && a->is_rowset == b->is_rowset;
}

static int add_name(struct c_parser *parser, struct c_name *name)
{
    struct unit *unit = parser->unit;
    struct slice text = slice_of_string(name->text);
    const struct c_name *earlier = c_names_find(&unit->names, text, name->kind);
    bool follows_host = earlier != NULL && earlier->is_host;
    name->is_host = unit->in_section || (follows_host && parser->place != C_IN_CLASS);
    c_names_add(&unit->names, name);
    for (int i = 0; i < OUTCOME_COUNT; i++)
        unit->outcomes[i].is_declared |= parser->place != C_IN_CLASS && word_is(text, outcome_names[i]);
    if (unit->in_section && follows_host && earlier->depth == name->depth &&
        !are_passed_alike(&earlier->type, &name->type))
        return unit_error(unit, ((struct span){ name->offset, 0 }),
                          "%s was declared with another type on line %d. Both branches of an #if are read.",
                          name->text, source_line(&unit->source, earlier->offset));
    return STATUS_OK;
}

/* Without the headers, `a * b` may as well be an expression as declare b. */
static bool may_be_expression(const struct c_parser *parser, const struct c_type *type)
{
    return !parser->unit->in_section && parser->place != C_IN_PARAMETERS && parser->nesting == 0 &&
           type->form == 0 && type->record == NULL && is_at(parser, "* &");
}

/* The names become members of `record`, unless that is NULL. */
static int read_declaration(struct c_parser *parser, struct c_record *record)
{
    struct c_specifiers specifiers = { 0 };
    int status;
    do
        status = read_specifier(parser, &specifiers);
    while (status == STATUS_OK);
    if (status != STATUS_END || !specifiers.has_type || may_be_expression(parser, &specifiers.type))
        return status;
    do {
        struct c_name *name;
        TRY(read_declarator(parser, &specifiers, &name));
        if (record == NULL) {
            TRY(add_name(parser, name));
        } else {
            name->older = record->members;
            record->members = name;
        }
        skip_initializer(parser);
    } while ((record != NULL || parser->place != C_IN_PARAMETERS) && pass_if(parser, ","));
    return STATUS_OK;
}

int c_declaration_read(struct unit *unit, enum c_place place, int offset, int *reached)
{
    struct c_parser parser = { .unit = unit, .place = place, .lexer = { unit->source.text, offset } };
    parser.token = c_lexer_next(&parser.lexer);
    int status = end_is_ok(read_declaration(&parser, NULL));
    *reached = parser.token.span.offset;
    return status;
}
