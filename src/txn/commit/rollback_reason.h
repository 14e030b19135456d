/* ROLLBACK_REASON. It is not known when a rollback image is saved, so the image has a pattern for each
 * column that is to have it: the column's text, with REASON_MARK wherever the reason goes. */
#ifndef TXN_COMMIT_ROLLBACK_REASON_H
#define TXN_COMMIT_ROLLBACK_REASON_H

#include "base/bytes.h"

struct arena;
struct diag;
struct type;
struct value;

#define REASON_MARK '\xFF' /* which UTF-8 does not have */

struct reason_pattern {
    int column;
    struct slice text;
};

/* Converts a text to a column's type, and cuts off what does not fit. */
int reason_fit(struct diag *diag, struct arena *arena, const struct type *type, struct value *value);

/* Gives the column's value for this reason. */
int reason_fill(struct diag *diag, struct arena *arena, struct slice pattern, struct slice reason,
                const struct type *type, struct value *value);

#endif
