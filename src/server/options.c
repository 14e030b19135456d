/* The table of options, and their help. */
#include "server/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "mxengine.h"
#include "server/clients.h"

static const char help[] =
    "Usage: mxserve [OPTION]... [DIRECTORY]\n"
    "Serves a database through PostgreSQL's protocol, on the socket DIRECTORY/.s.PGSQL.5432.\n"
    "\n"
    "  --listen HOST:PORT     on TCP too, for users with a password; may be repeated\n"
    "  --tls-cert FILE        with --tls-key FILE: require TLS on TCP, as any host but the loopback must\n"
    "  --max-clients N        at most 1010, which is the default\n"
    "  --help, --version\n";

static const struct option table[] = {
    { "listen", required_argument, NULL, 'l' },
    { "tls-cert", required_argument, NULL, 'c' },
    { "tls-key", required_argument, NULL, 'k' },
    { "max-clients", required_argument, NULL, 'm' },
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

static void take_option(struct options *options, int letter)
{
    char *end;
    long number;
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
        number = strtol(optarg, &end, 10);
        require(*end == '\0' && number >= 1 && number <= MOST_CLIENTS, "--max-clients is out of range. ");
        options->most_clients = (int)number;
        break;
    case 'h':
        exit(fputs(help, stdout) < 0);
    case 'v':
        exit(printf("mxserve %s\n", mx_version()) < 0);
    default:
        require(false, "");
    }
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
    return options;
}
