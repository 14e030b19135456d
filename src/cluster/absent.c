/* What stands in for the cluster in a server that is built without libraft. */
#include "cluster/cluster.h"

#include "net/log.h"

static bool refuse(void)
{
    return log_line("A cluster is not supported: this mxserve was built without libraft 0.15.");
}

struct cluster *cluster_create(const struct cluster_options *options)
{
    (void)options;
    (void)refuse();
    return NULL;
}

void cluster_free(struct cluster *cluster)
{
    (void)cluster;
}

void cluster_make_secret(const struct cluster *cluster, unsigned char *secret)
{
    (void)cluster;
    secret[0] = 0;
}

bool cluster_start(struct cluster *cluster, mx_conn *conn, int signal)
{
    (void)cluster;
    (void)conn;
    (void)signal;
    return refuse();
}

enum run_end cluster_stop(struct cluster *cluster)
{
    (void)cluster;
    return RUN_FAILED;
}

const char *cluster_ask(struct cluster *cluster, enum cluster_request request, const char *address)
{
    (void)cluster;
    (void)request;
    (void)address;
    return "this server is in no cluster";
}

bool cluster_force_new(const char *directory)
{
    (void)directory;
    return refuse();
}
