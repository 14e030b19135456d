/* A scratch tree is a nameless Berkeley DB database in a private environment, with no log. */
#include "storage/bdb/scratch.h"

#include <errno.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/diag.h"
#include "storage/bdb/io_hooks.h"
#include "storage/bdb/rand_state.h"
#include "storage/btree/btree_cursor.h"
#include "storage/os/directory.h"

enum {
    SCRATCH_PAGE_BYTES = 16384
};

struct scratch {
    struct diag *diag;
    const struct budget *budget;
    DB_ENV *env;
    DB *db;
    DBC *cursor;
    struct io_context io;
};

static int outcome(struct scratch *scratch, int error)
{
    error = io_end(&scratch->io, error);
    scratch->io.error = 0;
    if (error == 0 || error == DB_NOTFOUND)
        return error == 0 ? STATUS_OK : STATUS_END;
    return diag_system_error(scratch->diag, error > 0 ? error : EIO, "use a temporary file in",
                             scratch->budget->directory);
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
    io_begin(&opened->io);
    rand_state_set_aside();
    int error = environment_open(NULL, cache_bytes, 0, budget->home, &opened->env);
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
    io_begin(&scratch->io);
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
    io_begin(&scratch->io);
    return outcome(scratch, scratch->db->put(scratch->db, NULL, &key_dbt, &value_dbt, 0));
}

/* DB_PREV stands for the last entry before the key. */
static int move(struct scratch *scratch, u_int32_t how, struct slice key, struct tree_entry *entry)
{
    DBC *cursor = scratch->cursor;
    DBT found_key = dbt_of(key);
    DBT value = { 0 };
    io_begin(&scratch->io);
    int error = cursor->get(cursor, &found_key, &value, how == DB_PREV ? DB_SET_RANGE : how);
    if (how == DB_PREV && (error == 0 || error == DB_NOTFOUND))
        error = cursor->get(cursor, &found_key, &value, error == 0 ? DB_PREV : DB_LAST);
    *entry =
        (struct tree_entry){ slice_of(found_key.data, found_key.size), slice_of(value.data, value.size) };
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
