/* GET DIAGNOSTICS and its items. */
#include "base/suggest.h"
#include "esql/mxsqlc/embedded.h"
#include "mxesql.h"

#define ITEM(name)                                                                                           \
    {                                                                                                        \
#name, MX_ESQL_##name                                                                                \
    }

static const struct item {
    const char *name;
    enum mx_esql_item number;
} items[] = {
    ITEM(NUMBER),          ITEM(MORE),         ITEM(COMMAND_FUNCTION), ITEM(DYNAMIC_FUNCTION),
    ITEM(ROW_COUNT),       ITEM(LAST_SYSKEY),  ITEM(CONDITION_NUMBER), ITEM(RETURNED_SQLSTATE),
    ITEM(SQLCODE),         ITEM(MESSAGE_TEXT), ITEM(MESSAGE_LENGTH),   ITEM(MESSAGE_OCTET_LENGTH),
    ITEM(CATALOG_NAME),    ITEM(SCHEMA_NAME),  ITEM(TABLE_NAME),       ITEM(COLUMN_NAME),
    ITEM(CONSTRAINT_NAME), ITEM(CURSOR_NAME),  ITEM(CLASS_ORIGIN),     ITEM(SUBCLASS_ORIGIN),
    ITEM(ROW_NUMBER),      ITEM(NSK_CODE),
};

static int read_item(struct phrase *phrase, bool is_of_condition, const char **name)
{
    struct unit *unit = phrase->unit;
    struct span span = phrase_peek(phrase, 0)->span;
    TRY(phrase_take_name(phrase, "an item, such as ROW_COUNT", name));
    struct suggestion suggestion = { .wanted = *name };
    for (const struct item *item = items; item < items + COUNT_OF(items); item++) {
        suggest_consider(&suggestion, item->name);
        if (strcmp(item->name, *name) != 0)
            continue;
        if ((item->number >= MX_ESQL_CONDITION_NUMBER) == is_of_condition)
            return STATUS_OK;
        return unit_error(unit, span, "%s is an item of %s EXCEPTION n.", *name,
                          is_of_condition ? "the statement, and goes without" : "a condition, and needs");
    }
    int status =
        diag_error_at(&unit->diag, ERR_UNSUPPORTED, span, "The diagnostics item %s is not supported.", *name);
    suggest_append(&suggestion, &unit->diag);
    return status;
}

int embedded_get_diagnostics(struct phrase *phrase, struct request *request)
{
    request->kind = "MX_ESQL_GET_DIAGNOSTICS";
    bool is_of_condition = phrase_accept(phrase, "EXCEPTION") || phrase_accept(phrase, "CONDITION");
    if (is_of_condition)
        TRY(hostvar_read_integer(phrase, &request->condition));
    do {
        int index = request->outputs.count;
        TRY_ALLOC(request->items = arena_grow(&phrase->unit->arena, request->items, (size_t)index,
                                              sizeof *request->items));
        TRY(hostvar_read_onto(phrase, &request->outputs));
        TRY(phrase_expect(phrase, "="));
        TRY(read_item(phrase, is_of_condition, &request->items[index]));
    } while (phrase_accept(phrase, ","));
    return STATUS_OK;
}
