/* Reading a tree's live entries through a merging cursor. Passing over tombstones is remembered as a dead
 * range (memtable/memtable.h), so that nobody has to do it again. */
#include <assert.h>

#include "storage/database.h"
#include "storage/tree.h"

enum {
    FEWEST_TO_REMEMBER = 4,
    MOST_TOMBSTONES = 4096 /* in one move, if the cursor may stop at one */
};

int version_key(struct buffer *out, uint64_t table, uint64_t commit, uint64_t tree, struct slice key)
{
    out->length = 0;
    TRY(buffer_append_u64(out, table));
    TRY(buffer_append_u64(out, commit));
    TRY(buffer_append_u64(out, tree));
    return buffer_append_slice(out, key);
}

uint64_t tree_merged_commit(const struct store *store)
{
    return store->database->state->merged_commit;
}

static int add_memtable(struct tree_cursor *cursor, const struct memtable *memtable, struct mem_tree *tree,
                        struct open_tree *open)
{
    if (tree == NULL || tree->last_commit == 0)
        return STATUS_OK;
    cursor->last_commit = tree->last_commit;
    return merging_add(&cursor->merging, memtable, tree, &open->runs);
}

/* A sum of numbers that only grow, so it stays the same just while they all do. */
static uint64_t epoch_of(struct database *database, uint64_t tree)
{
    const struct store_state *state = database->state;
    return state->wal.generation + state->checkpoint + state->stamps[tree % TREE_STAMPS] +
           database->trees.closings + database->trees.cache.evictions + database->memtables[0].mapping.size +
           database->memtables[1].mapping.size;
}

bool tree_cursor_is_current(const struct tree_cursor *cursor)
{
    if (cursor->store == NULL || cursor->epoch != epoch_of(cursor->store->database, cursor->tree))
        return false;
    const struct mem_tree *active = memtable_tree(database_active(cursor->store->database), cursor->tree);
    return active == cursor->active && (active == NULL || active->last_commit <= cursor->last_commit);
}

int tree_cursor_open(struct store *store, uint64_t tree, struct tree_cursor *cursor)
{
    assert(store_is_latched(store));
    const struct memtable *active = database_active(store->database);
    const struct memtable *frozen = database_frozen(store->database);
    struct open_tree *open;
    cursor->store = NULL;
    TRY(database_tree(store, tree, &open));
    cursor->store = store;
    cursor->tree = tree;
    cursor->as_of = LATEST;
    cursor->stops_at_deleted = false;
    cursor->last_commit = 0;
    cursor->epoch = epoch_of(store->database, tree);
    cursor->active = memtable_tree(active, tree);
    merging_start(&cursor->merging, store->diag, open->has_file ? &open->file : NULL, true);
    int status = frozen == NULL ? STATUS_OK : add_memtable(cursor, frozen, memtable_tree(frozen, tree), open);
    if (status == STATUS_OK)
        status = add_memtable(cursor, active, cursor->active, open);
    if (status != STATUS_OK)
        tree_cursor_close(cursor);
    return status;
}

void tree_cursor_close(struct tree_cursor *cursor)
{
    if (cursor->store != NULL)
        merging_finish(&cursor->merging);
    cursor->store = NULL;
}

/* One move of a cursor, and the stretch of keys that it has found dead so far. */
struct move {
    struct tree_cursor *cursor;
    bool backward;
    int tombstones;
    struct buffer *low;
    struct buffer *high;
    bool has_stretch;
};

static bool find_dead_range(const struct tree_cursor *cursor, struct slice key, struct dead_range *range)
{
    return cursor->active != NULL && dead_range_find(database_active(cursor->store->database), cursor->active,
                                                     key, cursor->as_of, range);
}

/* An empty `high` stands for just after `low`. */
static int widen(struct move *move, struct slice low, struct slice high)
{
    if (!move->has_stretch || move->backward)
        TRY(buffer_set(move->low, low));
    if (!move->has_stretch || !move->backward) {
        TRY(buffer_set(move->high, high.length == 0 ? low : high));
        if (high.length == 0)
            TRY(buffer_append_byte(move->high, 0));
    }
    move->has_stretch = true;
    return STATUS_OK;
}

static int jump(struct move *move, struct dead_range range)
{
    TRY(widen(move, range.low, range.high));
    if (!move->backward)
        return merging_seek(&move->cursor->merging, range.high);
    return range.low.length == 0 ? STATUS_END : merging_seek_before(&move->cursor->merging, range.low);
}

static int pass_dead_keys(struct move *move)
{
    struct tree_cursor *cursor = move->cursor;
    struct merging_cursor *merging = &cursor->merging;
    for (;; move->tombstones++) {
        struct version version;
        struct dead_range range;
        cursor->entry.key = merging->key;
        cursor->is_deleted = !merging_version(merging, cursor->as_of, &version) || version.deletes;
        cursor->entry.value = cursor->is_deleted ? slice_of(NULL, 0) : version.value;
        if (!cursor->is_deleted)
            return STATUS_OK;
        if (find_dead_range(cursor, merging->key, &range)) {
            TRY(jump(move, range));
            continue;
        }
        TRY(widen(move, merging->key, slice_of(NULL, 0)));
        if (cursor->stops_at_deleted && move->tombstones >= MOST_TOMBSTONES)
            return STATUS_OK;
        TRY(merging_step(merging, move->backward));
    }
}

/* `status` is that of the move so far. `start`, unless it is NULL, is where a forward seek began. */
static int finish_move(struct move *move, int status, const struct slice *start)
{
    struct tree_cursor *cursor = move->cursor;
    if (status == STATUS_OK)
        status = pass_dead_keys(move);
    if (status < 0 || move->tombstones < FEWEST_TO_REMEMBER || cursor->as_of < cursor->last_commit)
        return status;
    struct memtable *active = database_active(cursor->store->database);
    struct dead_range range = { start != NULL ? *start : buffer_slice(move->low), buffer_slice(move->high) };
    cursor->active = memtable_make_tree(active, cursor->tree);
    if (cursor->active != NULL && range.low.length <= LONGEST_KEY)
        dead_range_add(active, cursor->active, range, cursor->last_commit);
    return status;
}

static struct move begin_move(struct tree_cursor *cursor, bool backward)
{
    struct database *database = cursor->store->database;
    return (struct move){
        .cursor = cursor, .backward = backward, .low = &database->dead_low, .high = &database->dead_high
    };
}

int tree_cursor_seek(struct tree_cursor *cursor, struct slice key)
{
    assert(store_is_latched(cursor->store));
    struct move move = begin_move(cursor, false);
    struct dead_range range;
    return finish_move(&move,
                       find_dead_range(cursor, key, &range) ? jump(&move, range)
                                                            : merging_seek(&cursor->merging, key),
                       &key);
}

int tree_cursor_seek_before(struct tree_cursor *cursor, struct slice key)
{
    assert(store_is_latched(cursor->store));
    struct move move = begin_move(cursor, true);
    return finish_move(&move, merging_seek_before(&cursor->merging, key), NULL);
}

/* A stretch that was too long for one move is joined to the next by the tombstone that the cursor stopped at.
 */
int tree_cursor_step(struct tree_cursor *cursor, bool backward)
{
    assert(store_is_latched(cursor->store));
    struct move move = begin_move(cursor, backward);
    if (cursor->is_deleted)
        TRY(widen(&move, cursor->entry.key, slice_of(NULL, 0)));
    return finish_move(&move, merging_step(&cursor->merging, backward), NULL);
}

/* ---- One entry ---- */

static bool find_in_memtable(const struct memtable *memtable, struct mem_tree *tree, uint64_t commit,
                             struct slice key, const struct mem_version **version)
{
    uint32_t node = tree == NULL ? 0 : memtable_seek(memtable, tree, key);
    *version = node != 0 && slice_equal(skip_key(memtable->mapping.bytes, node), key)
                   ? memtable_version(memtable, node, commit)
                   : NULL;
    return *version != NULL;
}

/* Only a value that lies in a cached page outlasts the cursor. */
static int get_through_cursor(struct tree_cursor *cursor, uint64_t commit, struct slice key,
                              struct slice *value)
{
    struct merging_cursor *merging = &cursor->merging;
    struct version version;
    TRY(merging_seek(merging, key));
    if (!slice_equal(merging->key, key) || !merging_version(merging, commit, &version) || version.deletes)
        return STATUS_END;
    *value = version.value;
    if (version.commit == 0 && value->data != merging->file.long_value.data)
        return STATUS_OK;
    struct open_tree *open;
    TRY(database_tree(cursor->store, cursor->tree, &open));
    TRY(buffer_set(&open->value, *value));
    *value = buffer_slice(&open->value);
    return STATUS_OK;
}

int tree_get_as_of(struct store *store, uint64_t tree, uint64_t commit, struct slice key, struct slice *value)
{
    assert(store_is_latched(store));
    const struct memtable *active = database_active(store->database);
    struct mem_tree *recent = memtable_tree(active, tree);
    const struct mem_version *version;
    if (recent != NULL && recent->runs == 0 && find_in_memtable(active, recent, commit, key, &version)) {
        *value = slice_of(version->bytes, version->length);
        return version->length == TOMBSTONE ? STATUS_END : STATUS_OK;
    }
    struct tree_cursor cursor;
    TRY(tree_cursor_open(store, tree, &cursor));
    int status = get_through_cursor(&cursor, commit, key, value);
    tree_cursor_close(&cursor);
    return status;
}
