/* Finding one entry by reading the cached pages themselves. A lookup in a large tree is mostly a wait for
 * memory: Berkeley DB's search waits once for each key that it compares, and this one asks for all of a
 * leaf's at once.
 *
 * Whatever is not plain, such as a long key or value or a page that makes no sense, is left to tree_get. */
#include "storage/page.h"
#include "storage/tree.h"

enum {
    USUAL_ROOT = 1 /* only DB->compact, which is not used, moves the root */
};

/* False unless the item's bytes are all on this page. */
static bool plain_item(const char *page, size_t index, size_t header, struct slice *bytes)
{
    size_t offset = page_item_offset(page, index);
    if (offset + header > PAGE_BYTES || page[offset + ITEM_KIND] != ITEM_BYTES)
        return false;
    *bytes = slice_of(page + offset + header, page_u16(page, offset));
    return offset + header + bytes->length <= PAGE_BYTES;
}

/* The first key of a branch means nothing. */
static int choose_child(const char *page, size_t count, struct slice key, db_pgno_t *child)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        struct slice other;
        if (!plain_item(page, middle, BRANCH_ITEM_HEADER, &other))
            return STATUS_AGAIN;
        *(slice_compare(key, other) < 0 ? &high : &low) = middle;
    }
    if (count == 0 || page_item_offset(page, low) + BRANCH_ITEM_HEADER > PAGE_BYTES)
        return STATUS_AGAIN;
    *child = page_u32(page, page_item_offset(page, low) + ITEM_PAGE);
    return STATUS_OK;
}

static int copy_from_leaf(const char *page, size_t count, struct slice key, struct buffer *value)
{
    for (size_t index = 0; index < count; index += 2)
        __builtin_prefetch(page + page_item_offset(page, index) % PAGE_BYTES);
    for (size_t low = 0, high = count / 2; low < high;) {
        size_t middle = (low + high) / 2;
        struct slice other;
        if (!plain_item(page, 2 * middle, LEAF_ITEM_HEADER, &other))
            return STATUS_AGAIN;
        int order = slice_compare(key, other);
        if (order < 0)
            high = middle;
        else if (order > 0)
            low = middle + 1;
        else
            return plain_item(page, 2 * middle + 1, LEAF_ITEM_HEADER, &other) ? buffer_set(value, other)
                                                                              : STATUS_AGAIN;
    }
    return STATUS_END;
}

/* A descent: the page to read next, and the level that it must be at, or 0 for the root. */
struct descent {
    db_pgno_t number;
    int level;
    bool is_done;
};

static int search_page(const char *page, struct descent *descent, struct slice key, struct buffer *value)
{
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    int level = (unsigned char)page[PAGE_LEVEL];
    if (PAGE_HEADER_SIZE + 2 * count > PAGE_BYTES || level == 0 ||
        (descent->level != 0 && level != descent->level) ||
        page[PAGE_TYPE] != (level == 1 ? PAGE_LEAF : PAGE_BRANCH))
        return STATUS_AGAIN;
    descent->level = level - 1;
    descent->is_done = level == 1;
    return level == 1 ? copy_from_leaf(page, count, key, value)
                      : choose_child(page, count, key, &descent->number);
}

/* STATUS_AGAIN if the entry is left to tree_get. */
static int descend(struct store *store, uint64_t tree, struct slice key, struct buffer *value)
{
    DB *db;
    TRY(handle_find(store, tree, &db));
    DB_MPOOLFILE *file = db->get_mpf(db);
    for (struct descent descent = { .number = USUAL_ROOT }; !descent.is_done;) {
        void *page;
        int error = file->get(file, &descent.number, NULL, 0, &page);
        if (error != 0)
            return tree_error(store, error, "read", tree);
        int status = search_page(page, &descent, key, value);
        error = file->put(file, page, DB_PRIORITY_UNCHANGED, 0);
        TRY(error == 0 ? status : tree_error(store, error, "read", tree));
    }
    return STATUS_OK;
}

int tree_copy(struct store *store, uint64_t tree, struct slice key, struct buffer *value)
{
    int status = descend(store, tree, key, value);
    if (status != STATUS_AGAIN)
        return status;
    struct slice found;
    TRY(tree_get(store, tree, key, &found));
    return buffer_set(value, found);
}
