/* The client of a session that mx_open made. The program that embeds the library is its own client, so the
 * user is the process's effective user, and the time zone is that of TZ. */
#ifndef SESSION_CLIENT_H
#define SESSION_CLIENT_H

#include "func/func.h"
#include "mxengine.h"

extern const struct client process_client;

/* For the client of a session. */
const char *client_setting(const struct client *client, const char *name);

/* mx_serve. */
int client_serve(mx_conn *conn, const char *user, const char *verifier);

/* An error unless the client is the owner or a superuser. */
int client_require_superuser(mx_conn *conn, const char *action);

#endif
