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
#include "session/settings.h"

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

static const struct parameter {
    const char *name;
    const char *values; /* apart by bars, the present one first; or for one with a setting, in words */
    const char *setting;
    translate_fn *translate;
} parameters[] = {
    { "bytea_output", "hex", NULL, NULL },
    { "check_function_bodies", "on|off|false", NULL, NULL },
    { "client_encoding", "UTF8|UTF-8|UNICODE|SQL_ASCII", NULL, NULL },
    { "client_min_messages", "notice|warning", NULL, NULL },
    { "DateStyle", "ISO, MDY|ISO", NULL, NULL },
    { "default_table_access_method", "heap", NULL, NULL },
    { "default_tablespace", "", NULL, NULL },
    { "default_transaction_isolation", "a level", "ISOLATION_LEVEL", same_value },
    { "default_with_oids", "off|false", NULL, NULL },
    { "extra_float_digits", "1|2|3", NULL, NULL },
    { "idle_in_transaction_session_timeout", "0", NULL, NULL },
    { "integer_datetimes", "on", NULL, NULL },
    { "IntervalStyle", "postgres", NULL, NULL },
    { "jit", "off|on", NULL, NULL },
    { "lock_timeout", "a number of ms, s or min", "TIMEOUT", hundredths },
    { "max_identifier_length", "128", NULL, NULL },
    { "row_security", "off|on", NULL, NULL },
    { "search_path", "one schema", "SCHEMA", one_schema },
    { "server_encoding", "UTF8", NULL, NULL },
    { "server_version", "15.0 (mxengine " PACKAGE_VERSION ")", NULL, NULL },
    { "server_version_num", "150000", NULL, NULL },
    { "standard_conforming_strings", "on", NULL, NULL },
    { "statement_timeout", "0", NULL, NULL },
    { "synchronous_commit", "on or off", "DURABILITY", durability },
    { "transaction_timeout", "0", NULL, NULL },
    { "xmloption", "content", NULL, NULL },
};

static const struct parameter *find(const char *name)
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
    const struct parameter *parameter = find(name);
    char ours[VALUE_SIZE];
    if (parameter == NULL)
        return settings_is_foreign(name)
                   ? diag_error(diag, ERR_UNSUPPORTED, "The parameter %.200s is not supported.", name)
                   : settings_change(settings, diag, name, value);
    if (value != NULL && !(parameter->setting == NULL ? is_among(value, parameter->values)
                                                      : parameter->translate(value, ours)))
        return diag_error(diag, ERR_UNSUPPORTED, "%s = '%.100s' is not supported: it takes %s.",
                          parameter->name, value, parameter->values);
    return parameter->setting == NULL
               ? STATUS_OK
               : settings_change(settings, diag, parameter->setting, value == NULL ? NULL : ours);
}
