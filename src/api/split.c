/* The public call that finds where a statement ends in a text. */
#include "grammar/split.h"

#include <string.h>

#include "mxengine.h"

_Static_assert((int)MX_SPLIT_COMPLETE == (int)SPLIT_COMPLETE, "the two enumerations list the same states");
_Static_assert(sizeof(mx_split) == sizeof(struct split), "the two structures have the same members");

enum mx_split_state mx_split_statement(const char *text, size_t length, mx_split *split)
{
    if (text == NULL || split == NULL)
        return MX_SPLIT_EMPTY;
    struct split state;
    memcpy(&state, split, sizeof state);
    enum split_state result = split_statement(text, length, &state);
    memcpy(split, &state, sizeof state);
    return (enum mx_split_state)result;
}
