/* Verifying a page. Berkeley DB's checksum is sum = sum * 33 + byte, over the page with zeros in the
 * checksum's place. Every 64th byte is summed apart here, so that the processor can work on many at once. */
#include "storage/btree/page.h"

enum {
    LANES = 64
};

static uint32_t power_of_33(size_t exponent)
{
    uint32_t power = 1;
    for (uint32_t square = 33; exponent > 0; exponent /= 2, square *= square)
        power *= exponent % 2 != 0 ? square : 1;
    return power;
}

static inline __attribute__((always_inline)) uint32_t sum_in_lanes(const unsigned char *bytes, size_t size)
{
    uint32_t lanes[LANES] = { 0 };
    uint32_t stride = power_of_33(LANES);
    for (const unsigned char *row = bytes; row < bytes + size; row += LANES) {
        for (int i = 0; i < LANES; i++)
            lanes[i] = lanes[i] * stride + row[i];
    }
    uint32_t sum = 0;
    for (int i = 0; i < LANES; i++)
        sum = sum * 33 + lanes[i];
    return sum;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static uint32_t sum_with_avx2(const unsigned char *bytes, size_t size)
{
    return sum_in_lanes(bytes, size);
}
#endif

static uint32_t sum_of(const char *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return sum_with_avx2((const unsigned char *)bytes, size);
#endif
    return sum_in_lanes((const unsigned char *)bytes, size);
}

uint32_t page_checksum(const char *page, uint32_t number)
{
    size_t place = number == 0 ? META_CHECKSUM : PAGE_CHECKSUM;
    size_t size = number == 0 ? META_SIZE : PAGE_BYTES;
    uint32_t own_part = 0;
    for (size_t i = 0; i < sizeof own_part; i++)
        own_part = own_part * 33 + (unsigned char)page[place + i];
    return sum_of(page, size) - own_part * power_of_33(size - place - sizeof own_part);
}

bool page_is_blank(const char *page)
{
    return page[0] == 0 && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
}

bool page_is_whole(const char *page, uint32_t number)
{
    return page_u32(page, PAGE_NUMBER) == number && (number != 0 || page[PAGE_TYPE] == PAGE_META) &&
           page_u32(page, number == 0 ? META_CHECKSUM : PAGE_CHECKSUM) == page_checksum(page, number);
}

void page_init(char *page, uint32_t number, enum page_type type, int level)
{
    memset(page, 0, PAGE_BYTES);
    page_set_u32(page, PAGE_LOG_OFFSET, 1);
    page_set_u32(page, PAGE_NUMBER, number);
    page_set_u16(page, PAGE_FREE_OFFSET, PAGE_BYTES);
    page[PAGE_LEVEL] = (char)level;
    page[PAGE_TYPE] = (char)type;
}
