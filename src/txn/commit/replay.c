/* A follower does to its shared state what commit.c did to the leader's. So that it need not read the rows,
 * which may be in a sorted run, each commit has a summary, of varints:
 *
 *     'U' 0 (8) -> for each tree: table, enum tree_part, rows added, and the rows and bytes of each log */
#include "txn/commit/replay.h"

#include <string.h>

#include "base/buffer.h"
#include "base/status.h"
#include "storage/btree/btree_cursor.h"
#include "storage/region/handle.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/wal/entry.h"
#include "storage/wal/record.h"
#include "storage/write_batch.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription_store.h"
#include "txn/commit/commit.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/table/layout.h"
#include "txn/writeset/write_set.h"

enum tree_part {
    PART_OTHER,
    PART_ROWS,
    PART_MOVES
};

enum summary_field {
    SUMMARY_TABLE,
    SUMMARY_PART,
    SUMMARY_ADDED_ROWS,
    SUMMARY_LOGGED,
    SUMMARY_FIELDS = SUMMARY_LOGGED + 2 * LOG_KIND_COUNT
};

int replay_add_summary(struct backend *backend, const struct commit *commit)
{
    struct system_key key;
    backend->value.length = 0;
    for (const struct write_tree *tree = commit->writes == NULL ? NULL : commit->writes->trees; tree != NULL;
         tree = tree->next) {
        uint64_t fields[SUMMARY_FIELDS] = { tree->table,
                                            tree->tree & WRITE_TREE_OF_MOVES ? PART_MOVES : PART_OTHER };
        if (tree->tree == tree->table) {
            fields[SUMMARY_PART] = PART_ROWS;
            fields[SUMMARY_ADDED_ROWS] = (uint64_t)tree->added_rows;
            memcpy(&fields[SUMMARY_LOGGED], tree->logged, sizeof tree->logged);
        }
        for (int i = 0; tree->tree != TREE_SYSTEM && i < SUMMARY_FIELDS; i++)
            TRY(buffer_append_varint(&backend->value, fields[i]));
    }
    return batch_put(commit->batch, TREE_SYSTEM, system_key(&key, RECORD_SUMMARY, 0),
                     buffer_slice(&backend->value));
}

struct replay {
    struct backend *backend;
    struct record_header *record;
    uint64_t commit;
    bool is_written;
};

static void update_before_write(const struct replay *replay, struct table_state *table,
                                const uint64_t *fields)
{
    table->last_commit = replay->commit;
    if (table->id == CATALOG_TABLE)
        replay->backend->shared->schema_commit = replay->commit;
    if (fields[SUMMARY_PART] == PART_MOVES)
        table->last_move_commit = replay->commit;
}

static void update_after_write(struct backend *backend, struct table_state *table, const uint64_t *fields)
{
    struct log_size logged[LOG_KIND_COUNT];
    memcpy(logged, &fields[SUMMARY_LOGGED], sizeof logged);
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        table->logged[kind].rows += logged[kind].rows;
        table->logged[kind].bytes += logged[kind].bytes;
        if (logged[kind].rows != 0)
            log_announce(backend, table, kind);
    }
    table->rows += (int64_t)fields[SUMMARY_ADDED_ROWS];
    table_wake_watchers(backend, table);
    for (int slot = 0; table->id == CATALOG_TABLE && slot < store_slot_limit(&backend->store); slot++)
        store_wake(&backend->store, slot);
}

static int use_summary(const struct replay *replay, const struct batch_entry *entry)
{
    for (struct slice rest = entry->value; rest.length > 0;) {
        uint64_t fields[SUMMARY_FIELDS];
        struct table_state *table;
        for (int i = 0; i < SUMMARY_FIELDS; i++) {
            if (!take_varint(&rest, &fields[i]))
                return backend_damaged(replay->backend);
        }
        TRY(shared_table(&replay->backend->store, fields[SUMMARY_TABLE], &table));
        if (!replay->is_written)
            update_before_write(replay, table, fields);
        else if (fields[SUMMARY_PART] == PART_ROWS)
            update_after_write(replay->backend, table, fields);
    }
    return STATUS_OK;
}

static int note_drop(const struct replay *replay, const struct batch_entry *entry)
{
    return entry->value.length != sizeof(uint64_t)
               ? backend_damaged(replay->backend)
               : commit_note_drop(replay->backend, replay->commit, get_u64(entry->value.data),
                                  get_u64(entry->key.data + 1));
}

static int reload_subscription(const struct replay *replay, const struct batch_entry *entry)
{
    return subscription_reload(replay->backend, (struct tree_entry){ entry->key, entry->value });
}

static int each_system_record(const struct replay *replay, enum system_record kind,
                              int (*use)(const struct replay *replay, const struct batch_entry *entry))
{
    struct slice entries = record_entries(replay->record);
    for (struct batch_entry entry = { 0 }; entry_decode(&entries, &entry);) {
        if (entry.tree == TREE_SYSTEM && entry.key.length == sizeof(struct system_key) &&
            entry.key.data[0] == (char)kind)
            TRY(use(replay, &entry));
    }
    return STATUS_OK;
}

static int replay_record(struct backend *backend, struct record_header *record)
{
    struct replay replay = { backend, record, record->last[COUNTER_COMMIT], false };
    TRY(each_system_record(&replay, RECORD_SUMMARY, use_summary));
    TRY(each_system_record(&replay, RECORD_DROPPED_TREE, note_drop));
    TRY(store_write_record(&backend->store, record));
    replay.is_written = true;
    TRY(each_system_record(&replay, RECORD_SUMMARY, use_summary));
    return each_system_record(&replay, RECORD_SUBSCRIPTION, reload_subscription);
}

/* A failure may leave the shared state ahead of the store, so nothing more is read. */
int replay_piece(struct backend *backend, struct slice piece)
{
    struct record_header *record;
    int status = inbox_put(&backend->store, piece);
    while (status == STATUS_OK && (status = inbox_next(&backend->store, &record)) == STATUS_OK) {
        TRY(backend_latch_uncancelled(backend));
        status = replay_record(backend, record);
        if (status != STATUS_OK)
            replica_depose(&backend->store);
        backend_unlatch(backend);
    }
    TRY(end_is_ok(status));
    store_maintain(&backend->store);
    return STATUS_OK;
}
