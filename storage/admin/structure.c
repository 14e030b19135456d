/* Verifying the structure of a tree: page types and levels, items within their pages, keys in order and
 * between their parents' keys, the chains of leaves and of overflow pages, and the free list.
 *
 * No page number is trusted from one part to the next. Each goes down from the root to the key at which
 * the last one stopped, and begins with the leaf that it ended on, so that the link between any two is
 * seen. */
#include "storage/admin/structure.h"

#include <inttypes.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "storage/btree/btree_cursor.h"
#include "storage/btree/page.h"
#include "storage/btree/tree_file.h"
#include "storage/os/directory.h"

enum {
    PAGES_PER_PART = 64,
    HIGHEST_LEVEL = 32
};

/* The keys that a page may hold: low <= key < high. An empty bound is none. */
struct bounds {
    struct slice low;
    struct slice high;
};

static int fault(struct structure_walk *walk, uint32_t number, const char *complaint)
{
    return diag_error(walk->diag, ERR_DAMAGED, "Page %" PRIu32 " of %s %s.", number,
                      file_name(TREE_PREFIX, walk->file->tree).text, complaint);
}

static int load(struct structure_walk *walk, uint32_t number, char page[PAGE_BYTES])
{
    walk->page_count++;
    TRY(tree_file_read(walk->file, walk->diag, number, 1, page));
    if (number > walk->file->last_page)
        return fault(walk, number, "is needed, but the file ends before it");
    return page_is_whole(page, number) ? STATUS_OK : tree_file_bad_page(walk->file, walk->diag, number);
}

/* Appends the bytes to `kept`, unless that is NULL. The links backward rule out a cycle. */
static int follow_overflow(struct structure_walk *walk, const char *reference, struct buffer *kept)
{
    char page[PAGE_BYTES];
    size_t left = page_u32(reference, ITEM_OVERFLOW_LENGTH);
    uint32_t previous = 0;
    uint32_t number = page_u32(reference, ITEM_PAGE);
    do {
        TRY(load(walk, number, page));
        size_t length = page_u16(page, PAGE_OVERFLOW_LENGTH);
        uint32_t next = page_u32(page, PAGE_NEXT);
        if (page[PAGE_TYPE] != PAGE_OVERFLOW || page_u32(page, PAGE_PREVIOUS) != previous ||
            length > PAGE_BYTES - PAGE_HEADER_SIZE || length > left || (next == 0) != (length == left))
            return fault(walk, number, "is not the part of a long entry that it should be");
        if (kept != NULL)
            TRY(buffer_append(kept, page + PAGE_HEADER_SIZE, length));
        left -= length;
        previous = number;
        number = next;
    } while (number != 0);
    return STATUS_OK;
}

static int read_long_key(struct structure_walk *walk, const char *reference, struct slice *key)
{
    struct buffer bytes = { 0 };
    int status = follow_overflow(walk, reference, &bytes);
    key->length = bytes.length;
    return buffer_move_to_arena(&bytes, status, &walk->arena, &key->data);
}

/* Verifies an item, and gives its bytes if they are wanted. */
static int read_item(struct structure_walk *walk, const char *page, size_t index, struct slice *bytes)
{
    bool is_leaf = page[PAGE_TYPE] == PAGE_LEAF;
    size_t header = is_leaf ? LEAF_ITEM_HEADER : BRANCH_ITEM_HEADER;
    size_t offset = page_item_offset(page, index);
    if (offset >= PAGE_HEADER_SIZE + 2 * page_u16(page, PAGE_ITEM_COUNT) && offset + header <= PAGE_BYTES) {
        int kind = page[offset + ITEM_KIND] & ITEM_KIND_MASK;
        size_t reference = is_leaf ? offset : offset + header;
        if (kind == ITEM_REFERENCE && reference + REFERENCE_SIZE <= PAGE_BYTES)
            return bytes == NULL ? follow_overflow(walk, page + reference, NULL)
                                 : read_long_key(walk, page + reference, bytes);
        if (kind == ITEM_BYTES && offset + header + page_u16(page, offset) <= PAGE_BYTES) {
            if (bytes != NULL)
                *bytes = slice_of(page + offset + header, page_u16(page, offset));
            return STATUS_OK;
        }
    }
    return fault(walk, page_u32(page, PAGE_NUMBER), "has an entry that cannot be read");
}

/* Only the first key of a leaf may equal the key before it. */
static int read_key(struct structure_walk *walk, const char *page, size_t index, struct bounds bounds,
                    struct slice *key)
{
    TRY(read_item(walk, page, index, key));
    int order = slice_compare(*key, bounds.low);
    if (order < 0 || (order == 0 && index > 0) ||
        (bounds.high.length > 0 && slice_compare(*key, bounds.high) >= 0))
        return fault(walk, page_u32(page, PAGE_NUMBER), "has a key that is out of order");
    return STATUS_OK;
}

/* STATUS_AGAIN if this part has done enough. */
static int verify_leaf(struct structure_walk *walk, const char *page, struct bounds bounds)
{
    uint32_t number = page_u32(page, PAGE_NUMBER);
    bool is_first_seen = walk->last_leaf == 0;
    if (((!is_first_seen || bounds.low.length == 0) && page_u32(page, PAGE_PREVIOUS) != walk->last_leaf) ||
        (!is_first_seen && walk->next_leaf != number) ||
        (bounds.high.length == 0 && page_u32(page, PAGE_NEXT) != 0))
        return fault(walk, number, "is not linked with the leaves beside it");
    walk->last_leaf = number;
    walk->next_leaf = page_u32(page, PAGE_NEXT);

    struct bounds rest = bounds;
    for (size_t i = 0; i < page_u16(page, PAGE_ITEM_COUNT); i += 2) {
        struct slice key = { 0 };
        TRY(read_key(walk, page, i, rest, &key));
        TRY(read_item(walk, page, i + 1, NULL));
        rest.low = key;
    }
    if (is_first_seen || walk->page_count < PAGES_PER_PART)
        return STATUS_OK;
    TRY(buffer_set(&walk->resume, bounds.low));
    return STATUS_AGAIN;
}

static int verify_page(struct structure_walk *walk, uint32_t number, int level, struct bounds bounds);

/* The first key of a branch means nothing. */
static int verify_branch(struct structure_walk *walk, const char *page, struct bounds bounds)
{
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    TRY(read_item(walk, page, 0, NULL));
    for (size_t i = 0; i < count; i++) {
        struct bounds child = bounds;
        if (i + 1 < count)
            TRY(read_key(walk, page, i + 1, bounds, &child.high));
        if (child.high.length == 0 || slice_compare(child.high, buffer_slice(&walk->resume)) > 0)
            TRY(verify_page(walk, page_u32(page, page_item_offset(page, i) + ITEM_PAGE), page[PAGE_LEVEL] - 1,
                            child));
        bounds.low = child.high;
    }
    return STATUS_OK;
}

/* Leaves are at level 1. The root's level is given as 0, for any. */
static int verify_page(struct structure_walk *walk, uint32_t number, int level, struct bounds bounds)
{
    char page[PAGE_BYTES];
    TRY(load(walk, number, page));
    int found = (unsigned char)page[PAGE_LEVEL];
    size_t count = page_u16(page, PAGE_ITEM_COUNT);
    if (found < 1 || found > HIGHEST_LEVEL || (level != 0 && found != level) ||
        page[PAGE_TYPE] != (found == 1 ? PAGE_LEAF : PAGE_BRANCH))
        return fault(walk, number, "is not the kind of page that belongs at its place in the tree");
    if (PAGE_HEADER_SIZE + 2 * count > PAGE_BYTES || (found == 1 ? count % 2 != 0 : count == 0))
        return fault(walk, number, "has an impossible number of entries");
    return found == 1 ? verify_leaf(walk, page, bounds) : verify_branch(walk, page, bounds);
}

static int walk_tree(struct structure_walk *walk)
{
    int status = verify_page(walk, walk->file->root, 0, (struct bounds){ 0 });
    if (status != STATUS_AGAIN)
        return status;
    struct btree_cursor cursor = { .file = walk->file, .diag = walk->diag };
    double before = 0;
    double all = 0;
    status = btree_estimate(&cursor, buffer_slice(&walk->resume), &before, &all);
    btree_cursor_free(&cursor);
    walk->fraction = before / (all + 1);
    return first_error(STATUS_AGAIN, status);
}

static int walk_free_list(struct structure_walk *walk)
{
    char page[PAGE_BYTES];
    if (walk->free_count == 0) {
        TRY(load(walk, 0, page));
        walk->next_free = page_u32(page, META_FIRST_FREE);
    }
    for (; walk->next_free != 0; walk->next_free = page_u32(page, PAGE_NEXT)) {
        if (walk->page_count >= PAGES_PER_PART)
            return STATUS_AGAIN;
        TRY(load(walk, walk->next_free, page));
        if (page[PAGE_TYPE] != PAGE_FREE || ++walk->free_count > walk->file->last_page)
            return fault(walk, walk->next_free, "is listed as free while it is in use, or is listed twice");
    }
    return STATUS_OK;
}

int structure_verify_some(struct structure_walk *walk)
{
    walk->page_count = 0;
    walk->last_leaf = 0;
    arena_reset(&walk->arena);
    if (walk->is_in_free_list)
        return walk_free_list(walk);
    TRY(walk_tree(walk));
    walk->is_in_free_list = true;
    return STATUS_AGAIN;
}

void structure_note_change(struct structure_walk *walk)
{
    walk->next_free = 0;
}

void structure_free(struct structure_walk *walk)
{
    arena_free(&walk->arena);
    buffer_free(&walk->resume);
}
