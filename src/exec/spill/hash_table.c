/* The in-memory hash table of joins and grouping. Open addressing with linear probing, at most half full.
 * A bucket has the hash, so a miss touches no entry. No two short keys have the same hash, so for them a
 * hit touches none either. */
#include "exec/spill/hash_table.h"

#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "base/status.h"

enum {
    FIRST_CAPACITY = 32,
    SHORT_KEY = 7,
    HUGE_PAGE = 2 * 1024 * 1024,
    NEIGHBOUR_BITS = 2, /* the buckets of one cache line */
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

#define LONG_KEY_MARK (UINT64_C(1) << 63)

/* For a short key every step can be undone. Its last bits stay in place, so that consecutive numbers lie
 * together. */
static inline uint64_t hash_of(struct slice key)
{
    if (key.length > SHORT_KEY)
        return hash_bytes(0, key) | LONG_KEY_MARK;
    uint64_t word = 1;
    for (size_t i = 0; i < key.length; i++)
        word = word << 8 | (unsigned char)key.data[i];
    const uint64_t mask = ~LONG_KEY_MARK >> NEIGHBOUR_BITS;
    uint64_t mixed = (word >> NEIGHBOUR_BITS) * 0x9E3779B97F4A7C15U & mask;
    mixed = (mixed ^ mixed >> 31) * 0xD1B54A32D192ED03U & mask;
    mixed ^= mixed >> 31;
    return mixed << NEIGHBOUR_BITS | ((word + (mixed >> 40)) & ((1U << NEIGHBOUR_BITS) - 1));
}

/* The bucket that has the key, or the free one where it belongs. */
static inline struct hash_bucket *probe(const struct hash_table *table, uint64_t hash, struct slice key)
{
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct hash_bucket *bucket = &table->buckets[i];
        const struct hash_entry *entry = bucket->entry;
        if (entry == NULL ||
            (bucket->hash == hash &&
             (key.length <= SHORT_KEY ||
              slice_equal(key, slice_of(entry->data + table->payload_size, entry->key_length)))))
            return bucket;
    }
}

void *hash_table_find(const struct hash_table *table, struct slice key)
{
    struct hash_entry *entry = table->count == 0 ? NULL : probe(table, hash_of(key), key)->entry;
    return entry == NULL ? NULL : entry->data;
}

/* Buckets are probed at random, so with small pages most probes of a large table would miss the TLB. */
static struct hash_bucket *allocate_buckets(size_t capacity, void **allocation)
{
    size_t size = capacity * sizeof(struct hash_bucket);
    char *start = calloc(1, size < HUGE_PAGE ? size : size + HUGE_PAGE);
    *allocation = start;
    if (start != NULL && size >= HUGE_PAGE) {
        start += -(uintptr_t)start % HUGE_PAGE;
        (void)madvise(start, size, MADV_HUGEPAGE);
    }
    return (struct hash_bucket *)start;
}

static int grow(struct hash_table *table)
{
    size_t capacity = table->capacity == 0 ? FIRST_CAPACITY : table->capacity * 2;
    void *allocation;
    struct hash_bucket *buckets = allocate_buckets(capacity, &allocation);
    TRY_ALLOC(allocation);
    for (size_t old = 0; old < table->capacity; old++) {
        if (table->buckets[old].entry == NULL)
            continue;
        size_t i = table->buckets[old].hash & (capacity - 1);
        while (buckets[i].entry != NULL)
            i = (i + 1) & (capacity - 1);
        buckets[i] = table->buckets[old];
    }
    free(table->allocation);
    table->allocation = allocation;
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
    slice_copy(entry->data + table->payload_size, key);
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
    uint64_t hash = hash_of(key);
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
    free(table->allocation);
    arena_free(&table->arena);
    if (table->held > 0)
        (void)budget_hold(table->budget, &table->held, 0);
    *table = (struct hash_table){ .budget = table->budget, .payload_size = table->payload_size };
}
