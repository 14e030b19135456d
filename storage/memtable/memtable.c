/* Growing a memtable's file, and adding and finding entries. */
#include "storage/memtable/memtable.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
#include "storage/region/latch.h"

enum {
    ALIGNMENT = 8,
    LARGEST_MEMTABLE = 1024 * 1024 * 1024,
    LEAST_GROWTH = 64 * 1024,
    LARGEST_GROWTH = 2 * 1024 * 1024,
    SPARE_BYTES = 16 * 1024, /* for dead ranges */
    ENTRY_OVERHEAD = sizeof(struct mem_tree) + sizeof(struct mem_run) + sizeof(struct skip_node) +
                     LIST_LEVELS * sizeof(uint32_t) + VARINT_MAX_SIZE + 3 * (size_t)ALIGNMENT,
    MOST_SAMPLES = 1024,
};

int memtable_open(struct memtable *memtable, struct diag *diag)
{
    if (memtable->mapping.fd < 0)
        memtable->mapping.fd = directory_create(memtable->directory, memtable->name.text, O_RDWR);
    return directory_check(memtable->directory, diag, memtable->mapping.fd < 0 ? errno : 0, "open",
                           memtable->name.text);
}

int memtable_map_more(struct memtable *memtable, struct diag *diag)
{
    TRY(memtable_open(memtable, diag));
    return directory_check(memtable->directory, diag,
                           mapping_cover(&memtable->mapping, memtable->state->allocated), "map",
                           memtable->name.text);
}

void memtable_clear(struct memtable *memtable, size_t kept)
{
    struct memtable_state *state = memtable->state;
    memset(state->buckets, 0, sizeof state->buckets);
    state->has_runs = false;
    state->uncounted = 0;
    state->used = 0;
    if (state->allocated > kept) {
        state->allocated = (uint32_t)kept;
        order_stores();
        (void)!ftruncate(memtable->mapping.fd, (off_t)kept);
    }
}

int memtable_reserve(struct memtable *memtable, struct diag *diag, size_t count, size_t size)
{
    struct memtable_state *state = memtable->state;
    memtable->promised = count * ENTRY_OVERHEAD + size;
    size_t needed = state->used + memtable->promised + SPARE_BYTES;
    if (needed <= state->allocated)
        return STATUS_OK;
    if (needed > LARGEST_MEMTABLE)
        return diag_error(diag, ERR_LIMIT,
                          "The memtable of %s is full, because merging it has failed or stopped.",
                          memtable->directory->path);
    TRY(memtable_open(memtable, diag));
    size_t wanted = needed + (needed < LARGEST_GROWTH ? needed + LEAST_GROWTH : LARGEST_GROWTH);
    int error = file_allocate(memtable->mapping.fd, state->allocated, wanted - state->allocated);
    if (error != 0)
        error = file_allocate(memtable->mapping.fd, state->allocated, (wanted = needed) - state->allocated);
    TRY(directory_check(memtable->directory, diag, error, "extend", memtable->name.text));
    state->allocated = (uint32_t)wanted;
    return memtable_map(memtable, diag);
}

/* Offset 0 is never given, since it means none. */
static uint32_t take(struct memtable *memtable, size_t size)
{
    uint32_t offset = atomic_load_explicit(&memtable->state->used, memory_order_relaxed);
    offset += offset == 0 ? ALIGNMENT : 0;
    uint32_t used = offset + (uint32_t)((size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    atomic_store_explicit(&memtable->state->used, used, memory_order_relaxed);
    order_stores();
    return offset;
}

uint32_t memtable_allocate(struct memtable *memtable, size_t size)
{
    const struct memtable_state *state = memtable->state;
    size_t needed = state->used + memtable->promised + size + 2 * (size_t)ALIGNMENT;
    return needed <= state->allocated && needed <= memtable->mapping.size ? take(memtable, size) : 0;
}

static struct mem_tree *link_tree(struct memtable *memtable, uint32_t offset, uint64_t id)
{
    uint32_t *bucket = &memtable->state->buckets[id % MEMTABLE_BUCKETS];
    struct mem_tree *tree = (struct mem_tree *)(memtable->mapping.bytes + offset);
    *tree = (struct mem_tree){ .id = id, .next = *bucket };
    order_stores();
    *bucket = offset;
    return tree;
}

struct mem_tree *memtable_make_tree(struct memtable *memtable, uint64_t id)
{
    struct mem_tree *tree = memtable_tree(memtable, id);
    uint32_t offset = tree == NULL ? memtable_allocate(memtable, sizeof *tree) : 0;
    return offset == 0 ? tree : link_tree(memtable, offset, id);
}

struct mem_tree *memtable_next_tree(const struct memtable *memtable, const struct mem_tree *tree)
{
    uint32_t next = tree == NULL ? 0 : tree->next;
    for (size_t bucket = tree == NULL ? 0 : tree->id % MEMTABLE_BUCKETS + 1;
         next == 0 && bucket < MEMTABLE_BUCKETS; bucket++)
        next = memtable->state->buckets[bucket];
    return memtable_at(memtable, next);
}

/* A consumer asks for the row that it asked for last, or for the next. */
static bool find_by_hint(char *base, struct mem_tree *tree, struct slice key, uint32_t *node)
{
    int order = tree->hint == 0 ? 1 : slice_compare(skip_key(base, tree->hint), key);
    *node = order < 0 ? skip_node_at(base, tree->hint)->next[0] : tree->hint;
    return order == 0 || (order < 0 && (*node == 0 || slice_compare(skip_key(base, *node), key) >= 0));
}

uint32_t memtable_seek(const struct memtable *memtable, struct mem_tree *tree, struct slice key)
{
    char *base = memtable->mapping.bytes;
    uint32_t node;
    if (!find_by_hint(base, tree, key, &node)) {
        uint32_t path[LIST_LEVELS];
        skip_search(base, &tree->entries, key, path);
        node = skip_next(base, &tree->entries, path[0]);
    }
    if (node != 0)
        tree->hint = node;
    return node;
}

static uint32_t add_version(struct memtable *memtable, const struct batch_entry *entry,
                            const struct relocation *relocation, uint32_t older)
{
    bool deletes = entry->flags & ENTRY_DELETES;
    uint32_t offset =
        take(memtable, sizeof(struct mem_version) + (deletes ? 0 : VARINT_MAX_SIZE + entry->value.length));
    struct mem_version *version = (struct mem_version *)(memtable->mapping.bytes + offset);
    version->commit = relocation->commit;
    version->older = older;
    version->length = deletes ? TOMBSTONE : (uint32_t)entry_final_value(entry, relocation, version->bytes);
    order_stores();
    return offset;
}

static void add_entry(struct memtable *memtable, struct mem_tree *tree, const struct batch_entry *entry,
                      const struct relocation *relocation)
{
    char *base = memtable->mapping.bytes;
    char room[LONGEST_KEY];
    struct slice key = entry_final_key(entry, relocation, room);
    if ((entry->flags & ENTRY_DELETES) == 0 && tree->dead_ranges.first[0] != 0)
        dead_range_revive(memtable, tree, key);
    uint32_t node;
    if (!find_by_hint(base, tree, key, &node) || node == 0 || !slice_equal(skip_key(base, node), key)) {
        uint32_t path[LIST_LEVELS];
        skip_search(base, &tree->entries, key, path);
        node = skip_next(base, &tree->entries, path[0]);
        if (node == 0 || !slice_equal(skip_key(base, node), key)) {
            node = take(memtable, skip_node_size(&tree->entries, key.length));
            skip_insert(base, &tree->entries, path, node, key, add_version(memtable, entry, relocation, 0));
            return;
        }
    }
    struct skip_node *found = skip_node_at(base, node);
    found->value = add_version(memtable, entry, relocation, found->value);
    tree->hint = node;
}

static void add_run(struct memtable *memtable, struct mem_tree *tree, const struct batch_entry *entry,
                    const struct relocation *relocation)
{
    uint32_t offset = take(memtable, sizeof(struct mem_run));
    struct mem_run *run = (struct mem_run *)(memtable->mapping.bytes + offset);
    *run = (struct mem_run){ .older = tree->runs, .relocation = *relocation };
    memcpy(&run->place, entry->value.data, sizeof run->place);
    tree->dead_ranges = (struct skip_list){ 0 };
    memtable->state->has_runs = true;
    order_stores();
    tree->runs = offset;
}

void memtable_add(struct memtable *memtable, struct slice entries, const struct relocation *relocation)
{
    struct batch_entry entry = { 0 };
    struct mem_tree *tree = NULL;
    while (entry_decode(&entries, &entry)) {
        if (tree == NULL || tree->id != entry.tree) {
            tree = memtable_tree(memtable, entry.tree);
            if (tree == NULL)
                tree = link_tree(memtable, take(memtable, sizeof *tree), entry.tree);
            tree->owner = entry.owner;
            tree->last_commit = relocation->commit;
        }
        tree->bytes += (uint32_t)(entry.key.length + entry.value.length);
        if (entry.flags & ENTRY_NAMES_RUN)
            add_run(memtable, tree, &entry, relocation);
        else
            add_entry(memtable, tree, &entry, relocation);
        crash_point("commit.applying");
    }
    memtable->promised = 0;
}

void memtable_repair(struct memtable *memtable)
{
    for (struct mem_tree *tree = NULL; (tree = memtable_next_tree(memtable, tree)) != NULL;) {
        skip_repair(memtable->mapping.bytes, &tree->entries);
        tree->dead_ranges = (struct skip_list){ 0 };
    }
}

/* The nodes of one level are a sample of all. */
void memtable_estimate(const struct memtable *memtable, const struct mem_tree *tree, struct slice key,
                       double *before, double *all)
{
    char *base = memtable->mapping.bytes;
    int level = 0;
    while (tree->entries.count >> (2 * level) > MOST_SAMPLES)
        level++;
    double weight = 1U << (2 * level);
    for (uint32_t node = tree->entries.first[level]; node != 0;
         node = skip_node_at(base, node)->next[level]) {
        if (memtable_version(memtable, node, UINT64_MAX)->length == TOMBSTONE)
            continue;
        *all += weight;
        *before += slice_compare(skip_key(base, node), key) < 0 ? weight : 0;
    }
}
