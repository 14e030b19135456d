/* Sending what does not fit on the screen through $PAGER. */
#ifndef SHELL_OUTPUT_PAGER_H
#define SHELL_OUTPUT_PAGER_H

#include <stdbool.h>
#include <sys/types.h>

struct output;

struct pager {
    struct output *output; /* NULL if it does not page */
    size_t lines_left;     /* on the screen, until the pager is started */
    pid_t child;
    int descriptor;
};

/* Does nothing without `wanted`, a terminal and $PAGER, or inside another pair of these. */
void pager_begin(struct pager *pager, struct output *output, bool wanted);

/* Waits for the pager. False if it was left before the end. */
bool pager_end(struct pager *pager);

/* For output.c: where these bytes are to go. */
int pager_descriptor(struct pager *pager, const char *text, size_t length);

#endif
