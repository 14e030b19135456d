/* GET DESCRIPTOR and SET DESCRIPTOR. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "base/utf8.h"
#include "esql/runtime/call.h"
#include "esql/runtime/descriptor.h"
#include "esql/runtime/host.h"
#include "mxesql.h"
#include "value/type.h"
#include "value/value.h"

/* *value is NULL for the items of the descriptor itself. */
static int find_value(struct esql_call *call, struct descriptor **descriptor, struct descriptor_value **value)
{
    int number = 0;
    TRY(descriptor_find(call, call->arguments->text, descriptor));
    if (call->arguments->condition != NULL)
        TRY(host_read_count(call->thread, call->diag, call->arguments->condition, "The number of the VALUE",
                            1, (*descriptor)->capacity, &number));
    *value = number == 0 ? NULL : &(*descriptor)->values[number - 1];
    return STATUS_OK;
}

/* ---- GET ---- */

static bool holds_null(const struct descriptor_value *value)
{
    return value->is_null || value->cell.value.is_null;
}

static int64_t returned_length(const struct descriptor_value *value, bool in_characters)
{
    struct slice bytes = value->cell.value.bytes;
    if (holds_null(value) || type_representation(&value->type) != AS_BYTES)
        return holds_null(value) ? 0 : descriptor_length(value);
    return (int64_t)(in_characters && value->type.kind != TYPE_BLOB ? utf8_count(bytes.data, bytes.length)
                                                                    : bytes.length);
}

static int64_t number_of(const struct descriptor_value *value, int item)
{
    const struct type *type = &value->type;
    bool is_temporal = type_is_datetime(type) || type->kind == TYPE_INTERVAL;
    const int64_t numbers[] = {
        [0] = value->code,
        [MX_ESQL_DATETIME_CODE - MX_ESQL_TYPE] = descriptor_datetime_code(type),
        [MX_ESQL_LENGTH - MX_ESQL_TYPE] = descriptor_length(value),
        [MX_ESQL_OCTET_LENGTH - MX_ESQL_TYPE] =
            (int64_t)descriptor_length(value) * (type_is_text(type) ? 4 : 1),
        [MX_ESQL_RETURNED_LENGTH - MX_ESQL_TYPE] = returned_length(value, true),
        [MX_ESQL_RETURNED_OCTET_LENGTH - MX_ESQL_TYPE] = returned_length(value, false),
        [MX_ESQL_PRECISION - MX_ESQL_TYPE] = is_temporal ? type->scale : type->precision,
        [MX_ESQL_LEADING_PRECISION - MX_ESQL_TYPE] = type->kind == TYPE_INTERVAL ? type->precision : 0,
        [MX_ESQL_SCALE - MX_ESQL_TYPE] = type_is_fixed(type) ? type->scale : 0,
        [MX_ESQL_NULLABLE - MX_ESQL_TYPE] = value->nullable,
        [MX_ESQL_UNNAMED - MX_ESQL_TYPE] = value->name == NULL,
        [MX_ESQL_INDICATOR_DATA - MX_ESQL_TYPE] = holds_null(value) ? -1 : 0,
        [MX_ESQL_VARIABLE_POINTER - MX_ESQL_TYPE] = (intptr_t)value->address,
        [MX_ESQL_INDICATOR_POINTER - MX_ESQL_TYPE] = (intptr_t)value->indicator,
        [MX_ESQL_ROWSET_VAR_LAYOUT_SIZE - MX_ESQL_TYPE] = value->element_size,
        [MX_ESQL_ROWSET_IND_LAYOUT_SIZE - MX_ESQL_TYPE] = value->indicator_size,
    };
    return numbers[item - MX_ESQL_TYPE];
}

static int store(struct esql_call *call, int index, struct type type, struct value value)
{
    const struct host *host = &call->io.outputs.items[index];
    if (!host_accepts(host, type.kind))
        return diag_error(call->diag, ERR_ASSIGN_TYPES,
                          "Item %d of GET DESCRIPTOR is %s, which a host variable of %s cannot take.",
                          index + 1, type_name(&type).text, type_name(&host->type).text);
    return host_write(call->diag, host, 0, &type, value);
}

/* A NULL leaves the variable alone if the same statement gets INDICATOR_DATA. */
static int get_data(struct esql_call *call, int index, const struct descriptor_value *value)
{
    if (value->address != NULL || (!value->has_data && !value->is_null))
        return diag_error(call->diag, ERR_MISUSE, "The descriptor holds no VARIABLE_DATA for this value: %s.",
                          value->address != NULL ? "that goes to its VARIABLE_POINTER"
                                                 : "none has been fetched or set");
    for (int i = 0; holds_null(value) && i < call->io.outputs.count; i++) {
        if (call->statement->items[i] == MX_ESQL_INDICATOR_DATA)
            return STATUS_OK;
    }
    return store(call, index, value->type, holds_null(value) ? value_null() : value->cell.value);
}

int esql_get_descriptor(struct esql_call *call)
{
    struct descriptor *descriptor;
    struct descriptor_value *value;
    TRY(find_value(call, &descriptor, &value));
    for (int i = 0; i < call->io.outputs.count; i++) {
        int item = call->statement->items[i];
        const char *name = value == NULL || value->name == NULL ? "" : value->name;
        if (value == NULL)
            TRY(store(call, i, type_of(TYPE_LARGEINT),
                      value_exact(item == MX_ESQL_COUNT ? descriptor->count : descriptor->rowset_size)));
        else if (item == MX_ESQL_VARIABLE_DATA)
            TRY(get_data(call, i, value));
        else if (item == MX_ESQL_NAME)
            TRY(store(call, i, type_of(TYPE_VARCHAR), value_bytes(name, strlen(name))));
        else
            TRY(store(call, i, type_of(TYPE_LARGEINT), value_exact(number_of(value, item))));
    }
    return STATUS_OK;
}

/* ---- SET ---- */

static int set_data(struct esql_call *call, const struct host *source, struct descriptor_value *value)
{
    struct value given;
    TRY(host_read(call->diag, source, 0, &given));
    TRY(host_check_text(call->diag, &source->type, &given));
    if (value->type.kind == TYPE_UNKNOWN) {
        value->type = source->type;
        value->code = descriptor_type_code(&source->type);
    }
    value->has_data = false;
    TRY(host_write(call->diag, &(struct host){ .type = value->type, .cell = &value->cell }, 0, &source->type,
                   given));
    value->has_data = true;
    return STATUS_OK;
}

static bool set_within(int *field, int64_t number, int least, int greatest)
{
    if (number >= least && number <= greatest)
        *field = (int)number;
    return number >= least && number <= greatest;
}

static bool set_precision(struct type *type, int item, int64_t number)
{
    bool has_digits = type->kind == TYPE_NUMERIC || type->kind == TYPE_DECIMAL;
    bool has_seconds = type->kind == TYPE_INTERVAL ? type->last_field == FIELD_SECOND
                                                   : type_is_datetime(type) && type->kind != TYPE_DATE;
    if (item == MX_ESQL_SCALE)
        return has_digits ? set_within(&type->scale, number, 0, type->precision) : number == 0;
    if (item == MX_ESQL_LEADING_PRECISION)
        return type->kind == TYPE_INTERVAL ? set_within(&type->precision, number, 1, 9) : number == 0;
    if (has_seconds)
        return set_within(&type->scale, number, 0, TYPE_MAX_FRACTION);
    return has_digits ? set_within(&type->precision, number, MAX(type->scale, 1), TYPE_MAX_PRECISION)
                      : number == 0 || number == type->precision;
}

static bool set_type_item(struct descriptor_value *value, int item, int64_t number)
{
    if (number != (int)number)
        return false;
    if (item == MX_ESQL_TYPE)
        return descriptor_set_type(value, (int)number);
    if (item == MX_ESQL_DATETIME_CODE)
        return descriptor_set_datetime(value, (int)number);
    if (item != MX_ESQL_LENGTH)
        return set_precision(&value->type, item, number);
    return type_is_text(&value->type) ? set_within(&value->type.length, number, 1, TYPE_MAX_LENGTH)
                                      : number == descriptor_length(value);
}

/* False if the item cannot take that. Another type has no use for the data of the old one. */
static bool set_number(struct descriptor_value *value, int item, int64_t number)
{
    struct type before = value->type;
    void *address;
    memcpy(&address, &(intptr_t){ (intptr_t)number }, sizeof address);
    switch (item) {
    case MX_ESQL_TYPE:
    case MX_ESQL_DATETIME_CODE:
    case MX_ESQL_LENGTH:
    case MX_ESQL_PRECISION:
    case MX_ESQL_LEADING_PRECISION:
    case MX_ESQL_SCALE:
        if (!set_type_item(value, item, number))
            return false;
        if (!type_equal(&before, &value->type)) {
            value->cell.value = value_null();
            value->has_data = false;
        }
        return true;
    case MX_ESQL_INDICATOR_DATA:
        value->is_null = number < 0;
        return number <= 0;
    case MX_ESQL_VARIABLE_POINTER:
        value->address = address;
        return true;
    case MX_ESQL_INDICATOR_POINTER:
        value->indicator = address;
        return true;
    case MX_ESQL_ROWSET_VAR_LAYOUT_SIZE:
        return set_within(&value->element_size, number, 0, INT_MAX);
    case MX_ESQL_ROWSET_IND_LAYOUT_SIZE:
        return (number == 0 || number == sizeof(short)) &&
               set_within(&value->indicator_size, number, 0, INT_MAX);
    default:
        return false;
    }
}

static int set_item(struct esql_call *call, int index, struct descriptor *descriptor,
                    struct descriptor_value *value)
{
    const struct host *source = &call->io.inputs.items[index];
    int item = call->statement->items[index];
    struct value given;
    TRY(host_read(call->diag, source, 0, &given));
    if (given.is_null || !type_is_fixed(&source->type) || source->type.scale != 0)
        return diag_error(call->diag, ERR_PARAM_TYPE, "Item %d of SET DESCRIPTOR must be an integer.",
                          index + 1);
    if ((item == MX_ESQL_VARIABLE_POINTER || item == MX_ESQL_INDICATOR_POINTER) && given.exact != 0 &&
        source->variable->size < sizeof(void *))
        return diag_error(call->diag, ERR_PARAM_TYPE,
                          "Item %d of SET DESCRIPTOR is an address, which needs a long.", index + 1);
    int64_t number = (int64_t)given.exact;
    if (value != NULL           ? set_number(value, item, number)
        : item == MX_ESQL_COUNT ? set_within(&descriptor->count, number, 0, descriptor->capacity)
                                : set_within(&descriptor->rowset_size, number, 0, MX_ESQL_MOST_ROWS))
        return STATUS_OK;
    return diag_error(call->diag, ERR_MISUSE, "Item %d of SET DESCRIPTOR cannot be set to %" PRId64 ".",
                      index + 1, number);
}

/* The data comes last, so that it is converted to the type that the same statement sets. */
int esql_set_descriptor(struct esql_call *call)
{
    struct descriptor *descriptor;
    struct descriptor_value *value;
    const struct host *data = NULL;
    bool sets_indicator = false;
    TRY(find_value(call, &descriptor, &value));
    for (int i = 0; i < call->io.inputs.count; i++) {
        sets_indicator |= call->statement->items[i] == MX_ESQL_INDICATOR_DATA;
        if (call->statement->items[i] == MX_ESQL_VARIABLE_DATA)
            data = &call->io.inputs.items[i];
        else
            TRY(set_item(call, i, descriptor, value));
    }
    if (data == NULL || value == NULL || (sets_indicator && value->is_null))
        return STATUS_OK;
    return set_data(call, data, value);
}
