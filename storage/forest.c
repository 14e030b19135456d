/* Making and removing trees. Files come and go outside updates, so the system tree records which are wanted:
 *
 *     'T' id -> nothing    live
 *     'L' id -> session    loose: written before the file is made, deleted after it is removed */
#include <errno.h>

#include "storage/crash_point.h"
#include "storage/store.h"
#include "storage/tree.h"

int tree_make_live(struct link *link, uint64_t tree)
{
    struct system_key key;
    TRY(tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree)));
    return tree_put(link, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree), slice_of(NULL, 0));
}

int tree_make_loose(struct link *link, uint64_t tree)
{
    struct system_key key;
    char session[sizeof link->session];
    put_u64(session, link->session);
    TRY(tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_LIVE_TREE, tree)));
    return tree_put(link, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree),
                    slice_of(session, sizeof session));
}

int tree_create(struct link *link, uint64_t *tree)
{
    TRY(counter_take(link, COUNTER_OBJECT, 1, tree));
    TRY(tree_update_begin(link));
    TRY(tree_update_end(link, tree_make_loose(link, *tree)));
    TRY(handle_create(link, *tree));
    crash_point("tree.created");
    return directory_sync(link->store, link->diag);
}

/* The commit that made the tree loose must be on disk before the file goes. */
static int remove_tree(struct link *link, uint64_t tree)
{
    DB_ENV *env = link->store->env;
    char name[FILE_NAME_SIZE];
    tree_file_name(name, tree);
    link->store->shared->removals++;
    TRY(handle_tidy(link));
    TRY(flush_inside_visit(link));
    TRY(tree_update_begin(link));
    int error = env->dbremove(env, link->store->update, name, NULL, 0);
    int status = error == 0 || error == ENOENT ? STATUS_OK : tree_error(link, error, "remove", tree);
    link->store->complaint[0] = '\0';
    TRY(tree_update_end(link, status));
    crash_point("tree.removed");

    struct system_key key;
    TRY(tree_update_begin(link));
    return tree_update_end(link, tree_delete(link, TREE_SYSTEM, system_key(&key, RECORD_LOOSE_TREE, tree)));
}

/* Moves *tree on to the next loose one of the session's. */
static int find_loose(struct tree_cursor *cursor, uint64_t session, uint64_t *tree)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, RECORD_LOOSE_TREE, *tree + 1)));
    const struct tree_entry *entry = &cursor->entry;
    while (entry->key.length == sizeof key && entry->key.data[0] == RECORD_LOOSE_TREE) {
        *tree = get_u64(entry->key.data + 1);
        if (session == 0 || (entry->value.length == sizeof session && get_u64(entry->value.data) == session))
            return STATUS_OK;
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_END;
}

int tree_sweep(struct link *link, uint64_t session)
{
    for (uint64_t tree = 0;;) {
        struct tree_cursor cursor;
        TRY(tree_cursor_open(link, TREE_SYSTEM, &cursor));
        int status = find_loose(&cursor, session, &tree);
        status = first_error(status, tree_cursor_close(&cursor));
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(remove_tree(link, tree));
    }
}
