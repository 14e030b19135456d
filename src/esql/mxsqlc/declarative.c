/* The statements that are never executed, and instead bear on the text that follows them. */
#include "api/settings.h"
#include "esql/mxsqlc/embedded.h"
#include "esql/mxsqlc/engine_sql.h"

static const struct condition_name {
    const char *words;
    enum whenever_condition condition;
} condition_names[] = {
    { "NOT FOUND", WHENEVER_NOT_FOUND },
    { "SQLERROR", WHENEVER_ERROR },
    { "SQL_WARNING", WHENEVER_WARNING },
    { "SQLWARNING", WHENEVER_WARNING },
};

int embedded_begin_section(struct phrase *phrase, struct request *request)
{
    (void)request;
    struct unit *unit = phrase->unit;
    if (unit->in_section)
        return unit_error(unit, phrase->tokens->span, "The DECLARE SECTION of line %d has not ended.",
                          source_line(&unit->source, unit->section.offset));
    unit->in_section = true;
    unit->section = phrase->tokens->span;
    return phrase_expect(phrase, "SECTION");
}

int embedded_end_section(struct phrase *phrase, struct request *request)
{
    (void)request;
    struct unit *unit = phrase->unit;
    if (!unit->in_section)
        return unit_error(unit, phrase->tokens->span, "There is no DECLARE SECTION to end.");
    unit->in_section = false;
    return phrase_expect(phrase, "SECTION");
}

static int read_action(struct phrase *phrase, const char **action)
{
    *action = NULL;
    if (phrase_accept(phrase, "CONTINUE"))
        return STATUS_OK;
    bool is_call = phrase_accept(phrase, "CALL");
    if (!is_call && !phrase_accept(phrase, "GOTO") && !phrase_accept(phrase, "GO TO"))
        return phrase_expected(phrase, "CONTINUE, GOTO or CALL");
    const struct sql_token *target = phrase_peek(phrase, 0);
    if (!sql_token_is_word(target) && !sql_token_is_host(target))
        return phrase_expected(phrase, is_call ? "the name of a function" : "a label");
    struct slice name = slice_from(phrase_take(phrase)->text, sql_token_is_host(target));
    if (is_call)
        phrase_accept(phrase, "( )");
    TRY_ALLOC(*action =
                  arena_printf(&phrase->unit->arena, is_call ? "%.*s()" : "goto %.*s", SLICE_ARGS(name)));
    return STATUS_OK;
}

int embedded_whenever(struct phrase *phrase, struct request *request)
{
    (void)request;
    for (size_t i = 0; i < COUNT_OF(condition_names); i++) {
        if (phrase_accept(phrase, condition_names[i].words))
            return read_action(phrase, &phrase->unit->actions[condition_names[i].condition]);
    }
    return phrase_expected(phrase, "NOT FOUND, SQLERROR or SQL_WARNING");
}

/* No module is stored, so its name has no use. */
int embedded_module(struct phrase *phrase, struct request *request)
{
    (void)request;
    const char *name;
    do
        TRY(phrase_take_name(phrase, "the module's name", &name));
    while (phrase_accept(phrase, "."));
    return phrase_accept(phrase, "NAMES ARE") ? phrase_expect(phrase, "ISO88591") : STATUS_OK;
}

static int add_directive(struct phrase *phrase, const char *prefix, struct ast_statement **tree)
{
    struct unit *unit = phrase->unit;
    struct request request = { 0 };
    TRY(engine_sql_read(phrase, prefix, &request, tree));
    if (request.outputs.count > 0)
        return unit_error(unit, phrase->tokens->span, "The statement gives no rows, so it cannot have INTO.");
    if (unit->directive_count == UNIT_MOST_DIRECTIVES)
        return unit_error(unit, phrase->tokens->span, "The file has more than %d directives.",
                          UNIT_MOST_DIRECTIVES);
    struct directive **last = &unit->directives;
    while (*last != NULL)
        last = &(*last)->next;
    TRY_ALLOC(*last = ARENA_NEW(&unit->arena, struct directive));
    (*last)->sql = request.sql;
    unit->directive_count++;
    return STATUS_OK;
}

/* The setting is tried here, since at run time its error would be blamed on another statement. */
int embedded_control_default(struct phrase *phrase, struct request *request)
{
    (void)request;
    struct unit *unit = phrase->unit;
    struct span attribute = phrase_peek(phrase, 0)->span;
    struct ast_statement *tree;
    TRY(add_directive(phrase, "CONTROL QUERY DEFAULT", &tree));
    struct settings settings = { 0 };
    int status = settings_start(&settings, &unit->diag, NULL);
    if (status == STATUS_OK)
        status = settings_change(&settings, &unit->diag, tree->control.attribute.text, tree->control.value);
    if (status == STATUS_OK && settings.restore_syskeys != 0)
        status = unit_refuse(unit, attribute, "RESTORE_SYSKEYS in a directive", "Use EXECUTE IMMEDIATE.");
    settings_free(&settings);
    unit_place_conditions(unit, attribute);
    return status;
}

int embedded_declare_catalog(struct phrase *phrase, struct request *request)
{
    (void)request;
    struct ast_statement *tree;
    return add_directive(phrase, "SET CATALOG", &tree);
}

int embedded_declare_schema(struct phrase *phrase, struct request *request)
{
    (void)request;
    struct ast_statement *tree;
    return add_directive(phrase, "SET SCHEMA", &tree);
}

int embedded_declare_nametype(struct phrase *phrase, struct request *request)
{
    (void)request;
    if (phrase_accept(phrase, "ANSI") || phrase_accept(phrase, "'ANSI'"))
        return STATUS_OK;
    return unit_refuse(phrase->unit, phrase_peek(phrase, 0)->span, "A NAMETYPE other than ANSI", NULL);
}
