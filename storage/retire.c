/* Removing the log files and the runs that a checkpoint has made needless, unless a backup or the archive has
 * yet to copy them. The newest such log file is left, since using it again is quicker than making one. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/archive.h"
#include "storage/database.h"

int retire_limit(struct store *store, uint64_t *generation)
{
    struct store_state *state = store->database->state;
    bool had_failed = diag_failed(store->diag);
    if (state->archive.position != 0 && archive_catch_up(store) != STATUS_OK && !had_failed)
        diag_forget_error(store->diag);
    TRY(store_latch(store));
    uint64_t archived = archive_generation(state->archive.position);
    *generation = archived != 0 && archived < state->checkpoint ? archived : state->checkpoint;
    for (int slot = 0; slot < store_slot_limit(store); slot++) {
        if (store->region->header->slots[slot].needs_log && store_probe_slot(store, slot) == SLOT_ALIVE)
            *generation = 0;
    }
    store_unlatch(store);
    return STATUS_OK;
}

static bool names_run(const struct memtable *memtable, uint64_t id)
{
    for (const struct mem_tree *tree = NULL; memtable != NULL && memtable->state->has_runs &&
                                             (tree = memtable_next_tree(memtable, tree)) != NULL;) {
        for (const struct mem_run *run = memtable_at(memtable, tree->runs); run != NULL;
             run = memtable_at(memtable, run->older)) {
            if (run->place.id == id)
                return true;
        }
    }
    return false;
}

/* A run that nobody has locked is either named by a commit or will never be. */
static int retire_run(struct store *store, const char *name, uint64_t id)
{
    struct database *database = store->database;
    int fd = descriptor_open(database->directory.fd, name, O_WRONLY);
    int status = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 ? store_latch(store) : STATUS_END;
    if (status == STATUS_OK) {
        bool is_named = names_run(database_active(database), id) || names_run(database_frozen(database), id);
        store_unlatch(store);
        status = is_named ? STATUS_OK : directory_remove(&database->directory, store->diag, name);
    }
    file_discard(fd);
    return end_is_ok(status);
}

static int retire_log(struct store *store, const char *name, bool may_be_reused)
{
    const struct database *database = store->database;
    struct stat file;
    int fd = descriptor_open(database->directory.fd, name, O_WRONLY);
    bool is_kept = may_be_reused && fd >= 0 && fstat(fd, &file) == 0 &&
                   (size_t)file.st_size <= 4 * database->state->memtable_limit;
    int status = is_kept ? STATUS_OK : directory_remove(&database->directory, store->diag, name);
    file_discard(fd);
    return status;
}

static int retire_listed(struct store *store, const struct buffer *names)
{
    const struct store_state *state = store->database->state;
    uint64_t needed;
    TRY(retire_limit(store, &needed));
    for (const char *name = NULL; next_name(names, &name);) {
        uint64_t number;
        if (file_name_number(name, WAL_PREFIX, &number) != NULL && number < needed)
            TRY(retire_log(store, name, number + 1 == state->checkpoint && !state->merge.is_closing));
        else if (file_name_number(name, RUN_PREFIX, &number) != NULL && needed == state->checkpoint)
            TRY(retire_run(store, name, number));
    }
    return STATUS_OK;
}

int retire_files(struct store *store)
{
    struct buffer names = { 0 };
    int status = directory_list(&store->database->directory, store->diag, &names);
    if (status == STATUS_OK)
        status = retire_listed(store, &names);
    buffer_free(&names);
    return status;
}
