/* Literals, conversions, and values as text. */
#include <time.h>

#include "tests/unit/samples.h"
#include "tests/unit/unit.h"
#include "value/datetime.h"
#include "value/literal.h"

static struct diag diag;

static const char *convert(enum conversion how, struct sample sample, struct type to)
{
    struct arena arena = { 0 };
    diag_clear(&diag);
    int status = value_convert(&diag, &arena, how, &sample.type, &to, &sample.value);
    sample.type = to;
    const char *outcome = sample_outcome(status, &sample);
    arena_free(&arena);
    return outcome;
}

static const char *assign(struct sample sample, struct type to)
{
    return convert(CONVERT_ASSIGN, sample, to);
}

static const char *parse(const char *text, struct type to)
{
    return assign(sample_string(text), to);
}

static void literals_have_their_types_as_written(void)
{
    struct sample sample = sample_number("012.50");
    UNIT_ASSERT_TEXT(type_name(&sample.type).text, "NUMERIC(5, 2)");
    UNIT_ASSERT_TEXT(sample_outcome(STATUS_OK, &sample), "12.50");
    CU_ASSERT_EQUAL(sample_number("1E0").type.kind, TYPE_DOUBLE);
    CU_ASSERT_EQUAL(sample_number("0.12345678901234567890123456789012345678").type.precision, 38);
    CU_ASSERT_EQUAL(sample_string("née").type.length, 3);

    struct slice long_number = sample_string("123456789012345678901234567890123456789").value.bytes;
    CU_ASSERT_EQUAL(literal_number(&diag, long_number, &sample.type, &sample.value),
                    -ERR_PRECISION_TOO_LARGE);
    CU_ASSERT_EQUAL(literal_number(&diag, slice_of("1e999", 5), &sample.type, &sample.value), -ERR_OVERFLOW);
    CU_ASSERT_EQUAL(
        literal_datetime(&diag, TYPE_TIME, slice_of("1:02:03.40", 10), &sample.type, &sample.value),
        STATUS_OK);
    UNIT_ASSERT_TEXT(sample_outcome(STATUS_OK, &sample), "01:02:03.40");
    CU_ASSERT_EQUAL(literal_datetime(&diag, TYPE_DATE, slice_of("1:02", 4), &sample.type, &sample.value),
                    -ERR_DATE_LITERAL);
    sample.type = sample_interval(FIELD_SECOND, 2, FIELD_SECOND, 6);
    diag_clear(&diag);
    CU_ASSERT_EQUAL(literal_interval(&diag, &sample.type, slice_of("300", 3), &sample.value),
                    -ERR_INTERVAL_LITERAL);
    UNIT_ASSERT_TEXT(diag.conditions[0].message,
                     "'300' is too large for INTERVAL SECOND(2, 6). It needs SECOND(3).");
}

static void numbers_are_rounded_or_refused(void)
{
    UNIT_ASSERT_TEXT(assign(sample_number("-7.689"), sample_numeric(3, 2)), "-7.69");
    UNIT_ASSERT_TEXT(assign(sample_number("100"), sample_numeric(4, 2)), "error 8411");
    UNIT_ASSERT_TEXT(diag.conditions[0].message, "100 is out of range for NUMERIC(4, 2).");
    UNIT_ASSERT_TEXT(assign(sample_number("-32768"), type_of(TYPE_SMALLINT)), "-32768");
    UNIT_ASSERT_TEXT(assign(sample_number("2147483648"), type_of(TYPE_INTEGER)), "error 8411");
    UNIT_ASSERT_TEXT(assign(sample_number("-1"), (struct type){ .kind = TYPE_INTEGER, .is_unsigned = true }),
                     "error 8432");
    UNIT_ASSERT_TEXT(assign(sample_number("0.29e0"), sample_numeric(5, 2)), "0.29");
    UNIT_ASSERT_TEXT(assign(sample_of(type_of(TYPE_REAL), "0.7"), sample_numeric(5, 2)), "0.70");
    UNIT_ASSERT_TEXT(assign(sample_number("1e23"), sample_numeric(38, 0)), "100000000000000000000000");
    UNIT_ASSERT_TEXT(assign(sample_number("1e39"), type_of(TYPE_REAL)), "error 8411");
    UNIT_ASSERT_TEXT(parse(" -1.5e2 ", type_of(TYPE_INTEGER)), "-150");
    UNIT_ASSERT_TEXT(parse("0e99999999999999999999", type_of(TYPE_INTEGER)), "0");
    UNIT_ASSERT_TEXT(parse("1e99999999999999999999", type_of(TYPE_INTEGER)), "error 8411");
    static const char *const not_numbers[] = { "", ".", "1e", "1 2", "nan", "0x10", "--1", "1,5" };
    for (size_t i = 0; i < COUNT_OF(not_numbers); i++)
        UNIT_ASSERT_TEXT(parse(not_numbers[i], type_of(TYPE_DOUBLE)), "error 8413");
}

static void floats_take_their_shortest_form(void)
{
    static const char *const forms[] = { "0",      "0.1",
                                         "-1.5",   "100",
                                         "0.0001", "1e-05",
                                         "1e+16",  "0.30000000000000004",
                                         "5e-324", "-1.7976931348623157e+308" };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        UNIT_ASSERT_TEXT(parse(forms[i], type_of(TYPE_DOUBLE)), forms[i]);
    UNIT_ASSERT_TEXT(parse("1.1", type_of(TYPE_REAL)), "1.1");
}

static void text_is_measured_in_characters(void)
{
    UNIT_ASSERT_TEXT(parse("né", sample_sized(TYPE_CHAR, 4)), "né  ");
    UNIT_ASSERT_TEXT(parse("né    ", sample_sized(TYPE_VARCHAR, 3)), "né ");
    UNIT_ASSERT_TEXT(parse("l'été\n", sample_sized(TYPE_VARCHAR, 3)), "error 8402");
    UNIT_ASSERT_TEXT(diag.conditions[0].message, "'l''été\\x0A' has 6 characters, too many for VARCHAR(3).");
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, sample_string("été"), sample_sized(TYPE_CHAR, 2)), "ét");
    CU_ASSERT(diag.count == 1 && diag.conditions[0].code == ERR_STRING_TOO_LONG);
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, sample_number("123"), sample_sized(TYPE_CHAR, 2)), "error 8402");
    UNIT_ASSERT_TEXT(parse("añoɐ", (struct type){ .kind = TYPE_VARCHAR, .upshift = true }), "AÑOⱯ");
    UNIT_ASSERT_TEXT(parse("hi", type_of(TYPE_BLOB)), "6869");
    UNIT_ASSERT_TEXT(
        assign((struct sample){ type_of(TYPE_BLOB), value_bytes("\xC0", 1) }, type_of(TYPE_VARCHAR)),
        "error 8433");
    UNIT_ASSERT_TEXT(parse(" True ", type_of(TYPE_BOOLEAN)), "TRUE");
    UNIT_ASSERT_TEXT(parse("10", type_of(TYPE_BOOLEAN)), "error 8413");
}

static void datetimes_have_three_spellings(void)
{
    static const char *const spellings[] = { "2024-02-29 13:05:09.25", "2024-02-29T13:05:09.245Z",
                                             "2024-2-29:13:05:09.25", "02/29/2024 01:05:09.25 pm",
                                             " 29.02.2024 13.05.09.25 " };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        UNIT_ASSERT_TEXT(parse(spellings[i], sample_sized(TYPE_TIMESTAMP, 2)), "2024-02-29 13:05:09.25");
    static const char *const faults[] = { "",
                                          "2023-02-29",
                                          "0000-01-01",
                                          "24-01-01",
                                          "2024-13-01",
                                          "2024-01-01 24:00:00",
                                          "2024-01-01 13:00:00 pm",
                                          "2024-01-01 10:00:00+02" };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        UNIT_ASSERT_TEXT(parse(faults[i], type_of(TYPE_TIMESTAMP)), "error 8415");
    UNIT_ASSERT_TEXT(parse("12:30:00 AM", type_of(TYPE_TIME)), "00:30:00");
    UNIT_ASSERT_TEXT(parse("2024-01-01", sample_sized(TYPE_TIMESTAMP, 0)), "2024-01-01 00:00:00");

    struct sample early = sample_of(type_of(TYPE_TIMESTAMP), "1969-12-31 23:59:59.987654");
    UNIT_ASSERT_TEXT(assign(early, sample_sized(TYPE_TIMESTAMP, 1)), "1970-01-01 00:00:00.0");
    UNIT_ASSERT_TEXT(assign(early, type_of(TYPE_DATE)), "error 8415");
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, early, type_of(TYPE_DATE)), "1969-12-31");
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, early, type_of(TYPE_TIME)), "23:59:59");
}

static void the_calendar_agrees_with_the_c_library(void)
{
    int disagreements = 0;
    for (int64_t moment = DATETIME_FIRST; moment <= DATETIME_LAST; moment += MICROSECONDS_PER_DAY) {
        time_t seconds = moment / MICROSECONDS_PER_SECOND;
        struct tm expected;
        struct date date = datetime_date(moment);
        int64_t back;
        disagreements += gmtime_r(&seconds, &expected) == NULL || date.year != expected.tm_year + 1900 ||
                         date.month != expected.tm_mon + 1 || date.day != expected.tm_mday ||
                         !datetime_from_date(date, &back) || back != moment;
    }
    CU_ASSERT_EQUAL(disagreements, 0);
}

static void intervals_keep_to_their_fields(void)
{
    struct type hours = sample_interval(FIELD_HOUR, 2, FIELD_HOUR, 0);
    struct sample minutes = sample_of(sample_interval(FIELD_MINUTE, 3, FIELD_MINUTE, 0), "-150");
    UNIT_ASSERT_TEXT(parse("-3 4:5:6.78", type_of(TYPE_INTERVAL)), "-3 04:05:06.780000");
    UNIT_ASSERT_TEXT(parse("3 24:00:00", type_of(TYPE_INTERVAL)), "error 8422");
    UNIT_ASSERT_TEXT(parse("2-7", sample_interval(FIELD_YEAR, 2, FIELD_MONTH, 0)), "2-07");
    UNIT_ASSERT_TEXT(assign(minutes, sample_interval(FIELD_HOUR, 2, FIELD_MINUTE, 0)), "-2:30");
    UNIT_ASSERT_TEXT(assign(minutes, hours), "error 8422");
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, minutes, hours), "-2");
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, minutes, sample_numeric(5, 1)), "-150.0");
    UNIT_ASSERT_TEXT(convert(CONVERT_CAST, sample_number("100"), hours), "error 8411");
    UNIT_ASSERT_TEXT(
        convert(CONVERT_CAST, sample_number(".25"), sample_interval(FIELD_SECOND, 2, FIELD_SECOND, 3)),
        "0.250");
    UNIT_ASSERT_TEXT(value_quote(&minutes.type, &minutes.value).text, "INTERVAL '-150' MINUTE(3)");
}

static void every_value_reads_back_from_its_text(void)
{
    uint64_t seed = 5;
    struct arena arena = { 0 };
    struct type text = type_of(TYPE_VARCHAR);
    struct type type;
    for (int index = 0; sample_type_at(index, &type); index++) {
        for (int round = 0; round < 1000 && type.kind != TYPE_BLOB; round++) {
            char room[SAMPLE_ROOM];
            struct value drawn = sample_draw(&seed, &type, room);
            struct value value = drawn;
            CU_ASSERT_EQUAL_FATAL(value_convert(&diag, &arena, CONVERT_CAST, &type, &text, &value),
                                  STATUS_OK);
            CU_ASSERT_EQUAL_FATAL(value_convert(&diag, &arena, CONVERT_ASSIGN, &text, &type, &value),
                                  STATUS_OK);
            CU_ASSERT_EQUAL_FATAL(value_comparator(&type, &type)(&type, &value, &type, &drawn), 0);
        }
    }
    arena_free(&arena);
}

UNIT_SUITE(UNIT_CASE(literals_have_their_types_as_written), UNIT_CASE(numbers_are_rounded_or_refused),
           UNIT_CASE(floats_take_their_shortest_form), UNIT_CASE(text_is_measured_in_characters),
           UNIT_CASE(datetimes_have_three_spellings), UNIT_CASE(the_calendar_agrees_with_the_c_library),
           UNIT_CASE(intervals_keep_to_their_fields), UNIT_CASE(every_value_reads_back_from_its_text))
