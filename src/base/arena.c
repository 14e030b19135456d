/* A bump allocator over blocks that double in size. */
#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

/* AddressSanitizer is told which bytes of a block are in use, and a gap follows each allocation. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define IS_SANITIZED
#endif
#endif
#if defined(IS_SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define GAP 1
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define GAP 0
#endif

enum {
    FIRST_BLOCK = 1024,
    LARGEST_BLOCK = 64 * 1024,
    FIRST_ARRAY = 4
};

struct arena_block {
    struct arena_block *older;
    size_t capacity;
    alignas(max_align_t) char data[];
};

static struct arena_block *new_block(struct arena *arena, size_t capacity, struct arena_block **link)
{
    if (arena->limit != 0 && arena->size + capacity > arena->limit) {
        arena->met_limit = true;
        return NULL;
    }
    struct arena_block *block = malloc(sizeof *block + capacity);
    if (block == NULL)
        return NULL;
    block->older = *link;
    block->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    *link = block;
    arena->size += sizeof *block + capacity;
    return block;
}

static void *alloc_in_new_block(struct arena *arena, size_t size)
{
    /* A large request gets a block of its own behind the current one, whose free space stays in use. */
    if (size > LARGEST_BLOCK / 4 && arena->blocks != NULL) {
        struct arena_block *block = new_block(arena, size, &arena->blocks->older);
        return block == NULL ? NULL : block->data;
    }
    size_t capacity = arena->blocks == NULL ? FIRST_BLOCK : arena->blocks->capacity * 2;
    if (capacity > LARGEST_BLOCK)
        capacity = LARGEST_BLOCK;
    if (capacity < size)
        capacity = size;
    struct arena_block *block = new_block(arena, capacity, &arena->blocks);
    if (block == NULL)
        return NULL;
    arena->next = block->data + size;
    arena->left = capacity - size;
    return block->data;
}

static inline void *take(struct arena *arena, size_t size)
{
    size = size == 0 ? alignof(max_align_t) : (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    arena->used += size;
    if (size > arena->left)
        return alloc_in_new_block(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    void *memory = size > SIZE_MAX / 4 ? NULL : take(arena, size + GAP);
    ASAN_UNPOISON_MEMORY_REGION(memory, memory == NULL ? 0 : size);
    return memory;
}

void *arena_zalloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    void *memory = arena_alloc(arena, total);
    return memory == NULL ? NULL : memset(memory, 0, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return copy == NULL || size == 0 ? copy : memcpy(copy, data, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (copy == NULL)
        return NULL;
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = c_vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : arena_alloc(arena, (size_t)length + 1);
    if (text == NULL)
        return NULL;
    va_start(arguments, format);
    (void)c_vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

/* The capacity is implied: FIRST_ARRAY, then each power of two. */
void *arena_grow(struct arena *arena, void *array, size_t count, size_t element_size)
{
    if (count > 0 && (count < FIRST_ARRAY || (count & (count - 1)) != 0)) {
        memset((char *)array + count * element_size, 0, element_size);
        return array;
    }
    void *larger = arena_zalloc(arena, count == 0 ? FIRST_ARRAY : count * 2, element_size);
    return larger == NULL || count == 0 ? larger : memcpy(larger, array, count * element_size);
}

static void free_blocks(struct arena_block *block)
{
    while (block != NULL) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_rewind(struct arena *arena)
{
    struct arena_block *kept = arena->blocks;
    if (kept == NULL || kept->capacity > LARGEST_BLOCK) {
        arena_free(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    ASAN_POISON_MEMORY_REGION(kept->data, kept->capacity);
    *arena = (struct arena){
        .blocks = kept, .next = kept->data, .left = kept->capacity, .size = sizeof *kept + kept->capacity
    };
}

void arena_free(struct arena *arena)
{
    free_blocks(arena->blocks);
    *arena = (struct arena){ 0 };
}
