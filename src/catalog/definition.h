/* A definition: all that is stored about one object, as plain data. The catalog's own are constant. DDL edits
 * a draft, which is a new definition or a copy of one, and stores it when it is valid. */
#ifndef CATALOG_DEFINITION_H
#define CATALOG_DEFINITION_H

#include "catalog/catalog.h"

#define SYSKEY_NAME "SYSKEY"

/* The numbers are stored. */
enum object_kind {
    OBJECT_CATALOG = 1,
    OBJECT_SCHEMA = 2,
    OBJECT_TABLE = 3,
};

/* Why a key exists. The numbers are stored. */
enum key_role {
    KEY_STORAGE = 1, /* a table key that is not the primary key: the STORE BY columns, if any, then SYSKEY */
    KEY_PRIMARY = 2,
    KEY_UNIQUE = 3, /* a UNIQUE constraint */
    KEY_INDEX = 4,
    KEY_UNIQUE_INDEX = 5,
};

struct key_definition {
    enum key_role role;
    uint64_t tree;
    const char *name; /* of the constraint or the index; NULL for KEY_STORAGE */
    bool name_generated;
    bool droppable; /* KEY_PRIMARY: it was declared DROPPABLE */
    int part_count;
    const struct key_part *parts; /* SYSKEY is never listed */
};

struct definition {
    enum object_kind kind;
    uint64_t id; /* 0 for the default catalog and schema, which are not stored */
    struct object_name name;

    /* OBJECT_TABLE */
    uint64_t shape;
    int column_count;
    struct column *columns;
    int key_count;
    struct key_definition *keys; /* keys[0] is the table key */
};

static inline enum name_space key_name_space(const struct key_definition *key)
{
    return key->role == KEY_INDEX || key->role == KEY_UNIQUE_INDEX ? SPACE_INDEX : SPACE_CONSTRAINT;
}

/* Positions, or -1. */
int definition_find_column(const struct definition *definition, const char *name);
int definition_find_key(const struct definition *definition, enum name_space space, const char *name);

/* The draft shares the original's names and values, so it must not outlive it. */
int definition_copy(struct arena *arena, const struct definition *original, struct definition *draft);

/* For drafts. What is added is copied shallowly, and goes last. */
int definition_add_column(struct arena *arena, struct definition *draft, const struct column *column);
int definition_add_key(struct arena *arena, struct definition *draft, const struct key_definition *key);
void definition_remove_key(struct definition *draft, int key);

#endif
