/* A set of keys that is searched while it grows, within a memory budget. */
#ifndef EXEC_SPILL_KEY_SET_H
#define EXEC_SPILL_KEY_SET_H

#include "base/bytes.h"
#include "exec/spill/hash_table.h"

struct row_file;
struct run;

enum {
    KEY_SET_FILES = 32
};

struct key_set {
    struct run *run;
    struct hash_table recent;
    struct row_file *files[KEY_SET_FILES]; /* the nth, if it is there, holds 2^n tables that were full */

    int levels; /* of those, that have been used */
};

void key_set_init(struct key_set *set, struct run *run);

/* Leaves it empty and ready. A zeroed one can be freed. */
void key_set_free(struct key_set *set);

int key_set_add(struct key_set *set, struct slice key, bool *is_new);

int key_set_has(struct key_set *set, struct slice key, bool *has);

#endif
