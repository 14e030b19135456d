/* Rows read back as they were written, and damaged ones are read safely. */
#include "value/row.h"

#include <stdlib.h>

#include "tests/unit/samples.h"
#include "tests/unit/unit.h"

enum {
    MAX_FIELDS = 40
};

struct drawn_row {
    int count;
    struct type types[MAX_FIELDS];
    struct value values[MAX_FIELDS];
    char rooms[MAX_FIELDS][SAMPLE_ROOM];
};

/* Some of the types, then a BLOB of `filler` bytes. */
static void draw_row(uint64_t *seed, size_t filler, struct drawn_row *row)
{
    static const char zeros[70000];
    struct type type;
    row->count = 0;
    for (int index = 0; sample_type_at(index, &type); index++) {
        if (sample_next(seed) % 2 == 0)
            continue;
        row->types[row->count] = type;
        row->values[row->count] =
            sample_next(seed) % 8 == 0 ? value_null() : sample_draw(seed, &type, row->rooms[row->count]);
        row->count++;
    }
    row->types[row->count] = type_of(TYPE_BLOB);
    row->values[row->count++] = value_bytes(zeros, filler);
}

static bool is_same(const struct type *type, const struct value *a, const struct value *b)
{
    if (a->is_null || b->is_null)
        return a->is_null == b->is_null;
    if (type_representation(type) == AS_BYTES)
        return slice_equal(a->bytes, b->bytes);
    return type_representation(type) == AS_REAL ? a->real == b->real : a->exact == b->exact;
}

static void rows_read_back(void)
{
    static const size_t fillers[] = { 0, 180, 65450, 70000 };
    uint64_t seed = 3;
    struct buffer bytes = { 0 };
    for (size_t round = 0; round < 3000; round++) {
        struct drawn_row row;
        struct row_reader reader;
        struct value value;
        draw_row(&seed, fillers[round % COUNT_OF(fillers)], &row);
        bytes.length = 0;
        CU_ASSERT_EQUAL_FATAL(row_encode(&bytes, row.types, row.values, row.count), STATUS_OK);
        CU_ASSERT_FATAL(row_open(&reader, buffer_slice(&bytes)) && reader.count == row.count);
        for (int i = 0; i < row.count; i++)
            CU_ASSERT_FATAL(row_field(&reader, i, &row.types[i], &value) &&
                            is_same(&row.types[i], &value, &row.values[i]));
        CU_ASSERT_FATAL(row_field(&reader, row.count, &row.types[0], &value) && value.is_null);
    }
    buffer_free(&bytes);
}

/* Returns how many reads were refused. */
static int read_damaged(const struct drawn_row *row, struct slice bytes)
{
    struct row_reader reader;
    if (!row_open(&reader, bytes))
        return 1;
    int refusals = 0;
    for (int i = 0; i < row->count; i++) {
        struct value value;
        if (row_field(&reader, i, &row->types[i], &value)) {
            CU_ASSERT(value_quote(&row->types[i], &value).text[0] != '\0');
        } else {
            refusals++;
        }
    }
    return refusals;
}

static void damage_is_never_followed_outside_the_row(void)
{
    uint64_t seed = 4;
    struct buffer bytes = { 0 };
    for (int round = 0; round < 3000; round++) {
        struct drawn_row row;
        draw_row(&seed, 0, &row);
        bytes.length = 0;
        CU_ASSERT_EQUAL_FATAL(row_encode(&bytes, row.types, row.values, row.count), STATUS_OK);
        CU_ASSERT(read_damaged(&row, slice_of(bytes.data, sample_next(&seed) % bytes.length)) > 0);

        char *tight = malloc(bytes.length); /* so that a sanitizer sees a read past either end */
        CU_ASSERT_PTR_NOT_NULL_FATAL(tight);
        memcpy(tight, bytes.data, bytes.length);
        size_t at = sample_next(&seed) % bytes.length;
        tight[at] = (char)sample_next(&seed);
        read_damaged(&row, slice_of(tight, bytes.length));
        free(tight);
    }
    buffer_free(&bytes);
}

static void a_day_outside_the_calendar_is_damage(void)
{
    struct type date = type_of(TYPE_DATE);
    struct row_reader reader;
    struct value value;
    CU_ASSERT_FATAL(row_open(&reader, slice_of("\x04\x03\xA0\xC0\x2C", 5)) &&
                    row_field(&reader, 0, &date, &value));
    UNIT_ASSERT_TEXT(value_text(&date, &value).text, "9999-12-31");
    CU_ASSERT(row_open(&reader, slice_of("\x04\x03\xA1\xC0\x2C", 5)) &&
              !row_field(&reader, 0, &date, &value));
}

static void a_wide_number_outside_its_type_is_damage(void)
{
    struct type wide = { .kind = TYPE_NUMERIC, .precision = 20 };
    struct type narrower[] = { { .kind = TYPE_NUMERIC, .precision = 19 },
                               type_of(TYPE_LARGEINT),
                               type_of(TYPE_TIMESTAMP),
                               type_of(TYPE_INTERVAL) };
    struct row_reader reader;
    struct value value;
    CU_ASSERT_FATAL(row_open(&reader, slice_of("\x04\x09\0\0\0\0\0\0\0\0\x01", 11)) &&
                    row_field(&reader, 0, &wide, &value));
    UNIT_ASSERT_TEXT(value_text(&wide, &value).text, "18446744073709551616");
    for (size_t i = 0; i < COUNT_OF(narrower); i++)
        CU_ASSERT_FALSE(row_field(&reader, 0, &narrower[i], &value));
}

static void the_stored_format_is_fixed(void)
{
    struct type types[] = { type_of(TYPE_INTEGER), type_of(TYPE_INTEGER), type_of(TYPE_VARCHAR),
                            type_of(TYPE_VARCHAR), type_of(TYPE_REAL),    type_of(TYPE_DATE) };
    struct value values[] = {
        value_exact(128),    value_exact(-128), value_null(),
        value_bytes("a", 1), value_real(1),     sample_of(types[5], "1970-01-03").value
    };
    struct buffer bytes = { 0 };
    CU_ASSERT_EQUAL(row_encode(&bytes, types, values, COUNT_OF(types)), STATUS_OK);
    struct sample row = { type_of(TYPE_BLOB), value_bytes(bytes.data, bytes.length) };
    UNIT_ASSERT_TEXT(sample_outcome(STATUS_OK, &row), "1802030305090A80008061000000803F02");
    buffer_free(&bytes);
}

UNIT_SUITE(UNIT_CASE(rows_read_back), UNIT_CASE(damage_is_never_followed_outside_the_row),
           UNIT_CASE(a_day_outside_the_calendar_is_damage),
           UNIT_CASE(a_wide_number_outside_its_type_is_damage), UNIT_CASE(the_stored_format_is_fixed))
