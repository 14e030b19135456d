/* Rebuilding a tree, to give back the space of what was deleted from it.
 *
 * The entries are copied in order, a batch to a visit, into a loose tree. Meanwhile every update that changes
 * a key which may have been copied changes the copy too. The visit that copies the last batch exchanges the
 * two trees' files, in one update, and the loose tree is swept away with the old file. So whoever dies, and
 * whenever, the tree is in one whole file and the other is loose.
 *
 * Berkeley DB's own compaction reads and logs a file's whole free list in each call, which for a drained
 * queue is the whole file. This costs only as much as what is left. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/care.h"
#include "storage/database.h"
#include "storage/flush.h"
#include "storage/tree.h"

#define TURN_POLL (20 * MILLISECOND)

enum {
    BATCH_BYTES = 32 * 1024,
    RELEASE_BYTES = 64 * 1024 * 1024
};

struct rebuilder {
    struct store *store;
    uint64_t tree;
    struct buffer next; /* the least key that has not been copied */
    struct tree_batch batch;
    double fraction;
    int old_fd;
};

static struct slice key_start(struct slice key)
{
    return slice_of(key.data, key.length < REBUILD_MARK_SIZE ? key.length : REBUILD_MARK_SIZE);
}

uint64_t rebuild_copy_of(const struct store *store, uint64_t tree, struct slice key)
{
    const struct rebuild *rebuild = &store->database->shared->rebuild;
    if (atomic_load_explicit(&rebuild->tree, memory_order_relaxed) != tree)
        return 0;
    struct slice mark = slice_of(rebuild->mark, rebuild->mark_length);
    return slice_compare(key_start(key), mark) <= 0 ? rebuild->copy : 0;
}

void rebuild_forget_if_dead(struct store *store)
{
    struct rebuild *rebuild = &store->database->shared->rebuild;
    if (rebuild->session != 0 && (store_probe_slot(store, rebuild->slot) != SLOT_ALIVE ||
                                  store_slot_session(store, rebuild->slot) != rebuild->session)) {
        rebuild->tree = 0;
        rebuild->session = 0;
    }
}

void rebuild_note_removal(struct store *store, uint64_t tree)
{
    struct rebuild *rebuild = &store->database->shared->rebuild;
    if (rebuild->tree == tree || rebuild->copy == tree)
        rebuild->tree = 0;
}

/* STATUS_WAIT while another rebuilds, and STATUS_END if the file is as small as any. */
static int begin(struct store *store, uint64_t tree)
{
    struct rebuild *rebuild = &store->database->shared->rebuild;
    DB *db;
    TRY(handle_find(store, tree, &db));
    if (handle_last_page(db) <= 1)
        return STATUS_END;
    rebuild_forget_if_dead(store);
    if (rebuild->session != 0)
        return STATUS_WAIT;
    TRY(tree_create(store, &rebuild->copy));
    rebuild->mark_length = 0;
    rebuild->slot = store->slot;
    rebuild->session = store->session;
    rebuild->tree = tree;
    return STATUS_OK;
}

static int await_turn(struct store *store, uint64_t tree)
{
    for (;;) {
        TRY(store_latch_for_task(store));
        int status = begin(store, tree);
        store_unlatch(store);
        if (status != STATUS_WAIT)
            return status;
        TRY(store_sleep(store, store_wake_count(store), clock_deadline(TURN_POLL)));
    }
}

static int put_batch(struct store *store, uint64_t copy, const struct tree_batch *batch)
{
    for (int i = 0; i < batch->count; i++)
        TRY(tree_put(store, copy, batch->entries[i].key, batch->entries[i].value));
    return STATUS_OK;
}

static int exchange_files(struct rebuilder *rebuilder)
{
    struct store *store = rebuilder->store;
    struct rebuild *rebuild = &store->database->shared->rebuild;
    char name[FILE_NAME_SIZE];
    rebuild->tree = 0;
    TRY(tree_find_file_name(store, rebuilder->tree, name));
    int fd = descriptor_open(store->database->directory_fd, name, O_WRONLY);
    if (fd < 0)
        return directory_error(store->database, store->diag, errno, "open", name);
    rebuilder->old_fd = fd;
    TRY(tree_exchange_files(store, rebuilder->tree, rebuild->copy));
    return tree_sweep(store, store->session);
}

/* STATUS_END once the tree is in its new file. */
static int copy_batch(struct rebuilder *rebuilder)
{
    struct store *store = rebuilder->store;
    struct rebuild *rebuild = &store->database->shared->rebuild;
    struct tree_batch *batch = &rebuilder->batch;
    struct tree_request request = { .tree = rebuilder->tree,
                                    .low = buffer_slice(&rebuilder->next),
                                    .bytes = BATCH_BYTES };
    TRY(tree_read(store, &request, batch));
    if (rebuild->tree != rebuilder->tree)
        return diag_error(store->diag, ERR_CANCELLED, "Another connection has ended this one's work.");
    TRY(tree_update_begin(store));
    TRY(tree_update_end(store, put_batch(store, rebuild->copy, batch)));
    if (batch->is_last) {
        TRY(exchange_files(rebuilder));
        return STATUS_END;
    }
    struct slice last = batch->entries[batch->count - 1].key;
    rebuild->mark_length = key_start(last).length;
    memcpy(rebuild->mark, last.data, rebuild->mark_length);
    TRY(buffer_set(&rebuilder->next, last));
    TRY(buffer_append_byte(&rebuilder->next, 0));
    return tree_position(store, rebuilder->tree, last, &rebuilder->fraction);
}

static int copy_all(struct rebuilder *rebuilder, struct observer *observer)
{
    struct store *store = rebuilder->store;
    for (;;) {
        TRY(store_latch_for_task(store));
        int status = copy_batch(rebuilder);
        store_unlatch_and_yield(store);
        flush_checkpoint_if_due(store);
        TRY(status);
        observer_advance(observer, rebuilder->fraction);
    }
}

/* An idle process keeps the removed file open, and so its space, unless it is emptied. Its name must be gone
 * from the disk first, or a recovery could meet half a file. */
static int release_space(struct store *store, int fd)
{
    struct stat file;
    TRY(directory_sync(store->database, store->diag));
    if (fstat(fd, &file) != 0)
        return directory_error(store->database, store->diag, errno, "examine", "tree.*");
    for (off_t size = file.st_size; size > 0 && file.st_nlink == 0;) {
        size = size > RELEASE_BYTES ? size - RELEASE_BYTES : 0;
        if (ftruncate(fd, size) != 0)
            return directory_error(store->database, store->diag, errno, "empty", "tree.*");
    }
    return STATUS_OK;
}

int tree_rebuild(struct store *store, uint64_t tree, struct observer *observer)
{
    int status = await_turn(store, tree);
    if (status != STATUS_OK)
        return end_is_ok(status);
    struct rebuilder rebuilder = { .store = store, .tree = tree, .old_fd = -1 };
    status = end_is_ok(copy_all(&rebuilder, observer));
    store->database->shared->rebuild.tree = 0;
    store->database->shared->rebuild.session = 0;
    if (status == STATUS_OK)
        status = release_space(store, rebuilder.old_fd);
    if (rebuilder.old_fd >= 0)
        close(rebuilder.old_fd);
    tree_batch_free(&rebuilder.batch);
    buffer_free(&rebuilder.next);
    return status;
}
