/* Keeping the error of each row that a NOT ATOMIC insert leaves out. */
#include "session/failed_rows.h"

#include <string.h>

#include "base/diag.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/status.h"

void failed_rows_clear(struct failed_rows *failed)
{
    arena_free(&failed->arena);
    *failed = (struct failed_rows){ 0 };
}

bool failed_rows_admit(const struct diag *diag)
{
    const struct condition *error = &diag->conditions[0];
    if (!diag_failed(diag))
        return false;
    return strncmp(error->sqlstate, "22", 2) == 0 || strncmp(error->sqlstate, "23", 2) == 0 ||
           strncmp(error->sqlstate, "44", 2) == 0 || error->code == -ERR_SIGNAL ||
           error->code == -ERR_PARAM_TYPE;
}

static int keep(struct failed_rows *failed, const char *text, const char **copy)
{
    if (text[0] != '\0')
        TRY_ALLOC(*copy = arena_strdup(&failed->arena, text));
    return STATUS_OK;
}

static int keep_subject(struct failed_rows *failed, const struct subject *subject, mx_condition *condition)
{
    TRY(keep(failed, subject->catalog, &condition->catalog));
    TRY(keep(failed, subject->schema, &condition->schema));
    TRY(keep(failed, subject->table, &condition->table));
    TRY(keep(failed, subject->column, &condition->column));
    return keep(failed, subject->constraint, &condition->constraint);
}

int failed_rows_add(struct failed_rows *failed, struct diag *diag, int row)
{
    const struct condition *error = &diag->conditions[0];
    mx_condition condition = { .code = error->code,
                               .message = "",
                               .offset = error->span.offset,
                               .length = error->span.length,
                               .row = row };
    TRY(keep(failed, error->sqlstate, &condition.sqlstate));
    TRY(keep(failed, error->message, &condition.message));
    if (diag->has_subject)
        TRY(keep_subject(failed, &diag->subject, &condition));
    diag_forget_error(diag);
    if (failed->count == LIMIT_FAILED_ROWS)
        return diag_error(diag, ERR_TOO_MANY_FAILURES,
                          "More than %d rows of the rowset failed, so none is inserted.", LIMIT_FAILED_ROWS);
    mx_condition *all =
        arena_grow(&failed->arena, failed->conditions, (size_t)failed->count, sizeof condition);
    TRY_ALLOC(all);
    failed->conditions = all;
    all[failed->count++] = condition;
    return STATUS_OK;
}

int failed_rows_conclude(const struct failed_rows *failed, struct diag *diag, int row_count)
{
    if (failed->count == 0)
        return STATUS_OK;
    diag_clear(diag);
    if (failed->count == row_count)
        return diag_error(diag, ERR_ALL_ROWS_FAILED,
                          "Every row of the rowset failed. A condition follows for each.");
    diag_warning(diag, ERR_SOME_ROWS_FAILED,
                 "%d of the rowset's %d rows failed, and are left out. A condition follows for each.",
                 failed->count, row_count);
    return STATUS_OK;
}

int failed_rows_count(const struct failed_rows *failed, const struct diag *diag)
{
    int code = diag->count == 0 ? 0 : diag->conditions[0].code;
    return code == ERR_SOME_ROWS_FAILED || code == -ERR_ALL_ROWS_FAILED || code == -ERR_TOO_MANY_FAILURES
               ? failed->count
               : 0;
}
