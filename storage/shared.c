/* The shared file, and who is alive.
 *
 *     | struct shared | the area of the layer above | annexes |
 *
 * The first process in builds it afresh and the last one out removes it, so finding it with nobody there
 * means that the store was not closed in order.
 *
 * Each process has a ticket, and locks that byte of the file for as long as it is in. The kernel drops the
 * lock when the process dies, so this is right in any pid namespace and whatever becomes of the pid. The
 * locks belong to an open file description: closing another descriptor of the file does not drop them. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/descriptor.h"
#include "storage/database.h"

enum {
    TICKET_MASK = 0x7FFFFFFF
};

static size_t aligned(size_t size)
{
    return (size + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
}

void *shared_area(const struct database *database)
{
    return (char *)database->shared + aligned(sizeof(struct shared));
}

/* A length of 0 reaches to any byte. If the kernel cannot tell, the safe answer is that someone is there. */
static bool is_locked(int fd, off_t start, off_t length)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length };
    return fcntl(fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

bool shared_ticket_is_alive(const struct database *database, uint32_t ticket)
{
    return ticket == database->ticket || is_locked(database->liveness_fd, ticket, 1);
}

bool shared_has_others(const struct database *database)
{
    return is_locked(database->liveness_fd, 0, 0);
}

static int reserve(struct database *database, struct diag *diag, size_t offset, size_t size)
{
    int error = file_allocate(database->shared_fd, offset, size);
    return error == 0 ? STATUS_OK : directory_error(database, diag, error, "extend", SHARED_FILE);
}

static int map(struct database *database, struct diag *diag, size_t offset, size_t size, void **memory)
{
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, database->shared_fd, (off_t)offset);
    if (mapped == MAP_FAILED)
        return directory_error(database, diag, errno, "map", SHARED_FILE);
    /* Without this, a first touch makes the kernel read ahead, zeroing megabytes that nobody will use. */
    (void)madvise(mapped, size, MADV_RANDOM);
    *memory = mapped;
    return STATUS_OK;
}

static uint64_t version_of(const struct store_options *options)
{
    return (uint64_t)SHARED_VERSION << 56 | (uint64_t)options->area_version << 40 |
           (sizeof(struct shared) + options->area_size);
}

/* The remains are kept in place, so that they outlast a failure here, or a death. */
static int build(struct database *database, struct diag *diag, const struct store_options *options,
                 bool was_left)
{
    off_t kept = offsetof(struct shared, has_remains);
    if ((was_left && ftruncate(database->shared_fd, kept) != 0) ||
        ftruncate(database->shared_fd, (off_t)database->mapped_size) != 0)
        return directory_error(database, diag, errno, "write", SHARED_FILE);
    if (was_left)
        TRY(directory_remove_files(database, diag, DOORBELL_PREFIX));
    TRY(reserve(database, diag, 0, aligned(sizeof(struct shared)) + options->area_reserved));
    TRY(map(database, diag, 0, database->mapped_size, (void **)&database->shared));
    if (database->shared->version != version_of(options))
        memset(database->shared, 0, (size_t)kept);
    database->shared->version = version_of(options);
    database->shared->cache_bytes = space_for_cache(database, options->cache_bytes);
    database->shared->has_remains = was_left;
    database->shared->needs_recovery = was_left;
    database->shared->area_state = AREA_NEW;
    return STATUS_OK;
}

static int join(struct database *database, struct diag *diag, const struct store_options *options)
{
    uint64_t version = 0;
    if (pread(database->shared_fd, &version, sizeof version, 0) < 0)
        return directory_error(database, diag, errno, "read", SHARED_FILE);
    if (version != version_of(options))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s is in use by another version of mxengine. Close those programs first.",
                          database->path);
    return map(database, diag, 0, database->mapped_size, (void **)&database->shared);
}

static int take_ticket(struct database *database, struct diag *diag)
{
    for (;;) {
        uint32_t ticket = ++database->shared->last_ticket & TICKET_MASK;
        struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = ticket, .l_len = 1 };
        if (ticket == 0)
            continue;
        if (fcntl(database->liveness_fd, F_OFD_SETLK, &lock) == 0) {
            database->ticket = ticket;
            return STATUS_OK;
        }
        if (errno != EAGAIN)
            return directory_error(database, diag, errno, "lock", SHARED_FILE);
    }
}

static int cannot_open(struct database *database, struct diag *diag, int error)
{
    if (error != EACCES && error != EPERM && error != EROFS)
        return directory_error(database, diag, error, "open", SHARED_FILE);
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "Cannot open %s/" SHARED_FILE
                      ": %s. Even to read a database, one must be able to write "
                      "in its directory and to its files.",
                      database->path, c_strerror(error));
}

/* A mapping keeps its description open, in a child of fork too,
 * so the lock needs a description of its own. */
static int attach(struct database *database, struct diag *diag, const struct store_options *options,
                  bool exists)
{
    if (!exists)
        database->shared_fd = access_create(database, SHARED_FILE, O_RDWR);
    if (database->shared_fd >= 0)
        database->liveness_fd = descriptor_open(database->directory_fd, SHARED_FILE, O_RDWR);
    if (database->liveness_fd < 0)
        return cannot_open(database, diag, errno);

    database->mapped_size = aligned(sizeof(struct shared)) + aligned(options->area_size);
    TRY(shared_has_others(database) ? join(database, diag, options) : build(database, diag, options, exists));
    return take_ticket(database, diag);
}

/* Whoever is in also has a read lock on the directory, in case someone removes the shared file. */
static void mark_presence(const struct database *database, short type)
{
    (void)fcntl(database->directory_fd, F_OFD_SETLK, &(struct flock){ .l_type = type, .l_whence = SEEK_SET });
}

static bool others_are_present(const struct database *database)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
    return fcntl(database->directory_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* With the directory locked. */
int shared_attach(struct database *database, struct diag *diag, const struct store_options *options)
{
    database->shared_fd = descriptor_open(database->directory_fd, SHARED_FILE, O_RDWR);
    bool exists = database->shared_fd >= 0 || errno != ENOENT;
    if (!exists && others_are_present(database))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s/" SHARED_FILE
                          " was removed while the database was in use. Close the programs that have it open.",
                          database->path);
    int status = attach(database, diag, options, exists);
    if (status == STATUS_OK)
        mark_presence(database, F_RDLCK);
    if (status != STATUS_OK && !exists)
        (void)unlinkat(database->directory_fd, SHARED_FILE, 0);
    return status;
}

void shared_detach(struct database *database)
{
    if (database->annex != NULL)
        munmap(database->annex, database->annex_size);
    if (database->shared != NULL)
        munmap(database->shared, database->mapped_size);
    if (database->liveness_fd >= 0)
        close(database->liveness_fd);
    if (database->shared_fd >= 0 && !database->is_inherited)
        mark_presence(database, F_UNLCK);
    if (database->shared_fd >= 0)
        close(database->shared_fd);
    database->annex = NULL;
    database->shared = NULL;
    database->liveness_fd = -1;
    database->shared_fd = -1;
}

int store_reserve_area(struct store *store, const void *start, size_t size)
{
    return reserve(store->database, store->diag,
                   (size_t)((const char *)start - (char *)store->database->shared), size);
}

int store_map_segment(struct store *store, size_t offset, size_t size, bool reserve_space, void **annex)
{
    struct database *database = store->database;
    if (reserve_space)
        TRY(reserve(database, store->diag, database->mapped_size + offset, size));
    if (database->annex == NULL || database->annex_offset != offset || database->annex_size != size) {
        void *mapped = NULL;
        TRY(map(database, store->diag, database->mapped_size + offset, size, &mapped));
        if (database->annex != NULL)
            munmap(database->annex, database->annex_size);
        database->annex = mapped;
        database->annex_offset = offset;
        database->annex_size = size;
    }
    *annex = database->annex;
    return STATUS_OK;
}

void store_discard_segment(struct store *store, size_t offset, size_t size)
{
    (void)fallocate(store->database->shared_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                    (off_t)(store->database->mapped_size + offset), (off_t)size);
}

enum area_state store_area_state(const struct store *store)
{
    return store->database->shared->area_state;
}

void store_area_is_sound(struct store *store)
{
    store->database->shared->area_state = AREA_SOUND;
}

void store_area_is_suspect(struct store *store)
{
    if (store->database->shared->area_state == AREA_SOUND)
        store->database->shared->area_state = AREA_SUSPECT;
}
