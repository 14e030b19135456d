/* How long a table's oldest row has been waiting: the time since the earliest commit that wrote a row
 * which nobody holds. */
#ifndef TXN_MONITOR_OLDEST_ROW_H
#define TXN_MONITOR_OLDEST_ROW_H

#include <stdint.h>

struct locker;

/* In microseconds; -1 if there is no such row, or its time is not known. It reads the table through, unless
 * the row that it found last time is still there and free. */
int oldest_row_age(struct locker *locker, uint64_t table, int64_t *age);

#endif
