/* The files of a tree, and reading their pages.
 *
 * A tree is a Berkeley DB B-tree in tree.N; one that has never had an entry has no file. The merge of
 * generation G overwrites no page of it, but leaves a pending file, which counts once the checkpoint is on
 * disk:
 *
 *     delta.N.G    the pages that changed, each at its own offset, and holes for the rest
 *     new.N.G      the whole tree
 *     gone.N.G     empty: the tree has no file any more
 *
 * Pages past the tree's last are written in place, since nothing refers to them before then. So a torn write
 * can always be done again. */
#ifndef STORAGE_BTREE_TREE_FILE_H
#define STORAGE_BTREE_TREE_FILE_H

#include "storage/btree/page.h"
#include "storage/os/directory.h"

enum pending_kind {
    PENDING_DELTA,
    PENDING_NEW,
    PENDING_GONE,
    PENDING_KIND_COUNT
};

struct pending_file {
    uint64_t tree;
    uint64_t generation;
    enum pending_kind kind;
};

struct file_name pending_name(struct pending_file pending);

/* False if it is not the name of one. */
bool pending_parse(const char *name, struct pending_file *pending);

struct cached_page;

/* The pages that a process has read, of all its trees. A zeroed one is empty. */
struct page_cache {
    struct cached_page *hand; /* of the clock that goes round them */
    size_t count;
    uint64_t evictions;
    struct buffer spare; /* pages;  giving many back to malloc would take too long under the latch */
};

/* Evicts pages until no more than this many are left. No page is evicted in any other way while its file is
 * open. */
void page_cache_trim(struct page_cache *cache, size_t most);

/* Once its files have been closed. */
void page_cache_free(struct page_cache *cache);

#define NO_PENDING UINT64_MAX

/* Set the first three, and zero the rest. */
struct tree_file {
    const struct directory *directory;
    struct page_cache *cache;
    uint64_t tree;

    bool is_open;
    int fd;
    int delta_fd;
    uint32_t root;
    uint32_t last_page;
    uint32_t sought_leaf; /* where the last two searches both ended, or 0 */
    uint32_t latest_leaf;

    struct cached_page **pages; /* in two levels, by number */
};

/* Opens the tree with its pending file of that generation, if it has one. STATUS_END if it has no file. Close
 * it whatever the outcome. */
int tree_file_open(struct tree_file *file, struct diag *diag, uint64_t pending_generation);
void tree_file_close(struct tree_file *file);

/* A page whose checksum and number are right. */
int tree_file_page(struct tree_file *file, struct diag *diag, uint32_t number, const char **page);

/* Reads pages past the cache, and checks none. What the file lacks is read as zeros. */
int tree_file_read(const struct tree_file *file, struct diag *diag, uint32_t first, uint32_t count,
                   char *pages);

int tree_file_bad_page(const struct tree_file *file, struct diag *diag, uint32_t number);

#endif
