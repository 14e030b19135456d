/* The order of values. key.c and key_fit.c must agree with it. */
#include "value/decfloat.h"
#include "value/numeral.h"

static int compare_alike(const struct type *a_type, const struct value *a, const struct type *b_type,
                         const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return exact_order(a->exact, b->exact);
}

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

/* The rest of the longer text, from `start`, against blanks. */
static int order_against_blanks(struct slice text, size_t start)
{
    for (size_t at = start; at < text.length; at++) {
        if (text.data[at] != ' ')
            return (unsigned char)text.data[at] < ' ' ? -1 : 1;
    }
    return 0;
}

static int compare_texts(const struct type *a_type, const struct value *a, const struct type *b_type,
                         const struct value *b)
{
    (void)a_type;
    (void)b_type;
    size_t shared = a->bytes.length < b->bytes.length ? a->bytes.length : b->bytes.length;
    int order = shared == 0 ? 0 : memcmp(a->bytes.data, b->bytes.data, shared);
    if (order != 0)
        return order;
    return order_against_blanks(a->bytes, shared) - order_against_blanks(b->bytes, shared);
}

static int compare_blobs(const struct type *a_type, const struct value *a, const struct type *b_type,
                         const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return slice_compare(a->bytes, b->bytes);
}

value_compare_fn *value_comparator(const struct type *a_type, const struct type *b_type)
{
    if (type_is_text(a_type))
        return compare_texts;
    if (a_type->kind == TYPE_BLOB)
        return compare_blobs;
    bool b_is_real = type_representation(b_type) == AS_REAL;
    if (type_representation(a_type) == AS_REAL)
        return b_is_real ? compare_reals : compare_real_with_exact;
    if (b_is_real)
        return compare_exact_with_real;
    if (a_type->kind == TYPE_DECFLOAT || b_type->kind == TYPE_DECFLOAT)
        return compare_decfloats;
    return type_is_exact(a_type) && a_type->scale != b_type->scale ? compare_scaled : compare_alike;
}
