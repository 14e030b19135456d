/* Writing host variables. A value that is refused leaves the variable and its indicator as they were. */
#include <limits.h>

#include "esql/runtime/host.h"
#include "value/exact.h"
#include "value/text.h"

bool host_accepts(const struct host *host, enum type_kind kind)
{
    struct type source = type_of(kind);
    if (kind == TYPE_UNKNOWN || (host->cell != NULL && kind == host->type.kind))
        return true;
    if (type_is_number(&host->type))
        return type_is_number(&source) || (kind == TYPE_BOOLEAN && type_is_exact(&host->type));
    if (type_is_text(&host->type))
        return !type_is_number(&source);
    if (host->type.kind == TYPE_INTERVAL)
        return kind == TYPE_INTERVAL || type_is_text(&source);
    return type_is_datetime(&source) || type_is_text(&source);
}

static void put_integer(const struct mx_esql_variable *variable, char *element, int128 number)
{
    uint64_t eight = (uint64_t)number;
    uint32_t four = (uint32_t)number;
    uint16_t two = (uint16_t)number;
    uint8_t one = (uint8_t)number;
    size_t size = variable->size;
    memcpy(element,
           size == 1   ? (void *)&one
           : size == 2 ? (void *)&two
           : size == 4 ? (void *)&four
                       : &eight,
           size);
}

static bool integer_fits(const struct mx_esql_variable *variable, int128 number)
{
    int128 modulus = (int128)1 << (variable->size * 8);
    int128 least = variable->form == MX_ESQL_SIGNED ? -modulus / 2 : 0;
    return number >= least && number < least + modulus;
}

static void put_decimal(char *element, int precision, int128 number)
{
    element[0] = number < 0 ? '-' : '+';
    uint128 digits = exact_absolute(number);
    for (int i = precision; i > 0; i--, digits /= 10)
        element[i] = (char)('0' + (int)(digits % 10));
    element[precision + 1] = '\0';
}

static int write_exact(struct diag *diag, const struct host *host, char *element, const struct type *type,
                       const struct value *value)
{
    const struct type *to = &host->type;
    struct value stored = *value;
    if (type->kind != TYPE_BOOLEAN)
        TRY(value_convert(diag, NULL, CONVERT_CAST, type, to, &stored));
    else
        stored.exact *= exact_powers_of_ten[to->scale];
    if (host->form == MX_ESQL_DECIMAL)
        put_decimal(element, to->precision, stored.exact);
    else if (integer_fits(host->variable, stored.exact))
        put_integer(host->variable, element, stored.exact);
    else
        return diag_error(diag, ERR_OVERFLOW, "%s is out of range for the host variable.",
                          value_quote(type, value).text);
    bool may_lose = type_representation(type) == AS_REAL || type->scale > to->scale;
    if (may_lose && value_comparator(type, to)(type, value, to, &stored) != 0)
        diag_warning(diag, ERR_OVERFLOW, "A number lost digits after its point to fit a host variable of %s.",
                     type_name(to).text);
    return STATUS_OK;
}

static int write_float(struct diag *diag, const struct host *host, void *element, const struct type *type,
                       struct value value)
{
    TRY(value_convert(diag, NULL, CONVERT_ASSIGN, type, &host->type, &value));
    if (host->type.kind == TYPE_REAL)
        *(float *)element = (float)value.real;
    else
        *(double *)element = value.real;
    return STATUS_OK;
}

static void put_string(const struct host *host, char *element, struct slice text)
{
    const struct mx_esql_variable *variable = host->variable;
    if (variable->form == MX_ESQL_COUNTED) {
        short length = (short)text.length;
        memcpy(element, &length, sizeof length);
        element += sizeof length;
    }
    slice_copy(element, text);
    size_t end = variable->form == MX_ESQL_CHAR ? host_capacity(host) : text.length;
    memset(element + text.length, ' ', end - text.length);
    if (variable->form != MX_ESQL_COUNTED && end < variable->size)
        element[end] = '\0';
}

/* Gives the indicator's value. Text is cut between characters, and its trailing blanks are no loss. */
static short write_string(struct diag *diag, const struct host *host, char *element, bool is_blob,
                          struct slice text)
{
    size_t capacity = host_capacity(host);
    size_t kept = text.length < capacity ? text.length : capacity;
    while (!is_blob && kept > 0 && kept < text.length && (text.data[kept] & 0xC0) == 0x80)
        kept--;
    put_string(host, element, slice_of(text.data, kept));
    if (kept == text.length || (!is_blob && text_without_padding(text).length <= kept))
        return 0;
    diag_warning(diag, ERR_STRING_TOO_LONG, "A string was cut to fit a host variable of %zu bytes.",
                 capacity);
    return (short)(text.length < SHRT_MAX ? text.length : SHRT_MAX);
}

/* As CAST to a string has it, which is how a string that is bound to it is read. */
static int write_spelled(struct diag *diag, const struct host *host, char *element, const struct type *type,
                         struct value value, short *indicator)
{
    struct arena arena = { 0 };
    struct type text = type_of(TYPE_VARCHAR);
    int status = value_convert(diag, &arena, CONVERT_CAST, type, &text, &value);
    if (status == STATUS_OK)
        *indicator = write_string(diag, host, element, false, value.bytes);
    arena_free(&arena);
    return status;
}

static int write_element(struct diag *diag, const struct host *host, char *element, const struct type *type,
                         struct value value, short *indicator)
{
    if (type_is_exact(&host->type))
        return write_exact(diag, host, element, type, &value);
    if (type_is_number(&host->type))
        return write_float(diag, host, element, type, value);
    if (!type_is_text(&host->type)) {
        TRY(value_convert(diag, NULL, CONVERT_ASSIGN, type, &host->type, &value));
        type = &host->type;
    }
    if (type->kind == TYPE_UUID || type->kind == TYPE_BYTEA)
        return write_spelled(diag, host, element, type, value, indicator);
    struct value_text formatted;
    if (type_representation(type) != AS_BYTES) {
        formatted = value_text(type, &value);
        value = value_bytes(formatted.text, formatted.length);
    }
    *indicator = write_string(diag, host, element, type->kind == TYPE_BLOB, value.bytes);
    return STATUS_OK;
}

static int write_cell(struct diag *diag, const struct host *host, const struct type *type, struct value value)
{
    struct cell *cell = host->cell;
    cell->value = value_null();
    arena_reset(&cell->arena);
    if (value.is_null)
        return STATUS_OK;
    if (!value_can_cast(type, &host->type))
        return diag_error(diag, ERR_ASSIGN_TYPES, "%s does not suit a descriptor's value of %s.",
                          value_quote(type, &value).text, type_name(&host->type).text);
    TRY(value_convert(diag, &cell->arena,
                      type_is_text(&host->type) && !type_is_text(type) ? CONVERT_CAST : CONVERT_ASSIGN, type,
                      &host->type, &value));
    TRY(value_keep(&cell->arena, &host->type, &value));
    cell->value = value;
    return STATUS_OK;
}

int host_write(struct diag *diag, const struct host *host, int row, const struct type *type,
               struct value value)
{
    if (host->cell != NULL)
        return write_cell(diag, host, type, value);
    short *indicator = host_indicator(host, row);
    short indication = value.is_null ? -1 : 0;
    if (value.is_null && indicator == NULL)
        return diag_error(diag, ERR_NO_INDICATOR,
                          "A NULL was fetched into a host variable with no indicator.");
    if (!value.is_null)
        TRY(write_element(diag, host, host_element(host, row), type, value, &indication));
    if (indicator != NULL)
        *indicator = indication;
    return STATUS_OK;
}
