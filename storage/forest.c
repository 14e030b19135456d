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
#include "storage/rand_state.h"
#include "storage/store.h"
#include "storage/tree.h"

/* Any call on a tree can come here, so this must not disturb the value that tree_get last gave. */
int tree_find_file(struct link *link, uint64_t tree, uint64_t *file)
{
    *file = tree;
    if (tree == TREE_SYSTEM)
        return STATUS_OK;
    DB *db;
    struct system_key key;
    char number[sizeof *file];
    TRY(handle_find(link, TREE_SYSTEM, &db));
    DBT key_dbt = dbt_of(system_key(&key, RECORD_TREE_FILE, tree));
    DBT value = { .data = number, .ulen = sizeof number, .flags = DB_DBT_USERMEM };
    int error = db->get(db, link->store->update, &key_dbt, &value, 0);
    if (error == DB_NOTFOUND)
        return STATUS_OK;
    if (error != 0 || value.size != sizeof number)
        return tree_error(link, error != 0 ? error : EINVAL, "read", TREE_SYSTEM);
    *file = get_u64(number);
    return STATUS_OK;
}

int tree_find_file_name(struct link *link, uint64_t tree, char name[FILE_NAME_SIZE])
{
    uint64_t file;
    TRY(tree_find_file(link, tree, &file));
    tree_file_name(name, file);
    return STATUS_OK;
}

static int set_file(struct link *link, uint64_t tree, uint64_t file)
{
    struct system_key key;
    char number[sizeof file];
    put_u64(number, file);
    return tree_put(link, TREE_SYSTEM, system_key(&key, RECORD_TREE_FILE, tree),
                    slice_of(number, sizeof number));
}

/* Every process closes its handles before it next uses one. */
int tree_exchange_files(struct link *link, uint64_t tree, uint64_t other)
{
    uint64_t file;
    uint64_t other_file;
    TRY(tree_find_file(link, tree, &file));
    TRY(tree_find_file(link, other, &other_file));
    link->store->shared->removals++;
    TRY(handle_tidy(link));
    TRY(tree_update_begin(link));
    int status = set_file(link, tree, other_file);
    return tree_update_end(link, status == STATUS_OK ? set_file(link, other, file) : status);
}

int tree_make_live(struct link *link, uint64_t tree)
{
    struct system_key key;
    TRY(tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree)));
    return tree_put(link, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree), slice_of(NULL, 0));
}

int tree_make_loose(struct link *link, uint64_t tree, uint64_t owner)
{
    struct system_key key;
    char value[sizeof owner];
    put_u64(value, owner);
    TRY(tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree)));
    return tree_put(link, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree),
                    slice_of(value, sizeof value));
}

int tree_create(struct link *link, uint64_t *tree)
{
    TRY(counter_take(link, COUNTER_OBJECT, 1, tree));
    TRY(tree_update_begin(link));
    TRY(tree_update_end(link, tree_make_loose(link, *tree, link->session)));
    TRY(handle_create(link, *tree));
    crash_point("tree.created");
    return directory_sync(link->store, link->diag);
}

/* The commit that made the tree loose must be on disk before the file goes. */
static int remove_tree(struct link *link, uint64_t tree)
{
    DB_ENV *env = link->store->env;
    char name[FILE_NAME_SIZE];
    TRY(tree_find_file_name(link, tree, name));
    rebuild_note_removal(link, tree);
    link->store->shared->removals++;
    TRY(handle_tidy(link));
    TRY(flush_inside_visit(link));
    TRY(tree_update_begin(link));
    rand_state_set_aside();
    int error = env->dbremove(env, link->store->update, name, NULL, 0);
    rand_state_restore();
    if (error == EINVAL ||
        error == ENOENT) /* it may be damaged, or a stand-in from a removal that was killed */
        error = unlinkat(link->store->directory_fd, name, 0) == 0 ? 0 : errno;
    int status = error == 0 || error == ENOENT ? STATUS_OK : environment_error(link, error, "remove", name);
    link->store->complaint[0] = '\0';
    TRY(tree_update_end(link, status));
    crash_point("tree.removed");

    struct system_key key;
    TRY(tree_update_begin(link));
    status = tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree));
    if (status == STATUS_OK)
        status = tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_TREE_FILE, tree));
    return tree_update_end(link, status);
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

int tree_sweep(struct link *link, uint64_t owner)
{
    for (uint64_t tree = 0;;) {
        struct tree_cursor cursor;
        TRY(tree_cursor_open(link, TREE_SYSTEM, &cursor));
        int status = find_loose(&cursor, owner, &tree);
        status = first_error(status, tree_cursor_close(&cursor));
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(remove_tree(link, tree));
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

static int list_trees(struct link *link, enum system_record record, struct buffer *trees)
{
    struct tree_cursor cursor;
    TRY(tree_cursor_open(link, TREE_SYSTEM, &cursor));
    int status = end_is_ok(list_onward(&cursor, record, trees));
    return first_error(status, tree_cursor_close(&cursor));
}

int tree_list_live(struct link *link, struct buffer *trees)
{
    return list_trees(link, RECORD_LIVE_TREE, trees);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* `used` and `found` are scratch. */
static int list_strays(struct link *link, struct buffer *used, struct buffer *found, struct buffer *strays)
{
    for (uint64_t tree = TREE_CATALOG; tree <= TREE_CHANGES; tree++)
        TRY(buffer_append(used, &tree, sizeof tree));
    TRY(list_trees(link, RECORD_LIVE_TREE, used));
    TRY(list_trees(link, RECORD_LOOSE_TREE, used));
    uint64_t *files = (uint64_t *)used->data;
    size_t count = used->length / sizeof *files;
    for (size_t i = 0; i < count; i++)
        TRY(tree_find_file(link, files[i], &files[i]));
    qsort(files, count, sizeof *files, compare_numbers);

    TRY(directory_list_numbers(link->store, link->diag, TREE_PREFIX, found));
    for (size_t at = 0; at < found->length; at += sizeof *files) {
        if (bsearch(found->data + at, files, count, sizeof *files, compare_numbers) == NULL)
            TRY(buffer_append(strays, found->data + at, sizeof *files));
    }
    return STATUS_OK;
}

int tree_list_stray_files(struct link *link, struct buffer *files)
{
    struct buffer used = { 0 };
    struct buffer found = { 0 };
    int status = list_strays(link, &used, &found, files);
    buffer_free(&used);
    buffer_free(&found);
    return status;
}
