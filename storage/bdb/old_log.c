/* Running Berkeley DB's recovery on a database of format 1. */
#include "storage/bdb/old_log.h"

#include <errno.h>

#include "storage/bdb/io_hooks.h"

enum {
    CACHE_BYTES = 8 * 1024 * 1024
};

/* Gives Berkeley DB's result code, or the cause behind it. */
static int recover(const struct directory *directory, u_int32_t how)
{
    struct io_context io = { .directory = directory };
    DB_ENV *env = NULL;
    io_begin(&io);
    int error = environment_open(directory->home, CACHE_BYTES, DB_INIT_LOG | DB_INIT_TXN | how, NULL, &env);
    if (error == 0)
        error = env->txn_checkpoint(env, 0, 0, DB_FORCE);
    int close_error = env == NULL ? 0 : env->close(env, 0);
    return io_end(&io, error != 0 ? error : close_error);
}

/* After a page has failed its checksum, only the recovery that reads the whole log will go on. */
int old_log_replay(const struct directory *directory, struct diag *diag)
{
    if (directory_has(directory, "DB_CONFIG"))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s holds a file named DB_CONFIG, which would override the engine's Berkeley DB "
                          "settings. Remove it.",
                          directory->path);
    int error = recover(directory, DB_RECOVER);
    if (error < 0 || error == EINVAL)
        error = recover(directory, DB_RECOVER_FATAL);
    if (error < 0 || error == EINVAL)
        return diag_error(diag, ERR_DAMAGED,
                          "The database in %s is damaged: its log, of format 1, cannot be replayed (%s).",
                          directory->path, db_strerror(error));
    return directory_check(directory, diag, error, "replay", OLD_LOG_PREFIX "*");
}
