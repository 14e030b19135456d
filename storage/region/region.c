/* The shared file, and which processes are alive.
 *
 *     | struct region_header | storage's own state | the area of the layer above | segments |
 *
 * The first process in builds it afresh and the last one out removes it.
 *
 * Each process has a ticket, and locks that byte of the file for as long as it is in. The kernel drops the
 * lock when the process dies, so this is right in any pid namespace and whatever becomes of the pid. The
 * locks belong to an open file description: closing another descriptor of the file does not drop them. */
#include "storage/region/region.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/descriptor.h"
#include "base/diag.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"
#include "storage/region/handle.h"

enum {
    TICKET_MASK = 0x7FFFFFFF
};

static size_t aligned(size_t size)
{
    return (size + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
}

static size_t area_offset(const struct region_options *options)
{
    return aligned(sizeof(struct region_header) + options->state_size);
}

/* A length of 0 reaches to any byte. If the kernel cannot tell, the safe answer is that someone is there. */
static bool is_locked(int fd, off_t start, off_t length)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length };
    return fcntl(fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

bool region_ticket_is_alive(const struct region *region, uint32_t ticket)
{
    return ticket == region->ticket || is_locked(region->liveness_fd, ticket, 1);
}

bool region_has_others(const struct region *region)
{
    return is_locked(region->liveness_fd, 0, 0);
}

static int reserve(struct region *region, struct diag *diag, size_t offset, size_t size)
{
    int error = file_allocate(region->fd, offset, size);
    return error == 0 ? STATUS_OK : directory_error(region->directory, diag, error, "extend", SHARED_FILE);
}

static int map(struct region *region, struct diag *diag, size_t offset, size_t size, void **memory)
{
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, region->fd, (off_t)offset);
    if (mapped == MAP_FAILED)
        return directory_error(region->directory, diag, errno, "map", SHARED_FILE);
    /* Without this, a first touch makes the kernel read ahead, zeroing megabytes that nobody will use. */
    (void)madvise(mapped, size, MADV_RANDOM);
    *memory = mapped;
    return STATUS_OK;
}

static uint64_t version_of(const struct region_options *options)
{
    return (uint64_t)SHARED_VERSION << 56 | (uint64_t)options->area_version << 40 |
           (sizeof(struct region_header) + options->state_size + options->area_size);
}

/* The crash header is kept in place, so that it outlasts a failure here, or a death. */
static int build(struct region *region, struct diag *diag, const struct region_options *options,
                 bool was_left)
{
    off_t kept = offsetof(struct region_header, last_ticket);
    if ((was_left && ftruncate(region->fd, kept) != 0) ||
        ftruncate(region->fd, (off_t)region->mapped_size) != 0)
        return directory_error(region->directory, diag, errno, "write", SHARED_FILE);
    if (was_left)
        TRY(directory_remove_files(region->directory, diag, FIFO_PREFIX));
    TRY(reserve(region, diag, 0, area_offset(options) + options->area_reserved));
    TRY(map(region, diag, 0, region->mapped_size, (void **)&region->header));
    if (region->header->version != version_of(options))
        memset(region->header, 0, (size_t)kept);
    region->header->version = version_of(options);
    region->header->area_state = AREA_NEW;
    return STATUS_OK;
}

static int join(struct region *region, struct diag *diag, const struct region_options *options)
{
    uint64_t version = 0;
    if (pread(region->fd, &version, sizeof version, 0) < 0)
        return directory_error(region->directory, diag, errno, "read", SHARED_FILE);
    if (version != version_of(options))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s is in use by another version of mxengine. Close those programs first.",
                          region->directory->path);
    return map(region, diag, 0, region->mapped_size, (void **)&region->header);
}

static int take_ticket(struct region *region, struct diag *diag)
{
    for (;;) {
        uint32_t ticket = ++region->header->last_ticket & TICKET_MASK;
        struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = ticket, .l_len = 1 };
        if (ticket == 0)
            continue;
        if (fcntl(region->liveness_fd, F_OFD_SETLK, &lock) == 0) {
            region->ticket = ticket;
            return STATUS_OK;
        }
        if (errno != EAGAIN)
            return directory_error(region->directory, diag, errno, "lock", SHARED_FILE);
    }
}

static int cannot_open(struct region *region, struct diag *diag, int error)
{
    if (error != EACCES && error != EPERM && error != EROFS)
        return directory_error(region->directory, diag, error, "open", SHARED_FILE);
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "Cannot open %s/" SHARED_FILE
                      ": %s. Even to read a database, one must be able to write "
                      "in its directory and to its files.",
                      region->directory->path, c_strerror(error));
}

/* A mapping keeps its description open, in a child of fork too,
 * so the lock needs a description of its own. */
static int attach(struct region *region, struct diag *diag, const struct region_options *options, bool exists)
{
    if (!exists)
        region->fd = directory_create(region->directory, SHARED_FILE, O_RDWR);
    if (region->fd >= 0)
        region->liveness_fd = descriptor_open(region->directory->fd, SHARED_FILE, O_RDWR);
    if (region->liveness_fd < 0)
        return cannot_open(region, diag, errno);

    region->mapped_size = area_offset(options) + aligned(options->area_size);
    region->is_first_in = !region_has_others(region);
    TRY(region->is_first_in ? build(region, diag, options, exists) : join(region, diag, options));
    region->area = (char *)region->header + area_offset(options);
    return take_ticket(region, diag);
}

/* Whoever is in also has a read lock on the directory, in case someone removes the shared file. */
static void mark_presence(const struct region *region, short type)
{
    (void)fcntl(region->directory->fd, F_OFD_SETLK, &(struct flock){ .l_type = type, .l_whence = SEEK_SET });
}

static bool others_are_present(const struct region *region)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
    return fcntl(region->directory->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int region_attach(struct region *region, struct diag *diag, const struct region_options *options)
{
    region->fd = descriptor_open(region->directory->fd, SHARED_FILE, O_RDWR);
    bool exists = region->fd >= 0 || errno != ENOENT;
    if (!exists && others_are_present(region))
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s/" SHARED_FILE
                          " was removed while the database was in use. Close the programs that have it open.",
                          region->directory->path);
    int status = attach(region, diag, options, exists);
    if (status == STATUS_OK)
        mark_presence(region, F_RDLCK);
    if (status != STATUS_OK && !exists)
        (void)unlinkat(region->directory->fd, SHARED_FILE, 0);
    return status;
}

void region_detach(struct region *region)
{
    if (region->segment != NULL)
        munmap(region->segment, region->segment_size);
    if (region->header != NULL)
        munmap(region->header, region->mapped_size);
    if (region->liveness_fd >= 0)
        close(region->liveness_fd);
    if (region->fd >= 0 && !region->is_inherited)
        mark_presence(region, F_UNLCK);
    if (region->fd >= 0)
        close(region->fd);
    region->segment = NULL;
    region->header = NULL;
    region->liveness_fd = -1;
    region->fd = -1;
}

int store_reserve_area(struct store *store, const void *start, size_t size)
{
    return reserve(store->region, store->diag, (size_t)((const char *)start - (char *)store->region->header),
                   size);
}

int store_map_segment(struct store *store, size_t size)
{
    struct region *region = store->region;
    void *mapped = NULL;
    TRY(map(region, store->diag, region->mapped_size, size, &mapped));
    if (region->segment != NULL)
        munmap(region->segment, region->segment_size);
    region->segment = mapped;
    region->segment_size = size;
    return STATUS_OK;
}

int store_reserve_segment(struct store *store, size_t offset, size_t size)
{
    return reserve(store->region, store->diag, store->region->mapped_size + offset, size);
}

void store_discard_segment(struct store *store, size_t offset, size_t size)
{
    (void)fallocate(store->region->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                    (off_t)(store->region->mapped_size + offset), (off_t)size);
}

enum area_state store_area_state(const struct store *store)
{
    return store->region->header->area_state;
}

void store_area_is_sound(struct store *store)
{
    store->region->header->area_state = AREA_SOUND;
}

void store_area_is_suspect(struct store *store)
{
    if (store->region->header->area_state == AREA_SOUND)
        store->region->header->area_state = AREA_SUSPECT;
}

void region_remove_files(struct region *region, struct diag *diag)
{
    (void)directory_remove_files(region->directory, diag, FIFO_PREFIX);
    (void)unlinkat(region->directory->fd, SHARED_FILE, 0);
}
