/* The bytes of an imported file, as lines of UTF-8. It holds one line and one block at a time. */
#ifndef SHELL_IMPORT_INPUT_H
#define SHELL_IMPORT_INPUT_H

#include <iconv.h>
#include <sys/types.h>

#include "shell/base/buffer.h"
#include "shell/import/import.h"
#include "shell/import/span.h"

enum {
    INPUT_BLOCK_SIZE = 64 * 1024,
    INPUT_RECORD_MIB = 256, /* the engine's longest row, in hexadecimal */
    INPUT_RECORD_BYTES = INPUT_RECORD_MIB * 1024 * 1024
};

/* Zero it, and set the first group of members. */
struct input {
    const struct import_request *request;
    struct load *load;
    int descriptor;
    off_t size;   /* of a regular file, which several inputs can read at once; else 0 */
    off_t offset; /* of the next read */

    iconv_t converter; /* NULL for UTF-8 */
    bool stuck;        /* `raw` starts with bytes that are no character */
    bool at_end;
    char raw[INPUT_BLOCK_SIZE]; /* not converted yet */
    size_t raw_length;
    struct buffer text;
    struct span unread; /* the end of `text` */
    unsigned long line_number;
};

bool input_read(struct input *input);                        /* adds a block to what is unread */
bool input_line(struct input *input, struct span *line);     /* its line end lies between it and `unread` */
bool input_skip_to(struct input *input, unsigned long line); /* false if there is no such line */
void input_free(struct input *input);

/* Another input, which gives the whole lines that this one holds, until this one reads again. */
struct input input_preview(const struct input *input);

#endif
