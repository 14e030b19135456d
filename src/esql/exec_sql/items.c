/* The statements that name items: GET DIAGNOSTICS, GET DESCRIPTOR and SET DESCRIPTOR. */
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
    ITEM(NUMBER),
    ITEM(MORE),
    ITEM(COMMAND_FUNCTION),
    ITEM(DYNAMIC_FUNCTION),
    ITEM(ROW_COUNT),
    ITEM(LAST_SYSKEY),
    ITEM(CONDITION_NUMBER),
    ITEM(RETURNED_SQLSTATE),
    ITEM(SQLCODE),
    ITEM(MESSAGE_TEXT),
    ITEM(MESSAGE_LENGTH),
    ITEM(MESSAGE_OCTET_LENGTH),
    ITEM(CATALOG_NAME),
    ITEM(SCHEMA_NAME),
    ITEM(TABLE_NAME),
    ITEM(COLUMN_NAME),
    ITEM(CONSTRAINT_NAME),
    ITEM(CURSOR_NAME),
    ITEM(CLASS_ORIGIN),
    ITEM(SUBCLASS_ORIGIN),
    ITEM(ROW_NUMBER),
    ITEM(NSK_CODE),
    ITEM(COUNT),
    ITEM(ROWSET_SIZE),
    ITEM(TYPE),
    ITEM(DATETIME_CODE),
    ITEM(LENGTH),
    ITEM(OCTET_LENGTH),
    ITEM(RETURNED_LENGTH),
    ITEM(RETURNED_OCTET_LENGTH),
    ITEM(PRECISION),
    ITEM(LEADING_PRECISION),
    ITEM(SCALE),
    ITEM(NULLABLE),
    ITEM(NAME),
    ITEM(UNNAMED),
    ITEM(VARIABLE_DATA),
    ITEM(INDICATOR_DATA),
    ITEM(VARIABLE_POINTER),
    ITEM(INDICATOR_POINTER),
    ITEM(ROWSET_VAR_LAYOUT_SIZE),
    ITEM(ROWSET_IND_LAYOUT_SIZE),
};

/* Each hundred of the items' numbers is a group. */
static const char *const groups[] = {
    "the statement, and goes without EXCEPTION n",
    "a condition, and needs EXCEPTION n",
    "the descriptor, and goes without VALUE n",
    "a descriptor's value, and needs VALUE n",
};

/* `first` is the first item of the group that is wanted. */
static int read_item(struct sql_reader *reader, enum mx_esql_item first, struct request *request, int index)
{
    struct unit *unit = reader->unit;
    struct span span = reader_peek(reader, 0)->span;
    bool is_of_descriptor = first >= MX_ESQL_COUNT;
    TRY_ALLOC(request->items =
                  arena_grow(&unit->arena, request->items, (size_t)index, sizeof *request->items));
    TRY(reader_take_name(reader, is_of_descriptor ? "an item, such as TYPE" : "an item, such as ROW_COUNT",
                         &request->items[index]));
    const char *name = request->items[index];
    struct suggestion suggestion = { .wanted = name };
    for (const struct item *item = items; item < items + COUNT_OF(items); item++) {
        if ((item->number >= MX_ESQL_COUNT) != is_of_descriptor)
            continue;
        suggest_consider(&suggestion, item->name);
        if (strcmp(item->name, name) == 0)
            return item->number / 100 == first / 100
                       ? STATUS_OK
                       : unit_error(unit, span, "%s is an item of %s.", name, groups[item->number / 100]);
    }
    int status = diag_error_at(&unit->diag, ERR_UNSUPPORTED, span, "The %s item %s is not supported.",
                               is_of_descriptor ? "descriptor" : "diagnostics", name);
    suggest_append(&suggestion, &unit->diag);
    return status;
}

static int read_targets(struct sql_reader *reader, enum mx_esql_item first, struct request *request)
{
    do {
        TRY(hostvar_read_onto(reader, &request->outputs));
        TRY(reader_expect(reader, "="));
        TRY(read_item(reader, first, request, request->outputs.count - 1));
    } while (reader_accept(reader, ","));
    return STATUS_OK;
}

int embedded_get_diagnostics(struct sql_reader *reader, struct request *request)
{
    request->kind = "MX_ESQL_GET_DIAGNOSTICS";
    bool is_of_condition = reader_accept(reader, "EXCEPTION") || reader_accept(reader, "CONDITION");
    if (is_of_condition)
        TRY(hostvar_read_integer(reader, &request->condition));
    return read_targets(reader, is_of_condition ? MX_ESQL_CONDITION_NUMBER : MX_ESQL_NUMBER, request);
}

static int read_place(struct sql_reader *reader, struct request *request, enum mx_esql_item *first)
{
    TRY(hostvar_read_descriptor(reader, &request->text));
    *first = reader_accept(reader, "VALUE") ? MX_ESQL_TYPE : MX_ESQL_COUNT;
    return *first == MX_ESQL_TYPE ? hostvar_read_integer(reader, &request->condition) : STATUS_OK;
}

int embedded_get_descriptor(struct sql_reader *reader, struct request *request)
{
    enum mx_esql_item first;
    request->kind = "MX_ESQL_GET_DESCRIPTOR";
    TRY(read_place(reader, request, &first));
    return read_targets(reader, first, request);
}

int embedded_set_descriptor(struct sql_reader *reader, struct request *request)
{
    enum mx_esql_item first;
    request->kind = "MX_ESQL_SET_DESCRIPTOR";
    TRY(read_place(reader, request, &first));
    do {
        TRY(read_item(reader, first, request, request->inputs.count));
        TRY(reader_expect(reader, "="));
        TRY(hostvar_read_any(reader, &request->inputs));
    } while (reader_accept(reader, ","));
    return STATUS_OK;
}
