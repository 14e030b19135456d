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
#include "storage/store.h"

enum {
    TICKET_MASK = 0x7FFFFFFF
};

static size_t aligned(size_t size)
{
    return (size + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
}

void *shared_area(const struct store *store)
{
    return (char *)store->shared + aligned(sizeof(struct shared));
}

/* A length of 0 reaches to any byte. If the kernel cannot tell, the safe answer is that someone is there. */
static bool is_locked(int fd, off_t start, off_t length)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length };
    return fcntl(fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

bool shared_ticket_is_alive(const struct store *store, uint32_t ticket)
{
    return ticket == store->ticket || is_locked(store->liveness_fd, ticket, 1);
}

bool shared_has_others(const struct store *store)
{
    return is_locked(store->liveness_fd, 0, 0);
}

static int reserve(struct store *store, struct diag *diag, size_t offset, size_t size)
{
    int error = file_allocate(store->shared_fd, offset, size);
    return error == 0 ? STATUS_OK : directory_error(store, diag, error, "extend", SHARED_FILE);
}

static int map(struct store *store, struct diag *diag, size_t offset, size_t size, void **memory)
{
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, store->shared_fd, (off_t)offset);
    if (mapped == MAP_FAILED)
        return directory_error(store, diag, errno, "map", SHARED_FILE);
    /* Without this, a first touch makes the kernel read ahead, zeroing megabytes that nobody will use. */
    (void)madvise(mapped, size, MADV_RANDOM);
    *memory = mapped;
    return STATUS_OK;
}

static uint64_t version_of(const struct link_options *options)
{
    return (uint64_t)SHARED_VERSION << 56 | (uint64_t)options->area_version << 40 |
           (sizeof(struct shared) + options->area_size);
}

/* The remains are kept in place, so that they outlast a failure here, or a death. */
static int build(struct store *store, struct diag *diag, const struct link_options *options, bool was_left)
{
    off_t kept = offsetof(struct shared, has_remains);
    if ((was_left && ftruncate(store->shared_fd, kept) != 0) ||
        ftruncate(store->shared_fd, (off_t)store->mapped_size) != 0)
        return directory_error(store, diag, errno, "write", SHARED_FILE);
    if (was_left)
        TRY(directory_remove_files(store, diag, DOORBELL_PREFIX));
    TRY(reserve(store, diag, 0, aligned(sizeof(struct shared)) + options->area_reserved));
    TRY(map(store, diag, 0, store->mapped_size, (void **)&store->shared));
    if (store->shared->version != version_of(options))
        memset(store->shared, 0, (size_t)kept);
    store->shared->version = version_of(options);
    store->shared->cache_bytes = space_for_cache(store, options->cache_bytes);
    store->shared->has_remains = was_left;
    store->shared->needs_recovery = was_left;
    store->shared->area_state = AREA_NEW;
    return STATUS_OK;
}

static int join(struct store *store, struct diag *diag, const struct link_options *options)
{
    uint64_t version = 0;
    if (pread(store->shared_fd, &version, sizeof version, 0) < 0)
        return directory_error(store, diag, errno, "read", SHARED_FILE);
    if (version != version_of(options))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s is in use by another version of mxengine. Close those programs first.",
                          store->path);
    return map(store, diag, 0, store->mapped_size, (void **)&store->shared);
}

static int take_ticket(struct store *store, struct diag *diag)
{
    for (;;) {
        uint32_t ticket = ++store->shared->last_ticket & TICKET_MASK;
        struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = ticket, .l_len = 1 };
        if (ticket == 0)
            continue;
        if (fcntl(store->liveness_fd, F_OFD_SETLK, &lock) == 0) {
            store->ticket = ticket;
            return STATUS_OK;
        }
        if (errno != EAGAIN)
            return directory_error(store, diag, errno, "lock", SHARED_FILE);
    }
}

static int cannot_open(struct store *store, struct diag *diag, int error)
{
    if (error != EACCES && error != EPERM && error != EROFS)
        return directory_error(store, diag, error, "open", SHARED_FILE);
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "Cannot open %s/" SHARED_FILE
                      ": %s. Even to read a database, one must be able to write "
                      "in its directory and to its files.",
                      store->path, c_strerror(error));
}

/* A mapping keeps its description open, in a child of fork too,
 * so the lock needs a description of its own. */
static int attach(struct store *store, struct diag *diag, const struct link_options *options, bool exists)
{
    if (!exists)
        store->shared_fd = access_create(store, SHARED_FILE, O_RDWR);
    if (store->shared_fd >= 0)
        store->liveness_fd = descriptor_open(store->directory_fd, SHARED_FILE, O_RDWR);
    if (store->liveness_fd < 0)
        return cannot_open(store, diag, errno);

    store->mapped_size = aligned(sizeof(struct shared)) + aligned(options->area_size);
    TRY(shared_has_others(store) ? join(store, diag, options) : build(store, diag, options, exists));
    return take_ticket(store, diag);
}

/* Whoever is in also has a read lock on the directory, in case someone removes the shared file. */
static void mark_presence(const struct store *store, short type)
{
    (void)fcntl(store->directory_fd, F_OFD_SETLK, &(struct flock){ .l_type = type, .l_whence = SEEK_SET });
}

static bool others_are_present(const struct store *store)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
    return fcntl(store->directory_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* With the directory locked. */
int shared_attach(struct store *store, struct diag *diag, const struct link_options *options)
{
    store->shared_fd = descriptor_open(store->directory_fd, SHARED_FILE, O_RDWR);
    bool exists = store->shared_fd >= 0 || errno != ENOENT;
    if (!exists && others_are_present(store))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s/" SHARED_FILE
                          " was removed while the database was in use. Close the programs that have it open.",
                          store->path);
    int status = attach(store, diag, options, exists);
    if (status == STATUS_OK)
        mark_presence(store, F_RDLCK);
    if (status != STATUS_OK && !exists)
        (void)unlinkat(store->directory_fd, SHARED_FILE, 0);
    return status;
}

void shared_detach(struct store *store)
{
    if (store->annex != NULL)
        munmap(store->annex, store->annex_size);
    if (store->shared != NULL)
        munmap(store->shared, store->mapped_size);
    if (store->liveness_fd >= 0)
        close(store->liveness_fd);
    if (store->shared_fd >= 0 && !store->is_inherited)
        mark_presence(store, F_UNLCK);
    if (store->shared_fd >= 0)
        close(store->shared_fd);
    store->annex = NULL;
    store->shared = NULL;
    store->liveness_fd = -1;
    store->shared_fd = -1;
}

int link_reserve_area(struct link *link, const void *start, size_t size)
{
    return reserve(link->store, link->diag, (size_t)((const char *)start - (char *)link->store->shared),
                   size);
}

int link_map_annex(struct link *link, size_t offset, size_t size, bool reserve_space, void **annex)
{
    struct store *store = link->store;
    if (reserve_space)
        TRY(reserve(store, link->diag, store->mapped_size + offset, size));
    if (store->annex == NULL || store->annex_offset != offset || store->annex_size != size) {
        void *mapped = NULL;
        TRY(map(store, link->diag, store->mapped_size + offset, size, &mapped));
        if (store->annex != NULL)
            munmap(store->annex, store->annex_size);
        store->annex = mapped;
        store->annex_offset = offset;
        store->annex_size = size;
    }
    *annex = store->annex;
    return STATUS_OK;
}

void link_discard_annex(struct link *link, size_t offset, size_t size)
{
    (void)fallocate(link->store->shared_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                    (off_t)(link->store->mapped_size + offset), (off_t)size);
}

enum area_state link_area_state(const struct link *link)
{
    return link->store->shared->area_state;
}

void link_area_is_sound(struct link *link)
{
    link->store->shared->area_state = AREA_SOUND;
}

void link_area_is_suspect(struct link *link)
{
    if (link->store->shared->area_state == AREA_SOUND)
        link->store->shared->area_state = AREA_SUSPECT;
}
