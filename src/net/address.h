/* Addresses of the form HOST:PORT, in which an IPv6 host is in brackets. */
#ifndef NET_ADDRESS_H
#define NET_ADDRESS_H

#include <netdb.h>

/* For freeaddrinfo. If it is NULL, *fault says why. */
struct addrinfo *address_resolve(const char *address, const char **fault);

#endif
