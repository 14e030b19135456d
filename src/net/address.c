/* Looking an address up. */
#include "net/address.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool address_is_well_formed(const char *address)
{
    char *end = NULL;
    const char *colon = strrchr(address, ':');
    long port = colon == NULL || colon == address ? 0 : strtol(colon + 1, &end, 10);
    return port >= 1 && port <= UINT16_MAX && *end == '\0' && strlen(address) <= UINT8_MAX;
}

struct addrinfo *address_resolve(const char *address, const char **fault)
{
    char host[NI_MAXHOST];
    const char *colon = strrchr(address, ':');
    if (colon == NULL || !address_is_well_formed(address)) {
        *fault = "it is not of the form HOST:PORT";
        return NULL;
    }
    int brackets = address[0] == '[' && colon[-1] == ']';
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    struct addrinfo *found = NULL;
    int error =
        getaddrinfo(host, colon + 1,
                    &(struct addrinfo){ .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV }, &found);
    if (error != 0)
        *fault = gai_strerror(error);
    return found;
}
