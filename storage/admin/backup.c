/* Backing up a database that is in use: its trees are copied, and then the log that was written meanwhile, of
 * which nothing is removed until then. The backup remembers where in that log it ends, so that it can be
 * restored further from the archive. */
#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/admin/admin.h"
#include "storage/admin/copy.h"
#include "storage/database.h"

struct backup {
    struct store *store;
    struct copy copy;
    struct wal_reader reader;
    uint64_t last_offset; /* of the record at the copy's position, when it began */
    uint64_t next[COUNTER_COUNT];
};

static int note_position(struct backup *backup, struct origin *position)
{
    struct store *store = backup->store;
    struct database *database = store->database;
    TRY(store_latch_for_task(store));
    const struct wal_file *file = wal_present_file(&database->wal);
    *position =
        (struct origin){ database->state->id, database->state->wal.generation, file->end, clock_utc() };
    if (!store->region->header->slots[store->slot].needs_log) {
        store->region->header->slots[store->slot].needs_log = true;
        backup->last_offset = file->last_offset;
        memcpy(backup->next, database->state->counters.next, sizeof backup->next);
    }
    store_unlatch(store);
    return STATUS_OK;
}

static int copy_generation(struct backup *backup, uint64_t generation, uint64_t through)
{
    struct wal_reader *reader = &backup->reader;
    struct copy *copy = &backup->copy;
    uint64_t first = copy->position.end.commit;
    TRY(wal_reader_open(reader, file_name(WAL_PREFIX, generation), generation));
    TRY(wal_reader_resume(reader, backup->last_offset));
    for (const struct record_header *record; copy->position.end.commit < through;) {
        TRY(store_check_cancel(backup->store));
        TRY(wal_reader_next(reader, &record));
        TRY(copy_add_record(copy, reader, record));
        observer_advance(copy->observer, (double)(reader->end.commit - first) / (double)(through - first));
    }
    return STATUS_OK;
}

/* A generation that has no commit yet has not been synced, and a power cut would begin it again with another
 * salt. */
static int sync_header(struct backup *backup, uint64_t generation)
{
    const struct directory *directory = backup->reader.directory;
    struct file_name name = file_name(WAL_PREFIX, generation);
    int fd = descriptor_open(directory->fd, name.text, O_RDONLY);
    int error = fd < 0 ? errno : file_sync(fd);
    file_close(&fd);
    return directory_check(directory, backup->copy.diag, error == ENOENT ? 0 : error, "sync", name.text);
}

/* The log is synced first, so that the copy has nothing that the original could still lose. */
static int fill(struct backup *backup)
{
    struct copy *copy = &backup->copy;
    struct origin end;
    TRY(note_position(backup, &copy->position));
    TRY(copy_trees(copy, backup->store, backup->next));
    TRY(note_position(backup, &end));
    TRY(store_await_durable(backup->store, end.end.commit));
    TRY(sync_header(backup, end.generation));
    observer_begin(copy->observer, "Copying the log");
    for (uint64_t generation = copy->position.generation; copy->position.end.commit < end.end.commit;
         generation++) {
        if (generation > end.generation)
            return directory_damaged_file(backup->reader.directory, copy->diag,
                                          file_name(WAL_PREFIX, copy->position.generation).text);
        int status = end_is_ok(copy_generation(backup, generation, end.end.commit));
        wal_reader_close(&backup->reader);
        TRY(status);
        backup->last_offset = 0;
    }
    copy->position = end;
    return store_check_cancel(backup->store);
}

static int record_origin(struct copy *copy)
{
    struct checkpoint checkpoint;
    struct ceilings ceilings;
    TRY(copy_finish(copy));
    TRY(control_read(&copy->directory, copy->diag, &checkpoint, &ceilings));
    checkpoint.origin = copy->position;
    return control_write_checkpoint(&copy->directory, copy->diag, checkpoint);
}

int store_back_up(struct store *store, const char *directory, struct observer *observer)
{
    struct backup backup = { .store = store,
                             .copy = { .diag = store->diag, .observer = observer },
                             .reader = { .directory = &store->database->directory, .diag = store->diag } };
    int status = destination_open(&backup.copy, store, directory, "back up");
    if (status == STATUS_OK)
        status = fill(&backup);
    store->region->header->slots[store->slot].needs_log = false;
    return destination_close(&backup.copy, status == STATUS_OK ? record_origin(&backup.copy) : status);
}
