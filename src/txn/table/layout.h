/* How a table lies in storage: all that a transaction needs to know of it. The catalog makes layouts.
 *
 *   table tree   key: the clustering columns, then SYSKEY if the table has one
 *                value: commit number (varint), writer (varint), the row
 *   index tree   key: the indexed columns, then the row's whole table key
 *                value: commit number (varint), where the table key starts (varint)
 *
 * A column keeps its field of the row for life, and a field is never used again, so adding or dropping a
 * column rewrites nothing. A row has all the fields that the table had when it was written. */
#ifndef TXN_TABLE_LAYOUT_H
#define TXN_TABLE_LAYOUT_H

#include "base/buffer.h"
#include "base/object_name.h"
#include "value/row.h"

struct arena;
struct diag;
struct value;

/* A SYSKEY is 8 bytes, big-endian. Until its commit it is PROVISIONAL_SYSKEY or more. */
#define PROVISIONAL_SYSKEY (INT64_C(1) << 62)
enum {
    SYSKEY_SIZE = 8,
    CATALOG_TABLE = 1 /* the id of the table that holds the catalog */
};

/* If a key ends in a provisional SYSKEY, makes that the final one, which is less by `shift`. */
static inline bool syskey_settle(struct buffer *key, uint64_t shift)
{
    char *syskey = key->data + key->length - SYSKEY_SIZE;
    bool is_provisional = get_u64(syskey) >= (uint64_t)PROVISIONAL_SYSKEY;
    if (is_provisional)
        put_u64(syskey, get_u64(syskey) - shift);
    return is_provisional;
}

/* A table has two change logs. The numbers are stored. */
enum log_kind {
    LOG_ROWS,    /* each row that is inserted or updated */
    LOG_CHANGES, /* for CHANGES OF: deletes too, and old values */
    LOG_KIND_COUNT
};

struct key_part {
    int column; /* layout.column_count stands for SYSKEY, and the numbers after it for layout.expressions */
    bool descending;
};

/* A part of an index that is computed from the row. */
struct key_expression {
    const char *sql;
    struct type type;
};

struct layout_key {
    uint64_t tree;
    const char *name;        /* of the index or constraint, for messages */
    const char *stored_name; /* the same without quotes, for the diagnostics; or NULL */
    bool unique;             /* false for a table key that ends in SYSKEY, which needs no check */
    int part_count;          /* an index lists its own columns only; the table key lists SYSKEY too */
    const struct key_part *parts;

    /* A computed index has an expression among its parts, or a condition. Its tree tells it from any other.
     */
    bool is_computed;
    const char *condition; /* SQL: only the rows that meet it have entries; or NULL */
    int read_count;        /* the columns that it needs, parts too, in ascending order */
    const int *reads;
};

struct layout {
    uint64_t id;                    /* the table's, and its tree's; never reused */
    const char *name;               /* for messages */
    struct object_name stored_name; /* for the diagnostics */
    int column_count;               /* SYSKEY is not counted */
    const struct type *types;
    const char *const *column_names;
    const struct value *absent; /* each column's value in rows that are older than it; NULL if all NULL */
    const int *fields;          /* each column's, ascending; NULL if no field is unused */
    int field_count;            /* if there are `fields` */
    bool has_syskey;
    int key_count;
    const struct layout_key *keys; /* keys[0] is the table key, the rest are indexes */

    int expression_count;
    const struct key_expression *expressions;
};

/* Which of the layout's expressions a key part's column stands for; negative if it is a real one. */
static inline int layout_expression_of(const struct layout *layout, int column)
{
    return column - layout->column_count - 1;
}

/* The columns that decide a key's entries, by number from 0 to layout_key_reads. */
static inline int layout_key_reads(const struct layout_key *key)
{
    return key->is_computed ? key->read_count : key->part_count;
}

static inline int layout_key_read(const struct layout_key *key, int index)
{
    return key->is_computed ? key->reads[index] : key->parts[index].column;
}

bool layout_has_computed_key(const struct layout *layout);
bool layout_key_depends_on(const struct layout_key *key, int column);

static inline int layout_field(const struct layout *layout, int column)
{
    return layout->fields == NULL ? column : layout->fields[column];
}

/* A row of a table. The bytes belong to whoever returned it. */
struct record {
    struct slice key; /* the table key */
    struct slice row;
    uint64_t commit; /* the commit that wrote this version, or 0 if it is the transaction's own work */
    uint64_t writer; /* the cursor that wrote it, if that cursor must not take it again; else 0 */
};

/* Takes the commit number off a stored value. False if the bytes are damaged, here and below. */
static inline bool stored_split(struct slice *value, uint64_t *commit)
{
    return take_varint(value, commit);
}

/* From a table tree's key and its value less the commit number. */
static inline bool record_of(struct slice key, struct slice value, uint64_t commit, struct record *record)
{
    *record = (struct record){ .key = key, .row = value, .commit = commit };
    return take_varint(&record->row, &record->writer);
}

/* Likewise from an index tree's. */
static inline bool table_key_of(struct slice key, struct slice value, struct slice *table_key)
{
    uint64_t start;
    if (!take_varint(&value, &start) || start >= key.length)
        return false;
    *table_key = slice_from(key, start);
    return true;
}

/* Makes a record's bytes lie in `copy`. */
int record_keep(struct buffer *copy, struct record *record);

/* Key ranges are half open: low <= key < high. An empty `high` is no bound. */
struct key_range {
    struct slice low;
    struct slice high;
};

/* The type of a column, or of SYSKEY. */
const struct type *layout_type(const struct layout *layout, int column);

/* Appends one part of a key. For SYSKEY, which may be any LARGEINT here, order is kept but negative values
 * encode alike, below every row's. */
int layout_append_part(struct buffer *key, const struct layout *layout, const struct key_part *part,
                       const struct value *value);

/* Turns a key prefix into the least bytes above every key that starts with it: empty if there are none. */
void key_past_prefix(struct buffer *key);

/* Decodes `count` columns (SYSKEY may be one): columns[i] goes to values[targets[i]]. Bytes point into the
 * record or the layout. */
int layout_read(const struct layout *layout, struct diag *diag, const struct record *record, int count,
                const int *columns, const int *targets, struct value *values);

/* Decodes every column, then SYSKEY if the table has one: `values` has room for column_count + 1. */
int layout_read_all(const struct layout *layout, struct diag *diag, const struct record *record,
                    struct value *values);

/* The same, but only the columns of keys[key]. The layout may be older than the row, and wrong about the
 * others. */
int layout_read_key(const struct layout *layout, struct diag *diag, const struct record *record, int key,
                    struct value *values);

/* Appends the row that has these columns. */
static inline int layout_append_row(struct buffer *out, const struct layout *layout,
                                    const struct value *values)
{
    return layout->fields == NULL ? row_encode(out, layout->types, values, layout->column_count)
                                  : row_encode_sparse(out, layout->types, values, layout->column_count,
                                                      layout->fields, layout->field_count);
}

/* Appends the parts of keys[key], which is not computed, taken from a row as layout_read_all gives it. */
int layout_append_key(struct buffer *out, const struct layout *layout, int key, const struct value *values);

/* Whether the row must be checked against keys[key]; for a computed one, whether it may have to be. A SYSKEY
 * need not be, unless the row brings its own. */
bool unique_applies(const struct layout *layout, int key, const struct value *values);

/* The size of the first `part_count` parts of an entry's key in keys[key]; an index goes on with the parts of
 * the table key. 0 if the bytes are damaged. */
size_t layout_prefix_size(const struct layout *layout, int key, int part_count, struct slice bytes);

/* "(ID, NAME) = (7, 'ann')", for messages, with no values if `diag` hides them. */
struct key_description {
    char text[400];
};
struct key_description layout_describe_key(const struct layout *layout, const struct diag *diag, int key,
                                           const struct value *values);
struct key_description layout_describe_columns(const struct layout *layout, const struct diag *diag,
                                               int count, const int *columns, const struct value *values);

/* Stored form, of everything but the names. A decoded layout lives in `arena` and points into the bytes. */
int layout_encode(struct buffer *out, const struct layout *layout);
int layout_decode(struct slice *in, struct arena *arena, struct diag *diag, struct layout *layout);

#endif
