/* Types: their names, validity, stored form and common types. */
#include "tests/unit/samples.h"
#include "tests/unit/unit.h"

static int check(struct type type)
{
    struct diag diag = { 0 };
    return -type_check(&diag, &type);
}

static void a_declared_type_is_checked(void)
{
    CU_ASSERT_EQUAL(check(sample_numeric(38, 38)), 0);
    CU_ASSERT_EQUAL(check(sample_numeric(39, 0)), ERR_PRECISION_TOO_LARGE);
    CU_ASSERT_EQUAL(check(sample_numeric(0, 0)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check(sample_numeric(4, 5)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check((struct type){ .kind = TYPE_NUMERIC, .precision = 10, .is_unsigned = true }),
                    ERR_UNSIGNED_PRECISION);
    CU_ASSERT_EQUAL(check((struct type){ .kind = TYPE_LARGEINT, .is_unsigned = true }),
                    ERR_UNSIGNED_PRECISION);
    CU_ASSERT_EQUAL(check(sample_sized(TYPE_CHAR, 0)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check(sample_sized(TYPE_VARCHAR, TYPE_MAX_LENGTH + 1)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check(sample_sized(TYPE_TIMESTAMP, 7)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check(sample_interval(FIELD_MONTH, 2, FIELD_DAY, 0)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check(sample_interval(FIELD_HOUR, 2, FIELD_DAY, 0)), ERR_BAD_TYPE);
    CU_ASSERT_EQUAL(check(sample_interval(FIELD_DAY, 19, FIELD_DAY, 0)), ERR_BAD_TYPE);
}

static void types_read_back(void)
{
    struct type type;
    for (int index = 0; sample_type_at(index, &type); index++) {
        struct buffer bytes = { 0 };
        struct type read;
        CU_ASSERT_EQUAL_FATAL(type_encode(&bytes, &type), STATUS_OK);
        struct slice in = slice_of(bytes.data, bytes.length - 1);
        CU_ASSERT_FALSE(type_decode(&in, &read));
        in = buffer_slice(&bytes);
        CU_ASSERT(type_decode(&in, &read) && in.length == 0 && type_equal(&read, &type));
        bytes.data[3] = 39;
        in = buffer_slice(&bytes);
        CU_ASSERT_FALSE(type_decode(&in, &read));
        buffer_free(&bytes);
    }
    struct slice stored = slice_of("\x06\x01\x09\x02\x00\x00", 6);
    CU_ASSERT_FATAL(type_decode(&stored, &type));
    UNIT_ASSERT_TEXT(type_name(&type).text, "DECIMAL(9, 2) UNSIGNED");
}

static const char *common(struct type a, struct type b)
{
    static struct type_name name;
    struct type type;
    if (!type_common(&a, &b, &type))
        return "none";
    name = type_name(&type);
    return name.text;
}

static void common_types_are_no_larger_than_needed(void)
{
    struct type natural = { .kind = TYPE_INTEGER, .is_unsigned = true };
    UNIT_ASSERT_TEXT(common(type_of(TYPE_INTEGER), sample_numeric(1, 0)), "INT");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_INTEGER), natural), "LARGEINT");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_INTEGER), sample_numeric(3, 2)), "NUMERIC(12, 2)");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_REAL), natural), "DOUBLE PRECISION");
    UNIT_ASSERT_TEXT(common(sample_sized(TYPE_CHAR, 2), sample_sized(TYPE_CHAR, 2)), "CHAR(2)");
    UNIT_ASSERT_TEXT(common(sample_sized(TYPE_CHAR, 0), sample_sized(TYPE_CHAR, 3)), "VARCHAR(3)");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_VARCHAR), sample_sized(TYPE_CHAR, 3)), "TEXT");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_DATE), sample_sized(TYPE_TIMESTAMP, 3)), "TIMESTAMP(3)");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_UNKNOWN), type_of(TYPE_BLOB)), "BLOB");
    UNIT_ASSERT_TEXT(common(sample_interval(FIELD_DAY, 1, FIELD_DAY, 0),
                            sample_interval(FIELD_SECOND, 7, FIELD_SECOND, 2)),
                     "INTERVAL DAY(3) TO SECOND(2)");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_DATE), type_of(TYPE_TIME)), "none");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_INTEGER), type_of(TYPE_CHAR)), "none");
    UNIT_ASSERT_TEXT(common(type_of(TYPE_INTERVAL), sample_interval(FIELD_YEAR, 2, FIELD_YEAR, 0)), "none");
}

UNIT_SUITE(UNIT_CASE(a_declared_type_is_checked), UNIT_CASE(types_read_back),
           UNIT_CASE(common_types_are_no_larger_than_needed))
