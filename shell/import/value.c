/* Reading a field by the type of its column: NULL, truth values, bytes and intervals. */
#include "shell/import/value.h"

#include <ctype.h>

bool value_refuse(struct notation *notation, int number, struct span value, const char *what)
{
    return fault_advise(notation->fault, number, "If it stands for NULL, name it with --null.",
                        "'%s' is not %s.", span_excerpt(value).text, what);
}

bool value_refuse_precision(struct notation *notation, int number, struct span value, const mx_type *type)
{
    return fault_set(notation->fault, number, "'%s' is more precise than %s.", span_excerpt(value).text,
                     type->sql);
}

static bool read_boolean(struct notation *notation, struct span *value)
{
    static const char *const words[] = { "false", "true", "0", "1", "no",  "yes",
                                         "f",     "t",    "n", "y", "off", "on" };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (value->length == strlen(words[i]) && span_take(value, words[i])) {
            *value = (struct span){ i % 2 == 0 ? "0" : "1", 1 };
            return true;
        }
    }
    return value_refuse(notation, ERROR_BAD_TEXT, *value, "true or false");
}

static int hex_digit(char digit)
{
    return is_digit(digit) ? digit - '0' : (digit | ' ') - 'a' + 10;
}

static bool read_bytes(struct notation *notation, struct span *value)
{
    struct span digits = *value;
    (void)(span_take(&digits, "0x") || span_take(&digits, "\\x"));
    for (size_t i = 0; i < digits.length; i += 2) {
        const char *pair = digits.text + i;
        if (i + 1 == digits.length || !isxdigit((unsigned char)pair[0]) || !isxdigit((unsigned char)pair[1]))
            return value_refuse(notation, ERROR_BAD_TEXT, *value, "pairs of hexadecimal digits");
        notation->scratch.data[i / 2] = (char)(hex_digit(pair[0]) * 16 + hex_digit(pair[1]));
    }
    *value = (struct span){ notation->scratch.data, digits.length / 2 };
    return true;
}

/* The engine would round a second whose digits the type has no room for. */
static bool check_interval(struct notation *notation, const mx_type *type, struct span value)
{
    const char *point = memchr(value.text, '.', value.length);
    for (const char *at = point; point != NULL && at < value.text + value.length; at++) {
        if (at - point > type->scale && is_digit(*at) && *at != '0')
            return value_refuse_precision(notation, ERROR_BAD_TEXT, value, type);
    }
    return true;
}

bool value_read(struct notation *notation, int column, const mx_type *type, const struct field *field,
                struct span *value)
{
    const char *null_text = notation->request->null_text;
    bool is_null = field->kind == FIELD_NULL || field->kind == FIELD_EMPTY ||
                   (null_text != NULL && span_equal(field->value, span_of(null_text)));
    *value = is_null ? (struct span){ 0 } : field->value;
    if (value->text == NULL || type->kind == MX_TYPE_CHAR || type->kind == MX_TYPE_VARCHAR)
        return true;
    *value = span_trim(*value);
    if (!bytes_reserve(&notation->scratch, value->length + VALUE_DATETIME_SIZE, notation->fault))
        return false;
    if (type->kind == MX_TYPE_BLOB)
        return read_bytes(notation, value);
    if (value->length == 0) {
        value->text = NULL;
        return true;
    }
    switch (type->kind) {
    case MX_TYPE_BOOLEAN:
        return read_boolean(notation, value);
    case MX_TYPE_DATE:
    case MX_TYPE_TIME:
    case MX_TYPE_TIMESTAMP:
        return value_read_datetime(notation, &notation->orders[column], type, value);
    case MX_TYPE_INTERVAL:
        return check_interval(notation, type, *value);
    default:
        return value_read_number(notation, type, field->kind == FIELD_NUMBER, value);
    }
}
