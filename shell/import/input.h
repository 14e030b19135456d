/* The bytes of an imported file, as lines of UTF-8. It holds one line and one block at a time. */
#ifndef SHELL_IMPORT_INPUT_H
#define SHELL_IMPORT_INPUT_H

#include <iconv.h>
#include <sys/types.h>

#include "shell/import/base.h"

enum input_encoding {
    INPUT_ASCII_SO_FAR,
    INPUT_UTF8,
    INPUT_WINDOWS_1252, /* as its first line beyond ASCII was not UTF-8; converted a line at a time */
    INPUT_CONVERTED     /* named by the user or by a byte-order mark; converted as it is read */
};

/* Zero it, and set the first group of members. */
struct input {
    const struct import_request *request;
    struct fault *fault;
    int descriptor;
    off_t size;                         /* of a regular file, which several inputs can read at once; else 0 */
    off_t offset;                       /* of the next read */
    bool (*before_read)(void *context); /* may be NULL */
    void *context;

    enum input_encoding encoding;
    iconv_t converter;
    bool marked; /* it began with a byte-order mark */
    bool at_end;
    char line_end;
    struct bytes raw; /* not converted yet */
    struct bytes text;
    size_t next;       /* in `text` */
    struct bytes line; /* from Windows-1252 */
    unsigned long line_number;
};

/* Reads the start of the file. Until the first input_line, input_sample gives that. */
bool input_start(struct input *input);
struct span input_sample(const struct input *input);

/* The next line with its line end, valid until the next call. */
bool input_line(struct input *input, struct span *line);

void input_free(struct input *input);

#endif
