/* The client of a session that mx_open made. The program that embeds the library is its own client, so the
 * user is the process's effective user, and the time zone is that of TZ. */
#ifndef SESSION_CLIENT_H
#define SESSION_CLIENT_H

#include "func/func.h"

extern const struct client process_client;

#endif
