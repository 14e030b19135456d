/* Open addressing with linear probing, at most half full. A bucket has the hash, so a miss touches no entry.
 */
#include "exec/hash_table.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/status.h"

enum {
    FIRST_CAPACITY = 32
};

struct hash_entry {
    struct hash_entry *next;
    size_t key_length;
    alignas(max_align_t) char data[]; /* the payload, then the key */
};

struct hash_bucket {
    uint64_t hash;
    struct hash_entry *entry; /* NULL if the bucket is free */
};

/* The bucket that has the key, or the free one where it belongs. */
static struct hash_bucket *probe(const struct hash_table *table, uint64_t hash, struct slice key)
{
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct hash_bucket *bucket = &table->buckets[i];
        const struct hash_entry *entry = bucket->entry;
        if (entry == NULL ||
            (bucket->hash == hash &&
             slice_equal(key, slice_of(entry->data + table->payload_size, entry->key_length))))
            return bucket;
    }
}

void *hash_table_find(const struct hash_table *table, struct slice key)
{
    struct hash_entry *entry = table->count == 0 ? NULL : probe(table, hash_bytes(0, key), key)->entry;
    return entry == NULL ? NULL : entry->data;
}

static int grow(struct hash_table *table)
{
    size_t capacity = table->capacity == 0 ? FIRST_CAPACITY : table->capacity * 2;
    struct hash_bucket *buckets = calloc(capacity, sizeof *buckets);
    TRY_ALLOC(buckets);
    for (size_t old = 0; old < table->capacity; old++) {
        if (table->buckets[old].entry == NULL)
            continue;
        size_t i = table->buckets[old].hash & (capacity - 1);
        while (buckets[i].entry != NULL)
            i = (i + 1) & (capacity - 1);
        buckets[i] = table->buckets[old];
    }
    free(table->buckets);
    table->buckets = buckets;
    table->capacity = capacity;
    return STATUS_OK;
}

static int add_entry(struct hash_table *table, struct hash_bucket *bucket, uint64_t hash, struct slice key)
{
    struct hash_entry *entry = arena_alloc(&table->arena, sizeof *entry + table->payload_size + key.length);
    TRY_ALLOC(entry);
    entry->next = NULL;
    entry->key_length = key.length;
    memset(entry->data, 0, table->payload_size);
    if (key.length > 0)
        memcpy(entry->data + table->payload_size, key.data, key.length);
    *bucket = (struct hash_bucket){ hash, entry };
    *(table->last == NULL ? &table->first : &table->last->next) = entry;
    table->last = entry;
    table->count++;
    hash_table_account(table);
    return STATUS_OK;
}

int hash_table_add(struct hash_table *table, struct slice key, void **payload, bool *is_new)
{
    if (table->count * 2 >= table->capacity)
        TRY(grow(table));
    uint64_t hash = hash_bytes(0, key);
    struct hash_bucket *bucket = probe(table, hash, key);
    *is_new = bucket->entry == NULL;
    if (*is_new)
        TRY(add_entry(table, bucket, hash, key));
    *payload = bucket->entry->data;
    return STATUS_OK;
}

static const struct hash_entry *entry_of(const void *payload)
{
    return (const struct hash_entry *)((const char *)payload - offsetof(struct hash_entry, data));
}

void *hash_table_next(const struct hash_table *table, const void *payload)
{
    struct hash_entry *next = payload == NULL ? table->first : entry_of(payload)->next;
    return next == NULL ? NULL : next->data;
}

struct slice hash_table_key(const struct hash_table *table, const void *payload)
{
    return slice_of((const char *)payload + table->payload_size, entry_of(payload)->key_length);
}

void hash_table_account(struct hash_table *table)
{
    (void)budget_hold(table->budget, &table->held,
                      table->arena.size + table->capacity * sizeof *table->buckets);
}

void hash_table_clear(struct hash_table *table)
{
    if (table->capacity > FIRST_CAPACITY) {
        hash_table_free(table);
        return;
    }
    if (table->count > 0)
        memset(table->buckets, 0, table->capacity * sizeof *table->buckets);
    arena_reset(&table->arena);
    table->count = 0;
    table->first = NULL;
    table->last = NULL;
    (void)budget_hold(table->budget, &table->held, 0);
}

void hash_table_free(struct hash_table *table)
{
    free(table->buckets);
    arena_free(&table->arena);
    if (table->held > 0)
        (void)budget_hold(table->budget, &table->held, 0);
    *table = (struct hash_table){ .budget = table->budget, .payload_size = table->payload_size };
}
