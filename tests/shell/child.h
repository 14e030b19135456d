/* Drives a running mxci, on a pseudo-terminal or on pipes. Nothing here sleeps: a test waits for the output
 * that it expects. A step that goes wrong explains itself and returns false, so a case is a chain of &&. */
#ifndef TESTS_SHELL_CHILD_H
#define TESTS_SHELL_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum child_link {
    CHILD_TERMINAL,
    CHILD_PIPES,  /* the output pipe holds one page */
    CHILD_PACKETS /* each write to standard output arrives by itself */
};

enum {
    CHILD_TEXT_SIZE = 1024 * 1024
};

struct child {
    pid_t pid;
    int input;
    int output; /* on a terminal this has the errors too; elsewhere they are discarded */
    size_t reads;
    long peak_kib;  /* of its memory, once it has ended */
    size_t matched; /* how much of the text has been expected */
    size_t length;
    char text[CHILD_TEXT_SIZE]; /* its output so far, less carriage returns */
};

#define ARGUMENTS(...) ((const char *const[]){ "mxci", __VA_ARGS__, NULL })

bool child_start(struct child *child, enum child_link link, const char *const *arguments);
bool child_send(struct child *child, const char *text);

/* Waits for this text, somewhere after the last that was expected. */
bool child_expect(struct child *child, const char *text);

/* For a child on a terminal. */
bool child_resize(struct child *child, unsigned short columns);
bool child_echoes(const struct child *child);

/* Waits until there is output, and leaves it unread. */
bool child_has_output(struct child *child);

/* Closes one of the child's descriptors, if it is open. */
bool child_hang_up(int *descriptor);

/* Waits for it to exit with this status. child_finish reads the rest of its output first. */
bool child_exits(struct child *child, int status);
bool child_finish(struct child *child, int status);

/* Runs statements in another mxci, which must succeed and print exactly these rows as CSV. */
bool run_sql(const char *sql, const char *rows);

struct child_case {
    const char *title;
    bool (*run)(struct child *child);
};

/* Runs each case on a database of its own, prints TAP, and gives the program's exit status. */
int run_child_cases(const struct child_case *cases, size_t count);

#endif
