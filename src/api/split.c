/* The public face of the statement splitter. */
#include "grammar/split.h"

#include "mxengine.h"

_Static_assert((int)MX_SPLIT_COMPLETE == (int)SPLIT_COMPLETE, "the two enumerations list the same states");

enum mx_split_state mx_split_statement(const char *text, size_t length, mx_split *split)
{
    if (text == NULL || split == NULL)
        return MX_SPLIT_EMPTY;
    struct split state = { split->start, split->end, split->mode };
    enum split_state result = split_statement(text, length, &state);
    *split = (mx_split){ state.start, state.end, state.mode };
    return (enum mx_split_state)result;
}
