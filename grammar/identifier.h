/* Writing names so that the lexer reads them back. */
#ifndef GRAMMAR_IDENTIFIER_H
#define GRAMMAR_IDENTIFIER_H

#include "base/buffer.h"

/* Appends a name as stored, in double quotes only if it needs them. Leaves a NUL after the contents. */
int identifier_append(struct buffer *buffer, const char *name);

#endif
