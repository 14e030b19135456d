/* Matching fields to columns, telling rows from other lines, and inserting them. */
#include "shell/import/load.h"

#include <stdlib.h>

#include "shell/import/header.h"

enum {
    COLUMN_UNNAMED = -1, /* under a header's empty cell */
    COLUMN_SKIPPED = -2
};

static bool is_json(const struct load *load)
{
    return load->records.dialect.format == IMPORT_JSONL;
}

/* The key of a field of JSON, or the text of a field of a header. */
static struct span name_of(const struct load *load, size_t field)
{
    return is_json(load) ? load->records.fields[field].key : load->records.fields[field].value;
}

static void free_mapping(struct mapping *mapping)
{
    (void)mx_free(mapping->insert);
    free(mapping->columns);
    free(mapping->names.data);
}

static bool start_mapping(struct load *load, size_t width)
{
    load->mapping = &load->mappings[load->mappings_made++ % COUNT_OF(load->mappings)];
    free_mapping(load->mapping);
    *load->mapping = (struct mapping){ .columns = calloc(width + 1, sizeof(int)), .width = width };
    return load->mapping->columns != NULL || fault_no_memory(&load->fault);
}

static bool map_by_name(struct load *load)
{
    if (!start_mapping(load, load->records.count))
        return false;
    struct mapping *mapping = load->mapping;
    size_t known = 0;
    struct span unknown = { 0 };
    for (size_t i = 0; i < mapping->width; i++) {
        struct span name = name_of(load, i);
        if (!bytes_append(&mapping->names, &name.length, sizeof name.length, &load->fault) ||
            !bytes_append(&mapping->names, name.text, name.length, &load->fault))
            return false;
        int column = table_find(&load->table, name);
        if (column < 0 && unknown.text == NULL && (is_json(load) || span_trim(name).length > 0))
            unknown = name;
        for (size_t earlier = 0; column >= 0 && earlier < i; earlier++) {
            if (mapping->columns[earlier] == column)
                return fault_set(&load->fault, ERROR_COLUMN_TWICE, "The column %s is named twice.",
                                 mx_column_name(load->table.query, column));
        }
        bool is_skipped = column < 0 && load->request->skip_unknown && i < load->records.filled;
        mapping->columns[i] = is_skipped ? COLUMN_SKIPPED : column;
        known += column >= 0;
    }
    const char *if_none = is_json(load) ? "Nor does any other key."
                                        : "If the file has no header, say --no-header; for plain text, say "
                                          "--input-format lines. See also --delimiter and --header-line.";
    if (unknown.text != NULL && (known == 0 || !load->request->skip_unknown))
        return table_refuse_name(&load->table, unknown,
                                 known == 0 ? if_none : "To leave it out, say --skip-unknown.", &load->fault);
    return table_prepare(&load->table, mapping->columns, mapping->width, &mapping->insert, &load->fault);
}

static bool map_in_order(struct load *load)
{
    if (load->request->format == IMPORT_LINES && load->table.count != 1)
        return fault_advise(&load->fault, ERROR_FIELD_COUNT, "Name it, as in --into 'table (column)'.",
                            "Lines go into one column.");
    if (!start_mapping(load, (size_t)load->table.count))
        return false;
    struct mapping *mapping = load->mapping;
    for (int i = 0; i < load->table.count; i++)
        mapping->columns[i] = i;
    return table_prepare(&load->table, mapping->columns, mapping->width, &mapping->insert, &load->fault);
}

static bool has_names_of(const struct load *load, const struct mapping *mapping)
{
    const char *kept = mapping->names.data;
    bool same = mapping->insert != NULL && load->records.count == mapping->width;
    for (size_t i = 0; same && i < mapping->width; i++) {
        struct span name = name_of(load, i);
        same = memcmp(kept, &name.length, sizeof name.length) == 0 &&
               memcmp(kept + sizeof name.length, name.text, name.length) == 0;
        kept += same ? sizeof name.length + name.length : 0;
    }
    return same;
}

static bool map_keys(struct load *load)
{
    for (load->mapping = load->mappings; load->mapping < load->mappings + COUNT_OF(load->mappings);
         load->mapping++) {
        if (has_names_of(load, load->mapping))
            return true;
    }
    return map_by_name(load);
}

/* A file with nothing in it needs no header: it ends here, with no fault. */
bool load_start(struct load *load)
{
    const struct import_request *request = load->request;
    struct records *records = &load->records;
    load->notation =
        (struct notation){ request, &load->fault, request->decimal_mark,
                           .orders = calloc((size_t)load->table.count, sizeof(enum date_order)) };
    if (load->notation.orders == NULL)
        return fault_no_memory(&load->fault);
    if (!header_find(records, &load->table, &load->title_lines))
        return false;
    bool has_header = !is_json(load) && !request->no_header && request->format != IMPORT_LINES;
    if (request->header_line > 0 && !has_header)
        return fault_advise(&load->fault, ERROR_SYNTAX, "Leave out --header-line.",
                            "The file has no header.");
    if (is_json(load))
        return true;
    while (has_header && records->filled == 0) {
        if (!records_next(records))
            return load->fault.number == 0 && request->header_line > 0 &&
                   fault_advise(&load->fault, ERROR_NO_COLUMN, "Check --header-line.",
                                "The file ends before its header.");
    }
    if (!(has_header ? map_by_name(load) : map_in_order(load)))
        return false;
    load->totals.width = load->mapping->width;
    load->totals.sums = calloc(load->totals.width, sizeof *load->totals.sums);
    return load->totals.sums != NULL || fault_no_memory(&load->fault);
}

static bool check_width(struct load *load)
{
    const struct records *records = &load->records;
    const struct mapping *mapping = load->mapping;
    for (size_t i = 0; i < mapping->width || i < records->filled; i++) {
        int column = i < mapping->width ? mapping->columns[i] : COLUMN_UNNAMED;
        if (column == COLUMN_UNNAMED && i < records->filled && !field_is_blank(&records->fields[i]))
            return fault_advise(&load->fault, ERROR_FIELD_COUNT,
                                "Quote values that hold the delimiter, or name another with --delimiter.",
                                "Field %zu, '%s', has no column.", i + 1,
                                span_excerpt(records->fields[i].value).text);
        if (column != COLUMN_UNNAMED && i >= records->count) {
            load->failed_column = column;
            return fault_set(&load->fault, ERROR_FIELD_COUNT, "The row ends after %zu of its %zu fields.",
                             records->count, mapping->width);
        }
    }
    return true;
}

/* In a file of one column, "", blanks and the column's name are values. */
bool load_next(struct load *load)
{
    const struct import_request *request = load->request;
    struct records *records = &load->records;
    while (records_next(records)) {
        if (is_json(load) && records->complete)
            return map_keys(load);
        if (is_json(load))
            continue;
        const struct mapping *mapping = load->mapping;
        bool is_value = mapping->width == 1 && records->count == 1 && records->fields[0].kind == FIELD_TEXT;
        bool is_whole = records->count >= mapping->width;
        bool may_be_left_out = mapping->width > 1 && !request->keep_totals;
        if (records->filled == 0 && !is_value && !(is_whole && request->keep_blank_rows))
            load->blank_rows += is_whole;
        else if (may_be_left_out && !request->no_header && has_names_of(load, mapping))
            load->repeated_headers++;
        else if (may_be_left_out && !totals_add(&load->totals, records))
            return false;
        else if (load->totals.line == 0)
            return check_width(load);
    }
    return false;
}

static bool read_field(struct load *load, int column, const struct field *field, struct span *value)
{
    return value_read(&load->notation, column, mx_column_type(load->table.query, column), field, value);
}

/* Reads on, only for what other values show of the notation, until the field can be read. A regular file is
 * read to its end, and a pipe as far as it has been. Other faults are left for the load itself to meet. */
static bool settle(struct load *load, int column, const struct field *field, struct span *value)
{
    const struct input *input = &load->records.input;
    struct fault fault = { 0 };
    struct records ahead = { .input = input_preview(input, &fault), .dialect = load->records.dialect };
    if (input->size > 0)
        ahead.input =
            (struct input){ load->request, &fault, input->descriptor, input->size, .offset = load->origin };
    (void)input_skip_to(&ahead.input, input->line_number + 1);
    bool settled = false;
    for (const struct records *row = &load->records; row != NULL;
         row = !settled && records_next(&ahead) ? &ahead : NULL) {
        for (size_t i = 0; i < row->count && (is_json(load) || i < load->mapping->width); i++) {
            int other =
                is_json(load) ? table_find(&load->table, row->fields[i].key) : load->mapping->columns[i];
            if (other >= 0)
                (void)read_field(load, other, &row->fields[i], value);
        }
        load->fault.number = 0;
        settled = read_field(load, column, field, value);
    }
    records_free(&ahead);
    if (fault.number == -MX_CANCELLED)
        load->fault = fault;
    return settled;
}

static bool bind_field(struct load *load, int param, int column, const struct field *field)
{
    mx_stmt *insert = load->mapping->insert;
    const mx_type *type = mx_column_type(load->table.query, column);
    struct span value = field->value;
    struct plain_number plain;
    bool is_plain =
        type->kind >= MX_TYPE_SMALLINT && type->kind <= MX_TYPE_DOUBLE && load->request->null_text == NULL &&
        value_is_plain(value, &plain) &&
        (plain.places == 0 || (plain.places <= type->scale && load->notation.decimal_mark == '.'));
    if (!is_plain && !read_field(load, column, field, &value) &&
        !(load->fault.ambiguous && settle(load, column, field, &value)))
        return false;
    int code = is_plain && plain.places == 0 ? mx_bind_int64(insert, param, plain.digits)
               : value.text == NULL          ? mx_bind_null(insert, param)
                                             : mx_bind_text(insert, param, value.text, value.length);
    return code == MX_OK || fault_from_engine(&load->fault, load->table.conn);
}

bool load_insert(struct load *load)
{
    int param = 0;
    for (size_t i = 0; i < load->mapping->width; i++) {
        int column = load->mapping->columns[i];
        if (column >= 0 && !bind_field(load, param++, column, &load->records.fields[i])) {
            load->failed_column = column;
            return false;
        }
    }
    if (mx_execute(load->mapping->insert) < 0)
        return fault_from_engine(&load->fault, load->table.conn);
    load->rows++;
    return true;
}

void load_free(struct load *load)
{
    for (size_t i = 0; i < COUNT_OF(load->mappings); i++)
        free_mapping(&load->mappings[i]);
    records_free(&load->records);
    table_close(&load->table);
    free(load->notation.orders);
    free(load->notation.scratch.data);
    free(load->totals.sums);
}
