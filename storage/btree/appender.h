/* Adding entries at the end of a tree by filling its pages. */
#ifndef STORAGE_BTREE_APPENDER_H
#define STORAGE_BTREE_APPENDER_H

#include "storage/btree/page_writer.h"

enum {
    MOST_LEVELS = 20
};

struct appender {
    struct page_writer *pages;
    int height;
    char last_pages[MOST_LEVELS][PAGE_BYTES]; /* the leaf first */
};

int appender_start(struct appender *appender, struct page_writer *pages);
int appender_finish(struct appender *appender);

/* STATUS_END if the entry is long, or does not come last. Nothing has then been done. */
int appender_add(struct appender *appender, struct slice key, struct slice value);

#endif
