/* Matching fields to columns, telling rows from other lines, and inserting them. */
#include "shell/import/load.h"

#include <argz.h>
#include <stdlib.h>

#include "shell/base/interrupt.h"

static void free_mapping(struct mapping *mapping)
{
    (void)mx_free(mapping->insert);
    free(mapping->columns);
    free(mapping->names);
}

/* To the columns that the record names, or else to all in their order. */
static bool map(struct load *load, bool by_name)
{
    const struct field *fields = load->records.fields;
    size_t width = by_name ? load->records.filled : load->table.count;
    struct mapping *mapping = &load->mappings[load->mappings_made++ % COUNT_OF(load->mappings)];
    free_mapping(mapping);
    *mapping = (struct mapping){ .columns = calloc(width + 1, sizeof(struct column *)), .width = width };
    load->mapping = mapping;
    for (size_t i = 0, size = 0; i < width; i++) {
        if (mapping->columns == NULL || (by_name && argz_add(&mapping->names, &size, fields[i].name) != 0))
            return import_out_of_memory(load);
        mapping->columns[i] = by_name ? table_find(&load->table, fields[i].name) : &load->table.columns[i];
    }
    return table_prepare(&load->table, mapping->columns, width, &mapping->insert, load);
}

/* `if_none` is the advice for a record that names no column at all. */
static bool map_by_name(struct load *load, const char *if_none)
{
    struct match match = table_match(&load->table, &load->records);
    if (match.twice != NULL)
        return import_fail(load, ERROR_COLUMN_TWICE, "The column %s is named twice.", match.twice);
    if (match.unknown != NULL && (match.named == 0 || !load->request->skip_unknown))
        return import_advise(load, ERROR_NO_COLUMN,
                             match.named == 0 ? if_none : "To leave it out, say --skip-unknown.",
                             "'%s' names no column of %s, which has %s.", match.unknown, load->table.name,
                             load->table.column_names);
    return map(load, true);
}

static bool has_names_of(const struct records *records, const struct mapping *mapping)
{
    const char *name = mapping->names;
    for (size_t i = 0; records->filled == mapping->width && i < mapping->width;
         i++, name += strlen(name) + 1) {
        if (strcmp(name, records->fields[i].name) != 0)
            return false;
    }
    return records->filled == mapping->width && mapping->insert != NULL;
}

static bool map_keys(struct load *load)
{
    for (size_t i = 0; i < COUNT_OF(load->mappings); i++) {
        load->mapping = &load->mappings[i];
        if (has_names_of(&load->records, load->mapping))
            return true;
    }
    return map_by_name(load, "Nor does any other key.");
}

/* A file with nothing in it needs no header: it ends here, with no failure. */
bool load_start(struct load *load)
{
    const struct import_request *request = load->request;
    struct records *records = &load->records;
    load->notation = (struct notation){ request, load, .decimal_mark = request->decimal_mark };
    bool found = load_find_header(load);
    bool is_json = records->dialect.format == IMPORT_JSONL;
    bool has_header = !is_json && !request->no_header && request->format != IMPORT_LINES;
    while (found && has_header && records->filled == 0)
        found = records_next(records);
    if (request->header_line > 0 && !(found && has_header))
        return import_advise(load, ERROR_NO_COLUMN, "Check --header-line.", "The file %s.",
                             has_header ? "ends before its header" : "has no header");
    if (!found || is_json)
        return found;
    if (request->format == IMPORT_LINES && load->table.count != 1)
        return import_advise(load, ERROR_FIELD_COUNT, "Name it, as in --into 'table (column)'.",
                             "Lines go into one column.");
    if (!has_header)
        return map(load, false);
    return map_by_name(load, "If the file has no header, say --no-header; for plain text, say --input-format "
                             "lines. See also --delimiter and --header-line.");
}

static bool check_width(struct load *load)
{
    const struct records *records = &load->records;
    const struct mapping *mapping = load->mapping;
    if (records->count < mapping->width) {
        load->column = mapping->columns[records->count];
        return import_fail(load, ERROR_FIELD_COUNT, "The row ends after %zu of its %zu fields.",
                           records->count, mapping->width);
    }
    for (size_t i = load->request->skip_unknown ? mapping->width : 0; i < records->filled; i++) {
        if ((i >= mapping->width || mapping->columns[i] == NULL) && !field_is_blank(&records->fields[i]))
            return import_advise(load, ERROR_FIELD_COUNT,
                                 "Quote values that hold the delimiter, or name another with --delimiter.",
                                 "Field %zu, '%s', has no column.", i + 1, records->fields[i].value.text);
    }
    return true;
}

/* In a file of one column, "", blanks and the column's name are values. */
bool load_next(struct load *load)
{
    const struct import_request *request = load->request;
    struct records *records = &load->records;
    while (records_next(records)) {
        if (records->dialect.format == IMPORT_JSONL && records->json.end == 0)
            continue;
        if (records->dialect.format == IMPORT_JSONL)
            return map_keys(load);
        const struct mapping *mapping = load->mapping;
        bool is_value = mapping->width == 1 && records->count == 1 && records->fields[0].kind != FIELD_EMPTY;
        bool is_whole = records->count >= mapping->width;
        bool may_be_left_out = mapping->width > 1 && !request->keep_totals;
        if (records->filled == 0 && !is_value && !(is_whole && request->keep_blank_rows))
            load->blank_rows += is_whole;
        else if (may_be_left_out && !request->no_header && has_names_of(records, mapping))
            load->repeated_headers++;
        else if (may_be_left_out && !load_add_to_sums(load))
            return false;
        else if (load->totals_line == 0)
            return check_width(load);
    }
    return false;
}

/* Reads a record's values only for what they show of the notation. */
static void learn_from(struct load *load, const struct records *records)
{
    bool is_json = records->dialect.format == IMPORT_JSONL;
    for (size_t i = 0; i < records->count && (is_json || i < load->mapping->width); i++) {
        const struct field *field = &records->fields[i];
        struct column *column = is_json ? table_find(&load->table, field->name) : load->mapping->columns[i];
        if (column != NULL)
            (void)value_read(&load->notation, column, field, &(struct value){ 0 });
    }
}

/* Looks ahead until another value settles this one: in a regular file to its end, and in a pipe as far as it
 * has been read. Other faults are left for the load itself to meet. */
static void settle(struct load *load, struct column *column, const struct field *field)
{
    const struct input *input = &load->records.input;
    struct records ahead = { .input = input_preview(input), .dialect = load->records.dialect };
    if (input->size > 0)
        ahead.input =
            (struct input){ load->request, load, input->descriptor, input->size, .offset = load->origin };
    learn_from(load, &load->records);
    bool more = input_skip_to(&ahead.input, input->line_number + 1);
    while (more && !value_read(&load->notation, column, field, &(struct value){ 0 }) &&
           (more = records_next(&ahead)))
        learn_from(load, &ahead);
    records_free(&ahead);
}

static bool read_field(struct load *load, struct column *column, const struct field *field,
                       struct value *value)
{
    load->is_trial = true;
    load->notation.is_ambiguous = false;
    bool is_read = value_read(&load->notation, column, field, value);
    if (load->notation.is_ambiguous)
        settle(load, column, field);
    load->is_trial = false;
    if (!is_read && interrupt_pending())
        return import_fail(load, -MX_CANCELLED, "Interrupted.");
    return is_read || value_read(&load->notation, column, field, value);
}

static bool bind_field(struct load *load, int param, struct column *column, const struct field *field)
{
    mx_stmt *insert = load->mapping->insert;
    struct value value;
    load->column = column;
    if (!read_field(load, column, field, &value))
        return false;
    int code = value.is_integer          ? mx_bind_int64(insert, param, value.integer)
               : value.span.text == NULL ? mx_bind_null(insert, param)
               : column->type->kind == MX_TYPE_BLOB
                   ? mx_bind_blob(insert, param, value.span.text, value.span.length)
                   : mx_bind_text(insert, param, value.span.text, value.span.length);
    return code == MX_OK || import_fail_with_engine(load);
}

bool load_insert(struct load *load)
{
    int param = 0;
    for (size_t i = 0; i < load->mapping->width; i++) {
        struct column *column = load->mapping->columns[i];
        if (column != NULL && !bind_field(load, param++, column, &load->records.fields[i]))
            return false;
    }
    load->column = NULL;
    if (mx_execute(load->mapping->insert) < 0)
        return import_fail_with_engine(load);
    load->rows++;
    return true;
}

void load_free(struct load *load)
{
    for (size_t i = 0; i < COUNT_OF(load->mappings); i++)
        free_mapping(&load->mappings[i]);
    records_free(&load->records);
    table_close(&load->table);
    free(load->notation.scratch.data);
    free(load->sums);
}
