/* Staging turns a change to a row into write-set entries for its table and its indexes. It takes no lock,
 * checks no key, and needs no latch. */
#ifndef TXN_WRITESET_STAGE_H
#define TXN_WRITESET_STAGE_H

#include "base/buffer.h"
#include "txn/writeset/write_set.h"

struct backend;
struct layout;
struct record;
struct value;

/* Set `backend`, and zero the rest. */
struct stage {
    struct backend *backend;
    struct write_set *writes; /* NULL until it is needed */
    uint64_t writer;          /* put in the rows that are written */
    bool keeps_writer;        /* through the steps of triggers, to the end of the call */

    uint64_t syskeys_used;    /* provisional ones; they do not repeat, since a held cursor may remember one */
    uint64_t earlier_syskeys; /* used by earlier transactions */
    int64_t last_syskey;      /* the greatest that the last commit assigned */
    uint64_t first_new_id;    /* the objects from this one on are the transaction's own creations; or 0 */

    struct buffer table_key;
    struct buffer old_key;
    struct buffer new_key;
    struct buffer value;
    struct value *old_values;
    int old_value_capacity;
};

static inline bool stage_is_empty(const struct stage *stage)
{
    return stage->writes == NULL || stage->writes->last_step == 0;
}

/* Snapshots that see the present write set keep it. stage_void empties it for them too. */
void stage_start_afresh(struct stage *stage);
void stage_void(struct stage *stage);
void stage_free(struct stage *stage);

/* Decodes a record into stage->old_values. */
int stage_read_old(struct stage *stage, const struct layout *layout, const struct record *old);

/* `values` has the columns and then SYSKEY. An update keeps the table key. */
int stage_insert(struct stage *stage, uint64_t step, const struct layout *layout, const struct value *values);
int stage_update(struct stage *stage, uint64_t step, const struct layout *layout, const struct record *old,
                 const struct value *values);
int stage_delete(struct stage *stage, uint64_t step, const struct layout *layout, const struct record *old);

/* ERR_LIMIT if the row, or its entry in an index, is too large to be written. */
int stage_check_size(struct stage *stage, const struct layout *layout, const struct value *values);

/* For DDL: an entry of one index alone, and a row alone that is not published. */
int stage_index_entry(struct stage *stage, uint64_t step, const struct layout *layout, int key,
                      const struct value *values, struct slice table_key);
int stage_rewrite(struct stage *stage, uint64_t step, const struct layout *layout, struct slice key,
                  const struct value *values);

/* An entry for the table's WRITE_TREE_OF_MOVES. */
int stage_move_entry(struct stage *stage, const struct layout *layout, const struct write_entry *entry);

/* For subscriptions: an entry for TREE_SYSTEM, and a restored one for a log: its commit (8), and its stored
 * value. */
int stage_system_entry(struct stage *stage, const struct write_entry *entry);
int stage_log_entry(struct stage *stage, const struct layout *layout, enum log_kind kind, struct slice value);

#endif
