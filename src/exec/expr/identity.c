/* Giving out the next value of an identity column. The transaction layer counts the values given out; the
 * column's definition says what the nth one is. */
#include "exec/expr/identity.h"

#include "catalog/name.h"
#include "txn/write.h"

int identity_next(struct run *run, const struct table *table, int column, struct value *value)
{
    const struct identity *identity = table->columns[column].identity;
    uint64_t ordinal;
    TRY(write_next_identity(run->txn, &table->layout, &ordinal));
    int64_t next;
    if (identity_value(identity, ordinal, &next)) {
        *value = value_exact(next);
        return STATUS_OK;
    }
    int status = diag_error(run->diag, ERR_IDENTITY_EXHAUSTED,
                            "The identity column %s of %s has reached its limit, %lld.",
                            name_quote_part(table->columns[column].name).text, table->layout.name,
                            (long long)identity_limit(identity));
    return diag_about(run->diag, status, &table->name, table->columns[column].name, NULL);
}
