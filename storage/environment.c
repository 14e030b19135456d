/* Berkeley DB's environment: opening it, recovering it, and letting go of one that is stale.
 *
 * The gate does all the locking, so there is no lock subsystem, and DB_NOLOCKING turns off Berkeley DB's
 * mutexes, which a dead process would leave locked. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "storage/crash_point.h"
#include "storage/reserve.h"
#include "storage/store.h"

enum {
    LOG_BUFFER_BYTES = 256 * 1024,
    LOG_REGION_BYTES = 8 * 1024 * 1024, /* has a record for each tree that any process has open */
    COPY_CACHE_BYTES = 8 * 1024 * 1024,
    COPY_LOG_BUFFER_BYTES = 32 * 1024, /* it is on the heap, so the reserve must be able to give it */
    GIGABYTE = 1024 * 1024 * 1024,
};

static void note_complaint(const DB_ENV *env, const char *prefix, const char *message)
{
    (void)prefix;
    struct store *store = env->app_private;
    if (store != NULL && store->complaint[0] == '\0')
        (void)snprintf(store->complaint, sizeof store->complaint, "%s", message);
}

static void ignore_message(const DB_ENV *env, const char *message)
{
    (void)env;
    (void)message;
}

int environment_error(struct link *link, int error, const char *action, const char *file)
{
    struct store *store = link->store;
    if (error == DB_RUNRECOVERY)
        store->shared->needs_recovery = true;
    int status;
    if (error > 0 && error != EINVAL)
        status = directory_error(store, link->diag, error, action, file);
    else
        status = diag_error(link->diag, ERR_DAMAGED, "Cannot %s %s/%s: the database is damaged (%s).", action,
                            store->path, file,
                            store->complaint[0] != '\0' ? store->complaint : db_strerror(error));
    store->complaint[0] = '\0';
    return status;
}

/* Berkeley DB does not say where it mapped its regions; the kernel does. */
static void unmap_regions(const struct store *store)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (maps == NULL)
        return;
    char *line = NULL;
    size_t capacity = 0;
    size_t length = strlen(store->path);
    while (getline(&line, &capacity, maps) > 0) {
        const char *path = strchr(line, '/');
        void *start;
        void *end;
        if (path != NULL && strncmp(path, store->path, length) == 0 &&
            strncmp(path + length, "/" REGION_PREFIX, strlen("/" REGION_PREFIX)) == 0 &&
            sscanf(line, "%p-%p", &start, &end) == 2)
            munmap(start, (size_t)((char *)end - (char *)start));
    }
    free(line);
    (void)fclose(maps);
}

/* An orderly close would walk lists that a dead process may have left half linked, and could spill the stale
 * log buffer over the recovered log. Under a panic, close only closes files. That loses the handles' few
 * kilobytes of heap, once for each recovery. */
static void abandon(struct store *store)
{
    if (store->env == NULL)
        return;
    store->env->app_private = NULL;
    store->env->set_flags(store->env, DB_PANIC_ENVIRONMENT, 1);
    store->env->close(store->env, 0);
    unmap_regions(store);
    store->env = NULL;
    store->update = NULL;
    store->handle_count = 0;
}

static int configure(DB_ENV *env, struct store *store, uint64_t cache)
{
    env->app_private = store;
    env->set_errcall(env, note_complaint);
    env->set_msgcall(env, ignore_message);
    int error = env->set_flags(env, DB_NOLOCKING | DB_NOMMAP | DB_TXN_WRITE_NOSYNC, 1);
    if (error == 0)
        error = env->set_cachesize(env, (u_int32_t)(cache / GIGABYTE), (u_int32_t)(cache % GIGABYTE), 1);
    if (error == 0) /* a bucket for each page, so that finding one seldom passes another */
        error = env->set_mp_tablesize(env, (u_int32_t)(cache / PAGE_BYTES));
    if (error == 0) /* none is ever locked, and making one for each bucket slows the start */
        error = env->set_mp_mtxcount(env, 1);
    if (error == 0)
        error = env->set_lg_max(env, LOG_FILE_BYTES);
    if (error == 0)
        error = env->set_lg_bsize(env, LOG_BUFFER_BYTES);
    return error != 0 ? error : env->set_lg_regionmax(env, LOG_REGION_BYTES);
}

/* Gives Berkeley DB's result code. */
static int open_with(struct store *store, u_int32_t flags)
{
    DB_ENV *env;
    int error = db_env_create(&env, 0);
    if (error != 0)
        return error;
    error = configure(env, store, store->shared->cache_bytes);
    if (error == 0)
        error = env->open(env, store->path, DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN | flags, FILE_MODE);
    if (error != 0) {
        env->close(env, 0);
        return error;
    }
    store->env = env;
    store->generation = store->shared->generation;
    return 0;
}

static int open_afresh(struct link *link, u_int32_t flags)
{
    TRY(directory_remove_files(link->store, link->diag, REGION_PREFIX));
    link->store->shared->generation++;
    int error = open_with(link->store, DB_CREATE | flags);
    return error == 0 ? STATUS_OK : environment_error(link, error, "open", "log.*");
}

static int recover(struct link *link)
{
    struct shared *shared = link->store->shared;
    abandon(link->store);
    if (shared->area_state == AREA_SOUND)
        shared->area_state = AREA_SUSPECT;
    crash_point("recovery.begin");
    if (shared->sync_error != 0)
        TRY(log_file_rewrite(link));

    /* After a page has failed its checksum, only the recovery that reads the whole log will go on. */
    int status = open_afresh(link, DB_RECOVER);
    if (status == -ERR_DAMAGED) {
        diag_forget_error(link->diag);
        status = open_afresh(link, DB_RECOVER_FATAL);
    }
    TRY(status);
    crash_point("recovery.replayed");
    TRY(environment_checkpoint(link));
    flush_note_recovery(link);
    shared->needs_recovery = false;
    crash_point("recovery.done");
    return STATUS_OK;
}

/* At the start of each visit. */
int environment_make_current(struct link *link)
{
    struct store *store = link->store;
    if (store->shared->needs_recovery)
        return recover(link);
    if (store->env != NULL && store->generation == store->shared->generation)
        return handle_tidy(link);
    if (store->shared->generation == 0)
        return open_afresh(link, 0);
    abandon(store);
    int error = open_with(store, 0);
    return error == 0 ? STATUS_OK : environment_error(link, error, "open", REGION_PREFIX "*");
}

/* The log file that records it must be named on disk before the older ones go. */
int environment_checkpoint_named(struct link *link)
{
    DB_ENV *env = link->store->env;
    int error = env->txn_checkpoint(env, 0, 0, DB_FORCE);
    if (error != 0) {
        /* The kernel may have dropped pages that the cache now takes for clean; the log still has them. */
        link->store->shared->needs_recovery = true;
        return environment_error(link, error, "write", "tree.*");
    }
    crash_point("checkpoint.taken");
    DB_LSN end;
    if (log_file_end(link, &end) != 0 || end.file != link->store->shared->named_log_number)
        TRY(directory_sync(link->store, link->diag));
    rebuild_forget_if_dead(link);
    error = backup_needs_log(link) ? 0 : env->log_archive(env, NULL, DB_ARCH_REMOVE);
    return error == 0 ? STATUS_OK : environment_error(link, error, "remove", "log.*");
}

/* Berkeley DB never syncs the directory, and a log file may only go once the trees that it made are named.
 * Whoever makes a tree syncs the directory in that visit, or else dies and is followed by a recovery. */
int environment_checkpoint(struct link *link)
{
    TRY(directory_sync(link->store, link->diag));
    return environment_checkpoint_named(link);
}

/* The last one out leaves a store that needs no recovery. */
static int settle(struct link *link)
{
    TRY(environment_make_current(link));
    if (!link->store->shared->is_armed)
        return STATUS_OK;
    TRY(counter_save_exactly(link));
    TRY(handle_close_all(link));
    return environment_checkpoint(link);
}

int environment_close(struct link *link, bool is_last)
{
    struct store *store = link->store;
    int status = is_last ? settle(link) : STATUS_OK;
    if (store->env == NULL || store->shared->needs_recovery ||
        store->generation != store->shared->generation) {
        abandon(store);
        return status;
    }
    status = first_error(status, handle_close_all(link));
    int error = store->env->close(store->env, 0);
    store->env = NULL;
    return first_error(status, error == 0 ? STATUS_OK : environment_error(link, error, "close", "log.*"));
}

/* Gives Berkeley DB's result code. Recovery ends with a checkpoint, which syncs every tree that it changed.
 */
static int replay_privately(struct store *copy)
{
    DB_ENV *env;
    int error = db_env_create(&env, 0);
    if (error != 0)
        return error;
    error = configure(env, copy, COPY_CACHE_BYTES);
    if (error == 0)
        error = env->set_lg_bsize(env, COPY_LOG_BUFFER_BYTES);
    if (error == 0)
        error = env->open(
            env, copy->path,
            DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN | DB_CREATE | DB_PRIVATE | DB_RECOVER_FATAL, FILE_MODE);
    if (error == 0)
        error = env->txn_checkpoint(env, 0, 0, DB_FORCE);
    if (error == 0)
        error = env->log_archive(env, NULL, DB_ARCH_REMOVE);
    int close_error = env->close(env, 0);
    return error != 0 ? error : close_error;
}

int environment_recover_copy(struct store *copy, struct diag *diag)
{
    reserve_allow(true);
    int error = replay_privately(copy);
    bool lacked_memory = reserve_has_refused();
    reserve_allow(false);
    if (error == 0)
        return STATUS_OK;
    if (lacked_memory)
        return STATUS_NO_MEMORY;
    if (error > 0 && error != EINVAL)
        return directory_error(copy, diag, error, "replay", "log.*");
    return diag_error(diag, ERR_DAMAGED, "The log cannot be replayed in the copy %s (%s).", copy->path,
                      copy->complaint[0] != '\0' ? copy->complaint : db_strerror(error));
}
