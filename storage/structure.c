/* Verifying the structure of a tree that others change: page types and levels, items within their pages, keys
 * in order and between their parents' keys, the chains of leaves and of overflow pages, and the free list.
 *
 * No page number is trusted from one visit to the next. Each goes down from the root to the key at which the
 * last one stopped, and begins with the leaf that it ended on, so that the link between any two is seen. */
#include <inttypes.h>

#include "storage/page.h"
#include "storage/tree.h"

enum {
    PAGES_PER_VISIT = 64,
    HIGHEST_LEVEL = 32
};

struct walker {
    struct store *store;
    uint64_t tree;
    struct buffer resume; /* a key; empty at first */
    double fraction;
    uint32_t next_free;
    uint32_t free_count;
    char meta_lsn[PAGE_LSN_SIZE]; /* when the free list was entered */

    /* Of one visit. */
    DB_MPOOLFILE *file;
    struct arena arena;
    int page_count;
    uint32_t last_leaf;
    uint32_t next_leaf;
};

/* The keys that a page may hold: low <= key < high. An empty bound is none. */
struct bounds {
    struct slice low;
    struct slice high;
};

static int fault(struct walker *walker, uint32_t number, const char *complaint)
{
    char name[FILE_NAME_SIZE];
    TRY(tree_find_file_name(walker->store, walker->tree, name));
    return diag_error(walker->store->diag, ERR_DAMAGED, "Page %" PRIu32 " of %s %s.", number, name,
                      complaint);
}

/* Copies a page out of the cache. */
static int load(struct walker *walker, uint32_t number, char page[PAGE_BYTES])
{
    db_pgno_t wanted = number;
    void *cached;
    int error = walker->file->get(walker->file, &wanted, NULL, 0, &cached);
    if (error == 0) {
        memcpy(page, cached, PAGE_BYTES);
        error = walker->file->put(walker->file, cached, DB_PRIORITY_UNCHANGED, 0);
    } else {
        memset(page, 0, PAGE_BYTES);
    }
    walker->page_count++;
    store_note_progress(walker->store);
    if (error == DB_PAGE_NOTFOUND)
        return fault(walker, number, "is needed, but the file ends before it");
    return error == 0 ? STATUS_OK : tree_error(walker->store, error, "read", walker->tree);
}

/* Appends the bytes to `kept`, unless that is NULL. The links backward rule out a cycle. */
static int follow_overflow(struct walker *walker, const char *reference, struct buffer *kept)
{
    char page[PAGE_BYTES];
    size_t left = page_u32(reference, ITEM_OVERFLOW_LENGTH);
    uint32_t previous = 0;
    uint32_t number = page_u32(reference, ITEM_PAGE);
    do {
        TRY(load(walker, number, page));
        size_t length = page_u16(page, PAGE_OVERFLOW_LENGTH);
        uint32_t next = page_u32(page, PAGE_NEXT);
        if (page[PAGE_TYPE] != PAGE_OVERFLOW || page_u32(page, PAGE_PREVIOUS) != previous ||
            length > PAGE_BYTES - PAGE_HEADER_SIZE || length > left || (next == 0) != (length == left))
            return fault(walker, number, "is not the part of a long entry that it should be");
        if (kept != NULL)
            TRY(buffer_append(kept, page + PAGE_HEADER_SIZE, length));
        left -= length;
        previous = number;
        number = next;
    } while (number != 0);
    return STATUS_OK;
}

static int read_long_key(struct walker *walker, const char *reference, struct slice *key)
{
    struct buffer bytes = { 0 };
    int status = follow_overflow(walker, reference, &bytes);
    if (status == STATUS_OK) {
        *key = slice_of(arena_copy(&walker->arena, bytes.data, bytes.length), bytes.length);
        status = key->data == NULL ? STATUS_NO_MEMORY : STATUS_OK;
    }
    buffer_free(&bytes);
    return status;
}

/* Verifies an item, and gives its bytes if they are wanted. */
static int read_item(struct walker *walker, const char *page, size_t index, struct slice *bytes)
{
    bool is_leaf = page[PAGE_TYPE] == PAGE_LEAF;
    size_t header = is_leaf ? LEAF_ITEM_HEADER : BRANCH_ITEM_HEADER;
    size_t offset = page_item_offset(page, index);
    if (offset >= PAGE_HEADER_SIZE + 2 * page_u16(page, PAGE_ITEM_COUNT) && offset + header <= PAGE_BYTES) {
        int kind = page[offset + ITEM_KIND] & ITEM_KIND_MASK;
        size_t reference = is_leaf ? offset : offset + header;
        if (kind == ITEM_REFERENCE && reference + REFERENCE_SIZE <= PAGE_BYTES)
            return bytes == NULL ? follow_overflow(walker, page + reference, NULL)
                                 : read_long_key(walker, page + reference, bytes);
        if (kind == ITEM_BYTES && offset + header + page_u16(page, offset) <= PAGE_BYTES) {
            if (bytes != NULL)
                *bytes = slice_of(page + offset + header, page_u16(page, offset));
            return STATUS_OK;
        }
    }
    return fault(walker, page_u32(page, PAGE_NUMBER), "has an entry that cannot be read");
}

/* Only the first key of a leaf may equal the key before it. */
static int read_key(struct walker *walker, const char *page, size_t index, struct bounds bounds,
                    struct slice *key)
{
    TRY(read_item(walker, page, index, key));
    int order = slice_compare(*key, bounds.low);
    if (order < 0 || (order == 0 && index > 0) ||
        (bounds.high.length > 0 && slice_compare(*key, bounds.high) >= 0))
        return fault(walker, page_u32(page, PAGE_NUMBER), "has a key that is out of order");
    return STATUS_OK;
}

/* STATUS_AGAIN if the visit has done enough. */
static int verify_leaf(struct walker *walker, const char *page, struct bounds bounds)
{
    uint32_t number = page_u32(page, PAGE_NUMBER);
    bool is_first_seen = walker->last_leaf == 0;
    if (((!is_first_seen || bounds.low.length == 0) && page_u32(page, PAGE_PREVIOUS) != walker->last_leaf) ||
        (!is_first_seen && walker->next_leaf != number) ||
        (bounds.high.length == 0 && page_u32(page, PAGE_NEXT) != 0))
        return fault(walker, number, "is not linked with the leaves beside it");
    walker->last_leaf = number;
    walker->next_leaf = page_u32(page, PAGE_NEXT);

    struct bounds rest = bounds;
    for (size_t i = 0; i < page_u16(page, PAGE_ITEM_COUNT); i += 2) {
        struct slice key = { 0 };
        TRY(read_key(walker, page, i, rest, &key));
        TRY(read_item(walker, page, i + 1, NULL));
        rest.low = key;
    }
    if (is_first_seen || walker->page_count < PAGES_PER_VISIT)
        return STATUS_OK;
    TRY(buffer_set(&walker->resume, bounds.low));
    return STATUS_AGAIN;
}

static int verify_page(struct walker *walker, uint32_t number, int level, struct bounds bounds);

/* The first key of a branch means nothing. */
static int verify_branch(struct walker *walker, const char *page, struct bounds bounds)
{
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    TRY(read_item(walker, page, 0, NULL));
    for (size_t i = 0; i < count; i++) {
        struct bounds child = bounds;
        if (i + 1 < count)
            TRY(read_key(walker, page, i + 1, bounds, &child.high));
        if (child.high.length == 0 || slice_compare(child.high, buffer_slice(&walker->resume)) > 0)
            TRY(verify_page(walker, page_u32(page, page_item_offset(page, i) + ITEM_PAGE),
                            page[PAGE_LEVEL] - 1, child));
        bounds.low = child.high;
    }
    return STATUS_OK;
}

/* Leaves are at level 1. The root's level is given as 0, for any. */
static int verify_page(struct walker *walker, uint32_t number, int level, struct bounds bounds)
{
    char page[PAGE_BYTES];
    TRY(load(walker, number, page));
    int found = (unsigned char)page[PAGE_LEVEL];
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    if (found < 1 || found > HIGHEST_LEVEL || (level != 0 && found != level) ||
        page[PAGE_TYPE] != (found == 1 ? PAGE_LEAF : PAGE_BRANCH))
        return fault(walker, number, "is not the kind of page that belongs at its place in the tree");
    if (PAGE_HEADER_SIZE + 2 * count > PAGE_BYTES || (found == 1 ? count % 2 != 0 : count == 0))
        return fault(walker, number, "has an impossible number of entries");
    return found == 1 ? verify_leaf(walker, page, bounds) : verify_branch(walker, page, bounds);
}

static int walk_tree(struct walker *walker, const char *meta)
{
    int status = verify_page(walker, page_u32(meta, META_ROOT), 0, (struct bounds){ 0 });
    if (status == STATUS_AGAIN)
        TRY(tree_position(walker->store, walker->tree, buffer_slice(&walker->resume), &walker->fraction));
    return status;
}

/* The list cannot be followed across a change to it, so the walk then ends. */
static int walk_free_list(struct walker *walker, const char *meta)
{
    char page[PAGE_BYTES];
    db_pgno_t last_page = 0;
    if (walker->free_count == 0) {
        memcpy(walker->meta_lsn, meta, PAGE_LSN_SIZE);
        walker->next_free = page_u32(meta, META_FIRST_FREE);
    }
    if (memcmp(walker->meta_lsn, meta, PAGE_LSN_SIZE) != 0)
        return STATUS_OK;
    (void)walker->file->get_last_pgno(walker->file, &last_page);
    for (; walker->next_free != 0; walker->next_free = page_u32(page, PAGE_NEXT)) {
        if (walker->page_count >= PAGES_PER_VISIT)
            return STATUS_AGAIN;
        TRY(load(walker, walker->next_free, page));
        if (page[PAGE_TYPE] != PAGE_FREE || ++walker->free_count > last_page)
            return fault(walker, walker->next_free,
                         "is listed as free while it is in use, or is listed twice");
    }
    return STATUS_OK;
}

typedef int walk_fn(struct walker *walker, const char *meta);

static int walk_some(struct walker *walker, walk_fn *walk)
{
    DB *db;
    char meta[PAGE_BYTES];
    TRY(handle_find(walker->store, walker->tree, &db));
    walker->file = db->get_mpf(db);
    walker->page_count = 0;
    walker->last_leaf = 0;
    arena_reset(&walker->arena);
    TRY(load(walker, 0, meta));
    return walk(walker, meta);
}

static int walk_all(struct walker *walker, walk_fn *walk, struct observer *observer)
{
    int status = STATUS_AGAIN;
    while (status == STATUS_AGAIN) {
        observer_advance(observer, (1 + walker->fraction) / 2);
        TRY(store_latch_for_task(walker->store));
        status = walk_some(walker, walk);
        store_unlatch_and_yield(walker->store);
    }
    return status;
}

int structure_verify(struct store *store, uint64_t tree, struct observer *observer)
{
    struct walker walker = { .store = store, .tree = tree };
    int status = walk_all(&walker, walk_tree, observer);
    if (status == STATUS_OK)
        status = walk_all(&walker, walk_free_list, observer);
    arena_free(&walker.arena);
    buffer_free(&walker.resume);
    return status;
}
