/* Writing a tree's pages directly, for the changes that come in long runs and are ten times as quick that way
 * as through Berkeley DB. It takes over a file that Berkeley DB has closed, and leaves one that it can go on
 * with. */
#ifndef STORAGE_BTREE_PAGE_WRITER_H
#define STORAGE_BTREE_PAGE_WRITER_H

#include "storage/btree/page.h"
#include "storage/btree/tree_file.h"

struct page_writer {
    struct tree_file file;
    struct diag *diag;
    int pending_fd;
    int tree_fd; /* for pages from `kept_pages` on */
    uint32_t kept_pages;
    struct buffer out; /* pages with numbers in a row, not yet written */
    size_t unsynced;
    uint32_t first_freed; /* and the last, which is written once the one after it is known; or 0 */
    uint32_t last_freed;
    char meta[PAGE_BYTES];
};

/* `fd` is the pending file, and `kept_pages` the size of the tree without a delta. Close the writer whatever
 * the outcome. */
int page_writer_open(struct page_writer *writer, const struct directory *directory, struct diag *diag,
                     struct pending_file pending, int fd, uint32_t kept_pages);

/* Writes what it holds, if `status` is no error. Gives the outcome. */
int page_writer_close(struct page_writer *writer, int status);

/* Of a page that this writer has not written. */
int page_writer_read(struct page_writer *writer, uint32_t number, char page[PAGE_BYTES]);

/* Sets its checksum. */
int page_writer_write(struct page_writer *writer, char page[PAGE_BYTES]);

/* Pages that are freed together are used again in the same order, by a later writer. */
int page_writer_allocate(struct page_writer *writer, uint32_t *number);
int page_writer_free(struct page_writer *writer, uint32_t number);

#endif
