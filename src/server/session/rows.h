/* Sending a portal's rows. */
#ifndef SERVER_SESSION_ROWS_H
#define SERVER_SESSION_ROWS_H

#include "server/session/portal.h"

/* RowDescription of a handle, which may be NULL, or NoData. `formats` is NULL for text. */
void rows_describe(struct session *session, const mx_stmt *handle, const struct portal *formats);

/* Executes the portal's handle, unless that has been done. */
bool rows_open(struct session *session, struct portal *portal);

/* Sends one row. */
typedef bool rows_send_fn(struct session *session, mx_stmt *handle, const void *context);
rows_send_fn rows_send_data; /* its context is the portal that has the formats */

/* The row's count of columns, and each value after its length. */
bool rows_put_values(struct bytes *out, mx_stmt *handle, const struct portal *formats);

struct fetch {
    int64_t most; /* 0 for all. Otherwise a stream waits only for the first */
    rows_send_fn *send;
    const void *context;
    int64_t count;  /* of those that have been sent */
    bool is_at_end; /* or the stream has timed out */
};

bool rows_fetch(struct session *session, struct portal *portal, struct fetch *fetch);

#endif
