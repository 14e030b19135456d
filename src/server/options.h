/* The command line. */
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include <stdbool.h>

#include "cluster/cluster.h"

enum {
    MOST_ADDRESSES = 8,
    EXIT_WRONG_CALL = 2
};

struct options {
    const char *directory; /* NULL for the default database */
    int address_count;
    const char *addresses[MOST_ADDRESSES];
    const char *tls_certificate;
    const char *tls_key;
    int most_clients;

    struct cluster_options cluster;
    const char *node_listen; /* where other nodes are listened for */
    bool forces_new_cluster;
};

/* It exits after --help, --version or a wrong call. */
struct options options_read(int count, char **arguments);

#endif
