/* Opening a tree's files, and a cache of their pages that is private to the process. */
#include "storage/btree/tree_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "storage/os/file.h"

enum {
    CHUNK_PAGES = 1024
};

/* These lie apart from the bytes, so that evicting a whole file touches little memory. */
struct cached_page {
    struct cached_page *next;
    struct cached_page *previous;
    char *bytes;   /* NULL if it is not cached */
    bool was_used; /* since the hand last passed it */
};

static const char *const pending_prefixes[PENDING_KIND_COUNT] = { "delta.", "new.", "gone." };

struct file_name pending_name(struct pending_file pending)
{
    struct file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%" PRIu64 ".%" PRIu64, pending_prefixes[pending.kind],
                   pending.tree, pending.generation);
    return name;
}

bool pending_parse(const char *name, struct pending_file *pending)
{
    for (pending->kind = 0; pending->kind < PENDING_KIND_COUNT; pending->kind++) {
        const char *rest = file_name_number(name, pending_prefixes[pending->kind], &pending->tree);
        if (rest != NULL)
            return (rest = file_name_number(rest, ".", &pending->generation)) != NULL && *rest == '\0';
    }
    return false;
}

static void evict(struct page_cache *cache, struct cached_page *page)
{
    page->previous->next = page->next;
    page->next->previous = page->previous;
    cache->hand = --cache->count == 0 ? NULL : cache->hand == page ? page->next : cache->hand;
    (void)buffer_append(&cache->spare, &page->bytes, sizeof page->bytes);
    page->bytes = NULL;
    cache->evictions++;
}

void page_cache_trim(struct page_cache *cache, size_t most)
{
    while (cache->count > most) {
        struct cached_page *page = cache->hand;
        if (!page->was_used) {
            evict(cache, page);
            continue;
        }
        page->was_used = false;
        cache->hand = page->next;
    }
}

static char *take_spare(struct page_cache *cache)
{
    char *bytes;
    cache->spare.length -= sizeof bytes;
    memcpy(&bytes, cache->spare.data + cache->spare.length, sizeof bytes);
    return bytes;
}

void page_cache_free(struct page_cache *cache)
{
    while (cache->spare.length > 0)
        free(take_spare(cache));
    buffer_free(&cache->spare);
}

/* There is then room among the spare pages for all that are cached, so evicting cannot fail. */
static int allocate_page(struct page_cache *cache, char **bytes)
{
    if (cache->spare.length == 0)
        TRY(buffer_reserve(&cache->spare, (cache->count + 1) * sizeof *bytes));
    TRY_ALLOC(*bytes = cache->spare.length == 0 ? malloc(PAGE_BYTES) : take_spare(cache));
    return STATUS_OK;
}

static void admit(struct page_cache *cache, struct cached_page *page)
{
    if (cache->count++ == 0)
        cache->hand = page->previous = page;
    page->next = cache->hand;
    page->previous = cache->hand->previous;
    page->previous->next = page;
    page->next->previous = page;
    page->was_used = false;
}

static struct file_name name_of(const struct tree_file *file)
{
    return file_name(TREE_PREFIX, file->tree);
}

int tree_file_bad_page(const struct tree_file *file, struct diag *diag, uint32_t number)
{
    return diag_error(diag, ERR_DAMAGED,
                      "The database is damaged: page %" PRIu32 " of %s/%s is missing, blank or overwritten.",
                      number, file->directory->path, name_of(file).text);
}

/* These two give 0 or an errno value. */
static int read_or_zero(int fd, uint32_t first, uint32_t count, char *pages)
{
    size_t size = (size_t)count * PAGE_BYTES;
    size_t done;
    int error = file_read(fd, pages, size, (off_t)first * PAGE_BYTES, &done);
    memset(pages + done, 0, size - done);
    return error;
}

static int read_through_delta(const struct tree_file *file, uint32_t number, char *page)
{
    int error = read_or_zero(file->delta_fd, number, 1, page);
    return error == 0 && page_is_blank(page) ? read_or_zero(file->fd, number, 1, page) : error;
}

int tree_file_read(const struct tree_file *file, struct diag *diag, uint32_t first, uint32_t count,
                   char *pages)
{
    int error = file->delta_fd < 0 ? read_or_zero(file->fd, first, count, pages) : 0;
    for (uint32_t i = 0; file->delta_fd >= 0 && i < count && error == 0; i++)
        error = read_through_delta(file, first + i, pages + (size_t)i * PAGE_BYTES);
    return error == 0 ? STATUS_OK : directory_error(file->directory, diag, error, "read", name_of(file).text);
}

/* Leaves *fd at -1 if there is no such file. */
static int open_if_there(const struct tree_file *file, struct diag *diag, struct file_name name, int *fd)
{
    *fd = descriptor_open(file->directory->fd, name.text, O_RDONLY);
    return *fd >= 0 || errno == ENOENT ? STATUS_OK
                                       : directory_error(file->directory, diag, errno, "open", name.text);
}

/* A pending file only goes once tree.N has all that it had, so they are tried in this order. */
static int open_files(struct tree_file *file, struct diag *diag, uint64_t generation)
{
    if (generation != NO_PENDING) {
        TRY(open_if_there(file, diag,
                          pending_name((struct pending_file){ file->tree, generation, PENDING_NEW }),
                          &file->fd));
        if (file->fd >= 0)
            return STATUS_OK;
        if (directory_has(file->directory,
                          pending_name((struct pending_file){ file->tree, generation, PENDING_GONE }).text))
            return STATUS_END;
        TRY(open_if_there(file, diag,
                          pending_name((struct pending_file){ file->tree, generation, PENDING_DELTA }),
                          &file->delta_fd));
    }
    TRY(open_if_there(file, diag, name_of(file), &file->fd));
    return file->fd < 0 ? STATUS_END : STATUS_OK;
}

int tree_file_open(struct tree_file *file, struct diag *diag, uint64_t pending_generation)
{
    char meta[PAGE_BYTES];
    file->is_open = true;
    file->fd = -1;
    file->delta_fd = -1;
    TRY(open_files(file, diag, pending_generation));
    TRY(tree_file_read(file, diag, 0, 1, meta));
    if (!page_is_whole(meta, 0))
        return tree_file_bad_page(file, diag, 0);
    file->root = page_u32(meta, META_ROOT);
    file->sought_leaf = file->latest_leaf = 0;
    file->last_page = page_u32(meta, META_LAST_PAGE);

    TRY_ALLOC(file->pages = calloc(file->last_page / CHUNK_PAGES + 1, sizeof(struct cached_page *)));
    return STATUS_OK;
}

static size_t chunk_length(const struct tree_file *file)
{
    return file->last_page < CHUNK_PAGES ? file->last_page + 1 : CHUNK_PAGES;
}

void tree_file_close(struct tree_file *file)
{
    if (!file->is_open)
        return;
    for (size_t i = 0; file->pages != NULL && i <= file->last_page / CHUNK_PAGES; i++) {
        for (size_t j = 0; file->pages[i] != NULL && j < chunk_length(file); j++) {
            if (file->pages[i][j].bytes != NULL)
                evict(file->cache, &file->pages[i][j]);
        }
        free(file->pages[i]);
    }
    free(file->pages);
    file_close(&file->fd);
    file_close(&file->delta_fd);
    *file = (struct tree_file){ .directory = file->directory, .cache = file->cache, .tree = file->tree };
}

static int load(struct tree_file *file, struct diag *diag, uint32_t number, struct cached_page *page)
{
    TRY(allocate_page(file->cache, &page->bytes));
    admit(file->cache, page);
    int status = tree_file_read(file, diag, number, 1, page->bytes);
    if (status == STATUS_OK && !page_is_whole(page->bytes, number))
        status = tree_file_bad_page(file, diag, number);
    if (status != STATUS_OK)
        evict(file->cache, page);
    return status;
}

int tree_file_page(struct tree_file *file, struct diag *diag, uint32_t number, const char **page)
{
    if (number > file->last_page)
        return tree_file_bad_page(file, diag, number);
    struct cached_page **chunk = &file->pages[number / CHUNK_PAGES];
    if (*chunk == NULL)
        TRY_ALLOC(*chunk = calloc(chunk_length(file), sizeof **chunk));
    struct cached_page *cached = &(*chunk)[number % CHUNK_PAGES];
    if (cached->bytes == NULL)
        TRY(load(file, diag, number, cached));
    else
        cached->was_used = true;
    *page = cached->bytes;
    return STATUS_OK;
}
