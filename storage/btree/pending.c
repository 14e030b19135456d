/* Listing, syncing and installing pending files. */
#include "storage/btree/pending.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/os/crash_point.h"
#include "storage/os/file.h"

static int by_tree(const void *a, const void *b)
{
    const struct pending_file *first = a;
    const struct pending_file *second = b;
    return (first->tree > second->tree) - (first->tree < second->tree);
}

int pending_list(const struct directory *directory, struct diag *diag, struct buffer *files)
{
    struct buffer names = { 0 };
    struct pending_file pending;
    int status = directory_list(directory, diag, &names);
    for (const char *name = NULL; status == STATUS_OK && next_name(&names, &name);) {
        if (pending_parse(name, &pending))
            status = buffer_append(files, &pending, sizeof pending);
    }
    buffer_free(&names);
    if (files->length > 0)
        qsort(files->data, files->length / sizeof pending, sizeof pending, by_tree);
    return status;
}

int pending_sync(const struct directory *directory, struct diag *diag, struct pending_file pending)
{
    if (pending.kind == PENDING_DELTA)
        TRY(directory_sync_file(directory, diag, file_name(TREE_PREFIX, pending.tree).text));
    return pending.kind == PENDING_GONE ? STATUS_OK
                                        : directory_sync_file(directory, diag, pending_name(pending).text);
}

int pending_remove(const struct directory *directory, struct diag *diag, struct pending_file pending)
{
    return directory_remove(directory, diag, pending_name(pending).text);
}

/* These give 0 or an errno value, and EAGAIN if there is more to copy. */
static int copy_pages(int delta, int tree, int64_t *offset, int most_pages)
{
    char page[PAGE_BYTES];
    size_t unsynced = 0;
    for (off_t hole = 0; most_pages > 0; *offset += PAGE_BYTES, most_pages--) {
        if (*offset >= hole) {
            off_t data = lseek(delta, *offset, SEEK_DATA);
            if (data < 0 || (hole = lseek(delta, data, SEEK_HOLE)) < 0)
                return errno == ENXIO ? 0 : errno;
            *offset = data / PAGE_BYTES * PAGE_BYTES;
        }
        size_t size;
        int error = file_read(delta, page, sizeof page, *offset, &size);
        if (error == 0 && size == sizeof page && !page_is_blank(page))
            error = file_write(tree, page, sizeof page, *offset);
        if (error == 0)
            error = file_pace(tree, size, &unsynced);
        if (error != 0)
            return error;
        crash_point("merge.installing");
    }
    (void)sync_file_range(tree, 0, 0, SYNC_FILE_RANGE_WRITE);
    return EAGAIN;
}

/* The tree may have become shorter. */
static int finish_copy(int tree)
{
    char meta[PAGE_BYTES];
    size_t size;
    int error = file_read(tree, meta, sizeof meta, 0, &size);
    if (error == 0 && size == sizeof meta && page_is_whole(meta, 0) &&
        ftruncate(tree, ((off_t)page_u32(meta, META_LAST_PAGE) + 1) * PAGE_BYTES) != 0)
        error = errno;
    return error != 0 ? error : file_sync(tree);
}

static int install_delta(const struct directory *directory, struct diag *diag, struct pending_file pending,
                         int64_t *offset, int most_pages, int *delta)
{
    struct file_name name = file_name(TREE_PREFIX, pending.tree);
    *delta = descriptor_open(directory->fd, pending_name(pending).text, O_RDWR);
    if (*delta < 0)
        return directory_error(directory, diag, errno, "open", pending_name(pending).text);
    int tree = directory_create(directory, name.text, O_RDWR);
    int error = tree < 0 ? errno : copy_pages(*delta, tree, offset, most_pages);
    if (error == 0)
        error = finish_copy(tree);
    file_close(&tree);
    if (error == EAGAIN)
        return STATUS_AGAIN;
    TRY(directory_check(directory, diag, error, "write", name.text));
    return pending_remove(directory, diag, pending);
}

/* A power cut must not leave the tree's file without the mark that it has gone. */
static int install_gone(const struct directory *directory, struct diag *diag, struct pending_file pending)
{
    TRY(directory_remove(directory, diag, file_name(TREE_PREFIX, pending.tree).text));
    TRY(directory_sync(directory, diag));
    return pending_remove(directory, diag, pending);
}

int pending_install(const struct directory *directory, struct diag *diag, struct pending_file pending,
                    int64_t *offset, int most_pages, int *replaced)
{
    if (pending.kind == PENDING_DELTA)
        return install_delta(directory, diag, pending, offset, most_pages, replaced);
    struct file_name name = file_name(TREE_PREFIX, pending.tree);
    *replaced = descriptor_open(directory->fd, name.text, O_WRONLY);
    if (pending.kind == PENDING_GONE)
        return install_gone(directory, diag, pending);
    int error =
        renameat(directory->fd, pending_name(pending).text, directory->fd, name.text) == 0 ? 0 : errno;
    return directory_check(directory, diag, error, "replace", name.text);
}
