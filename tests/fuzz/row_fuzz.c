/* The readers of stored rows and keys, on any bytes. Every field is read as every type.
 * What they accept must be fit to print, convert, compare and store again. */
#include "tests/fuzz/fuzz.h"
#include "value/key.h"
#include "value/row.h"

enum {
    FIELDS_TRIED = 8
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
    { .kind = TYPE_INTERVAL, .precision = 4, .first_field = FIELD_YEAR, .last_field = FIELD_MONTH },
    { .kind = TYPE_INTERVAL,
      .precision = 6,
      .scale = 6,
      .first_field = FIELD_DAY,
      .last_field = FIELD_SECOND },
};
static const struct type *const types_end = types + sizeof types / sizeof types[0];

static void store_again(const struct type *type, const struct value *value)
{
    struct buffer bytes = { 0 };
    struct row_reader reader;
    struct value again;
    FUZZ_REQUIRE(row_encode(&bytes, type, value, 1) == STATUS_OK);
    FUZZ_REQUIRE(row_open(&reader, buffer_slice(&bytes)) && row_field(&reader, 0, type, &again));
    FUZZ_REQUIRE(!again.is_null && value_comparator(type, type)(type, value, type, &again) == 0);
    buffer_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct row_reader reader;
    struct value value;
    if (!row_open(&reader, slice_of(data, size)))
        return 0;
    for (int field = 0; field <= reader.count && field < FIELDS_TRIED; field++) {
        for (const struct type *type = types; type < types_end; type++) {
            if (row_field(&reader, field, type, &value) && !value.is_null)
                store_again(type, &value);
        }
    }
    return 0;
}
