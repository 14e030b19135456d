/* An entry is a 2-byte length and a key, and may wrap round the ring's end. If the length has IS_VACANCY set,
 * a tree's id (8) comes between the two. */
#include "txn/ring.h"

enum {
    IS_VACANCY = 0x8000
};

_Static_assert(2 * LIMIT_KEY_BYTES < IS_VACANCY,
               "the length of an index entry's key must leave the flag alone");

int ring_attach(struct link *link, struct table_state *table)
{
    struct board *board = board_of(link);
    int ring = 1;
    while (ring <= BOARD_RINGS && board->ring_in_use[ring])
        ring++;
    if (table->ring != 0 || ring > BOARD_RINGS)
        return STATUS_OK;
    if (ring > board->ring_limit) {
        TRY(link_reserve_area(link, board->rings[ring - 1], RING_BYTES));
        board->ring_limit = ring;
    }
    ring_overtake(table);
    board->ring_in_use[ring] = true;
    table->ring = ring;
    return STATUS_OK;
}

void ring_detach(struct board *board, struct table_state *table)
{
    board->ring_in_use[table->ring] = false;
    table->ring = 0;
}

void ring_overtake(struct table_state *table)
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

void ring_push_vacancy(struct board *board, struct table_state *table, uint64_t tree, struct slice key)
{
    if (table->ring == 0) {
        ring_overtake(table);
        return;
    }
    char *ring = board->rings[table->ring - 1];
    uint16_t length = (uint16_t)(key.length | (tree != 0 ? IS_VACANCY : 0));
    append(ring, table, &length, sizeof length);
    if (tree != 0)
        append(ring, table, &tree, sizeof tree);
    append(ring, table, key.data, key.length);
    if (table->ring_head - table->ring_tail > RING_BYTES)
        table->ring_tail = table->ring_head - RING_BYTES;
}

int ring_read(const struct board *board, const struct table_state *table, uint64_t *position,
              struct buffer *key, uint64_t *vacated_tree)
{
    const char *ring = board->rings[table->ring - 1];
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

bool ring_wants_vacancies(struct board *board, const struct table_state *table, uint64_t tree)
{
    const struct claim *claim = claim_first(board, table, CLAIM_CONSUMER);
    while (claim != NULL && claim->consumer.grouping_tree != tree)
        claim = claim_next(board, claim);
    return claim != NULL;
}

static struct claim *hindmost_before(struct board *board, const struct table_state *table, uint64_t least)
{
    struct claim *hindmost = NULL;
    for (struct claim *claim = claim_first(board, table, CLAIM_CONSUMER); claim != NULL;
         claim = claim_next(board, claim)) {
        if (claim->consumer.is_waiting && claim->consumer.seen < least) {
            hindmost = claim;
            least = claim->consumer.seen;
        }
    }
    return hindmost;
}

struct claim *ring_hindmost_waiter(struct board *board, const struct table_state *table)
{
    return hindmost_before(board, table, table->ring_head);
}

struct claim *ring_next_waiter(struct board *board, const struct table_state *table)
{
    return hindmost_before(board, table, UINT64_MAX);
}

void ring_wake_consumers(struct link *link, struct table_state *table, uint64_t count)
{
    for (struct claim *claim; count > 0 && (claim = ring_hindmost_waiter(board_of(link), table)) != NULL;
         count--) {
        claim->consumer.has_baton = true;
        claim->consumer.is_waiting = false;
        link_wake(link, claim->slot);
    }
}
