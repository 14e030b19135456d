/* Copying the database to a node that is new, or too far behind for the log. The leader makes a backup in its
 * directory and sends the files; the other writes them to `replacement` in its own, for mx_replica_open to
 * find. Each end is a thread with a link of its own. */
#ifndef CLUSTER_COPY_H
#define CLUSTER_COPY_H

#include <pthread.h>
#include <stdatomic.h>

#include "cluster/transport.h"

enum copy_state {
    COPY_IDLE,
    COPY_RUNNING,
    COPY_DONE,
    COPY_FAILED /* and has logged why */
};

/* Zeroed, it is idle. */
struct copy {
    _Atomic enum copy_state state;
    atomic_bool must_stop;
    pthread_t thread;
    const char *directory;
    struct link *link;

    int number; /* of a sender, among those that may run at once; or of the attempt that reached the source */
    mx_conn *conn; /* of a sender */

    const struct credentials *credentials; /* of a receiver */
    struct status own;
    char source[MX_ADDRESS_SIZE];
};

/* For one that is idle. The first takes the link. */
void copy_send(struct copy *copy, const char *directory, int number, struct link **link);
void copy_receive(struct copy *copy, const char *directory, const struct credentials *credentials,
                  const struct status *own, const struct peer *source);

/* Stops it if it runs, and makes it idle. */
void copy_finish(struct copy *copy);

/* Removes what senders left when the server was killed. */
void copy_clean_up(const char *directory);

#endif
