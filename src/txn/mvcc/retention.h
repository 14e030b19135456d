/* Telling the merge which versions, moves and change log entries somebody may still read. It drops the
 * rest. */
#ifndef TXN_MVCC_RETENTION_H
#define TXN_MVCC_RETENTION_H

struct buffer;
struct store;

/* As `list_kept` of struct store_options. */
int retention_list_kept(struct store *store, struct buffer *ranges);

#endif
