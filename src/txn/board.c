/* Allocating the board's table entries and claims, and rebuilding what links them. */
#include "txn/board.h"

#include <string.h>

#include "storage/counter.h"

enum {
    RESERVED_TOGETHER = 256 /* entries given disk space at one time */
};

static int reserve_after(struct link *link, const void *array, size_t size, int used, int capacity)
{
    int count = capacity - used < RESERVED_TOGETHER ? capacity - used : RESERVED_TOGETHER;
    return link_reserve_area(link, (const char *)array + (size_t)(used + 1) * size, (size_t)count * size);
}

static int reserve_more(struct link *link, const void *array, size_t size, int used, int capacity)
{
    return used == 0 || used % RESERVED_TOGETHER != 0 ? STATUS_OK
                                                      : reserve_after(link, array, size, used, capacity);
}

int board_reserve_first(struct link *link)
{
    struct board *board = board_of(link);
    TRY(reserve_after(link, board->tables, sizeof board->tables[0], 0, BOARD_TABLES));
    return reserve_after(link, board->claims, sizeof board->claims[0], 0, BOARD_CLAIMS);
}

static void chain_table(struct board *board, struct table_state *table)
{
    int *bucket = &board->buckets[table->id % BOARD_BUCKETS];
    table->next = *bucket;
    *bucket = (int)(table - board->tables);
}

static bool is_idle(const struct table_state *table)
{
    for (int kind = 0; kind < CLAIM_KIND_COUNT; kind++) {
        if (table->claims[kind] != 0)
            return false;
    }
    return !table->has_litter;
}

static void forget_table(struct board *board, struct table_state *table)
{
    if (table->id == 0)
        return;
    int *link = &board->buckets[table->id % BOARD_BUCKETS];
    while (&board->tables[*link] != table)
        link = &board->tables[*link].next;
    *link = table->next;
    table->id = 0;
}

/* Reuses the idle entry with the oldest commit,
 * which is never one that this visit has just made or written. */
static int find_room(struct link *link, struct table_state **table)
{
    struct board *board = board_of(link);
    if (board->table_limit < BOARD_TABLES) {
        TRY(reserve_more(link, board->tables, sizeof **table, board->table_limit, BOARD_TABLES));
        *table = &board->tables[++board->table_limit];
        return STATUS_OK;
    }
    *table = NULL;
    for (struct table_state *other = &board->tables[1]; other <= &board->tables[BOARD_TABLES]; other++) {
        if (is_idle(other) && (*table == NULL || other->last_commit < (*table)->last_commit))
            *table = other;
    }
    if (*table == NULL)
        return diag_error(link->diag, ERR_LIMIT, "More than %d tables are in use at once.", BOARD_TABLES);
    forget_table(board, *table);
    return STATUS_OK;
}

int board_table(struct link *link, uint64_t id, struct table_state **table)
{
    struct board *board = board_of(link);
    for (int index = board->buckets[id % BOARD_BUCKETS]; index != 0; index = board->tables[index].next) {
        if (board->tables[index].id == id) {
            *table = &board->tables[index];
            return STATUS_OK;
        }
    }
    TRY(find_room(link, table));
    /* Nothing is known of its past, so it is taken to have been written by the latest commits. */
    memset(*table, 0, sizeof **table);
    (*table)->last_commit = counter_last(link, COUNTER_COMMIT);
    (*table)->last_sync_commit = board->last_sync_commit;
    board_order_stores();
    (*table)->id = id;
    chain_table(board, *table);
    return STATUS_OK;
}

static void push_claim(struct board *board, int *list, struct claim *claim)
{
    claim->next = *list;
    *list = (int)(claim - board->claims);
}

int board_claim(struct link *link, struct table_state *table, enum claim_kind kind, struct claim **claim)
{
    struct board *board = board_of(link);
    if (board->free_claims == 0) {
        if (board->claim_limit == BOARD_CLAIMS)
            return diag_error(link->diag, ERR_LIMIT,
                              "Open cursors and transactions refer to tables %d times, which is the limit.",
                              BOARD_CLAIMS);
        TRY(reserve_more(link, board->claims, sizeof **claim, board->claim_limit, BOARD_CLAIMS));
        push_claim(board, &board->free_claims, &board->claims[++board->claim_limit]);
    }
    struct claim *taken = &board->claims[board->free_claims];
    board->free_claims = taken->next;
    memset(taken, 0, sizeof *taken);
    taken->kind = (uint8_t)kind;
    taken->slot = link->slot;
    taken->table = (int)(table - board->tables);
    board_order_stores();
    taken->in_use = true;
    push_claim(board, &table->claims[kind], taken);
    *claim = taken;
    return STATUS_OK;
}

void board_unclaim(struct board *board, struct claim *claim)
{
    claim->in_use = false;
    board_order_stores();
    if (claim->kind == CLAIM_LOCK)
        claim_table(board, claim)->counts.rolled_back += claim->lock.rows_taken;
    int *link = &claim_table(board, claim)->claims[claim->kind];
    while (&board->claims[*link] != claim)
        link = &board->claims[*link].next;
    *link = claim->next;
    push_claim(board, &board->free_claims, claim);
}

void board_repair(struct board *board)
{
    board->repairs++;
    memset(board->buckets, 0, sizeof board->buckets);
    memset(board->ring_in_use, 0, sizeof board->ring_in_use);
    for (int i = 1; i <= board->table_limit; i++) {
        struct table_state *table = &board->tables[i];
        memset(table->claims, 0, sizeof table->claims);
        if (table->id == 0)
            continue;
        chain_table(board, table);
        board->ring_in_use[table->ring] = true;
        table->rows_are_known = false;
        table->rows_are_exact = false;
    }
    board->free_claims = 0;
    for (int i = 1; i <= board->claim_limit; i++) {
        struct claim *claim = &board->claims[i];
        push_claim(board,
                   claim->in_use ? &claim_table(board, claim)->claims[claim->kind] : &board->free_claims,
                   claim);
    }
}
