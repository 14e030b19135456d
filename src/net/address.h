/* Addresses of the form HOST:PORT, in which an IPv6 host is in brackets. */
#ifndef NET_ADDRESS_H
#define NET_ADDRESS_H

#include <netdb.h>
#include <stdbool.h>

/* For freeaddrinfo. If it is NULL, *fault says why. */
struct addrinfo *address_resolve(const char *address, const char **fault);

/* Without looking it up. It has at most 255 bytes, as an identity in TLS has. */
bool address_is_well_formed(const char *address);

#endif
