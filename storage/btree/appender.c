/* The appender holds the last page of each level. When one is full it is written, and the next is entered in
 * the level above. The root keeps its number, as Berkeley DB expects, so a full root moves to a new page. */
#include "storage/btree/appender.h"

#include <string.h>

static void begin_page(char *page, uint32_t number, int level)
{
    page_init(page, number, level == 0 ? PAGE_LEAF : PAGE_BRANCH, level + 1);
}

static bool has_room(const char *page, size_t items, size_t size)
{
    return PAGE_HEADER_SIZE + 2 * (page_u16(page, PAGE_ITEM_COUNT) + items) + size <=
           page_u16(page, PAGE_FREE_OFFSET);
}

static char *add_item(char *page, size_t header, struct slice bytes)
{
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    size_t offset = page_u16(page, PAGE_FREE_OFFSET) - page_item_size(header, bytes.length);
    page_set_u16(page, PAGE_ITEM_COUNT, count + 1);
    page_set_u16(page, PAGE_FREE_OFFSET, offset);
    page_set_u16(page, PAGE_HEADER_SIZE + 2 * count, offset);
    page_set_u16(page, offset, bytes.length);
    page[offset + ITEM_KIND] = ITEM_BYTES;
    slice_copy(page + offset + header, bytes);
    return page + offset;
}

static void add_child(char *branch, struct slice key, const char *child)
{
    char *item = add_item(branch, BRANCH_ITEM_HEADER, key);
    memset(item + ITEM_KIND + 1, 0, BRANCH_ITEM_HEADER - ITEM_KIND - 1);
    page_set_u32(item, ITEM_PAGE, page_u32(child, PAGE_NUMBER));
}

/* Ends the level's page, and begins one whose first key is to be this. */
static int turn_page(struct appender *appender, int level, struct slice key)
{
    char *page = appender->last_pages[level];
    char *parent = appender->last_pages[level + 1];
    if (level + 1 == appender->height) {
        uint32_t moved;
        TRY(page_writer_allocate(appender->pages, &moved));
        begin_page(parent, appender->pages->file.root, appender->height++);
        page_set_u32(page, PAGE_NUMBER, moved);
        add_child(parent, slice_of(NULL, 0), page);
    }
    uint32_t previous = page_u32(page, PAGE_NUMBER);
    uint32_t next;
    TRY(page_writer_allocate(appender->pages, &next));
    page_set_u32(page, PAGE_NEXT, level == 0 ? next : 0);
    TRY(page_writer_write(appender->pages, page));
    begin_page(page, next, level);
    page_set_u32(page, PAGE_PREVIOUS, level == 0 ? previous : 0);
    if (!has_room(parent, 1, page_item_size(BRANCH_ITEM_HEADER, key.length)))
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
    if (key.length > LONGEST_PLAIN_ITEM || value.length > LONGEST_PLAIN_ITEM ||
        appender->height == MOST_LEVELS || !comes_last(leaf, key))
        return STATUS_END;
    if (!has_room(leaf, 2,
                  page_item_size(LEAF_ITEM_HEADER, key.length) +
                      page_item_size(LEAF_ITEM_HEADER, value.length)))
        TRY(turn_page(appender, 0, key));
    add_item(leaf, LEAF_ITEM_HEADER, key);
    add_item(leaf, LEAF_ITEM_HEADER, value);
    return STATUS_OK;
}

int appender_start(struct appender *appender, struct page_writer *pages)
{
    uint32_t number = pages->file.root;
    appender->pages = pages;
    TRY(page_writer_read(pages, number, appender->last_pages[0]));
    appender->height = (unsigned char)appender->last_pages[0][PAGE_LEVEL];
    if (appender->height < 1 || appender->height > MOST_LEVELS)
        return tree_file_bad_page(&pages->file, pages->diag, number);
    for (int level = appender->height - 1; level >= 0; level--) {
        char *page = appender->last_pages[level];
        TRY(page_writer_read(pages, number, page));
        if (level > 0)
            number = page_u32(page, page_item_offset(page, page_u16(page, PAGE_ITEM_COUNT) - 1) + ITEM_PAGE);
    }
    return STATUS_OK;
}

int appender_finish(struct appender *appender)
{
    for (int level = 0; level < appender->height; level++)
        TRY(page_writer_write(appender->pages, appender->last_pages[level]));
    return STATUS_OK;
}
