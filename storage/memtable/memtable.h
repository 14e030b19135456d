/* A memtable: the commits of one generation, sorted by tree and key, in a file that every process maps. Each
 * key has all the versions that the generation wrote, newest first, so it can be read as of any commit. A
 * delete is a version too, a tombstone.
 *
 * It only grows, and each addition counts from one store. It is written under the latch until it is frozen;
 * then the merge reads it without. */
#ifndef STORAGE_MEMTABLE_MEMTABLE_H
#define STORAGE_MEMTABLE_MEMTABLE_H

#include <stdatomic.h>

#include "storage/memtable/skip_list.h"
#include "storage/os/file.h"
#include "storage/wal/run.h"

#define MEMTABLE_PREFIX "memtable."
#define TOMBSTONE UINT32_MAX

enum {
    MEMTABLE_BUCKETS = 1024
};

/* In the region. A zeroed one is empty. */
struct memtable_state {
    _Atomic uint32_t used;
    uint32_t allocated; /* the file has disk space this far */
    atomic_bool has_runs;
    _Atomic uint32_t uncounted;         /* of `used`; see merge_note_growth */
    uint32_t buckets[MEMTABLE_BUCKETS]; /* of trees */
};

/* One process's. */
struct memtable {
    const struct directory *directory;
    struct file_name name;
    struct memtable_state *state;
    struct mapping mapping;
    size_t promised; /* room that the entries being added may still need */
};

struct mem_version {
    uint64_t commit;
    uint32_t older;
    uint32_t length; /* or TOMBSTONE */
    char bytes[];
};

struct mem_run {
    uint32_t older;
    struct run_place place;
    struct relocation relocation;
};

struct mem_tree {
    uint64_t id;
    uint64_t owner;
    uint64_t last_commit; /* 0 if it has only dead ranges */
    uint32_t next;        /* in its bucket */
    uint32_t bytes;       /* of the keys and values that have been added */
    uint32_t runs;
    uint32_t hint; /* a node near which the next search is likely to end */
    struct skip_list entries;
    struct skip_list dead_ranges;
};

static inline void *memtable_at(const struct memtable *memtable, uint32_t offset)
{
    return offset == 0 ? NULL : memtable->mapping.bytes + offset;
}

/* The calls that need its file open it themselves. */
int memtable_open(struct memtable *memtable, struct diag *diag);

/* Maps what others have added to the file. Anything that maps can move the memtable. */
int memtable_map_more(struct memtable *memtable, struct diag *diag);

static inline int memtable_map(struct memtable *memtable, struct diag *diag)
{
    return memtable->state->allocated <= memtable->mapping.size ? STATUS_OK
                                                                : memtable_map_more(memtable, diag);
}

/* Empties it, and gives back the disk space beyond `kept` bytes. */
void memtable_clear(struct memtable *memtable, size_t kept);

/* ---- Adding ---- */

/* Makes sure that this many entries, whose encoding has this size, can be added. ERR_LIMIT if it is full. */
int memtable_reserve(struct memtable *memtable, struct diag *diag, size_t count, size_t size);

/* Entries that can be decoded, and have been reserved for. Adding them again does no harm. */
void memtable_add(struct memtable *memtable, struct slice entries, const struct relocation *relocation);

/* Room that nobody has been promised, or 0. */
uint32_t memtable_allocate(struct memtable *memtable, size_t size);

/* After a writer has died. */
void memtable_repair(struct memtable *memtable);

/* ---- Reading ---- */

static inline struct mem_tree *memtable_tree(const struct memtable *memtable, uint64_t id)
{
    struct mem_tree *tree = memtable_at(memtable, memtable->state->buckets[id % MEMTABLE_BUCKETS]);
    while (tree != NULL && tree->id != id)
        tree = memtable_at(memtable, tree->next);
    return tree;
}

/* The same, made if it is not there. NULL if there is no room. */
struct mem_tree *memtable_make_tree(struct memtable *memtable, uint64_t id);

/* Each tree in turn, in no order, starting from NULL. */
struct mem_tree *memtable_next_tree(const struct memtable *memtable, const struct mem_tree *tree);

/* The first node at or after the key, or 0. It moves the hint, so it needs the latch. */
uint32_t memtable_seek(const struct memtable *memtable, struct mem_tree *tree, struct slice key);

/* A node's newest version that is no later than this commit, or NULL. */
static inline const struct mem_version *memtable_version(const struct memtable *memtable, uint32_t node,
                                                         uint64_t commit)
{
    const struct mem_version *version =
        memtable_at(memtable, skip_node_at(memtable->mapping.bytes, node)->value);
    while (version != NULL && version->commit > commit)
        version = memtable_at(memtable, version->older);
    return version;
}

/* About how many live entries it has, and how many of them lie before the key. */
void memtable_estimate(const struct memtable *memtable, const struct mem_tree *tree, struct slice key,
                       double *before, double *all);

/* ---- dead_range.c ----
 *
 * A dead range is a stretch of keys, low <= key < high, in which a reader has found nothing but tombstones.
 * Later readers jump over it, so a queue's head is found at once however many rows have been taken. */

struct dead_range {
    struct slice low;
    struct slice high;
};

/* Finds the range that has this key in it, if that was dead already at this commit. */
bool dead_range_find(const struct memtable *memtable, const struct mem_tree *tree, struct slice key,
                     uint64_t commit, struct dead_range *range);

/* Records a range that has been dead since this commit, if there is room. */
void dead_range_add(struct memtable *memtable, struct mem_tree *tree, struct dead_range range,
                    uint64_t commit);

/* The key is alive again. */
void dead_range_revive(struct memtable *memtable, struct mem_tree *tree, struct slice key);

#endif
