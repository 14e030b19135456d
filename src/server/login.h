/* A client from its first byte to its last: TLS, who it is, its settings, and then its session. */
#ifndef SERVER_LOGIN_H
#define SERVER_LOGIN_H

#include "server/clients.h"

void login_and_serve(struct client *client);

#endif
