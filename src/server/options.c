/* The table of options, and their help. */
#include "server/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mxengine.h"
#include "net/address.h"
#include "server/clients.h"

static const char help[] =
    "Usage: mxserve [OPTION]... [DIRECTORY]\n"
    "Serves a database through PostgreSQL's protocol, on the socket DIRECTORY/.s.PGSQL.5432.\n"
    "\n"
    "  --listen HOST:PORT     on TCP too, for users with a password; may be repeated\n"
    "  --tls-cert FILE        with --tls-key FILE: require TLS on TCP, as any host but the loopback must\n"
    "  --max-clients N        at most 1010, which is the default\n"
    "  --help, --version\n"
    "\n"
    "As a node of a cluster, which mxcluster(7) describes:\n"
    "  --node HOST:PORT       where the other nodes reach this one\n"
    "  --cluster A,B,C        the first members, or for a later node any members\n"
    "  --cluster-key FILE     their secret, which only its owner may read\n"
    "  --node-listen ADDRESS  where this one listens for them, if that is not --node\n"
    "  --cluster-log-kb N     how much log is kept for a node that is behind; 32768 by default\n"
    "  --force-new-cluster    when a majority is lost for good: make DIRECTORY a founder, and exit\n";

static const struct option table[] = {
    { "listen", required_argument, NULL, 'l' },
    { "tls-cert", required_argument, NULL, 'c' },
    { "tls-key", required_argument, NULL, 'k' },
    { "max-clients", required_argument, NULL, 'm' },
    { "node", required_argument, NULL, 'n' },
    { "cluster", required_argument, NULL, 'C' },
    { "cluster-key", required_argument, NULL, 'K' },
    { "node-listen", required_argument, NULL, 'L' },
    { "cluster-log-kb", required_argument, NULL, 'S' },
    { "force-new-cluster", no_argument, NULL, 'F' },
    { "help", no_argument, NULL, 'h' },
    { "version", no_argument, NULL, 'v' },
    { 0 },
};

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    (void)fprintf(stderr, "mxserve: %sSee mxserve --help.\n", complaint);
    exit(EXIT_WRONG_CALL);
}

static long take_number(long least, long most, const char *complaint)
{
    char *end;
    long number = strtol(optarg, &end, 10);
    require(*end == '\0' && number >= least && number <= most, complaint);
    return number;
}

static void take_members(struct cluster_options *cluster)
{
    cluster->member_count = 0;
    for (const char *address; (address = strsep(&optarg, ", ")) != NULL;) {
        if (address[0] == '\0')
            continue;
        require(address_is_well_formed(address), "--cluster takes HOST:PORT,HOST:PORT and so on. ");
        require(cluster->member_count < MX_MOST_NODES, "A cluster has at most 9 nodes. ");
        for (int i = 0; i < cluster->member_count; i++)
            require(strcmp(cluster->members[i], address) != 0, "--cluster lists a node twice. ");
        cluster->members[cluster->member_count++] = address;
    }
    require(cluster->member_count > 0, "--cluster lists no node. ");
}

static void take_option(struct options *options, int letter)
{
    switch (letter) {
    case 'l':
        require(options->address_count < MOST_ADDRESSES, "There are too many --listen. ");
        options->addresses[options->address_count++] = optarg;
        break;
    case 'c':
        options->tls_certificate = optarg;
        break;
    case 'k':
        options->tls_key = optarg;
        break;
    case 'm':
        options->most_clients = (int)take_number(1, MOST_CLIENTS, "--max-clients is out of range. ");
        break;
    case 'n':
        require(address_is_well_formed(optarg), "--node takes HOST:PORT. ");
        options->cluster.address = optarg;
        break;
    case 'C':
        take_members(&options->cluster);
        break;
    case 'K':
        options->cluster.key_file = optarg;
        break;
    case 'L':
        options->node_listen = optarg;
        break;
    case 'S':
        options->cluster.log_bytes =
            1024 * (size_t)take_number(64, 1024L * 1024, "--cluster-log-kb is from 64 to 1048576. ");
        break;
    case 'F':
        options->forces_new_cluster = true;
        break;
    case 'h':
        exit(fputs(help, stdout) < 0);
    case 'v':
        exit(printf("mxserve %s\n", mx_version()) < 0);
    default:
        require(false, "");
    }
}

/* Clients cannot be sent to every address of a host, so they are sent to the node's. */
static const char *client_address(const struct options *options)
{
    static char address[MX_ADDRESS_SIZE];
    const char *first = options->addresses[0];
    const char *node = options->cluster.address;
    if (first == NULL || (strncmp(first, "0.0.0.0:", 8) != 0 && strncmp(first, "[::]:", 5) != 0))
        return first;
    (void)snprintf(address, sizeof address, "%.*s%s", (int)(strrchr(node, ':') - node), node,
                   strrchr(first, ':'));
    return address;
}

static void finish_cluster(struct options *options, int count)
{
    struct cluster_options *cluster = &options->cluster;
    bool is_node = cluster->address != NULL;
    require(!options->forces_new_cluster || (count == 3 && options->directory != NULL),
            "--force-new-cluster takes a directory, and no other option. ");
    require((cluster->member_count > 0) == is_node && (cluster->key_file != NULL) == is_node,
            "--node, --cluster and --cluster-key go together. ");
    require(is_node || (options->node_listen == NULL && cluster->log_bytes == 0),
            "--node-listen and --cluster-log-kb are for --node. ");
    require(!is_node || options->directory != NULL, "A node needs a directory of its own. ");
    options->node_listen = options->node_listen != NULL ? options->node_listen : cluster->address;
    cluster->log_bytes = cluster->log_bytes != 0 ? cluster->log_bytes : (size_t)32 * 1024 * 1024;
    cluster->serves = is_node ? client_address(options) : NULL;
}

struct options options_read(int count, char **arguments)
{
    struct options options = { .most_clients = MOST_CLIENTS };
    for (int letter; (letter = getopt_long(count, arguments, "", table, NULL)) != -1;)
        take_option(&options, letter);
    require(count - optind <= 1, "It serves one directory. ");
    require((options.tls_certificate == NULL) == (options.tls_key == NULL),
            "--tls-cert and --tls-key go together. ");
    require(options.tls_key == NULL || options.address_count > 0, "TLS is for --listen. ");
    options.directory = arguments[optind];
    finish_cluster(&options, count);
    return options;
}
