/* An entry: one definition in memory, with all that is derived from it. It depends on nothing but its own
 * row, so every catalog of a connection in which that row is the same shares one entry. */
#ifndef CATALOG_ENTRY_H
#define CATALOG_ENTRY_H

#include "catalog/definition.h"
#include "catalog/statistics.h"

/* A key of the catalog's hash table of names: a definition's own name, or that of one of its indexes or
 * constraints. */
struct name_key {
    enum name_space space;
    struct object_name name;
    uint64_t hash;
    const struct entry *owner;
};

struct entry {
    size_t references;
    struct arena arena;
    struct slice stored;
    struct definition definition;
    struct table table; /* OBJECT_TABLE */

    struct table_sample sample;
    const char *printed_name; /* OBJECT_SUBSCRIPTION */
    size_t name_key_count;
    struct name_key *name_keys;
};

/* Copies the bytes. */
int entry_from_row(struct diag *diag, uint64_t id, struct slice stored, struct entry **entry);

/* For a definition that is a constant. */
int entry_from_constant(const struct definition *definition, struct entry **entry);

struct entry *entry_retain(struct entry *entry);
void entry_release(struct entry *entry);

uint64_t name_key_hash(enum name_space space, const struct object_name *name);

#endif
