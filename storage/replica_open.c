/* What the host of a replica does as it opens it. It must be the first in, since it cuts the log back and may
 * replace every file. So it leaves any guests the shared file that they have, and makes another; they find
 * that their database has gone. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "storage/archive.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"
#include "storage/os/format.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/wal/control.h"
#include "storage/wal/record.h"
#include "storage/wal/run.h"
#include "storage/wal/wal.h"

#define HOST_LOCK_FILE "replica.lock"
#define REPLACEMENT "replacement"

static int lock_as_host(struct store *store)
{
    struct database *database = store->database;
    database->host_fd = directory_create(&database->directory, HOST_LOCK_FILE, O_RDWR);
    if (database->host_fd >= 0 && flock(database->host_fd, LOCK_EX | LOCK_NB) == 0)
        return STATUS_OK;
    return errno == EWOULDBLOCK
               ? diag_error(store->diag, ERR_CANNOT_OPEN, "Another server has %s open.",
                            store_directory(store))
               : directory_error(&database->directory, store->diag, errno, "lock", HOST_LOCK_FILE);
}

static bool is_numbered(const char *name, const char *prefix)
{
    return file_name_number(name, prefix, &(uint64_t){ 0 }) != NULL;
}

static int remove_data(struct store *store, struct buffer *names)
{
    const struct directory *directory = &store->database->directory;
    TRY(directory_list(directory, store->diag, names));
    for (const char *name = NULL; next_name(names, &name);) {
        if (is_numbered(name, TREE_PREFIX) || is_numbered(name, WAL_PREFIX) ||
            is_numbered(name, RUN_PREFIX) || pending_parse(name, &(struct pending_file){ 0 }))
            TRY(directory_remove(directory, store->diag, name));
    }
    return STATUS_OK;
}

static int link_file(struct store *store, const struct directory *from, const char *name)
{
    const struct directory *to = &store->database->directory;
    return linkat(from->fd, name, to->fd, name, 0) == 0
               ? STATUS_OK
               : directory_error(to, store->diag, errno, "link", name);
}

/* The backup stays whole until the end, so this can be done again; and meanwhile there is no control file. */
static int install(struct store *store, const struct directory *backup, struct buffer *names)
{
    const struct directory *directory = &store->database->directory;
    struct checkpoint checkpoint;
    struct ceilings ceilings;
    TRY(control_read(backup, store->diag, &checkpoint, &ceilings));
    TRY(control_write_mark(backup, store->diag, checkpoint.end.commit));
    TRY(directory_remove(directory, store->diag, CONTROL_FILE));
    TRY(directory_sync(directory, store->diag));
    TRY(remove_data(store, names));
    crash_point("replica.replacing");
    names->length = 0;
    TRY(directory_list(backup, store->diag, names));
    for (const char *name = NULL; next_name(names, &name);) {
        if (is_numbered(name, TREE_PREFIX))
            TRY(link_file(store, backup, name));
    }
    TRY(directory_sync(directory, store->diag));
    TRY(link_file(store, backup, CONTROL_FILE));
    TRY(directory_sync(directory, store->diag));
    TRY(directory_remove(backup, store->diag, FORMAT_FILE));
    return directory_sync(backup, store->diag);
}

/* One that is not whole is only removed. */
static int use_replacement(struct store *store)
{
    const struct directory *directory = &store->database->directory;
    struct directory backup = { .fd = -1 };
    struct buffer path = { 0 };
    struct buffer names = { 0 };
    int status = buffer_printf(&path, "%s/" REPLACEMENT, directory->home);
    if (status == STATUS_OK)
        status = directory_open(&backup, store->diag, path.data);
    if (status == STATUS_OK && directory_has(&backup, FORMAT_FILE))
        status = install(store, &backup, &names);
    if (status == STATUS_OK)
        status = directory_remove_files(&backup, store->diag, "");
    (void)unlinkat(directory->fd, REPLACEMENT, AT_REMOVEDIR);
    directory_close(&backup);
    buffer_free(&names);
    buffer_free(&path);
    return status;
}

/* The crash header passes to the new file. */
static int evict_guests(struct store *store)
{
    const struct directory *directory = &store->database->directory;
    char start[offsetof(struct region_header, last_ticket)] = { 0 };
    int fd = descriptor_open(directory->fd, SHARED_FILE, O_RDONLY);
    (void)file_read(fd, start, sizeof start, 0, &(size_t){ 0 });
    file_close(&fd);
    (void)utimensat(directory->fd, FORMAT_FILE, NULL, 0);
    TRY(directory_remove(directory, store->diag, SHARED_FILE));
    fd = directory_create(directory, SHARED_FILE, O_RDWR);
    int error = fd < 0 ? errno : file_write(fd, start, sizeof start, 0);
    file_close(&fd);
    return directory_check(directory, store->diag, error, "create", SHARED_FILE);
}

int replica_claim(struct store *store)
{
    const struct directory *directory = &store->database->directory;
    uint64_t confirmed;
    TRY(lock_as_host(store));
    bool has_replacement = directory_has(directory, REPLACEMENT);
    int status = control_read_mark(directory, store->diag, &confirmed);
    if (status == STATUS_END && (!has_replacement || directory_has(directory, CONTROL_FILE)))
        return STATUS_OK;
    TRY(end_is_ok(status));
    TRY(evict_guests(store));
    return has_replacement ? use_replacement(store) : STATUS_OK;
}

/* A database that has given out any number is not empty, and gets a commit to say so. */
static int become_replica(struct store *store)
{
    struct database *database = store->database;
    if (!store->region->is_first_in)
        return diag_error(
            store->diag, ERR_CANNOT_OPEN,
            "%s is in use, so it cannot become a node of a cluster. Close the programs that have it open.",
            store_directory(store));
    if (directory_has(&database->directory, ARCHIVE_FILE))
        return diag_error(store->diag, ERR_CANNOT_OPEN,
                          "%s has an archive, which a node of a cluster cannot keep. First run: ALTER "
                          "DATABASE SET ARCHIVE NONE",
                          store_directory(store));
    if (counter_last(store, COUNTER_COMMIT) > 0)
        TRY(replica_write_marker(store));
    database->wal.crash->confirmed_commit = database->state->wal.written;
    TRY(replica_save(store));
    database->state->replica.role = ROLE_FOLLOWS;
    return STATUS_OK;
}

/* Given the same records again, the log would get the same checksums, and what followed them would count. */
static int cut_log(struct store *store)
{
    const struct directory *directory = &store->database->directory;
    const struct wal *wal = &store->database->wal;
    struct file_name name = file_name(WAL_PREFIX, wal->state->generation);
    int fd = descriptor_open(directory->fd, name.text, O_WRONLY);
    int error = fd < 0 || ftruncate(fd, (off_t)wal_present_file(wal)->offset) != 0 ? errno : file_sync(fd);
    file_close(&fd);
    TRY(directory_check(directory, store->diag, error == ENOENT ? 0 : error, "write", name.text));
    TRY(directory_remove(directory, store->diag, file_name(WAL_PREFIX, wal->state->generation + 1).text));
    return directory_sync(directory, store->diag);
}

int replica_take_over(struct store *store)
{
    struct replica_state *state = &store->database->state->replica;
    TRY(state->role == ROLE_NONE ? become_replica(store) : cut_log(store));
    state->host_ticket = store->region->ticket;
    return STATUS_OK;
}
