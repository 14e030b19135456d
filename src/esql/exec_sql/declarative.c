/* Translating the statements that are never executed, such as WHENEVER, and instead bear on the text that
 * follows them. */
#include "esql/exec_sql/embedded.h"
#include "esql/exec_sql/engine_sql.h"
#include "session/settings.h"

static const struct condition_name {
    const char *words;
    enum whenever_condition condition;
} condition_names[] = {
    { "NOT FOUND", WHENEVER_NOT_FOUND },
    { "SQLERROR", WHENEVER_ERROR },
    { "SQL_WARNING", WHENEVER_WARNING },
    { "SQLWARNING", WHENEVER_WARNING },
};

int embedded_begin_section(struct sql_reader *reader, struct request *request)
{
    (void)request;
    struct unit *unit = reader->unit;
    if (unit->in_section)
        return unit_error(unit, reader->tokens->span, "The DECLARE SECTION of line %d has not ended.",
                          source_line(&unit->source, unit->section.offset));
    unit->in_section = true;
    unit->section = reader->tokens->span;
    return reader_expect(reader, "SECTION");
}

int embedded_end_section(struct sql_reader *reader, struct request *request)
{
    (void)request;
    struct unit *unit = reader->unit;
    if (!unit->in_section)
        return unit_error(unit, reader->tokens->span, "There is no DECLARE SECTION to end.");
    unit->in_section = false;
    return reader_expect(reader, "SECTION");
}

static int read_action(struct sql_reader *reader, const char **action)
{
    *action = NULL;
    if (reader_accept(reader, "CONTINUE"))
        return STATUS_OK;
    bool is_call = reader_accept(reader, "CALL");
    if (!is_call && !reader_accept(reader, "GOTO") && !reader_accept(reader, "GO TO"))
        return reader_expected(reader, "CONTINUE, GOTO or CALL");
    const struct sql_token *target = reader_peek(reader, 0);
    if (!sql_token_is_word(target) && !sql_token_is_host(target))
        return reader_expected(reader, is_call ? "the name of a function" : "a label");
    struct slice name = slice_from(reader_take(reader)->text, sql_token_is_host(target));
    if (is_call)
        reader_accept(reader, "( )");
    TRY_ALLOC(*action =
                  arena_printf(&reader->unit->arena, is_call ? "%.*s()" : "goto %.*s", SLICE_ARGS(name)));
    return STATUS_OK;
}

int embedded_whenever(struct sql_reader *reader, struct request *request)
{
    (void)request;
    for (size_t i = 0; i < COUNT_OF(condition_names); i++) {
        if (reader_accept(reader, condition_names[i].words))
            return read_action(reader, &reader->unit->actions[condition_names[i].condition]);
    }
    return reader_expected(reader, "NOT FOUND, SQLERROR or SQL_WARNING");
}

/* No module is stored, so its name has no use. */
int embedded_module(struct sql_reader *reader, struct request *request)
{
    (void)request;
    const char *name;
    do
        TRY(reader_take_name(reader, "the module's name", &name));
    while (reader_accept(reader, "."));
    return reader_accept(reader, "NAMES ARE") ? reader_expect(reader, "ISO88591") : STATUS_OK;
}

static int add_directive(struct sql_reader *reader, const char *prefix, struct ast_statement **tree)
{
    struct unit *unit = reader->unit;
    struct request request = { 0 };
    TRY(engine_sql_read(reader, prefix, &request, tree));
    if (request.outputs.count > 0)
        return unit_error(unit, reader->tokens->span, "The statement gives no rows, so it cannot have INTO.");
    if (unit->directive_count == UNIT_MOST_DIRECTIVES)
        return unit_error(unit, reader->tokens->span, "The file has more than %d directives.",
                          UNIT_MOST_DIRECTIVES);
    TRY_ALLOC(unit->directives = arena_grow(&unit->arena, unit->directives, (size_t)unit->directive_count,
                                            sizeof *unit->directives));
    unit->directives[unit->directive_count++] = request.sql;
    return STATUS_OK;
}

/* The setting is tried here, since at run time its error would be blamed on another statement. */
int embedded_control_default(struct sql_reader *reader, struct request *request)
{
    (void)request;
    struct unit *unit = reader->unit;
    struct span attribute = reader_peek(reader, 0)->span;
    struct ast_statement *tree;
    TRY(add_directive(reader, "CONTROL QUERY DEFAULT", &tree));
    struct settings settings = { 0 };
    int status = settings_start(&settings, &unit->diag, NULL);
    const char *name = tree->control.attribute.text;
    if (status == STATUS_OK && name != NULL && settings_is_foreign(name)) {
        status = settings_ignore_hint(&unit->diag, name, tree->control.value);
        unit->directive_count--;
    } else if (status == STATUS_OK) {
        status = settings_change(&settings, &unit->diag, name, tree->control.value);
    }
    if (status == STATUS_OK && settings.restore_syskeys != 0)
        status = unit_refuse(unit, attribute, "RESTORE_SYSKEYS in a directive", "Use EXECUTE IMMEDIATE.");
    settings_free(&settings);
    unit_place_conditions(unit, attribute);
    return status;
}

int embedded_declare_catalog(struct sql_reader *reader, struct request *request)
{
    (void)request;
    struct ast_statement *tree;
    return add_directive(reader, "SET CATALOG", &tree);
}

int embedded_declare_schema(struct sql_reader *reader, struct request *request)
{
    (void)request;
    struct ast_statement *tree;
    return add_directive(reader, "SET SCHEMA", &tree);
}

int embedded_declare_nametype(struct sql_reader *reader, struct request *request)
{
    (void)request;
    if (reader_accept(reader, "ANSI") || reader_accept(reader, "'ANSI'"))
        return STATUS_OK;
    return unit_refuse(reader->unit, reader_peek(reader, 0)->span, "A NAMETYPE other than ANSI", NULL);
}
