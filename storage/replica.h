/* A replica is a database that a server keeps like others. One process, its host, writes it: either as the
 * leader, whose records go out through the outbox, or as a follower, whose records come in through the inbox.
 * Other processes are guests, which only read.
 *
 * A leader's commit is in its log and its memtable before a majority has it, and may yet be lost. So nothing
 * after the confirmed commit is acknowledged, shown or checkpointed, and recovery stops there, or
 * after a power cut at an earlier mark. A deposed leader is rid of the rest by being opened again. */
#ifndef STORAGE_REPLICA_H
#define STORAGE_REPLICA_H

#include "mxengine.h"
#include "storage/store.h"

/* Whether the connection's database is no replica, or is a leader that its process hosts. */
bool store_may_write(const struct store *store);

/* ERR_NOT_LEADER or ERR_DEPOSED unless it may. */
int store_require_leader(struct store *store);

/* ERR_NOT_LEADER for a guest. */
int store_require_host(struct store *store);

/* Under the latch. It has none unless its host is running. */
int replica_nodes(const struct store *store, const mx_node **nodes);

/* ---- For the host, as the calls of mxengine.h ---- */

int replica_save(struct store *store);
int replica_show(struct store *store, const mx_node *nodes, int count);
int replica_read(struct store *store, mx_piece *piece);
void replica_confirm(struct store *store, uint64_t commit, int64_t lease_until);
void replica_depose(struct store *store);
uint64_t replica_confirmed(const struct store *store);

/* Between these two, only this connection may write. */
int replica_begin_leading(struct store *store, int signal);
int replica_finish_leading(struct store *store);

/* inbox.c: takes a piece, and then gives each record of it that is to be written, until STATUS_END. */
int inbox_put(struct store *store, struct slice piece);
int inbox_next(struct store *store, struct record_header **record);

/* ---- For storage itself ---- */

/* ERR_DEPOSED if it never will be. The second also waits for a leader's lease, and can be cancelled. */
int replica_await_confirmed(struct store *store, uint64_t commit);
int replica_await_visible(struct store *store, uint64_t commit);

/* Writes a commit that changes nothing, and so records the counters. */
int replica_write_marker(struct store *store);

/* replica_open.c, with the directory locked: before the host attaches the region, and after its recovery. */
int replica_claim(struct store *store);
int replica_take_over(struct store *store);

#endif
