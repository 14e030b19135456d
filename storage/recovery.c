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
#include "storage/reserve.h"
#include "storage/store.h"
#include "storage/tree.h"

enum {
    CHECKPOINT_RECORD_SIZE = 56,
    OPENING_RECORD_SIZE = 36 /* a new environment puts one in the log's buffer */
};

static int offer_way_out(struct link *link, int status, const char *name)
{
    size_t prefix = strlen(TREE_PREFIX);
    if (status == -ERR_DAMAGED && strncmp(name, TREE_PREFIX, prefix) == 0 &&
        strtoull(name + prefix, NULL, 10) >= FIRST_USER_TREE)
        diag_append(link->diag,
                    "To go on without what that file held, put a file named %s" LOST_SUFFIX " in its place.",
                    name);
    return status;
}

static int require_file(struct link *link, uint64_t tree)
{
    struct store *store = link->store;
    char name[FILE_NAME_SIZE];
    char lost[FILE_NAME_SIZE + sizeof LOST_SUFFIX];
    TRY(tree_find_file_name(link, tree, name));
    (void)snprintf(lost, sizeof lost, "%s" LOST_SUFFIX, name);
    if (tree_file_is_cut(store, name))
        return offer_way_out(link, environment_error(link, DB_PAGE_NOTFOUND, "read", name), name);
    if (directory_has(store, name) || directory_has(store, lost))
        return STATUS_OK;
    return offer_way_out(link, directory_missing_file(store, link->diag, name), name);
}

/* A file that came back later would lack the commits that recovery had passed over. */
static int require_all_files(struct link *link)
{
    struct buffer trees = { 0 };
    int status = STATUS_OK;
    for (uint64_t tree = TREE_CATALOG; tree <= TREE_CHANGES && status == STATUS_OK; tree++)
        status = require_file(link, tree);
    if (status == STATUS_OK)
        status = tree_list_live(link, &trees);
    for (size_t i = 0; status == STATUS_OK && i < trees.length / sizeof(uint64_t); i++)
        status = require_file(link, ((const uint64_t *)trees.data)[i]);
    buffer_free(&trees);
    return status;
}

/* Recovery logs that it has closed the trees which it found open, but leaves that in the log's buffer. */
static int close_recovered_environment(struct link *link)
{
    DB_ENV *env = link->store->env;
    int error = env->log_flush(env, NULL);
    return error == 0 ? environment_close_in_order(link) : environment_error(link, error, "write", "log.*");
}

/* After a page has failed its checksum, only the recovery that reads the whole log will go on. The cache is
 * then begun again, since it may have pages that recovery did not find, and made up as zeros. */
static int replay(struct link *link)
{
    bool needs_whole_log = link->store->shared->remains.needs_whole_log;
    int status = environment_open_afresh(link, needs_whole_log ? DB_RECOVER_FATAL : DB_RECOVER);
    if (status == -ERR_DAMAGED && !needs_whole_log) {
        diag_forget_error(link->diag);
        status = environment_open_afresh(link, DB_RECOVER_FATAL);
    }
    TRY(offer_way_out(link, status, link->store->watch.suspect));
    TRY(close_recovered_environment(link));
    return environment_open_afresh(link, 0);
}

/* The whole log makes a missing file anew, if it goes back that far. */
static int replay_and_check(struct link *link)
{
    struct remains *remains = &link->store->shared->remains;
    TRY(replay(link));
    int status = require_all_files(link);
    if (status != -ERR_DAMAGED || remains->needs_whole_log)
        return status;
    remains->needs_whole_log = true;
    diag_forget_error(link->diag);
    environment_abandon(link->store);
    return replay_and_check(link);
}

static int recover(struct link *link)
{
    struct shared *shared = link->store->shared;
    bool is_first_in = !shared->counters_are_known;
    environment_abandon(link->store);
    shared->needs_recovery = true;
    shared->has_remains = true;
    link_area_is_suspect(link);
    crash_point("recovery.begin");
    if (is_first_in)
        TRY(log_check(link));
    TRY(log_file_secure_all(link));
    TRY(is_first_in ? replay_and_check(link) : replay(link));
    crash_point("recovery.replayed");
    TRY(handle_close_all(link));
    TRY(checkpoint_take(link));
    flush_note_recovery(link);
    shared->remains.needs_whole_log = false;
    shared->needs_recovery = false;
    crash_point("recovery.done");
    return STATUS_OK;
}

/* Gives Berkeley DB's result code. */
static int find_checkpoint_end(struct link *link, DB_LSN *end)
{
    DB_ENV *env = link->store->env;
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
static int open_closed_store(struct link *link)
{
    struct store *store = link->store;
    struct system_key key;
    struct slice counters;
    DB_LSN end;
    DB_LSN settled;
    TRY(environment_open_afresh(link, 0));
    if (store->is_being_created)
        return STATUS_OK;
    int error = log_file_end(link, &end);
    if (error == 0)
        error = find_checkpoint_end(link, &settled);
    if (error != 0)
        return environment_error(link, error, "read", "log.*");
    store->watch.newest_page = 0;
    int status = end_is_ok(tree_get(link, TREE_SYSTEM, system_key(&key, RECORD_COUNTERS, 0), &counters));
    if (store->watch.newest_page >= log_position_of(end) && !store->shared->needs_recovery) {
        char name[FILE_NAME_SIZE];
        log_file_name(name, (uint32_t)(store->watch.newest_page / LOG_FILE_BYTES));
        diag_forget_error(link->diag);
        return diag_error(link->diag, ERR_DAMAGED,
                          "The database is damaged: %s/%s is missing, cut short or overwritten.", store->path,
                          name);
    }
    TRY(status);
    if (log_position_of(settled) + OPENING_RECORD_SIZE != log_position_of(end))
        return recover(link);
    log_file_note_checkpoint(store, settled);
    return STATUS_OK;
}

int recovery_make_current(struct link *link)
{
    struct store *store = link->store;
    if (store->shared->needs_recovery)
        return recover(link);
    if (store->env != NULL && store->generation == store->shared->generation)
        return handle_tidy(link);
    return store->shared->generation == 0 ? open_closed_store(link) : environment_join(link);
}

static int count_open_trees(struct link *link, uint32_t *count)
{
    DB_ENV *env = link->store->env;
    DB_LOG_STAT *log;
    int error = env->log_stat(env, &log, 0);
    if (error != 0)
        return environment_error(link, error, "read", "log.*");
    *count = log->st_nfileid;
    reserve_free(log);
    return STATUS_OK;
}

/* Only a recovery can close the trees that a dead process had open. */
int recovery_prepare_to_close(struct link *link)
{
    uint32_t open_trees = 0;
    TRY(recovery_make_current(link));
    if (!link->store->shared->is_armed)
        return STATUS_OK;
    TRY(counter_save_exactly(link));
    TRY(handle_close_all(link));
    TRY(count_open_trees(link, &open_trees));
    return open_trees == 0 ? checkpoint_take(link) : recover(link);
}
