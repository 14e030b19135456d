/* Verifying a tree's file: first the checksum of each page as it is on disk, then the tree's structure.
 *
 * The file is read outside the gate. A page that looks wrong may only have been half written, so it is read
 * again inside, where nobody writes. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/page.h"

enum {
    PIECE_BYTES = 64 * PAGE_BYTES
};

struct verifier {
    struct store *store;
    struct observer *observer;
    const char *owner;
    char name[FILE_NAME_SIZE];
    int fd;
    char *piece;
    uint32_t first_bad; /* of a run of bad pages that has not been reported */
    uint32_t bad_count;
};

/* A page of zeros has never been written; the structure shows whether one is in use. */
static bool page_is_whole(char *page, size_t size, uint32_t number)
{
    if (size < PAGE_BYTES)
        return false;
    if (number != 0 && page[0] == 0 && memcmp(page, page + 1, PAGE_BYTES - 1) == 0)
        return true;
    size_t place = number == 0 ? META_CHECKSUM : PAGE_CHECKSUM;
    size_t covered = number == 0 ? META_SIZE : PAGE_BYTES;
    uint32_t stored = page_u32(page, place);
    memset(page + place, 0, sizeof stored);
    return checksum_of(page, covered) == stored && page_u32(page, PAGE_NUMBER) == number;
}

static int report(struct verifier *verifier, int status)
{
    if (status == -ERR_DAMAGED || status == -ERR_IO)
        diag_append(verifier->store->diag, "The file holds %s.", verifier->owner);
    return observer_absorb(verifier->observer, status);
}

static int report_bad_pages(struct verifier *verifier)
{
    struct diag *diag = verifier->store->diag;
    uint32_t first = verifier->first_bad;
    uint32_t count = verifier->bad_count;
    verifier->bad_count = 0;
    if (count == 0)
        return STATUS_OK;
    if (count == 1)
        return report(verifier, diag_error(diag, ERR_DAMAGED, "Page %" PRIu32 " of %s fails its checksum.",
                                           first, verifier->name));
    return report(verifier, diag_error(diag, ERR_DAMAGED,
                                       "Pages %" PRIu32 " to %" PRIu32 " of %s fail their checksums.", first,
                                       first + count - 1, verifier->name));
}

/* A file can have shrunk or been removed since the first look. */
static int look_again(struct verifier *verifier, char *page, uint32_t number, bool *is_whole)
{
    struct store *store = verifier->store;
    struct stat file;
    size_t size;
    TRY(store_latch_for_task(store));
    int error = file_read(verifier->fd, page, PAGE_BYTES, (off_t)number * PAGE_BYTES, &size);
    if (error == 0 && fstat(verifier->fd, &file) != 0)
        error = errno;
    store_unlatch(store);
    if (error != 0)
        return directory_error(store->database, store->diag, error, "read", verifier->name);
    *is_whole = file.st_nlink == 0 || (size == 0 && number != 0) || page_is_whole(page, size, number);
    return STATUS_OK;
}

static int verify_page(struct verifier *verifier, char *page, size_t size, uint32_t number)
{
    bool is_whole = page_is_whole(page, size, number);
    if (!is_whole)
        TRY(look_again(verifier, page, number, &is_whole));
    if (is_whole)
        return report_bad_pages(verifier);
    if (verifier->bad_count++ == 0)
        verifier->first_bad = number;
    return STATUS_OK;
}

static int verify_checksums(struct verifier *verifier)
{
    struct store *store = verifier->store;
    struct stat file;
    if (fstat(verifier->fd, &file) != 0)
        return directory_error(store->database, store->diag, errno, "examine", verifier->name);
    if (file.st_size == 0 && file.st_nlink > 0)
        return diag_error(store->diag, ERR_DAMAGED, "%s is empty.", verifier->name);
    for (off_t offset = 0; offset < file.st_size; offset += PIECE_BYTES) {
        size_t size;
        TRY(store_check_cancel(store));
        int error = file_read(verifier->fd, verifier->piece, PIECE_BYTES, offset, &size);
        if (error != 0)
            return directory_error(store->database, store->diag, error, "read", verifier->name);
        for (size_t at = 0; at < size; at += PAGE_BYTES)
            TRY(verify_page(verifier, verifier->piece + at, size - at,
                            (uint32_t)((offset + (off_t)at) / PAGE_BYTES)));
        observer_advance(verifier->observer, (double)offset / (double)file.st_size / 2);
    }
    return report_bad_pages(verifier);
}

static int open_file(struct verifier *verifier, uint64_t tree)
{
    struct store *store = verifier->store;
    TRY(tree_find_file_name(store, tree, verifier->name));
    verifier->fd = descriptor_open(store->database->directory_fd, verifier->name, O_RDONLY);
    if (verifier->fd >= 0)
        return STATUS_OK;
    return errno == ENOENT ? handle_missing_file(store, tree, verifier->name)
                           : directory_error(store->database, store->diag, errno, "open", verifier->name);
}

static int verify(struct verifier *verifier, uint64_t tree)
{
    int64_t earlier_faults = verifier->observer->fault_count;
    TRY_ALLOC(verifier->piece = malloc(PIECE_BYTES));
    TRY(store_latch_for_task(verifier->store));
    int status = open_file(verifier, tree);
    store_unlatch(verifier->store);
    TRY(status);
    TRY(verify_checksums(verifier));
    if (verifier->observer->fault_count > earlier_faults)
        return STATUS_OK;
    return structure_verify(verifier->store, tree, verifier->observer);
}

int tree_verify(struct store *store, uint64_t tree, const char *owner, struct observer *observer)
{
    struct verifier verifier = { .store = store, .observer = observer, .owner = owner, .fd = -1 };
    observer_begin(observer, "Checking the pages of %s", owner);
    int status = report(&verifier, verify(&verifier, tree));
    if (verifier.fd >= 0)
        close(verifier.fd);
    free(verifier.piece);
    return status;
}
