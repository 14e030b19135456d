/* A data file, read into cases and steps. tests/README gives the format. */
#ifndef TESTS_SUPPORT_SCRIPT_H
#define TESTS_SUPPORT_SCRIPT_H

#include "base/arena.h"

struct step {
    int line;
    const char *text; /* as written, with its continuation lines */
    const char *connection;
    const char *command;
    const char *outcome; /* "ok" if none was written */
};

struct scene {
    const char *title;
    struct step *steps;
    size_t step_count;
};

struct script {
    struct arena arena;
    const char *path;
    struct scene set_up;
    struct scene *scenes;
    size_t scene_count;
};

/* Bails out if the file cannot be read. */
void script_read(struct script *script, const char *path);
void script_free(struct script *script);

#endif
