/* A peer's server, as a child of this process, in a directory that only its own user can enter. The kernel
 * sends it its stop signal if this process ends first, however that comes about. */
#ifndef TESTS_BENCH_QUEUES_SERVER_H
#define TESTS_BENCH_QUEUES_SERVER_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct server {
    const char *name;
    int stop_signal;
    bool shuns_root; /* it runs as `nobody` if we are root */
    char directory[PATH_MAX];
    pid_t pid;
};

void server_make_directory(struct server *server);

/* Runs a command as the server would be run, to its end. */
void server_run(struct server *server, const char *const *command);

/* Returns once `answers` has said true. */
void server_start(struct server *server, const char *const *command, bool (*answers)(void));
void server_stop(struct server *server);

#endif
