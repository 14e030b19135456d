/* The one way by which mxci writes. Bytes gather in a buffer until it is full or flushed.
 *
 * The first failure stays in `error`, and from then on everything is dropped: a row that went back to its
 * queue is never written after all. On a terminal, control characters are replaced by pictures of them. */
#ifndef SHELL_OUTPUT_OUTPUT_H
#define SHELL_OUTPUT_OUTPUT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "shell/base/macros.h"

struct pager;

enum {
    OUTPUT_BUFFER_SIZE = 64 * 1024
};

struct output {
    int descriptor;
    bool terminal;
    bool piped;     /* it is a pipe or a socket */
    bool paced;     /* set it, if `piped`, to write each line only when the one before has been read */
    bool used;      /* something has been written */
    bool after_gap; /* the last thing written was the blank line of output_gap */
    int error;      /* an errno value; EINTR if Ctrl-C cut a write short */

    /* If set, it gets a copy of all that is written here, as a file would, and is flushed along with this.
     * Its failure stays in its own `error`. Several outputs may share one. */
    struct output *log;

    struct pager *pager; /* or NULL */

    size_t length;
    char buffer[OUTPUT_BUFFER_SIZE];
};

void output_open(struct output *output, int descriptor);

/* The columns that its terminal has just now. SIZE_MAX if it is none, or does not say. */
size_t output_columns(const struct output *output);

void output_write(struct output *output, const char *text, size_t length);
void output_text(struct output *output, const char *text);
void output_repeat(struct output *output, char character, size_t count);
void output_printf(struct output *output, const char *format, ...) PRINTF_LIKE(2);
void output_vprintf(struct output *output, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Writes every control character as its picture, tabs and line ends too, and not only to a terminal. */
void output_visible(struct output *output, const char *text, size_t length);

/* Writes a blank line, unless one has just been asked for. */
void output_gap(struct output *output);

/* True if the system has accepted everything that was ever written; if `paced`, the reader has read it. */
bool output_flush(struct output *output);

/* Flushes, and if it is a file waits until that is on disk. */
bool output_sync(struct output *output);

/* Why nobody can write to its descriptor, as an errno value; 0 if no reason is known. */
int output_probe(const struct output *output);

/* Takes up writing again if only Ctrl-C stopped it. */
void output_resume(struct output *output);

#endif
