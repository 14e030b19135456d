/* Folding a frozen generation into the trees, one tree after another and each in key order. Only the newest
 * version of a key is written, so a message that was born and consumed in the memtable costs no write at all.
 *
 * It runs without the latch. Nothing that it reads can change: the memtable is frozen, and the trees' files
 * stay as the last checkpoint left them. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "storage/bdb/tree_writer.h"
#include "storage/btree/page.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/region/latch.h"
#include "storage/replica.h"
#include "storage/tree.h"

#define AFTER_ALL_TREES UINT64_MAX

enum {
    BYTES_PER_WORK = 256,
    PAGE_WORK = 8,
    TREE_WORK = 64,
    LONG_STREAK = 128,
    REWRITE_ENTRIES_PER_PAGE =
        16 /* in runs; from there on, writing a new file is quicker than changing the old */
};

struct fold {
    struct store *store;
    struct diag *diag;
    struct merge_state *merge;
    const struct directory *directory;
    const struct memtable *memtable;
    const struct kept_range *kept;
    struct open_trees trees;
    int64_t budget;
    double fraction;
    struct tree_writer *system;
    struct tree_writer *versions;
    struct buffer key;
};

/* The work on one tree. */
struct target {
    uint64_t id;
    struct mem_tree *recent; /* or NULL */
    struct open_tree *open;
    bool is_rewritten;
    struct tree_writer *writer;
    struct merging_cursor changes;
    struct btree_cursor old;
    int old_status;                /* of its last move, or STATUS_AGAIN before any */
    size_t streak;                 /* how many of its entries in a row have been deleted */
    size_t deleted_index;          /* the place of the last in its leaf */
    const struct kept_range *pins; /* the snapshots of its table */
    const struct kept_range *pins_end;
};

static int find_tree(struct fold *fold, uint64_t id, struct open_tree **open)
{
    return open_trees_find(&fold->trees, fold->diag, &(struct file_state){ NULL, NO_PENDING }, id, open);
}

static bool is_spent(const struct fold *fold)
{
    return fold->budget <= PAGE_WORK * (int64_t)fold->trees.cache.count;
}

static int stop_before(struct fold *fold, struct slice key)
{
    memcpy(fold->merge->key, key.data, key.length);
    fold->merge->key_length = key.length;
    return STATUS_AGAIN;
}

/* ---- Writers ---- */

static int open_writer(struct fold *fold, uint64_t id, bool is_rewritten, struct tree_writer **writer);

/* Deletes the record if `is_there` is false. */
static int write_system_record(struct fold *fold, enum system_record record, uint64_t id, bool is_there)
{
    struct system_key key;
    TRY(open_writer(fold, TREE_SYSTEM, false, &fold->system));
    return is_there ? tree_writer_put(fold->system, system_key(&key, record, id), slice_of(NULL, 0))
                    : tree_writer_delete(fold->system, system_key(&key, record, id));
}

static int open_writer(struct fold *fold, uint64_t id, bool is_rewritten, struct tree_writer **writer)
{
    struct open_tree *open;
    if (*writer != NULL)
        return STATUS_OK;
    TRY(find_tree(fold, id, &open));
    struct pending_file pending = { id, fold->merge->generation,
                                    open->has_file && !is_rewritten ? PENDING_DELTA : PENDING_NEW };
    if (!open->has_file && !directory_has(fold->directory, pending_name(pending).text))
        TRY(write_system_record(fold, RECORD_TREE_FILE, id, true));
    fold->budget -= TREE_WORK;
    return tree_writer_open(fold->directory, fold->diag, pending, writer);
}

static int writer_of(struct fold *fold, struct target *target, struct tree_writer **writer)
{
    struct tree_writer **place = target->id == TREE_SYSTEM     ? &fold->system
                                 : target->id == TREE_VERSIONS ? &fold->versions
                                                               : &target->writer;
    TRY(open_writer(fold, target->id, target->is_rewritten, place));
    *writer = *place;
    return STATUS_OK;
}

/* The file may be damaged or missing, so it is not opened. */
static int remove_file(struct fold *fold, uint64_t id)
{
    struct file_name name = pending_name((struct pending_file){ id, fold->merge->generation, PENDING_GONE });
    int fd = directory_create(fold->directory, name.text, O_WRONLY);
    TRY(directory_check(fold->directory, fold->diag, fd < 0 ? errno : 0, "create", name.text));
    file_close(&fd);
    return write_system_record(fold, RECORD_TREE_FILE, id, false);
}

/* ---- What is kept ---- */

static const struct kept_range *kept_end(const struct fold *fold)
{
    return fold->kept + fold->merge->kept_count;
}

/* The first range of the tree that ends after the key, or NULL. */
static const struct kept_range *range_reaching(const struct fold *fold, uint64_t tree, struct slice key)
{
    for (const struct kept_range *range = fold->kept; range < kept_end(fold); range++) {
        if (range->tree == tree && slice_compare(key, slice_of(range->high, sizeof range->high)) < 0)
            return range;
    }
    return NULL;
}

static bool is_pruned(uint64_t tree)
{
    return tree == TREE_VERSIONS || tree == TREE_CHANGES || tree == TREE_MOVES;
}

static bool is_kept(const struct fold *fold, uint64_t tree, struct slice key)
{
    const struct kept_range *range = is_pruned(tree) ? range_reaching(fold, tree, key) : NULL;
    return !is_pruned(tree) ||
           (range != NULL && slice_compare(key, slice_of(range->low, sizeof range->low)) >= 0);
}

static uint64_t pinned_commit(const struct kept_range *pin)
{
    return get_u64(pin->low + sizeof(uint64_t));
}

/* The table's snapshots, oldest first, up to *end. */
static const struct kept_range *pins_of(const struct fold *fold, uint64_t table,
                                        const struct kept_range **end)
{
    const struct kept_range *pin = fold->kept;
    while (pin < kept_end(fold) && (pin->tree != TREE_VERSIONS || get_u64(pin->low) != table))
        pin++;
    for (*end = pin; *end < kept_end(fold) && (*end)->tree == TREE_VERSIONS && get_u64((*end)->low) == table;)
        ++*end;
    return pin;
}

/* ---- Dropped trees ---- */

static int open_changes(struct fold *fold, uint64_t id, bool with_file, struct merging_cursor *cursor)
{
    struct open_tree *open;
    struct mem_tree *recent = memtable_tree(fold->memtable, id);
    merging_start(cursor, fold->diag, NULL, false);
    TRY(find_tree(fold, id, &open));
    merging_start(cursor, fold->diag, with_file && open->has_file ? &open->file : NULL, false);
    return recent == NULL ? STATUS_OK : merging_add(cursor, fold->memtable, recent, &open->runs);
}

static int seek_removable(struct fold *fold, struct merging_cursor *system, uint64_t *tree)
{
    struct system_key key;
    TRY(merging_seek(system, system_key(&key, RECORD_DROPPED_TREE, *tree)));
    while (system->key.length == sizeof key && system->key.data[0] == RECORD_DROPPED_TREE) {
        struct version record;
        uint64_t commit;
        const struct kept_range *end;
        if (merging_version(system, LATEST, &record) && !record.deletes &&
            take_varint(&record.value, &commit) && record.value.length == sizeof(uint64_t)) {
            const struct kept_range *pin = pins_of(fold, get_u64(record.value.data), &end);
            *tree = get_u64(system->key.data + 1);
            if (pin == end || pinned_commit(pin) >= commit)
                return STATUS_OK;
        }
        TRY(merging_step(system, false));
    }
    return STATUS_END;
}

/* Moves *tree on to the first, from there, that has been dropped and that no snapshot can read. */
static int find_removable(struct fold *fold, uint64_t *tree)
{
    struct merging_cursor system;
    int status = open_changes(fold, TREE_SYSTEM, true, &system);
    if (status == STATUS_OK)
        status = seek_removable(fold, &system, tree);
    merging_finish(&system);
    return status;
}

static int remove_dropped_trees(struct fold *fold)
{
    for (uint64_t tree = 0;; tree++) {
        TRY(find_removable(fold, &tree));
        TRY(remove_file(fold, tree));
        TRY(write_system_record(fold, RECORD_DROPPED_TREE, tree, false));
    }
}

/* A tree whose file is damaged would stop every merge, so it must do to drop it in a later generation. */
static int excuse_if_dropped(struct fold *fold, uint64_t id, int status)
{
    struct system_key key;
    struct slice value;
    if (status != -ERR_DAMAGED || store_latch(fold->store) != STATUS_OK)
        return status;
    bool is_dropped =
        tree_get(fold->store, TREE_SYSTEM, system_key(&key, RECORD_DROPPED_TREE, id), &value) == STATUS_OK;
    store_unlatch(fold->store);
    if (!is_dropped ||
        (fold->store->is_replica && replica_await_confirmed(fold->store, LATEST) != STATUS_OK) ||
        wal_sync(&fold->store->database->wal, &fold->store->syncer, LATEST) != STATUS_OK)
        return status;
    diag_forget_error(fold->diag);
    for (enum pending_kind kind = PENDING_DELTA; kind <= PENDING_NEW; kind++)
        TRY(directory_remove(fold->directory, fold->diag,
                             pending_name((struct pending_file){ id, fold->merge->generation, kind }).text));
    return STATUS_OK;
}

/* ---- One tree ---- */

/* The key's entry in the file, or STATUS_END. Keys are asked for in order. */
static int find_old(struct target *target, struct slice key)
{
    struct btree_cursor *old = &target->old;
    if (target->old_status == STATUS_OK && slice_compare(old->entry.key, key) < 0)
        target->old_status = btree_step(old, false);
    if (target->old_status == STATUS_AGAIN ||
        (target->old_status == STATUS_OK && slice_compare(old->entry.key, key) < 0))
        target->old_status = btree_seek(old, key);
    TRY(target->old_status);
    return slice_equal(old->entry.key, key) ? STATUS_OK : STATUS_END;
}

/* An entry of the file that is newer than the snapshot had its own predecessor saved when it was written. */
static int find_as_pinned(struct target *target, uint64_t commit, struct slice *value)
{
    struct version version;
    if (merging_version(&target->changes, commit, &version) && version.commit != 0) {
        *value = version.value;
        return version.deletes ? STATUS_END : STATUS_OK;
    }
    TRY(find_old(target, target->changes.key));
    struct slice rest = *value = target->old.entry.value;
    uint64_t stamp;
    return take_varint(&rest, &stamp) && stamp <= commit ? STATUS_OK : STATUS_END;
}

static int save_versions(struct fold *fold, struct target *target, uint64_t newest)
{
    for (const struct kept_range *pin = target->pins; pin < target->pins_end && pinned_commit(pin) < newest;
         pin++) {
        struct slice value;
        int status = find_as_pinned(target, pinned_commit(pin), &value);
        TRY(end_is_ok(status));
        if (status == STATUS_END)
            continue;
        fold->budget--;
        TRY(version_key(&fold->key, get_u64(pin->low), pinned_commit(pin), target->id, target->changes.key));
        TRY(open_writer(fold, TREE_VERSIONS, false, &fold->versions));
        TRY(tree_writer_put(fold->versions, buffer_slice(&fold->key), value));
    }
    return STATUS_OK;
}

static int delete_old(struct fold *fold, struct target *target)
{
    struct tree_writer *writer;
    struct tree_entry old = target->old.entry;
    fold->store->database->state->space.reusable += (int64_t)(old.key.length + old.value.length);
    fold->budget -= (int64_t)(old.value.length / BYTES_PER_WORK);
    TRY(writer_of(fold, target, &writer));
    bool follows = target->old.index == 0 || target->old.index == target->deleted_index + 2;
    target->deleted_index = target->old.index;
    target->streak = follows && old.value.length <= LONGEST_PLAIN_ITEM ? target->streak + 1 : 0;
    if (target->streak % LONG_STREAK == LONG_STREAK - 1)
        TRY(tree_writer_expect_deletes(writer, old.key));
    return tree_writer_delete(writer, old.key);
}

static int fold_key(struct fold *fold, struct target *target)
{
    struct slice key = target->changes.key;
    struct version newest = { .deletes = true };
    struct tree_writer *writer;
    (void)merging_version(&target->changes, LATEST, &newest);
    TRY(save_versions(fold, target, newest.commit));
    fold->budget--;
    if (newest.deletes) {
        int status = target->is_rewritten ? STATUS_END : find_old(target, key);
        return status == STATUS_OK ? delete_old(fold, target) : end_is_ok(status);
    }
    if (!is_kept(fold, target->id, key))
        return STATUS_OK;
    target->streak = 0;
    fold->budget -= (int64_t)(newest.value.length / BYTES_PER_WORK);
    TRY(writer_of(fold, target, &writer));
    return tree_writer_put(writer, key, newest.value);
}

/* These two give STATUS_END when they are done, and STATUS_AGAIN when the turn is. */
static int fold_keys(struct fold *fold, struct target *target)
{
    struct tree_writer *writer;
    if (target->is_rewritten)
        TRY(writer_of(fold, target, &writer));
    TRY(open_changes(fold, target->id, target->is_rewritten, &target->changes));
    TRY(merging_seek(&target->changes, slice_of(fold->merge->key, fold->merge->key_length)));
    do {
        TRY(fold_key(fold, target));
        latch_note_progress(&fold->merge->latch);
        TRY(merging_step(&target->changes, false));
    } while (!is_spent(fold));
    double all = 0;
    if (target->is_rewritten &&
        btree_estimate(&target->old, target->changes.key, &fold->fraction, &all) == STATUS_OK)
        fold->fraction /= all + 1;
    return stop_before(fold, target->changes.key);
}

static int prune(struct fold *fold, struct target *target)
{
    struct btree_cursor *old = &target->old;
    TRY(btree_seek(old, slice_of(fold->merge->key, fold->merge->key_length)));
    do {
        fold->budget--;
        if (is_kept(fold, target->id, old->entry.key)) {
            const struct kept_range *range = range_reaching(fold, target->id, old->entry.key);
            TRY(btree_seek(old, slice_of(range->high, sizeof range->high)));
        } else {
            TRY(delete_old(fold, target));
            TRY(btree_step(old, false));
        }
    } while (!is_spent(fold));
    return stop_before(fold, old->entry.key);
}

static bool is_better_rewritten(const struct fold *fold, const struct target *target)
{
    uint64_t entries = 0;
    for (const struct mem_run *run =
             target->recent == NULL ? NULL : memtable_at(fold->memtable, target->recent->runs);
         run != NULL; run = memtable_at(fold->memtable, run->older))
        entries += run->place.count;
    return target->open->has_file && target->id != TREE_SYSTEM && target->id != TREE_VERSIONS &&
           (target->id == fold->merge->rewritten_tree ||
            entries >= (uint64_t)REWRITE_ENTRIES_PER_PAGE * target->open->file.last_page);
}

static int fold_target(struct fold *fold, struct target *target)
{
    struct merge_state *merge = fold->merge;
    uint64_t removable = target->id;
    int status = find_removable(fold, &removable);
    if (status < 0 || (status == STATUS_OK && removable == target->id))
        return status;
    if (is_pruned(target->id) && range_reaching(fold, target->id, slice_of(NULL, 0)) == NULL)
        return directory_has(fold->directory, file_name(TREE_PREFIX, target->id).text)
                   ? remove_file(fold, target->id)
                   : STATUS_OK;
    TRY(find_tree(fold, target->id, &target->open));
    target->is_rewritten = is_better_rewritten(fold, target);
    target->old = (struct btree_cursor){ .file = &target->open->file, .diag = fold->diag };
    if (is_pruned(target->id) && target->open->has_file && !target->is_rewritten && !merge->is_pruned) {
        TRY(end_is_ok(prune(fold, target)));
        merge->is_pruned = true;
        merge->key_length = 0;
    }
    target->old_status = target->open->has_file ? STATUS_AGAIN : STATUS_END;
    if (target->recent != NULL && (target->id == TREE_CATALOG || target->id >= FIRST_USER_TREE))
        target->pins = pins_of(fold, target->recent->owner, &target->pins_end);
    return end_is_ok(fold_keys(fold, target));
}

static int fold_tree(struct fold *fold, uint64_t id)
{
    struct target target = { .id = id, .recent = memtable_tree(fold->memtable, id) };
    int status = tree_writer_close(&target.writer, fold_target(fold, &target));
    merging_finish(&target.changes);
    btree_cursor_free(&target.old);
    crash_point("merge.folding");
    return excuse_if_dropped(fold, id, status);
}

/* ---- All trees ---- */

static uint64_t first_tree_from(const struct fold *fold, uint64_t from)
{
    const uint64_t always[] = { TREE_VERSIONS, TREE_CHANGES, TREE_MOVES, fold->merge->rewritten_tree };
    uint64_t first = AFTER_ALL_TREES;
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        if (always[i] != 0 && always[i] >= from && always[i] < first)
            first = always[i];
    }
    for (const struct mem_tree *tree = NULL; (tree = memtable_next_tree(fold->memtable, tree)) != NULL;) {
        if (tree->last_commit != 0 && tree->id >= from && tree->id < first)
            first = tree->id;
    }
    return first;
}

static int fold_trees(struct fold *fold)
{
    struct merge_state *merge = fold->merge;
    while ((merge->tree = first_tree_from(fold, merge->tree)) != AFTER_ALL_TREES) {
        if (is_spent(fold))
            return STATUS_AGAIN;
        TRY(fold_tree(fold, merge->tree));
        open_trees_trim(&fold->trees, SIZE_MAX);
        fold->budget -= TREE_WORK;
        merge->tree++;
        merge->is_pruned = false;
        merge->key_length = 0;
    }
    return remove_dropped_trees(fold);
}

/* Taking the latch maps the memtable. */
int fold_some(struct store *store, int64_t budget, double *fraction)
{
    struct database *database = store->database;
    TRY(store_latch(store));
    store_unlatch(store);
    struct fold fold = { .store = store,
                         .diag = store->diag,
                         .merge = &database->state->merge,
                         .directory = &database->directory,
                         .memtable = database_memtable(database, database->state->checkpoint),
                         .trees.directory = &database->directory,
                         .budget = budget };
    static const struct kept_range none;
    fold.kept = fold.merge->kept_count == 0 ? &none : memtable_at(fold.memtable, fold.merge->kept_offset);
    int status = tree_writer_close(&fold.system, tree_writer_close(&fold.versions, fold_trees(&fold)));
    open_trees_close(&fold.trees);
    buffer_free(&fold.key);
    *fraction = fold.fraction;
    return status == STATUS_AGAIN ? STATUS_OK : status;
}
