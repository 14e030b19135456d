/* Where statements come from: a file, a pipe, an argument or the terminal. A source hands over text in pieces
 * of any size, and holds all of its own state, so one can be run in the middle of another. */
#ifndef SHELL_CORE_SOURCE_H
#define SHELL_CORE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>

enum source_status {
    SOURCE_READY,
    SOURCE_END,
    SOURCE_INTERRUPTED,
    SOURCE_FAILED /* errno says why */
};

struct source {
    const char *name; /* for the places of errors; NULL if it is no script file */
    bool interactive; /* a person is typing */
    bool echoed;      /* a transcript shows its text */
    bool argument;    /* its last semicolon is optional, and a transcript has no banner */

    const struct source *outer;  /* the one whose OBEY is running this */
    unsigned long lines_skipped; /* before its first, in a file of which it is a section */
    size_t unread;               /* the most bytes that may still be read from the file */

    const char *next; /* the text that is not read yet */
    size_t length;

    /* Called when `length` is 0, to get more. NULL if there is no more. */
    enum source_status (*fill)(struct source *source, const char *prompt);

    /* Told of each whole statement; may be NULL. */
    void (*remember)(const char *statement);

    char *buffer;   /* from malloc */
    int descriptor; /* to close, unless it is standard input */
    bool started;
};

/* These two return 0 or an errno value. A file that is marked as UTF-16 fails when read, with EILSEQ. */
int source_open_file(struct source *source, const char *path);
int source_open_standard_input(struct source *source);

void source_open_text(struct source *source, const char *text);

/* Whether the text that it has handed over and is not read yet has more than blanks and comments. */
bool source_holds_statement(const struct source *source);

void source_close(struct source *source);

#endif
