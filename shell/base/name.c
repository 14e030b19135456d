/* Quoting names by the engine's rules and its list of reserved words. */
#include "shell/base/name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "mxengine.h"

bool name_is_regular(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && name[length] == '\0' && !isdigit((unsigned char)name[0]);
}

bool name_needs_quotes(const char *name)
{
    bool reserved = false;
    const char *keyword;
    for (int i = 0; (keyword = mx_keyword(i, &reserved)) != NULL; i++) {
        if (strcmp(keyword, name) == 0)
            return reserved;
    }
    return !name_is_regular(name);
}

/* Gives the place of the NUL, as stpcpy does. */
static char *copy_quoted(char *place, const char *name)
{
    *place++ = '"';
    for (; *name != '\0'; name++) {
        if (*name == '"')
            *place++ = '"';
        *place++ = *name;
    }
    return stpcpy(place, "\"");
}

char *name_spell(const char *const *parts, int count, enum name_quotes quotes)
{
    size_t size = 1;
    for (int i = 0; i < count; i++)
        size += 2 * strlen(parts[i]) + strlen("\"\".");
    char *spelling = calloc(size, 1);
    char *place = spelling;
    for (int i = 0; spelling != NULL && i < count; i++) {
        place = stpcpy(place, i > 0 ? "." : "");
        bool quoted = quotes == NAME_QUOTED || name_needs_quotes(parts[i]);
        place = quoted ? copy_quoted(place, parts[i]) : stpcpy(place, parts[i]);
    }
    return spelling;
}
