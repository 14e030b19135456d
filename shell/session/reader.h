/* Cuts the text of a source into statements, and echoes it. It holds one statement at a time, however long
 * the script or its lines are. */
#ifndef SHELL_SESSION_READER_H
#define SHELL_SESSION_READER_H

#include "shell/base/buffer.h"
#include "shell/core/shell.h"

struct source;

enum read_status {
    READ_STATEMENT,
    READ_END,
    READ_INTERRUPTED, /* the unfinished text is dropped */
    READ_FAILED       /* reported; nothing more can be read */
};

enum line_ends {
    LINE_ENDS_UNKNOWN,
    LINE_ENDS_KEPT,
    LINE_ENDS_CRLF /* in quotes too, that stands for LF */
};

/* Zero it, and set the first two members. */
struct reader {
    struct shell *shell;
    struct source *source;

    struct buffer text; /* since the last statement, or the last line without one */
    size_t length;
    mx_split split;
    enum mx_split_state state;
    size_t line_start;   /* in `text` */
    mx_split line_split; /* these two are as they were at the start of the line */
    enum mx_split_state line_state;
    const struct section *skipped; /* the one that the reader is in, or NULL */

    unsigned long lines_before; /* whole lines of the source before `text` */
    bool after_semicolon;       /* the current line began with an earlier statement */
    enum line_ends line_ends;   /* as the first one outside quotes shows */
    bool at_end;
};

/* The statement is valid until the next call. */
enum read_status reader_next(struct reader *reader, struct statement *statement);

void reader_free(struct reader *reader);

#endif
