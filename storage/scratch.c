/* A scratch tree is a nameless Berkeley DB database in a private environment, with no log. */
#include "storage/scratch.h"

#include <errno.h>
#include <stdlib.h>

#include "storage/database.h"
#include "storage/rand_state.h"
#include "storage/reserve.h"

enum {
    SCRATCH_PAGE_BYTES = 16384
};

struct scratch {
    struct diag *diag;
    const struct budget *budget;
    DB_ENV *env;
    DB *db;
    DBC *cursor;
    struct watch watch;
    struct watch *outer_watch;
};

static void ignore_complaint(const DB_ENV *env, const char *prefix, const char *message)
{
    (void)env;
    (void)prefix;
    (void)message;
}

/* Each use of Berkeley DB lies between this and `outcome`. It may be inside a visit. */
static void begin(struct scratch *scratch)
{
    scratch->outer_watch = watch_exchange(&scratch->watch);
}

static int outcome(struct scratch *scratch, int error)
{
    int cause = scratch->watch.failure.error;
    scratch->watch.failure.error = 0;
    watch_exchange(scratch->outer_watch);
    if (error == 0)
        return STATUS_OK;
    if (error == DB_NOTFOUND)
        return STATUS_END;
    return diag_system_error(scratch->diag,
                             cause != 0  ? cause
                             : error > 0 ? error
                                         : EIO,
                             "use a temporary file in", scratch->budget->directory);
}

static int open_environment(struct scratch *scratch, size_t cache_bytes)
{
    /* Until there is an environment to take its complaints, Berkeley DB would print a failure. */
    bool was_allowed = reserve_allow(true);
    int error = db_env_create(&scratch->env, 0);
    reserve_allow(was_allowed);
    if (error != 0)
        return error;
    DB_ENV *env = scratch->env;
    env->set_errcall(env, ignore_complaint);
    error = env->set_cachesize(env, 0, (u_int32_t)cache_bytes, 1);
    if (error == 0)
        error = env->set_tmp_dir(env, scratch->budget->home);
    return error != 0 ? error
                      : env->open(env, scratch->budget->home, DB_CREATE | DB_PRIVATE | DB_INIT_MPOOL, 0);
}

static int open_tree(struct scratch *scratch)
{
    int error = db_create(&scratch->db, scratch->env, 0);
    if (error != 0)
        return error;
    DB *db = scratch->db;
    error = db->set_pagesize(db, SCRATCH_PAGE_BYTES);
    if (error == 0)
        error = db->open(db, NULL, NULL, NULL, DB_BTREE, DB_CREATE, FILE_MODE);
    return error != 0 ? error : db->cursor(db, NULL, &scratch->cursor, 0);
}

int scratch_open(struct diag *diag, const struct budget *budget, size_t cache_bytes, struct scratch **scratch)
{
    struct scratch *opened = malloc(sizeof *opened);
    TRY_ALLOC(opened);
    *opened = (struct scratch){ .diag = diag, .budget = budget };
    begin(opened);
    rand_state_set_aside();
    int error = open_environment(opened, cache_bytes);
    int status = outcome(opened, error != 0 ? error : open_tree(opened));
    rand_state_restore();
    if (status != STATUS_OK) {
        scratch_close(opened);
        return status;
    }
    *scratch = opened;
    return STATUS_OK;
}

void scratch_close(struct scratch *scratch)
{
    if (scratch == NULL)
        return;
    begin(scratch);
    if (scratch->cursor != NULL)
        scratch->cursor->close(scratch->cursor);
    if (scratch->db != NULL)
        scratch->db->close(scratch->db, DB_NOSYNC);
    if (scratch->env != NULL)
        scratch->env->close(scratch->env, 0);
    (void)outcome(scratch, 0);
    free(scratch);
}

int scratch_put(struct scratch *scratch, struct slice key, struct slice value)
{
    DBT key_dbt = dbt_of(key);
    DBT value_dbt = dbt_of(value);
    begin(scratch);
    return outcome(scratch, scratch->db->put(scratch->db, NULL, &key_dbt, &value_dbt, 0));
}

static int move(struct scratch *scratch, u_int32_t how, struct slice key, struct tree_entry *entry)
{
    DBT found_key;
    DBT found_value;
    begin(scratch);
    int error = how == DB_PREV ? cursor_move_before(scratch->cursor, key, &found_key, &found_value)
                               : cursor_move(scratch->cursor, how, key, &found_key, &found_value);
    *entry = (struct tree_entry){ slice_of_dbt(&found_key), slice_of_dbt(&found_value) };
    return outcome(scratch, error);
}

int scratch_seek(struct scratch *scratch, struct slice key, struct tree_entry *entry)
{
    return move(scratch, DB_SET_RANGE, key, entry);
}

int scratch_seek_before(struct scratch *scratch, struct slice key, struct tree_entry *entry)
{
    return move(scratch, DB_PREV, key, entry);
}

int scratch_next(struct scratch *scratch, struct tree_entry *entry)
{
    return move(scratch, DB_NEXT, slice_of(NULL, 0), entry);
}
