/* Berkeley DB's environment: opening and closing it, letting go of one that is stale, and wording its errors.
 *
 * The gate does all the locking, so there is no lock subsystem, and DB_NOLOCKING turns off Berkeley DB's
 * mutexes, which a dead process would leave locked. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/descriptor.h"
#include "storage/rand_state.h"
#include "storage/reserve.h"
#include "storage/store.h"

enum {
    LOG_BUFFER_BYTES = 256 * 1024,
    LOG_REGION_BYTES = 8 * 1024 * 1024, /* has a record for each tree that any process has open */
    COPY_CACHE_BYTES = 8 * 1024 * 1024,
    COPY_LOG_BUFFER_BYTES = 32 * 1024, /* it is on the heap, so the reserve must be able to give it */
    GIGABYTE = 1024 * 1024 * 1024,
};

/* Each new environment complains that its mutexes do not lock. */
static void note_complaint(const DB_ENV *env, const char *prefix, const char *message)
{
    (void)prefix;
    struct store *store = env->app_private;
    if (store == NULL || store->complaint[0] != '\0' || strstr(message, "BDB2016") != NULL)
        return;
    const char *home = strstr(message, store->home);
    if (home == NULL)
        (void)snprintf(store->complaint, sizeof store->complaint, "%s", message);
    else
        (void)snprintf(store->complaint, sizeof store->complaint, "%.*s%s%s", (int)(home - message), message,
                       store->path, home + strlen(store->home));
    if (store->watch.is_opening)
        watch_note_suspect(&store->watch);
}

static void ignore_message(const DB_ENV *env, const char *message)
{
    (void)env;
    (void)message;
}

/* A panic turns whatever caused it into DB_RUNRECOVERY, and the call that met it may even succeed. */
static void note_panic(DB_ENV *env, u_int32_t event, void *cause)
{
    struct store *store = env->app_private;
    if (event != DB_EVENT_PANIC || store == NULL)
        return;
    int error = *(const int *)cause;
    if (error > 0 && error != EINVAL && error != ENOENT)
        watch_note_failure(&store->watch, error, NULL, "");
    store->watch.failure.is_final = store->watch.failure.error != 0;
    if (store->shared != NULL)
        store->shared->needs_recovery = true;
}

static int describe(const struct store *store, struct diag *diag, int error, const char *action,
                    const char *file)
{
    const struct failure *failure = &store->watch.failure;
    if (failure->error != 0) {
        error = failure->error;
        action = failure->action != NULL ? failure->action : action;
        file = failure->file[0] != '\0' ? failure->file : file;
    }
    if (error == EBADMSG)
        return diag_error(diag, ERR_DAMAGED,
                          "The database is damaged: page %" PRIu32 " of %s/%s is blank or overwritten.",
                          failure->page, store->path, file);
    if (error == DB_PAGE_NOTFOUND)
        return diag_error(diag, ERR_DAMAGED, "The database is damaged: %s/%s is cut short.", store->path,
                          file);
    if (error > 0 && error != EINVAL)
        return directory_error(store, diag, error, action, file);
    return diag_error(diag, ERR_DAMAGED, "Cannot %s %s/%s: the database is damaged (%s).", action,
                      store->path, file, store->complaint[0] != '\0' ? store->complaint : db_strerror(error));
}

int environment_error(struct link *link, int error, const char *action, const char *file)
{
    struct store *store = link->store;
    if (error == DB_RUNRECOVERY)
        store->shared->needs_recovery = true;
    int status = describe(store, link->diag, error, action, file);
    store->complaint[0] = '\0';
    if (!store->watch.failure.is_final)
        store->watch.failure.error = 0;
    return status;
}

static void forget(struct store *store)
{
    watch_end_environment(&store->watch);
    store->env = NULL;
    store->update = NULL;
    store->handle_count = 0;
}

/* An orderly close would walk lists that a dead process may have left half linked, and could spill the stale
 * log buffer over the recovered log. Under a panic, close only closes files. */
void environment_abandon(struct store *store)
{
    if (store->env == NULL)
        return;
    store->env->app_private = NULL;
    store->env->set_flags(store->env, DB_PANIC_ENVIRONMENT, 1);
    store->env->close(store->env, 0);
    regions_unmap(store);
    forget(store);
}

static int configure(DB_ENV *env, struct store *store, uint64_t cache)
{
    env->app_private = store;
    env->set_errcall(env, note_complaint);
    env->set_msgcall(env, ignore_message);
    env->set_event_notify(env, note_panic);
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

/* Gives Berkeley DB's result code. It passes over some failures, as if a file had ended or were not there. */
static int open_watched(DB_ENV *env, struct store *store, u_int32_t flags)
{
    struct watch *watch = &store->watch;
    watch->failure = (struct failure){ 0 };
    watch->has_suspect = false;
    watch->is_opening = true;
    bool were_reserved = descriptor_reserve_standard();
    rand_state_set_aside();
    int error = env->open(env, store->home, DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN | flags, FILE_MODE);
    rand_state_restore();
    descriptor_release_standard(were_reserved);
    watch->is_opening = false;
    if (!watch->has_suspect)
        watch->suspect[0] = '\0';
    return error != 0 ? error : watch->failure.error;
}

int environment_refuse_config(const struct store *store, struct diag *diag)
{
    if (!directory_has(store, "DB_CONFIG"))
        return STATUS_OK;
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "%s holds a file named DB_CONFIG, which would override the engine's Berkeley DB "
                      "settings. Remove it.",
                      store->path);
}

static int open_with(struct link *link, u_int32_t flags, const char *files)
{
    struct store *store = link->store;
    DB_ENV *env = NULL;
    struct regions others;
    TRY(environment_refuse_config(store, link->diag));
    regions_list(store, &others);
    int error = db_env_create(&env, 0);
    if (error == 0)
        error = configure(env, store, store->shared->cache_bytes);
    if (error == 0)
        error = open_watched(env, store, flags);
    if (error == 0) {
        regions_note_new(store, &others);
        store->env = env;
        store->generation = store->shared->generation;
        return STATUS_OK;
    }
    int status = environment_error(link, error, "open",
                                   store->watch.suspect[0] != '\0' ? store->watch.suspect : files);
    if (env != NULL)
        env->close(env, 0);
    regions_note_new(store, &others);
    regions_unmap(store);
    forget(store);
    return status;
}

int environment_open_afresh(struct link *link, u_int32_t flags)
{
    TRY(directory_remove_files(link->store, link->diag, REGION_PREFIX));
    link->store->shared->generation++;
    return open_with(link, DB_CREATE | flags, "log.*");
}

int environment_join(struct link *link)
{
    environment_abandon(link->store);
    return open_with(link, 0, REGION_PREFIX "*");
}

int environment_close_in_order(struct link *link)
{
    struct store *store = link->store;
    int status = handle_close_all(link);
    int error = store->env->close(store->env, 0);
    if (error != 0)
        regions_unmap(store);
    forget(store);
    return first_error(status, error == 0 ? STATUS_OK : environment_error(link, error, "close", "log.*"));
}

int environment_close(struct link *link)
{
    struct store *store = link->store;
    if (store->env != NULL && !store->shared->needs_recovery &&
        store->generation == store->shared->generation)
        return environment_close_in_order(link);
    environment_abandon(store);
    return STATUS_OK;
}

/* Gives Berkeley DB's result code. Recovery ends with a checkpoint,
 * which syncs every tree that it changed. */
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
        error = open_watched(env, copy, DB_CREATE | DB_PRIVATE | DB_RECOVER_FATAL);
    if (error == 0)
        error = env->txn_checkpoint(env, 0, 0, DB_FORCE);
    if (error == 0)
        error = env->log_archive(env, NULL, DB_ARCH_REMOVE);
    int close_error = env->close(env, 0);
    return error != 0 ? error : close_error;
}

int environment_recover_copy(struct store *copy, struct diag *diag)
{
    copy->watch.store = copy;
    watch_exchange(&copy->watch);
    reserve_allow(true);
    int error = replay_privately(copy);
    bool lacked_memory = reserve_has_refused();
    reserve_allow(false);
    watch_exchange(NULL);
    forget(copy);
    if (error == 0)
        return STATUS_OK;
    return lacked_memory ? STATUS_NO_MEMORY : describe(copy, diag, error, "replay", "log.*");
}
