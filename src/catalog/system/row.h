/* For the files that define system views: declaring one, and building its rows from left to right. */
#ifndef CATALOG_SYSTEM_ROW_H
#define CATALOG_SYSTEM_ROW_H

#include "catalog/definition.h"
#include "catalog/system/view.h"

struct comment;

/* clang-format off */
#define TEXT_COLUMN(name)    { name, { .kind = TYPE_VARCHAR } }
#define NUMBER_COLUMN(name)  { name, { .kind = TYPE_INTEGER, .precision = 10 } }
#define LARGE_COLUMN(name)   { name, { .kind = TYPE_LARGEINT, .precision = 19 } }
#define SECONDS_COLUMN(name) { name, { .kind = TYPE_NUMERIC, .precision = 12, .scale = 3 } }
#define TIME_COLUMN(name)    { name, { .kind = TYPE_TIMESTAMP, .scale = 3 } }
#define NAME_COLUMNS(prefix) TEXT_COLUMN(prefix "_CATALOG"), TEXT_COLUMN(prefix "_SCHEMA"), TEXT_COLUMN(prefix "_NAME")

/* `source` is `.produce = function` or `.describe = function`. */
#define SYSTEM_VIEW(name, columns, source)    { name, COUNT_OF(columns), columns, false, source }
#define SUPERUSER_VIEW(name, columns, source) { name, COUNT_OF(columns), columns, true, source }
/* clang-format on */

enum {
    SYSTEM_MAX_COLUMNS = 32
};

/* A zeroed row is ready. Texts are not copied. */
struct system_row {
    int count;
    struct value values[SYSTEM_MAX_COLUMNS];
};

void system_put_text(struct system_row *row, const char *text); /* NULL for NULL */
void system_put_flag(struct system_row *row, bool flag);        /* YES or NO */
void system_put_number(struct system_row *row, int64_t number);
void system_put_number_if(struct system_row *row, bool applies, int64_t number);
void system_put_seconds(struct system_row *row, int64_t duration); /* microseconds; NULL if negative */

/* Three values: the catalog and schema of `place`, then `name`. */
void system_put_name(struct system_row *row, const struct object_name *place, const char *name);

static inline const char *system_direction(const struct key_part *part)
{
    return part->descending ? "DESC" : "ASC";
}

static inline int system_add(const struct system_rows *rows, const struct system_row *row)
{
    return rows->add(rows->receiver, row->values);
}

/* Calls `describe` for every definition that the reader may see, oldest first. */
int system_describe_all(const struct system_rows *rows, system_describe_fn *describe);

/* Calls `take` for the comments on an object, its columns and its indexes. */
typedef int system_comment_fn(void *context, const struct definition *owner, const struct comment *comment);
int system_each_comment(const struct definition *object, system_comment_fn *take, void *context);

extern const struct system_view system_schemata, system_tables, system_columns, system_views;
extern const struct system_view system_table_constraints, system_key_column_usage,
    system_referential_constraints, system_check_constraints, system_indexes, system_index_columns;
extern const struct system_view system_definitions, system_identity_columns, system_syskeys;
extern const struct system_view system_database_status, system_table_activity, system_connections,
    system_locks, system_held_rows, system_subscribers, system_nodes;
extern const struct system_view system_subscriptions, system_sequences, system_triggers, system_comments;
extern const struct system_view system_users, system_table_privileges;

#endif
