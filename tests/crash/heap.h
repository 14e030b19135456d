/* A heap that fails on request and counts its live blocks. The linker's --wrap sends the engine's calls here,
 * and with them Berkeley DB's, which go through storage/bdb/emergency_heap.c. A request to an arena counts as
 * an allocation too: any of them can be the one that needs a new block. For one thread only; until
 * heap_watch, calls pass straight through. */
#ifndef TESTS_CRASH_HEAP_H
#define TESTS_CRASH_HEAP_H

#include <stdbool.h>

void heap_watch(void);

/* Makes the allocation with this number fail, counting from 1 and from now; if `lasts`,
 * all later ones too. */
void heap_fail_at(long number, bool lasts);

/* Ends the failures, and gives the number of allocations that were asked for since heap_fail_at. */
long heap_recover(void);

/* Prints, as TAP comments, where the live blocks were allocated. Gives their number. */
int heap_show_leaks(void);

#endif
