/* Giving out the next value of an identity column or a sequence. The transaction layer counts the values
 * given out; the column's definition says what the nth one is. */
#include "exec/expr/identity.h"

#include <inttypes.h>

#include "catalog/definition.h"
#include "catalog/name.h"
#include "exec/expr/eval.h"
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

static int use_counter(struct run *run, const struct expr *expr, const struct sequence_counter *counter,
                       const struct value *args, int64_t *number)
{
    const struct object_name *name = &expr->sequence.definition->name;
    if (expr->sequence.action == SEQUENCE_CURRENT) {
        if (sequence_current(run->txn, counter->id, number))
            return STATUS_OK;
        return diag_error(run->diag, ERR_NO_CURRENT_VALUE,
                          "This connection has taken no value of the sequence %s. Call NEXTVAL first.",
                          name_quote(name).text);
    }
    if (expr->sequence.action == SEQUENCE_SET) {
        *number = (int64_t)args[0].exact;
        if (*number >= counter->minimum && *number <= counter->maximum)
            return sequence_set(run->txn, counter, *number, args[1].exact != 0);
        return diag_error(run->diag, ERR_OVERFLOW,
                          "%" PRId64 " is outside the sequence %s, which goes from %" PRId64 " to %" PRId64
                          ".",
                          *number, name_quote(name).text, counter->minimum, counter->maximum);
    }
    int status = sequence_next(run->txn, counter, true, number);
    if (status != STATUS_END)
        return status;
    return diag_error(run->diag, ERR_SEQUENCE_EXHAUSTED,
                      "The sequence %s has reached its limit, %" PRId64
                      ". ALTER SEQUENCE can move that, or RESTART it.",
                      name_quote(name).text, counter->increment > 0 ? counter->maximum : counter->minimum);
}

/* A cursor can outlive an ALTER SEQUENCE, and must then not go on with the old counter. */
int sequence_evaluate(struct run *run, struct arena *arena, const struct expr *expr, struct value *value)
{
    struct value args[] = { value_exact(0), value_exact(1) };
    for (int i = 0; i < expr->arg_count; i++)
        TRY(eval(run, arena, expr->args[i], &args[i]));
    *value = value_null();
    if (values_have_null(args, COUNT_OF(args)))
        return STATUS_OK;
    int64_t number = 0;
    int status = STATUS_AGAIN;
    while (status == STATUS_AGAIN) {
        TRY(catalog_refresh(run->txn, run->diag, run->latest_catalog));
        const struct definition *sequence =
            catalog_by_id(*run->latest_catalog, expr->sequence.definition->id);
        if (sequence == NULL)
            return diag_error(run->diag, ERR_TABLE_LOST,
                              "The sequence %s was dropped while the statement ran.",
                              name_quote(&expr->sequence.definition->name).text);
        struct sequence_counter counter = catalog_sequence(*run->latest_catalog, sequence);
        status = use_counter(run, expr, &counter, args, &number);
    }
    *value = value_exact(number);
    return status < 0 ? diag_locate(run->diag, status, expr->span) : status;
}
