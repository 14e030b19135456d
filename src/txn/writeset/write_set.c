/* Storing and finding the entries of a write set. A write set is a skip list for each tree, ordered by key
 * and then newest first. Once spilled, it is one scratch tree in the same order:
 *
 *     tree (8), key, inverted step (8) -> flags (1), order (8), value */
#include "txn/writeset/write_set.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/budget.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "storage/bdb/scratch.h"
#include "storage/tree.h"
#include "txn/table/layout.h"

enum {
    ID_SIZE = 8,
    BUDGET_SHARE = 2,              /* a write set leaves half of the budget to sorts and hash tables */
    CACHE_SHARE = 8,               /* of the budget, for its scratch tree */
    ALWAYS_IN_MEMORY = 256 * 1024, /* less than this is not worth a file */
    LARGEST_CACHE = 1024 * 1024 * 1024,
};

struct write_node {
    uint64_t step;
    uint64_t order;
    uint32_t key_length;
    uint32_t value_length;
    uint8_t flags;
    uint8_t levels;
    struct write_node *next[]; /* then the key and the value */
};

struct step_range {
    uint64_t first;
    uint64_t last;
};

struct write_set *write_set_create(struct diag *diag, struct budget *budget)
{
    struct write_set *set = malloc(sizeof *set);
    if (set != NULL)
        *set = (struct write_set){ .references = 1, .diag = diag, .budget = budget };
    return set;
}

void write_set_clear(struct write_set *set)
{
    for (struct write_tree *tree = set->trees; tree != NULL; tree = tree->next) {
        if (tree->deleted.ranges.data != NULL)
            deleted_ranges_clear(&tree->deleted);
    }
    scratch_close(set->scratch);
    set->scratch = NULL;
    arena_reset(&set->tree_memory);
    arena_reset(&set->node_memory);
    budget_hold(set->budget, &set->held, 0);
    set->trees = NULL;
    set->last_step = 0;
    set->last_order = 0;
    set->syskey_shift = 0;
    set->void_steps = NULL;
    set->void_count = 0;
    set->current_tree = NULL;
}

void write_set_release(struct write_set *set)
{
    if (set == NULL || --set->references > 0)
        return;
    write_set_clear(set);
    arena_free(&set->tree_memory);
    arena_free(&set->node_memory);
    buffer_free(&set->scratch_key);
    buffer_free(&set->scratch_value);
    buffer_free(&set->bound);
    free(set);
}

struct write_tree *write_set_tree(const struct write_set *set, uint64_t tree)
{
    struct write_tree *found = set == NULL ? NULL : set->trees;
    while (found != NULL && found->tree != tree)
        found = found->next;
    return found;
}

struct write_tree *write_set_add_tree(struct write_set *set, uint64_t tree)
{
    struct write_tree *added = ARENA_NEW(&set->tree_memory, struct write_tree);
    if (added != NULL) {
        added->tree = tree;
        added->next = set->trees;
        set->trees = added;
    }
    return added;
}

/* ---- In memory ---- */

static struct slice node_key(const struct write_node *node)
{
    return slice_of(&node->next[node->levels], node->key_length);
}

static struct write_entry node_entry(const struct write_node *node)
{
    struct slice key = node_key(node);
    return (struct write_entry){ key, slice_of(key.data + key.length, node->value_length), node->step,
                                 node->order, node->flags };
}

/* Fills `path` with the last node of each level whose key is below `key`, or not above it if `passing`. NULL
 * stands for the head. */
static void descend(const struct write_tree *tree, struct slice key, bool passing,
                    struct write_node *path[SKIP_LEVELS])
{
    int limit = passing ? 1 : 0;
    if (tree->last[0] == NULL || slice_compare(node_key(tree->last[0]), key) < limit) {
        memcpy(path, tree->last, sizeof tree->last);
        return;
    }
    struct write_node *node = NULL;
    for (int level = SKIP_LEVELS - 1; level >= 0; level--) {
        struct write_node *next = node == NULL ? tree->first[level] : node->next[level];
        for (; next != NULL && slice_compare(node_key(next), key) < limit; next = next->next[level])
            node = next;
        path[level] = node;
    }
}

/* Each level has a quarter of the nodes of the one below. */
static int random_levels(struct write_set *set)
{
    uint64_t bits = hash_mix(++set->random * 0x9E3779B97F4A7C15U, 0xD1B54A32D192ED03U);
    return 1 + __builtin_ctzll(bits | UINT64_C(1) << (2 * (SKIP_LEVELS - 1))) / 2;
}

static int put_in_memory(struct write_set *set, struct write_tree *tree, const struct write_entry *entry)
{
    int levels = random_levels(set);
    size_t header = sizeof(struct write_node) + (size_t)levels * sizeof(struct write_node *);
    struct write_node *node =
        arena_alloc(&set->node_memory, header + entry->key.length + entry->value.length);
    TRY_ALLOC(node);
    *node = (struct write_node){
        entry->step,           entry->order,   (uint32_t)entry->key.length, (uint32_t)entry->value.length,
        (uint8_t)entry->flags, (uint8_t)levels
    };
    slice_copy(slice_copy((char *)node + header, entry->key), entry->value);

    struct write_node *path[SKIP_LEVELS];
    bool is_last = tree->last[0] == NULL || slice_compare(node_key(tree->last[0]), entry->key) < 0;
    if (!is_last)
        descend(tree, entry->key, false, path);
    for (int level = 0; level < levels; level++) {
        struct write_node *before = is_last ? tree->last[level] : path[level];
        struct write_node **next = before == NULL ? &tree->first[level] : &before->next[level];
        node->next[level] = *next;
        *next = node;
        if (node->next[level] == NULL)
            tree->last[level] = node;
    }
    return STATUS_OK;
}

static int arrive_at_node(struct write_set *set, const struct write_tree *tree, const struct write_node *node)
{
    set->current_tree = node == NULL ? NULL : tree;
    set->current_node = node;
    if (node == NULL)
        return STATUS_END;
    set->current = node_entry(node);
    return STATUS_OK;
}

static int seek_in_memory(struct write_set *set, const struct write_tree *tree, enum write_search search,
                          struct slice key)
{
    if (key.length == 0)
        return arrive_at_node(set, tree, search == FIND_BEFORE ? tree->last[0] : tree->first[0]);
    struct write_node *path[SKIP_LEVELS];
    descend(tree, key, search == FIND_AFTER, path);
    if (search == FIND_BEFORE)
        return arrive_at_node(set, tree, path[0]);
    return arrive_at_node(set, tree, path[0] == NULL ? tree->first[0] : path[0]->next[0]);
}

/* ---- Spilled ---- */

static int make_scratch_key(struct write_set *set, const struct write_tree *tree, struct slice key)
{
    set->scratch_key.length = 0;
    TRY(buffer_append_u64(&set->scratch_key, tree->tree));
    return buffer_append_slice(&set->scratch_key, key);
}

static int put_in_scratch(struct write_set *set, struct scratch *scratch, struct write_tree *tree,
                          const struct write_entry *entry)
{
    if (key_is_above(&tree->spilled, entry->key))
        key_ceiling_set(&tree->spilled, entry->key);
    TRY(make_scratch_key(set, tree, entry->key));
    TRY(buffer_append_u64(&set->scratch_key, ~entry->step));
    set->scratch_value.length = 0;
    TRY(buffer_append_byte(&set->scratch_value, (char)entry->flags));
    TRY(buffer_append_u64(&set->scratch_value, entry->order));
    TRY(buffer_append_slice(&set->scratch_value, entry->value));
    return scratch_put(scratch, buffer_slice(&set->scratch_key), buffer_slice(&set->scratch_value));
}

static int arrive_in_scratch(struct write_set *set, const struct write_tree *tree, int status,
                             const struct tree_entry *found)
{
    set->current_tree = NULL;
    TRY(status);
    if (get_u64(found->key.data) != tree->tree)
        return STATUS_END;
    set->current_tree = tree;
    set->current = (struct write_entry){
        .key = slice_of(found->key.data + ID_SIZE, found->key.length - ID_SIZE - ID_SIZE),
        .value = slice_from(found->value, 1 + ID_SIZE),
        .step = ~get_u64(found->key.data + found->key.length - ID_SIZE),
        .order = get_u64(found->value.data + 1),
        .flags = (unsigned char)found->value.data[0],
    };
    return STATUS_OK;
}

static int seek_in_scratch(struct write_set *set, const struct write_tree *tree, enum write_search search,
                           struct slice key)
{
    TRY(make_scratch_key(set, tree, key));
    if (search == FIND_AFTER || (search == FIND_BEFORE && key.length == 0))
        key_past_prefix(&set->scratch_key);
    struct tree_entry found;
    int status = search == FIND_BEFORE
                     ? scratch_seek_before(set->scratch, buffer_slice(&set->scratch_key), &found)
                     : scratch_seek(set->scratch, buffer_slice(&set->scratch_key), &found);
    return arrive_in_scratch(set, tree, status, &found);
}

static int copy_to_scratch(struct write_set *set, struct scratch *scratch)
{
    for (struct write_tree *tree = set->trees; tree != NULL; tree = tree->next) {
        struct write_entry previous = { 0 };
        for (const struct write_node *node = tree->first[0]; node != NULL; node = node->next[0]) {
            struct write_entry entry = node_entry(node);
            if (entry.step != previous.step || !slice_equal(entry.key, previous.key))
                TRY(put_in_scratch(set, scratch, tree, &entry));
            previous = entry;
        }
    }
    return STATUS_OK;
}

static int spill(struct write_set *set)
{
    size_t cache = set->budget->limit / CACHE_SHARE;
    if (cache > LARGEST_CACHE)
        cache = LARGEST_CACHE;
    struct scratch *scratch;
    TRY(scratch_open(set->diag, set->budget, cache, &scratch));
    int status = copy_to_scratch(set, scratch);
    if (status != STATUS_OK) {
        scratch_close(scratch);
        return status;
    }
    set->scratch = scratch;
    arena_free(&set->node_memory);
    budget_hold(set->budget, &set->held, cache);
    return STATUS_OK;
}

/* ---- Either way ---- */

static bool must_spill(struct write_set *set)
{
    size_t size = set->node_memory.size;
    bool fits = budget_hold(set->budget, &set->held, size) && size <= set->budget->limit / BUDGET_SHARE;
    return !fits && size > ALWAYS_IN_MEMORY;
}

int write_set_put(struct write_set *set, struct write_tree *tree, const struct write_entry *entry)
{
    set->current_tree = NULL;
    if (set->scratch == NULL && must_spill(set))
        TRY(spill(set));
    if (entry->flags & WRITE_DELETES)
        tree->deletes++;
    else if (tree->deleted.ranges.length > 0)
        deleted_ranges_revive(&tree->deleted, entry->key);
    tree->last_step = entry->step;
    set->last_step = entry->step;
    return set->scratch == NULL ? put_in_memory(set, tree, entry)
                                : put_in_scratch(set, set->scratch, tree, entry);
}

int write_set_undo(struct write_set *set, uint64_t step)
{
    if (set->last_step < step)
        return STATUS_OK;
    for (struct write_tree *tree = set->trees; tree != NULL; tree = tree->next) {
        if (tree->deleted_step >= step)
            deleted_ranges_clear(&tree->deleted);
    }
    size_t kept = set->void_count;
    while (kept > 0 && set->void_steps[kept - 1].first >= step)
        kept--;
    if (kept == set->void_count) {
        struct step_range *ranges = arena_grow(&set->tree_memory, set->void_steps, kept, sizeof *ranges);
        TRY_ALLOC(ranges);
        set->void_steps = ranges;
    }
    set->void_steps[kept] = (struct step_range){ step, set->last_step };
    set->void_count = kept + 1;
    return STATUS_OK;
}

static bool is_void(const struct write_set *set, uint64_t step)
{
    size_t low = 0;
    size_t high = set->void_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->void_steps[middle].last < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->void_count && set->void_steps[low].first <= step;
}

static int seek(struct write_set *set, const struct write_tree *tree, enum write_search search,
                struct slice key)
{
    return set->scratch == NULL ? seek_in_memory(set, tree, search, key)
                                : seek_in_scratch(set, tree, search, key);
}

static int advance(struct write_set *set, const struct write_tree *tree)
{
    if (set->scratch == NULL)
        return arrive_at_node(set, tree, set->current_node->next[0]);
    struct tree_entry found;
    return arrive_in_scratch(set, tree, scratch_next(set->scratch, &found), &found);
}

static int seek_after(struct write_set *set, const struct write_tree *tree, struct slice key)
{
    if (set->current_tree == tree && slice_equal(set->current.key, key)) {
        TRY(advance(set, tree));
        if (!slice_equal(set->current.key, key))
            return STATUS_OK;
    }
    return seek(set, tree, FIND_AFTER, key);
}

static int find_forward(struct write_set *set, const struct write_tree *tree, enum write_search search,
                        struct slice key, uint64_t step)
{
    TRY(search == FIND_AFTER ? seek_after(set, tree, key) : seek(set, tree, FIND_AT_OR_AFTER, key));
    for (;;) {
        if (search == FIND_EQUAL && !slice_equal(set->current.key, key))
            return STATUS_END;
        if (set->current.step < step && !is_void(set, set->current.step))
            return STATUS_OK;
        TRY(advance(set, tree));
    }
}

/* Going backward arrives at a key's oldest entry, so each key is then searched for from its newest. */
static int find_backward(struct write_set *set, const struct write_tree *tree, uint64_t step)
{
    int status = STATUS_END;
    while (status == STATUS_END) {
        TRY(seek(set, tree, FIND_BEFORE, buffer_slice(&set->bound)));
        TRY(buffer_set(&set->bound, set->current.key));
        status = find_forward(set, tree, FIND_EQUAL, buffer_slice(&set->bound), step);
    }
    return status;
}

/* Whether every key is known to be below this one, or not above it if `passing`. */
static inline bool ends_by(const struct write_set *set, const struct write_tree *tree, struct slice key,
                           bool passing)
{
    if (set->scratch != NULL)
        return key_is_above(&tree->spilled, key);
    return tree->last[0] == NULL || slice_compare(node_key(tree->last[0]), key) < (int)passing;
}

bool write_set_ends_before(const struct write_set *set, const struct write_tree *tree, struct slice key)
{
    return ends_by(set, tree, key, false);
}

int write_set_each(struct write_set *set, const struct write_tree *tree, write_entry_fn *visit, void *context)
{
    struct write_entry entry = { 0 };
    if (tree != NULL && set->scratch == NULL) {
        for (const struct write_node *node = tree->first[0]; node != NULL; node = node->next[0]) {
            if (slice_equal(node_key(node), entry.key) || is_void(set, node->step))
                continue;
            entry = node_entry(node);
            TRY(visit(context, &entry));
        }
        return STATUS_OK;
    }
    for (enum write_search search = FIND_AT_OR_AFTER;; search = FIND_AFTER) {
        int status = write_set_find(set, tree, search, entry.key, ALL_STEPS, &entry);
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(visit(context, &entry));
    }
}

int write_set_find(struct write_set *set, const struct write_tree *tree, enum write_search search,
                   struct slice key, uint64_t step, struct write_entry *entry)
{
    if (tree == NULL || (search != FIND_BEFORE && ends_by(set, tree, key, search == FIND_AFTER)))
        return STATUS_END;
    TRY(buffer_set(&set->bound, key));
    TRY(search == FIND_BEFORE ? find_backward(set, tree, step)
                              : find_forward(set, tree, search, buffer_slice(&set->bound), step));
    *entry = set->current;
    return STATUS_OK;
}
