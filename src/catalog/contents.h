/* What a catalog is made of. Private to this folder. */
#ifndef CATALOG_CONTENTS_H
#define CATALOG_CONTENTS_H

#include "catalog/entry.h"

struct catalog {
    size_t references;
    uint64_t version;
    struct arena arena;
    size_t entry_count;
    struct entry **entries;        /* in order of id */
    size_t slot_count;             /* a power of two, and at least twice the number of names */
    const struct name_key **slots; /* a hash table with linear probing; NULL is a free slot */
    size_t referrer_count;
    struct referrer *referrers; /* in order of their parents' ids */

    size_t trigger_count;
    const struct definition **triggers; /* by table, then by name */
};

/* NULL if there is none. */
struct entry *catalog_entry_by_id(const struct catalog *catalog, uint64_t id);

/* The slot that holds a name, or the free one where it would go. */
size_t catalog_slot(const struct catalog *catalog, const struct name_key *wanted);

/* Lists the referrers and triggers of a catalog that has all its entries. ERR_DAMAGED if a row refers to
 * something that is not there. */
int catalog_resolve_references(struct catalog *catalog, struct diag *diag);

#endif
