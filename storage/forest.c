/* Making and removing trees. Files come and go outside updates, so the system tree records which are wanted:
 *
 *     'T' id -> nothing    live
 *     'L' id -> owner      loose: written before the file is made, deleted after it is removed
 *     'F' id -> number     the tree is in the file with this number, and not in the one with its id */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/care.h"
#include "storage/crash_point.h"
#include "storage/database.h"
#include "storage/rand_state.h"
#include "storage/tree.h"

/* Any call on a tree can come here, so this must not disturb the value that tree_get last gave. */
int tree_find_file(struct store *store, uint64_t tree, uint64_t *file)
{
    *file = tree;
    if (tree == TREE_SYSTEM)
        return STATUS_OK;
    DB *db;
    struct system_key key;
    char number[sizeof *file];
    TRY(handle_find(store, TREE_SYSTEM, &db));
    DBT key_dbt = dbt_of(system_key(&key, RECORD_TREE_FILE, tree));
    DBT value = { .data = number, .ulen = sizeof number, .flags = DB_DBT_USERMEM };
    int error = db->get(db, store->database->update, &key_dbt, &value, 0);
    if (error == DB_NOTFOUND)
        return STATUS_OK;
    if (error != 0 || value.size != sizeof number)
        return tree_error(store, error != 0 ? error : EINVAL, "read", TREE_SYSTEM);
    *file = get_u64(number);
    return STATUS_OK;
}

int tree_find_file_name(struct store *store, uint64_t tree, char name[FILE_NAME_SIZE])
{
    uint64_t file;
    TRY(tree_find_file(store, tree, &file));
    tree_file_name(name, file);
    return STATUS_OK;
}

static int set_file(struct store *store, uint64_t tree, uint64_t file)
{
    struct system_key key;
    char number[sizeof file];
    put_u64(number, file);
    return tree_put(store, TREE_SYSTEM, system_key(&key, RECORD_TREE_FILE, tree),
                    slice_of(number, sizeof number));
}

/* Every process closes its handles before it next uses one. */
int tree_exchange_files(struct store *store, uint64_t tree, uint64_t other)
{
    uint64_t file;
    uint64_t other_file;
    TRY(tree_find_file(store, tree, &file));
    TRY(tree_find_file(store, other, &other_file));
    store->database->shared->removals++;
    TRY(handle_tidy(store));
    TRY(tree_update_begin(store));
    int status = set_file(store, tree, other_file);
    return tree_update_end(store, status == STATUS_OK ? set_file(store, other, file) : status);
}

int tree_make_live(struct write_batch *batch, uint64_t tree)
{
    struct system_key key;
    TRY(batch_delete(batch, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree)));
    return batch_put(batch, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree), slice_of(NULL, 0));
}

int tree_make_loose(struct write_batch *batch, uint64_t tree, uint64_t owner)
{
    struct system_key key;
    char value[sizeof owner];
    put_u64(value, owner);
    TRY(batch_delete(batch, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree)));
    return batch_put(batch, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree),
                     slice_of(value, sizeof value));
}

int tree_create(struct store *store, uint64_t *tree)
{
    TRY(counter_take(store, COUNTER_OBJECT, 1, tree));
    struct write_batch batch = { .store = store };
    uint64_t position;
    int status = tree_make_loose(&batch, *tree, store->session);
    if (status == STATUS_OK)
        status = store_write(&batch, &position);
    batch_free(&batch);
    TRY(status);
    TRY(handle_create(store, *tree));
    crash_point("tree.created");
    return directory_sync(store->database, store->diag);
}

/* The commit that made the tree loose must be on disk before the file goes. */
static int remove_tree(struct store *store, uint64_t tree)
{
    DB_ENV *env = store->database->env;
    char name[FILE_NAME_SIZE];
    TRY(tree_find_file_name(store, tree, name));
    rebuild_note_removal(store, tree);
    store->database->shared->removals++;
    TRY(handle_tidy(store));
    TRY(flush_inside_visit(store));
    TRY(tree_update_begin(store));
    rand_state_set_aside();
    int error = env->dbremove(env, store->database->update, name, NULL, 0);
    rand_state_restore();
    if (error == EINVAL ||
        error == ENOENT) /* it may be damaged, or a stand-in from a removal that was killed */
        error = unlinkat(store->database->directory_fd, name, 0) == 0 ? 0 : errno;
    int status = error == 0 || error == ENOENT ? STATUS_OK : environment_error(store, error, "remove", name);
    store->database->complaint[0] = '\0';
    TRY(tree_update_end(store, status));
    crash_point("tree.removed");

    struct system_key key;
    TRY(tree_update_begin(store));
    status = tree_delete(store, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree));
    if (status == STATUS_OK)
        status = tree_delete(store, TREE_SYSTEM, system_key(&key, RECORD_TREE_FILE, tree));
    return tree_update_end(store, status);
}

/* Moves *tree on to the next loose one of the owner's. */
static int find_loose(struct tree_cursor *cursor, uint64_t owner, uint64_t *tree)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, RECORD_LOOSE_TREE, *tree + 1)));
    const struct tree_entry *entry = &cursor->entry;
    while (entry->key.length == sizeof key && entry->key.data[0] == RECORD_LOOSE_TREE) {
        *tree = get_u64(entry->key.data + 1);
        if (owner == 0 || (entry->value.length == sizeof owner && get_u64(entry->value.data) == owner))
            return STATUS_OK;
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_END;
}

int tree_sweep(struct store *store, uint64_t owner)
{
    for (uint64_t tree = 0;;) {
        struct tree_cursor cursor;
        TRY(tree_cursor_open(store, TREE_SYSTEM, &cursor));
        int status = find_loose(&cursor, owner, &tree);
        status = first_error(status, tree_cursor_close(&cursor));
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(remove_tree(store, tree));
    }
}

static int list_onward(struct tree_cursor *cursor, enum system_record record, struct buffer *trees)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, record, 0)));
    while (cursor->entry.key.length == sizeof key && cursor->entry.key.data[0] == (char)record) {
        uint64_t tree = get_u64(cursor->entry.key.data + 1);
        TRY(buffer_append(trees, &tree, sizeof tree));
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_END;
}

static int list_trees(struct store *store, enum system_record record, struct buffer *trees)
{
    struct tree_cursor cursor;
    TRY(tree_cursor_open(store, TREE_SYSTEM, &cursor));
    int status = end_is_ok(list_onward(&cursor, record, trees));
    return first_error(status, tree_cursor_close(&cursor));
}

int tree_list_live(struct store *store, struct buffer *trees)
{
    return list_trees(store, RECORD_LIVE_TREE, trees);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* `used` and `found` are scratch. */
static int list_strays(struct store *store, struct buffer *used, struct buffer *found, struct buffer *strays)
{
    for (uint64_t tree = TREE_CATALOG; tree <= TREE_CHANGES; tree++)
        TRY(buffer_append(used, &tree, sizeof tree));
    TRY(list_trees(store, RECORD_LIVE_TREE, used));
    TRY(list_trees(store, RECORD_LOOSE_TREE, used));
    uint64_t *files = (uint64_t *)used->data;
    size_t count = used->length / sizeof *files;
    for (size_t i = 0; i < count; i++)
        TRY(tree_find_file(store, files[i], &files[i]));
    qsort(files, count, sizeof *files, compare_numbers);

    TRY(directory_list_numbers(store->database, store->diag, TREE_PREFIX, found));
    for (size_t at = 0; at < found->length; at += sizeof *files) {
        if (bsearch(found->data + at, files, count, sizeof *files, compare_numbers) == NULL)
            TRY(buffer_append(strays, found->data + at, sizeof *files));
    }
    return STATUS_OK;
}

int tree_list_stray_files(struct store *store, struct buffer *files)
{
    struct buffer used = { 0 };
    struct buffer found = { 0 };
    int status = list_strays(store, &used, &found, files);
    buffer_free(&used);
    buffer_free(&found);
    return status;
}
