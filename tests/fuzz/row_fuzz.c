/* The readers of stored rows and keys, on any bytes. The first byte of an input picks the type of all fields.
 * What they accept must be safe to print, convert, compare and compute with,
 * and be stored again as it was. */
#include "func/func.h"
#include "session/client.h"
#include "tests/fuzz/fuzz.h"
#include "value/key.h"
#include "value/row.h"

enum {
    FIELDS_TRIED = 4,
    ARENA_BYTES = 1024 * 1024
};

static const struct type types[] = {
    { .kind = TYPE_BOOLEAN },
    { .kind = TYPE_SMALLINT },
    { .kind = TYPE_INTEGER, .is_unsigned = true },
    { .kind = TYPE_LARGEINT },
    { .kind = TYPE_NUMERIC, .precision = 38, .scale = 10 },
    { .kind = TYPE_DECIMAL, .precision = 9, .scale = 2 },
    { .kind = TYPE_REAL },
    { .kind = TYPE_DOUBLE },
    { .kind = TYPE_CHAR, .length = 5 },
    { .kind = TYPE_VARCHAR, .upshift = true },
    { .kind = TYPE_BLOB },
    { .kind = TYPE_DATE },
    { .kind = TYPE_TIME, .scale = 3 },
    { .kind = TYPE_TIMESTAMP, .scale = 6 },
    { .kind = TYPE_DECFLOAT, .precision = 38, .scale = 38 },
    { .kind = TYPE_INTERVAL, .precision = 4, .first_field = FIELD_YEAR, .last_field = FIELD_MONTH },
    { .kind = TYPE_INTERVAL,
      .precision = 6,
      .scale = 6,
      .first_field = FIELD_DAY,
      .last_field = FIELD_SECOND },
    { .kind = TYPE_TIMESTAMPTZ, .scale = 6 },
    { .kind = TYPE_JSON },
    { .kind = TYPE_UUID },
    { .kind = TYPE_BYTEA },
};

static bool are_equal(const struct type *type, const struct value *a, const struct value *b)
{
    return !a->is_null && !b->is_null && value_comparator(type, type)(type, a, type, b) == 0;
}

static void store_again(const struct type *type, const struct value *value)
{
    struct buffer bytes = { 0 };
    struct row_reader reader;
    struct value again;
    FUZZ_REQUIRE(row_encode(&bytes, type, value, 1) == STATUS_OK);
    FUZZ_REQUIRE(row_open(&reader, buffer_slice(&bytes)) && row_field(&reader, 0, type, &again));
    FUZZ_REQUIRE(are_equal(type, value, &again));
    for (int descending = 0; descending < 2; descending++) {
        bytes.length = 0;
        FUZZ_REQUIRE(key_append(&bytes, type, value, descending) == STATUS_OK);
        FUZZ_REQUIRE(key_part_size(buffer_slice(&bytes), type, descending) == bytes.length);
    }
    FUZZ_REQUIRE(value_format(&bytes, type, value) == STATUS_OK && value_quote(type, value).text[0] != '\0');
    buffer_free(&bytes);
}

static void convert_and_compare(struct arena *arena, const struct type *type, const struct value *value)
{
    for (const struct type *other = types; other < types + COUNT_OF(types); other++) {
        struct diag diag;
        struct value converted = *value;
        diag_clear(&diag);
        if (value_convert(&diag, arena, CONVERT_CAST, type, other, &converted) != STATUS_OK ||
            !type_compatible(type, other))
            continue;
        int order = value_comparator(type, other)(type, value, other, &converted);
        int reverse = value_comparator(other, type)(other, &converted, type, value);
        FUZZ_REQUIRE((order < 0) == (reverse > 0) && (order == 0) == (reverse == 0));
        key_fit(type, value, other, &converted);
    }
}

/* As the binder and the executor would, with the value for every argument. */
static void compute(struct arena *arena, const struct function *function, int count, const struct type *type,
                    const struct value *value)
{
    struct diag diag;
    struct type arg_types[] = { *type, *type };
    struct value args[] = { *value, *value };
    struct call call = { .function = function,
                         .client = &process_client,
                         .arena = arena,
                         .arg_count = count,
                         .arg_types = arg_types,
                         .run = function->call };
    diag_clear(&diag);
    int status = function->type(&call, (struct argument[2]){ 0 }, &diag);
    for (int i = 0; i < count && status == STATUS_OK; i++) {
        if (!type_equal(type, &arg_types[i]))
            status = value_convert(&diag, arena, CONVERT_ASSIGN, type, &arg_types[i], &args[i]);
    }
    struct value result = { 0 };
    if (status == STATUS_OK && call.run(&call, &diag, arena, args, &result) == STATUS_OK)
        FUZZ_REQUIRE(value_quote(&call.result, &result).text[0] != '\0');
}

static void use(const struct type *type, const struct value *value)
{
    struct arena arena = { .limit = ARENA_BYTES };
    store_again(type, value);
    convert_and_compare(&arena, type, value);
    const struct function *function;
    for (int i = 0; (function = function_at(i)) != NULL; i++) {
        for (int count = function->min_args;
             function->next == NULL && count <= function->max_args && count <= 2; count++)
            compute(&arena, function, count, type, value);
    }
    arena_free(&arena);
}

/* What the quick readers give, row_field must give too. */
static void read_quickly(struct slice row, int field, const struct type *type, const struct value *value)
{
    struct slice bytes;
    int64_t number;
    if (type_representation(type) == AS_BYTES && short_row_bytes(row, field, &bytes))
        FUZZ_REQUIRE(!value->is_null && slice_equal(bytes, value->bytes));
    if (row_stores_plain_integer(type) && short_row_integer(row, field, &number))
        FUZZ_REQUIRE(!value->is_null && number == value->exact);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct type *type = &types[data[0] % COUNT_OF(types)];
    struct slice row = slice_of(data + 1, size - 1);
    FUZZ_REQUIRE(key_part_size(row, type, false) <= row.length &&
                 key_part_size(row, type, true) <= row.length);

    struct row_reader reader = { 0 };
    bool is_open = row_open(&reader, row);
    for (int field = 0; field < FIELDS_TRIED; field++) {
        struct value value;
        if (!is_open || !row_field(&reader, field, type, &value))
            value = value_null();
        if (row_is_short(row))
            read_quickly(row, field, type, &value);
        if (!value.is_null)
            use(type, &value);
    }
    return 0;
}
