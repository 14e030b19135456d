/* Hash keys for `=`, whose two sides may differ in type. */
#ifndef EXEC_EXPR_EQUAL_KEY_H
#define EXEC_EXPR_EQUAL_KEY_H

#include "value/key.h"

/* Appends the value as one of type `to`. STATUS_END if nothing of that type equals it, as for NULL. */
static inline int equal_key_append(struct buffer *key, const struct type *from, const struct value *value,
                                   const struct type *to)
{
    struct value fitted;
    if (value->is_null)
        return STATUS_END;
    if (from->kind == to->kind && from->scale == to->scale)
        return key_append(key, to, value, false);
    return key_fit(from, value, to, &fitted) == FIT_EXACT ? key_append(key, to, &fitted, false) : STATUS_END;
}

#endif
