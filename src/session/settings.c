/* The table of settings, and the parsing of their values. A value that is refused changes nothing. */
#include "session/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "ast/statement.h"
#include "base/c_locale.h"
#include "base/clock.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "catalog/catalog.h"
#include "grammar/parse.h"
#include "plan/optimization.h"
#include "txn/changelog/subscription.h"
#include "txn/shm/settings.h"
#include "txn/table/layout.h"
#include "value/zone.h"

#define HUNDREDTH (10 * MILLISECOND)
#define MEGABYTE (UINT64_C(1) << 20)

/* One change of one setting. */
struct change {
    struct settings *settings;
    struct diag *diag;
    const char *name;
    const char *value;
};

static int refuse(const struct change *change, const char *wanted)
{
    return diag_error(change->diag, ERR_BAD_SETTING, "%s cannot be '%.100s': it takes %s.", change->name,
                      change->value, wanted);
}

static bool parse_integer(const char *text, int64_t least, int64_t most, const char **rest, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    *rest = end + strspn(end, " ");
    return end != text && errno == 0 && *number >= least && *number <= most;
}

static bool parse_number(const char *text, int64_t least, int64_t most, int64_t *number)
{
    const char *rest;
    return parse_integer(text, least, most, &rest, number) && *rest == '\0';
}

int settings_parse_timeout(struct diag *diag, const char *name, const char *text, int64_t *timeout)
{
    int64_t hundredths;
    if (!parse_number(text, -1, INT32_MAX, &hundredths))
        return refuse(&(struct change){ NULL, diag, name, text },
                      "hundredths of a second from 0 to 2147483647, or -1 to wait for ever");
    *timeout = hundredths < 0 ? FOREVER : hundredths * HUNDREDTH;
    return STATUS_OK;
}

/* Bytes, or with a unit: K, M, G or T, perhaps followed by B or iB, all powers of 1024. */
static bool parse_size(const char *text, uint64_t least, uint64_t most, uint64_t *bytes)
{
    const char *unit;
    int64_t number;
    if (!parse_integer(text, 0, INT64_MAX, &unit, &number))
        return false;
    int shift = 0;
    for (int i = 0; i < 4 && shift == 0; i++) {
        if (c_strncasecmp(unit, &"KMGT"[i], 1) == 0)
            shift = 10 * (i + 1);
    }
    const char *rest = unit + (shift != 0);
    if (*rest != '\0' && c_strcasecmp(rest, "B") != 0 && (shift == 0 || c_strcasecmp(rest, "iB") != 0))
        return false;
    *bytes = (uint64_t)number << shift;
    return (uint64_t)number <= most >> shift && *bytes >= least;
}

/* The position of the value among words apart by commas, or -1. An underscore stands for a blank. */
static int parse_choice(const char *value, const char *choices)
{
    for (int position = 0; *choices != '\0'; position++) {
        size_t length = strcspn(choices, ",");
        bool matches = strlen(value) == length;
        for (size_t i = 0; matches && i < length; i++)
            matches = c_strncasecmp(value + i, choices + i, 1) == 0 || (value[i] == '_' && choices[i] == ' ');
        if (matches)
            return position;
        choices += length + (choices[length] == ',');
    }
    return -1;
}

static void settle_lock_timeout(struct settings *settings)
{
    bool is_overridden = settings->lock_timeout_override != NOT_SET;
    settings->txn.lock_timeout = is_overridden ? settings->lock_timeout_override : settings->lock_timeout;
}

static int set_timeout(const struct change *change)
{
    TRY(settings_parse_timeout(change->diag, change->name, change->value, &change->settings->lock_timeout));
    settle_lock_timeout(change->settings);
    return STATUS_OK;
}

static int set_stream_timeout(const struct change *change)
{
    return settings_parse_timeout(change->diag, change->name, change->value,
                                  &change->settings->stream_timeout);
}

static int set_stream_commit_rows(const struct change *change)
{
    int64_t rows;
    if (!parse_number(change->value, 0, INT32_MAX, &rows))
        return refuse(change, "a number of rows, or 0 for no commits along the way");
    change->settings->stream_commit_rows = rows;
    return STATUS_OK;
}

static int set_zone(const struct change *change)
{
    uint16_t zone = 0;
    if (c_strcasecmp(change->value, "SYSTEM") != 0)
        TRY(zone_find(change->diag, slice_of_string(change->value), &zone));
    change->settings->zone = zone;
    return STATUS_OK;
}

static int set_hold_timeout(const struct change *change)
{
    int64_t timeout = 0;
    struct diag unheard;
    diag_clear(&unheard);
    if (settings_parse_timeout(&unheard, change->name, change->value, &timeout) != STATUS_OK || timeout == 0)
        return refuse(change, "hundredths of a second from 1 to 2147483647, or -1 to hold rows for ever");
    change->settings->txn.hold_timeout = timeout;
    return STATUS_OK;
}

static int set_restore_commits(const struct change *change)
{
    int64_t last;
    if (!parse_number(change->value, 0, INT64_C(1) << 60, &last))
        return refuse(change,
                      "the last commit number of the database that was dumped, at most 2 to the 60th, or 0");
    change->settings->txn.restored_commits = (uint64_t)last;
    return STATUS_OK;
}

static int set_restore_syskeys(const struct change *change)
{
    int64_t last;
    if (!parse_number(change->value, 0, PROVISIONAL_SYSKEY / 2, &last))
        return refuse(change, "the last SYSKEY of the database that was dumped, at most 2 to the 61st, or 0");
    change->settings->restore_syskeys = last;
    return STATUS_OK;
}

/* A dump of format 1 spells out the limit that a subscription had if it was given none, and it means none. */
static int set_backlog_limit(const struct change *change)
{
    struct txn_settings *txn = &change->settings->txn;
    bool is_unchosen = c_strcasecmp(change->value, "SYSTEM") == 0 ||
                       (change->settings->restore_syskeys != 0 && strcmp(change->value, "1073741824") == 0);
    uint64_t bytes = DEFAULT_CHANNEL_LIMIT;
    if (!is_unchosen && !parse_size(change->value, 1024, INT64_MAX, &bytes))
        return refuse(change, "SYSTEM, or a size of at least 1K, such as 500M or 4G");
    txn->backlog_limit = bytes;
    txn->subscription_limit = is_unchosen ? NO_BACKLOG_LIMIT : bytes;
    return STATUS_OK;
}

static int set_durability(const struct change *change)
{
    int choice = parse_choice(change->value, "SYNC,WRITE");
    if (choice < 0)
        return refuse(change, "SYNC or WRITE");
    if (choice != 0 && change->settings->is_replica)
        diag_warning(
            change->diag, ERR_HINT_IGNORED,
            "DURABILITY changes nothing in a cluster, where every commit waits for a majority's disks.");
    change->settings->txn.sync = choice == 0 || change->settings->is_replica;
    return STATUS_OK;
}

static int set_isolation(const struct change *change)
{
    static const enum isolation levels[] = { ISOLATION_READ_UNCOMMITTED, ISOLATION_READ_COMMITTED,
                                             ISOLATION_SERIALIZABLE, ISOLATION_SERIALIZABLE };
    int choice = parse_choice(change->value, "READ UNCOMMITTED,READ COMMITTED,REPEATABLE READ,SERIALIZABLE");
    if (choice < 0)
        return refuse(change, "READ_UNCOMMITTED, READ_COMMITTED, REPEATABLE_READ or SERIALIZABLE");
    change->settings->isolation = levels[choice];
    return STATUS_OK;
}

static int set_memory_budget(const struct change *change)
{
    uint64_t bytes;
    if (!parse_size(change->value, MEGABYTE, SIZE_MAX / 2, &bytes))
        return refuse(change, "a size of at least 1M, such as 64M or 2G");
    change->settings->budget.limit = bytes;
    return STATUS_OK;
}

static int set_cache_size(const struct change *change)
{
    uint64_t bytes;
    if (!parse_size(change->value, MEGABYTE, MEGABYTE * 1024 * 64, &bytes))
        return refuse(change, "a size from 1M to 64G");
    change->settings->txn.cache_bytes = bytes;
    return STATUS_OK;
}

static int set_memtable_size(const struct change *change)
{
    uint64_t bytes;
    if (!parse_size(change->value, MEGABYTE / 16, MEGABYTE * 100, &bytes))
        return refuse(change, "a size from 64K to 100M");
    change->settings->txn.memtable_bytes = bytes;
    return STATUS_OK;
}

/* The name is read as SET CATALOG or SET SCHEMA would read it. */
static int parse_name(const struct change *change, struct arena *arena)
{
    struct ast_statement *statement = NULL;
    size_t used = 0;
    const char *sql = arena_printf(arena, "SET %s %s", change->name, change->value);
    TRY_ALLOC(sql);
    int status = parse_statement(arena, change->diag, slice_of_string(sql), &statement, &used);
    if (status == STATUS_NO_MEMORY)
        return status;
    diag_forget_error(change->diag);
    if (status != STATUS_OK || sql[used] != '\0')
        return refuse(change, "a name");
    if (statement->name.catalog != NULL)
        (void)snprintf(change->settings->catalog, NAME_SIZE, "%s", statement->name.catalog);
    if (statement->name.schema != NULL)
        (void)snprintf(change->settings->schema, NAME_SIZE, "%s", statement->name.schema);
    return STATUS_OK;
}

static int set_name(const struct change *change)
{
    struct arena arena = { 0 };
    int status = parse_name(change, &arena);
    arena_free(&arena);
    return status;
}

static int refuse_optimization(const struct change *change)
{
    int status = refuse(change, "ALL, or some of these apart by commas");
    for (int i = 0; optimization_at(i) != NULL; i++)
        diag_append(change->diag, "%s", optimization_at(i)->name);
    return status;
}

static int set_disabled_optimizations(const struct change *change)
{
    unsigned disabled = 0;
    for (const char *word = change->value; *(word += strspn(word, ", ")) != '\0';
         word += strcspn(word, ", ")) {
        size_t length = strcspn(word, ", ");
        unsigned named = length == 3 && c_strncasecmp(word, "ALL", length) == 0 ? ~0U : 0;
        for (int i = 0; optimization_at(i) != NULL; i++) {
            const char *name = optimization_at(i)->name;
            if (strlen(name) == length && c_strncasecmp(word, name, length) == 0)
                named = optimization_at(i)->bit;
        }
        if (named == 0)
            return refuse_optimization(change);
        disabled |= named;
    }
    change->settings->disabled_optimizations = disabled;
    return STATUS_OK;
}

static int set_application(const struct change *change)
{
    char *name = change->settings->txn.application;
    (void)snprintf(name, sizeof change->settings->txn.application, "%s", change->value);
    name[utf8_valid_prefix(name, strlen(name))] = '\0';
    return STATUS_OK;
}

static int check_switch(const struct change *change)
{
    bool is_valid = parse_choice(change->value, "ON,OFF,SYSTEM,ENABLE,DISABLE,TRUE,FALSE") >= 0;
    return is_valid ? STATUS_OK : refuse(change, "ON, OFF or SYSTEM");
}

static const struct setting {
    const char *name;
    const char *initial;
    int (*set)(const struct change *change);
    bool only_at_open;
    bool never_at_open;
} table[] = {
    { .name = "APPLICATION_NAME", .initial = "", .set = set_application },
    { .name = "ATTEMPT_ASYNCHRONOUS_ACCESS", .initial = "ON", .set = check_switch },
    { .name = "CACHE_SIZE", .initial = "64M", .set = set_cache_size, .only_at_open = true },
    { .name = "MEMTABLE_SIZE", .initial = "32M", .set = set_memtable_size, .only_at_open = true },
    { .name = "CATALOG", .initial = DEFAULT_CATALOG, .set = set_name },
    { .name = "DISABLED_OPTIMIZATIONS", .initial = "", .set = set_disabled_optimizations },
    { .name = "DURABILITY", .initial = "SYNC", .set = set_durability },
    { .name = "HOLD_TIMEOUT", .initial = "-1", .set = set_hold_timeout },
    { .name = "ISOLATION_LEVEL", .initial = "READ_COMMITTED", .set = set_isolation },
    { .name = "MATERIALIZE", .initial = "SYSTEM", .set = check_switch },
    { .name = "MEMORY_BUDGET", .initial = "256M", .set = set_memory_budget },
    { .name = "RESTORE_COMMITS", .initial = "0", .set = set_restore_commits, .never_at_open = true },
    { .name = "RESTORE_SYSKEYS", .initial = "0", .set = set_restore_syskeys, .never_at_open = true },
    { .name = "SCHEMA", .initial = DEFAULT_SCHEMA, .set = set_name },
    { .name = "STREAM_BACKLOG_LIMIT", .initial = "SYSTEM", .set = set_backlog_limit },
    { .name = "STREAM_COMMIT_ROWS", .initial = "0", .set = set_stream_commit_rows },
    { .name = "STREAM_TIMEOUT", .initial = "-1", .set = set_stream_timeout },
    { .name = "TIMEOUT", .initial = "6000", .set = set_timeout },
    { .name = "TIMEZONE", .initial = "SYSTEM", .set = set_zone },
};

_Static_assert(COUNT_OF(table) == SETTING_COUNT, "SETTING_COUNT counts the rows of the table");

/* STATUS_END if the name is not even like that of a setting. */
static int find_setting(struct diag *diag, const char *name, int *index)
{
    struct suggestion suggestion = { .wanted = name };
    const char *longer = NULL;
    for (*index = 0; *index < SETTING_COUNT; ++*index) {
        if (c_strcasecmp(table[*index].name, name) == 0)
            return STATUS_OK;
        suggest_consider(&suggestion, table[*index].name);
        if (longer == NULL && strstr(table[*index].name, name) != NULL)
            longer = table[*index].name;
    }
    if (suggestion.best == NULL && (suggestion.best = longer) == NULL)
        return STATUS_END;
    int status = diag_error(diag, ERR_UNKNOWN_SETTING, "There is no setting named %.200s.", name);
    suggest_append(&suggestion, diag);
    return status;
}

static int require_setting(struct diag *diag, const char *name, int *index)
{
    int status = find_setting(diag, name, index);
    return status == STATUS_END
               ? diag_error(diag, ERR_UNKNOWN_SETTING, "There is no setting named %.200s.", name)
               : status;
}

bool settings_is_foreign(const char *name)
{
    struct diag unheard;
    diag_clear(&unheard);
    return find_setting(&unheard, name, &(int){ 0 }) == STATUS_END;
}

/* Scripts for NonStop SQL/MX tune its optimiser through hundreds of attributes. A few others change results.
 */
int settings_ignore_hint(struct diag *diag, const char *name, const char *value)
{
    static const struct {
        const char *name;
        const char *harmless;
    } no_hints[] = {
        { "AUTOCOMMIT", "SYSTEM" },      { "IF_LOCKED", "WAIT" },           { "ROUNDING_MODE", "0" },
        { "UPD_ABORT_ON_ERROR", "OFF" }, { "UPD_PARTIAL_ON_ERROR", "OFF" },
    };
    for (size_t i = 0; value != NULL && i < COUNT_OF(no_hints); i++) {
        if (strcmp(name, no_hints[i].name) == 0 && parse_choice(value, no_hints[i].harmless) < 0)
            return diag_error(
                diag, ERR_UNSUPPORTED,
                "%s '%.100s' is not supported, and cannot be ignored, since it changes results.", name,
                value);
    }
    diag_warning(diag, ERR_HINT_IGNORED,
                 "%.200s is not a setting here. It is taken as a hint to the optimiser of NonStop SQL/MX, "
                 "and changes nothing.",
                 name);
    return STATUS_OK;
}

const char *settings_name(int index)
{
    return index < 0 || index >= SETTING_COUNT ? NULL : table[index].name;
}

static const char *reset_value(const struct settings *settings, int index)
{
    return settings->options[index] != NULL ? settings->options[index] : table[index].initial;
}

const char *settings_value(const struct settings *settings, const char *name, bool *is_default)
{
    int index = 0;
    while (index < SETTING_COUNT && c_strcasecmp(table[index].name, name) != 0)
        index++;
    if (index == SETTING_COUNT)
        return NULL;
    if (is_default != NULL)
        *is_default = settings->values[index] == NULL;
    if (table[index].set == set_name)
        return strcmp(table[index].name, "CATALOG") == 0 ? settings->catalog : settings->schema;
    return settings->values[index] != NULL ? settings->values[index] : reset_value(settings, index);
}

/* Sets one, and remembers the text in `kept`. */
static int apply(struct settings *settings, struct diag *diag, int index, const char *value, char **kept)
{
    const char *fallback = reset_value(settings, index);
    char *copy = NULL;
    if (value != NULL)
        TRY_ALLOC(copy = strdup(value));
    int status = table[index].set(
        &(struct change){ settings, diag, table[index].name, copy != NULL ? copy : fallback });
    if (status != STATUS_OK) {
        free(copy);
        return status;
    }
    free(kept[index]);
    kept[index] = copy;
    return STATUS_OK;
}

int settings_change(struct settings *settings, struct diag *diag, const char *name, const char *value)
{
    int index;
    if (name == NULL) {
        for (index = 0; index < SETTING_COUNT; index++)
            TRY(apply(settings, diag, index, NULL, settings->values));
        return STATUS_OK;
    }
    TRY(require_setting(diag, name, &index));
    if (table[index].only_at_open)
        return diag_error(diag, ERR_BAD_SETTING, "%s can only be set when the database is opened.",
                          table[index].name);
    return apply(settings, diag, index, value, settings->values);
}

int settings_override(struct settings *settings, struct diag *diag, int index, const char *value)
{
    if (value == NULL)
        value = settings->values[index] != NULL ? settings->values[index] : reset_value(settings, index);
    return table[index].set(&(struct change){ settings, diag, table[index].name, value });
}

static int apply_options(struct settings *settings, struct diag *diag, char *options)
{
    char *rest;
    for (char *pair = strtok_r(options, " \t\n", &rest); pair != NULL;
         pair = strtok_r(NULL, " \t\n", &rest)) {
        char *equals = strchr(pair, '=');
        if (equals == NULL)
            return diag_error(diag, ERR_BAD_SETTING, "The option '%.200s' is not of the form name=value.",
                              pair);
        *equals = '\0';
        int index;
        TRY(require_setting(diag, pair, &index));
        if (table[index].never_at_open)
            return diag_error(diag, ERR_BAD_SETTING, "%s can only be set by CONTROL QUERY DEFAULT.",
                              table[index].name);
        TRY(apply(settings, diag, index, equals + 1, settings->options));
    }
    return STATUS_OK;
}

int settings_start(struct settings *settings, struct diag *diag, const char *options)
{
    settings->lock_timeout_override = NOT_SET;
    settings->stream_timeout_override = NOT_SET;
    TRY(settings_change(settings, diag, NULL, NULL));
    if (options == NULL)
        return STATUS_OK;
    char *copy = strdup(options);
    TRY_ALLOC(copy);
    int status = apply_options(settings, diag, copy);
    free(copy);
    return status;
}

void settings_free(struct settings *settings)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        free(settings->values[i]);
        free(settings->options[i]);
    }
    free(settings->txn.table_timeouts);
}

int settings_set_table_timeout(struct settings *settings, uint64_t table_id, int64_t timeout)
{
    struct txn_settings *txn = &settings->txn;
    if (table_id == 0) {
        settings->lock_timeout_override = timeout;
        settle_lock_timeout(settings);
        return STATUS_OK;
    }
    struct table_timeout *timeouts =
        realloc(txn->table_timeouts, (size_t)(txn->table_timeout_count + 1) * sizeof *timeouts);
    TRY_ALLOC(timeouts);
    int count = 0;
    for (int i = 0; i < txn->table_timeout_count; i++) {
        if (timeouts[i].table != table_id)
            timeouts[count++] = timeouts[i];
    }
    if (timeout != NOT_SET)
        timeouts[count++] = (struct table_timeout){ table_id, timeout };
    txn->table_timeouts = timeouts;
    txn->table_timeout_count = count;
    return STATUS_OK;
}
