/* INSERT INTO STREAM, by which a restore refills a change log. */
#ifndef EXEC_CHANGE_LOG_INSERT_H
#define EXEC_CHANGE_LOG_INSERT_H

struct op;

/* Adds the row in the change's new slots, which are laid out as a feed's are. */
int log_insert_row(struct op *op);

#endif
