/* The numbers: integers, NUMERIC, DECIMAL, REAL and DOUBLE PRECISION. Any two can be compared and
 * assigned. A conversion rounds extra fraction digits, except that a CAST to an integer type truncates
 * them. */
#include <math.h>
#include <stdio.h>

#include "value/arithmetic.h"
#include "value/family.h"
#include "value/interval.h"
#include "value/numeral.h"

enum {
    MAX_UNSIGNED_PRECISION = 9
};

static struct type_name name(const struct type *type)
{
    struct type_name out;
    const char *kind = type_kind_name(type->kind);
    const char *sign = type->is_unsigned ? " UNSIGNED" : "";
    if (type->kind == TYPE_NUMERIC || type->kind == TYPE_DECIMAL)
        snprintf(out.text, sizeof out.text, "%s(%d, %d)%s", kind, type->precision, type->scale, sign);
    else
        snprintf(out.text, sizeof out.text, "%s%s", kind, sign);
    return out;
}

static int check(struct diag *diag, const struct type *type)
{
    if (type->kind == TYPE_LARGEINT && type->is_unsigned)
        return diag_error(diag, ERR_UNSIGNED_PRECISION,
                          "LARGEINT must be signed. NUMERIC(20) holds every unsigned 64-bit number.");
    if (type->kind != TYPE_NUMERIC && type->kind != TYPE_DECIMAL)
        return STATUS_OK;
    if (type->precision > TYPE_MAX_PRECISION)
        return diag_error(diag, ERR_PRECISION_TOO_LARGE, "The precision of %s is too large; the most is %d.",
                          type_name(type).text, TYPE_MAX_PRECISION);
    TRY(type_check_modifier(diag, type, "precision", type->precision, 1, TYPE_MAX_PRECISION));
    TRY(type_check_modifier(diag, type, "scale", type->scale, 0, type->precision));
    if (type->is_unsigned && type->precision > MAX_UNSIGNED_PRECISION)
        return diag_error(diag, ERR_UNSIGNED_PRECISION, "%s must be signed, as it has more than %d digits.",
                          type_name(type).text, MAX_UNSIGNED_PRECISION);
    return STATUS_OK;
}

static struct type common(const struct type *a, const struct type *b)
{
    if (type_is_exact(a) && type_is_exact(b))
        return arithmetic_common_type(a, b);
    return type_of(a->kind == b->kind ? a->kind : TYPE_DOUBLE);
}

static struct value_range whole_numbers(int128 least, int128 greatest)
{
    return (struct value_range){ .least = least, .greatest = greatest, .step = 1 };
}

static struct value_range range(const struct type *type)
{
    switch (type->kind) {
    case TYPE_SMALLINT:
        return type->is_unsigned ? whole_numbers(0, UINT16_MAX) : whole_numbers(INT16_MIN, INT16_MAX);
    case TYPE_INTEGER:
        return type->is_unsigned ? whole_numbers(0, UINT32_MAX) : whole_numbers(INT32_MIN, INT32_MAX);
    case TYPE_LARGEINT:
        return whole_numbers(INT64_MIN, INT64_MAX);
    default: {
        int128 greatest = exact_powers_of_ten[type->precision] - 1;
        return whole_numbers(type->is_unsigned ? 0 : -greatest, greatest);
    }
    }
}

/* ---- Comparing ---- */

/* A number that overflows at the other's scale is further from zero than the other can be. */
static int order_shifted(int128 coarse, int shift, int128 fine)
{
    int128 shifted;
    return exact_shift(coarse, shift, &shifted) ? exact_order(shifted, fine) : exact_order(coarse, 0);
}

static int order_apart(int128 a, int128 b, int shift)
{
    return shift >= 0 ? order_shifted(a, shift, b) : -order_shifted(b, -shift, a);
}

static int compare_scaled(const struct type *a_type, const struct value *a, const struct type *b_type,
                          const struct value *b)
{
    return order_apart(a->exact, b->exact, b_type->scale - a_type->scale);
}

static int compare_decfloats(const struct type *a_type, const struct value *a, const struct type *b_type,
                             const struct value *b)
{
    return order_apart(a->exact, b->exact, decfloat_of(b_type, b).scale - decfloat_of(a_type, a).scale);
}

static int real_order(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_reals(const struct type *a_type, const struct value *a, const struct type *b_type,
                         const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return real_order(a->real, b->real);
}

static int compare_exact_with_real(const struct type *a_type, const struct value *a,
                                   const struct type *b_type, const struct value *b)
{
    (void)b_type;
    int scale = decfloat_of(a_type, a).scale;
    int order = real_order(numeral_exact_to_real(a->exact, scale), b->real);
    /* A double tells apart all numbers of up to 15 digits. */
    if (order != 0 || exact_absolute(a->exact) < (uint128)exact_powers_of_ten[15])
        return order;

    int128 decimal = 0;
    enum numeral_fit fit = numeral_real_to_exact(b->real, scale, &decimal);
    if (fit == NUMERAL_TOO_LARGE || (fit == NUMERAL_TRUNCATED && a->exact == decimal))
        return real_order(0, b->real);
    return exact_order(a->exact, decimal);
}

static int compare_real_with_exact(const struct type *real_type, const struct value *real,
                                   const struct type *exact_type, const struct value *exact)
{
    return -compare_exact_with_real(exact_type, exact, real_type, real);
}

static value_compare_fn *comparator(const struct type *a_type, const struct type *b_type)
{
    bool b_is_real = type_representation(b_type) == AS_REAL;
    if (type_representation(a_type) == AS_REAL)
        return b_is_real ? compare_reals : compare_real_with_exact;
    if (b_is_real)
        return compare_exact_with_real;
    if (a_type->kind == TYPE_DECFLOAT || b_type->kind == TYPE_DECFLOAT)
        return compare_decfloats;
    return a_type->scale != b_type->scale ? compare_scaled : value_compare_integers;
}

/* ---- Printing ---- */

static struct value_text text(const struct type *type, const struct value *value)
{
    struct value_text out;
    if (type_representation(type) == AS_REAL)
        out.length = numeral_format_real(out.text, value->real, type->kind);
    else
        out.length = exact_format(out.text, value->exact, decfloat_of(type, value).scale);
    return out;
}

static struct value_quote quote(const struct type *type, const struct value *value)
{
    struct value_quote out;
    struct value_text digits = text(type, value);
    bool lacks_exponent = type_representation(type) == AS_REAL && strchr(digits.text, 'e') == NULL;
    snprintf(out.text, sizeof out.text, "%s%s", digits.text, lacks_exponent ? "e0" : "");
    return out;
}

/* ---- Converting ---- */

static bool truncates(const struct converter *converter)
{
    return converter->how == CONVERT_CAST && type_is_integer(converter->to);
}

/* `number` is at the target's scale, if that has one. */
static int give_exact(const struct converter *converter, struct decfloat number, struct value *value)
{
    if (number.coefficient < 0 && converter->to->is_unsigned)
        return convert_refuse(converter, value, ERR_NEGATIVE_UNSIGNED, "is negative, so it cannot become");
    struct value_range bounds = range(converter->to);
    if (number.coefficient < bounds.least || number.coefficient > bounds.greatest)
        return convert_out_of_range(converter, value);
    *value = converter->to->kind == TYPE_DECFLOAT ? decfloat_value(number) : value_exact(number.coefficient);
    return STATUS_OK;
}

static int give_real(const struct converter *converter, double real, struct value *value)
{
    bool is_single = converter->to->kind == TYPE_REAL;
    if (!isfinite(is_single ? (float)real : real))
        return convert_out_of_range(converter, value);
    *value = value_real(is_single ? numeral_widen((float)real) : real);
    return STATUS_OK;
}

static int parse(const struct converter *converter, struct value *value)
{
    const struct type *to = converter->to;
    struct numeral numeral;
    if (!numeral_read(value->bytes, &numeral))
        return convert_refuse(converter, value, ERR_BAD_STRING, "is not a number, so it cannot become");
    if (type_representation(to) == AS_REAL)
        return give_real(converter, numeral_to_real(&numeral), value);

    struct decfloat number = { 0 };
    bool fits;
    if (to->kind == TYPE_DECFLOAT)
        fits = numeral_to_decfloat(&numeral, &number);
    else if (truncates(converter))
        fits = numeral_to_exact(&numeral, 0, &number.coefficient) != NUMERAL_TOO_LARGE;
    else
        fits = numeral_round(&numeral, to->scale, &number.coefficient);
    return fits ? give_exact(converter, number, value) : convert_out_of_range(converter, value);
}

/* A number or an interval, as an exact number. */
static bool exact_source(const struct type *from, const struct value *value, struct decfloat *number)
{
    if (type_representation(from) == AS_REAL)
        return numeral_real_to_decfloat(value->real, number);
    if (from->kind == TYPE_INTERVAL)
        return decfloat_divide((struct decfloat){ value->exact, 0 },
                               (struct decfloat){ interval_unit(from->first_field), 0 }, number);
    *number = decfloat_of(from, value);
    return true;
}

static int cast(const struct converter *converter, struct value *value)
{
    const struct type *from = converter->from;
    const struct type *to = converter->to;
    if (type_representation(to) == AS_REAL) {
        double real = type_representation(from) == AS_REAL
                          ? value->real
                          : numeral_exact_to_real(value->exact, decfloat_of(from, value).scale);
        return give_real(converter, real, value);
    }
    struct decfloat number = { 0 };
    if (!exact_source(from, value, &number))
        return convert_out_of_range(converter, value);
    if (to->kind == TYPE_DECFLOAT)
        return give_exact(converter, decfloat_trim(number), value);
    int shift = to->scale - number.scale;
    bool fits = truncates(converter) ? exact_shift(number.coefficient, shift, &number.coefficient)
                                     : exact_shift_rounded(number.coefficient, shift, &number.coefficient);
    return fits ? give_exact(converter, number, value) : convert_out_of_range(converter, value);
}

static bool casts_from(const struct type *from, const struct type *to)
{
    return type_is_single_field(from) && type_is_exact(to);
}

const struct type_family number_family = {
    .name = name,
    .check = check,
    .common = common,
    .range = range,
    .comparator = comparator,
    .text = text,
    .quote = quote,
    .parse = parse,
    .cast = cast,
    .casts_from = casts_from,
};
