/* A sorted array of ranges. The two keys of each lie in one block of memory. */
#include "txn/writeset/deleted_ranges.h"

#include <stdlib.h>

enum {
    MOST_RANGES = 16 * 1024
};

static struct deleted_range *first_of(const struct deleted_ranges *ranges)
{
    return (struct deleted_range *)ranges->ranges.data;
}

static size_t count_of(const struct deleted_ranges *ranges)
{
    return ranges->ranges.length / sizeof(struct deleted_range);
}

/* The first that ends at or after the key. */
static size_t place_of(const struct deleted_ranges *ranges, struct slice key)
{
    size_t low = 0;
    for (size_t high = count_of(ranges); low < high;) {
        size_t middle = (low + high) / 2;
        if (slice_compare(first_of(ranges)[middle].high, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool begins_by(const struct deleted_ranges *ranges, size_t place, struct slice key)
{
    return place < count_of(ranges) && slice_compare(first_of(ranges)[place].low, key) <= 0;
}

const struct deleted_range *deleted_ranges_find(const struct deleted_ranges *ranges, struct slice key,
                                                uint64_t commit)
{
    size_t place = place_of(ranges, key);
    return begins_by(ranges, place, key) && first_of(ranges)[place].commit >= commit
               ? &first_of(ranges)[place]
               : NULL;
}

/* Removes the ranges that overlap these keys, and leaves `gap` places where they were. Gives the first of
 * those. */
static size_t cut_out(struct deleted_ranges *ranges, struct slice low, struct slice high, size_t gap)
{
    size_t place = place_of(ranges, low);
    size_t end = place;
    for (; begins_by(ranges, end, high); end++)
        free((char *)first_of(ranges)[end].low.data);
    size_t rest = (count_of(ranges) - end) * sizeof(struct deleted_range);
    if (end != place + gap)
        memmove(first_of(ranges) + place + gap, first_of(ranges) + end, rest);
    ranges->ranges.length = (place + gap) * sizeof(struct deleted_range) + rest;
    return place;
}

void deleted_ranges_add(struct deleted_ranges *ranges, struct deleted_range range)
{
    if (count_of(ranges) >= MOST_RANGES)
        deleted_ranges_clear(ranges);
    char *keys = buffer_reserve(&ranges->ranges, sizeof range) == STATUS_OK
                     ? malloc(range.low.length + range.high.length)
                     : NULL;
    if (keys == NULL)
        return;
    range.low.data = memcpy(keys, range.low.data, range.low.length);
    range.high.data = memcpy(keys + range.low.length, range.high.data, range.high.length);
    first_of(ranges)[cut_out(ranges, range.low, range.high, 1)] = range;
}

void deleted_ranges_revive(struct deleted_ranges *ranges, struct slice key)
{
    (void)cut_out(ranges, key, key, 0);
}

void deleted_ranges_clear(struct deleted_ranges *ranges)
{
    for (size_t i = 0; i < count_of(ranges); i++)
        free((char *)first_of(ranges)[i].low.data);
    buffer_free(&ranges->ranges);
}
