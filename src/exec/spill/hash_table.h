/* A hash table from keys of bytes to payloads of one size, accounted to a memory budget. Payloads never move,
 * and are listed in the order in which they were added. */
#ifndef EXEC_SPILL_HASH_TABLE_H
#define EXEC_SPILL_HASH_TABLE_H

#include "base/arena.h"
#include "base/bytes.h"
#include "exec/spill/memory_share.h"

struct hash_entry;
struct hash_bucket;

/* Start as { .budget = budget, .payload_size = size }. */
struct hash_table {
    struct budget *budget;
    size_t payload_size;
    struct arena arena; /* the entries; the user may put here what payloads point to */
    struct hash_bucket *buckets;
    void *allocation; /* that they lie in */
    size_t capacity;  /* 0 or a power of two */
    size_t count;
    struct hash_entry *first;
    struct hash_entry *last;
    size_t held;
};

/* NULL if the key is not there. */
void *hash_table_find(const struct hash_table *table, struct slice key);

/* Finds a key, or adds it with a zeroed payload, aligned for any type. */
int hash_table_add(struct hash_table *table, struct slice key, void **payload, bool *is_new);

/* The payload that was added after this one; the first after NULL; NULL after the last. */
void *hash_table_next(const struct hash_table *table, const void *payload);

struct slice hash_table_key(const struct hash_table *table, const void *payload);

/* Whether the user should put further keys elsewhere. The table itself never refuses one. */
static inline bool hash_table_is_full(const struct hash_table *table)
{
    return memory_share_is_spent(table->budget, table->held);
}

/* Brings the budget up to date after the user has allocated from table->arena. */
void hash_table_account(struct hash_table *table);

/* Empties the table, and keeps a little memory for the next use. */
void hash_table_clear(struct hash_table *table);
void hash_table_free(struct hash_table *table);

#endif
