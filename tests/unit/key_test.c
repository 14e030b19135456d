/* Keys sort as values compare, and key_fit agrees with the comparator. */
#include "value/key.h"

#include <float.h>
#include <math.h>

#include "tests/unit/samples.h"
#include "tests/unit/unit.h"
#include "value/numeral.h"

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static int order(const struct type *a_type, const struct value *a, const struct type *b_type,
                 const struct value *b)
{
    if (a->is_null || b->is_null)
        return a->is_null - b->is_null;
    return sign(value_comparator(a_type, b_type)(a_type, a, b_type, b));
}

static void check_pair(const struct type *type, const struct value values[2], bool descending,
                       struct buffer keys[2])
{
    for (int i = 0; i < 2; i++) {
        keys[i].length = 0;
        CU_ASSERT_EQUAL_FATAL(key_append(&keys[i], type, &values[i], descending), STATUS_OK);
    }
    int expected = order(type, &values[0], type, &values[1]);
    struct slice first = buffer_slice(&keys[0]);
    CU_ASSERT_EQUAL_FATAL(sign(slice_compare(first, buffer_slice(&keys[1]))),
                          descending ? -expected : expected);
    CU_ASSERT_EQUAL_FATAL(slice_starts_with(first, buffer_slice(&keys[1])), expected == 0);
    CU_ASSERT_EQUAL_FATAL(key_part_size(slice_of(first.data, first.length - 1), type, descending), 0);

    CU_ASSERT_EQUAL_FATAL(key_append(&keys[0], type, &values[1], !descending), STATUS_OK);
    CU_ASSERT_EQUAL_FATAL(key_part_size(buffer_slice(&keys[0]), type, descending), first.length);
}

static void keys_sort_as_values_compare(void)
{
    uint64_t seed = 1;
    struct buffer keys[2] = { 0 };
    struct type type;
    for (int index = 0; sample_type_at(index, &type); index++) {
        for (int round = 0; round < 4000; round++) {
            char rooms[2][SAMPLE_ROOM];
            struct value values[2];
            for (int i = 0; i < 2; i++)
                values[i] = sample_next(&seed) % 20 == 0 ? value_null() : sample_draw(&seed, &type, rooms[i]);
            check_pair(&type, values, round % 2 == 1, keys);
        }
    }
    buffer_free(&keys[0]);
    buffer_free(&keys[1]);
}

/* False if it is the type's greatest value. */
static bool step_up(const struct type *type, struct value *value)
{
    if (type_representation(type) == AS_EXACT) {
        value->exact += key_search_range(type).step;
        return value->exact <= key_search_range(type).greatest;
    }
    value->real =
        type->kind == TYPE_REAL ? nextafterf((float)value->real, INFINITY) : nextafter(value->real, INFINITY);
    if (type->kind == TYPE_REAL && isfinite(value->real))
        value->real = numeral_widen((float)value->real);
    return isfinite(value->real);
}

static void check_fit(const struct type *from, const struct value *value, const struct type *to)
{
    struct value fitted;
    enum key_fit fit = key_fit(from, value, to, &fitted);
    if (fit == FIT_BELOW_ALL) {
        struct value least = to->kind == TYPE_REAL ? value_real(numeral_widen(-FLT_MAX))
                                                   : value_exact(key_search_range(to).least);
        CU_ASSERT_FATAL(to->kind != TYPE_DOUBLE && order(from, value, to, &least) < 0);
        return;
    }
    CU_ASSERT_EQUAL_FATAL(order(from, value, to, &fitted), fit == FIT_EXACT ? 0 : 1);
    CU_ASSERT_EQUAL_FATAL(order(to, &fitted, from, value), fit == FIT_EXACT ? 0 : -1);
    if (type_representation(to) == AS_EXACT) {
        struct value_range range = key_search_range(to);
        CU_ASSERT_FATAL(fitted.exact >= range.least && fitted.exact <= range.greatest &&
                        fitted.exact % range.step == 0);
    }
    if (type_representation(to) != AS_BYTES && to->kind != TYPE_DECFLOAT && step_up(to, &fitted))
        CU_ASSERT_FATAL(order(from, value, to, &fitted) < 0);
}

static void a_fitted_value_is_the_greatest_not_above(void)
{
    uint64_t seed = 2;
    struct type from;
    struct type to;
    for (int i = 0; sample_type_at(i, &from); i++) {
        for (int j = 0; sample_type_at(j, &to); j++) {
            for (int round = 0; round < 500 && type_compatible(&from, &to); round++) {
                char room[SAMPLE_ROOM];
                struct value value = sample_draw(&seed, &from, room);
                check_fit(&from, &value, &to);
            }
        }
    }
}

static int order_of(struct sample a, struct sample b)
{
    return order(&a.type, &a.value, &b.type, &b.value);
}

static void values_compare_across_types(void)
{
    CU_ASSERT_EQUAL(order_of(sample_string("a"), sample_string("a  ")), 0);
    CU_ASSERT_EQUAL(order_of(sample_string("a \t"), sample_string("a")), -1);
    CU_ASSERT_EQUAL(order_of(sample_string("a é"), sample_string("a")), 1);
    CU_ASSERT_EQUAL(order_of(sample_number("1.50"), sample_number("1.5")), 0);
    CU_ASSERT_EQUAL(order_of(sample_number("0.1"), sample_number("0.1e0")), 0);
    CU_ASSERT_EQUAL(order_of(sample_number("9007199254740993"), sample_number("9007199254740992e0")), 1);
    CU_ASSERT_EQUAL(order_of(sample_number("-12345678901234567890123456789012345678"), sample_number("-.55")),
                    -1);
}

static const char *stored(struct sample sample)
{
    struct buffer key = { 0 };
    CU_ASSERT_EQUAL(key_append(&key, &sample.type, &sample.value, false), STATUS_OK);
    struct sample bytes = { type_of(TYPE_BLOB), value_bytes(key.data, key.length) };
    const char *hex = sample_outcome(STATUS_OK, &bytes);
    buffer_free(&key);
    return hex;
}

static void the_stored_format_is_fixed(void)
{
    UNIT_ASSERT_TEXT(stored(sample_number("0")), "80");
    UNIT_ASSERT_TEXT(stored(sample_number("258")), "820102");
    UNIT_ASSERT_TEXT(stored(sample_number("-2")), "7EFE");
    UNIT_ASSERT_TEXT(stored(sample_number("1e0")), "01BFF0000000000000");
    UNIT_ASSERT_TEXT(stored(sample_of(type_of(TYPE_REAL), "-1")), "01407FFFFF");
    UNIT_ASSERT_TEXT(stored(sample_of(type_of(TYPE_DATE), "1970-01-03")), "8102");
    UNIT_ASSERT_TEXT(stored(sample_of(type_of(TYPE_DATE), NULL)), "FF");
    UNIT_ASSERT_TEXT(stored(sample_string("a b \n  ")), "632264200A21");
    UNIT_ASSERT_TEXT(stored((struct sample){ type_of(TYPE_BLOB), value_bytes("a\0", 2) }), "016100FF0000");
}

UNIT_SUITE(UNIT_CASE(keys_sort_as_values_compare), UNIT_CASE(a_fitted_value_is_the_greatest_not_above),
           UNIT_CASE(values_compare_across_types), UNIT_CASE(the_stored_format_is_fixed))
