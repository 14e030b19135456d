/* The public calls that list the keywords and functions, for programs that complete or colour SQL. */
#include "bind/bind.h"
#include "func/func.h"
#include "grammar/keywords.h"
#include "mxengine.h"

const char *mx_keyword(int index, bool *is_reserved)
{
    const struct keyword *keyword = index < 0 ? NULL : keyword_at(index);
    if (keyword == NULL)
        return NULL;
    if (is_reserved != NULL)
        *is_reserved = keyword->reserved;
    return keyword->word;
}

/* Operators are in the table of functions too, under their symbols or keywords. */
static bool is_operator(const char *name)
{
    return name[0] < 'A' || name[0] > 'Z' || strcmp(name, "LIKE") == 0 || strcmp(name, "OVERLAPS") == 0;
}

const char *mx_function_name(int index)
{
    for (int i = 0; index >= 0 && function_at(i) != NULL; i++) {
        if (!is_operator(function_at(i)->name) && index-- == 0)
            return function_at(i)->name;
    }
    for (int i = 0; index >= 0 && bind_form_name(i) != NULL; i++) {
        if (function_find(bind_form_name(i)) == NULL && index-- == 0)
            return bind_form_name(i);
    }
    const struct aggregate *aggregate = index < 0 ? NULL : aggregate_at(index);
    return aggregate == NULL ? NULL : aggregate->name;
}
