/* Carrying out a change on one row: making the new row, writing it, and telling the foreign keys. Top-level
 * and embedded statements both come through here. */
#ifndef EXEC_CHANGE_MODIFY_H
#define EXEC_CHANGE_MODIFY_H

#include "exec/change/altered.h"
#include "exec/run/operator.h"
#include "txn/lock/lock.h"

struct layout;
struct record;

struct modifier {
    struct op *op; /* its plan has the change, and its scratch arena holds the new values */
    struct buffer committed;
    struct altered_table altered;
};

void modifier_destroy(struct modifier *modifier);

/* Drops what a statement that failed had put off until its end. */
void modifier_forget(struct modifier *modifier);

/* Before the first row of a statement. */
int modifier_begin(struct modifier *modifier, const struct table *table);

/* Whether the column is in the table key or in a unique one. */
bool column_is_in_a_key(const struct layout *layout, int column);

/* The lock that an UPDATE, a DELETE or an upsert needs on its rows. */
enum row_mode change_row_mode(const struct change *change);

/* Decodes every column into the source's slots. */
int modifier_load_row(struct modifier *modifier, const struct record *record);

/* Exchanges the source's slots with the new ones, so that a condition can be tried on the new row. */
void modifier_swap_rows(struct modifier *modifier);

/* The operator whose slots and checks are those of the table as it is now, and a planned column's position
 * there. */
static inline struct op *modifier_writer(const struct modifier *modifier)
{
    return modifier->altered.op != NULL ? modifier->altered.op : modifier->op;
}

static inline int modifier_position(const struct modifier *modifier, int column)
{
    return modifier->altered.op != NULL ? modifier->altered.positions[column] : column;
}

/* Makes the new row from the loaded one, and checks it against the table's constraints. No trigger fires. */
int modifier_assign(struct modifier *modifier, const struct table *table, int count,
                    const struct assignment *assignments);

/* These take a row that is locked and loaded. The first two do what the change says, and the third is an
 * upsert's. */
int modifier_prepare_change(struct modifier *modifier, const struct table *table,
                            const struct record *record);
int modifier_write_change(struct modifier *modifier, const struct table *table, const struct record *record);
int modifier_update_row(struct modifier *modifier, const struct table *table, const struct record *record,
                        int count, const struct assignment *assignments);

/* Builds and checks an INSERT's row in the new slots; inserting does that and writes it. */
int modifier_make_row(struct modifier *modifier, const struct table *table);
int modifier_insert_row(struct modifier *modifier, const struct table *table);

/* For one who has written that row itself. */
int modifier_note_insert(struct modifier *modifier, const struct table *table);

/* The statement has changed all its rows: what was put off until then is checked and done. */
int modifier_finish(struct modifier *modifier, const struct table *table);

/* That of a PLAN_CHANGE's operator, through which a merge changes rows. */
struct modifier *change_modifier(struct op *change);

#endif
