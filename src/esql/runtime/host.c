/* From the description of a host variable to its SQL type and its place in memory. */
#include "esql/runtime/host.h"

#include <limits.h>

#include "ast/expr.h"
#include "grammar/parse.h"

enum {
    UNSIGNED_64_DIGITS = 20
};

static struct type integer_type(const struct mx_esql_variable *variable, bool is_unsigned)
{
    bool is_wide = variable->size == sizeof(int64_t);
    struct type type = type_of(is_wide                             ? TYPE_LARGEINT
                               : variable->size == sizeof(int32_t) ? TYPE_INTEGER
                                                                   : TYPE_SMALLINT);
    if (variable->precision > 0 || (is_wide && is_unsigned)) {
        type = type_of(TYPE_NUMERIC);
        type.precision = variable->precision > 0 ? variable->precision : UNSIGNED_64_DIGITS;
        type.scale = variable->scale;
    }
    type.is_unsigned = is_unsigned;
    return type;
}

static int datetime_type(struct esql_thread *thread, struct diag *diag, const char *sql_type,
                         struct type *type)
{
    struct thread_entry *entry;
    TRY(thread_enter(thread, &(struct entry_key){ ENTRY_TYPE, sql_type, "" }, &entry));
    if (entry->type.kind == TYPE_UNKNOWN) {
        const char *sql = arena_printf(&thread->scratch, "CAST(NULL AS %s)", sql_type);
        TRY_ALLOC(sql);
        struct ast_expr *cast;
        TRY(parse_expression(&thread->scratch, diag, slice_of_string(sql), &cast));
        entry->type = cast->cast;
    }
    *type = entry->type;
    return STATUS_OK;
}

static int describe(struct esql_thread *thread, struct diag *diag, struct host *host)
{
    const struct mx_esql_variable *variable = host->variable;
    if (variable->rows < 0 || variable->indicator_rows < 0)
        return diag_error(diag, ERR_LIMIT, "A ROWSET has more than %d rows.", MX_ESQL_MOST_ROWS);
    if (variable->size == 0 && host->form < MX_ESQL_ROW_INDEX)
        return diag_error(diag, ERR_MISUSE, "A host variable has a length of 0, and so no room for its NUL.");
    switch (host->form) {
    case MX_ESQL_SIGNED:
    case MX_ESQL_UNSIGNED:
        host->type = integer_type(variable, host->form == MX_ESQL_UNSIGNED);
        return STATUS_OK;
    case MX_ESQL_FLOAT:
        host->type = type_of(variable->size == sizeof(float) ? TYPE_REAL : TYPE_DOUBLE);
        return STATUS_OK;
    case MX_ESQL_DECIMAL:
        host->type = type_of(TYPE_DECIMAL);
        host->type.precision = variable->precision;
        host->type.scale = variable->scale;
        return STATUS_OK;
    case MX_ESQL_CHAR:
    case MX_ESQL_VARCHAR:
    case MX_ESQL_COUNTED:
        host->type = type_of(TYPE_VARCHAR);
        return STATUS_OK;
    case MX_ESQL_DATETIME:
        return datetime_type(thread, diag, variable->sql_type, &host->type);
    case MX_ESQL_ROW_INDEX:
    case MX_ESQL_CONSTANT:
        host->type = type_of(TYPE_INTEGER);
        return STATUS_OK;
    default:
        return diag_error(diag, ERR_UNSUPPORTED,
                          "This version of the library has no host variable of form %d.", variable->form);
    }
}

void hosts_limit_rows(struct hosts *hosts, int rows)
{
    if (rows > 0 && (hosts->rows == 0 || rows < hosts->rows))
        hosts->rows = rows;
}

int hosts_describe(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variables,
                   int count, struct hosts *hosts)
{
    *hosts = (struct hosts){ .count = count };
    if (count > 0)
        TRY_ALLOC(hosts->items = ARENA_ARRAY(&thread->scratch, struct host, count));
    for (int i = 0; i < count; i++) {
        int form = variables[i].form & ~MX_ESQL_ROLES;
        hosts->items[i] = (struct host){ &variables[i], form,
                                         .is_unterminated = form == MX_ESQL_CHAR && variables[i].size == 1 };
        TRY(describe(thread, diag, &hosts->items[i]));
        if ((variables[i].form & MX_ESQL_TABLE_COLUMN) != 0)
            continue;
        hosts_limit_rows(hosts, variables[i].rows);
        hosts_limit_rows(hosts, variables[i].indicator_rows);
    }
    return STATUS_OK;
}

char *host_element(const struct host *host, int row)
{
    const struct mx_esql_variable *variable = host->variable;
    return (char *)variable->address + (variable->rows > 0 ? (size_t)row * variable->size : 0);
}

short *host_indicator(const struct host *host, int row)
{
    const struct mx_esql_variable *variable = host->variable;
    return variable->indicator_rows > 0 ? variable->indicator + row : variable->indicator;
}

size_t host_capacity(const struct host *host)
{
    const struct mx_esql_variable *variable = host->variable;
    if (host->form == MX_ESQL_COUNTED)
        return variable->precision < SHRT_MAX ? (size_t)variable->precision
                                              : SHRT_MAX; /* as its len can say */
    return variable->size - !host->is_unterminated;
}
