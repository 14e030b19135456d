/* The disk is only asked how full it is when an allowance has run out, which is half of what was to spare the
 * last time. Within the margin, new rows may still take the place of those that merges have deleted. */
#include "storage/space.h"

#include <sys/statvfs.h>

#include "storage/database.h"

enum {
    MARGIN_BYTES = 8 * 1024 * 1024,
    MARGIN_SHARE = 4,                     /* of a small disk */
    LARGEST_ALLOWANCE = 16 * 1024 * 1024, /* others use the disk too */
    SMALLEST_MEMTABLE = 64 * 1024,
    MEMTABLE_SHARE = 64, /* of the free space */
    PAGE_OVERHEAD = 2    /* the pages of a tree are at least half full */
};

size_t space_for_memtable(const struct directory *directory, size_t wanted)
{
    struct statvfs disk;
    if (fstatvfs(directory->fd, &disk) == 0 && disk.f_blocks != 0 &&
        disk.f_bavail * disk.f_frsize / MEMTABLE_SHARE < wanted)
        wanted = disk.f_bavail * disk.f_frsize / MEMTABLE_SHARE;
    return wanted < SMALLEST_MEMTABLE ? SMALLEST_MEMTABLE : wanted;
}

/* A file system that does not tell is taken to have room. */
int space_charge(struct store *store, size_t bytes)
{
    struct store_state *state = store->database->state;
    struct space_state *space = &state->space;
    int64_t needed = PAGE_OVERHEAD * (int64_t)bytes;
    space->allowance -= PAGE_OVERHEAD * needed;
    if (space->allowance >= 0)
        return STATUS_OK;
    struct statvfs disk;
    if (fstatvfs(store->database->directory.fd, &disk) != 0 || disk.f_blocks == 0) {
        space->allowance = LARGEST_ALLOWANCE;
        return STATUS_OK;
    }
    int64_t margin = (int64_t)(disk.f_blocks * disk.f_frsize / MARGIN_SHARE);
    margin = margin < MARGIN_BYTES ? margin : MARGIN_BYTES;
    int64_t unmerged = PAGE_OVERHEAD * ((int64_t)state->memtables[0].used + state->memtables[1].used);
    int64_t spare = (int64_t)(disk.f_bavail * disk.f_frsize) - margin - unmerged - needed;
    space->allowance = spare < 0 ? 0 : spare / 2 < LARGEST_ALLOWANCE ? spare / 2 : LARGEST_ALLOWANCE;
    if (spare >= LARGEST_ALLOWANCE)
        space->reusable = 0;
    if (spare >= 0)
        return STATUS_OK;
    if (spare >= -margin / 2 && space->reusable >= (int64_t)bytes) {
        space->reusable -= (int64_t)bytes;
        return STATUS_OK;
    }
    return diag_error(store->diag, ERR_DISK_FULL,
                      "Cannot write to %s: the disk is full, but for a little space that is kept so that "
                      "rows can be deleted, a few at a time.",
                      store_directory(store));
}
