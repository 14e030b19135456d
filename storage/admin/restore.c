/* Restoring: copying a backup, and replaying the archived log of its original from where the backup ends.
 * Every record and file must follow from the one before by its checksum, so a gap cannot be passed over. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/descriptor.h"
#include "storage/admin/admin.h"
#include "storage/admin/copy.h"
#include "storage/archive.h"
#include "storage/database.h"

struct restore {
    struct restore_request *request;
    struct store backup;
    struct copy copy;
    struct directory archive;
    struct wal_reader reader;
    struct buffer names;
    bool has_arrived; /* at the moment that was asked for */
};

static int gap(const struct restore *restore, uint64_t generation)
{
    const struct origin *position = &restore->copy.position;
    return diag_error(restore->copy.diag, ERR_DAMAGED,
                      "The archive has a gap after commit %" PRIu64
                      ": %s/%s is missing, cut short or overwritten, or does not follow the file before it. "
                      "A restore until that commit will work.",
                      position->end.commit, restore->request->archive,
                      archive_log_name(position->database_id, generation).text);
}

/* The last generation that the archive has of the original, or 0. */
static int find_last_generation(struct restore *restore, uint64_t *last)
{
    struct file_name prefix = archive_log_name(restore->copy.position.database_id, 0);
    prefix.text[strlen(prefix.text) - 1] = '\0';
    *last = 0;
    TRY(directory_list(&restore->archive, restore->copy.diag, &restore->names));
    for (const char *name = NULL; next_name(&restore->names, &name);) {
        uint64_t generation;
        if (file_name_number(name, prefix.text, &generation) != NULL && generation > *last)
            *last = generation;
    }
    return STATUS_OK;
}

/* A generation that had no log yet when the backup was taken follows from the one before. */
static int seek_position(struct restore *restore, uint64_t generation)
{
    struct wal_reader *reader = &restore->reader;
    struct origin *position = &restore->copy.position;
    TRY(wal_reader_open(reader, archive_log_name(position->database_id, generation), generation));
    bool follows = reader->header.previous.checksum == position->end.checksum;
    for (const struct record_header *record; !follows && reader->end.checksum != position->end.checksum;)
        TRY(wal_reader_next(reader, &record));
    position->end = reader->end;
    return STATUS_OK;
}

/* A file is only appended to, so bytes that are no record and are followed by more are damage. Those at its
 * very end may be a write that was cut off. */
static int check_end(struct restore *restore, uint64_t generation)
{
    struct wal_reader *reader = &restore->reader;
    struct record_header header;
    struct stat file;
    size_t size;
    if (fstat(reader->fd, &file) != 0 ||
        file_read(reader->fd, &header, sizeof header, (off_t)reader->offset, &size) != 0)
        return directory_error(reader->directory, reader->diag, errno, "read", reader->name.text);
    return size < sizeof header ||
                   (header.length > (uint64_t)file.st_size - reader->offset && header.length < UINT32_MAX)
               ? STATUS_OK
               : gap(restore, generation);
}

static int replay_generation(struct restore *restore, uint64_t generation)
{
    const struct restore_request *request = restore->request;
    int status = seek_position(restore, generation);
    TRY(status == STATUS_END ? gap(restore, generation) : status);
    const struct record_header *record;
    while (!restore->has_arrived && (status = wal_reader_next(&restore->reader, &record)) == STATUS_OK) {
        restore->has_arrived =
            record->last[COUNTER_COMMIT] > request->until_commit || record->time > request->until_time;
        if (!restore->has_arrived)
            TRY(copy_add_record(&restore->copy, &restore->reader, record));
        restore->has_arrived |= restore->copy.position.end.commit == request->until_commit;
    }
    return status == STATUS_END ? check_end(restore, generation) : status;
}

static int replay_archive(struct restore *restore, uint64_t last)
{
    struct copy *copy = &restore->copy;
    uint64_t first = copy->position.generation;
    observer_begin(copy->observer, "Replaying the archive");
    restore->has_arrived = copy->position.end.commit == restore->request->until_commit;
    for (uint64_t generation = first; generation <= last && !restore->has_arrived; generation++) {
        int status = replay_generation(restore, generation);
        wal_reader_close(&restore->reader);
        TRY(status);
        observer_advance(copy->observer, (double)(generation + 1 - first) / (double)(last + 1 - first));
    }
    if (restore->has_arrived || restore->request->until_commit == UINT64_MAX)
        return STATUS_OK;
    return diag_error(copy->diag, ERR_CANNOT_OPEN,
                      "Commit %" PRIu64 " cannot be restored: the last that there is to restore is %" PRIu64
                      ".",
                      restore->request->until_commit, copy->position.end.commit);
}

static int open_archive(struct restore *restore, uint64_t *last)
{
    const struct restore_request *request = restore->request;
    struct diag *diag = restore->copy.diag;
    if (restore->copy.position.database_id == 0)
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "No archive can follow %s: it was not made by a backup of this version, or has "
                          "been written to since.",
                          request->backup);
    restore->archive =
        (struct directory){ .fd = descriptor_open(AT_FDCWD, request->archive, O_RDONLY | O_DIRECTORY),
                            .path = (char *)request->archive };
    if (restore->archive.fd < 0)
        return diag_system_error(diag, errno, "open the archive", request->archive);
    restore->archive.home = request->archive;
    TRY(find_last_generation(restore, last));
    if (*last == 0)
        return diag_error(diag, ERR_CANNOT_OPEN, "%s is no archive of the database that %s is a backup of.",
                          request->archive, request->backup);
    return *last + 1 < restore->copy.position.generation ? gap(restore, *last + 1) : STATUS_OK;
}

static int find_start(struct restore *restore, uint64_t next[COUNTER_COUNT])
{
    struct database *database = restore->backup.database;
    struct origin *position = &restore->copy.position;
    struct checkpoint checkpoint;
    struct ceilings ceilings;
    TRY(control_read(&database->directory, restore->copy.diag, &checkpoint, &ceilings));
    TRY(store_latch(&restore->backup));
    memcpy(next, database->state->counters.next, sizeof checkpoint.next);
    bool is_unwritten = ceilings.generation < checkpoint.generation && checkpoint.origin.database_id != 0;
    *position =
        is_unwritten ? checkpoint.origin : (struct origin){ .end = wal_present_file(&database->wal)->end };
    store_unlatch(&restore->backup);
    if (restore->request->until_commit >= position->end.commit &&
        restore->request->until_time >= position->time)
        return STATUS_OK;
    return diag_error(restore->copy.diag, ERR_CANNOT_OPEN,
                      "The backup in %s was taken after the moment that is to be restored, at commit %" PRIu64
                      ". Use an earlier one.",
                      restore->request->backup, position->end.commit);
}

static int fill(struct restore *restore)
{
    struct restore_request *request = restore->request;
    struct copy *copy = &restore->copy;
    uint64_t next[COUNTER_COUNT];
    uint64_t last = 0;
    request->options.must_exist = true;
    TRY(store_open(&restore->backup, copy->diag, request->backup, &request->options));
    TRY(find_start(restore, next));
    if (request->archive != NULL)
        TRY(open_archive(restore, &last));
    TRY(destination_open(copy, &restore->backup, request->directory, "restore"));
    TRY(copy_trees(copy, &restore->backup, next));
    if (restore->backup.database->state->wal.written > copy->position.end.commit)
        return diag_error(copy->diag, ERR_CANNOT_OPEN,
                          "%s is being written to, so it cannot be restored from. Back it up instead.",
                          request->backup);
    TRY(request->archive != NULL || request->until_commit != UINT64_MAX ? replay_archive(restore, last)
                                                                        : STATUS_OK);
    request->commit = copy->position.end.commit;
    request->time = copy->position.time;
    return copy_finish(copy);
}

int store_restore(struct diag *diag, struct restore_request *request, struct observer *observer)
{
    struct restore restore = {
        .request = request,
        .copy = { .diag = diag, .observer = observer, .directory.fd = -1, .position.generation = 1 },
        .archive.fd = -1,
        .reader = { .directory = &restore.archive, .diag = diag }
    };
    int status = destination_close(&restore.copy, fill(&restore));
    file_close(&restore.archive.fd);
    buffer_free(&restore.names);
    return first_error(status, store_close(&restore.backup));
}
