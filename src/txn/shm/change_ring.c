/* Writing and reading a change ring, and waking consumers. An entry is a 2-byte length and a key, and may
 * wrap round the ring's end. If the length has IS_VACANCY set, a tree's id (8) comes between the two. */
#include "txn/shm/change_ring.h"

#include <assert.h>

#include "base/buffer.h"
#include "txn/shm/shared_state.h"

enum {
    IS_VACANCY = 0x8000
};

_Static_assert(2 * LIMIT_KEY_BYTES < IS_VACANCY,
               "the length of an index entry's key must leave the flag alone");

int ring_attach(struct store *store, struct table_state *table)
{
    assert(store_is_latched(store));
    struct shared_state *shared = shared_of(store);
    int ring = 1;
    while (ring <= SHARED_RINGS && shared->ring_in_use[ring])
        ring++;
    if (table->ring != 0 || ring > SHARED_RINGS)
        return STATUS_OK;
    if (ring > shared->ring_limit) {
        TRY(store_reserve_area(store, shared->rings[ring - 1], RING_BYTES));
        shared->ring_limit = ring;
    }
    ring_invalidate(table);
    shared->ring_in_use[ring] = true;
    table->ring = ring;
    return STATUS_OK;
}

void ring_detach(struct shared_state *shared, struct table_state *table)
{
    shared->ring_in_use[table->ring] = false;
    table->ring = 0;
}

void ring_invalidate(struct table_state *table)
{
    table->ring_tail = ++table->ring_head;
}

static size_t before_wrap(uint64_t position, size_t size)
{
    size_t room = RING_BYTES - position % RING_BYTES;
    return size < room ? size : room;
}

static void append(char *ring, struct table_state *table, const void *data, size_t size)
{
    size_t first = before_wrap(table->ring_head, size);
    memcpy(ring + table->ring_head % RING_BYTES, data, first);
    memcpy(ring, (const char *)data + first, size - first);
    table->ring_head += size;
}

static void take(const char *ring, uint64_t *position, void *data, size_t size)
{
    size_t first = before_wrap(*position, size);
    memcpy(data, ring + *position % RING_BYTES, first);
    memcpy((char *)data + first, ring, size - first);
    *position += size;
}

void ring_push_vacancy(struct shared_state *shared, struct table_state *table, uint64_t tree,
                       struct slice key)
{
    if (table->ring == 0) {
        ring_invalidate(table);
        return;
    }
    char *ring = shared->rings[table->ring - 1];
    uint16_t length = (uint16_t)(key.length | (tree != 0 ? IS_VACANCY : 0));
    append(ring, table, &length, sizeof length);
    if (tree != 0)
        append(ring, table, &tree, sizeof tree);
    append(ring, table, key.data, key.length);
    if (table->ring_head - table->ring_tail > RING_BYTES)
        table->ring_tail = table->ring_head - RING_BYTES;
}

int ring_read(const struct shared_state *shared, const struct table_state *table, uint64_t *position,
              struct buffer *key, uint64_t *vacated_tree)
{
    const char *ring = shared->rings[table->ring - 1];
    uint64_t at = *position;
    uint16_t length;
    take(ring, &at, &length, sizeof length);
    *vacated_tree = 0;
    if (length & IS_VACANCY)
        take(ring, &at, vacated_tree, sizeof *vacated_tree);
    key->length = 0;
    TRY(buffer_reserve(key, length & ~IS_VACANCY));
    key->length = length & ~IS_VACANCY;
    take(ring, &at, key->data, key->length);
    *position = at;
    return STATUS_OK;
}

bool ring_wants_vacancies(struct shared_state *shared, const struct table_state *table, uint64_t tree)
{
    const struct table_use *use = use_first(shared, table, USE_CONSUMER);
    while (use != NULL && use->consumer.grouping_tree != tree)
        use = use_next(shared, use);
    return use != NULL;
}

struct table_use *ring_hindmost_waiter(struct shared_state *shared, const struct table_state *table)
{
    uint64_t least = table->ring_head;
    struct table_use *hindmost = NULL;
    for (struct table_use *use = use_first(shared, table, USE_CONSUMER); use != NULL;
         use = use_next(shared, use)) {
        if (use->consumer.is_waiting && use->consumer.seen < least) {
            hindmost = use;
            least = use->consumer.seen;
        }
    }
    return hindmost;
}

void ring_wake_consumers(struct store *store, struct table_state *table, uint64_t count)
{
    assert(store_is_latched(store));
    for (struct table_use *use; count > 0 && (use = ring_hindmost_waiter(shared_of(store), table)) != NULL;
         count--) {
        use->consumer.owes_handoff = true;
        use->consumer.is_waiting = false;
        store_wake(store, use->slot);
    }
}
