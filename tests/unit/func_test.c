/* Operators, functions and aggregates, called as the binder and the executor call them. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/utf8.h"
#include "func/func.h"
#include "session/client.h"
#include "tests/unit/samples.h"
#include "tests/unit/unit.h"
#include "value/exact.h"

enum {
    MAX_ARGS = 6
};

#define SAMPLES(...) (struct sample[]){ __VA_ARGS__ }, (int)COUNT_OF(((struct sample[]){ __VA_ARGS__ }))
#define CALL(name, ...) apply(name, SAMPLES(__VA_ARGS__))
#define AGGREGATE(name, ...) aggregate(name, SAMPLES(__VA_ARGS__))

static struct diag diag;
static struct arena arena;
static int failure; /* of any call since the last result was shown */

static struct sample number(const char *text)
{
    return sample_number(text);
}

static struct sample string(const char *text)
{
    return sample_string(text);
}

static struct sample of(enum type_kind kind, const char *text)
{
    return sample_of(type_of(kind), text);
}

static struct sample interval(const char *text, enum datetime_field field)
{
    return sample_of(sample_interval(field, 9, field, 0), text);
}

/* A CHAR stands for a string literal. */
static int try_apply(const char *name, struct sample *samples, int count, struct sample *result)
{
    struct type types[MAX_ARGS];
    struct value values[MAX_ARGS];
    struct argument args[MAX_ARGS];
    for (int i = 0; i < count; i++) {
        types[i] = samples[i].type;
        values[i] = samples[i].value;
        args[i] = (struct argument){ .constant = &samples[i].value, .adapts = types[i].kind == TYPE_CHAR };
    }
    const struct function *function = function_find(name);
    CU_ASSERT_FATAL(function != NULL && count >= function->min_args && count <= function->max_args);
    struct call call = { .function = function,
                         .arena = &arena,
                         .client = &process_client,
                         .arg_count = count,
                         .arg_types = types,
                         .run = function->call };
    TRY(function->type(&call, args, &diag));
    result->type = call.result;
    for (int i = 0; i < count; i++) {
        CU_ASSERT_FATAL(types[i].kind != TYPE_UNKNOWN);
        TRY(value_convert(&diag, &arena, CONVERT_ASSIGN, &samples[i].type, &types[i], &values[i]));
        if (values[i].is_null && !function->takes_nulls)
            return STATUS_OK;
    }
    return call.run(&call, &diag, &arena, values, &result->value);
}

static struct sample apply(const char *name, struct sample *samples, int count)
{
    struct sample result = { .value = value_null() };
    diag_clear(&diag);
    failure = first_error(failure, try_apply(name, samples, count, &result));
    return result;
}

static int try_aggregate(const char *name, const struct sample *samples, int count, struct sample *result)
{
    struct aggregate_call call = { .aggregate = aggregate_find(name),
                                   .arg_count = 1,
                                   .arg_types = { samples[0].type } };
    TRY(call.aggregate->type(&call, &diag));
    void *state = arena_zalloc(&arena, 1, call.state_size);
    TRY_ALLOC(state);
    for (int i = 0; i < count; i++) {
        if (!samples[i].value.is_null)
            TRY(call.step(&call, &diag, &arena, state, &samples[i].value));
    }
    result->type = call.result;
    return call.finish(&call, &diag, &arena, state, &result->value);
}

static struct sample aggregate(const char *name, const struct sample *samples, int count)
{
    struct sample result = { .value = value_null() };
    failure = first_error(failure, try_aggregate(name, samples, count, &result));
    return result;
}

static const char *shown(struct sample sample)
{
    const char *outcome = sample_outcome(failure, &sample);
    failure = STATUS_OK;
    arena_free(&arena);
    return outcome;
}

#define EXPECT(sample, text) UNIT_ASSERT_TEXT(shown(sample), text)

static void exact_results_keep_their_fractions(void)
{
    EXPECT(CALL("/", number("7"), number("2")), "3.5");
    EXPECT(CALL("/", number("-2"), number("3")), "-0.6666666666666667");
    EXPECT(CALL("/", of(TYPE_INTEGER, "2"), of(TYPE_INTEGER, "3")), "0.6666666666666667");
    EXPECT(CALL("/", of(TYPE_LARGEINT, "7"), of(TYPE_LARGEINT, "2")), "3.5");
    EXPECT(CALL("*", number("1.25"), number("-.5")), "-0.625");
    EXPECT(CALL("-", number("1"), number("2.75")), "-1.75");
    EXPECT(CALL("+", number("1"), string("2.5")), "3.5");
    EXPECT(CALL("+", number("1"), of(TYPE_UNKNOWN, NULL)), "NULL");
    EXPECT(CALL("+", number("1"), of(TYPE_VARCHAR, "2")), "error 4034");
    EXPECT(CALL("/", number("1"), number("0.0")), "error 8419");
    UNIT_ASSERT_TEXT(diag.conditions[0].message, "1 / 0.0 is a division by zero.");
    EXPECT(CALL("**", number("0.7"), number("2")), "0.49");
    EXPECT(CALL("**", number("-2"), number("39")), "-549755813888");
    EXPECT(CALL("**", number("-2"), number(".5")), "error 8428");
    EXPECT(CALL("**", number("10"), number("38")), "error 8411");
    EXPECT(CALL("MOD", number("-7"), number("3")), "-1");
    EXPECT(CALL("MOD", number("7.5"), number("2")), "1.5");
    EXPECT(CALL("MOD", of(TYPE_LARGEINT, "-9223372036854775808"), number("-1")), "0");
    EXPECT(CALL("ABS", of(TYPE_SMALLINT, "-32768")), "32768");
}

static void results_outgrow_their_operands(void)
{
    struct sample largest = of(TYPE_LARGEINT, "9223372036854775807");
    struct sample seven = of(TYPE_INTEGER, "7");
    EXPECT(CALL("+", largest, number("1")), "9223372036854775808");
    EXPECT(CALL("-", of(TYPE_LARGEINT, "-9223372036854775808")), "9223372036854775808");
    EXPECT(CALL("/", CALL("*", largest, largest), largest), "9223372036854775807");
    EXPECT(CALL("*", CALL("/", of(TYPE_LARGEINT, "7"), number("2")), number("10")), "35");
    struct sample chain = seven;
    for (int i = 0; i < 12; i++)
        chain = CALL("*", chain, seven);
    EXPECT(CALL("+", CALL("/", chain, of(TYPE_INTEGER, "2")), number(".5")), "48444505204");
}

static void results_have_up_to_38_digits(void)
{
    struct sample nines = number("99999999999999999999999999999999999999");
    struct sample fraction = sample_of(sample_numeric(38, 20), "123456789012345678.00000000000000000001");
    EXPECT(CALL("+", nines, number("1")), "error 8411");
    EXPECT(CALL("+", nines, nines), "error 8411");
    EXPECT(CALL("-", number("10000000000000000000000000000000000000"), number(".5")),
           "9999999999999999999999999999999999999.5");
    EXPECT(CALL("+", sample_of(sample_numeric(38, 0), "-1"), number(".000000000001")), "-0.999999999999");
    EXPECT(CALL("/", nines, number("-3")), "-33333333333333333333333333333333333333");
    EXPECT(CALL("/", number("-9999999999999999999999999999999999998"), number("3")),
           "-3333333333333333333333333333333333332.7");
    EXPECT(CALL("/", sample_of(sample_numeric(20, 0), "7"), number("2")), "3.5");
    EXPECT(CALL("+", fraction, fraction), "246913578024691356.00000000000000000002");
    EXPECT(CALL("*", fraction, sample_of(sample_numeric(38, 30), "-.5")),
           "-61728394506172839.000000000000000000005");
    EXPECT(CALL("/", number("1"), sample_of(sample_numeric(38, 37), "3")), "0.3333333333333333");
    EXPECT(CALL("/", sample_of(sample_numeric(38, 18), "2"), sample_of(sample_numeric(38, 30), "3")),
           "0.666666666666666667");
}

static void floats_stay_finite(void)
{
    EXPECT(CALL("/", number("1"), number("4e0")), "0.25");
    EXPECT(CALL("-", of(TYPE_REAL, "1.5"), number("2")), "-0.5");
    EXPECT(CALL("*", number("1e200"), number("1e200")), "error 8411");
    EXPECT(CALL("/", number("1e0"), number("0")), "error 8419");
    EXPECT(CALL("**", number("2e0"), number("-2")), "0.25");
}

static void datetimes_move_by_intervals(void)
{
    struct sample day = of(TYPE_DATE, "2024-01-30");
    struct sample moment = of(TYPE_TIMESTAMP, "2024-01-30 00:01:02.5");
    EXPECT(CALL("+", day, interval("30", FIELD_DAY)), "2024-02-29");
    EXPECT(CALL("+", interval("1", FIELD_MONTH), day), "2024-02-29");
    EXPECT(CALL("-", moment, interval("2", FIELD_MONTH)), "2023-11-30 00:01:02.500000");
    EXPECT(CALL("-", day, interval("1", FIELD_HOUR)), "2024-01-29 23:00:00");
    EXPECT(CALL("+", day, interval("8000", FIELD_YEAR)), "error 8416");
    EXPECT(CALL("-", of(TYPE_TIME, "01:00:00"), interval("2", FIELD_HOUR)), "23:00:00");
    EXPECT(CALL("-", day, string("2023-01-30")), "365");
    EXPECT(CALL("-", moment, day), "62.500000");
    EXPECT(CALL("+", interval("1", FIELD_HOUR), CALL("-", interval("5", FIELD_MINUTE))), "0:55");
    EXPECT(CALL("*", number("2.5e0"), interval("3", FIELD_DAY)), "7 12:00:00.000000");
    EXPECT(CALL("/", interval("10", FIELD_DAY), number("2.5")), "4 00:00:00.000000");
    EXPECT(CALL("/", interval("1", FIELD_DAY), interval("16", FIELD_HOUR)), "1.5");
    EXPECT(CALL("+", day, number("1")), "error 4034");
    EXPECT(CALL("+", day, day), "error 4034");
    EXPECT(CALL("-", interval("1", FIELD_DAY), day), "error 4034");
    EXPECT(CALL("+", interval("1", FIELD_DAY), interval("1", FIELD_YEAR)), "error 4034");
}

static void datetimes_have_fields(void)
{
    static const char *const fields[][2] = { { "YEAR", "1960" }, { "MONTH", "3" },  { "DAY", "4" },
                                             { "HOUR", "15" },   { "MINUTE", "6" }, { "SECOND", "7.25" } };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        EXPECT(CALL(fields[i][0], string("1960-03-04 15:06:07.25")), fields[i][1]);
    EXPECT(CALL("MINUTE", of(TYPE_INTERVAL, "-1 02:03:04")), "-3");
    EXPECT(CALL("SECOND", interval("500", FIELD_SECOND)), "500");
    EXPECT(CALL("HOUR", of(TYPE_DATE, "2024-01-01")), "error 4071");

    CU_ASSERT_EQUAL(setenv("TZ", "WEST3", 1), 0);
    tzset();
    EXPECT(CALL("LOCALTIMESTAMP", of(TYPE_TIMESTAMP, "2024-01-01 01:00:00.5")), "2023-12-31 22:00:00.500000");
}

static void periods_overlap(void)
{
    struct sample nine = of(TYPE_TIME, "09:00:00");
    struct sample ten = of(TYPE_TIME, "10:00:00");
    struct sample noon = of(TYPE_TIME, "12:00:00");
    struct sample unknown = of(TYPE_UNKNOWN, NULL);
    EXPECT(CALL("OVERLAPS", noon, nine, ten, interval("5", FIELD_HOUR)), "TRUE");
    EXPECT(CALL("OVERLAPS", nine, ten, ten, noon), "FALSE");
    EXPECT(CALL("OVERLAPS", nine, nine, nine, noon), "TRUE");
    EXPECT(CALL("OVERLAPS", unknown, ten, nine, noon), "TRUE");
    EXPECT(CALL("OVERLAPS", nine, unknown, ten, noon), "NULL");
    EXPECT(CALL("OVERLAPS", nine, ten, of(TYPE_DATE, "2024-01-01"), noon), "error 4034");
}

static void strings_count_characters(void)
{
    struct sample word = string("élève");
    EXPECT(CALL("||", word, string("s ")), "élèves ");
    EXPECT(CALL("||", word, number("1")), "error 4034");
    EXPECT(CALL("UPPER", word), "ÉLÈVE");
    EXPECT(CALL("LOWER", string("ÀZ[@")), "àz[@");
    EXPECT(CALL("CHAR_LENGTH", word), "5");
    EXPECT(CALL("CHAR_LENGTH", number("1")), "error 4043");
    EXPECT(CALL("POSITION", string("v"), word), "4");
    EXPECT(CALL("POSITION", string("x"), word), "0");
    EXPECT(CALL("POSITION", string(""), word), "1");
    EXPECT(CALL("SUBSTRING", word, number("3")), "ève");
    EXPECT(CALL("SUBSTRING", word, number("-1"), number("4")), "él");
    EXPECT(CALL("SUBSTRING", word, number("99999999999999999999"), number("1")), "");
    EXPECT(CALL("SUBSTRING", word, number("1"), number("-1")), "error 8403");
    EXPECT(CALL("TRIM", string("  a b ")), "a b");
    EXPECT(CALL("LTRIM", string("ééaé"), string("é")), "aé");
    EXPECT(CALL("RTRIM", string("éaéé"), string("é")), "éa");
    EXPECT(CALL("TRIM", word, string("ab")), "error 8404");
}

static void like_has_characters_and_escapes(void)
{
    EXPECT(CALL("LIKE", string("né€"), string("%n__")), "TRUE");
    EXPECT(CALL("LIKE", string("né"), string("%n__%")), "FALSE");
    EXPECT(CALL("LIKE", string("ab "), string("ab")), "FALSE");
    EXPECT(CALL("LIKE", string("5%é"), string("%é%éé"), string("é")), "TRUE");
    EXPECT(CALL("LIKE", string("a%"), string("a%%"), string("%")), "TRUE");
    EXPECT(CALL("LIKE", string("a"), string("a!"), string("!")), "error 8410");
    EXPECT(CALL("LIKE", string("a"), string("a"), string("")), "error 8409");
}

static void like_agrees_with_fnmatch(void)
{
    static const char *const tokens[][2] = { { "a", "a" }, { "b", "b" }, { "%", "*" },
                                             { "%", "*" }, { "_", "?" }, { "!%", "%" } };
    uint64_t seed = 6;
    for (int round = 0; round < 30000; round++) {
        char text[12] = { 0 };
        char patterns[2][16] = { 0 };
        char *ends[2] = { patterns[0], patterns[1] };
        for (uint64_t at = sample_next(&seed) % sizeof text; at > 0; at--)
            text[at - 1] = "aab%"[sample_next(&seed) % 4];
        for (uint64_t count = sample_next(&seed) % 7; count > 0; count--) {
            size_t token = sample_next(&seed) % COUNT_OF(tokens);
            for (int i = 0; i < 2; i++)
                ends[i] = stpcpy(ends[i], tokens[token][i]);
        }
        const char *wanted = fnmatch(patterns[1], text, 0) == 0 ? "TRUE" : "FALSE";
        EXPECT(CALL("LIKE", string(text), string(patterns[0]), string("!")), wanted);
        if (strchr(patterns[0], '!') == NULL)
            EXPECT(CALL("LIKE", string(text), string(patterns[0])), wanted);
    }
}

static void aggregates_keep_their_fractions(void)
{
    struct sample largest = of(TYPE_LARGEINT, "9223372036854775807");
    struct sample lowest = number("-99999999999999999999999999999999999999");
    EXPECT(AGGREGATE("AVG", number("1"), number("2")), "1.5");
    EXPECT(AGGREGATE("AVG", number("-1.00"), number("-0.01")), "-0.505");
    EXPECT(AGGREGATE("SUM", number("9.5"), number("9.5")), "19.0");
    EXPECT(AGGREGATE("SUM", largest, largest), "18446744073709551614");
    EXPECT(AGGREGATE("AVG", largest, largest), "9223372036854775807");
    EXPECT(AGGREGATE("AVG", lowest, lowest, lowest), "-99999999999999999999999999999999999999");
    EXPECT(AGGREGATE("SUM", lowest, lowest, lowest), "error 8411");
    EXPECT(AGGREGATE("AVG", number("1e0"), number("2e0")), "1.5");
    EXPECT(AGGREGATE("AVG", interval("1", FIELD_DAY), interval("4", FIELD_DAY)), "2 12:00:00.000000");
    EXPECT(AGGREGATE("SUM", of(TYPE_INTEGER, NULL)), "NULL");
    EXPECT(AGGREGATE("SUM", string("a")), "error 4038");
    EXPECT(AGGREGATE("COUNT", number("5"), number("5")), "2");
    EXPECT(AGGREGATE("MAX", string("b"), string("cccccc"), string("a")), "cccccc");
    EXPECT(AGGREGATE("MIN", string("b"), string(""), string("a")), "");
    EXPECT(AGGREGATE("MIN", of(TYPE_DATE, NULL)), "NULL");
}

static void every_function_types_its_parameters(void)
{
    static const struct {
        const char *function;
        int index;
        const char *word;
    } words[] = {
        { "DATEADD", 0, "DAY" },       { "DATEDIFF", 0, "DAY" },         { "DATEFORMAT", 1, "USA" },
        { "DATE_PART", 0, "DAY" },     { "DATE_TRUNC", 0, "DAY" },       { "TIMESTAMPADD", 0, "DAY" },
        { "TIMESTAMPDIFF", 0, "DAY" }, { "TRANSLATE", 1, "UCS2TOUTF8" }, { "ENCODE", 1, "hex" },
    };
    const struct function *function;
    for (int i = 0; (function = function_at(i)) != NULL; i++) {
        CU_ASSERT_PTR_EQUAL(function_find(function->name), function);
        struct sample unknowns[MAX_ARGS] = { 0 };
        for (int j = 0; j < MAX_ARGS; j++)
            unknowns[j].value = value_null();
        for (size_t j = 0; j < COUNT_OF(words); j++) {
            if (strcmp(words[j].function, function->name) == 0)
                unknowns[words[j].index] = string(words[j].word);
        }
        bool has_refused_form = strcmp(function->name, "TO_TIMESTAMP") == 0;
        if (function->max_args > 0 && !function->takes_nulls && !has_refused_form)
            EXPECT(apply(function->name, unknowns, MIN(function->max_args, MAX_ARGS)), "NULL");
    }
    CU_ASSERT_PTR_NULL(function_find("NONE"));
}

static bool fits_its_type(const struct sample *sample)
{
    const struct type *type = &sample->type;
    if (type_representation(type) == AS_EXACT) {
        struct value_range range = value_range(type);
        int128 exact = sample->value.exact;
        return exact >= range.least && exact <= range.greatest && exact % range.step == 0;
    }
    if (type->kind == TYPE_DECFLOAT)
        return exact_is_valid(sample->value.exact) && sample->value.scale <= TYPE_MAX_PRECISION &&
               (sample->value.scale == 0 || sample->value.exact % 10 != 0);
    if (!type_is_text(type))
        return type_representation(type) == AS_BYTES || isfinite(sample->value.real);
    struct slice text = sample->value.bytes;
    int length = (int)utf8_count(text.data, text.length);
    return utf8_valid_prefix(text.data, text.length) == text.length &&
           (type->kind == TYPE_CHAR ? length == type->length : length <= type->length || type->length == 0);
}

static struct sample any_argument(uint64_t *seed, char room[SAMPLE_ROOM])
{
    static const char *const words[] = { "DAY", "week", "USA", "UCS2TOUTF8", "Day Month FF", "", "é€" };
    struct sample sample;
    if (!sample_type_at((int)(sample_next(seed) % 32), &sample.type))
        return string(words[sample_next(seed) % COUNT_OF(words)]);
    sample.value = sample_draw(seed, &sample.type, room);
    return sample;
}

static void every_result_fits_its_type(void)
{
    uint64_t seed = 7;
    const struct function *function;
    for (int i = 0; (function = function_at(i)) != NULL; i++) {
        for (int trial = 0; function->next == NULL && trial < 1000; trial++) {
            struct sample samples[MAX_ARGS];
            char rooms[MAX_ARGS][SAMPLE_ROOM];
            int count = trial % 2 == 0 ? function->min_args : MIN(function->max_args, MAX_ARGS);
            for (int j = 0; j < MAX_ARGS; j++)
                samples[j] = any_argument(&seed, rooms[j]);
            struct sample result = { .value = value_null() };
            diag_clear(&diag);
            if (try_apply(function->name, samples, count, &result) == STATUS_OK)
                CU_ASSERT(result.value.is_null || fits_its_type(&result));
            arena_free(&arena);
        }
    }
}

UNIT_SUITE(UNIT_CASE(exact_results_keep_their_fractions), UNIT_CASE(results_outgrow_their_operands),
           UNIT_CASE(results_have_up_to_38_digits), UNIT_CASE(floats_stay_finite),
           UNIT_CASE(datetimes_move_by_intervals), UNIT_CASE(datetimes_have_fields),
           UNIT_CASE(periods_overlap), UNIT_CASE(strings_count_characters),
           UNIT_CASE(like_has_characters_and_escapes), UNIT_CASE(like_agrees_with_fnmatch),
           UNIT_CASE(aggregates_keep_their_fractions), UNIT_CASE(every_function_types_its_parameters),
           UNIT_CASE(every_result_fits_its_type))
