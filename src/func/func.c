/* The table of scalar functions: the families, end to end. */
#include "func/family.h"

static const struct function_family *const families[] = {
    &family_operators, &family_like,      &family_strings,  &family_concatenation,
    &family_codes,     &family_math,      &family_rounding, &family_datetimes,
    &family_calendar,  &family_date_text, &family_overlaps, &family_users,
};

const struct function *function_at(int index)
{
    for (size_t i = 0; i < COUNT_OF(families) && index >= 0; i++) {
        if (index < families[i]->count)
            return &families[i]->functions[index];
        index -= families[i]->count;
    }
    return NULL;
}

const struct function *function_find(const char *name)
{
    const struct function *function;
    for (int i = 0; (function = function_at(i)) != NULL; i++) {
        if (strcmp(function->name, name) == 0)
            break;
    }
    return function;
}
