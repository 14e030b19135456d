/* The values of named parameters (--param, SET PARAM), as a linked list. */
#include "shell/base/params.h"

#include <stdlib.h>
#include <string.h>

static void free_param(struct param *param)
{
    free(param->name);
    free(param->value);
    free(param);
}

/* The link to it, or the last link of the list. */
static struct param **find_link(struct params *params, const char *name)
{
    struct param **link = &params->first;
    while (*link != NULL && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

bool params_set(struct params *params, const char *name, size_t name_length, const char *value)
{
    struct param *param = calloc(1, sizeof *param);
    if (param == NULL)
        return false;
    param->name = strndup(name, name_length);
    param->value = value != NULL ? strdup(value) : NULL;
    if (param->name == NULL || (value != NULL && param->value == NULL)) {
        free_param(param);
        return false;
    }
    struct param **link = find_link(params, param->name);
    if (*link != NULL) {
        param->next = (*link)->next;
        free_param(*link);
    }
    *link = param;
    return true;
}

const struct param *params_find(const struct params *params, const char *name)
{
    const struct param *param = params->first;
    while (param != NULL && strcmp(param->name, name) != 0)
        param = param->next;
    return param;
}

void params_remove(struct params *params, const char *name)
{
    struct param **link = find_link(params, name);
    struct param *param = *link;
    if (param == NULL)
        return;
    *link = param->next;
    free_param(param);
}

void params_free(struct params *params)
{
    while (params->first != NULL)
        params_remove(params, params->first->name);
}
