/* The trees that this process has open. Opening is slow, so handles are kept, up to a number that leaves the
 * program its file descriptors. They are only closed between updates. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "storage/database.h"
#include "storage/rand_state.h"
#include "storage/tree.h"

enum {
    KEPT_HANDLES = 200
};

void tree_file_name(char name[FILE_NAME_SIZE], uint64_t file)
{
    (void)snprintf(name, FILE_NAME_SIZE, TREE_PREFIX "%" PRIu64, file);
}

/* The smallest tree has two pages. */
bool tree_file_is_cut(const struct database *database, const char *name)
{
    struct stat file;
    return fstatat(database->directory_fd, name, &file, 0) == 0 &&
           (file.st_size <= PAGE_BYTES || file.st_size % PAGE_BYTES != 0);
}

static int file_error(struct store *store, int error, const char *action, uint64_t file)
{
    char name[FILE_NAME_SIZE];
    tree_file_name(name, file);
    if ((error == EINVAL || error == ENOENT) && tree_file_is_cut(store->database, name))
        error = DB_PAGE_NOTFOUND;
    return environment_error(store, error, action, name);
}

/* Where the tree's handle is, or belongs. */
static int place_of(const struct database *database, uint64_t tree)
{
    int low = 0;
    int high = database->handle_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (database->handles[middle].tree < tree)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int tree_add_file_bytes(struct store *store, uint64_t tree, int64_t *bytes)
{
    char name[FILE_NAME_SIZE];
    TRY(tree_find_file_name(store, tree, name));
    struct stat about;
    *bytes += fstatat(store->database->directory_fd, name, &about, 0) == 0 ? about.st_size : 0;
    return STATUS_OK;
}

int tree_error(struct store *store, int error, const char *action, uint64_t tree)
{
    const struct database *database = store->database;
    int place = place_of(database, tree);
    bool is_open = place < database->handle_count && database->handles[place].tree == tree;
    return file_error(store, error, action, is_open ? database->handles[place].file : tree);
}

static int make_room(struct database *database)
{
    if (database->handle_count < database->handle_capacity)
        return STATUS_OK;
    int capacity = database->handle_capacity * 2 + 16;
    struct tree_handle *handles = realloc(database->handles, (size_t)capacity * sizeof *handles);
    TRY_ALLOC(handles);
    database->handles = handles;
    database->handle_capacity = capacity;
    return STATUS_OK;
}

/* Gives Berkeley DB's result code. */
static int open_file(struct database *database, const char *name, u_int32_t flags, DB **db)
{
    int error = db_create(db, database->env, 0);
    if (error != 0)
        return error;
    error = (*db)->set_pagesize(*db, PAGE_BYTES);
    if (error == 0)
        error = (*db)->set_flags(*db, DB_CHKSUM);
    if (error == 0)
        error = (*db)->open(*db, NULL, name, NULL, DB_BTREE, DB_AUTO_COMMIT | flags, FILE_MODE);
    if (error != 0)
        (*db)->close(*db, DB_NOSYNC);
    return error;
}

/* A tree may have been dropped under a reader; one that is still live has lost its file. */
int handle_missing_file(struct store *store, uint64_t tree, const char *name)
{
    struct system_key key;
    struct slice value;
    store->database->complaint[0] = '\0';
    int status = tree < FIRST_USER_TREE
                     ? STATUS_OK
                     : tree_get(store, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree), &value);
    if (status == STATUS_END)
        return diag_error(store->diag, ERR_TABLE_LOST,
                          "A table or index was dropped while it was being read.");
    TRY(status);
    return directory_missing_file(store->database, store->diag, name);
}

static int open_handle(struct store *store, uint64_t tree, u_int32_t flags, DB **db)
{
    struct database *database = store->database;
    uint64_t file = tree;
    char name[FILE_NAME_SIZE];
    if (flags == 0)
        TRY(tree_find_file(store, tree, &file));
    tree_file_name(name, file);
    TRY(make_room(database));
    int error = open_file(database, name, flags, db);
    if (error == ENOENT && flags == 0 && !directory_has(database, name))
        return handle_missing_file(store, tree, name);
    if (error != 0)
        return file_error(store, error, flags == 0 ? "open" : "create", file);
    struct tree_handle *handle = &database->handles[place_of(database, tree)];
    memmove(handle + 1, handle,
            (size_t)(database->handles + database->handle_count - handle) * sizeof *handle);
    *handle =
        (struct tree_handle){ .tree = tree, .file = file, .db = *db, .last_use = ++database->handle_uses };
    database->handle_count++;
    return STATUS_OK;
}

int handle_find(struct store *store, uint64_t tree, DB **db)
{
    struct database *database = store->database;
    int place = place_of(database, tree);
    if (place == database->handle_count || database->handles[place].tree != tree)
        return open_handle(store, tree, 0, db);
    database->handles[place].last_use = ++database->handle_uses;
    *db = database->handles[place].db;
    return STATUS_OK;
}

int handle_create(struct store *store, uint64_t tree)
{
    DB *db;
    rand_state_set_aside();
    int status = open_handle(store, tree, DB_CREATE | DB_EXCL, &db);
    rand_state_restore();
    return status;
}

uint32_t handle_last_page(DB *db)
{
    DB_MPOOLFILE *file = db->get_mpf(db);
    db_pgno_t page = 0;
    (void)file->get_last_pgno(file, &page);
    return page;
}

static int close_handle(struct store *store, int place)
{
    struct database *database = store->database;
    struct tree_handle closed = database->handles[place];
    database->handle_count--;
    memmove(&database->handles[place], &database->handles[place + 1],
            (size_t)(database->handle_count - place) * sizeof closed);
    int error = closed.db->close(closed.db, DB_NOSYNC);
    return error == 0 ? STATUS_OK : file_error(store, error, "close", closed.file);
}

int handle_close_all(struct store *store)
{
    int status = STATUS_OK;
    while (store->database->handle_count > 0)
        status = first_error(status, close_handle(store, store->database->handle_count - 1));
    return status;
}

static int least_recently_used(const struct database *database)
{
    int oldest = 0;
    for (int i = 1; i < database->handle_count; i++) {
        if (database->handles[i].last_use < database->handles[oldest].last_use)
            oldest = i;
    }
    return oldest;
}

/* A handle on a removed tree would keep its file's space, and could still be read. */
int handle_tidy(struct store *store)
{
    struct database *database = store->database;
    if (database->removals != database->shared->removals) {
        database->removals = database->shared->removals;
        return handle_close_all(store);
    }
    while (database->handle_count > KEPT_HANDLES)
        TRY(close_handle(store, least_recently_used(database)));
    return STATUS_OK;
}
