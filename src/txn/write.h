/* Changing rows. Writes go to the transaction's write set, with the index entries that follow from them, and
 * reach the store at commit. Types and NOT NULL are the caller's to check; unique keys are checked here.
 *
 * The caller holds TABLE_WRITE on the table. To change or delete a row it also holds that row's lock and
 * passes the row as last committed or written, unless it has the table to itself (txn/schema.h). */
#ifndef TXN_WRITE_H
#define TXN_WRITE_H

#include <stdbool.h>
#include <stdint.h>

struct layout;
struct record;
struct value;
struct txn;

/* `values` has a value for each column and room for one more, where SYSKEY is put. Waits for other
 * transactions that add or remove the same unique key. ERR_DUPLICATE_KEY if the key is taken. */
int write_insert(struct txn *txn, const struct layout *layout, struct value *values);

struct key_check {
    int first;       /* the key to try first */
    bool skips_held; /* a committed row that another holds takes its key, with no wait to see whether it stays
                      */
};

/* The same, but a key that is taken is no error: *taken is its number, else -1. */
int write_try_insert(struct txn *txn, const struct layout *layout, struct value *values,
                     struct key_check check, int *taken);
int write_report_duplicate(struct txn *txn, const struct layout *layout, const struct value *values, int key);

/* `values` is as for write_insert. A unique key may collide with a row that the same statement has yet to
 * move, so a collision is only an error if it is still there at write_finish. */
int write_update(struct txn *txn, const struct layout *layout, const struct record *old,
                 struct value *values);
int write_finish(struct txn *txn, const struct layout *layout);

int write_delete(struct txn *txn, const struct layout *layout, const struct record *old);

/* For a restore: no SYSKEY or commit number up to these will be assigned. An insert keeps a SYSKEY that it is
 * given, rather than NULL, and that must be one of these. */
int write_reserve_numbers(struct txn *txn, int64_t syskeys, uint64_t commits);

/* No row has had a SYSKEY above this. */
int write_last_syskey(struct txn *txn, int64_t *last);

/* What write_next_identity would give. Needs no lock. */
int write_identities_used(struct txn *txn, const struct layout *layout, uint64_t *count);

/* Counts the values that the table's identity column has handed out: gives 0, 1, 2... Never undone. */
int write_next_identity(struct txn *txn, const struct layout *layout, uint64_t *ordinal);

#endif
