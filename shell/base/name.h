/* Writing a stored identifier as SQL, in double quotes where it needs them. */
#ifndef SHELL_BASE_NAME_H
#define SHELL_BASE_NAME_H

#include <stdbool.h>

enum name_quotes {
    NAME_QUOTED_IF_NEEDED,
    NAME_QUOTED /* so that no later keyword can change its meaning */
};

/* Whether it has only the characters of a name without quotes. It may yet be a reserved word. */
bool name_is_regular(const char *name);

bool name_needs_quotes(const char *name);

/* The parts, with dots between them, from malloc. NULL if memory ran out. */
char *name_spell(const char *const *parts, int count, enum name_quotes quotes);

#endif
