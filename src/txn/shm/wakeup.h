/* Putting a backend to sleep, and waking those that wait for a lock or on a stream. */
#ifndef TXN_SHM_WAKEUP_H
#define TXN_SHM_WAKEUP_H

#include <stdbool.h>

#include "base/clock.h"

struct backend;

struct table_state;

/* No sleep is longer than this. */
#define TICK (500 * MILLISECOND)

enum release {
    RELEASE_HELD,
    RELEASE_TRIED, /* only locks that the present fetch took, for a row that it puts back */
};

/* Outside the latch. May return early. `until` is on the steady clock. */
int backend_sleep(struct backend *backend, uint32_t wake_count, int64_t until);

/* When the next sleep is to end, at the latest. Asking clears `wake_at`. */
int64_t backend_take_wake_time(struct backend *backend);

/* ---- Under the latch ---- */

/* The holder has given up some locks. Those who still need another of its locks will say so again, except the
 * stalled, who ask again only after RELEASE_HELD, or two that hold each other up would never rest.
 *
 * Of those who want to change the same row only one is woken, and the rest then wait for it. If it does not
 * take the row, it must call this in its turn. */
void wake_lock_waiters(struct backend *backend, int holder, enum release release);

void wake_subscription_readers(struct backend *backend, const struct table_state *table, uint64_t id);

/* After DDL: has every stream on the table look at the catalog. */
void table_wake_streams(struct backend *backend, struct table_state *table);
void table_wake_watchers(struct backend *backend, const struct table_state *table);

/* The program's handler, which it must have. Not under the latch. */
void backend_run_wait_handler(struct backend *backend, bool sleeps);

#endif
