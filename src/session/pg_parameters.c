/* Some of PostgreSQL's parameters stand for a setting of ours. The rest say how things always are here, so
 * they take only the values that change nothing. */
#include "session/pg_parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "session/session.h"
#include "session/settings.h"
#include "txn/shm/backend.h"

enum {
    VALUE_SIZE = 2 * NAME_SIZE
};

/* Puts the setting's value in `ours`. False if it has none for this. */
typedef bool translate_fn(const char *value, char *ours);

static bool same_value(const char *value, char *ours)
{
    (void)snprintf(ours, VALUE_SIZE, "%s", value);
    return true;
}

/* There is one default schema, and the system's are always found. */
static bool one_schema(const char *value, char *ours)
{
    int count = 0;
    (void)same_value(DEFAULT_SCHEMA, ours);
    for (size_t length = 0; *(value += strspn(value, ", ")) != '\0'; value += length) {
        length = strcspn(value, ",");
        bool is_implied =
            c_strncasecmp(value, "pg_catalog", length) == 0 || memmem(value, length, "$user", 5) != NULL;
        if (!is_implied && count++ == 0)
            (void)snprintf(ours, VALUE_SIZE, "%.*s", (int)length, value);
    }
    return count <= 1;
}

static bool hundredths(const char *value, char *ours)
{
    char *unit;
    long number = strtol(value, &unit, 10);
    bool is_number = unit != value && number >= 0 && number <= INT32_MAX;
    unit += strspn(unit, " ");
    long factor = *unit == '\0' || strcmp(unit, "ms") == 0 ? 1
                  : strcmp(unit, "s") == 0                 ? 1000
                  : strcmp(unit, "min") == 0               ? 60000
                                                           : 0;
    if (is_number)
        (void)snprintf(ours, VALUE_SIZE, "%ld", number == 0 ? -1 : (number * factor + 9) / 10);
    return is_number && factor != 0;
}

static bool durability(const char *value, char *ours)
{
    bool is_on = c_strcasecmp(value, "on") == 0;
    return same_value(is_on ? "SYNC" : "WRITE", ours) && (is_on || c_strcasecmp(value, "off") == 0);
}

static const struct pg_parameter {
    const char *name;
    const char *value;  /* or for one with a setting, what it takes, in words */
    const char *others; /* that change nothing, apart by bars; or NULL */
    const char *setting;
    translate_fn *translate;
} parameters[] = {
    { .name = "bytea_output", .value = "hex" },
    { .name = "check_function_bodies", .value = "on", .others = "off|false" },
    { .name = "client_encoding", .value = "UTF8", .others = "UTF-8|UNICODE|SQL_ASCII" },
    { .name = "client_min_messages", .value = "notice", .others = "warning" },
    { .name = "DateStyle", .value = "ISO, MDY", .others = "ISO" },
    { .name = "default_table_access_method", .value = "heap" },
    { .name = "default_tablespace", .value = "" },
    { .name = "default_transaction_isolation",
      .value = "a level",
      .setting = "ISOLATION_LEVEL",
      .translate = same_value },
    { .name = "default_transaction_read_only", .value = "off" },
    { .name = "default_with_oids", .value = "off", .others = "false" },
    { .name = "extra_float_digits", .value = "1", .others = "2|3" },
    { .name = "idle_in_transaction_session_timeout", .value = "0" },
    { .name = "in_hot_standby", .value = "off" },
    { .name = "integer_datetimes", .value = "on" },
    { .name = "IntervalStyle", .value = "postgres" },
    { .name = "jit", .value = "off", .others = "on" },
    { .name = "lock_timeout",
      .value = "a number of ms, s or min",
      .setting = "TIMEOUT",
      .translate = hundredths },
    { .name = "max_identifier_length", .value = "128" },
    { .name = "password_encryption", .value = "scram-sha-256" },
    { .name = "row_security", .value = "off", .others = "on" },
    { .name = "search_path", .value = "one schema", .setting = "SCHEMA", .translate = one_schema },
    { .name = "server_encoding", .value = "UTF8" },
    { .name = "server_version", .value = "14.0 (mxengine " PACKAGE_VERSION ")" },
    { .name = "server_version_num", .value = "140000" },
    { .name = "standard_conforming_strings", .value = "on" },
    { .name = "statement_timeout", .value = "0" },
    { .name = "synchronous_commit", .value = "on or off", .setting = "DURABILITY", .translate = durability },
    { .name = "transaction_timeout", .value = "0" },
    { .name = "xmloption", .value = "content" },
};

static const struct pg_parameter *find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (c_strcasecmp(parameters[i].name, name) == 0)
            return &parameters[i];
    }
    return NULL;
}

static bool is_among(const char *value, const char *choices)
{
    for (size_t length = 0;; choices += length + 1) {
        length = strcspn(choices, "|");
        if (strlen(value) == length && c_strncasecmp(value, choices, length) == 0)
            return true;
        if (choices[length] == '\0')
            return false;
    }
}

int pg_parameter_set(struct settings *settings, struct diag *diag, const char *name, const char *value)
{
    const struct pg_parameter *parameter = find(name);
    char ours[VALUE_SIZE];
    if (parameter == NULL)
        return settings_is_foreign(name)
                   ? diag_error(diag, ERR_UNSUPPORTED, "The parameter %.200s is not supported.", name)
                   : settings_change(settings, diag, name, value);
    if (value != NULL &&
        !(parameter->setting == NULL ? is_among(value, parameter->value) ||
                                           (parameter->others != NULL && is_among(value, parameter->others))
                                     : parameter->translate(value, ours)))
        return diag_error(diag, ERR_UNSUPPORTED, "%s = '%.100s' is not supported: it takes %s.",
                          parameter->name, value, parameter->value);
    return parameter->setting == NULL
               ? STATUS_OK
               : settings_change(settings, diag, parameter->setting, value == NULL ? NULL : ours);
}

const char *pg_parameter_value(const mx_conn *conn, const char *name)
{
    const struct transaction_modes *modes = &conn->transaction.modes;
    enum isolation level = modes->isolation != ISOLATION_UNSAID ? modes->isolation : conn->settings.isolation;
    if (c_strcasecmp(name, "transaction_isolation") == 0)
        return level == ISOLATION_SERIALIZABLE ? "serializable" : "read committed";
    if (c_strcasecmp(name, "transaction_read_only") == 0)
        return transaction_is_read_only(conn) ? "on" : "off";
    if (c_strcasecmp(name, "default_transaction_read_only") == 0 || c_strcasecmp(name, "in_hot_standby") == 0)
        return store_may_write(&conn->backend->store) ? "off" : "on";
    if (c_strcasecmp(name, "synchronous_commit") == 0)
        return conn->settings.txn.sync ? "on" : "off";
    if (c_strcasecmp(name, "TimeZone") == 0 && conn->settings.zone == 0)
        return "UTC";
    const struct pg_parameter *parameter = find(name);
    if (parameter == NULL || parameter->setting != NULL)
        return settings_value(&conn->settings, parameter == NULL ? name : parameter->setting, NULL);
    return parameter->value;
}
