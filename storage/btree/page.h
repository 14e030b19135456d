/* The pages of a Berkeley DB B-tree with checksums, as far as reading, verifying and page_writer.h need.
 * Numbers are in the machine's byte order.
 *
 *     any page       | LSN 8 | number 4 | previous 4 | next 4 | items 2 | free offset 2 | level 1 | type 1 |
 *                    | unused 2 | checksum 4 | the offset of each item, 2 bytes each ... the items |
 *     on a leaf      keys and values by turns: | length 2 | kind 1 | bytes |, or a reference
 *     on a branch    | length 2 | kind 1 | unused 1 | child 4 | unused 4 | key, or a reference |
 *     a reference    | unused 2 | kind 1 | unused 1 | first overflow page 4 | length 4 |
 *     overflow page  the header, with the number of bytes in place of the free offset; the bytes
 *     page 0         has the META_ fields, and a checksum of its first 512 bytes */
#ifndef STORAGE_BTREE_PAGE_H
#define STORAGE_BTREE_PAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    PAGE_BYTES = 4096,
    PAGE_LOG_OFFSET = 4, /* the second half of the LSN; 1 in a page that was never logged */
    PAGE_NUMBER = 8,
    PAGE_PREVIOUS = 12,
    PAGE_NEXT = 16,
    PAGE_ITEM_COUNT = 20,
    PAGE_FREE_OFFSET = 22,
    PAGE_OVERFLOW_LENGTH = 22,
    PAGE_LEVEL = 24,
    PAGE_TYPE = 25,
    PAGE_CHECKSUM = 28,
    PAGE_HEADER_SIZE = 32,

    META_FIRST_FREE = 28,
    META_LAST_PAGE = 32,
    META_ROOT = 88,
    META_CHECKSUM = 492,
    META_SIZE = 512,

    ITEM_KIND = 2,
    ITEM_PAGE = 4,
    ITEM_OVERFLOW_LENGTH = 8,
    LEAF_ITEM_HEADER = 3,
    BRANCH_ITEM_HEADER = 12,
    REFERENCE_SIZE = 12,
    ITEM_ALIGNMENT = 4,
    LONGEST_PLAIN_ITEM = 900, /* Berkeley DB puts those of over a quarter of a page on overflow pages */
};

enum page_type {
    PAGE_FREE = 0,
    PAGE_BRANCH = 3,
    PAGE_LEAF = 5,
    PAGE_OVERFLOW = 7,
    PAGE_META = 9,
};

enum item_kind {
    ITEM_BYTES = 1,
    ITEM_REFERENCE = 3,
    ITEM_KIND_MASK = 0x7F, /* the top bit marks an item as deleted */
};

static inline uint32_t page_u32(const char *page, size_t offset)
{
    uint32_t number;
    memcpy(&number, page + offset, sizeof number);
    return number;
}

static inline size_t page_u16(const char *page, size_t offset)
{
    uint16_t number;
    memcpy(&number, page + offset, sizeof number);
    return number;
}

static inline size_t page_item_offset(const char *page, size_t index)
{
    return page_u16(page, PAGE_HEADER_SIZE + 2 * index);
}

static inline void page_set_u32(char *page, size_t offset, uint32_t number)
{
    memcpy(page + offset, &number, sizeof number);
}

static inline void page_set_u16(char *page, size_t offset, size_t number)
{
    memcpy(page + offset, &(uint16_t){ (uint16_t)number }, sizeof(uint16_t));
}

/* The room that an item takes on its page. */
static inline size_t page_item_size(size_t header, size_t length)
{
    return (header + length + ITEM_ALIGNMENT - 1) / ITEM_ALIGNMENT * ITEM_ALIGNMENT;
}

/* Makes it an empty page. A leaf's level is 1. */
void page_init(char *page, uint32_t number, enum page_type type, int level);

/* What its checksum should be, whatever it is. */
uint32_t page_checksum(const char *page, uint32_t number);

/* Whether it has that checksum, and bears this number. */
bool page_is_whole(const char *page, uint32_t number);

bool page_is_blank(const char *page);

#endif
