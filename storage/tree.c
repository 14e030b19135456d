/* Reading and updating one entry of a tree at a time. */
#include "storage/tree.h"

#include <assert.h>
#include <errno.h>

#include "base/c_locale.h"
#include "storage/database.h"

static int read_outcome(struct store *store, int error, uint64_t tree)
{
    if (error == 0)
        return STATUS_OK;
    return error == DB_NOTFOUND ? STATUS_END : tree_error(store, error, "read", tree);
}

int tree_get(struct store *store, uint64_t tree, struct slice key, struct slice *value)
{
    DB *db;
    TRY(handle_find(store, tree, &db));
    DBT key_dbt = dbt_of(key);
    DBT value_dbt = { 0 };
    int error = db->get(db, store->database->update, &key_dbt, &value_dbt, 0);
    *value = slice_of_dbt(&value_dbt);
    return read_outcome(store, error, tree);
}

int tree_position(struct store *store, uint64_t tree, struct slice key, double *fraction)
{
    DB *db;
    TRY(handle_find(store, tree, &db));
    DBT key_dbt = dbt_of(key);
    DB_KEY_RANGE range = { 0 };
    int error = db->key_range(db, store->database->update, &key_dbt, &range, 0);
    *fraction = range.less;
    return end_is_ok(read_outcome(store, error, tree));
}

int cursor_move(DBC *cursor, u_int32_t how, struct slice key, DBT *found_key, DBT *found_value)
{
    *found_key = dbt_of(key);
    *found_value = (DBT){ 0 };
    return cursor->get(cursor, found_key, found_value,
                       how == DB_SET_RANGE && key.length == 0 ? DB_FIRST : how);
}

int cursor_move_before(DBC *cursor, struct slice key, DBT *found_key, DBT *found_value)
{
    int error =
        key.length == 0 ? DB_NOTFOUND : cursor_move(cursor, DB_SET_RANGE, key, found_key, found_value);
    if (error != 0 && error != DB_NOTFOUND)
        return error;
    return cursor_move(cursor, error == 0 ? DB_PREV : DB_LAST, slice_of(NULL, 0), found_key, found_value);
}

int tree_cursor_open(struct store *store, uint64_t tree, struct tree_cursor *cursor)
{
    DB *db;
    DBC *handle = NULL;
    TRY(handle_find(store, tree, &db));
    int error = db->cursor(db, store->database->update, &handle, 0);
    *cursor = (struct tree_cursor){ .store = store, .tree = tree, .handle = handle };
    return read_outcome(store, error, tree);
}

int tree_cursor_close(struct tree_cursor *cursor)
{
    DBC *handle = cursor->handle;
    cursor->handle = NULL;
    return handle == NULL ? STATUS_OK : read_outcome(cursor->store, handle->close(handle), cursor->tree);
}

static int arrive(struct tree_cursor *cursor, int error, const DBT *key, const DBT *value)
{
    cursor->entry = (struct tree_entry){ slice_of_dbt(key), slice_of_dbt(value) };
    return read_outcome(cursor->store, error, cursor->tree);
}

static int move(struct tree_cursor *cursor, u_int32_t how, struct slice key)
{
    DBT found_key;
    DBT found_value;
    int error = cursor_move(cursor->handle, how, key, &found_key, &found_value);
    return arrive(cursor, error, &found_key, &found_value);
}

int tree_cursor_seek(struct tree_cursor *cursor, struct slice key)
{
    return move(cursor, DB_SET_RANGE, key);
}

int tree_cursor_step(struct tree_cursor *cursor, bool backward)
{
    return move(cursor, backward ? DB_PREV : DB_NEXT, slice_of(NULL, 0));
}

int tree_cursor_seek_before(struct tree_cursor *cursor, struct slice key)
{
    DBT found_key;
    DBT found_value;
    int error = cursor_move_before(cursor->handle, key, &found_key, &found_value);
    return arrive(cursor, error, &found_key, &found_value);
}

int tree_update_begin(struct store *store)
{
    struct database *database = store->database;
    assert(store->depth > 0 && database->update == NULL);
    if (!database->shared->is_armed) {
        /* The shared file's name must be on disk first, or a power cut would look like an orderly close. */
        TRY(directory_sync(database, store->diag));
        database->shared->is_armed = true;
    }
    if (database->watch.failure.is_final)
        return environment_error(store, DB_RUNRECOVERY, "write", "log.*");
    database->written_count = 0;
    space_begin_update(database);
    int error = database->env->txn_begin(database->env, NULL, &database->update, 0);
    return error == 0 ? STATUS_OK : environment_error(store, error, "write", "log.*");
}

static int commit_in_doubt(struct store *store)
{
    struct database *database = store->database;
    int cause = database->watch.failure.error;
    const char *reason = cause == ENOSPC || cause == EDQUOT ? "the disk is full"
                         : cause != 0                       ? c_strerror(cause)
                                                            : database->complaint;
    database->shared->needs_recovery = true;
    database->watch.failure.is_final = cause != 0;
    return diag_error(store->diag, ERR_OUTCOME_UNKNOWN,
                      "The log in %s could not be written (%s), so the commit may or may not stand.",
                      database->path, reason);
}

/* Berkeley DB reports success if a failed write leaves the start of the commit's record in the file. */
static int commit(struct store *store, DB_TXN *update)
{
    struct watch *watch = &store->database->watch;
    uint64_t written = watch->bytes_written;
    watch->failure.error = 0;
    int error = update->commit(update, DB_TXN_WRITE_NOSYNC);
    if (error == DB_RUNRECOVERY || (error == 0 && watch->failure.error != 0))
        return commit_in_doubt(store);
    if (error != 0)
        return environment_error(store, error, "write", "log.*");
    log_file_note_update(store, watch->bytes_written != written);
    return STATUS_OK;
}

int tree_update_end(struct store *store, int status)
{
    struct database *database = store->database;
    DB_TXN *update = database->update;
    if (status == STATUS_OK)
        status = slack_end_update(store);
    if (status == STATUS_OK && database->watch.failure.is_final)
        status = environment_error(store, DB_RUNRECOVERY, "write", "log.*");
    database->update = NULL;
    if (status == STATUS_OK)
        return commit(store, update);
    if (update->abort(update) != 0)
        database->shared->needs_recovery = true;
    else
        log_file_note_update(store, false);
    return status;
}

static int find_to_write(struct store *store, uint64_t tree, DB **db)
{
    TRY(handle_find(store, tree, db));
    slack_note_write(store, tree, *db);
    store_note_progress(store);
    return STATUS_OK;
}

int tree_put(struct store *store, uint64_t tree, struct slice key, struct slice value)
{
    DB *db;
    TRY(find_to_write(store, tree, &db));
    DBT key_dbt = dbt_of(key);
    DBT value_dbt = dbt_of(value);
    int64_t last_page = handle_last_page(db);
    int error = db->put(db, store->database->update, &key_dbt, &value_dbt, 0);
    if (error != 0)
        return tree_error(store, error, "write", tree);
    TRY(space_charge(store, tree, handle_last_page(db) - last_page));
    uint64_t copy = rebuild_copy_of(store, tree, key);
    return copy == 0 ? STATUS_OK : tree_put(store, copy, key, value);
}

static int delete_from_copy(struct store *store, uint64_t tree, struct slice key)
{
    uint64_t copy = rebuild_copy_of(store, tree, key);
    return copy == 0 ? STATUS_OK : tree_delete(store, copy, key);
}

int tree_delete(struct store *store, uint64_t tree, struct slice key)
{
    DB *db;
    TRY(find_to_write(store, tree, &db));
    DBT key_dbt = dbt_of(key);
    int error = db->del(db, store->database->update, &key_dbt, 0);
    if (error != 0 && error != DB_NOTFOUND)
        return tree_error(store, error, "write", tree);
    TRY(space_charge(store, tree, 0));
    return delete_from_copy(store, tree, key);
}
