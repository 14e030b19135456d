/* The phases of a merge, and whose turn it is. */
#include "storage/merge.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "storage/btree/pending.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/region/latch.h"
#include "storage/replica.h"
#include "storage/tree.h"

#define THROTTLE (20 * MILLISECOND)

enum {
    BYTES_PER_TURN = 64 * 1024, /* that are added to the memtable; they hold under half a turn's entries */
    BYTES_PER_NODE = 48,        /* that an entry takes there besides its key and value */
    TURN_WORK = 4096,           /* a few milliseconds */
    CHECKPOINT_TURN_WORK = 64 * TURN_WORK,
    PAGE_WORK = 4,
    SYNC_WORK = TURN_WORK / 2,
    THROTTLED_SIZES =
        2, /* at this many times its size, those who fill the memtable wait a little for the merge */
    BLOCKED_SIZES = 8, /* and at this many, for as long as it takes */
};

static struct merge_state *merge_of(const struct store *store)
{
    return &store->database->state->merge;
}

static void enter_phase(struct merge_state *merge, enum merge_phase phase)
{
    merge->tree = 0;
    merge->is_pruned = false;
    merge->offset = 0;
    merge->key_length = 0;
    merge->phase = phase;
}

/* ---- Freezing ---- */

static int by_place(const void *a, const void *b)
{
    const struct kept_range *first = a;
    const struct kept_range *second = b;
    int order = tree_compare_ids(&first->tree, &second->tree);
    return order != 0 ? order : memcmp(first->low, second->low, sizeof first->low);
}

struct kept_range kept_every_change_log(void)
{
    struct kept_range all = { .tree = TREE_CHANGES };
    memset(all.high, 0xFF, sizeof all.high);
    return all;
}

/* In the middle of a commit, a subscription may be known to have moved before the log says so. */
static int note_kept_ranges(struct store *store, bool is_in_commit, struct buffer *ranges)
{
    struct database *database = store->database;
    if (database->options.list_kept != NULL)
        TRY(database->options.list_kept(store, ranges));
    if (database->options.list_kept == NULL || is_in_commit) {
        struct kept_range all = kept_every_change_log();
        TRY(buffer_append(ranges, &all, sizeof all));
    }
    struct merge_state *merge = merge_of(store);
    merge->kept_count = (uint32_t)(ranges->length / sizeof(struct kept_range));
    if (merge->kept_count == 0)
        return STATUS_OK;
    struct memtable *memtable = database_active(database);
    qsort(ranges->data, merge->kept_count, sizeof(struct kept_range), by_place);
    memtable->promised = 0;
    if ((merge->kept_offset = memtable_allocate(memtable, ranges->length)) == 0) {
        TRY(memtable_reserve(memtable, store->diag, 0, ranges->length));
        memtable->promised = 0;
        merge->kept_offset = memtable_allocate(memtable, ranges->length);
    }
    memcpy(memtable->mapping.bytes + merge->kept_offset, ranges->data, ranges->length);
    return STATUS_OK;
}

/* The new generation counts from one store, the last. */
static int switch_generation(struct store *store, bool is_in_commit)
{
    struct database *database = store->database;
    struct store_state *state = database->state;
    struct merge_state *merge = &state->merge;
    struct buffer ranges = { 0 };
    int status = note_kept_ranges(store, is_in_commit, &ranges);
    buffer_free(&ranges);
    TRY(status);
    state->is_pristine_backup = false;
    merge->generation = state->wal.generation;
    if (!merge->is_closing)
        TRY(counter_begin_log(store));
    merge->end = wal_present_file(&database->wal)->end;
    memcpy(merge->next, state->counters.next, sizeof merge->next);
    if (merge->is_closing) {
        *wal_file_of(&database->wal, merge->generation + 1) = (struct wal_file){ .end = merge->end };
    } else {
        TRY(wal_begin_file(&database->wal, store->diag, state->id, merge->generation + 1, merge->end));
        TRY(memtable_reserve(database_memtable(database, merge->generation + 1), store->diag, 0, 0));
        TRY(memtable_map(database_memtable(database, merge->generation + 1), store->diag));
    }
    enter_phase(merge, MERGE_STARTING);
    crash_point("merge.freezing");
    state->wal.generation++;
    return STATUS_OK;
}

static int freeze(struct store *store, uint64_t rewritten_tree, bool is_closing)
{
    struct database *database = store->database;
    uint64_t generation = database->state->wal.generation;
    uint64_t needed;
    bool is_in_commit = store->depth > 0;
    merge_of(store)->rewritten_tree = rewritten_tree;
    merge_of(store)->is_closing = is_closing;
    TRY(retire_limit(store, &needed));
    if (!is_closing)
        TRY(wal_prepare_file(&database->wal, store->diag, generation + 1,
                             needed == generation ? generation - 1 : 0));
    TRY(store_latch(store));
    int status = switch_generation(store, is_in_commit);
    store_unlatch(store);
    return status;
}

/* ---- The phases after folding. Each gives STATUS_END when it is done. ---- */

struct turn {
    struct store *store;
    struct merge_state *merge;
    const struct directory *directory;
    int64_t budget;
    double fraction;
    struct buffer files;
};

typedef int file_fn(struct turn *turn, struct pending_file pending);

/* Goes on from the tree at which the last turn stopped. */
static int each_pending_file(struct turn *turn, file_fn *work)
{
    turn->files.length = 0;
    TRY(pending_list(turn->directory, turn->store->diag, &turn->files));
    const struct pending_file *files = (const struct pending_file *)turn->files.data;
    for (size_t i = 0; i < turn->files.length / sizeof *files; i++) {
        if (files[i].tree < turn->merge->tree || files[i].generation != turn->merge->generation)
            continue;
        turn->merge->tree = files[i].tree;
        if (turn->budget <= 0)
            return STATUS_OK;
        int status = work(turn, files[i]);
        if (status != STATUS_OK)
            return status == STATUS_AGAIN ? STATUS_OK : status;
        latch_note_progress(&turn->merge->latch);
    }
    return STATUS_END;
}

static int remove_file(struct turn *turn, struct pending_file pending)
{
    return pending_remove(turn->directory, turn->store->diag, pending);
}

static int sync_file(struct turn *turn, struct pending_file pending)
{
    turn->budget -= SYNC_WORK;
    return pending_sync(turn->directory, turn->store->diag, pending);
}

/* Readers open the tree again from now on, so none is reading the file that has lost its name. */
static int install_file(struct turn *turn, struct pending_file pending)
{
    struct store *store = turn->store;
    int replaced = -1;
    int status = pending_install(turn->directory, store->diag, pending, &turn->merge->offset,
                                 (int)(turn->budget / PAGE_WORK) + 1, &replaced);
    turn->budget -= SYNC_WORK;
    if (status == STATUS_OK) {
        turn->merge->offset = 0;
        status = directory_sync(turn->directory, store->diag);
    }
    if (status == STATUS_OK && (status = store_latch(store)) == STATUS_OK) {
        store->database->state->stamps[pending.tree % TREE_STAMPS]++;
        store_unlatch(store);
        file_discard(replaced);
    } else {
        file_close(&replaced);
    }
    return status;
}

static void show_checkpoint(struct turn *turn)
{
    struct database *database = turn->store->database;
    struct store_state *state = database->state;
    const struct memtable *frozen = database_frozen(database);
    const struct pending_file *files = (const struct pending_file *)turn->files.data;
    for (size_t i = 0; i < turn->files.length / sizeof *files; i++)
        state->stamps[files[i].tree % TREE_STAMPS]++;
    for (const struct mem_tree *tree = NULL;
         frozen != NULL && (tree = memtable_next_tree(frozen, tree)) != NULL;)
        state->stamps[tree->id % TREE_STAMPS] += tree->runs != 0;
    state->merged_commit = turn->merge->end.commit;
    state->has_pending_files = true;
    state->checkpoint = turn->merge->generation + 1;
}

static int publish(struct turn *turn)
{
    struct store *store = turn->store;
    const struct merge_state *merge = turn->merge;
    struct checkpoint checkpoint = { .database_id = store->database->state->id,
                                     .generation = merge->generation + 1,
                                     .end = merge->end,
                                     .is_closed = merge->is_closing };
    memcpy(checkpoint.next, merge->next, sizeof checkpoint.next);
    if (store->is_replica)
        TRY(replica_await_confirmed(store, merge->end.commit));
    TRY(pending_list(turn->directory, store->diag, &turn->files));
    TRY(directory_sync(turn->directory, store->diag));
    crash_point("merge.synced");
    TRY(control_write_checkpoint(turn->directory, store->diag, checkpoint));
    crash_point("merge.checkpointed");
    wal_note_checkpoint(&store->database->wal, checkpoint.generation, checkpoint.end.commit);
    TRY(store_latch(store));
    show_checkpoint(turn);
    store_unlatch(store);
    turn->budget -= SYNC_WORK;
    return STATUS_END;
}

static int clean(struct turn *turn)
{
    struct store *store = turn->store;
    struct database *database = store->database;
    struct memtable *merged = database_memtable(database, turn->merge->generation);
    TRY(store_latch(store));
    database->state->has_pending_files = false;
    int status = memtable_map(merged, store->diag);
    store_unlatch(store);
    TRY(status);
    memtable_clear(merged, THROTTLED_SIZES * database->state->memtable_limit);
    TRY(retire_files(store));
    return STATUS_END;
}

static int work_on_phase(struct turn *turn)
{
    turn->files.length = 0;
    switch (atomic_load(&turn->merge->phase)) {
    case MERGE_STARTING:
        return each_pending_file(turn, remove_file);
    case MERGE_FOLDING:
        return fold_some(turn->store, turn->budget, &turn->fraction);
    case MERGE_SYNCING:
        return each_pending_file(turn, sync_file);
    case MERGE_PUBLISHING:
        return publish(turn);
    case MERGE_INSTALLING:
        return each_pending_file(turn, install_file);
    default:
        return clean(turn);
    }
}

static int work_for_a_turn(struct turn *turn)
{
    struct merge_state *merge = turn->merge;
    TRY(store_check_location(turn->store));
    while (merge->phase != MERGE_IDLE && turn->budget > 0) {
        int status = work_on_phase(turn);
        if (status != STATUS_END)
            return status;
        crash_point("merge.phase-done");
        enter_phase(merge, merge->phase == MERGE_CLEANING ? MERGE_IDLE : merge->phase + 1);
    }
    return STATUS_OK;
}

/* Once a sync has failed, only writing the data again makes sure of it. */
static void make_up_for_last_turn(struct store *store)
{
    struct merge_state *merge = merge_of(store);
    if (merge->phase == MERGE_STARTING && merge->generation == store->database->state->wal.generation)
        enter_phase(merge, MERGE_IDLE);
    else if (merge->is_in_turn)
        enter_phase(merge, merge->phase == MERGE_FOLDING || merge->phase == MERGE_SYNCING ? MERGE_STARTING
                                                                                          : merge->phase);
    merge->is_in_turn = false;
}

static int take_turn(struct store *store, int64_t budget, double *fraction)
{
    struct turn turn = {
        .store = store, .merge = merge_of(store), .directory = &store->database->directory, .budget = budget
    };
    turn.merge->is_in_turn = true;
    int status = work_for_a_turn(&turn);
    turn.merge->is_in_turn = status != STATUS_OK;
    buffer_free(&turn.files);
    *fraction = turn.fraction;
    return status;
}

static int latch_merge(struct store *store, int64_t give_up_at)
{
    if (store_is_inherited(store))
        return store_latch(store);
    TRY(latch_acquire(store, &merge_of(store)->latch, give_up_at));
    make_up_for_last_turn(store);
    return STATUS_OK;
}

static int unlatch_merge(struct store *store, int status)
{
    latch_release(store, &merge_of(store)->latch);
    return status;
}

/* ---- Checkpoints ---- */

/* Others may take turns while the observer runs, which is the user's code, or while the process is stopped.
 */
static int pause_merge(struct store *store, struct observer *observer, double fraction)
{
    int status = STATUS_OK;
    (void)unlatch_merge(store, STATUS_OK);
    if (observer != NULL && merge_of(store)->phase == MERGE_FOLDING) {
        observer_advance(observer, fraction);
        status = store_check_cancel(store);
    }
    store->cancellable = false;
    while (latch_merge(store, FOREVER) != STATUS_OK)
        continue;
    return status;
}

static int finish_merge(struct store *store, struct observer *observer)
{
    struct merge_state *merge = merge_of(store);
    for (uint64_t generation = merge->generation;
         merge->phase != MERGE_IDLE && merge->generation == generation;) {
        double fraction;
        TRY(take_turn(store, observer == NULL ? CHECKPOINT_TURN_WORK : TURN_WORK, &fraction));
        if (observer != NULL || (store->deferred_signal != 0 && store->depth == 0))
            TRY(pause_merge(store, observer, fraction));
    }
    return STATUS_OK;
}

static int checkpoint(struct store *store, uint64_t rewritten, bool is_closing, struct observer *observer)
{
    while (merge_of(store)->phase != MERGE_IDLE)
        TRY(finish_merge(store, NULL));
    TRY(freeze(store, rewritten, is_closing));
    return finish_merge(store, observer);
}

int store_checkpoint(struct store *store, uint64_t rewritten, struct observer *observer)
{
    TRY(store_require_host(store));
    TRY(latch_merge(store, FOREVER));
    return unlatch_merge(store, checkpoint(store, rewritten, false, observer));
}

int merge_under_latch(struct store *store)
{
    if (merge_of(store)->phase == MERGE_IDLE && wal_present_file(&store->database->wal)->last_offset == 0)
        return STATUS_WAIT;
    TRY(latch_merge(store, AT_ONCE));
    return unlatch_merge(store, checkpoint(store, 0, false, NULL));
}

int merge_for_close(struct store *store)
{
    TRY(latch_merge(store, FOREVER));
    return unlatch_merge(store, checkpoint(store, 0, true, NULL));
}

/* ---- Turns ---- */

/* How many times its size the active memtable has reached. */
static size_t fullness(struct database *database)
{
    const struct memtable_state *active = database_active(database)->state;
    uint32_t uncounted = active->uncounted;
    uint32_t used = active->used;
    return used < uncounted ? 0 : (used - uncounted) / database->state->memtable_limit;
}

static bool is_due(struct database *database)
{
    return fullness(database) > 0 || database_active(database)->state->has_runs;
}

/* Change logs are only appended to, so their merge is cheap. Up to the memtable's size they do not count, or
 * they would make the tables' own merges, which are not, several times as frequent. */
static void discount_change_logs(struct database *database)
{
    const struct memtable *active = database_active(database);
    const struct mem_tree *logs = memtable_tree(active, TREE_CHANGES);
    size_t size = logs == NULL ? 0 : logs->bytes + (size_t)logs->entries.count * BYTES_PER_NODE;
    atomic_store_explicit(&active->state->uncounted, (uint32_t)MIN(size, database->state->memtable_limit),
                          memory_order_relaxed);
}

/* So the chance of being given a turn is in proportion to what one writes. */
void merge_note_growth(struct store *store, uint32_t used_before)
{
    struct database *database = store->database;
    int turns = (int)(database_active(database)->state->used / BYTES_PER_TURN - used_before / BYTES_PER_TURN);
    if (turns == 0)
        return;
    discount_change_logs(database);
    if (store->merge_debt != MERGE_EVERYTHING && (merge_of(store)->phase != MERGE_IDLE || is_due(database)))
        store->merge_debt += turns;
}

static int pay(struct store *store, int debt)
{
    double fraction;
    if (debt == MERGE_EVERYTHING)
        return checkpoint(store, 0, false, NULL);
    if (merge_of(store)->phase == MERGE_IDLE && is_due(store->database))
        TRY(freeze(store, 0, false));
    return take_turn(store, (int64_t)debt * TURN_WORK, &fraction);
}

void store_request_checkpoint(struct store *store)
{
    store->merge_debt = MERGE_EVERYTHING;
}

int merge_pay_debt(struct store *store)
{
    int debt = store->merge_debt;
    size_t sizes = fullness(store->database);
    int64_t give_up_at = debt == MERGE_EVERYTHING || sizes >= BLOCKED_SIZES ? FOREVER
                         : sizes >= THROTTLED_SIZES                         ? clock_deadline(THROTTLE)
                                                                            : AT_ONCE;
    store->merge_debt = 0;
    store->cancellable = false;
    int status = latch_merge(store, give_up_at);
    return status == STATUS_OK     ? unlatch_merge(store, pay(store, debt))
           : status == STATUS_WAIT ? STATUS_OK
                                   : status;
}
