/* Between values and their codes: code points, character sets, and bytes in hexadecimal. */
#include "base/utf8.h"
#include "func/family.h"
#include "value/datetime.h"
#include "value/exact.h"
#include "value/text.h"

enum {
    LAST_LATIN_1 = 0xFF,
    LAST_CODE_POINT = 0x10FFFF,
};

/* ---- ASCII, CODE_VALUE and CHAR ---- */

static int code(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    uint32_t code_point = 0;
    if (args[0].bytes.length > 0)
        utf8_decode(args[0].bytes.data, args[0].bytes.length, &code_point);
    *result = value_exact(code_point);
    return STATUS_OK;
}

static int code_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_INTEGER);
    return argument_text(call, args, 0, diag);
}

static int character(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    int128 number = args[0].exact;
    if (!text_is_character(number))
        return call_refuse(call, diag, args, ERR_BAD_ARGUMENT, "is not a character of Unicode");
    char bytes[4];
    return call_return_copy(arena, bytes, utf8_encode((uint32_t)number, bytes), result);
}

static int character_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_CHAR);
    return argument_whole(call, args, 0, diag);
}

/* ---- TRANSLATE: all text is UTF-8, so it only checks that the target has each character ---- */

static const struct {
    const char *name;
    int last_code_point;
} translations[] = {
    { "ISO88591TOUCS2", LAST_CODE_POINT }, { "ISO88591TOUTF8", LAST_CODE_POINT },
    { "UCS2TOISO88591", LAST_LATIN_1 },    { "UCS2TOUTF8", LAST_CODE_POINT },
    { "UTF8TOISO88591", LAST_LATIN_1 },    { "UTF8TOUCS2", LAST_CODE_POINT },
};

static int translate(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    (void)arena;
    for (struct slice rest = args[0].bytes; rest.length > 0;) {
        uint32_t code_point;
        rest = slice_from(rest, utf8_decode(rest.data, rest.length, &code_point));
        if (code_point > (uint32_t)call->choice)
            return diag_error(diag, ERR_BAD_STRING, "%s has the character U+%04X, which ISO88591 lacks.",
                              value_quote_text(args[0].bytes).text, code_point);
    }
    *result = args[0];
    return STATUS_OK;
}

static int translate_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_text(call, args, 0, diag));
    call->result = call->arg_types[0];
    struct word name = argument_word(call, args, 1);
    for (size_t i = 0; i < COUNT_OF(translations); i++) {
        call->choice = translations[i].last_code_point;
        if (strcmp(name.text, translations[i].name) == 0)
            return STATUS_OK;
    }
    return diag_error(diag, ERR_UNSUPPORTED,
                      "The translation %s is not supported. There are those between ISO88591, UCS2 and UTF8, "
                      "such as UTF8TOISO88591.",
                      value_quote_text(slice_of_string(name.text)).text);
}

/* ---- CONVERTTOHEX: a value as NonStop SQL/MX lays it out, which is big-endian ---- */

struct layout {
    char bytes[EXACT_TEXT_SIZE];
    size_t size;
};

static void lay_number(struct layout *layout, int128 number, int size)
{
    while (size-- > 0)
        layout->bytes[layout->size++] = (char)((uint128)number >> (8 * size));
}

/* The least of 2, 4, 8 and 16 bytes that holds every number up to `greatest`. */
static int binary_size(int128 greatest, bool is_unsigned)
{
    int size = 2;
    while (size < 16 && greatest >> (8 * size - !is_unsigned) != 0)
        size *= 2;
    return size;
}

static void lay_datetime(struct layout *layout, const struct type *type, int64_t moment)
{
    if (type->kind != TYPE_TIME) {
        struct date date = datetime_date(moment);
        lay_number(layout, date.year << 16 | date.month << 8 | date.day, 4);
    }
    int64_t time = datetime_time(moment);
    int64_t second = time / MICROSECONDS_PER_SECOND;
    if (type->kind != TYPE_DATE)
        lay_number(layout, second / 3600 << 16 | second / 60 % 60 << 8 | second % 60, 3);
    if (type->scale > 0)
        lay_number(layout, time % MICROSECONDS_PER_SECOND / value_range(type).step, 4);
}

/* In ASCII digits. The top bit of the first is the sign. */
static void lay_decimal(struct layout *layout, const struct type *type, int128 number)
{
    for (int place = type->precision - 1; place >= 0; place--) {
        int128 digit = (int128)exact_absolute(number) / exact_powers_of_ten[place] % 10;
        lay_number(layout, '0' + digit + (number < 0 && layout->size == 0 ? 0x80 : 0), 1);
    }
}

static struct layout layout_of(const struct type *type, const struct value *value)
{
    struct layout layout = { .size = 0 };
    if (type->kind == TYPE_REAL) {
        union {
            float real;
            uint32_t bits;
        } single = { .real = (float)value->real };
        lay_number(&layout, single.bits, 4);
    } else if (type->kind == TYPE_DOUBLE) {
        uint64_t bits;
        memcpy(&bits, &value->real, sizeof bits);
        lay_number(&layout, bits, 8);
    } else if (type_is_datetime(type)) {
        lay_datetime(&layout, type, (int64_t)value->exact);
    } else if (type->kind == TYPE_DECIMAL) {
        lay_decimal(&layout, type, value->exact);
    } else {
        struct value_range range = value_range(type);
        lay_number(&layout, value->exact / range.step,
                   binary_size(range.greatest / range.step, type->is_unsigned));
    }
    return layout;
}

static int to_hex(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    struct layout layout;
    struct slice bytes = args[0].bytes;
    if (type_representation(&call->arg_types[0]) != AS_BYTES) {
        layout = layout_of(&call->arg_types[0], &args[0]);
        bytes = slice_of(layout.bytes, layout.size);
    }
    char *out;
    TRY(call_make_room(call, diag, arena, (int128)bytes.length * 2, &out, result));
    text_put_hex(out, bytes);
    return STATUS_OK;
}

static int to_hex_type(struct call *call, const struct argument *args, struct diag *diag)
{
    const struct type *type = &call->arg_types[0];
    if (type->kind == TYPE_UNKNOWN)
        TRY(argument_text(call, args, 0, diag));
    if (type->kind == TYPE_DECFLOAT)
        return diag_error(diag, ERR_UNSUPPORTED,
                          "CONVERTTOHEX of a NUMERIC with no precision is not supported, as SQL/MX has no "
                          "layout for one. CAST it to NUMERIC(p, s).");
    struct value zero = value_exact(0);
    int128 size = type_representation(type) == AS_BYTES ? (int128)type->length * 4
                                                        : (int128)layout_of(type, &zero).size;
    call->result = call_text_type(size * 2);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "ASCII", .min_args = 1, .max_args = 1, .type = code_type, .call = code },
    { .name = "CHAR", .min_args = 1, .max_args = 1, .type = character_type, .call = character },
    { .name = "CODE_VALUE", .min_args = 1, .max_args = 1, .type = code_type, .call = code },
    { .name = "CONVERTTOHEX", .min_args = 1, .max_args = 1, .type = to_hex_type, .call = to_hex },
    { .name = "TRANSLATE", .min_args = 2, .max_args = 2, .type = translate_type, .call = translate },
};

const struct function_family family_codes = { functions, COUNT_OF(functions) };
