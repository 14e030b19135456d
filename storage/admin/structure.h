/* Verifying the structure of a tree's file, a part at a time. */
#ifndef STORAGE_ADMIN_STRUCTURE_H
#define STORAGE_ADMIN_STRUCTURE_H

#include "base/arena.h"
#include "base/buffer.h"

struct diag;
struct tree_file;

/* Set the first two, and zero the rest. */
struct structure_walk {
    struct tree_file *file;
    struct diag *diag;

    struct buffer resume; /* a key; empty at first */
    double fraction;
    bool is_in_free_list;
    uint32_t next_free;
    uint32_t free_count;

    /* Of one part. */
    struct arena arena;
    int page_count;
    uint32_t last_leaf;
    uint32_t next_leaf;
};

/* STATUS_AGAIN while there is more. Stops at the first fault, with ERR_DAMAGED. */
int structure_verify_some(struct structure_walk *walk);

/* The file has been opened anew, after a merge. */
void structure_note_change(struct structure_walk *walk);

void structure_free(struct structure_walk *walk);

#endif
