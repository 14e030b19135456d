/* Collecting the errors of a translation. */
#include "esql/c_source/unit.h"

const char *const outcome_names[OUTCOME_COUNT] = { "SQLCODE", "SQLSTATE" };

static int move_conditions(struct unit *unit)
{
    for (int i = 0; i < unit->diag.count && !unit->has_given_up; i++)
        TRY(source_describe(&unit->source, &unit->diag.conditions[i], &unit->messages));
    diag_clear(&unit->diag);
    return STATUS_OK;
}

int unit_report(struct unit *unit, int status)
{
    if (status == STATUS_NO_MEMORY)
        return status;
    if (status == STATUS_OK || ++unit->error_count < UNIT_MOST_ERRORS)
        return move_conditions(unit);
    diag_append(&unit->diag, "That makes %d errors, so the rest of the file is not read.", UNIT_MOST_ERRORS);
    return unit_give_up(unit);
}

int unit_give_up(struct unit *unit)
{
    TRY(move_conditions(unit));
    unit->error_count++;
    unit->has_given_up = true;
    return STATUS_OK;
}

int unit_refuse(struct unit *unit, struct span span, const char *feature, const char *advice)
{
    int status = diag_error_at(&unit->diag, ERR_UNSUPPORTED, span, "%s is not supported.", feature);
    if (advice != NULL)
        diag_append(&unit->diag, "%s", advice);
    return status;
}

void unit_place_conditions(struct unit *unit, struct span span)
{
    for (int i = 0; i < unit->diag.count; i++)
        unit->diag.conditions[i].span = span;
}
