/* What drivers have in common. */
#include "tests/bench/queues/driver.h"

#include <stdio.h>

const char *driver_insert_sql(struct mode mode)
{
    static char sql[64 + 8 * ROWSET];
    size_t length = (size_t)snprintf(sql, sizeof sql, "INSERT INTO q (body) VALUES ($1)");
    for (int i = 2; i <= mode_batch(mode); i++)
        length += (size_t)snprintf(sql + length, sizeof sql - length, ", ($%d)", i);
    return sql;
}
