/* Berkeley DB's environment: opening and closing it, letting go of one that is stale, and wording its errors.
 *
 * The gate does all the locking, so there is no lock subsystem, and DB_NOLOCKING turns off Berkeley DB's
 * mutexes, which a dead process would leave locked. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/descriptor.h"
#include "storage/database.h"
#include "storage/rand_state.h"
#include "storage/reserve.h"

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
    struct database *database = env->app_private;
    if (database == NULL || database->complaint[0] != '\0' || strstr(message, "BDB2016") != NULL)
        return;
    const char *home = strstr(message, database->home);
    if (home == NULL)
        (void)snprintf(database->complaint, sizeof database->complaint, "%s", message);
    else
        (void)snprintf(database->complaint, sizeof database->complaint, "%.*s%s%s", (int)(home - message),
                       message, database->path, home + strlen(database->home));
    if (database->watch.is_opening)
        watch_note_suspect(&database->watch);
}

static void ignore_message(const DB_ENV *env, const char *message)
{
    (void)env;
    (void)message;
}

/* A panic turns whatever caused it into DB_RUNRECOVERY, and the call that met it may even succeed. */
static void note_panic(DB_ENV *env, u_int32_t event, void *cause)
{
    struct database *database = env->app_private;
    if (event != DB_EVENT_PANIC || database == NULL)
        return;
    int error = *(const int *)cause;
    if (error > 0 && error != EINVAL && error != ENOENT)
        watch_note_failure(&database->watch, error, NULL, "");
    database->watch.failure.is_final = database->watch.failure.error != 0;
    if (database->shared != NULL)
        database->shared->needs_recovery = true;
}

static int describe(const struct database *database, struct diag *diag, int error, const char *action,
                    const char *file)
{
    const struct failure *failure = &database->watch.failure;
    if (failure->error != 0) {
        error = failure->error;
        action = failure->action != NULL ? failure->action : action;
        file = failure->file[0] != '\0' ? failure->file : file;
    }
    if (error == EBADMSG)
        return diag_error(diag, ERR_DAMAGED,
                          "The database is damaged: page %" PRIu32 " of %s/%s is blank or overwritten.",
                          failure->page, database->path, file);
    if (error == DB_PAGE_NOTFOUND)
        return diag_error(diag, ERR_DAMAGED, "The database is damaged: %s/%s is cut short.", database->path,
                          file);
    if (error > 0 && error != EINVAL)
        return directory_error(database, diag, error, action, file);
    return diag_error(diag, ERR_DAMAGED, "Cannot %s %s/%s: the database is damaged (%s).", action,
                      database->path, file,
                      database->complaint[0] != '\0' ? database->complaint : db_strerror(error));
}

int environment_error(struct store *store, int error, const char *action, const char *file)
{
    struct database *database = store->database;
    if (error == DB_RUNRECOVERY)
        database->shared->needs_recovery = true;
    int status = describe(database, store->diag, error, action, file);
    database->complaint[0] = '\0';
    if (!database->watch.failure.is_final)
        database->watch.failure.error = 0;
    return status;
}

static void forget(struct database *database)
{
    watch_end_environment(&database->watch);
    database->env = NULL;
    database->update = NULL;
    database->handle_count = 0;
}

/* An orderly close would walk lists that a dead process may have left half linked, and could spill the stale
 * log buffer over the recovered log. Under a panic, close only closes files. */
void environment_abandon(struct database *database)
{
    if (database->env == NULL)
        return;
    database->env->app_private = NULL;
    database->env->set_flags(database->env, DB_PANIC_ENVIRONMENT, 1);
    database->env->close(database->env, 0);
    regions_unmap(database);
    forget(database);
}

static int configure(DB_ENV *env, struct database *database, uint64_t cache)
{
    env->app_private = database;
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
static int open_watched(DB_ENV *env, struct database *database, u_int32_t flags)
{
    struct watch *watch = &database->watch;
    watch->failure = (struct failure){ 0 };
    watch->has_suspect = false;
    watch->is_opening = true;
    bool were_reserved = descriptor_reserve_standard();
    rand_state_set_aside();
    int error = env->open(env, database->home, DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN | flags, FILE_MODE);
    rand_state_restore();
    descriptor_release_standard(were_reserved);
    watch->is_opening = false;
    if (!watch->has_suspect)
        watch->suspect[0] = '\0';
    return error != 0 ? error : watch->failure.error;
}

int environment_refuse_config(const struct database *database, struct diag *diag)
{
    if (!directory_has(database, "DB_CONFIG"))
        return STATUS_OK;
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "%s holds a file named DB_CONFIG, which would override the engine's Berkeley DB "
                      "settings. Remove it.",
                      database->path);
}

static int open_with(struct store *store, u_int32_t flags, const char *files)
{
    struct database *database = store->database;
    DB_ENV *env = NULL;
    struct regions others;
    TRY(environment_refuse_config(database, store->diag));
    regions_list(database, &others);
    int error = db_env_create(&env, 0);
    if (error == 0)
        error = configure(env, database, database->shared->cache_bytes);
    if (error == 0)
        error = open_watched(env, database, flags);
    if (error == 0) {
        regions_note_new(database, &others);
        database->env = env;
        database->generation = database->shared->generation;
        return STATUS_OK;
    }
    int status = environment_error(store, error, "open",
                                   database->watch.suspect[0] != '\0' ? database->watch.suspect : files);
    if (env != NULL)
        env->close(env, 0);
    regions_note_new(database, &others);
    regions_unmap(database);
    forget(database);
    return status;
}

int environment_open_afresh(struct store *store, u_int32_t flags)
{
    TRY(directory_remove_files(store->database, store->diag, REGION_PREFIX));
    store->database->shared->generation++;
    return open_with(store, DB_CREATE | flags, "log.*");
}

int environment_join(struct store *store)
{
    environment_abandon(store->database);
    return open_with(store, 0, REGION_PREFIX "*");
}

int environment_close_in_order(struct store *store)
{
    struct database *database = store->database;
    int status = handle_close_all(store);
    int error = database->env->close(database->env, 0);
    if (error != 0)
        regions_unmap(database);
    forget(database);
    return first_error(status, error == 0 ? STATUS_OK : environment_error(store, error, "close", "log.*"));
}

int environment_close(struct store *store)
{
    struct database *database = store->database;
    if (database->env != NULL && !database->shared->needs_recovery &&
        database->generation == database->shared->generation)
        return environment_close_in_order(store);
    environment_abandon(database);
    return STATUS_OK;
}

/* Gives Berkeley DB's result code. Recovery ends with a checkpoint,
 * which syncs every tree that it changed. */
static int replay_privately(struct database *copy)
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

int environment_recover_copy(struct database *copy, struct diag *diag)
{
    copy->watch.database = copy;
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
