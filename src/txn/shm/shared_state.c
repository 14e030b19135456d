/* Allocating the table entries and uses of the shared state, and rebuilding the lists that link them. */
#include "txn/shm/shared_state.h"

#include <assert.h>
#include <string.h>

#include "base/diag.h"
#include "storage/store.h"

enum {
    RESERVED_TOGETHER = 256 /* entries given disk space at one time */
};

static int reserve_after(struct store *store, const void *array, size_t size, int used, int capacity)
{
    int count = capacity - used < RESERVED_TOGETHER ? capacity - used : RESERVED_TOGETHER;
    return store_reserve_area(store, (const char *)array + (size_t)(used + 1) * size, (size_t)count * size);
}

static int reserve_more(struct store *store, const void *array, size_t size, int used, int capacity)
{
    return used == 0 || used % RESERVED_TOGETHER != 0 ? STATUS_OK
                                                      : reserve_after(store, array, size, used, capacity);
}

int shared_reserve_first(struct store *store)
{
    struct shared_state *shared = shared_of(store);
    TRY(reserve_after(store, shared->tables, sizeof shared->tables[0], 0, SHARED_TABLES));
    return reserve_after(store, shared->uses, sizeof shared->uses[0], 0, SHARED_USES);
}

static void chain_table(struct shared_state *shared, struct table_state *table)
{
    int *bucket = &shared->buckets[table->id % SHARED_BUCKETS];
    table->next = *bucket;
    *bucket = (int)(table - shared->tables);
}

static bool is_idle(const struct table_state *table)
{
    for (int kind = 0; kind < USE_KIND_COUNT; kind++) {
        if (table->uses[kind] != 0)
            return false;
    }
    return true;
}

static void forget_table(struct shared_state *shared, struct table_state *table)
{
    if (table->id == 0)
        return;
    int *next = &shared->buckets[table->id % SHARED_BUCKETS];
    while (&shared->tables[*next] != table)
        next = &shared->tables[*next].next;
    *next = table->next;
    table->id = 0;
}

/* Reuses the idle entry with the oldest commit,
 * which is never one that the holder of the latch has just made or written. */
static int find_room(struct store *store, struct table_state **table)
{
    struct shared_state *shared = shared_of(store);
    if (shared->table_limit < SHARED_TABLES) {
        TRY(reserve_more(store, shared->tables, sizeof **table, shared->table_limit, SHARED_TABLES));
        *table = &shared->tables[++shared->table_limit];
        return STATUS_OK;
    }
    *table = NULL;
    for (struct table_state *other = &shared->tables[1]; other <= &shared->tables[SHARED_TABLES]; other++) {
        if (is_idle(other) && (*table == NULL || other->last_commit < (*table)->last_commit))
            *table = other;
    }
    if (*table == NULL)
        return diag_error(store->diag, ERR_LIMIT, "More than %d tables are in use at once.", SHARED_TABLES);
    forget_table(shared, *table);
    return STATUS_OK;
}

int shared_table(struct store *store, uint64_t id, struct table_state **table)
{
    assert(store_is_latched(store));
    struct shared_state *shared = shared_of(store);
    for (int index = shared->buckets[id % SHARED_BUCKETS]; index != 0; index = shared->tables[index].next) {
        if (shared->tables[index].id == id) {
            *table = &shared->tables[index];
            return STATUS_OK;
        }
    }
    TRY(find_room(store, table));
    /* Nothing is known of its past, so it is taken to have been written by the latest commits. */
    memset(*table, 0, sizeof **table);
    (*table)->last_commit = counter_last(store, COUNTER_COMMIT);
    (*table)->last_sync_commit = shared->last_sync_commit;
    order_stores();
    (*table)->id = id;
    chain_table(shared, *table);
    return STATUS_OK;
}

static void push_use(struct shared_state *shared, int *list, struct table_use *use)
{
    use->next = *list;
    *list = (int)(use - shared->uses);
}

int use_add(struct store *store, struct table_state *table, enum use_kind kind, struct table_use **use)
{
    assert(store_is_latched(store));
    struct shared_state *shared = shared_of(store);
    if (shared->free_uses == 0) {
        if (shared->use_limit == SHARED_USES)
            return diag_error(store->diag, ERR_LIMIT,
                              "Open cursors and transactions refer to tables %d times, which is the limit.",
                              SHARED_USES);
        TRY(reserve_more(store, shared->uses, sizeof **use, shared->use_limit, SHARED_USES));
        push_use(shared, &shared->free_uses, &shared->uses[++shared->use_limit]);
    }
    struct table_use *taken = &shared->uses[shared->free_uses];
    shared->free_uses = taken->next;
    memset(taken, 0, sizeof *taken);
    taken->kind = (uint8_t)kind;
    taken->slot = store->slot;
    taken->table = (int)(table - shared->tables);
    order_stores();
    taken->in_use = true;
    push_use(shared, &table->uses[kind], taken);
    *use = taken;
    return STATUS_OK;
}

void use_remove(struct shared_state *shared, struct table_use *use)
{
    use->in_use = false;
    order_stores();
    if (use->kind == USE_LOCK)
        use_table(shared, use)->counts.rolled_back += use->lock.rows_taken;
    int *next = &use_table(shared, use)->uses[use->kind];
    while (&shared->uses[*next] != use)
        next = &shared->uses[*next].next;
    *next = use->next;
    push_use(shared, &shared->free_uses, use);
}

void shared_repair(struct shared_state *shared)
{
    shared->repairs++;
    memset(shared->buckets, 0, sizeof shared->buckets);
    memset(shared->ring_in_use, 0, sizeof shared->ring_in_use);
    for (int i = 1; i <= shared->table_limit; i++) {
        struct table_state *table = &shared->tables[i];
        memset(table->uses, 0, sizeof table->uses);
        if (table->id == 0)
            continue;
        chain_table(shared, table);
        shared->ring_in_use[table->ring] = true;
        table->rows_are_known = false;
        table->rows_are_exact = false;
    }
    shared->free_uses = 0;
    for (int i = 1; i <= shared->use_limit; i++) {
        struct table_use *use = &shared->uses[i];
        push_use(shared, use->in_use ? &use_table(shared, use)->uses[use->kind] : &shared->free_uses, use);
    }
}
