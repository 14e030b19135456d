/* Bringing a store into use: after an orderly close, or by recovery.
 *
 * Recovery rewrites the trees and ends by removing old log files, and Berkeley DB goes through with it
 * whatever is missing. So the first process in, which cannot know what has become of the files, looks before
 * it lets that happen.
 *
 * The log names a tree by a number, which is given out again. A replay of the whole log, as in a backup,
 * follows those numbers only if the log says of each that it was closed before the environment was begun
 * afresh. */
#include <stdio.h>
#include <stdlib.h>

#include "storage/care.h"
#include "storage/crash_point.h"
#include "storage/database.h"
#include "storage/reserve.h"
#include "storage/tree.h"

enum {
    CHECKPOINT_RECORD_SIZE = 56,
    OPENING_RECORD_SIZE = 36 /* a new environment puts one in the log's buffer */
};

static int offer_way_out(struct store *store, int status, const char *name)
{
    size_t prefix = strlen(TREE_PREFIX);
    if (status == -ERR_DAMAGED && strncmp(name, TREE_PREFIX, prefix) == 0 &&
        strtoull(name + prefix, NULL, 10) >= FIRST_USER_TREE)
        diag_append(store->diag,
                    "To go on without what that file held, put a file named %s" LOST_SUFFIX " in its place.",
                    name);
    return status;
}

static int require_file(struct store *store, uint64_t tree)
{
    struct database *database = store->database;
    char name[FILE_NAME_SIZE];
    char lost[FILE_NAME_SIZE + sizeof LOST_SUFFIX];
    TRY(tree_find_file_name(store, tree, name));
    (void)snprintf(lost, sizeof lost, "%s" LOST_SUFFIX, name);
    if (tree_file_is_cut(database, name))
        return offer_way_out(store, environment_error(store, DB_PAGE_NOTFOUND, "read", name), name);
    if (directory_has(database, name) || directory_has(database, lost))
        return STATUS_OK;
    return offer_way_out(store, directory_missing_file(database, store->diag, name), name);
}

/* A file that came back later would lack the commits that recovery had passed over. */
static int require_all_files(struct store *store)
{
    struct buffer trees = { 0 };
    int status = STATUS_OK;
    for (uint64_t tree = TREE_CATALOG; tree <= TREE_CHANGES && status == STATUS_OK; tree++)
        status = require_file(store, tree);
    if (status == STATUS_OK)
        status = tree_list_live(store, &trees);
    for (size_t i = 0; status == STATUS_OK && i < trees.length / sizeof(uint64_t); i++)
        status = require_file(store, ((const uint64_t *)trees.data)[i]);
    buffer_free(&trees);
    return status;
}

/* Recovery logs that it has closed the trees which it found open, but leaves that in the log's buffer. */
static int close_recovered_environment(struct store *store)
{
    DB_ENV *env = store->database->env;
    int error = env->log_flush(env, NULL);
    return error == 0 ? environment_close_in_order(store) : environment_error(store, error, "write", "log.*");
}

/* After a page has failed its checksum, only the recovery that reads the whole log will go on. The cache is
 * then begun again, since it may have pages that recovery did not find, and made up as zeros. */
static int replay(struct store *store)
{
    bool needs_whole_log = store->database->shared->remains.needs_whole_log;
    int status = environment_open_afresh(store, needs_whole_log ? DB_RECOVER_FATAL : DB_RECOVER);
    if (status == -ERR_DAMAGED && !needs_whole_log) {
        diag_forget_error(store->diag);
        status = environment_open_afresh(store, DB_RECOVER_FATAL);
    }
    TRY(offer_way_out(store, status, store->database->watch.suspect));
    TRY(close_recovered_environment(store));
    return environment_open_afresh(store, 0);
}

/* The whole log makes a missing file anew, if it goes back that far. */
static int replay_and_check(struct store *store)
{
    struct remains *remains = &store->database->shared->remains;
    TRY(replay(store));
    int status = require_all_files(store);
    if (status != -ERR_DAMAGED || remains->needs_whole_log)
        return status;
    remains->needs_whole_log = true;
    diag_forget_error(store->diag);
    environment_abandon(store->database);
    return replay_and_check(store);
}

static int recover(struct store *store)
{
    struct shared *shared = store->database->shared;
    bool is_first_in = !shared->counters_are_known;
    environment_abandon(store->database);
    shared->needs_recovery = true;
    shared->has_remains = true;
    store_area_is_suspect(store);
    crash_point("recovery.begin");
    if (is_first_in)
        TRY(log_check(store));
    TRY(log_file_secure_all(store));
    TRY(is_first_in ? replay_and_check(store) : replay(store));
    crash_point("recovery.replayed");
    TRY(handle_close_all(store));
    TRY(checkpoint_take(store));
    flush_note_recovery(store);
    shared->remains.needs_whole_log = false;
    shared->needs_recovery = false;
    crash_point("recovery.done");
    return STATUS_OK;
}

/* Gives Berkeley DB's result code. */
static int find_checkpoint_end(struct store *store, DB_LSN *end)
{
    DB_ENV *env = store->database->env;
    DB_TXN_STAT *updates;
    int error = env->txn_stat(env, &updates, 0);
    if (error != 0)
        return error;
    *end = (DB_LSN){ updates->st_last_ckp.file, updates->st_last_ckp.offset + CHECKPOINT_RECORD_SIZE };
    reserve_free(updates);
    return 0;
}

/* An orderly close writes the counters and then a checkpoint. So their page says how far the log must reach,
 * and a log that goes on past a checkpoint needs recovery although the shared file is gone. */
static int open_closed_store(struct store *store)
{
    struct database *database = store->database;
    struct system_key key;
    struct slice counters;
    DB_LSN end;
    DB_LSN settled;
    TRY(environment_open_afresh(store, 0));
    if (database->is_being_created)
        return STATUS_OK;
    int error = log_file_end(store, &end);
    if (error == 0)
        error = find_checkpoint_end(store, &settled);
    if (error != 0)
        return environment_error(store, error, "read", "log.*");
    database->watch.newest_page = 0;
    int status = end_is_ok(tree_get(store, TREE_SYSTEM, system_key(&key, RECORD_COUNTERS, 0), &counters));
    if (database->watch.newest_page >= log_position_of(end) && !database->shared->needs_recovery) {
        char name[FILE_NAME_SIZE];
        log_file_name(name, (uint32_t)(database->watch.newest_page / LOG_FILE_BYTES));
        diag_forget_error(store->diag);
        return diag_error(store->diag, ERR_DAMAGED,
                          "The database is damaged: %s/%s is missing, cut short or overwritten.",
                          database->path, name);
    }
    TRY(status);
    if (log_position_of(settled) + OPENING_RECORD_SIZE != log_position_of(end))
        return recover(store);
    log_file_note_checkpoint(database, settled);
    return STATUS_OK;
}

int recovery_make_current(struct store *store)
{
    struct database *database = store->database;
    if (database->shared->needs_recovery)
        return recover(store);
    if (database->env != NULL && database->generation == database->shared->generation)
        return handle_tidy(store);
    return database->shared->generation == 0 ? open_closed_store(store) : environment_join(store);
}

static int count_open_trees(struct store *store, uint32_t *count)
{
    DB_ENV *env = store->database->env;
    DB_LOG_STAT *log;
    int error = env->log_stat(env, &log, 0);
    if (error != 0)
        return environment_error(store, error, "read", "log.*");
    *count = log->st_nfileid;
    reserve_free(log);
    return STATUS_OK;
}

/* Only a recovery can close the trees that a dead process had open. */
int recovery_prepare_to_close(struct store *store)
{
    uint32_t open_trees = 0;
    TRY(recovery_make_current(store));
    if (!store->database->shared->is_armed)
        return STATUS_OK;
    TRY(counter_save_exactly(store));
    TRY(handle_close_all(store));
    TRY(count_open_trees(store, &open_trees));
    return open_trees == 0 ? checkpoint_take(store) : recover(store);
}
