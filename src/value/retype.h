/* Changing a column's type: what becomes of its values, its keys and those who read it as the old type. */
#ifndef VALUE_RETYPE_H
#define VALUE_RETYPE_H

#include <stdbool.h>

struct arena;
struct diag;
struct type;
struct value;

/* Whether every value of `from` is one of `to`, and is stored alike. */
bool retype_only_widens(const struct type *from, const struct type *to);

/* Whether a value that fits both types has the same key in both. */
bool retype_keeps_keys(const struct type *from, const struct type *to);

/* Whether every stored value of `to` is right if it is read as `from`, though it may be longer or larger than
 * that. */
bool retype_is_readable(const struct type *from, const struct type *to);

/* As value_convert, but to round a value or cut any of it is an error. */
int retype_value(struct diag *diag, struct arena *arena, const struct type *from, const struct type *to,
                 struct value *value);

#endif
