/* The type of a descriptor's value: its codes, its length, and its form in the program's memory. */
#include <sys/param.h>

#include "base/status.h"
#include "esql/runtime/descriptor.h"
#include "mxesql.h"
#include "value/type.h"

enum {
    CODE_VARCHAR = 12,
    CODE_COUNTED = -601,
    TEXT_LENGTH = 32000 /* what is said of a type that has no limit */
};

/* For a type, the first row that matches counts. */
static const struct code {
    int code;
    enum type_kind kind;
    bool is_unsigned;
    int form;
} codes[] = {
    { 1, TYPE_CHAR, false, MX_ESQL_CHAR },
    { 2, TYPE_NUMERIC, false, MX_ESQL_SIGNED },
    { -201, TYPE_NUMERIC, true, MX_ESQL_UNSIGNED },
    { 3, TYPE_DECIMAL, false, MX_ESQL_DECIMAL },
    { -301, TYPE_DECIMAL, true, MX_ESQL_DECIMAL },
    { 4, TYPE_INTEGER, false, MX_ESQL_SIGNED },
    { -401, TYPE_INTEGER, true, MX_ESQL_UNSIGNED },
    { 5, TYPE_SMALLINT, false, MX_ESQL_SIGNED },
    { -502, TYPE_SMALLINT, true, MX_ESQL_UNSIGNED },
    { -402, TYPE_LARGEINT, false, MX_ESQL_SIGNED },
    { 7, TYPE_REAL, false, MX_ESQL_FLOAT },
    { 8, TYPE_DOUBLE, false, MX_ESQL_FLOAT },
    { 6, TYPE_DOUBLE, false, MX_ESQL_FLOAT },
    { 8, TYPE_DECFLOAT, false, MX_ESQL_FLOAT },
    { 9, TYPE_TIMESTAMP, false, MX_ESQL_CHAR },
    { 9, TYPE_DATE, false, MX_ESQL_CHAR },
    { 9, TYPE_TIME, false, MX_ESQL_CHAR },
    { 9, TYPE_TIMESTAMPTZ, false, MX_ESQL_CHAR },
    { 10, TYPE_INTERVAL, false, MX_ESQL_CHAR },
    { CODE_VARCHAR, TYPE_VARCHAR, false, MX_ESQL_VARCHAR },
    { CODE_COUNTED, TYPE_VARCHAR, false, MX_ESQL_COUNTED },
    { 16, TYPE_BOOLEAN, false, MX_ESQL_SIGNED },
    { 30, TYPE_BLOB, false, MX_ESQL_COUNTED },
};

static const enum type_kind datetimes[] = {
    [1] = TYPE_DATE, [2] = TYPE_TIME, [3] = TYPE_TIMESTAMP, [5] = TYPE_TIMESTAMPTZ
};

/* The first and last fields of each DATETIME_CODE of an interval, from 1. */
static const enum datetime_field intervals[][2] = {
    { FIELD_YEAR, FIELD_YEAR },     { FIELD_MONTH, FIELD_MONTH },   { FIELD_DAY, FIELD_DAY },
    { FIELD_HOUR, FIELD_HOUR },     { FIELD_MINUTE, FIELD_MINUTE }, { FIELD_SECOND, FIELD_SECOND },
    { FIELD_YEAR, FIELD_MONTH },    { FIELD_DAY, FIELD_HOUR },      { FIELD_DAY, FIELD_MINUTE },
    { FIELD_DAY, FIELD_SECOND },    { FIELD_HOUR, FIELD_MINUTE },   { FIELD_HOUR, FIELD_SECOND },
    { FIELD_MINUTE, FIELD_SECOND },
};

static const struct code *find_code(int code)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (codes[i].code == code)
            return &codes[i];
    }
    return NULL;
}

/* What NonStop SQL/MX lacks, such as JSON, is told as a VARCHAR, and is read and written as its text. */
int descriptor_type_code(const struct type *type)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (codes[i].kind == type->kind && codes[i].is_unsigned == type->is_unsigned)
            return codes[i].code;
    }
    return CODE_VARCHAR;
}

int descriptor_datetime_code(const struct type *type)
{
    for (int i = 0; type->kind == TYPE_INTERVAL && i < (int)COUNT_OF(intervals); i++) {
        if (intervals[i][0] == type->first_field && intervals[i][1] == type->last_field)
            return i + 1;
    }
    for (int i = 1; type_is_datetime(type) && i < (int)COUNT_OF(datetimes); i++) {
        if (datetimes[i] == type->kind)
            return i;
    }
    return 0;
}

/* A type of the same code stays as it is, and so does the length of a string. */
bool descriptor_set_type(struct descriptor_value *value, int code)
{
    const struct code *found = find_code(code);
    if (found == NULL || code == value->code)
        return found != NULL;
    struct type type = type_of(found->kind);
    type.is_unsigned = found->is_unsigned;
    if (type_is_text(&type) && value->type.kind != TYPE_UNKNOWN)
        type.length = type_is_number(&value->type) ? TYPE_MAX_PRECISION + 3 : descriptor_length(value);
    if (type.kind == TYPE_NUMERIC || type.kind == TYPE_DECIMAL)
        type.precision = 18;
    if (type.kind == TYPE_INTERVAL)
        type = (struct type){
            .kind = TYPE_INTERVAL, .precision = 2, .first_field = FIELD_DAY, .last_field = FIELD_DAY
        };
    value->type = type;
    value->code = code;
    return true;
}

bool descriptor_set_datetime(struct descriptor_value *value, int code)
{
    struct type *type = &value->type;
    if (type->kind == TYPE_INTERVAL && code >= 1 && code <= (int)COUNT_OF(intervals)) {
        type->first_field = intervals[code - 1][0];
        type->last_field = intervals[code - 1][1];
        type->scale = type->last_field == FIELD_SECOND ? TYPE_MAX_FRACTION : 0;
        return true;
    }
    if (!type_is_datetime(type) || code < 1 || code >= (int)COUNT_OF(datetimes) ||
        datetimes[code] == TYPE_UNKNOWN)
        return false;
    *type = type_of(datetimes[code]);
    return true;
}

int descriptor_length(const struct descriptor_value *value)
{
    const struct type *type = &value->type;
    switch (type->kind) {
    case TYPE_SMALLINT:
    case TYPE_BOOLEAN:
        return sizeof(int16_t);
    case TYPE_INTEGER:
    case TYPE_REAL:
        return sizeof(int32_t);
    case TYPE_NUMERIC:
        return type->precision <= 4   ? (int)sizeof(int16_t)
               : type->precision <= 9 ? (int)sizeof(int32_t)
                                      : (int)sizeof(int64_t);
    case TYPE_DECIMAL:
        return type->precision + 2;
    default:
        if (type_is_number(type))
            return sizeof(int64_t);
        if (type_is_datetime(type) || type->kind == TYPE_INTERVAL)
            return type_temporal_length(type);
        return type_is_text(type) && type->length > 0 ? type->length : TEXT_LENGTH;
    }
}

struct mx_esql_variable descriptor_layout(const struct descriptor_value *value, int rowset_size)
{
    bool is_scaled = value->type.kind == TYPE_NUMERIC || value->type.kind == TYPE_DECIMAL;
    int length = descriptor_length(value);
    int rows = value->element_size > 0 ? rowset_size : 0;
    struct mx_esql_variable variable = {
        .form = find_code(value->code)->form,
        .precision = is_scaled ? value->type.precision : 0,
        .scale = is_scaled ? value->type.scale : 0,
        .address = value->address,
        .size = (size_t)length,
        .rows = rows,
        .indicator = value->indicator,
        .indicator_rows = value->indicator != NULL && value->indicator_size > 0 ? rows : 0
    };
    if (variable.form == MX_ESQL_VARCHAR)
        variable.size++;
    if (variable.form == MX_ESQL_COUNTED) {
        variable.size = rows > 0 ? (size_t)value->element_size : sizeof(short) + (size_t)length;
        variable.precision = MIN(length, MAX((int)variable.size - (int)sizeof(short), 0));
    } else if (rows > 0 && (variable.form == MX_ESQL_CHAR || variable.form == MX_ESQL_VARCHAR)) {
        variable.size = (size_t)value->element_size;
    }
    return variable;
}
