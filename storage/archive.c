/* Archiving the log. Nobody is left to do it later, so whoever commits copies the new records at once, each
 * to the offset that it has in the log. The copy is synced once a second while commits come, and when its
 * generation ends; only then may the original go.
 *
 * The setting is the file `archive`: the first generation to be archived, the inode of that file itself, and
 * the directory, with a blank between each. A copy of the database is known by its other inode. */
#include "storage/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/database.h"

#define NEW_ARCHIVE_FILE ARCHIVE_FILE ".new"
#define SYNC_INTERVAL SECOND

enum {
    OFFSET_UNIT = 8
};

struct file_name archive_log_name(uint64_t database_id, uint64_t generation)
{
    struct file_name name;
    (void)snprintf(name.text, sizeof name.text, WAL_PREFIX "%016" PRIx64 ".%" PRIu64, database_id,
                   generation);
    return name;
}

static uint64_t position_of(uint64_t generation, uint64_t last_offset)
{
    return generation << 32 | last_offset / OFFSET_UNIT;
}

struct copying {
    struct store *store;
    struct directory archive;
    struct wal_reader reader;
    struct file_name name;
    int fd;
};

static int check(const struct copying *copying, int error)
{
    return directory_check(&copying->archive, copying->store->diag, error, "write", copying->name.text);
}

/* A copy that has lost its start, as in a new directory of the same name, is made again. */
static int begin_copy(struct copying *copying, uint64_t position)
{
    struct wal_reader *reader = &copying->reader;
    uint64_t last_offset = (uint32_t)position * (uint64_t)OFFSET_UNIT;
    struct stat file = { 0 };
    copying->name = archive_log_name(reader->header.database_id, reader->header.generation);
    copying->fd = directory_create(&copying->archive, copying->name.text, O_WRONLY);
    TRY(check(copying, copying->fd < 0 || fstat(copying->fd, &file) != 0 ? errno : 0));
    if (last_offset != 0 && (uint64_t)file.st_size > last_offset)
        return wal_reader_resume(reader, last_offset);
    TRY(check(copying, file_write(copying->fd, &reader->header, sizeof reader->header, 0)));
    return directory_sync(&copying->archive, copying->store->diag);
}

/* After a crash, the log file that was kept for reuse is copied once more. Its runs went when they had been
 * archived, and the archive's owner may have removed them from there since. */
static int copy_records(struct copying *copying)
{
    struct wal_reader *reader = &copying->reader;
    bool is_merged = reader->header.generation < copying->store->database->state->checkpoint;
    for (const struct record_header *record;;) {
        TRY(wal_reader_next(reader, &record));
        TRY(run_copy_named(reader->directory, &copying->archive, reader->diag, record_entries(record),
                           is_merged));
        TRY(check(copying, file_write(copying->fd, record, record->length, (off_t)reader->last_offset)));
    }
}

/* STATUS_END if that was the present generation. One that has no file has been archived, or was never begun.
 */
static int copy_generation(struct copying *copying, uint64_t position)
{
    struct store_state *state = copying->store->database->state;
    uint64_t generation = archive_generation(position);
    bool has_ended = generation < state->wal.generation;
    int status = wal_reader_open(&copying->reader, file_name(WAL_PREFIX, generation), generation);
    TRY(end_is_ok(status));
    if (status == STATUS_OK) {
        TRY(end_is_ok(begin_copy(copying, position)));
        TRY(end_is_ok(copy_records(copying)));
        int64_t now = clock_steady();
        if (has_ended || llabs(now - state->archive.synced_at) >= SYNC_INTERVAL) {
            state->archive.synced_at = now;
            int error = file_sync(copying->fd);
            if (error != 0)
                atomic_compare_exchange_strong(&state->archive.position, &position,
                                               position_of(generation, 0));
            TRY(check(copying, error));
        }
    }
    uint64_t reached =
        has_ended ? position_of(generation + 1, 0) : position_of(generation, copying->reader.last_offset);
    while (position != 0 && position < reached &&
           !atomic_compare_exchange_weak(&state->archive.position, &position, reached))
        continue;
    return has_ended ? STATUS_OK : STATUS_END;
}

static int read_directory(struct store *store, char path[PATH_MAX])
{
    TRY(store_latch(store));
    const struct archive_state *archive = &store->database->state->archive;
    (void)snprintf(path, PATH_MAX, "%s", archive->position == 0 ? "" : archive->directory);
    store_unlatch(store);
    return STATUS_OK;
}

/* A directory that has gone may be a disk that is not mounted, so it is not made again. */
int archive_catch_up(struct store *store)
{
    struct database *database = store->database;
    char path[PATH_MAX];
    TRY(read_directory(store, path));
    if (path[0] == '\0')
        return STATUS_OK;
    if (database->state->archive.is_of_original)
        return diag_error(store->diag, ERR_IO,
                          "This database is a copy of the one whose archive is %s. Run ALTER DATABASE SET "
                          "ARCHIVE again, with a directory or NONE.",
                          path);
    struct copying copying = { .store = store,
                               .archive = { .fd = descriptor_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY),
                                            .path = path,
                                            .access = database->directory.access },
                               .reader = { .directory = &database->directory, .diag = store->diag },
                               .fd = -1 };
    int status =
        copying.archive.fd < 0 ? diag_system_error(store->diag, errno, "open the archive", path) : STATUS_OK;
    for (uint64_t position; status == STATUS_OK && (position = database->state->archive.position) != 0;) {
        status = copy_generation(&copying, position);
        wal_reader_close(&copying.reader);
        file_close(&copying.fd);
    }
    file_close(&copying.archive.fd);
    return end_is_ok(status);
}

int store_archive(struct store *store, char directory[PATH_MAX], bool *is_behind)
{
    TRY(read_directory(store, directory));
    int status = archive_catch_up(store);
    *is_behind = status == -ERR_IO || status == -ERR_DISK_FULL;
    if (*is_behind)
        diag_forget_error(store->diag);
    return *is_behind ? STATUS_OK : status;
}

/* A power cut may have taken commits from the log that the archive was given. Others are about to follow in
 * their place. */
static void trim_archive(struct database *database)
{
    const struct store_state *state = database->state;
    uint64_t end = wal_present_file(&database->wal)->offset;
    struct stat file;
    int directory = descriptor_open(AT_FDCWD, state->archive.directory, O_RDONLY | O_DIRECTORY);
    int fd = descriptor_open(directory, archive_log_name(state->id, state->wal.generation).text, O_WRONLY);
    if (fd >= 0 && fstat(fd, &file) == 0 && (uint64_t)file.st_size > end)
        (void)!ftruncate(fd, (off_t)end);
    (void)unlinkat(directory, archive_log_name(state->id, state->wal.generation + 1).text, 0);
    file_close(&fd);
    file_close(&directory);
}

int archive_load(struct store *store, uint64_t oldest_generation, bool was_closed)
{
    struct database *database = store->database;
    struct archive_state *archive = &database->state->archive;
    char text[2 * FILE_NAME_SIZE + PATH_MAX];
    size_t size = 0;
    struct stat file = { 0 };
    int fd = descriptor_open(database->directory.fd, ARCHIVE_FILE, O_RDONLY);
    int error = fd < 0 || fstat(fd, &file) != 0 ? errno : file_read(fd, text, sizeof text - 1, 0, &size);
    file_close(&fd);
    if (error != 0)
        return error == ENOENT
                   ? STATUS_OK
                   : directory_error(&database->directory, store->diag, error, "read", ARCHIVE_FILE);
    text[size] = '\0';
    uint64_t first;
    uint64_t inode;
    const char *rest = file_name_number(text, "", &first);
    rest = rest == NULL ? NULL : file_name_number(rest, " ", &inode);
    if (rest == NULL || strncmp(rest, " /", 2) != 0 || strlen(rest) > PATH_MAX)
        return directory_damaged_file(&database->directory, store->diag, ARCHIVE_FILE);
    memcpy(archive->directory, rest + 1, strlen(rest));
    archive->is_of_original = inode != file.st_ino;
    archive->position = position_of(first > oldest_generation ? first : oldest_generation, 0);
    if (!was_closed && !archive->is_of_original)
        trim_archive(database);
    return STATUS_OK;
}

static int write_setting(struct store *store, const char *path, uint64_t generation)
{
    const struct directory *directory = &store->database->directory;
    char text[2 * FILE_NAME_SIZE + PATH_MAX];
    struct stat file = { 0 };
    int fd = directory_create(directory, NEW_ARCHIVE_FILE, O_WRONLY | O_TRUNC);
    int error = fd < 0 || fstat(fd, &file) != 0 ? errno : 0;
    int length =
        snprintf(text, sizeof text, "%" PRIu64 " %" PRIu64 " %s", generation, (uint64_t)file.st_ino, path);
    if (error == 0)
        error = file_write(fd, text, (size_t)length, 0);
    if (error == 0)
        error = file_sync(fd);
    file_close(&fd);
    if (error == 0 && renameat(directory->fd, NEW_ARCHIVE_FILE, directory->fd, ARCHIVE_FILE) != 0)
        error = errno;
    return directory_check(directory, store->diag, error, "write", ARCHIVE_FILE);
}

static bool has_other_log(struct store *store, const struct directory *target, uint64_t generation)
{
    struct database *database = store->database;
    struct wal_reader theirs = { .directory = target, .diag = store->diag };
    struct wal_reader ours = { .directory = &database->directory, .diag = store->diag };
    bool is_other = wal_reader_open(&theirs, archive_log_name(database->state->id, generation), generation) ==
                        STATUS_OK &&
                    (wal_reader_open(&ours, file_name(WAL_PREFIX, generation), generation) != STATUS_OK ||
                     ours.header.salt != theirs.header.salt);
    wal_reader_close(&theirs);
    wal_reader_close(&ours);
    return is_other;
}

/* The original of a copy may have gone on to write the same generations. */
static int require_no_other_log(struct store *store, const struct directory *target, uint64_t first)
{
    for (uint64_t generation = first; generation <= store->database->state->wal.generation + 1;
         generation++) {
        if (has_other_log(store, target, generation))
            return diag_error(store->diag, ERR_CANNOT_OPEN,
                              "%s is the archive of another copy of this database. Name another directory.",
                              target->path);
    }
    return STATUS_OK;
}

static int change_setting(struct store *store, const struct directory *target)
{
    struct database *database = store->database;
    struct archive_state *archive = &database->state->archive;
    uint64_t generation =
        archive->position != 0 ? archive_generation(archive->position) : database->state->wal.generation;
    if (target != NULL && archive->position != 0 && !archive->is_of_original &&
        strcmp(target->path, archive->directory) == 0)
        return STATUS_OK;
    if (target != NULL)
        TRY(require_no_other_log(store, target, generation));
    TRY(target == NULL ? directory_remove(&database->directory, store->diag, ARCHIVE_FILE)
                       : write_setting(store, target->path, generation));
    database->state->is_pristine_backup = false;
    archive->position = 0;
    archive->is_of_original = false;
    if (target != NULL) {
        (void)snprintf(archive->directory, sizeof archive->directory, "%s", target->path);
        archive->position = position_of(generation, 0);
    }
    return directory_sync(&database->directory, store->diag);
}

/* The old archive is given all that it can be first. What it cannot goes to the new one. */
static int set_archive(struct store *store, const struct directory *target)
{
    if (!store->database->state->archive.is_of_original && archive_catch_up(store) != STATUS_OK &&
        diag_failed(store->diag))
        diag_demote_error(store->diag, ERR_NOT_ARCHIVED, "The last archive lacks the latest commits.");
    TRY(store_latch(store));
    int status = change_setting(store, target);
    store_unlatch(store);
    return status == STATUS_OK ? archive_catch_up(store) : status;
}

int store_set_archive(struct store *store, const char *directory)
{
    if (store->is_replica)
        return diag_error(store->diag, ERR_UNSUPPORTED,
                          "An archive is not supported in a cluster. Take backups of any node.");
    if (directory == NULL)
        return set_archive(store, NULL);
    struct directory archive = { .fd = -1 };
    int status = directory_require_outside(&store->database->directory, store->diag, "archive", directory);
    if (status == STATUS_OK)
        status = directory_open(&archive, store->diag, directory);
    if (status == STATUS_OK)
        status = set_archive(store, &archive);
    directory_close(&archive);
    return status;
}
