/* Finding the header, matching fields to columns, and inserting rows. */
#include "shell/import/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/import/dialect.h"

enum {
    TITLE_LINES = 20 /* the most that may stand above the header, blank ones aside */
};

static bool is_blank(const struct field *field)
{
    return field->kind == FIELD_EMPTY || (field->kind == FIELD_TEXT && span_trim(field->value).length == 0);
}

/* NULL if the record is blank. */
static const struct field *first_filled(const struct records *records)
{
    for (size_t i = 0; i < records->count; i++) {
        if (!is_blank(&records->fields[i]))
            return &records->fields[i];
    }
    return NULL;
}

static bool start_columns(struct load *load, size_t width)
{
    int *columns = reallocarray(load->columns, 2 * width + 1, sizeof *columns);
    if (columns == NULL)
        return fault_no_memory(&load->fault);
    load->columns = columns;
    load->given = columns + width;
    load->width = width;
    load->given_count = 0;
    return true;
}

static bool prepare(struct load *load)
{
    load->insert = table_insert(&load->table, load->given, load->given_count, &load->fault);
    return load->insert != NULL;
}

static bool refuse_unknown(struct load *load, struct span name)
{
    char advice[64];
    (void)snprintf(advice, sizeof advice, " To leave it out, say %s.",
                   import_spelling(load->request, "--skip-unknown"));
    return table_refuse_name(&load->table, name, advice, &load->fault);
}

/* By the fields of a header, or the keys of an object. */
static bool match_names(struct load *load)
{
    const struct records *records = &load->records;
    bool is_json = records->dialect.format == IMPORT_JSONL;
    if (!start_columns(load, records->count))
        return false;
    for (size_t i = 0; i < records->count; i++) {
        struct span name = is_json ? records->fields[i].key : records->fields[i].value;
        int column = table_find(&load->table, name);
        if (column < 0 && load->request->skip_unknown)
            column = COLUMN_SKIPPED;
        else if (column < 0 && !is_json && is_blank(&records->fields[i]))
            column = COLUMN_UNNAMED;
        else if (column < 0)
            return refuse_unknown(load, name);
        load->columns[i] = column;
        if (column < 0)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (load->columns[earlier] == column)
                return fault_set(&load->fault, ERROR_COLUMN_TWICE, "The column %s is named twice.",
                                 mx_column_name(load->table.query, column));
        }
        load->given[load->given_count++] = column;
    }
    if (load->given_count == 0 && records->count > 0)
        return table_refuse_name(&load->table, records->fields[0].key, " Nor does any other key.",
                                 &load->fault);
    return prepare(load);
}

static bool match_in_order(struct load *load)
{
    if (load->records.dialect.format == IMPORT_LINES && load->table.count != 1)
        return fault_set(&load->fault, ERROR_FIELD_COUNT,
                         "Lines go into one column. Name it, as in %s '%s (%s)'.",
                         import_spelling(load->request, "--into"), span_excerpt(load->table.name).text,
                         mx_column_name(load->table.query, load->table.count - 1));
    if (!start_columns(load, (size_t)load->table.count))
        return false;
    for (int i = 0; i < load->table.count; i++)
        load->columns[i] = load->given[load->given_count++] = i;
    return prepare(load);
}

static bool names_a_column(const struct load *load)
{
    for (size_t i = 0; i < load->records.count; i++) {
        if (table_find(&load->table, load->records.fields[i].value) >= 0)
            return true;
    }
    return false;
}

/* The header is the first line that names a column. A file with nothing in it needs none. */
static bool find_header(struct load *load)
{
    struct records *records = &load->records;
    struct excerpt first;
    unsigned long first_line = 0;
    while (load->title_lines <= TITLE_LINES && records_next(records)) {
        const struct field *field = first_filled(records);
        load->header_line = records->line;
        if (field != NULL && names_a_column(load))
            return match_names(load);
        if (field != NULL && load->title_lines++ == 0) {
            first = span_excerpt(field->value);
            first_line = records->line;
        }
    }
    if (load->fault.number != 0 || first_line == 0)
        return load->fault.number == 0;
    char advice[128];
    (void)snprintf(advice, sizeof advice, " If the file has no header, say %s; for plain text, say %s lines.",
                   import_spelling(load->request, "--no-header"),
                   import_spelling(load->request, "--input-format"));
    records->line = first_line;
    return table_refuse_name(&load->table, (struct span){ first.text, strlen(first.text) }, advice,
                             &load->fault);
}

bool load_start(struct load *load)
{
    const struct import_request *request = load->request;
    struct dialect *dialect = &load->records.dialect;
    if (!input_start(&load->records.input))
        return false;
    *dialect = dialect_find(&load->records.input, &load->table);
    load->notation = (struct notation){
        .request = request,
        .fault = &load->fault,
        .decimal_mark = request->decimal_mark,
        .prefers_point =
            dialect->delimiter != ';' && (dialect->delimiter != '\t' || dialect->format == IMPORT_TSV),
        .orders = calloc((size_t)load->table.count, sizeof(enum date_order)),
    };
    if (load->notation.orders == NULL)
        return fault_no_memory(&load->fault);
    if (dialect->format == IMPORT_JSONL)
        return true;
    return request->no_header || dialect->format == IMPORT_LINES ? match_in_order(load) : find_header(load);
}

/* ---- Rows ---- */

static bool has_same_keys(const struct load *load)
{
    const char *kept = load->keys.data;
    if (load->insert == NULL || load->records.count != load->width)
        return false;
    for (size_t i = 0; i < load->width; i++) {
        struct span key = load->records.fields[i].key;
        if (memcmp(kept, &key.length, sizeof key.length) != 0 ||
            memcmp(kept + sizeof key.length, key.text, key.length) != 0)
            return false;
        kept += sizeof key.length + key.length;
    }
    return true;
}

static bool match_keys(struct load *load)
{
    if (has_same_keys(load))
        return true;
    load->keys.length = 0;
    for (size_t i = 0; i < load->records.count; i++) {
        struct span key = load->records.fields[i].key;
        if (!bytes_append(&load->keys, &key.length, sizeof key.length, &load->fault) ||
            !bytes_append(&load->keys, key.text, key.length, &load->fault))
            return false;
    }
    return match_names(load);
}

static bool check_width(struct load *load)
{
    const struct records *records = &load->records;
    for (size_t i = records->count; i < load->width; i++) {
        if (load->columns[i] == COLUMN_UNNAMED)
            continue;
        load->failed_column = load->columns[i];
        return fault_set(&load->fault, ERROR_FIELD_COUNT, "The row ends after %zu of its %zu fields.",
                         records->count, load->width);
    }
    for (size_t i = 0; i < records->count; i++) {
        if ((i >= load->width || load->columns[i] == COLUMN_UNNAMED) && !is_blank(&records->fields[i]))
            return fault_set(&load->fault, ERROR_FIELD_COUNT,
                             "Field %zu, '%s', has no column. Quote values that hold the delimiter, or name "
                             "another with %s.",
                             i + 1, span_excerpt(records->fields[i].value).text,
                             import_spelling(load->request, "--delimiter"));
    }
    return true;
}

/* In a file of one column, "" and blanks are values. */
static bool is_blank_row(const struct load *load)
{
    const struct records *records = &load->records;
    if (load->width == 1 && records->count == 1 && records->fields[0].kind == FIELD_TEXT)
        return records->dialect.guessed && records->fields[0].value.length == 0;
    return first_filled(records) == NULL;
}

bool load_next(struct load *load)
{
    struct records *records = &load->records;
    while (records_next(records)) {
        if (records->dialect.format == IMPORT_JSONL) {
            if (records->complete)
                return match_keys(load);
        } else if (!is_blank_row(load) || (records->count == load->width && load->request->keep_blank_rows)) {
            return check_width(load);
        } else {
            load->blank_rows += records->count == load->width;
        }
    }
    return false;
}

static bool read_field(struct load *load, int column, const struct field *field, struct span *value)
{
    return value_read(&load->notation, column, mx_column_type(load->table.query, column), field, value);
}

/* Reads the whole file once more, only for what its values show of its notation. Their faults are left for
 * the load itself to meet. */
static void survey(struct load *load)
{
    const struct input *input = &load->records.input;
    struct fault fault = { 0 };
    struct records records = {
        .input = { .request = load->request,
                   .fault = &fault,
                   .descriptor = input->descriptor,
                   .size = input->size,
                   .offset = load->origin },
        .dialect = load->records.dialect,
    };
    for (bool more = input_start(&records.input); more && records_next(&records);) {
        for (size_t i = 0; i < records.count && records.line > load->header_line; i++) {
            int column = i < load->width ? load->columns[i] : -1;
            if (records.dialect.format == IMPORT_JSONL)
                column = table_find(&load->table, records.fields[i].key);
            if (column >= 0)
                (void)read_field(load, column, &records.fields[i], &(struct span){ 0 });
        }
    }
    records_free(&records);
    load->fault.number = 0;
    load->surveyed = true;
}

static bool bind_field(struct load *load, int param, int column, const struct field *field)
{
    struct span value;
    if (!read_field(load, column, field, &value)) {
        if (!load->fault.ambiguous || load->surveyed || load->records.input.size == 0)
            return false;
        survey(load);
        if (!read_field(load, column, field, &value))
            return false;
    }
    int code = value.text == NULL ? mx_bind_null(load->insert, param)
                                  : mx_bind_text(load->insert, param, value.text, value.length);
    return code == MX_OK || fault_from_engine(&load->fault, load->table.conn);
}

bool load_insert(struct load *load)
{
    int param = 0;
    for (size_t i = 0; i < load->width; i++) {
        int column = load->columns[i];
        if (column >= 0 && !bind_field(load, param++, column, &load->records.fields[i])) {
            load->failed_column = column;
            return false;
        }
    }
    if (mx_execute(load->insert) < 0)
        return fault_from_engine(&load->fault, load->table.conn);
    load->rows++;
    return true;
}

void load_free(struct load *load)
{
    records_free(&load->records);
    table_close(&load->table);
    free(load->notation.orders);
    free(load->notation.scratch.data);
    free(load->columns);
    free(load->keys.data);
}
