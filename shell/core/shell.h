/* The state of one run of mxci: its connection, its settings, and where its input and output are. */
#ifndef SHELL_CORE_SHELL_H
#define SHELL_CORE_SHELL_H

#include <stdio.h>

#include "mxengine.h"
#include "shell/base/params.h"
#include "shell/output/output.h"
#include "shell/output/progress.h"

struct command;
struct format;
struct source;

enum exit_status {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_WRONG_CALL = 2,
    EXIT_TIMED_OUT = 3,
    EXIT_INTERRUPTED = 130
};

/* How a statement or a command ended. Whoever returns a failure has reported it. */
enum outcome {
    OUTCOME_DONE,
    OUTCOME_TIMED_OUT, /* a stream did, which is no failure */
    OUTCOME_FAILED,
    OUTCOME_NOTHING_TO_DROP, /* a failure that a script may pass */
    OUTCOME_INTERRUPTED
};

/* Which failures end a script. */
enum on_failure {
    ON_FAILURE_STOP, /* all but OUTCOME_NOTHING_TO_DROP */
    ON_FAILURE_BAIL, /* all */
    ON_FAILURE_KEEP_GOING
};

/* What options set, and commands may change. */
struct settings {
    const struct format *format;
    bool no_header;
    enum on_failure on_failure;
    struct params params;
};

/* A statement or a command, from its first token to its last. */
struct statement {
    const char *text; /* NUL-terminated */
    size_t length;
    unsigned long line; /* of its source, where the text starts */
};

enum {
    LONGEST_STATEMENT_MIB = 64, /* the engine's own limit */
    RECALL_SIZE = 50
};

/* The statements that HISTORY lists. */
struct recall {
    int64_t latest; /* the number of the last; they count from 1 */
    char *texts[RECALL_SIZE];
};

/* Of the latest SQL statement, in microseconds. */
struct statistics {
    bool shown;    /* after every statement */
    int64_t start; /* since 1970; 0 if none has run */
    int64_t monotonic_start;
    int64_t compiling;
    int64_t executing;
};

struct shell {
    mx_conn *conn;
    const struct command *commands; /* the last row has no words */
    struct settings settings;
    struct output out;
    struct output err;

    struct source *source;             /* the innermost one being read */
    const struct statement *statement; /* the one being run, or NULL */
    int last_warning;                  /* its latest warning, which is not repeated for every row */
    int64_t blocked_since; /* its wait for a lock: 0 if there is none, and -1 once that has been told */

    int64_t list_count; /* the rows after which a query stops; 0 for no limit */
    bool warnings_hidden;
    struct statistics statistics;
    struct progress progress; /* of the library's long tasks */
    struct recall recall;
    struct prepared *prepared; /* statements and cursors */
    struct log *log;
    FILE *settings_run; /* if set, it gets the text of each statement that has changed a setting */

    int depth;      /* the OBEY commands that are running */
    bool unwinding; /* all scripts are to end at once */

    bool typed_ahead; /* standard input was waiting when the latest error was told */
    bool leaving;
    bool failed;
    bool timed_out;
    bool interrupted;
};

#endif
