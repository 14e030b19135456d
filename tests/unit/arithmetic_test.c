/* Random exact arithmetic, written as SQL and checked against sums and products done a digit at a time. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/unit/connect.h"
#include "tests/unit/samples.h"
#include "value/decfloat.h"

enum {
    TRIALS = 3000,
    DIGITS = TYPE_MAX_PRECISION,
    QUOTIENT_PLACES = 16,
    POINT = 100, /* the place of the units */
    PLACES = 2 * POINT,
    SQL_SIZE = 1000
};

/* ---- The reference: the sum of each digit times 10^(place - POINT), with all the digits of one sign ---- */

struct decimal {
    int digits[PLACES];
};

/* Of a number whose digits are between -9 and 9. */
static int sign_of(struct decimal number)
{
    for (int place = PLACES - 1; place >= 0; place--) {
        if (number.digits[place] != 0)
            return number.digits[place] < 0 ? -1 : 1;
    }
    return 0;
}

static struct decimal carried(struct decimal number)
{
    for (int place = 0; place < PLACES - 1; place++) {
        number.digits[place + 1] += number.digits[place] / 10;
        number.digits[place] %= 10;
    }
    int sign = sign_of(number);
    for (int place = 0; place < PLACES - 1; place++) {
        if (number.digits[place] * sign < 0) {
            number.digits[place] += 10 * sign;
            number.digits[place + 1] -= sign;
        }
    }
    return number;
}

static struct decimal plus(struct decimal a, int factor, struct decimal b)
{
    for (int place = 0; place < PLACES; place++)
        a.digits[place] += factor * b.digits[place];
    return carried(a);
}

static struct decimal times(struct decimal a, struct decimal b)
{
    struct decimal product = { 0 };
    for (int i = 0; i < PLACES; i++) {
        for (int j = 0; a.digits[i] != 0 && j < PLACES; j++) {
            if (b.digits[j] != 0)
                product.digits[i + j - POINT] += a.digits[i] * b.digits[j];
        }
    }
    return carried(product);
}

static struct decimal ten_to(int exponent)
{
    struct decimal power = { 0 };
    power.digits[POINT + exponent] = 1;
    return power;
}

static int order_of_sizes(struct decimal a, struct decimal b)
{
    struct decimal size = plus((struct decimal){ 0 }, sign_of(a), a);
    return sign_of(plus(size, -sign_of(b), b));
}

static struct decimal decimal_of(const char *text)
{
    struct decimal number = { 0 };
    int sign = text[0] == '-' ? -1 : 1;
    text += sign < 0;
    for (int place = POINT + (int)strcspn(text, ".") - 1; *text != '\0'; text++) {
        if (*text != '.')
            number.digits[place--] = sign * (*text - '0');
    }
    return number;
}

static struct decimal shifted(struct decimal number, int exponent)
{
    return times(number, ten_to(exponent));
}

/* The digits before the point of dividend / divisor. */
static int whole_digits(struct decimal dividend, struct decimal divisor)
{
    int count = 0;
    while (count <= DIGITS && order_of_sizes(dividend, shifted(divisor, count)) >= 0)
        count++;
    return count;
}

/* Whether `result` is within half a unit in that place of dividend / divisor, and beyond it if just half. */
static bool is_nearest(struct decimal result, struct decimal dividend, struct decimal divisor, int places)
{
    struct decimal product = times(result, divisor);
    struct decimal error = plus(product, -1, dividend);
    int order = order_of_sizes(plus(error, 1, error), shifted(divisor, -places));
    return order < 0 || (order == 0 && order_of_sizes(product, dividend) > 0);
}

/* Whether dividend / divisor, when it is rounded to `places`, has more than `whole` digits before the point.
 */
static bool overflows(struct decimal dividend, struct decimal divisor, int whole, int places)
{
    struct decimal least = plus(ten_to(whole), -5, ten_to(-places - 1));
    return order_of_sizes(dividend, times(least, divisor)) >= 0;
}

/* ---- Asking the engine ---- */

struct operand {
    char sql[128];
    struct decimal number;
};

struct result {
    int code;
    mx_type type;
    char text[EXACT_TEXT_SIZE];
    struct decimal number;
};

static mx_conn *conn;
static uint64_t seed;
static char query[SQL_SIZE];

#define ASK(...) ((void)snprintf(query, sizeof query, __VA_ARGS__), ask())

static int draw_below(int limit)
{
    return (int)(sample_next(&seed) % (uint64_t)limit);
}

static struct type draw_type(void)
{
    int precision = 1 + draw_below(draw_below(2) == 0 ? 12 : DIGITS);
    struct type types[] = { type_of(TYPE_INTEGER), type_of(TYPE_LARGEINT), type_of(TYPE_DECFLOAT),
                            sample_numeric(precision, draw_below(precision + 1)),
                            sample_numeric(precision, draw_below(MIN(precision, 4) + 1)) };
    return types[draw_below(COUNT_OF(types))];
}

static struct operand draw_operand(struct type type)
{
    struct value value = sample_draw(&seed, &type, NULL);
    if (type_is_fixed(&type) && draw_below(3) == 0) /* short numbers have quicker paths */
        value.exact %= exact_powers_of_ten[1 + draw_below(6)];
    struct value_text text = value_text(&type, &value);
    struct operand operand = { .number = decimal_of(text.text) };
    (void)snprintf(operand.sql, sizeof operand.sql, "CAST('%.43s' AS %s)", text.text, type_name(&type).text);
    return operand;
}

static struct result ask(void)
{
    mx_stmt *stmt = must_prepare(conn, query);
    struct result result = { .code = mx_execute(stmt) };
    result.type = *mx_column_type(stmt, 0);
    if (result.code == MX_OK)
        result.code = mx_fetch(stmt);
    if (result.code == MX_OK) {
        (void)snprintf(result.text, sizeof result.text, "%s", mx_column_text(stmt, 0, NULL));
        result.number = decimal_of(result.text);
    }
    mx_free(stmt);
    return result;
}

static void require(bool holds, const struct result *result)
{
    if (!holds)
        printf("# %s gave [%s], with SQLCODE %d\n", query, result->text, result->code);
    CU_ASSERT_FATAL(holds);
}

/* The result is dividend / divisor to at least `places`, as far as its type leaves room for them. */
static void check(const struct result *result, struct decimal dividend, struct decimal divisor, int places)
{
    bool varies = result->type.scale_varies;
    bool too_large =
        overflows(dividend, divisor, varies ? DIGITS : result->type.precision - result->type.scale,
                  varies ? 0 : result->type.scale);
    require(result->code == (too_large ? -ERR_OVERFLOW : MX_OK), result);
    if (too_large)
        return;
    const char *point = strchr(result->text, '.');
    int shown = point == NULL ? 0 : (int)strlen(point + 1);
    require(varies ? point == NULL || point[shown] != '0' : shown == result->type.scale, result);
    if (varies)
        places = MAX(MIN(places, DIGITS - whole_digits(dividend, divisor)), shown);
    require(is_nearest(result->number, dividend, divisor, places), result);
}

/* Nothing is rounded that has at most 38 digits, and nothing that has fewer is refused. */
static void check_exact(const struct result *result, struct decimal exact)
{
    require(result->code == MX_OK || result->type.precision == DIGITS, result);
    check(result, exact, ten_to(0), result->type.scale_varies ? DIGITS : 2 * DIGITS);
}

static void run_trials(void (*trial)(const struct operand *a, const struct operand *b))
{
    conn = connect_afresh("");
    seed = 1;
    for (int i = 0; i < TRIALS; i++) {
        struct operand a = draw_operand(draw_type());
        struct operand b = draw_operand(draw_type());
        trial(&a, &b);
    }
    mx_close(conn);
}

/* ---- The properties ---- */

static void try_sum_and_product(const struct operand *a, const struct operand *b)
{
    bool subtracts = draw_below(2) == 0;
    struct result sum = ASK("SELECT %s %c %s", a->sql, subtracts ? '-' : '+', b->sql);
    check_exact(&sum, plus(a->number, subtracts ? -1 : 1, b->number));
    struct result product = ASK("SELECT %s * %s", a->sql, b->sql);
    check_exact(&product, times(a->number, b->number));
}

static void sums_and_products_are_exact(void)
{
    run_trials(try_sum_and_product);
}

static void try_division(const struct operand *a, const struct operand *b)
{
    struct result quotient = ASK("SELECT %s / %s", a->sql, b->sql);
    if (sign_of(b->number) == 0) {
        require(quotient.code == -ERR_DIVISION_BY_ZERO, &quotient);
        return;
    }
    check(&quotient, a->number, b->number, QUOTIENT_PLACES);
    struct result rest = ASK("SELECT MOD(%s, %s)", a->sql, b->sql);
    require(rest.code == MX_OK && order_of_sizes(rest.number, b->number) < 0 &&
                sign_of(rest.number) * sign_of(a->number) >= 0,
            &rest);
}

static void quotients_are_rounded_once(void)
{
    run_trials(try_division);
}

static void try_casts(const struct operand *a, const struct operand *b)
{
    (void)b;
    int precision = 1 + draw_below(DIGITS);
    int scale = draw_below(precision + 1);
    struct result scaled = ASK("SELECT CAST(%s AS NUMERIC(%d, %d))", a->sql, precision, scale);
    check(&scaled, a->number, ten_to(0), scale);

    struct decimal whole = a->number;
    memset(whole.digits, 0, POINT * sizeof whole.digits[0]);
    struct result integer = ASK("SELECT CAST(%s AS LARGEINT)", a->sql);
    if (integer.code == MX_OK)
        require(sign_of(plus(integer.number, -1, whole)) == 0, &integer);
    else
        require(order_of_sizes(whole, decimal_of("9223372036854775807")) > 0, &integer);
}

static void casts_round_to_a_scale_and_truncate_to_an_integer(void)
{
    run_trials(try_casts);
}

static void try_choices(const struct operand *a, const struct operand *b)
{
    struct result order = ASK("SELECT CASE WHEN %s < %s THEN -1 WHEN %s > %s THEN 1 ELSE 0 END", a->sql,
                              b->sql, a->sql, b->sql);
    require(order.code == MX_OK && sign_of(order.number) == sign_of(plus(a->number, -1, b->number)), &order);
    struct result first = ASK("SELECT COALESCE(%s, %s)", a->sql, b->sql);
    check_exact(&first, a->number);
}

static void comparisons_and_choices_see_every_digit(void)
{
    run_trials(try_choices);
}

static void aggregates_agree_with_the_operators(void)
{
    conn = connect_afresh("");
    seed = 2;
    for (int i = 0; i < TRIALS / 2; i++) {
        struct type type = draw_type();
        struct operand rows[3];
        struct decimal total = { 0 };
        for (size_t row = 0; row < COUNT_OF(rows); row++) {
            rows[row] = draw_operand(type);
            total = plus(total, 1, rows[row].number);
        }
        struct result sum = ASK("SELECT SUM(n) FROM (VALUES (%s), (%s), (%s)) AS v (n)", rows[0].sql,
                                rows[1].sql, rows[2].sql);
        check_exact(&sum, total);
        struct result mean = ASK("SELECT AVG(n) FROM (VALUES (%s), (%s), (%s)) AS v (n)", rows[0].sql,
                                 rows[1].sql, rows[2].sql);
        check(&mean, total, decimal_of("3"), QUOTIENT_PLACES);
    }
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(sums_and_products_are_exact), UNIT_CASE(quotients_are_rounded_once),
           UNIT_CASE(casts_round_to_a_scale_and_truncate_to_an_integer),
           UNIT_CASE(comparisons_and_choices_see_every_digit), UNIT_CASE(aggregates_agree_with_the_operators))
