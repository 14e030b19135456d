/* What can be said of trees without reading them through: which there are, their sizes, and where a key lies.
 */
#include <assert.h>
#include <stdlib.h>

#include "storage/database.h"
#include "storage/tree.h"

static int estimate(struct merging_cursor *cursor, struct slice key, double *before, double *all)
{
    for (const struct merging_source *source = cursor->sources; source < cursor->sources + cursor->count;
         source++) {
        if (source->kind == SOURCE_FILE) {
            TRY(btree_estimate(&cursor->file, key, before, all));
        } else if (source->kind == SOURCE_MEMTABLE) {
            memtable_estimate(source->memtable, source->tree, key, before, all);
        } else {
            *all += (double)source->run->run->place.count;
            *before += (double)source->run->run->place.count * run_position(source->run->run, key);
        }
    }
    return STATUS_OK;
}

int tree_position(struct store *store, uint64_t tree, struct slice key, double *fraction)
{
    assert(store_is_latched(store));
    struct tree_cursor cursor;
    double before = 0;
    double all = 0;
    TRY(tree_cursor_open(store, tree, &cursor));
    int status = estimate(&cursor.merging, key, &before, &all);
    tree_cursor_close(&cursor);
    *fraction = all > 0 ? before / all : 0;
    return status;
}

static int64_t unmerged_bytes(const struct memtable *memtable, uint64_t id)
{
    const struct mem_tree *tree = memtable == NULL ? NULL : memtable_tree(memtable, id);
    return tree == NULL ? 0 : tree->bytes;
}

int64_t tree_bytes(struct store *store, uint64_t tree)
{
    assert(store_is_latched(store));
    struct database *database = store->database;
    struct stat file;
    int64_t bytes =
        fstatat(database->directory.fd, file_name(TREE_PREFIX, tree).text, &file, 0) == 0 ? file.st_size : 0;
    return bytes + unmerged_bytes(database_active(database), tree) +
           unmerged_bytes(database_frozen(database), tree);
}

bool tree_has_file(struct store *store, uint64_t tree)
{
    assert(store_is_latched(store));
    return directory_has(&store->database->directory, file_name(TREE_PREFIX, tree).text);
}

static int list_files(struct tree_cursor *cursor, struct buffer *trees)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, RECORD_TREE_FILE, 0)));
    while (cursor->entry.key.length == sizeof key && cursor->entry.key.data[0] == RECORD_TREE_FILE) {
        uint64_t tree = get_u64(cursor->entry.key.data + 1);
        TRY(buffer_append(trees, &tree, sizeof tree));
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_END;
}

static int list_unmerged(const struct memtable *memtable, struct buffer *trees)
{
    for (const struct mem_tree *tree = NULL;
         memtable != NULL && (tree = memtable_next_tree(memtable, tree)) != NULL;)
        TRY(buffer_append(trees, &tree->id, sizeof tree->id));
    return STATUS_OK;
}

int tree_compare_ids(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

int tree_list(struct store *store, struct buffer *trees)
{
    assert(store_is_latched(store));
    struct tree_cursor cursor;
    TRY(buffer_append(trees, &(uint64_t){ TREE_SYSTEM }, sizeof(uint64_t)));
    TRY(tree_cursor_open(store, TREE_SYSTEM, &cursor));
    int status = list_files(&cursor, trees);
    tree_cursor_close(&cursor);
    TRY(end_is_ok(status));
    TRY(list_unmerged(database_frozen(store->database), trees));
    TRY(list_unmerged(database_active(store->database), trees));
    uint64_t *ids = (uint64_t *)trees->data;
    size_t count = trees->length / sizeof *ids;
    size_t kept = 0;
    qsort(ids, count, sizeof *ids, tree_compare_ids);
    for (size_t i = 0; i < count; i++) {
        struct system_key key;
        struct slice value;
        status = tree_get(store, TREE_SYSTEM, system_key(&key, RECORD_DROPPED_TREE, ids[i]), &value);
        TRY(end_is_ok(status));
        if (status == STATUS_END && (kept == 0 || ids[kept - 1] != ids[i]))
            ids[kept++] = ids[i];
    }
    trees->length = kept * sizeof *ids;
    return STATUS_OK;
}
