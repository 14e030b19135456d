/* A write set: entries for trees, in key order, not yet in the store. It moves to a temporary file when it
 * outgrows its share of the memory budget.
 *
 * It only grows. Each entry carries its step, and a key keeps its older entries, so a reader can see the set
 * as it was before any step. Undoing steps just marks them void. No key of a tree is a prefix of another. */
#ifndef TXN_WRITESET_WRITE_SET_H
#define TXN_WRITESET_WRITE_SET_H

#include "base/arena.h"
#include "base/budget.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/deleted_ranges.h"

struct budget;
struct diag;

#define ALL_STEPS UINT64_MAX

/* With a table's id, and the second too for LOG_CHANGES, names the tree of entries that a restore adds to a
 * log. */
#define WRITE_TREE_OF_LOG (UINT64_C(1) << 63)
#define WRITE_TREE_OF_CHANGES (UINT64_C(1) << 61)

static inline uint64_t write_tree_of_log(uint64_t table, enum log_kind kind)
{
    return table | WRITE_TREE_OF_LOG | (kind == LOG_CHANGES ? WRITE_TREE_OF_CHANGES : 0);
}

/* Likewise, the tree that records changes of its table key; see mvcc/key_moves.h. */
#define WRITE_TREE_OF_MOVES (UINT64_C(1) << 62)

enum write_flag {
    WRITE_DELETES = 1,
    WRITE_REPLACES = 2,    /* the store has a row under this key */
    WRITE_IS_QUIET = 4,    /* not to be published */
    WRITE_IS_RESTORED = 8, /* an entry of a log */
};

struct write_entry {
    struct slice key;
    struct slice value; /* as stored, less the commit number */
    uint64_t step;
    uint64_t order; /* of the row's first write in the transaction */
    unsigned flags;
};

enum {
    SKIP_LEVELS = 12
};

/* The first bytes of the greatest of some keys, by which most keys above them all are known for that. Zeroed,
 * it is of no keys. */
struct key_ceiling {
    char bytes[31];
    unsigned char length;
};

static inline bool key_is_above(const struct key_ceiling *ceiling, struct slice key)
{
    struct slice start = slice_of(ceiling->bytes, ceiling->length);
    return slice_compare(key, start) > 0 &&
           (start.length < sizeof ceiling->bytes || !slice_starts_with(key, start));
}

static inline void key_ceiling_set(struct key_ceiling *ceiling, struct slice greatest)
{
    ceiling->length =
        (unsigned char)(greatest.length < sizeof ceiling->bytes ? greatest.length : sizeof ceiling->bytes);
    if (greatest.length > 0)
        memcpy(ceiling->bytes, greatest.data, ceiling->length);
}

struct write_node;

struct write_tree {
    uint64_t tree;
    uint64_t table;
    bool ends_in_syskey;
    bool is_only_syskey; /* so commits add keys only at its end */
    uint64_t deletes;
    struct deleted_ranges deleted;
    uint64_t deleted_step; /* the last whose entries those ranges depend on */
    uint64_t last_step;
    int64_t added_rows; /* roughly, for estimates */
    struct write_tree *next;

    /* What its commit does; `added_rows` is then exact. */
    uint64_t replaced;
    uint64_t published;
    uint64_t vacated;
    uint64_t changed; /* rows that it publishes or deletes */
    bool is_logged[LOG_KIND_COUNT];
    struct log_size logged[LOG_KIND_COUNT];

    struct key_ceiling stored; /* of the committed tree, as of `stored_commit`; see unique.c */
    uint64_t stored_commit;
    bool knows_stored;
    struct key_ceiling spilled; /* of its entries in the temporary file */

    struct write_node *first[SKIP_LEVELS];
    struct write_node *last[SKIP_LEVELS];
};

/* 0 unless the key ends in a provisional one. */
static inline uint64_t write_tree_new_syskey(const struct write_tree *tree, struct slice key)
{
    uint64_t syskey = tree->ends_in_syskey ? get_u64(key.data + key.length - SYSKEY_SIZE) : 0;
    return syskey >= (uint64_t)PROVISIONAL_SYSKEY ? syskey : 0;
}

struct step_range;
struct scratch;

struct write_set {
    int references;
    struct write_tree *trees;
    uint64_t last_step; /* 0 while it is empty */
    uint64_t last_order;
    uint64_t syskey_shift; /* once it has committed: what its provisional SYSKEYs are too large by; else 0 */

    struct diag *diag;
    struct budget *budget;
    size_t held;
    struct arena tree_memory; /* the trees and the void steps */
    struct arena node_memory;
    uint64_t random;
    struct step_range *void_steps;
    size_t void_count;
    struct scratch *scratch;
    struct buffer scratch_key;
    struct buffer scratch_value;
    struct buffer bound;

    /* Where the last search ended, so that reading on from there needs none. */
    const struct write_tree *current_tree;
    const struct write_node *current_node;
    struct write_entry current;
};

struct write_set *write_set_create(struct diag *diag, struct budget *budget);
void write_set_release(struct write_set *set);

/* Empties a set that nobody else refers to. */
void write_set_clear(struct write_set *set);

/* NULL if nothing was written to the tree. `set` may be NULL. */
struct write_tree *write_set_tree(const struct write_set *set, uint64_t tree);
struct write_tree *write_set_add_tree(struct write_set *set, uint64_t tree);

/* Steps never go down. Replaces an entry of the same key and step. The bytes must not lie in the set. */
int write_set_put(struct write_set *set, struct write_tree *tree, const struct write_entry *entry);

/* Makes this step and the later ones so far void. The next entry must be of a later step still. */
int write_set_undo(struct write_set *set, uint64_t step);

/* Whether every key of the tree is known to be below this one. Cheap, and true of keys that come in order. */
bool write_set_ends_before(const struct write_set *set, const struct write_tree *tree, struct slice key);

enum write_search {
    FIND_EQUAL,
    FIND_AT_OR_AFTER,
    FIND_AFTER,
    FIND_BEFORE /* an empty key is above all */
};

/* Finds the newest entry from before `step` of the nearest key that has one; it may be one that deletes.
 * STATUS_END if there is none. The entry is valid until the next call on the set, and may be passed to it. */
int write_set_find(struct write_set *set, const struct write_tree *tree, enum write_search search,
                   struct slice key, uint64_t step, struct write_entry *entry);

typedef int write_entry_fn(void *context, const struct write_entry *entry);

/* Visits the newest entry of each key, in order. `tree` may be NULL. The visitor must not use the set. */
int write_set_each(struct write_set *set, const struct write_tree *tree, write_entry_fn *visit,
                   void *context);

#endif
