/* GET DIAGNOSTICS and its items. */
#include "base/suggest.h"
#include "esql/exec_sql/embedded.h"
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

static int read_item(struct sql_reader *reader, bool is_of_condition, const char **name)
{
    struct unit *unit = reader->unit;
    struct span span = reader_peek(reader, 0)->span;
    TRY(reader_take_name(reader, "an item, such as ROW_COUNT", name));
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

int embedded_get_diagnostics(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_GET_DIAGNOSTICS";
    bool is_of_condition = reader_accept(reader, "EXCEPTION") || reader_accept(reader, "CONDITION");
    if (is_of_condition)
        TRY(hostvar_read_integer(reader, &request->condition));
    do {
        int index = request->outputs.count;
        TRY_ALLOC(request->items = arena_grow(&reader->unit->arena, request->items, (size_t)index,
                                              sizeof *request->items));
        TRY(hostvar_read_onto(reader, &request->outputs));
        TRY(reader_expect(reader, "="));
        TRY(read_item(reader, is_of_condition, &request->items[index]));
    } while (reader_accept(reader, ","));
    return STATUS_OK;
}
