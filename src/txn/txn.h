/* A connection's transaction. One is always ready; it begins to hold something with its first lock or write.
 *
 * Work is done in numbered steps: one for each statement and each fetch. Undoing goes back to a step. */
#ifndef TXN_TXN_H
#define TXN_TXN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/budget.h"
#include "base/bytes.h"

struct backend;
struct budget;
struct diag;
struct locker;
struct mvcc;
struct rollback_images;
struct streams;
struct txn_settings;
struct txn;

/* *txn is NULL on failure. All that is passed must outlive it. */
int txn_open(const char *directory, const struct txn_settings *settings, struct diag *diag,
             struct budget *budget, struct txn **txn);

/* Rolls back. Snapshots, scans, consumers and subscribers must have been freed. */
int txn_close(struct txn *txn);

/* Its parts, for the calls that the subfolders offer. */
struct backend *txn_backend(struct txn *txn);
struct locker *txn_locker(struct txn *txn);
struct mvcc *txn_mvcc(struct txn *txn);
struct rollback_images *txn_images(struct txn *txn);
struct streams *txn_streams(struct txn *txn);

const char *txn_directory(const struct txn *txn);

/* Whether it was opened before a fork, by the parent. Then it can only be closed. */
bool txn_is_inherited(const struct txn *txn);

/* These mark an API call, for txn_check_cancel and for those who watch. */
void txn_begin_call(struct txn *txn);
void txn_end_call(struct txn *txn, bool goes_on_waiting); /* on its descriptor */

void txn_begin_step(struct txn *txn);
uint64_t txn_step(const struct txn *txn);

/* On failure the transaction has been rolled back, unless the error is ERR_OUTCOME_UNKNOWN. */
int txn_commit(struct txn *txn);

/* The same, but if it succeeds the locks of this set of cursors pass to the next transaction. */
int txn_commit_under_cursors(struct txn *txn, uint64_t cursors);

/* ROLLBACK_REASON, for what is undone before the next step begins. With none, it is the message of the error
 * that is in the diagnostics. */
void txn_set_reason(struct txn *txn, struct slice reason);
bool txn_has_reason(const struct txn *txn);

/* Always ends the transaction. If the store cannot be reached, others release its rows as soon as it can. */
void txn_rollback(struct txn *txn);

/* Undoes this step and all later ones, and gives up the locks that they took. If that fails, the whole
 * transaction is rolled back. */
int txn_undo(struct txn *txn, uint64_t step);

/* As txn_undo, for a step that has only just tried to take one row: SET ON ROLLBACK does not count it, and it
 * ends nobody's stall. */
int txn_put_back(struct txn *txn, uint64_t step);

/* A number that rises whenever the transaction ends or undoes a step, and so may have lost locks. */
uint64_t txn_lock_epoch(const struct txn *txn);

/* As mx_last_syskey. */
int64_t txn_last_syskey(const struct txn *txn);

/* ---- Waiting for a stream ----
 *
 *     count = txn_wake_count(txn);  look for a row;  if there is none, txn_sleep(txn, count, deadline)
 *
 * When the caller stops looking without having got a row, it calls txn_stop_waiting. */

uint32_t txn_wake_count(const struct txn *txn);

/* May return early. `until` is on the steady clock. */
int txn_sleep(struct txn *txn, uint32_t wake_count, int64_t until);
bool txn_is_blocked(const struct txn *txn); /* whether that would be for a lock */
void txn_stop_waiting(struct txn *txn);

/* What a sleeper does at each tick: clears up after the dead, and takes any turn of the merge that is due. */
int txn_look_after(struct txn *txn);

/* Instead of sleeping, a connection can stay listed as waiting and put its descriptor to rest until the wake
 * time, which is that of the look just made. Whatever ends the listing counts as a wake-up. */
int txn_poll_open(struct txn *txn, int *descriptor);
int64_t txn_take_wake_time(struct txn *txn);
void txn_poll_rest(struct txn *txn, uint32_t wake_count, int64_t until);
void txn_poll_ring(struct txn *txn);
void txn_poll_mute(struct txn *txn); /* until txn_poll_ring, whatever wakes the connection */

/* From any thread. */
bool txn_is_asleep(const struct txn *txn);

/* ---- Cancelling: see mx_cancel ---- */

void txn_cancel(struct txn *txn);
void txn_withdraw_cancel(struct txn *txn);
int txn_check_cancel(struct txn *txn);

/* As mx_defer_signal. */
bool txn_defer_signal(struct txn *txn, int number);

/* ---- Replicas ---- */

/* As mx_replica_lead. */
int txn_lead(struct txn *txn, int signal);

#endif
