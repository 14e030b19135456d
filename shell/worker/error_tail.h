/* Passing on the standard error of a command, and keeping its end as the reason for a rollback. */
#ifndef SHELL_WORKER_ERROR_TAIL_H
#define SHELL_WORKER_ERROR_TAIL_H

#include <stdbool.h>
#include <stddef.h>

enum {
    ERROR_TAIL_BYTES = 200 /* so that the reason fits in a VARCHAR(255) */
};

struct error_tail {
    int pipe[2]; /* the command writes to the second; both are -1 if it keeps our standard error */
    bool is_cut;
    size_t length;
    char text[ERROR_TAIL_BYTES + 1];
};

/* Returns 0 or an errno value. */
int error_tail_open(struct error_tail *tail, bool is_wanted);

/* Once the command has its end of the pipe. */
void error_tail_started(struct error_tail *tail);

/* Passes on some of what has come. False if nothing had. Unless `may_wait`, also if our standard error is
 * full. */
bool error_tail_pass_on(struct error_tail *tail, bool may_wait);

/* The last whole lines, or the end of the last, as valid UTF-8. */
const char *error_tail_text(struct error_tail *tail);

/* If the command has left something running that has the pipe, cat(1) takes over. */
void error_tail_close(struct error_tail *tail);

#endif
