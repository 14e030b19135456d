/* The operations of a family of types, such as the numbers or the datetimes. Each file in types/ defines
 * one family, and types.def gives each type its family. The functions of type.h and value.h dispatch
 * through here, so nothing outside this folder includes this file.
 *
 * No operation is given a NULL value. */
#ifndef VALUE_FAMILY_H
#define VALUE_FAMILY_H

#include "value/value.h"

/* One assignment or CAST. */
struct converter {
    struct diag *diag;
    struct arena *arena;
    enum conversion how;
    const struct type *from;
    const struct type *to;
};

/* Converts in place. A value that is refused is left as it was. */
typedef int convert_fn(const struct converter *converter, struct value *value);

struct type_family {
    /* Of types. Each may be NULL, which means what its comment says. Two types are of this family. */
    struct type_name (*name)(const struct type *type);                 /* the name in types.def */
    int (*check)(struct diag *diag, const struct type *type);          /* all are valid */
    bool (*compatible)(const struct type *a, const struct type *b);    /* all are */
    struct type (*common)(const struct type *a, const struct type *b); /* the first */
    struct value_range (*range)(const struct type *type);              /* it is not held as an integer */

    /* Must agree with the order of the type's keys. A family has `compare` if one function serves all its
     * types, and otherwise `comparator`, which chooses one. */
    value_compare_fn *compare;
    value_compare_fn *(*comparator)(const struct type *a, const struct type *b);

    /* A family that is not held AS_BYTES has `text`, and `quote`, which writes a literal. One that is has
     * `format` and `quote`, unless its bytes are the text to show. */
    struct value_text (*text)(const struct type *type, const struct value *value);
    int (*format)(struct buffer *out, const struct value *value);
    struct value_quote (*quote)(const struct type *type, const struct value *value);

    /* Conversions to this family: `parse` from text, and `cast` from a compatible type or from one that
     * `casts_from` allows. The last two may be NULL, if values stay as they are and if it allows none. */
    convert_fn *parse;
    convert_fn *cast;
    bool (*casts_from)(const struct type *from, const struct type *to);
};

/* The family of each row, declared once for each. */
#define TYPE(kind, number, family, ...) extern const struct type_family family##_family;
#include "value/types.def"
#undef TYPE

static inline const struct type_family *type_family(const struct type *type)
{
    static const struct type_family *const families[] = {
#define TYPE(kind, number, family, ...) [kind] = &family##_family,
#include "value/types.def"
#undef TYPE
    };
    return families[type->kind];
}

/* ---- What the families share ---- */

/* An error unless the modifier of `type` that `what` names lies within the bounds. */
int type_check_modifier(struct diag *diag, const struct type *type, const char *what, int number, int least,
                        int greatest);

/* Errors of the form "VALUE complaint TYPE." */
int convert_refuse(const struct converter *converter, const struct value *value, enum error_number number,
                   const char *complaint);
int convert_out_of_range(const struct converter *converter, const struct value *value);

/* The order of values that are integers of one unit, and of those that memcmp orders. */
value_compare_fn value_compare_integers;
value_compare_fn value_compare_bytes;

#endif
