/* Finding out whether the reader of a pipe or a socket has read our output, or has gone. A dequeued row is
 * committed only once it has been read. */
#ifndef SHELL_OUTPUT_PIPE_H
#define SHELL_OUTPUT_PIPE_H

#include <pthread.h>

#include "mxengine.h"
#include "shell/output/output.h"

/* Waits until all that was written has been read; over a network, until the other host has it. Returns 0,
 * EPIPE if the reader left first, or EINTR after Ctrl-C. */
int pipe_await_reader(int descriptor);

bool pipe_reader_has_left(int descriptor);

struct pipe_watch {
    struct output *output;
    mx_conn *conn;
    int stop; /* an eventfd; -1 if no thread is watching */
    pthread_t thread;
};

/* These two go round a fetch. If the output is piped and its reader leaves, the fetch is cancelled and the
 * output fails with EPIPE. */
void pipe_watch_start(struct pipe_watch *watch, struct output *output, mx_conn *conn);
void pipe_watch_stop(struct pipe_watch *watch, int fetch_code);

#endif
