/* A connection's settings: those of CONTROL QUERY DEFAULT and of mx_open, and the table timeouts. */
#ifndef SESSION_SETTINGS_H
#define SESSION_SETTINGS_H

#include "base/budget.h"
#include "base/diag.h"
#include "base/limits.h"
#include "txn/shm/settings.h"

enum isolation {
    ISOLATION_UNSAID,
    ISOLATION_READ_UNCOMMITTED,
    ISOLATION_READ_COMMITTED,
    ISOLATION_SERIALIZABLE
};

#define NOT_SET INT64_C(-1)

enum {
    SETTING_COUNT = 19,
    NAME_SIZE = LIMIT_NAME_CHARACTERS * 4 + 1
};

/* Times are microseconds, or FOREVER. */
struct settings {
    struct txn_settings txn;
    struct budget budget;
    int64_t lock_timeout;
    int64_t lock_timeout_override; /* of SET TABLE *, or NOT_SET; txn.lock_timeout is whichever counts */
    int64_t stream_timeout;
    int64_t stream_timeout_override;
    int64_t stream_commit_rows;
    int64_t restore_syskeys;
    enum isolation isolation;
    uint16_t zone;
    bool is_replica; /* the database is one */
    unsigned disabled_optimizations;
    char catalog[NAME_SIZE];
    char schema[NAME_SIZE];

    char *values[SETTING_COUNT];  /* as they were given; NULL for a setting that was not */
    char *options[SETTING_COUNT]; /* what RESET goes back to, if mx_open set it */
};

/* From zeroed settings: the defaults, then mx_open's options, which may be NULL. */
int settings_start(struct settings *settings, struct diag *diag, const char *options);
void settings_free(struct settings *settings);

/* A NULL value resets the setting, and a NULL name resets all. */
int settings_change(struct settings *settings, struct diag *diag, const char *name, const char *value);

/* Puts a value in force without remembering it, for the setting with this index. NULL
 * brings back the one that is remembered. Not for CATALOG and SCHEMA. */
int settings_override(struct settings *settings, struct diag *diag, int index, const char *value);

/* As mx_setting_name and mx_setting. */
const char *settings_name(int index);
const char *settings_value(const struct settings *settings, const char *name, bool *is_default);

/* Reads a number of hundredths of a second, where -1 is for ever. */
int settings_parse_timeout(struct diag *diag, const char *name, const char *text, int64_t *timeout);

/* Table 0 stands for all. NOT_SET resets. */
int settings_set_table_timeout(struct settings *settings, uint64_t table_id, int64_t timeout);

/* Whether the name is neither a setting's nor likely to be meant as one. */
bool settings_is_foreign(const char *name);

/* For such a name: a warning, or an error if ignoring it would change results. */
int settings_ignore_hint(struct diag *diag, const char *name, const char *value);

#endif
