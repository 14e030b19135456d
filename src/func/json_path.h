/* Paths into a JSON value: '{a,0}' as PostgreSQL writes them, or '$.a[0]' as the standard does. */
#ifndef FUNC_JSON_PATH_H
#define FUNC_JSON_PATH_H

#include "base/bytes.h"

struct arena;
struct diag;

/* A step can lead into an object, into an array, or into either. */
struct json_step {
    bool has_key;
    bool has_index;
    struct slice key;
    int64_t index; /* a negative one counts from the end */
};

struct json_path {
    struct slice whole;
    struct slice rest;
    bool is_standard;
};

int json_path_open(struct diag *diag, struct slice text, struct json_path *path);

/* STATUS_END after the last. */
int json_path_next(struct diag *diag, struct arena *arena, struct json_path *path, struct json_step *step);

/* Replaces a value by the member that the step leads to. False if there is none. */
bool json_step_into(struct slice *json, const struct json_step *step);

#endif
