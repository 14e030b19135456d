/* Gathering pages into long writes, and keeping the tree's list of free pages. */
#include "storage/btree/page_writer.h"

#include <errno.h>
#include <fcntl.h>

#include "base/descriptor.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"

enum {
    WRITE_BYTES = 256 * 1024
};

static int flush(struct page_writer *writer)
{
    struct buffer *out = &writer->out;
    if (out->length == 0)
        return STATUS_OK;
    uint32_t first = page_u32(out->data, PAGE_NUMBER);
    int fd = first < writer->kept_pages ? writer->pending_fd : writer->tree_fd;
    int error = file_write(fd, out->data, out->length, (off_t)first * PAGE_BYTES);
    if (error == 0)
        error = file_pace(fd, out->length, &writer->unsynced);
    out->length = 0;
    return directory_check(writer->file.directory, writer->diag, error, "write",
                           file_name(TREE_PREFIX, writer->file.tree).text);
}

int page_writer_write(struct page_writer *writer, char page[PAGE_BYTES])
{
    struct buffer *out = &writer->out;
    uint32_t number = page_u32(page, PAGE_NUMBER);
    page_set_u32(page, number == 0 ? META_CHECKSUM : PAGE_CHECKSUM, page_checksum(page, number));
    if (out->length >= WRITE_BYTES || number == writer->kept_pages ||
        (out->length > 0 && number != page_u32(out->data, PAGE_NUMBER) + out->length / PAGE_BYTES))
        TRY(flush(writer));
    return buffer_append(out, page, PAGE_BYTES);
}

int page_writer_read(struct page_writer *writer, uint32_t number, char page[PAGE_BYTES])
{
    TRY(tree_file_read(&writer->file, writer->diag, number, 1, page));
    return page_is_whole(page, number) ? STATUS_OK : tree_file_bad_page(&writer->file, writer->diag, number);
}

int page_writer_allocate(struct page_writer *writer, uint32_t *number)
{
    *number = page_u32(writer->meta, META_FIRST_FREE);
    if (*number == 0) {
        *number = page_u32(writer->meta, META_LAST_PAGE) + 1;
        page_set_u32(writer->meta, META_LAST_PAGE, *number);
        return STATUS_OK;
    }
    char page[PAGE_BYTES];
    TRY(page_writer_read(writer, *number, page));
    page_set_u32(writer->meta, META_FIRST_FREE, page_u32(page, PAGE_NEXT));
    return page[PAGE_TYPE] == PAGE_FREE ? STATUS_OK
                                        : tree_file_bad_page(&writer->file, writer->diag, *number);
}

static int write_last_freed(struct page_writer *writer, uint32_t next)
{
    char page[PAGE_BYTES];
    page_init(page, writer->last_freed, PAGE_FREE, 0);
    page_set_u32(page, PAGE_NEXT, next);
    return page_writer_write(writer, page);
}

int page_writer_free(struct page_writer *writer, uint32_t number)
{
    if (writer->last_freed == 0)
        writer->first_freed = number;
    else
        TRY(write_last_freed(writer, number));
    writer->last_freed = number;
    return STATUS_OK;
}

int page_writer_open(struct page_writer *writer, const struct directory *directory, struct diag *diag,
                     struct pending_file pending, int fd, uint32_t kept_pages)
{
    bool is_delta = pending.kind == PENDING_DELTA;
    *writer = (struct page_writer){ .file = { .directory = directory, .tree = pending.tree },
                                    .diag = diag,
                                    .pending_fd = fd,
                                    .tree_fd = -1,
                                    .kept_pages = is_delta ? kept_pages : UINT32_MAX };
    struct file_name name = file_name(TREE_PREFIX, pending.tree);
    if (is_delta && (writer->tree_fd = descriptor_open(directory->fd, name.text, O_WRONLY)) < 0)
        return directory_error(directory, diag, errno, "open", name.text);
    TRY(tree_file_open(&writer->file, diag, pending.generation));
    return page_writer_read(writer, 0, writer->meta);
}

static int write_meta(struct page_writer *writer)
{
    if (writer->last_freed != 0) {
        TRY(write_last_freed(writer, page_u32(writer->meta, META_FIRST_FREE)));
        page_set_u32(writer->meta, META_FIRST_FREE, writer->first_freed);
    }
    TRY(page_writer_write(writer, writer->meta));
    return flush(writer);
}

int page_writer_close(struct page_writer *writer, int status)
{
    if (status >= 0)
        status = first_error(status, write_meta(writer));
    if (writer->tree_fd >= 0)
        (void)sync_file_range(writer->tree_fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    file_close(&writer->tree_fd);
    tree_file_close(&writer->file);
    buffer_free(&writer->out);
    return status;
}
