/* Types and values for the tests of src/value and src/func. */
#include "tests/unit/samples.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "tests/unit/unit.h"
#include "value/decfloat.h"
#include "value/literal.h"
#include "value/numeral.h"

struct type sample_numeric(int precision, int scale)
{
    return (struct type){ .kind = TYPE_NUMERIC, .precision = precision, .scale = scale };
}

struct type sample_sized(enum type_kind kind, int size)
{
    struct type type = { .kind = kind };
    *(type_is_text(&type) ? &type.length : &type.scale) = size;
    return type;
}

struct type sample_interval(enum datetime_field first, int precision, enum datetime_field last, int scale)
{
    return (struct type){ .kind = TYPE_INTERVAL,
                          .precision = precision,
                          .scale = scale,
                          .first_field = first,
                          .last_field = last };
}

struct sample sample_number(const char *literal)
{
    struct diag diag = { 0 };
    struct sample sample;
    CU_ASSERT_EQUAL_FATAL(
        literal_number(&diag, slice_of(literal, strlen(literal)), &sample.type, &sample.value), STATUS_OK);
    return sample;
}

struct sample sample_string(const char *literal)
{
    struct value value = value_bytes(literal, strlen(literal));
    return (struct sample){ literal_string_type(value.bytes), value };
}

struct sample sample_of(struct type type, const char *text)
{
    if (text == NULL)
        return (struct sample){ type, value_null() };
    struct diag diag = { 0 };
    struct arena arena = { 0 };
    struct sample sample = sample_string(text);
    CU_ASSERT_EQUAL_FATAL(value_convert(&diag, &arena, CONVERT_ASSIGN, &sample.type, &type, &sample.value),
                          STATUS_OK);
    CU_ASSERT_EQUAL_FATAL(arena.used, 0);
    sample.type = type;
    return sample;
}

const char *sample_outcome(int status, const struct sample *sample)
{
    static char text[256];
    if (status != STATUS_OK) {
        snprintf(text, sizeof text, "error %d", -status);
        return text;
    }
    if (sample->value.is_null)
        return "NULL";
    struct buffer buffer = { 0 };
    CU_ASSERT_EQUAL(value_format(&buffer, &sample->type, &sample->value), STATUS_OK);
    snprintf(text, sizeof text, "%.*s", (int)buffer.length, buffer.length > 0 ? buffer.data : "");
    buffer_free(&buffer);
    return text;
}

uint64_t sample_next(uint64_t *seed)
{
    *seed += 0x9E3779B97F4A7C15U;
    return hash_mix(*seed, *seed ^ 0xD1B54A32D192ED03U);
}

bool sample_type_at(int index, struct type *type)
{
    const struct type types[] = {
        type_of(TYPE_BOOLEAN),
        type_of(TYPE_SMALLINT),
        { .kind = TYPE_SMALLINT, .is_unsigned = true },
        type_of(TYPE_INTEGER),
        { .kind = TYPE_INTEGER, .is_unsigned = true },
        type_of(TYPE_LARGEINT),
        sample_numeric(2, 1),
        { .kind = TYPE_DECIMAL, .precision = 9, .scale = 2, .is_unsigned = true },
        sample_numeric(18, 18),
        sample_numeric(38, 0),
        sample_numeric(38, 20),
        sample_numeric(38, 38),
        type_of(TYPE_DECFLOAT),
        type_of(TYPE_REAL),
        type_of(TYPE_DOUBLE),
        sample_sized(TYPE_VARCHAR, 5),
        type_of(TYPE_VARCHAR),
        type_of(TYPE_BLOB),
        type_of(TYPE_DATE),
        type_of(TYPE_TIME),
        sample_sized(TYPE_TIME, 6),
        sample_sized(TYPE_TIMESTAMP, 2),
        type_of(TYPE_TIMESTAMP),
        sample_interval(FIELD_YEAR, 2, FIELD_YEAR, 0),
        sample_interval(FIELD_YEAR, 4, FIELD_MONTH, 0),
        sample_interval(FIELD_DAY, 18, FIELD_SECOND, 6),
        sample_interval(FIELD_HOUR, 2, FIELD_MINUTE, 0),
        sample_interval(FIELD_SECOND, 3, FIELD_SECOND, 2),
    };
    if ((size_t)index >= COUNT_OF(types))
        return false;
    *type = types[index];
    return true;
}

static int128 draw_exact(uint64_t *seed, const struct type *type)
{
    struct value_range range = value_range(type);
    int128 near = (int128)(sample_next(seed) % 5) - 2;
    int128 exact = near * range.step;
    switch (sample_next(seed) % 6) {
    case 0:
        exact += near < 0 ? range.greatest : range.least;
        break;
    case 1:
        exact += exact_powers_of_ten[sample_next(seed) % 38] * (sample_next(seed) % 2 == 0 ? 1 : -1);
        break;
    case 2:
        exact += ((int128)1 << sample_next(seed) % 126) * (sample_next(seed) % 2 == 0 ? 1 : -1);
        break;
    case 3:
        break;
    default:
        exact = (int128)((uint128)sample_next(seed) << 64);
        exact |= sample_next(seed);
        exact >>= 1 + sample_next(seed) % 127;
    }
    if (exact < range.least || exact > range.greatest)
        exact = range.least +
                (int128)(exact_absolute(exact) % ((uint128)range.greatest - (uint128)range.least + 1) / 2);
    return exact_floor(exact, range.step);
}

static double draw_real(uint64_t *seed, const struct type *type)
{
    static const double edges[] = { 0,    0.1,    1,      0.3,     1e-38,        1e18,         1e23,
                                    1e38, 0x1p53, 0x1p63, FLT_MAX, FLT_TRUE_MIN, DBL_TRUE_MIN, DBL_MAX };
    double real = edges[sample_next(seed) % COUNT_OF(edges)];
    if (sample_next(seed) % 2 == 0) {
        real = (double)(sample_next(seed) >> 11);
        real = ldexp(real, (int)(sample_next(seed) % 160) - 110);
    }
    if (type->kind == TYPE_REAL)
        real = numeral_widen((float)fmin(real, FLT_MAX));
    return sample_next(seed) % 2 == 0 ? real : -real;
}

struct value sample_draw(uint64_t *seed, const struct type *type, char room[SAMPLE_ROOM])
{
    static const struct slice characters[] = {
        { " ", 1 }, { " ", 1 }, { "\0", 1 }, { "\x1F", 1 }, { "!", 1 }, { "a", 1 }, { "€", 3 }, { "\xFF", 1 },
    };
    if (type_representation(type) == AS_EXACT)
        return value_exact(draw_exact(seed, type));
    if (type_representation(type) == AS_DECFLOAT) {
        int scale = (int)(sample_next(seed) % (sample_next(seed) % 2 == 0 ? 3 : TYPE_MAX_PRECISION + 1));
        return decfloat_value(decfloat_trim((struct decfloat){ draw_exact(seed, type), scale }));
    }
    if (type_representation(type) == AS_REAL)
        return value_real(draw_real(seed, type));
    size_t length = 0;
    for (uint64_t count = sample_next(seed) % 5; count > 0; count--) {
        struct slice character = characters[sample_next(seed) % (COUNT_OF(characters) - type_is_text(type))];
        memcpy(room + length, character.data, character.length);
        length += character.length;
    }
    return value_bytes(room, length);
}
