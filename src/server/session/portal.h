/* Prepared statements, and the portals that run them. A portal borrows its statement's handle, or if another
 * has that prepares its own. */
#ifndef SERVER_SESSION_PORTAL_H
#define SERVER_SESSION_PORTAL_H

#include "server/session/session.h"

struct command;

struct statement {
    struct statement *next;
    char *name;
    int references;                /* the session's list, and portals */
    char *text;                    /* as the client sent it */
    const struct command *command; /* what its first words say */
    char *sql;                     /* for the engine; NULL if the server runs it alone */
    mx_stmt *handle;               /* NULL while it is lent */
    uint64_t signature;            /* of its columns' types, which the client relies on */
    int param_count;
    int32_t *param_oids;
    bool declares_types;
};

enum portal_state {
    PORTAL_BOUND,
    PORTAL_OPEN,
    PORTAL_DONE,
    PORTAL_FAILED
};

struct portal {
    struct portal *next;
    char *name;
    struct statement *statement;
    mx_stmt *handle; /* or NULL */
    enum portal_state state;
    bool is_cursor;   /* DECLARE made it */
    bool is_held;     /* WITH HOLD */
    int format_count; /* 0 for all text, 1 for one for all, or one for each column */
    bool *is_binary;
};

/* It has no name and is in no list, and the caller has its one reference. */
struct statement *statement_create(struct session *session, const char *text, size_t length);

/* Has the engine prepare `sql`, if there is any. `oids` are those that the client has declared. */
bool statement_prepare(struct session *session, struct statement *statement, struct reader oids);
bool statement_keep(struct session *session, struct statement *statement, const char *name);
void statement_release(struct session *session, struct statement *statement);

/* These give NULL, and send nothing, if there is none. A NULL name closes all. */
struct statement *statement_find(const struct session *session, const char *name);
void statement_close(struct session *session, const char *name);
struct portal *portal_find(const struct session *session, const char *name);

struct portal *portal_create(struct session *session, const char *name, struct statement *statement);
void portal_close(struct session *session, struct portal *portal);
void portals_close(struct session *session, bool held_too);

/* After the handle is executed: an error if DDL has changed its columns since they were described. */
bool portal_check_columns(struct session *session, const struct portal *portal);

static inline bool portal_is_binary(const struct portal *portal, int column)
{
    return portal->format_count > 0 &&
           column < (portal->format_count == 1 ? INT32_MAX : portal->format_count) &&
           portal->is_binary[portal->format_count == 1 ? 0 : column];
}

#endif
