/* A tree's dead ranges are disjoint, and kept in a skip list by their low ends. They are only a cache: one
 * that there is no room for is left out, and all are dropped when a writer dies. */
#include "storage/memtable/memtable.h"

enum {
    SPARE_BYTES = 16 /* so that a growing range seldom needs a new end */
};

struct range_end {
    uint64_t commit;
    uint32_t capacity;
    uint32_t length;
    char high[];
};

static struct range_end *end_of(const struct memtable *memtable, uint32_t node)
{
    char *base = memtable->mapping.bytes;
    return (struct range_end *)(base + skip_node_at(base, node)->value);
}

static struct slice high_of(const struct memtable *memtable, uint32_t node)
{
    const struct range_end *end = end_of(memtable, node);
    return slice_of(end->high, end->length);
}

/* The last range that begins at or before the key, or 0. */
static uint32_t floor_of(const struct memtable *memtable, const struct mem_tree *tree, struct slice key)
{
    char *base = memtable->mapping.bytes;
    uint32_t last = tree->dead_ranges.last[0];
    if (last == 0 || slice_compare(skip_key(base, last), key) <= 0)
        return last;
    uint32_t path[LIST_LEVELS];
    skip_search(base, &tree->dead_ranges, key, path);
    uint32_t next = skip_next(base, &tree->dead_ranges, path[0]);
    return slice_equal(skip_key(base, next), key) ? next : path[0];
}

bool dead_range_find(const struct memtable *memtable, const struct mem_tree *tree, struct slice key,
                     uint64_t commit, struct dead_range *range)
{
    uint32_t node = floor_of(memtable, tree, key);
    if (node == 0)
        return false;
    *range = (struct dead_range){ skip_key(memtable->mapping.bytes, node), high_of(memtable, node) };
    return end_of(memtable, node)->commit <= commit && slice_compare(key, range->high) < 0;
}

/* Gives the offset of an end that has this key: `old` if that is large enough, or 0 if there is no room. */
static uint32_t set_end(struct memtable *memtable, uint32_t old, struct slice high, uint64_t commit)
{
    struct range_end *end = memtable_at(memtable, old);
    uint32_t offset = old;
    if (end == NULL || end->capacity < high.length) {
        end = memtable_at(memtable,
                          offset = memtable_allocate(memtable, sizeof *end + high.length + SPARE_BYTES));
        if (end == NULL)
            return 0;
        end->capacity = (uint32_t)high.length + SPARE_BYTES;
    }
    end->commit = commit;
    end->length = (uint32_t)high.length;
    memmove(end->high, high.data, high.length);
    return offset;
}

static bool move_end(struct memtable *memtable, uint32_t node, struct slice high, uint64_t commit)
{
    struct skip_node *range = skip_node_at(memtable->mapping.bytes, node);
    uint32_t end = set_end(memtable, range->value, high, commit);
    if (end != 0)
        range->value = end;
    return end != 0;
}

static uint32_t insert(struct memtable *memtable, struct mem_tree *tree, struct dead_range range,
                       uint64_t commit)
{
    uint32_t end = set_end(memtable, 0, range.high, commit);
    uint32_t node =
        end == 0 ? 0 : memtable_allocate(memtable, skip_node_size(&tree->dead_ranges, range.low.length));
    if (node != 0) {
        uint32_t path[LIST_LEVELS];
        skip_search(memtable->mapping.bytes, &tree->dead_ranges, range.low, path);
        skip_insert(memtable->mapping.bytes, &tree->dead_ranges, path, node, range.low, end);
    }
    return node;
}

static void remove_range(struct memtable *memtable, struct mem_tree *tree, uint32_t node)
{
    char *base = memtable->mapping.bytes;
    uint32_t path[LIST_LEVELS];
    skip_search(base, &tree->dead_ranges, skip_key(base, node), path);
    skip_remove(base, &tree->dead_ranges, path);
}

static void extend(struct memtable *memtable, uint32_t node, struct slice high, uint64_t commit)
{
    if (slice_compare(high, high_of(memtable, node)) > 0)
        (void)move_end(memtable, node, high, commit);
}

void dead_range_add(struct memtable *memtable, struct mem_tree *tree, struct dead_range range,
                    uint64_t commit)
{
    char *base = memtable->mapping.bytes;
    uint32_t node = floor_of(memtable, tree, range.low);
    if (node != 0 && slice_compare(high_of(memtable, node), range.low) >= 0)
        extend(memtable, node, range.high, commit);
    else if ((node = insert(memtable, tree, range, commit)) == 0)
        return;
    for (uint32_t next; (next = skip_node_at(base, node)->next[0]) != 0 &&
                        slice_compare(skip_key(base, next), high_of(memtable, node)) <= 0;) {
        remove_range(memtable, tree, next);
        extend(memtable, node, high_of(memtable, next), commit);
    }
}

void dead_range_revive(struct memtable *memtable, struct mem_tree *tree, struct slice key)
{
    uint32_t node = floor_of(memtable, tree, key);
    if (node == 0 || slice_compare(key, high_of(memtable, node)) >= 0)
        return;
    char after[LONGEST_KEY + 1];
    *(char *)mempcpy(after, key.data, key.length) = 0;
    struct dead_range rest = { slice_of(after, key.length + 1), high_of(memtable, node) };
    uint64_t commit = end_of(memtable, node)->commit;
    if (slice_compare(rest.low, rest.high) < 0)
        (void)insert(memtable, tree, rest, commit);
    if (slice_equal(skip_key(memtable->mapping.bytes, node), key) || !move_end(memtable, node, key, commit))
        remove_range(memtable, tree, node);
}
