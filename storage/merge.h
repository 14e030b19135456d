/* The merge: moving a frozen memtable and its runs into the trees' files, and making that a checkpoint.
 *
 * It goes in short turns, by whoever has earned one by writing, under a latch of its own. The main latch is
 * taken only for moments, so nobody waits for a merge but those who outrun it. A turn that fails or dies is
 * made up for by beginning its phase again. */
#ifndef STORAGE_MERGE_H
#define STORAGE_MERGE_H

#include "storage/store.h"
#include "storage/wal/entry.h"

enum merge_phase {
    MERGE_IDLE,
    MERGE_STARTING,   /* throwing away the pending files of an earlier try */
    MERGE_FOLDING,    /* writing pending files; fold.c */
    MERGE_SYNCING,    /* syncing them */
    MERGE_PUBLISHING, /* writing the checkpoint, from which on readers see them */
    MERGE_INSTALLING, /* copying them into place */
    MERGE_CLEANING,   /* removing the log and the runs that are no longer needed */
};

/* In the region, guarded by its latch. */
struct merge_state {
    struct latch latch;
    _Atomic enum merge_phase phase;
    bool is_in_turn;

    /* Set when the memtable is frozen. */
    uint64_t generation;
    struct log_end end;
    uint64_t next[COUNTER_COUNT];
    uint64_t rewritten_tree;
    bool is_closing;
    uint32_t kept_offset; /* of the struct kept_range array, which is sorted and lies in the memtable */
    uint32_t kept_count;

    /* How far the phase has come. */
    uint64_t tree;
    bool is_pruned;
    int64_t offset;
    size_t key_length;
    char key[LONGEST_KEY];
};

/* A debt that only a checkpoint pays: that of a large commit, or of a DROP. */
#define MERGE_EVERYTHING (-1)

/* Under the latch, after a commit that found the memtable with this much in use. */
void merge_note_growth(struct store *store, uint32_t used_before);

int merge_pay_debt(struct store *store);

/* A checkpoint for a commit that finds no room. STATUS_WAIT if someone is merging already, or there is
 * nothing to merge. */
int merge_under_latch(struct store *store);

/* By the last process out: a checkpoint that needs no log after it. */
int merge_for_close(struct store *store);

/* fold.c: does about that much work, an entry being 1. STATUS_END once every tree is done. */
int fold_some(struct store *store, int64_t budget, double *fraction);

/* retire.c: removes, or keeps for reuse, the files that the last checkpoint has made needless. */
int retire_files(struct store *store);

/* The first generation whose log a backup or the archive still needs, or else the checkpoint's. */
int retire_limit(struct store *store, uint64_t *generation);

#endif
