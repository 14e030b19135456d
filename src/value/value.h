/* SQL values. A value does not know its type: the expression or column that it came from does.
 *
 *   exact   exact numbers, times 10^scale; BOOLEAN as 0 or 1; DATE and the timestamps as microseconds since
 *           1970-01-01; TIME as microseconds since midnight; INTERVAL as months or as microseconds
 *   scale   of a NUMERIC with no precision, where each value has its own (decfloat.h)
 *   real    DOUBLE, and REAL as numeral_widen gives it; always finite
 *   bytes   UTF-8 text (CHAR with its padding), BLOB, JSON (json.h) and UUID; owned by someone else, and not
 *           NUL-terminated */
#ifndef VALUE_VALUE_H
#define VALUE_VALUE_H

#include "base/arena.h"
#include "base/diag.h"
#include "value/type.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

struct value {
    union {
        int128 exact;
        double real;
        struct slice bytes;
    };
    bool is_null;
    uint8_t scale;
};

static inline struct value value_null(void)
{
    static const struct value null = { .is_null = true };
    return null;
}

static inline bool values_have_null(const struct value *values, int count)
{
    for (int i = 0; i < count; i++) {
        if (values[i].is_null)
            return true;
    }
    return false;
}

static inline struct value value_exact(int128 exact)
{
    return (struct value){ .exact = exact };
}

static inline struct value value_real(double real)
{
    return (struct value){ .real = real };
}

static inline struct value value_bytes(const char *data, size_t length)
{
    return (struct value){ .bytes = { data, length } };
}

/* For a value that was only just written. Assignment would read it in wider pieces than it was written in,
 * which stalls the processor; volatile keeps the compiler from joining these. */
static inline void value_copy(struct value *to, const volatile struct value *from)
{
    to->bytes.data = from->bytes.data;
    to->bytes.length = from->bytes.length;
    to->is_null = from->is_null;
    to->scale = from->scale;
}

/* The values of a type whose representation is AS_EXACT: the multiples of `step` between two bounds. For
 * AS_DECFLOAT, their coefficients. */
struct value_range {
    int128 least;
    int128 greatest;
    int64_t step;
};
struct value_range value_range(const struct type *type);

enum {
    UUID_SIZE = 16
};

/* A number of any type, not NULL, with as many digits as the machine computes in. */
long double value_long_real(const struct type *type, const struct value *value);

/* Makes a value own its bytes, by copying them to `arena`. */
int value_keep(struct arena *arena, const struct type *type, struct value *value);

/* Orders two values that are not NULL: negative, zero or positive. Text is compared as if padded with blanks.
 * The types must be compatible and need not be equal; the function is chosen once, at bind time. */
typedef int value_compare_fn(const struct type *a_type, const struct value *a, const struct type *b_type,
                             const struct value *b);
value_compare_fn *value_comparator(const struct type *a_type, const struct type *b_type);

enum conversion {
    CONVERT_ASSIGN, /* into a column or a parameter: text that is too long is an error */
    CONVERT_CAST,   /* by CAST: such text is cut, with a warning, and an integer type truncates */
    CONVERT_CLOCK,  /* as CAST, but seconds are truncated: the present is not rounded into the future */
    CONVERT_UNIFY,  /* as ASSIGN, to a common type. It sets no length or precision: a stream's column may have
                       grown */
};

/* Whether CAST goes from one type to the other. */
bool value_can_cast(const struct type *from, const struct type *to);

/* Converts in place, between any types that value_can_cast allows; NULL stays NULL. New bytes go in `arena`.
 * An error quotes the value and names the type; the caller adds the column with diag_append. */
int value_convert(struct diag *diag, struct arena *arena, enum conversion how, const struct type *from,
                  const struct type *to, struct value *value);

/* Appends a value that is not NULL as mx_column_text gives it. */
int value_format(struct buffer *out, const struct type *type, const struct value *value);

/* The same for a type whose representation is not AS_BYTES, without allocating. */
struct value_text {
    char text[64]; /* NUL-terminated */
    size_t length;
};
struct value_text value_text(const struct type *type, const struct value *value);

/* As an SQL literal, shortened if it is long, for messages and EXPLAIN. Returned by value. */
struct value_quote {
    char text[128];
};
struct value_quote value_quote(const struct type *type, const struct value *value);
struct value_quote value_quote_text(struct slice text);

#endif
