/* The remover works under one parent, and leaves it two children and its last. So no other branch changes,
 * and what takes more, such as freeing overflow pages or a branch, is left to Berkeley DB. */
#include "storage/btree/leaf_remover.h"

#include <string.h>

static size_t count_of(const char *page)
{
    return page_u16(page, PAGE_ITEM_COUNT);
}

static uint32_t child_of(const char *branch, size_t index)
{
    return page_u32(branch, page_item_offset(branch, index) + ITEM_PAGE);
}

static struct slice item_of(const char *page, size_t index, size_t header)
{
    size_t offset = page_item_offset(page, index);
    return slice_of(page + offset + header, page_u16(page, offset));
}

/* STATUS_END unless the page has items, and all their bytes are on it. */
static int check_plain(const char *page)
{
    size_t header = page[PAGE_TYPE] == PAGE_LEAF ? LEAF_ITEM_HEADER : BRANCH_ITEM_HEADER;
    size_t lowest = page_u16(page, PAGE_FREE_OFFSET);
    if (count_of(page) == 0 || PAGE_HEADER_SIZE + 2 * count_of(page) > lowest || lowest > PAGE_BYTES)
        return STATUS_END;
    for (size_t index = 0; index < count_of(page); index++) {
        size_t offset = page_item_offset(page, index);
        if (offset < lowest || offset + header > PAGE_BYTES || page[offset + ITEM_KIND] != ITEM_BYTES ||
            offset + page_item_size(header, page_u16(page, offset)) > PAGE_BYTES)
            return STATUS_END;
    }
    return STATUS_OK;
}

static int read_level(struct page_writer *pages, uint32_t number, int level, char *page)
{
    TRY(page_writer_read(pages, number, page));
    return page[PAGE_LEVEL] == level && page[PAGE_TYPE] == (level == 1 ? PAGE_LEAF : PAGE_BRANCH)
               ? STATUS_OK
               : tree_file_bad_page(&pages->file, pages->diag, number);
}

static int descend(struct leaf_remover *remover, struct slice key)
{
    char *parent = remover->parent;
    TRY(page_writer_read(remover->pages, remover->pages->file.root, remover->leaf));
    for (int level = (unsigned char)remover->leaf[PAGE_LEVEL]; level > 1; level--) {
        TRY(check_plain(memcpy(parent, remover->leaf, PAGE_BYTES)));
        remover->place = 0;
        while (remover->place + 1 < count_of(parent) &&
               slice_compare(item_of(parent, remover->place + 1, BRANCH_ITEM_HEADER), key) <= 0)
            remover->place++;
        TRY(read_level(remover->pages, child_of(parent, remover->place), level - 1, remover->leaf));
    }
    return STATUS_OK;
}

/* If it does not get there, it has a parent with no children. */
int leaf_remover_start(struct leaf_remover *remover, struct page_writer *pages, struct slice key)
{
    *remover = (struct leaf_remover){ .pages = pages };
    int status = descend(remover, key);
    if (status == STATUS_END)
        page_set_u16(remover->parent, PAGE_ITEM_COUNT, 0);
    return end_is_ok(status);
}

static void remove_child(char *branch, size_t index)
{
    size_t count = count_of(branch) - 1;
    size_t lowest = page_u16(branch, PAGE_FREE_OFFSET);
    size_t removed = page_item_offset(branch, index);
    size_t size = page_item_size(BRANCH_ITEM_HEADER, page_u16(branch, removed));
    memmove(branch + lowest + size, branch + lowest, removed - lowest);
    for (size_t i = 0; i < count; i++) {
        size_t offset = page_item_offset(branch, i + (i >= index));
        page_set_u16(branch, PAGE_HEADER_SIZE + 2 * i, offset < removed ? offset + size : offset);
    }
    page_set_u16(branch, PAGE_ITEM_COUNT, count);
    page_set_u16(branch, PAGE_FREE_OFFSET, lowest + size);
}

static int remove_leaf(struct leaf_remover *remover)
{
    uint32_t previous = page_u32(remover->leaf, PAGE_PREVIOUS);
    TRY(page_writer_free(remover->pages, page_u32(remover->leaf, PAGE_NUMBER)));
    remove_child(remover->parent, remover->place);
    remover->has_removed = true;
    remover->named = 0;
    TRY(read_level(remover->pages, child_of(remover->parent, remover->place), 1, remover->leaf));
    page_set_u32(remover->leaf, PAGE_PREVIOUS, previous);
    return STATUS_OK;
}

struct slice leaf_remover_key(const struct leaf_remover *remover, size_t entry)
{
    return item_of(remover->leaf, 2 * entry, LEAF_ITEM_HEADER);
}

int leaf_remover_delete(struct leaf_remover *remover, struct slice key)
{
    size_t children = count_of(remover->parent);
    if (remover->named == 0)
        TRY(children > 2 && remover->place + 1 < children ? check_plain(remover->leaf) : STATUS_END);
    if (!slice_equal(leaf_remover_key(remover, remover->named), key))
        return STATUS_END;
    return 2 * ++remover->named < count_of(remover->leaf) ? STATUS_OK : remove_leaf(remover);
}

int leaf_remover_finish(struct leaf_remover *remover)
{
    char page[PAGE_BYTES];
    uint32_t previous = page_u32(remover->leaf, PAGE_PREVIOUS);
    if (!remover->has_removed)
        return STATUS_OK;
    if (previous != 0) {
        TRY(read_level(remover->pages, previous, 1, page));
        page_set_u32(page, PAGE_NEXT, page_u32(remover->leaf, PAGE_NUMBER));
        TRY(page_writer_write(remover->pages, page));
    }
    TRY(page_writer_write(remover->pages, remover->parent));
    return page_writer_write(remover->pages, remover->leaf);
}
