/* The messages of a client that has logged in: simple and extended queries. */
#ifndef SERVER_SESSION_PROTOCOL_H
#define SERVER_SESSION_PROTOCOL_H

#include "server/session/session.h"

/* Until the client leaves, or must. Then it frees what the session holds, but for its wire and connection. */
void protocol_serve(struct session *session);

#endif
