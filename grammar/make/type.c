/* Constructors of data types as they are declared. value/type.h judges their sizes. */
#include "grammar/make/type.h"

#include <limits.h>

#include "base/characters.h"
#include "base/suggest.h"
#include "grammar/keywords.h"
#include "grammar/make/name.h"
#include "value/scan.h"

enum {
    MOST_FLOAT_BITS = 54,
    BARE_INTERVAL_DIGITS = 9 /* of days */
};

enum type_kind make_type_kind(struct token keyword)
{
    static const struct {
        int token;
        enum type_kind kind;
    } kinds[] = {
        { TOKEN_BIGINT, TYPE_LARGEINT }, { TOKEN_BLOB, TYPE_BLOB },           { TOKEN_BOOLEAN, TYPE_BOOLEAN },
        { TOKEN_DATE, TYPE_DATE },       { TOKEN_DEC, TYPE_DECIMAL },         { TOKEN_DECIMAL, TYPE_DECIMAL },
        { TOKEN_DOUBLE, TYPE_DOUBLE },   { TOKEN_FLOAT, TYPE_DOUBLE },        { TOKEN_INT, TYPE_INTEGER },
        { TOKEN_INTEGER, TYPE_INTEGER }, { TOKEN_LARGEINT, TYPE_LARGEINT },   { TOKEN_NUMERIC, TYPE_NUMERIC },
        { TOKEN_REAL, TYPE_REAL },       { TOKEN_SMALLINT, TYPE_SMALLINT },   { TOKEN_TEXT, TYPE_VARCHAR },
        { TOKEN_TIME, TYPE_TIME },       { TOKEN_TIMESTAMP, TYPE_TIMESTAMP },
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].token == keyword.kind)
            return kinds[i].kind;
    }
    return TYPE_UNKNOWN;
}

static int declare(struct parser *parser, struct span from, enum type_kind kind,
                   struct declared_type **declared)
{
    TRY_ALLOC(*declared = ARENA_NEW(parser->arena, struct declared_type));
    **declared = (struct declared_type){ .type = type_of(kind), .from = from };
    return STATUS_OK;
}

static void set_if_given(int *member, int size)
{
    if (size != NO_SIZE)
        *member = size;
}

static int bad_type(struct parser *parser, struct span from, const char *rule)
{
    struct span span = parser_span(parser, from);
    return diag_error_at(parser->diag, ERR_BAD_TYPE, span, "%s is not valid: %s.",
                         parser_excerpt(parser, span).text, rule);
}

int make_type(struct parser *parser, struct token keyword, struct declared_type **declared)
{
    return declare(parser, keyword.span, make_type_kind(keyword), declared);
}

int make_checked_type(struct parser *parser, const struct declared_type *declared)
{
    int status = type_check(parser->diag, &declared->type);
    return diag_locate(parser->diag, status, parser_span(parser, declared->from));
}

int make_float_type(struct parser *parser, struct token keyword, int bits, struct declared_type **declared)
{
    if (bits == 0 || bits > MOST_FLOAT_BITS)
        return bad_type(parser, keyword.span, "the precision of a FLOAT is from 1 to 54 bits");
    return make_type(parser, keyword, declared);
}

int make_decimal_type(struct parser *parser, struct token keyword, struct sizes sizes,
                      struct declared_type **declared)
{
    if (sizes.precision == NO_SIZE)
        return declare(parser, keyword.span, TYPE_DECFLOAT, declared);
    TRY(make_type(parser, keyword, declared));
    (*declared)->type.precision = sizes.precision;
    set_if_given(&(*declared)->type.scale, sizes.scale);
    return STATUS_OK;
}

int make_time_type(struct parser *parser, struct token keyword, int scale, struct declared_type **declared)
{
    TRY(make_type(parser, keyword, declared));
    set_if_given(&(*declared)->type.scale, scale);
    return STATUS_OK;
}

int make_text_type(struct parser *parser, struct token keyword, enum type_kind kind, int length,
                   struct declared_type **declared)
{
    if (length == 0)
        return bad_type(parser, keyword.span, "the length must be at least 1");
    TRY(declare(parser, keyword.span, kind, declared));
    set_if_given(&(*declared)->type.length, length);
    return STATUS_OK;
}

int make_upshift(struct parser *parser, struct declared_type *declared)
{
    if (!type_is_text(&declared->type))
        return bad_type(parser, declared->from, "UPSHIFT is for character types");
    declared->type.upshift = true;
    return STATUS_OK;
}

/* Text is always kept as UTF-8, which holds every character of the others. */
int make_character_set(struct parser *parser, struct span name)
{
    static const char *const known[] = { "ISO88591", "UCS2", "UTF8" };
    struct slice text = parser_text(parser, name);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (keyword_compare(text, known[i]) == 0)
            return STATUS_OK;
    }
    return diag_error_at(parser->diag, ERR_UNSUPPORTED, name,
                         "The character set %s is not supported. Write ISO88591, UCS2 or UTF8.",
                         parser_excerpt(parser, name).text);
}

static enum datetime_field field_of(struct token keyword)
{
    static const int tokens[] = {
        TOKEN_YEAR, TOKEN_MONTH, TOKEN_DAY, TOKEN_HOUR, TOKEN_MINUTE, TOKEN_SECOND
    };
    enum datetime_field field = FIELD_YEAR;
    while (field < FIELD_SECOND && tokens[field] != keyword.kind)
        field++;
    return field;
}

int make_qualifier(struct parser *parser, struct token first, struct sizes sizes, const struct token *last,
                   int last_size, struct declared_type **declared)
{
    TRY(declare(parser, first.span, TYPE_INTERVAL, declared));
    struct type *type = &(*declared)->type;
    type->first_field = field_of(first);
    type->last_field = field_of(last == NULL ? first : *last);
    int scale = last == NULL ? sizes.scale : last_size;
    if ((scale != NO_SIZE && type->last_field != FIELD_SECOND) || (last != NULL && sizes.scale != NO_SIZE))
        return bad_type(parser, first.span, "only a final SECOND has fraction digits");
    set_if_given(&type->precision, sizes.precision);
    set_if_given(&type->scale, type->last_field == FIELD_SECOND ? scale : 0);
    return STATUS_OK;
}

/* Takes `wanted` off the front of a picture, and any blanks before it. */
static bool take_character(struct slice *picture, char wanted)
{
    scan_spaces(picture);
    if (picture->length == 0 || character_upper(picture->data[0]) != wanted)
        return false;
    *picture = slice_from(*picture, 1);
    return true;
}

/* Sizes stop growing here, far above any that is valid, so that two can be added. */
static int clamp(int64_t size)
{
    return size < INT_MAX / 2 ? (int)size : INT_MAX / 2;
}

/* Takes a run such as 99, 9(4) or XX(3) and gives its length. The lexer has seen that each "(" is closed. */
static int take_run(struct slice *picture, char symbol)
{
    int total = 0;
    while (take_character(picture, symbol)) {
        int repeats = 1;
        if (take_character(picture, '(')) {
            for (repeats = 0; !take_character(picture, ')'); *picture = slice_from(*picture, 1))
                repeats = clamp((int64_t)repeats * 10 + (picture->data[0] - '0'));
        }
        total = clamp((int64_t)total + repeats);
    }
    return total;
}

int make_picture_type(struct parser *parser, struct token token, bool computational,
                      struct declared_type **declared)
{
    struct slice picture = parser_text(parser, token.span);
    int length = take_run(&picture, 'X');
    if (length > 0 && picture.length == 0 && !computational)
        return make_text_type(parser, token, TYPE_CHAR, length, declared);

    bool is_signed = take_character(&picture, 'S');
    int whole = take_run(&picture, '9');
    int scale = take_character(&picture, 'V') ? take_run(&picture, '9') : 0;
    if (length > 0 || picture.length > 0 || whole + scale == 0)
        return bad_type(parser, token.span, "a picture is X(n), or [S]9(n)[V9(n)] with or without COMP");
    TRY(declare(parser, token.span, computational ? TYPE_NUMERIC : TYPE_DECIMAL, declared));
    (*declared)->type.precision = whole + scale;
    (*declared)->type.scale = scale;
    (*declared)->type.is_unsigned = !is_signed;
    return STATUS_OK;
}

int make_named_type(struct parser *parser, struct token word, int size, struct declared_type **declared)
{
    static const struct {
        const char *name;
        enum type_kind kind;
    } types[] = {
        { "BIGSERIAL", TYPE_LARGEINT },
        { "BOOL", TYPE_BOOLEAN },
        { "BPCHAR", TYPE_VARCHAR },
        { "BYTEA", TYPE_BYTEA },
        { "FLOAT4", TYPE_REAL },
        { "FLOAT8", TYPE_DOUBLE },
        { "INT2", TYPE_SMALLINT },
        { "INT4", TYPE_INTEGER },
        { "INT8", TYPE_LARGEINT },
        { "JSON", TYPE_JSON },
        { "JSONB", TYPE_JSON },
        { "NAME", TYPE_VARCHAR },
        { "OID", TYPE_LARGEINT },
        { "REGCLASS", TYPE_VARCHAR },
        { "REGNAMESPACE", TYPE_VARCHAR },
        { "REGTYPE", TYPE_VARCHAR },
        { "SERIAL", TYPE_INTEGER },
        { "SMALLSERIAL", TYPE_SMALLINT },
        { "TIMESTAMPTZ", TYPE_TIMESTAMPTZ },
        { "UUID", TYPE_UUID },
    };
    static const char unbuilt[] =
        " BIT CIDR CITEXT HSTORE INET MACADDR MONEY POINT TIMETZ TSQUERY TSVECTOR XML ";
    struct ast_name name;
    TRY(make_name(parser, word, &name));
    struct suggestion suggestion = { .wanted = name.text };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        suggest_consider(&suggestion, types[i].name);
        if (strcmp(name.text, types[i].name) != 0)
            continue;
        if (size != NO_SIZE && types[i].kind != TYPE_TIMESTAMPTZ)
            return bad_type(parser, word.span, "it takes no size");
        TRY(declare(parser, word.span, types[i].kind, declared));
        set_if_given(&(*declared)->type.scale, size);
        (*declared)->is_serial = strstr(name.text, "SERIAL") != NULL;
        return STATUS_OK;
    }
    const char *found = strstr(unbuilt, name.text);
    if (found != NULL && found > unbuilt && found[-1] == ' ' && found[strlen(name.text)] == ' ')
        return diag_error_at(parser->diag, ERR_UNSUPPORTED, word.span, "The type %s is not supported.",
                             name.text);
    for (int kind = TYPE_BOOLEAN; kind <= TYPE_INTERVAL; kind++)
        suggest_consider(&suggestion, type_kind_name((enum type_kind)kind));
    suggest_consider(&suggestion, "INTEGER");
    suggest_consider(&suggestion, "TEXT");
    if (strcmp(name.text, "DATETIME") == 0)
        suggestion.best = "TIMESTAMP";
    int status =
        diag_error_at(parser->diag, ERR_SYNTAX, word.span, "Syntax error at %s. Expected a data type.",
                      parser_excerpt(parser, word.span).text);
    suggest_append(&suggestion, parser->diag);
    return status;
}

int make_bare_interval(struct parser *parser, struct token keyword, struct declared_type **declared)
{
    TRY(declare(parser, keyword.span, TYPE_INTERVAL, declared));
    (*declared)->type.precision = BARE_INTERVAL_DIGITS;
    (*declared)->is_bare_interval = true;
    return STATUS_OK;
}

int make_zoned(struct parser *parser, struct declared_type *declared)
{
    if (declared->type.kind == TYPE_TIME)
        return parser_refuse(parser, parser->last, "TIME WITH TIME ZONE");
    declared->type.kind = TYPE_TIMESTAMPTZ;
    return STATUS_OK;
}

int make_plain_type(struct parser *parser, const struct declared_type *declared)
{
    return declared->is_serial ? bad_type(parser, declared->from, "only a new column can have that type")
                               : STATUS_OK;
}
