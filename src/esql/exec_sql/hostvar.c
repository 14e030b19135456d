/* Reading references to host variables, and finding their types. */
#include "esql/exec_sql/hostvar.h"

#include <limits.h>
#include <stdlib.h>

#include "base/characters.h"
#include "base/suggest.h"
#include "mxesql.h"

/* The tokens of the .member, ->member or [index] that comes next; 0 if none does. */
static int step_length(const struct sql_reader *reader)
{
    if ((reader_is_at(reader, ".") || reader_is_at(reader, "->")) &&
        sql_token_is_word(reader_peek(reader, 1)))
        return 2;
    const struct sql_token *index = reader_peek(reader, 1);
    if (reader_is_at(reader, "[") && (index->kind == TOKEN_NUMBER || sql_token_is_word(index)) &&
        reader_peek(reader, 2)->kind == TOKEN_RIGHT_BRACKET)
        return 3;
    return 0;
}

static int read_path(struct sql_reader *reader, struct hostvar_path *path)
{
    if (!sql_token_is_host(reader_peek(reader, 0)))
        return reader_expected(reader, "a host variable, such as :name");
    int first = reader->next++;
    while (step_length(reader) > 0)
        reader->next += step_length(reader);
    *path = (struct hostvar_path){ .tokens = &reader->tokens[first], .count = reader->next - first };
    path->first_root = hostvar_root(reader->unit, path);
    size_t room = (size_t)(reader_peek(reader, 0)->text.data - path->tokens->text.data);
    char *text = ARENA_ARRAY(&reader->unit->arena, char, room + 1);
    TRY_ALLOC(text);
    path->text = text + strlen(":");
    for (int i = 0; i < path->count; i++)
        text = mempcpy(text, path->tokens[i].text.data, path->tokens[i].text.length);
    return STATUS_OK;
}

int hostvar_read(struct sql_reader *reader, struct hostvar_value *value)
{
    return read_path(reader, &value->variable);
}

static bool take_number(struct sql_reader *reader, struct hostvar_value *value)
{
    struct slice text = reader_peek(reader, 0)->text;
    char *end;
    long number = strtol(text.data, &end, 10);
    if (!character_is_digit(text.data[0]) || end != text.data + text.length || number / 10 >= INT_MAX / 10)
        return false;
    reader_take(reader);
    *value = (struct hostvar_value){ .is_number = true, .number = (int)number };
    return true;
}

int hostvar_read_integer(struct sql_reader *reader, struct hostvar_value *value)
{
    struct sql_reader start = *reader;
    if (sql_token_is_host(reader_peek(reader, 0)))
        return hostvar_read(reader, value);
    if (!take_number(reader, value) || value->number == 0)
        return reader_expected(&start, "a host variable or a whole number from 1");
    return STATUS_OK;
}

int hostvar_read_any(struct sql_reader *reader, struct hostvar_values *values)
{
    const char *what = "a host variable, a whole number or a string";
    struct hostvar_value value = { 0 };
    if (sql_token_is_host(reader_peek(reader, 0)))
        return hostvar_read_onto(reader, values);
    bool is_negative = reader_accept(reader, "-");
    if (!take_number(reader, &value))
        TRY(is_negative ? reader_expected(reader, what) : reader_take_string(reader, what, &value.string));
    value.number *= is_negative ? -1 : 1;
    return hostvar_append(reader->unit, values, value);
}

int hostvar_read_descriptor(struct sql_reader *reader, struct hostvar_value *name)
{
    const char *what = "the name of a descriptor";
    const struct sql_token *second = reader_peek(reader, 1);
    bool is_scoped = sql_token_is_host(second) || second->kind == TOKEN_STRING || sql_token_is_name(second);
    if (is_scoped && word_is_in_any_case(reader_peek(reader, 0)->text, "GLOBAL LOCAL"))
        reader_take(reader);
    if (sql_token_is_host(reader_peek(reader, 0)))
        return hostvar_read(reader, name);
    return sql_token_is_name(reader_peek(reader, 0)) ? reader_take_name(reader, what, &name->string)
                                                     : reader_take_string(reader, what, &name->string);
}

int hostvar_append(struct unit *unit, struct hostvar_values *values, struct hostvar_value value)
{
    TRY_ALLOC(values->items = arena_grow(&unit->arena, values->items, (size_t)values->count, sizeof value));
    values->items[values->count++] = value;
    return STATUS_OK;
}

int hostvar_read_onto(struct sql_reader *reader, struct hostvar_values *values)
{
    struct hostvar_value value = { 0 };
    TRY(read_path(reader, &value.variable));
    if (reader_accept(reader, "INDICATOR") || sql_token_is_host(reader_peek(reader, 0)))
        TRY(read_path(reader, &value.indicator));
    return hostvar_append(reader->unit, values, value);
}

int hostvar_read_list(struct sql_reader *reader, struct hostvar_values *values)
{
    if (reader_accept(reader, "SQL DESCRIPTOR") || reader_accept(reader, "DESCRIPTOR")) {
        struct hostvar_value name = { .role = MX_ESQL_DESCRIPTOR };
        TRY(hostvar_read_descriptor(reader, &name));
        return hostvar_append(reader->unit, values, name);
    }
    do
        TRY(hostvar_read_onto(reader, values));
    while (reader_accept(reader, ","));
    return STATUS_OK;
}

/* ---- Looking up ---- */

static struct slice root_name(const struct hostvar_path *path)
{
    return slice_from(path->tokens->text, strlen(":"));
}

const struct c_name *hostvar_root(const struct unit *unit, const struct hostvar_path *path)
{
    const struct c_name *name = c_names_find(&unit->names, root_name(path), C_VARIABLE);
    return name != NULL && name->is_host ? name : NULL;
}

static void suggest_name(struct unit *unit, struct slice wanted, const struct c_name *names, bool only_hosts)
{
    struct suggestion suggestion = { .wanted = arena_strndup(&unit->arena, wanted.data, wanted.length) };
    for (; names != NULL && suggestion.wanted != NULL; names = names->older) {
        if (names->kind == C_VARIABLE && (names->is_host || !only_hosts))
            suggest_consider(&suggestion, names->text);
    }
    if (suggestion.best != NULL)
        diag_append(&unit->diag, "Did you mean %s%s?", only_hosts ? ":" : "", suggestion.best);
}

int hostvar_undeclared(struct unit *unit, const struct hostvar_path *path)
{
    struct slice wanted = root_name(path);
    const struct c_name *plain = c_names_find(&unit->names, wanted, C_VARIABLE);
    if (plain != NULL)
        return unit_error(unit, path->tokens->span,
                          "The host variable :%s is declared on line %d, outside a DECLARE SECTION.",
                          plain->text, source_line(&unit->source, plain->offset));
    int status =
        unit_error(unit, path->tokens->span, "The host variable :%.*s is not declared.", SLICE_ARGS(wanted));
    suggest_name(unit, wanted, unit->names.newest, true);
    return status;
}

static int select_member(struct unit *unit, const struct sql_token *word, int pointers, struct c_type *type)
{
    if (type->record == NULL || type->dimensions > 0 || type->pointers != pointers)
        return unit_error(unit, word->span, "What stands before %.*s is not %s that this file declares.",
                          SLICE_ARGS(word->text), pointers > 0 ? "a pointer to a structure" : "a structure");
    for (const struct c_name *member = type->record->members; member != NULL; member = member->older) {
        if (c_name_is(member, word->text)) {
            bool is_const = type->is_const;
            *type = member->type;
            type->is_const |= is_const;
            return STATUS_OK;
        }
    }
    int status = unit_error(unit, word->span, "The structure has no member %.*s.", SLICE_ARGS(word->text));
    suggest_name(unit, word->text, type->record->members, false);
    return status;
}

static int select_element(struct unit *unit, const struct sql_token *bracket, struct c_type *type)
{
    if (type->dimensions == 0 && type->pointers == 0)
        return unit_error(unit, bracket->span, "What stands before [ is not an array.");
    if (type->dimensions > 0)
        type->dimensions--;
    else
        type->pointers--;
    type->is_rowset = false;
    return STATUS_OK;
}

/* struct { short len; char val[n]; } */
static bool is_counted_string(const struct c_record *record)
{
    const struct c_name *text = record->members;
    const struct c_name *length = text == NULL ? NULL : text->older;
    return length != NULL && length->older == NULL && strcmp(length->text, "len") == 0 &&
           length->type.is_short && length->type.dimensions + length->type.pointers == 0 &&
           strcmp(text->text, "val") == 0 && text->type.form == MX_ESQL_CHAR && text->type.dimensions == 1 &&
           text->type.pointers == 0;
}

static bool is_held_as_text(int form)
{
    return form == MX_ESQL_CHAR || form == MX_ESQL_VARCHAR || form == MX_ESQL_DECIMAL ||
           form == MX_ESQL_DATETIME;
}

/* What keeps a type from holding a value, or a rowset of them; NULL if nothing does. */
static const char *flaw_of(const struct c_type *type)
{
    int dimensions = type->dimensions - type->is_rowset;
    if (type->pointers > 0)
        return "is a pointer, whose size is not known. Declare a variable or an array";
    if (type->form == 0)
        return "is a structure. Name one of its members";
    if (dimensions > is_held_as_text(type->form))
        return "is an array. Name one element, or declare it as ROWSET [n]";
    if (dimensions == 0 && is_held_as_text(type->form) && type->form != MX_ESQL_CHAR)
        return "has no length. Declare it as in VARCHAR name[21]";
    return NULL;
}

static int look_up_path(struct unit *unit, struct hostvar_path *path, enum hostvar_use use)
{
    const struct c_name *root = hostvar_root(unit, path);
    if (root == NULL)
        return hostvar_undeclared(unit, path);
    struct c_type *type = &path->type;
    *type = root->type;
    for (int i = 1; i < path->count; i += path->tokens[i].kind == TOKEN_LEFT_BRACKET ? 3 : 2) {
        const struct sql_token *step = &path->tokens[i];
        int pointers = step->kind != TOKEN_DOT;
        TRY(step->kind == TOKEN_LEFT_BRACKET ? select_element(unit, step, type)
                                             : select_member(unit, step + 1, pointers, type));
    }
    if (type->record != NULL && is_counted_string(type->record))
        type->form = MX_ESQL_COUNTED;
    struct span span = path->tokens->span;
    if (type->form == 0 && type->record == NULL)
        return unit_error(
            unit, span,
            "The host variable :%s has the type %.*s, which is not supported, or is defined in a header. "
            "Use a basic type.",
            path->text, SLICE_ARGS(type->spelling));
    const char *flaw = flaw_of(type);
    if (flaw == NULL && use == HOSTVAR_OUTPUT && type->is_const)
        flaw = "is const, and cannot receive a value";
    return flaw == NULL ? STATUS_OK : unit_error(unit, span, "The host variable :%s %s.", path->text, flaw);
}

static int look_up_indicator(struct unit *unit, struct hostvar_value *value, enum hostvar_use use)
{
    struct hostvar_path *path = &value->indicator;
    TRY(look_up_path(unit, path, use));
    if (!path->type.is_short || path->type.form != MX_ESQL_SIGNED)
        return unit_error(unit, path->tokens->span,
                          "The indicator :%s is not a short. If it is no indicator, a comma is missing.",
                          path->text);
    if (path->type.is_rowset != value->variable.type.is_rowset)
        return unit_error(unit, path->tokens->span, "Of :%s and its indicator :%s, only one is a ROWSET.",
                          value->variable.text, path->text);
    return STATUS_OK;
}

int hostvar_look_up(struct unit *unit, struct hostvar_value *value, enum hostvar_use use)
{
    struct hostvar_path *path = &value->variable;
    if (path->count == 0)
        return STATUS_OK;
    if (value->role == MX_ESQL_DESCRIPTOR || value->role == MX_ESQL_TABLE_SIZE)
        use = value->role == MX_ESQL_DESCRIPTOR ? HOSTVAR_STRING : HOSTVAR_INTEGER;
    TRY(look_up_path(unit, path, use));
    if (value->role == MX_ESQL_TABLE_COLUMN && !path->type.is_rowset)
        return unit_error(unit, path->tokens->span, "The host variable :%s must be declared as ROWSET [n].",
                          path->text);
    int form = path->type.form;
    bool is_string = form == MX_ESQL_CHAR || form == MX_ESQL_VARCHAR || form == MX_ESQL_COUNTED;
    bool is_integer = (form == MX_ESQL_SIGNED || form == MX_ESQL_UNSIGNED) && path->type.scale == 0;
    if (use == HOSTVAR_STRING && (!is_string || path->type.is_rowset))
        return unit_error(unit, path->tokens->span, "The host variable :%s must be one string.", path->text);
    if (use == HOSTVAR_INTEGER && (!is_integer || path->type.is_rowset))
        return unit_error(unit, path->tokens->span, "The host variable :%s must be one integer.", path->text);
    return value->indicator.count > 0 ? look_up_indicator(unit, value, use) : STATUS_OK;
}
