/* Finding, opening and closing a process's trees. */
#include "storage/open_trees.h"

#include <stdlib.h>

#include "storage/tree.h"

enum {
    KEPT_TREES = 200
};

/* Where the tree is, or belongs. */
static int place_of(const struct open_trees *trees, uint64_t id)
{
    int low = 0;
    for (int high = trees->count; low < high;) {
        int middle = (low + high) / 2;
        if (trees->trees[middle]->file.tree < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void free_tree(struct open_tree *tree)
{
    for (struct sorted_run *run = tree->runs, *next; run != NULL; run = next) {
        next = run->next;
        run_close(run);
    }
    tree_file_close(&tree->file);
    buffer_free(&tree->value);
    free(tree);
}

static void close_at(struct open_trees *trees, int place)
{
    free_tree(trees->trees[place]);
    trees->count--;
    trees->closings++;
    memmove(&trees->trees[place], &trees->trees[place + 1],
            (size_t)(trees->count - place) * sizeof(struct open_tree *));
}

static int check_has_no_file(struct open_trees *trees, struct diag *diag, const struct file_state *state,
                             uint64_t id)
{
    if (id != TREE_SYSTEM) {
        struct open_tree *system;
        struct system_key key;
        TRY(open_trees_find(trees, diag, state, TREE_SYSTEM, &system));
        struct btree_cursor cursor = { .file = &system->file, .diag = diag };
        int status = btree_seek(&cursor, system_key(&key, RECORD_TREE_FILE, id));
        bool has_file = status == STATUS_OK && slice_equal(cursor.entry.key, slice_of(&key, sizeof key));
        btree_cursor_free(&cursor);
        if (!has_file)
            return end_is_ok(status);
    }
    return directory_missing_file(trees->directory, diag, file_name(TREE_PREFIX, id).text);
}

static int add_tree(struct open_trees *trees, struct diag *diag, const struct file_state *state,
                    struct open_tree *tree)
{
    int status = tree_file_open(&tree->file, diag, state->pending_generation);
    tree->has_file = status == STATUS_OK;
    TRY(status == STATUS_END ? check_has_no_file(trees, diag, state, tree->file.tree) : status);
    if (trees->count == trees->capacity) {
        int capacity = trees->capacity * 2 + 16;
        struct open_tree **enlarged = realloc(trees->trees, (size_t)capacity * sizeof(struct open_tree *));
        TRY_ALLOC(enlarged);
        trees->trees = enlarged;
        trees->capacity = capacity;
    }
    int place = place_of(trees, tree->file.tree);
    memmove(&trees->trees[place + 1], &trees->trees[place],
            (size_t)(trees->count - place) * sizeof(struct open_tree *));
    trees->trees[place] = tree;
    trees->count++;
    return STATUS_OK;
}

int open_trees_find(struct open_trees *trees, struct diag *diag, const struct file_state *state, uint64_t id,
                    struct open_tree **tree)
{
    uint32_t stamp = state->stamps == NULL ? 0 : state->stamps[id % TREE_STAMPS];
    int place = place_of(trees, id);
    if (place < trees->count && trees->trees[place]->file.tree == id) {
        *tree = trees->trees[place];
        (*tree)->last_use = ++trees->uses;
        if ((*tree)->stamp == stamp)
            return STATUS_OK;
        close_at(trees, place);
    }
    TRY_ALLOC(*tree = malloc(sizeof **tree));
    **tree =
        (struct open_tree){ .file = { .directory = trees->directory, .cache = &trees->cache, .tree = id },
                            .stamp = stamp,
                            .last_use = ++trees->uses };
    int status = add_tree(trees, diag, state, *tree);
    if (status != STATUS_OK)
        free_tree(*tree);
    return status;
}

void open_trees_trim(struct open_trees *trees, size_t most_pages)
{
    while (trees->count > KEPT_TREES) {
        int oldest = 0;
        for (int i = 1; i < trees->count; i++) {
            if (trees->trees[i]->last_use < trees->trees[oldest]->last_use)
                oldest = i;
        }
        close_at(trees, oldest);
    }
    if (trees->cache.count > most_pages)
        page_cache_trim(&trees->cache, most_pages);
}

void open_trees_close(struct open_trees *trees)
{
    while (trees->count > 0)
        close_at(trees, trees->count - 1);
    free(trees->trees);
    page_cache_free(&trees->cache);
    *trees = (struct open_trees){ .directory = trees->directory };
}
