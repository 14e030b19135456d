/* Reading a field by the type of its column: NULL, truth values, bytes and intervals. */
#include "shell/import/value.h"

bool value_refuse(struct notation *notation, int number, const char *what)
{
    return import_advise(notation->load, number, "If it stands for NULL, name it with --null.",
                         "'%s' is not %s.", notation->field->value.text, what);
}

bool value_refuse_precision(struct notation *notation, int number, const mx_type *type)
{
    return import_fail(notation->load, number, "'%s' is more precise than %s.", notation->field->value.text,
                       type->sql);
}

static bool read_boolean(struct notation *notation, struct span *value)
{
    static const char *const words[] = { "false", "true", "0", "1", "no",  "yes",
                                         "f",     "t",    "n", "y", "off", "on" };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (value->length == strlen(words[i]) && skip(&value->text, words[i])) {
            *value = (struct span){ i % 2 == 0 ? "0" : "1", 1 };
            return true;
        }
    }
    return value_refuse(notation, ERROR_BAD_TEXT, "true or false");
}

static bool read_bytes(struct notation *notation, struct span *value)
{
    const char *digits = value->text;
    size_t count = value->length - (skip(&digits, "0x") || skip(&digits, "\\x") ? 2 : 0);
    if (count % 2 != 0 || strspn(digits, "0123456789abcdefABCDEF") < count)
        return value_refuse(notation, ERROR_BAD_TEXT, "pairs of hexadecimal digits");
    for (size_t i = 0; i < count; i += 2)
        notation->scratch.data[i / 2] = (char)strtoul((char[]){ digits[i], digits[i + 1], '\0' }, NULL, 16);
    *value = (struct span){ notation->scratch.data, count / 2 };
    return true;
}

/* A string of a JSON file is a string in a JSON column too. */
static bool quote_string(struct notation *notation, struct span text, struct span *json)
{
    if (!buffer_reserve(&notation->scratch, text.length * strlen("\\u0000") + sizeof "\"\""))
        return import_out_of_memory(notation->load);
    char *out = notation->scratch.data;
    *out++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.text[i];
        out += sprintf(out, byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    out = stpcpy(out, "\"");
    *json = (struct span){ notation->scratch.data, (size_t)(out - notation->scratch.data) };
    return true;
}

/* The engine would round a second whose digits the type has no room for. */
static bool check_interval(struct notation *notation, const mx_type *type, struct span value)
{
    const char *point = strchrnul(value.text, '.');
    return strlen(point) <= (size_t)type->scale || strpbrk(point + 1 + type->scale, "123456789") == NULL ||
           value_refuse_precision(notation, ERROR_BAD_TEXT, type);
}

bool value_read(struct notation *notation, struct column *column, const struct field *field,
                struct value *value)
{
    const mx_type *type = column->type;
    const char *null = notation->request->null_text;
    *value = (struct value){ 0 };
    if (field->kind == FIELD_NULL || field->kind == FIELD_EMPTY ||
        (null != NULL && field->value.length == strlen(null) && strcmp(field->value.text, null) == 0))
        return true;
    if (type->kind == MX_TYPE_CHAR || type->kind == MX_TYPE_VARCHAR) {
        value->span = field->value;
        return true;
    }
    if (type->kind == MX_TYPE_JSON && field->kind == FIELD_STRING)
        return quote_string(notation, field->value, &value->span);
    struct span trimmed = span_trim(field->value);
    if (trimmed.length == 0 && type->kind != MX_TYPE_BLOB)
        return true;
    value->span = trimmed;
    notation->field = field;
    if (!buffer_reserve(&notation->scratch, trimmed.length + sizeof "10000-00-00 00:00:00.Z"))
        return import_out_of_memory(notation->load);
    switch (type->kind) {
    case MX_TYPE_BLOB:
        return read_bytes(notation, &value->span);
    case MX_TYPE_BOOLEAN:
        return read_boolean(notation, &value->span);
    case MX_TYPE_DATE:
    case MX_TYPE_TIME:
    case MX_TYPE_TIMESTAMP:
    case MX_TYPE_TIMESTAMPTZ:
        return value_read_datetime(notation, column, &value->span);
    case MX_TYPE_JSON:
    case MX_TYPE_UUID:
        return true;
    case MX_TYPE_INTERVAL:
        return check_interval(notation, type, trimmed);
    default:
        return value_read_number(notation, type, value);
    }
}
