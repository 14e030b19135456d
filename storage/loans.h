/* The blocks of memory that one environment holds. Berkeley DB frees none of them when it is closed after a
 * panic, and not all when it fails to open. */
#ifndef STORAGE_LOANS_H
#define STORAGE_LOANS_H

#include <stddef.h>

enum {
    FIRST_LOANS = 1024
};

/* A hash set. A zeroed one is ready; one that is in use cannot be moved. */
struct loans {
    void **blocks; /* NULL in a free place */
    size_t capacity;
    size_t count;
    void *first_blocks[FIRST_LOANS]; /* so that an environment can open with no memory to spare */
};

/* For want of memory, a block may go unrecorded. */
void loans_add(struct loans *loans, void *block);
void loans_remove(struct loans *loans, const void *block);

/* Forgets the blocks, and does not free them. */
void loans_free(struct loans *loans);

#endif
