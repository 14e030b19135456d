/* Reading host variables. What a C type can hold and its SQL type cannot is an error. */
#include <math.h>

#include "esql/runtime/host.h"
#include "value/numeral.h"
#include "value/scan.h"
#include "value/text.h"

static int128 read_integer(const struct host *host, const char *element)
{
    union {
        uint8_t one;
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } bits;
    size_t size = host->variable->size;
    memcpy(&bits, element, size);
    int128 number = size == 1 ? bits.one : size == 2 ? bits.two : size == 4 ? bits.four : bits.eight;
    int128 modulus = (int128)1 << (size * 8);
    return host->form == MX_ESQL_SIGNED && number >= modulus / 2 ? number - modulus : number;
}

static int read_exact(struct diag *diag, const struct host *host, const char *element, struct value *value)
{
    *value = value_exact(read_integer(host, element));
    if (host->variable->precision == 0)
        return STATUS_OK;
    struct value_range range = value_range(&host->type);
    if (value->exact >= range.least && value->exact <= range.greatest)
        return STATUS_OK;
    return diag_error(diag, ERR_OVERFLOW, "A host variable holds %s, which is out of range for its %s.",
                      value_text(&host->type, value).text, type_name(&host->type).text);
}

static int read_float(struct diag *diag, const struct host *host, const void *element, struct value *value)
{
    bool is_single = host->type.kind == TYPE_REAL;
    double real = is_single ? *(const float *)element : *(const double *)element;
    if (!isfinite(real))
        return diag_error(diag, ERR_OVERFLOW, "A host variable holds %g, for which SQL has no value.", real);
    *value = value_real(is_single ? numeral_widen((float)real) : real);
    return STATUS_OK;
}

static int read_decimal(struct diag *diag, const struct host *host, struct slice text, struct value *value)
{
    struct slice in = scan_trim(text);
    bool is_negative = scan_sign(&in);
    struct slice digits = scan_digits(&in);
    if (in.length > 0 || digits.length == 0 || digits.length > (size_t)host->type.precision)
        return diag_error(diag, ERR_BAD_STRING,
                          "A %s host variable must hold a sign and up to %d digits, not %s.",
                          type_name(&host->type).text, host->type.precision, value_quote_text(text).text);
    int128 number = 0;
    for (size_t i = 0; i < digits.length; i++)
        number = number * 10 + (digits.data[i] - '0');
    *value = value_exact(is_negative ? -number : number);
    return STATUS_OK;
}

static int read_counted(struct diag *diag, const struct host *host, const char *element, struct value *value)
{
    short length;
    memcpy(&length, element, sizeof length);
    if (length < 0 || (size_t)length > host_capacity(host))
        return diag_error(diag, ERR_STRING_TOO_LONG,
                          "The len of a host variable is %d, and must be from 0 to %zu.", length,
                          host_capacity(host));
    *value = value_bytes(element + sizeof length, (size_t)length);
    return STATUS_OK;
}

static int read_datetime(struct diag *diag, const struct host *host, struct slice text, struct value *value)
{
    struct type text_type = type_of(TYPE_VARCHAR);
    *value = (struct value){ .bytes = scan_trim(text) };
    return value_convert(diag, NULL, CONVERT_ASSIGN, &text_type, &host->type, value);
}

static int read_element(struct diag *diag, const struct host *host, const char *element, struct value *value)
{
    int form = host->form;
    if (form == MX_ESQL_SIGNED || form == MX_ESQL_UNSIGNED)
        return read_exact(diag, host, element, value);
    if (form == MX_ESQL_FLOAT)
        return read_float(diag, host, element, value);
    if (form == MX_ESQL_COUNTED)
        return read_counted(diag, host, element, value);
    struct slice text = slice_of(element, strnlen(element, host_capacity(host)));
    if (form == MX_ESQL_DECIMAL)
        return read_decimal(diag, host, text, value);
    if (form == MX_ESQL_DATETIME)
        return read_datetime(diag, host, text, value);
    *value = (struct value){ .bytes = text };
    return STATUS_OK;
}

int host_read(struct diag *diag, const struct host *host, int row, struct value *value)
{
    const short *indicator = host_indicator(host, row);
    *value = host->cell != NULL ? host->cell->value : value_null();
    if (host->cell != NULL)
        return STATUS_OK;
    if (indicator != NULL && *indicator > 0)
        return diag_error(diag, ERR_PARAM_TYPE,
                          "The indicator of an input is %d. It must be 0 for a value, or negative for NULL.",
                          *indicator);
    if (indicator != NULL && *indicator < 0)
        return STATUS_OK;
    if (host->form < MX_ESQL_ROW_INDEX)
        return read_element(diag, host, host_element(host, row), value);
    *value = value_exact(host->form == MX_ESQL_CONSTANT ? host->variable->precision : row);
    return STATUS_OK;
}

static int read_lone(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variable,
                     struct type *type, struct value *value)
{
    struct hosts hosts;
    TRY(hosts_describe(thread, diag, variable, 1, &hosts));
    *type = hosts.items[0].type;
    return host_read(diag, &hosts.items[0], 0, value);
}

int host_read_string(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variable,
                     const char *what, struct slice *text)
{
    struct type type;
    struct value value;
    TRY(read_lone(thread, diag, variable, &type, &value));
    if (value.is_null || !type_is_text(&type))
        return diag_error(diag, ERR_PARAM_TYPE, "%s must be a string.", what);
    *text = value.bytes;
    return STATUS_OK;
}

int host_read_count(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variable,
                    const char *what, int least, int greatest, int *count)
{
    struct type type;
    struct value value;
    TRY(read_lone(thread, diag, variable, &type, &value));
    if (value.is_null || !type_is_exact(&type) || type.scale > 0)
        return diag_error(diag, ERR_PARAM_TYPE, "%s must be an integer.", what);
    if (value.exact < least || value.exact > greatest)
        return diag_error(diag, ERR_MISUSE, "%s is %s, and must be from %d to %d.", what,
                          value_text(&type, &value).text, least, greatest);
    *count = (int)value.exact;
    return STATUS_OK;
}

int host_check_text(struct diag *diag, const struct type *type, const struct value *value)
{
    if (value->is_null || !type_is_text(type))
        return STATUS_OK;
    return text_check_utf8(diag, value->bytes);
}
