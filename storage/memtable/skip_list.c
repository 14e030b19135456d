/* Searching and changing a skip list. Each level has a quarter of the nodes of the one below. */
#include "storage/memtable/skip_list.h"

#include "storage/region/latch.h"

static uint32_t *links_of(char *base, const struct skip_list *list, uint32_t offset)
{
    return offset == 0 ? (uint32_t *)list->first : skip_node_at(base, offset)->next;
}

void skip_search(char *base, const struct skip_list *list, struct slice key, uint32_t path[LIST_LEVELS])
{
    if (list->last[0] == 0 || slice_compare(skip_key(base, list->last[0]), key) < 0) {
        memcpy(path, list->last, sizeof list->last);
        return;
    }
    uint32_t node = 0;
    uint32_t above = 0; /* is known not to be below the key */
    for (int level = LIST_LEVELS - 1; level >= 0; level--) {
        uint32_t next = links_of(base, list, node)[level];
        for (; next != above && next != 0 && slice_compare(skip_key(base, next), key) < 0;
             next = skip_node_at(base, next)->next[level])
            node = next;
        above = next;
        path[level] = node;
    }
}

/* Multiples of the golden ratio are evenly spread, so the levels are too, in keys that come in order. */
static int next_levels(const struct skip_list *list)
{
    uint64_t bits = (list->count + UINT64_C(1)) * 0x9E3779B97F4A7C15U;
    return 1 + __builtin_clzll(bits | UINT64_C(1) << (63 - 2 * (LIST_LEVELS - 1))) / 2;
}

size_t skip_node_size(const struct skip_list *list, size_t key_length)
{
    return sizeof(struct skip_node) + (size_t)next_levels(list) * sizeof(uint32_t) + key_length;
}

void skip_insert(char *base, struct skip_list *list, const uint32_t path[LIST_LEVELS], uint32_t offset,
                 struct slice key, uint32_t value)
{
    struct skip_node *node = skip_node_at(base, offset);
    int levels = next_levels(list);
    *node = (struct skip_node){ value, (uint16_t)key.length, (uint16_t)levels };
    slice_copy((char *)&node->next[levels], key);
    for (int level = 0; level < levels; level++) {
        uint32_t *link = &links_of(base, list, path[level])[level];
        node->next[level] = *link;
        order_stores();
        *link = offset;
        if (node->next[level] == 0)
            list->last[level] = offset;
    }
    list->count++;
}

void skip_remove(char *base, struct skip_list *list, const uint32_t path[LIST_LEVELS])
{
    const struct skip_node *node = skip_node_at(base, skip_next(base, list, path[0]));
    for (int level = 0; level < node->levels; level++) {
        links_of(base, list, path[level])[level] = node->next[level];
        if (node->next[level] == 0)
            list->last[level] = path[level];
    }
}

void skip_repair(char *base, struct skip_list *list)
{
    for (int level = 0; level < LIST_LEVELS; level++) {
        for (uint32_t next; (next = links_of(base, list, list->last[level])[level]) != 0;)
            list->last[level] = next;
    }
}
