/* A table that several transactions of one process change, beside a reference of what each should see in it.
 * Each call here does its work in both. No transaction ever waits: a lock in the way gives STATUS_LATE. */
#ifndef TESTS_UNIT_MODEL_TABLE_H
#define TESTS_UNIT_MODEL_TABLE_H

#include "base/budget.h"
#include "base/diag.h"
#include "txn/shm/settings.h"
#include "txn/table/layout.h"

enum {
    MODEL_TXNS = 4,
    MODEL_GROUPS = 8,
    MODEL_TIMES = 40, /* a row comes due less than this after the table's `now` */
};

enum model_key {
    BY_TABLE_KEY, /* the id, or SYSKEY */
    BY_GROUP,
    BY_GROUP_AND_DUE,
    BY_DUE,
    MODEL_KEYS
};

struct model_row {
    int version; /* differs for every write; 0 if there is no such row */
    int id;
    int group;
    int64_t due;
    int64_t key;
    int commit; /* 0 until it is committed */
    int writer; /* the consumer that must not take it again, or 0 */
};

/* One lock or write, and what undoing it restores. */
struct model_change {
    uint64_t step;
    bool was_held;
    bool is_write;
    struct model_row before;
    struct model_row after;
};

struct model_txn {
    struct txn *txn;
    struct txn_settings settings;
    struct diag diag;
    struct budget budget;
    struct buffer changes;
};

/* All that is known of one id. */
struct model_slot {
    struct model_row committed;
    struct model_txn *holder;
    struct model_row latest; /* as the holder has left it */
};

struct model_table {
    struct layout layout;
    struct layout_key keys[MODEL_KEYS];
    int id_count;
    struct model_slot *slots;
    int64_t now;
    int last_version;
    int last_commit;
    int64_t last_syskey;
};

/* All transactions are on the same database. */
void model_open(struct model_txn *txn);
void model_close(struct model_txn *txn);

/* A new table, in which each id has a committed row by this chance. */
void model_create_table(struct model_txn *txn, struct model_table *table, int id_count, bool has_syskey,
                        int percent);
void model_free_table(struct model_table *table);

/* ---- Changes ---- */

/* The row as last committed, or as this transaction has left it. */
const struct model_row *model_latest(const struct model_txn *txn, const struct model_table *table, int id);
bool model_is_held_by_other(const struct model_txn *txn, const struct model_table *table, int id);

/* In a new step, inserts, updates, deletes or merely locks the rows of `count` adjacent ids, less those that
 * others hold. */
void model_change_rows(struct model_txn *txn, struct model_table *table, int count);

/* These write a row that the transaction has just locked. */
void model_update(struct model_txn *txn, struct model_table *table, const struct record *record, int id,
                  int writer);
void model_delete(struct model_txn *txn, struct model_table *table, const struct record *record, int id);

void model_commit(struct model_txn *txn, struct model_table *table);
void model_rollback(struct model_txn *txn, struct model_table *table);
void model_undo_some_steps(struct model_txn *txn, struct model_table *table);

/* The transaction's changes that have not been undone, oldest first. */
const struct model_change *model_changes(const struct model_txn *txn, int *count);

/* ---- Rows and keys ---- */

/* All but `commit` and `writer`. */
struct model_row model_decode(const struct model_table *table, const struct record *record);

/* The first column of a key, which is what ranges bound. */
int64_t model_first_part(const struct model_row *row, enum model_key key);

/* Encodes a value of that column. */
struct slice model_encode(struct buffer *out, const struct model_table *table, enum model_key key,
                          int64_t value);

/* A value of that column, within those that rows have or just outside. */
int64_t model_draw_bound(const struct model_table *table, enum model_key key);

/* The order of a key's entries, if its first `reversed_parts` parts descend. An index ends in the table key.
 */
int model_compare(const struct model_row *a, const struct model_row *b, enum model_key key,
                  int reversed_parts);

#endif
