/* The appender holds the last page of each level. When one is full it is written, and the next is entered in
 * the level above. The root keeps its number, as Berkeley DB expects, so a full root moves to a new page. */
#include "storage/btree/appender.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/status.h"
#include "storage/btree/page.h"
#include "storage/btree/tree_file.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"

enum {
    MOST_LEVELS = 20,
    LONGEST_ITEM = 900, /* Berkeley DB puts those of over a quarter of a page on overflow pages */
    ITEM_ALIGNMENT = 4,
    WRITE_BYTES = 256 * 1024
};

struct appender {
    struct tree_file file;
    struct diag *diag;
    int pending_fd;
    int tree_fd; /* for pages from `kept_pages` on */
    uint32_t kept_pages;
    int height;
    uint32_t last_page;
    struct buffer out; /* full pages with numbers in a row, not yet written */
    char meta[PAGE_BYTES];
    char last_pages[MOST_LEVELS][PAGE_BYTES]; /* the leaf first */
};

static void set_u32(char *page, size_t offset, uint32_t number)
{
    memcpy(page + offset, &number, sizeof number);
}

static void set_u16(char *page, size_t offset, size_t number)
{
    memcpy(page + offset, &(uint16_t){ (uint16_t)number }, sizeof(uint16_t));
}

static int flush(struct appender *appender)
{
    struct buffer *out = &appender->out;
    if (out->length == 0)
        return STATUS_OK;
    uint32_t first = page_u32(out->data, PAGE_NUMBER);
    int error = file_write(first < appender->kept_pages ? appender->pending_fd : appender->tree_fd, out->data,
                           out->length, (off_t)first * PAGE_BYTES);
    out->length = 0;
    return directory_check(appender->file.directory, appender->diag, error, "write",
                           file_name(TREE_PREFIX, appender->file.tree).text);
}

static int write_page(struct appender *appender, char *page)
{
    struct buffer *out = &appender->out;
    uint32_t number = page_u32(page, PAGE_NUMBER);
    set_u32(page, number == 0 ? META_CHECKSUM : PAGE_CHECKSUM, page_checksum(page, number));
    if (out->length >= WRITE_BYTES || number == appender->kept_pages ||
        (out->length > 0 && number != page_u32(out->data, PAGE_NUMBER) + out->length / PAGE_BYTES))
        TRY(flush(appender));
    return buffer_append(out, page, PAGE_BYTES);
}

static void begin_page(char *page, uint32_t number, int level)
{
    memset(page, 0, PAGE_BYTES);
    set_u32(page, PAGE_LOG_OFFSET, 1);
    set_u32(page, PAGE_NUMBER, number);
    set_u16(page, PAGE_FREE_OFFSET, PAGE_BYTES);
    page[PAGE_LEVEL] = (char)(level + 1);
    page[PAGE_TYPE] = level == 0 ? PAGE_LEAF : PAGE_BRANCH;
}

static size_t item_size(size_t header, struct slice bytes)
{
    return (header + bytes.length + ITEM_ALIGNMENT - 1) / ITEM_ALIGNMENT * ITEM_ALIGNMENT;
}

static bool has_room(const char *page, size_t items, size_t size)
{
    return PAGE_HEADER_SIZE + 2 * (page_u16(page, PAGE_ITEM_COUNT) + items) + size <=
           page_u16(page, PAGE_FREE_OFFSET);
}

static char *add_item(char *page, size_t header, struct slice bytes)
{
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    size_t offset = page_u16(page, PAGE_FREE_OFFSET) - item_size(header, bytes);
    set_u16(page, PAGE_ITEM_COUNT, count + 1);
    set_u16(page, PAGE_FREE_OFFSET, offset);
    set_u16(page, PAGE_HEADER_SIZE + 2 * count, offset);
    set_u16(page, offset, bytes.length);
    page[offset + ITEM_KIND] = ITEM_BYTES;
    slice_copy(page + offset + header, bytes);
    return page + offset;
}

static void add_child(char *branch, struct slice key, const char *child)
{
    char *item = add_item(branch, BRANCH_ITEM_HEADER, key);
    memset(item + ITEM_KIND + 1, 0, BRANCH_ITEM_HEADER - ITEM_KIND - 1);
    set_u32(item, ITEM_PAGE, page_u32(child, PAGE_NUMBER));
}

/* Ends the level's page, and begins one whose first key is to be this. */
static int turn_page(struct appender *appender, int level, struct slice key)
{
    char *page = appender->last_pages[level];
    char *parent = appender->last_pages[level + 1];
    if (level + 1 == appender->height) {
        begin_page(parent, appender->file.root, appender->height++);
        set_u32(page, PAGE_NUMBER, ++appender->last_page);
        add_child(parent, slice_of(NULL, 0), page);
    }
    uint32_t previous = page_u32(page, PAGE_NUMBER);
    uint32_t next = ++appender->last_page;
    set_u32(page, PAGE_NEXT, level == 0 ? next : 0);
    TRY(write_page(appender, page));
    begin_page(page, next, level);
    set_u32(page, PAGE_PREVIOUS, level == 0 ? previous : 0);
    if (!has_room(parent, 1, item_size(BRANCH_ITEM_HEADER, key)))
        TRY(turn_page(appender, level + 1, key));
    add_child(parent, key, page);
    return STATUS_OK;
}

static bool comes_last(const char *leaf, struct slice key)
{
    size_t count = page_u16(leaf, PAGE_ITEM_COUNT);
    const char *last = leaf + page_item_offset(leaf, count < 2 ? 0 : count - 2);
    return count >= 2 && last[ITEM_KIND] == ITEM_BYTES &&
           slice_compare(slice_of(last + LEAF_ITEM_HEADER, page_u16(last, 0)), key) < 0;
}

int appender_add(struct appender *appender, struct slice key, struct slice value)
{
    char *leaf = appender->last_pages[0];
    if (key.length > LONGEST_ITEM || value.length > LONGEST_ITEM || appender->height == MOST_LEVELS ||
        !comes_last(leaf, key))
        return STATUS_END;
    if (!has_room(leaf, 2, item_size(LEAF_ITEM_HEADER, key) + item_size(LEAF_ITEM_HEADER, value)))
        TRY(turn_page(appender, 0, key));
    add_item(leaf, LEAF_ITEM_HEADER, key);
    add_item(leaf, LEAF_ITEM_HEADER, value);
    return STATUS_OK;
}

static int read_page(struct appender *appender, uint32_t number, char *page)
{
    TRY(tree_file_read(&appender->file, appender->diag, number, 1, page));
    return page_is_whole(page, number) ? STATUS_OK
                                       : tree_file_bad_page(&appender->file, appender->diag, number);
}

int appender_open(const struct directory *directory, struct diag *diag, struct pending_file pending, int fd,
                  uint32_t kept_pages, struct appender **appender)
{
    struct appender *opened = *appender = calloc(1, sizeof *opened);
    TRY_ALLOC(opened);
    opened->file = (struct tree_file){ .directory = directory, .tree = pending.tree };
    opened->diag = diag;
    opened->pending_fd = fd;
    opened->kept_pages = pending.kind == PENDING_DELTA ? kept_pages : UINT32_MAX;
    opened->tree_fd = -1;
    struct file_name name = file_name(TREE_PREFIX, pending.tree);
    if (pending.kind == PENDING_DELTA &&
        (opened->tree_fd = descriptor_open(directory->fd, name.text, O_WRONLY)) < 0)
        return directory_error(directory, diag, errno, "open", name.text);
    TRY(tree_file_open(&opened->file, diag, pending.generation));
    TRY(read_page(opened, 0, opened->meta));
    opened->last_page = opened->file.last_page;
    uint32_t number = opened->file.root;
    TRY(read_page(opened, number, opened->last_pages[0]));
    opened->height = (unsigned char)opened->last_pages[0][PAGE_LEVEL];
    if (opened->height < 1 || opened->height > MOST_LEVELS)
        return tree_file_bad_page(&opened->file, diag, number);
    for (int level = opened->height - 1; level >= 0; level--) {
        char *page = opened->last_pages[level];
        TRY(read_page(opened, number, page));
        if (level > 0)
            number = page_u32(page, page_item_offset(page, page_u16(page, PAGE_ITEM_COUNT) - 1) + ITEM_PAGE);
    }
    return STATUS_OK;
}

static int write_last_pages(struct appender *appender)
{
    for (int level = 0; level < appender->height; level++)
        TRY(write_page(appender, appender->last_pages[level]));
    set_u32(appender->meta, META_LAST_PAGE, appender->last_page);
    TRY(write_page(appender, appender->meta));
    return flush(appender);
}

int appender_close(struct appender **appender, int status)
{
    struct appender *closed = *appender;
    if (closed == NULL)
        return status;
    if (status >= 0)
        status = first_error(status, write_last_pages(closed));
    if (closed->tree_fd >= 0)
        (void)sync_file_range(closed->tree_fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    file_close(&closed->tree_fd);
    tree_file_close(&closed->file);
    buffer_free(&closed->out);
    free(closed);
    *appender = NULL;
    return status;
}
