/* The preprocessor as a function: C with EXEC SQL in, plain C out. It touches no file and keeps no state. */
#ifndef MXSQLC_TRANSLATE_H
#define MXSQLC_TRANSLATE_H

#include "base/buffer.h"

enum {
    TRANSLATE_MAX_BYTES = 64 * 1024 * 1024
};

/* `text` may be any bytes, and `name` is what messages and #line call it. Appends every error and warning to
 * `messages`, a line each. Gives STATUS_OK and appends the C to `output`; or STATUS_NO_MEMORY; or another
 * error, which the messages describe. */
int translate(const char *name, struct slice text, struct buffer *output, struct buffer *messages);

#endif
