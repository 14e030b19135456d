/* COPY to and from the client, in PostgreSQL's text, CSV and binary formats. No file or program of the
 * server's is within reach. */
#ifndef SERVER_SESSION_COPY_H
#define SERVER_SESSION_COPY_H

#include "server/session/portal.h"

#define COPY_SIGNATURE "PGCOPY\n\377\r\n" /* and its NUL */

enum copy_format {
    COPY_TEXT,
    COPY_CSV,
    COPY_BINARY
};

struct copy {
    struct reader table; /* these three are as they were written, and empty if they were not */
    struct reader columns;
    struct reader query;
    bool is_from;
    enum copy_format format;
    bool has_header;
    char delimiter;
    char quote;
    char null[32];
};

/* The handle is an INSERT of one row, or a query. They give the count of rows, or -1 after an error. */
int64_t copy_in(struct session *session, const struct copy *copy, mx_stmt *insert);
int64_t copy_out(struct session *session, const struct copy *copy, struct portal *portal);

/* CopyInResponse or CopyOutResponse. */
void copy_send_start(struct session *session, const struct copy *copy, int column_count);

#endif
