/* Descending a B-tree and following its leaves. A page's checksum has been verified, but nothing in it is
 * trusted to stay within it. */
#include "storage/btree/btree_cursor.h"

static int bad_page(const struct btree_cursor *cursor, const char *page)
{
    return tree_file_bad_page(cursor->file, cursor->diag, page_u32(page, PAGE_NUMBER));
}

static size_t count_of(const char *page)
{
    return page_u16(page, PAGE_ITEM_COUNT);
}

static bool is_at_level(const char *page, int level)
{
    return level > 0 && (unsigned char)page[PAGE_LEVEL] == level &&
           page[PAGE_TYPE] == (level == 1 ? PAGE_LEAF : PAGE_BRANCH) &&
           PAGE_HEADER_SIZE + 2 * count_of(page) <= PAGE_BYTES &&
           (level == 1 ? count_of(page) % 2 == 0 : count_of(page) > 0);
}

/* The pages are not cached: one long value could be the size of the cache. */
static int read_overflow(struct btree_cursor *cursor, const char *reference, struct buffer *bytes)
{
    char page[PAGE_BYTES];
    size_t length = page_u32(reference, ITEM_OVERFLOW_LENGTH);
    bytes->length = 0;
    for (uint32_t number = page_u32(reference, ITEM_PAGE); bytes->length < length;
         number = page_u32(page, PAGE_NEXT)) {
        const char *cached = page;
        if (length < PAGE_BYTES)
            TRY(tree_file_page(cursor->file, cursor->diag, number, &cached));
        else
            TRY(tree_file_read(cursor->file, cursor->diag, number, 1, page));
        size_t size = page_u16(cached, PAGE_OVERFLOW_LENGTH);
        if ((cached == page && !page_is_whole(page, number)) || cached[PAGE_TYPE] != PAGE_OVERFLOW ||
            size == 0 || size > PAGE_BYTES - PAGE_HEADER_SIZE || size > length - bytes->length)
            return tree_file_bad_page(cursor->file, cursor->diag, number);
        TRY(buffer_append(bytes, cached + PAGE_HEADER_SIZE, size));
        memmove(page, cached, PAGE_HEADER_SIZE);
    }
    return STATUS_OK;
}

/* False unless the item's bytes are all on this page, and it is not deleted. */
static inline bool plain_item(const char *page, size_t index, size_t header, struct slice *bytes)
{
    size_t offset = page_item_offset(page, index);
    if (offset + header > PAGE_BYTES || page[offset + ITEM_KIND] != ITEM_BYTES)
        return false;
    *bytes = slice_of(page + offset + header, page_u16(page, offset));
    return offset + header + bytes->length <= PAGE_BYTES;
}

static int other_item(struct btree_cursor *cursor, const char *page, size_t index, struct buffer *room,
                      struct slice *bytes)
{
    size_t offset = page_item_offset(page, index);
    size_t reference = page[PAGE_TYPE] == PAGE_LEAF ? offset : offset + BRANCH_ITEM_HEADER;
    if (reference + REFERENCE_SIZE > PAGE_BYTES ||
        (page[offset + ITEM_KIND] & ITEM_KIND_MASK) != ITEM_REFERENCE)
        return bad_page(cursor, page);
    TRY(read_overflow(cursor, page + reference, room));
    *bytes = buffer_slice(room);
    return STATUS_OK;
}

static inline int read_item(struct btree_cursor *cursor, const char *page, size_t index, size_t header,
                            struct buffer *room, struct slice *bytes)
{
    return plain_item(page, index, header, bytes) ? STATUS_OK : other_item(cursor, page, index, room, bytes);
}

/* The last child that begins at or before the key. The first key of a branch means nothing. */
static int search_branch(struct btree_cursor *cursor, const char *page, struct slice key, size_t *index)
{
    size_t low = 0;
    for (size_t high = count_of(page); high - low > 1;) {
        size_t middle = (low + high) / 2;
        struct slice other = { 0 };
        TRY(read_item(cursor, page, middle, BRANCH_ITEM_HEADER, &cursor->long_key, &other));
        *(slice_compare(key, other) < 0 ? &high : &low) = middle;
    }
    *index = low;
    return STATUS_OK;
}

/* A search of a large tree is mostly a wait for memory, so all the keys are asked for at once. */
static void prefetch_keys(const char *leaf)
{
    for (size_t index = 0; index < count_of(leaf); index += 2)
        __builtin_prefetch(leaf + page_item_offset(leaf, index) % PAGE_BYTES);
}

static int search_leaf(struct btree_cursor *cursor, struct slice key)
{
    const char *page = cursor->leaf;
    size_t low = 0;
    for (size_t high = count_of(page) / 2; low < high;) {
        size_t middle = (low + high) / 2;
        struct slice other = { 0 };
        TRY(read_item(cursor, page, 2 * middle, LEAF_ITEM_HEADER, &cursor->long_key, &other));
        if (slice_compare(other, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    cursor->index = 2 * low;
    return STATUS_OK;
}

/* Where a descent has come to: what share of the tree lies before its page, and under it. */
struct share {
    double before;
    double under;
};

/* Leaves the cursor at the place of the key in its leaf, or past the end of the tree if `key` is NULL. */
static int descend(struct btree_cursor *cursor, const struct slice *key, struct share *share)
{
    const char *page;
    TRY(tree_file_page(cursor->file, cursor->diag, cursor->file->root, &page));
    for (int level = (unsigned char)page[PAGE_LEVEL]; is_at_level(page, level); level--) {
        if (level == 1) {
            cursor->leaf = page;
            cursor->index = count_of(page);
            prefetch_keys(page);
            return key == NULL ? STATUS_OK : search_leaf(cursor, *key);
        }
        size_t index = count_of(page) - 1;
        if (key != NULL)
            TRY(search_branch(cursor, page, *key, &index));
        if (share != NULL) {
            share->under /= (double)count_of(page);
            share->before += share->under * (double)index;
        }
        size_t offset = page_item_offset(page, index);
        if (offset + BRANCH_ITEM_HEADER > PAGE_BYTES)
            break;
        TRY(tree_file_page(cursor->file, cursor->diag, page_u32(page, offset + ITEM_PAGE), &page));
    }
    return bad_page(cursor, page);
}

/* Leaves that were written in order lie in order, so it reads further ahead for as long as that pays. */
static int read_into_window(struct btree_cursor *cursor, uint32_t number, const char **leaf)
{
    struct leaf_window *window = cursor->window;
    uint32_t skipped = number - window->ahead_from;
    if (skipped >= window->ahead) {
        bool is_in_order = skipped <= window->ahead + 1;
        uint32_t room = window->capacity - window->used;
        window->read_size = !is_in_order                               ? 1
                            : 4 * window->read_size < window->capacity ? 4 * window->read_size + 1
                                                                       : window->capacity;
        window->ahead = window->read_size < room ? window->read_size : room;
        skipped = 0;
        TRY(tree_file_read(cursor->file, cursor->diag, number, window->ahead,
                           window->pages + (size_t)window->used * PAGE_BYTES));
    }
    *leaf = window->pages + (size_t)(window->used + skipped) * PAGE_BYTES;
    window->used += skipped + 1;
    window->ahead -= skipped + 1;
    window->ahead_from = number + 1;
    return page_is_whole(*leaf, number) ? STATUS_OK : tree_file_bad_page(cursor->file, cursor->diag, number);
}

static int change_leaf(struct btree_cursor *cursor, bool backward)
{
    const char *leaf;
    uint32_t left = page_u32(cursor->leaf, PAGE_NUMBER);
    uint32_t number = page_u32(cursor->leaf, backward ? PAGE_PREVIOUS : PAGE_NEXT);
    if (number == 0)
        return STATUS_END;
    if (cursor->window != NULL && cursor->window->used < cursor->window->capacity)
        TRY(read_into_window(cursor, number, &leaf));
    else
        TRY(tree_file_page(cursor->file, cursor->diag, number, &leaf));
    if (!is_at_level(leaf, 1) || page_u32(leaf, backward ? PAGE_NEXT : PAGE_PREVIOUS) != left)
        return bad_page(cursor, leaf);
    cursor->leaf = leaf;
    cursor->index = backward ? count_of(leaf) : 0;
    return STATUS_OK;
}

static bool is_deleted(const char *leaf, size_t index)
{
    size_t offset = page_item_offset(leaf, index + 1);
    return offset + LEAF_ITEM_HEADER <= PAGE_BYTES && (leaf[offset + ITEM_KIND] & ~ITEM_KIND_MASK) != 0;
}

/* Arrives at the first entry from the cursor's place on, or at the last before it. */
static int arrive(struct btree_cursor *cursor, bool backward)
{
    for (;; cursor->index += backward ? 0 : 2) {
        while (cursor->index == (backward ? 0 : count_of(cursor->leaf)))
            TRY(change_leaf(cursor, backward));
        cursor->index -= backward ? 2 : 0;
        if (!is_deleted(cursor->leaf, cursor->index))
            break;
    }
    TRY(read_item(cursor, cursor->leaf, cursor->index, LEAF_ITEM_HEADER, &cursor->long_key,
                  &cursor->entry.key));
    return read_item(cursor, cursor->leaf, cursor->index + 1, LEAF_ITEM_HEADER, &cursor->long_value,
                     &cursor->entry.value);
}

static bool leaf_spans(const char *leaf, struct slice key)
{
    struct slice first;
    struct slice last;
    return is_at_level(leaf, 1) && count_of(leaf) > 0 && plain_item(leaf, 0, LEAF_ITEM_HEADER, &first) &&
           plain_item(leaf, count_of(leaf) - 2, LEAF_ITEM_HEADER, &last) && slice_compare(first, key) <= 0 &&
           (page_u32(leaf, PAGE_NEXT) == 0 || slice_compare(key, last) <= 0);
}

/* A join often looks up keys in order, and then most are in the leaf of the one before. */
int btree_seek(struct btree_cursor *cursor, struct slice key)
{
    struct tree_file *file = cursor->file;
    if (file->sought_leaf != 0)
        TRY(tree_file_page(file, cursor->diag, file->sought_leaf, &cursor->leaf));
    if (file->sought_leaf != 0 && leaf_spans(cursor->leaf, key)) {
        TRY(search_leaf(cursor, key));
        return arrive(cursor, false);
    }
    TRY(descend(cursor, &key, NULL));
    uint32_t leaf = page_u32(cursor->leaf, PAGE_NUMBER);
    file->sought_leaf = leaf == file->latest_leaf ? leaf : 0;
    file->latest_leaf = leaf;
    return arrive(cursor, false);
}

int btree_seek_before(struct btree_cursor *cursor, struct slice key)
{
    TRY(descend(cursor, key.length == 0 ? NULL : &key, NULL));
    return arrive(cursor, true);
}

int btree_step(struct btree_cursor *cursor, bool backward)
{
    cursor->index += backward ? 0 : 2;
    return arrive(cursor, backward);
}

int btree_take_leaf(struct btree_cursor *cursor, struct tree_entry *entries)
{
    const char *leaf = cursor->leaf;
    size_t end = count_of(leaf);
    int count = 0;
    for (size_t index = cursor->index + 2;
         index < end && plain_item(leaf, index, LEAF_ITEM_HEADER, &entries[count].key) &&
         plain_item(leaf, index + 1, LEAF_ITEM_HEADER, &entries[count].value);
         index += 2)
        count++;
    cursor->index += 2 * (size_t)count;
    if (count > 0)
        cursor->entry = entries[count - 1];
    return count;
}

int btree_estimate(struct btree_cursor *cursor, struct slice key, double *before, double *all)
{
    struct share share = { .under = 1 };
    TRY(descend(cursor, &key, &share));
    double items = (double)count_of(cursor->leaf);
    double entries = items / 2 / share.under;
    *all += entries;
    *before += entries * share.before + (double)cursor->index / 2;
    return STATUS_OK;
}

void btree_cursor_free(struct btree_cursor *cursor)
{
    if (cursor->long_key.data != NULL)
        buffer_free(&cursor->long_key);
    if (cursor->long_value.data != NULL)
        buffer_free(&cursor->long_value);
}
