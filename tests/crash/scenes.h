/* The workload of trial.h: scenes of calls, each with its right answer. */
#ifndef TESTS_CRASH_SCENES_H
#define TESTS_CRASH_SCENES_H

#include "tests/crash/crew.h"

enum {
    ANSWER_SIZE = 4096,
    MOST_STEPS = 14
};

struct player {
    mx_conn *conn;
    mx_stmt *stmt;                   /* of the present step */
    mx_stmt *cursor;                 /* which outlasts its step */
    char answer[ANSWER_SIZE];        /* "1,a;2,b;" */
    char message[DIAG_MESSAGE_SIZE]; /* of the last call that failed; mx_close has none */
};

struct step {
    int (*play)(struct player *player, const char *sql); /* gives the first SQLCODE that is an error */
    const char *sql;
    const char *answer; /* NULL for no rows */
    int error;
    bool can_repeat; /* after a failure it is tried again at once, as any statement in a transaction is */
    bool lands;      /* the scene's effect is there for good once this has succeeded, and not before */
    bool may_land;   /* it can be there even if this step fails */
};

/* The steps end with one that has no `play`. */
struct scene {
    const char *title;
    bool has_no_database;
    bool is_for_files;      /* it is slow, and allocates nothing that the others do not */
    const char *last_words; /* if not NULL, the database was left by a process that ran this and died */
    struct step steps[MOST_STEPS + 1];
};

extern const char scene_set_up[];
const struct scene *scene_at(size_t index); /* NULL past the last */

int play_connect(struct player *player, const char *options);
int play_close(struct player *player, const char *unused);
int play_exec(struct player *player, const char *sql);
int play_query(struct player *player, const char *sql); /* adds its rows to the answer */

#endif
