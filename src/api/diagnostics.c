/* The public calls that read a connection's diagnostics, and the table of errors. */
#include "session/session.h"

int mx_condition_count(const mx_conn *conn)
{
    return conn == NULL ? 0 : conn->diag.count + failed_rows_count(&conn->failed_rows, &conn->diag);
}

static const char *known(const char *name)
{
    return name[0] == '\0' ? NULL : name;
}

static void show_subject(const struct subject *subject, mx_condition *view)
{
    view->catalog = known(subject->catalog);
    view->schema = known(subject->schema);
    view->table = known(subject->table);
    view->column = known(subject->column);
    view->constraint = known(subject->constraint);
}

const mx_condition *mx_condition_at(const mx_conn *conn, int index)
{
    if (index < 0 || index >= mx_condition_count(conn))
        return NULL;
    if (index >= conn->diag.count)
        return &conn->failed_rows.conditions[index - conn->diag.count];
    const struct condition *condition = &conn->diag.conditions[index];
    conn->views[index] = (mx_condition){ .code = condition->code,
                                         .sqlstate = condition->sqlstate,
                                         .message = condition->message,
                                         .offset = condition->span.offset,
                                         .length = condition->span.length,
                                         .row = condition->code < 0 ? conn->diag.row : -1 };
    if (condition->code < 0 && conn->diag.has_subject)
        show_subject(&conn->diag.subject, &conn->views[index]);
    return &conn->views[index];
}

/* mx_open leaves no connection only when memory has run out. */
const char *mx_sqlstate(const mx_conn *conn)
{
    if (conn == NULL)
        return error_find(ERR_NO_MEMORY)->sqlstate;
    if (conn->diag.count > 0)
        return conn->diag.conditions[0].sqlstate;
    return conn->last_status == MX_NO_DATA ? "02000" : "00000";
}

const char *mx_error_message(const mx_conn *conn)
{
    if (conn == NULL)
        return error_find(ERR_NO_MEMORY)->summary;
    return conn->diag.count > 0 ? conn->diag.conditions[0].message : "";
}

const char *mx_error_summary(int number, char error_state[6], char warning_state[6])
{
    const struct error_info *error = error_find(number < 0 && number > INT32_MIN ? -number : number);
    if (error == NULL)
        return NULL;
    if (error_state != NULL)
        memcpy(error_state, error->sqlstate, 6);
    if (warning_state != NULL)
        error_warning_state(error, warning_state);
    return error->summary;
}
