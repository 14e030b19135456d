/* What the dequeue and channel operators both do between one row and the next. */
#ifndef EXEC_QUEUE_STREAM_H
#define EXEC_QUEUE_STREAM_H

#include "exec/run/run.h"

/* ERR_TABLE_LOST if DDL has taken away a table, a column or an index that the plan uses. Costs nothing when
 * the catalog has not changed. */
int stream_check_catalog(struct run *run);

/* Before looking for the next row: STATUS_WAIT if the fetch has used up its time on rows that gave no result.
 * Likewise if it may not sleep, and the lock that sent the last row back is still held. Putting a row back
 * wakes the connection, so an event loop that took it again each time would never rest. */
int stream_check_limits(struct run *run, struct stall *stall);

/* Takes a new snapshot of the other tables, and reads the clock again, for one stream row. */
int stream_refresh(struct run *run);

#endif
