/* An entry is a 2-byte length and a key, and may wrap round the ring's end. */
#include "txn/ring.h"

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

static void copy_in(char *ring, uint64_t position, const void *data, size_t size)
{
    size_t first = before_wrap(position, size);
    memcpy(ring + position % RING_BYTES, data, first);
    memcpy(ring, (const char *)data + first, size - first);
}

static void copy_out(const char *ring, uint64_t position, void *data, size_t size)
{
    size_t first = before_wrap(position, size);
    memcpy(data, ring + position % RING_BYTES, first);
    memcpy((char *)data + first, ring, size - first);
}

void ring_push(struct board *board, struct table_state *table, struct slice key)
{
    if (table->ring == 0) {
        ring_overtake(table);
        return;
    }
    uint16_t length = (uint16_t)key.length;
    copy_in(board->rings[table->ring - 1], table->ring_head, &length, sizeof length);
    copy_in(board->rings[table->ring - 1], table->ring_head + sizeof length, key.data, length);
    table->ring_head += sizeof length + length;
    if (table->ring_head - table->ring_tail > RING_BYTES)
        table->ring_tail = table->ring_head - RING_BYTES;
}

int ring_read(const struct board *board, const struct table_state *table, uint64_t *position,
              struct buffer *key)
{
    uint16_t length;
    copy_out(board->rings[table->ring - 1], *position, &length, sizeof length);
    key->length = 0;
    TRY(buffer_reserve(key, length));
    copy_out(board->rings[table->ring - 1], *position + sizeof length, key->data, length);
    key->length = length;
    *position += sizeof length + length;
    return STATUS_OK;
}

struct claim *ring_hindmost_waiter(struct board *board, const struct table_state *table)
{
    struct claim *hindmost = NULL;
    uint64_t least = table->ring_head;
    for (struct claim *claim = claim_first(board, table, CLAIM_CONSUMER); claim != NULL;
         claim = claim_next(board, claim)) {
        if (claim->consumer.is_waiting && claim->consumer.seen < least) {
            hindmost = claim;
            least = claim->consumer.seen;
        }
    }
    return hindmost;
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
