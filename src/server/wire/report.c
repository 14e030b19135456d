/* The engine's own error number goes in the field for a routine's name, which drivers show. */
#include "server/wire/report.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where PostgreSQL has another state than the engine, or a more exact one. */
static const struct {
    int number;
    char sqlstate[6];
} states[] = {
    { 1002, "3D000" },  { 1003, "3F000" },  { 1004, "42P01" },  { 1005, "42704" },  { 1006, "42704" },
    { 1009, "42703" },  { 1022, "42P06" },  { 1025, "2BP01" },  { 1028, "2BP01" },  { 1035, "42P04" },
    { 1043, "42710" },  { 1044, "42830" },  { 1046, "42804" },  { 1047, "2BP01" },  { 1053, "23505" },
    { 1055, "42P07" },  { 1059, "2BP01" },  { 1080, "42701" },  { 1083, "23514" },  { 1099, "42P16" },
    { 1135, "42P16" },  { 1186, "42804" },  { 1510, "42P16" },  { 1511, "42P16" },  { 1579, "2200H" },
    { 2050, "42704" },  { 2055, "22023" },  { 3118, "42622" },  { 3128, "42601" },  { 3140, "25006" },
    { 3141, "25006" },  { 3428, "428C9" },  { 4001, "42703" },  { 4002, "42P01" },  { 4003, "42703" },
    { 4004, "42702" },  { 4005, "42803" },  { 4007, "42P10" },  { 4009, "42803" },  { 4012, "42803" },
    { 4015, "42803" },  { 4019, "42601" },  { 4021, "42803" },  { 4022, "42701" },  { 4023, "42601" },
    { 4024, "23502" },  { 4034, "42883" },  { 4035, "42846" },  { 4038, "42883" },  { 4039, "42804" },
    { 4041, "42883" },  { 4043, "42883" },  { 4045, "42883" },  { 4049, "42804" },  { 4055, "42804" },
    { 4056, "42712" },  { 4066, "42601" },  { 4071, "42883" },  { 4082, "42P01" },  { 4090, "42883" },
    { 4091, "42804" },  { 4092, "42P10" },  { 4107, "23502" },  { 4120, "42P10" },  { 4122, "23502" },
    { 4126, "42601" },  { 8005, "55000" },  { 8007, "57014" },  { 8101, "23514" },  { 8102, "23505" },
    { 8103, "23503" },  { 8413, "22P02" },  { 8421, "23502" },  { 8428, "22023" },  { 8434, "22P02" },
    { 8551, "55P03" },  { 8553, "55000" },  { 8571, "53200" },  { 8574, "55000" },  { 8603, "25001" },
    { 8606, "40001" },  { 8612, "25001" },  { 8616, "40P01" },  { 8650, "42704" },  { 8934, "2200H" },
    { 15001, "42601" }, { 15003, "42601" }, { 15005, "42601" }, { 15015, "22P02" }, { 15016, "08P01" },
    { 15019, "08P01" }
};

/* The engine's states of class X0 are its own. Those below 8000 are of statements that cannot be prepared. */
static const char *state_of(const mx_condition *condition)
{
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (states[i].number == -condition->code)
            return states[i].sqlstate;
    }
    if (strncmp(condition->sqlstate, "X0", 2) != 0)
        return condition->sqlstate;
    return condition->code > 0 ? "01000" : condition->code > -8000 ? "0A000" : "55000";
}

void put_name(struct bytes *bytes, const char *name)
{
    size_t start = bytes->length;
    bool is_regular = !isdigit((unsigned char)name[0]) &&
                      name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0';
    put_string(bytes, name);
    for (size_t i = start; is_regular && i < bytes->length; i++)
        bytes->data[i] = (char)tolower((unsigned char)bytes->data[i]);
}

static struct bytes *begin_report(struct wire *wire, const char *severity, const char *sqlstate,
                                  const char *message)
{
    struct bytes *out = wire_begin(wire, strcmp(severity, "WARNING") == 0 ? 'N' : 'E');
    put_format(out, "S%s%cV%s%cC%s%cM%s%c", severity, 0, severity, 0, sqlstate, 0, message, 0);
    return out;
}

static void end_report(struct wire *wire)
{
    put_integer(&wire->out, 1, 0);
    wire_end(wire);
}

bool report(struct wire *wire, const char *severity, const char *sqlstate, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)begin_report(wire, severity, sqlstate, message);
    end_report(wire);
    return false;
}

/* By this routine, asyncpg and JDBC know to prepare the statement again by themselves. */
bool report_changed_columns(struct wire *wire)
{
    put_string(begin_report(wire, "ERROR", "0A000",
                            "cached plan must not change result type: prepare the statement again."),
               "RRevalidateCachedQuery");
    end_report(wire);
    return false;
}

static void put_subject(struct bytes *out, char field, const char *name)
{
    if (name != NULL) {
        put_integer(out, 1, field);
        put_name(out, name);
    }
}

static void report_condition(struct wire *wire, const mx_condition *condition, const char *severity,
                             const char *sql)
{
    struct bytes *out = begin_report(wire, severity, state_of(condition), condition->message);
    int position = 1;
    for (int i = 0; sql != NULL && i < condition->offset && sql[i] != '\0'; i++)
        position += (sql[i] & 0xC0) != 0x80;
    if (sql != NULL && condition->offset >= 0)
        put_format(out, "P%d%c", position, 0);
    put_subject(out, 's', condition->schema);
    put_subject(out, 't', condition->table);
    put_subject(out, 'c', condition->column);
    put_subject(out, 'n', condition->constraint);
    put_format(out, "Rmxengine %d%c", abs(condition->code), 0);
    end_report(wire);
}

/* An error comes first among them, and must be sent last. */
void report_conditions(struct wire *wire, const mx_conn *conn, const char *error_severity, const char *sql)
{
    for (int i = mx_condition_count(conn) - 1; i >= 0; i--) {
        const mx_condition *condition = mx_condition_at(conn, i);
        report_condition(wire, condition, condition->code < 0 ? error_severity : "WARNING", sql);
    }
}
