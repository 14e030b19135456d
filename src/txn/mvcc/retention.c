/* The merge may run while the shared state awaits repair, so the pins are found without following any list.
 */
#include "txn/mvcc/retention.h"

#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/shm/shared_state.h"

/* The keys that begin with the table and go on with `from` or more, up to `end`, or UINT64_MAX for all the
 * rest. */
static int keep(struct buffer *ranges, uint64_t tree, uint64_t table, struct log_position from, uint64_t end)
{
    struct kept_range range = { .tree = tree };
    struct log_key key;
    memcpy(range.low, log_key(&key, table, from).data, sizeof range.low);
    memcpy(range.high,
           log_key(&key, table + (end == UINT64_MAX), (struct log_position){ end == UINT64_MAX ? 0 : end, 0 })
               .data,
           sizeof range.high);
    return buffer_append(ranges, &range, sizeof range);
}

static int keep_for_pin(struct buffer *ranges, const struct table_state *table, uint64_t commit)
{
    if (commit < table->last_commit)
        TRY(keep(ranges, TREE_VERSIONS, table->id, (struct log_position){ commit, 0 }, commit + 1));
    return commit < table->last_move_commit ? keep(ranges, TREE_MOVES, table->id, LOG_START, UINT64_MAX)
                                            : STATUS_OK;
}

int retention_list_kept(struct store *store, struct buffer *ranges)
{
    struct shared_state *shared = shared_of(store);
    for (int i = 1; i <= shared->use_limit; i++) {
        const struct table_use *use = &shared->uses[i];
        if (use->in_use && use->kind == USE_PIN)
            TRY(keep_for_pin(ranges, use_table(shared, use), use->pin.commit));
    }
    if (store_area_state(store) != AREA_SOUND) {
        struct kept_range all = kept_every_change_log();
        return buffer_append(ranges, &all, sizeof all);
    }
    for (int i = 1; i <= shared->table_limit; i++) {
        for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
            struct log_position hindmost = log_hindmost(shared, &shared->tables[i], kind);
            if (log_is_before(hindmost, LOG_END))
                TRY(keep(ranges, TREE_CHANGES, log_id(shared->tables[i].id, kind), hindmost, UINT64_MAX));
        }
    }
    return STATUS_OK;
}
