/* Stretches of a tree in which a transaction has found nothing but its own deletes. It jumps over them the
 * next time, so that taking a table's first row again and again does not cost more each time.
 *
 * They are only a cache. One is forgotten when a key in it is written again, and all are when a step is
 * undone. */
#ifndef TXN_WRITESET_DELETED_RANGES_H
#define TXN_WRITESET_DELETED_RANGES_H

#include "base/buffer.h"

#define AT_ANY_COMMIT UINT64_MAX

struct deleted_range {
    struct slice low; /* both inclusive */
    struct slice high;
    uint64_t commit; /* the table's last, or AT_ANY_COMMIT if no commit can add a key to it */
};

/* Disjoint, and in order. A zeroed one is empty. */
struct deleted_ranges {
    struct buffer ranges;
};

/* NULL unless the key lies in a range that holds at this commit. */
const struct deleted_range *deleted_ranges_find(const struct deleted_ranges *ranges, struct slice key,
                                                uint64_t commit);

/* The range takes the place of those that it overlaps, if there is memory for it. */
void deleted_ranges_add(struct deleted_ranges *ranges, struct deleted_range range);

void deleted_ranges_revive(struct deleted_ranges *ranges, struct slice key);
void deleted_ranges_clear(struct deleted_ranges *ranges);

#endif
