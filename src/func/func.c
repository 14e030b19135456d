/* The tables of functions and of aggregates: the families, end to end. */
#include "func/family.h"

static const struct function_family *const families[] = {
    &family_operators, &family_like,     &family_strings,   &family_concatenation, &family_codes,
    &family_math,      &family_rounding, &family_datetimes, &family_calendar,      &family_date_text,
    &family_overlaps,  &family_users,    &family_zones,     &family_extremes,      &family_fields,
    &family_regex,     &family_random,   &family_digests,   &family_json_access,   &family_json_build,
    &family_series,    &family_postgres,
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

static bool is_named(const char *own, const char *name)
{
    if (strcmp(own, name) == 0)
        return true;
    const char *json = strstr(own, "JSON");
    size_t length = json == NULL ? 0 : (size_t)(json - own) + strlen("JSON");
    return length > 0 && strncmp(own, name, length) == 0 && name[length] == 'B' &&
           strcmp(own + length, name + length + 1) == 0;
}

const struct function *function_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct function *row = families[i]->functions;
             row < families[i]->functions + families[i]->count; row++) {
            if (row->name[0] == name[0] && is_named(row->name, name))
                return row;
        }
    }
    return NULL;
}

const struct aggregate *aggregate_at(int index)
{
    static const struct aggregate_family *const all[] = { &family_aggregates, &family_ordered_aggregates };
    for (size_t i = 0; i < COUNT_OF(all) && index >= 0; i++) {
        if (index < all[i]->count)
            return &all[i]->aggregates[index];
        index -= all[i]->count;
    }
    return NULL;
}

const struct aggregate *aggregate_find(const char *name)
{
    const struct aggregate *aggregate;
    for (int i = 0; (aggregate = aggregate_at(i)) != NULL && !is_named(aggregate->name, name);)
        i++;
    return aggregate;
}
