/* Encoding and decoding the keys and rows of a table. */
#include "txn/table/layout.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/limits.h"
#include "value/key.h"
#include "value/value.h"

static const struct type syskey_type = { .kind = TYPE_LARGEINT, .precision = 19 };

const struct type *layout_type(const struct layout *layout, int column)
{
    if (column < layout->column_count)
        return &layout->types[column];
    return column == layout->column_count ? &syskey_type
                                          : &layout->expressions[layout_expression_of(layout, column)].type;
}

bool layout_has_computed_key(const struct layout *layout)
{
    bool has = false;
    for (int key = 1; key < layout->key_count; key++)
        has = has || layout->keys[key].is_computed;
    return has;
}

bool layout_key_depends_on(const struct layout_key *key, int column)
{
    bool depends = false;
    for (int i = 0; i < layout_key_reads(key); i++)
        depends = depends || layout_key_read(key, i) == column;
    return depends;
}

int layout_append_part(struct buffer *key, const struct layout *layout, const struct key_part *part,
                       const struct value *value)
{
    if (part->column != layout->column_count)
        return key_append(key, layout_type(layout, part->column), value, part->descending);
    uint64_t syskey = value->exact < 0 ? 0 : (uint64_t)value->exact;
    if (value->is_null)
        syskey = UINT64_MAX;
    return buffer_append_u64(key, part->descending ? ~syskey : syskey);
}

void key_past_prefix(struct buffer *key)
{
    while (key->length > 0 && (unsigned char)key->data[key->length - 1] == 0xFF)
        key->length--;
    if (key->length > 0)
        key->data[key->length - 1] = (char)((unsigned char)key->data[key->length - 1] + 1);
}

static int damaged_row(const struct layout *layout, struct diag *diag)
{
    return diag_error(diag, ERR_DAMAGED, "The database is damaged: a row of %s cannot be read.",
                      layout->name);
}

static inline bool read_column(const struct layout *layout, const struct record *record,
                               const struct row_reader *reader, int column, struct value *value)
{
    if (column == layout->column_count) {
        if (record->key.length < SYSKEY_SIZE)
            return false;
        *value = value_exact((int64_t)get_u64(record->key.data + record->key.length - SYSKEY_SIZE));
        return true;
    }
    if (layout_field(layout, column) < reader->count)
        return row_field(reader, layout_field(layout, column), &layout->types[column], value);
    *value = layout->absent == NULL ? value_null() : layout->absent[column];
    return true;
}

int layout_read(const struct layout *layout, struct diag *diag, const struct record *record, int count,
                const int *columns, const int *targets, struct value *values)
{
    struct row_reader reader;
    if (!row_open(&reader, record->row))
        return damaged_row(layout, diag);
    for (int i = 0; i < count; i++) {
        if (!read_column(layout, record, &reader, columns[i], &values[targets[i]]))
            return damaged_row(layout, diag);
    }
    return STATUS_OK;
}

int layout_read_all(const struct layout *layout, struct diag *diag, const struct record *record,
                    struct value *values)
{
    struct row_reader reader;
    if (!row_open(&reader, record->row))
        return damaged_row(layout, diag);
    for (int column = 0; column < layout->column_count + layout->has_syskey; column++) {
        if (!read_column(layout, record, &reader, column, &values[column]))
            return damaged_row(layout, diag);
    }
    return STATUS_OK;
}

int layout_read_key(const struct layout *layout, struct diag *diag, const struct record *record, int key,
                    struct value *values)
{
    struct row_reader reader;
    bool is_sound = row_open(&reader, record->row);
    for (int i = 0; is_sound && i < layout_key_reads(&layout->keys[key]); i++) {
        int column = layout_key_read(&layout->keys[key], i);
        is_sound = read_column(layout, record, &reader, column, &values[column]);
    }
    return is_sound ? STATUS_OK : damaged_row(layout, diag);
}

int layout_append_key(struct buffer *out, const struct layout *layout, int key, const struct value *values)
{
    for (int i = 0; i < layout->keys[key].part_count; i++) {
        const struct key_part *part = &layout->keys[key].parts[i];
        TRY(layout_append_part(out, layout, part, &values[part->column]));
    }
    return STATUS_OK;
}

size_t layout_prefix_size(const struct layout *layout, int key, int part_count, struct slice bytes)
{
    const struct layout_key *own = &layout->keys[key];
    size_t size = 0;
    for (int i = 0; i < part_count; i++) {
        const struct key_part *part =
            i < own->part_count ? &own->parts[i] : &layout->keys[0].parts[i - own->part_count];
        size_t part_size = SYSKEY_SIZE;
        if (part->column != layout->column_count)
            part_size =
                key_part_size(slice_from(bytes, size), layout_type(layout, part->column), part->descending);
        if (part_size == 0 || size + part_size > bytes.length)
            return 0;
        size += part_size;
    }
    return size;
}

static void describe(struct key_description *description, const char *separator, const char *text)
{
    size_t length = strlen(description->text);
    (void)snprintf(description->text + length, sizeof description->text - length, "%s%s", separator, text);
}

struct key_description layout_describe_columns(const struct layout *layout, const struct diag *diag,
                                               int count, const int *columns, const struct value *values)
{
    struct key_description description = { "(" };
    bool is_hidden = diag->hides_rows != NULL && diag->hides_rows(diag, layout->id);
    for (int i = 0; i < count; i++)
        describe(&description, i == 0 ? "" : ", ",
                 columns[i] == layout->column_count ? "SYSKEY" : layout->column_names[columns[i]]);
    for (int i = 0; i < count; i++)
        describe(&description, i == 0 ? ") = (" : ", ",
                 is_hidden ? "hidden"
                           : value_quote(layout_type(layout, columns[i]), &values[columns[i]]).text);
    describe(&description, "", ")");
    return description;
}

struct key_description layout_describe_key(const struct layout *layout, const struct diag *diag, int key,
                                           const struct value *values)
{
    int columns[LIMIT_KEY_PARTS + 1];
    int count = MIN(layout_key_reads(&layout->keys[key]), LIMIT_KEY_PARTS + 1);
    for (int i = 0; i < count; i++)
        columns[i] = layout_key_read(&layout->keys[key], i);
    return layout_describe_columns(layout, diag, count, columns, values);
}

bool unique_applies(const struct layout *layout, int key, const struct value *values)
{
    if (key == 0 && layout->has_syskey)
        return !values[layout->column_count].is_null &&
               values[layout->column_count].exact < PROVISIONAL_SYSKEY;
    bool applies = layout->keys[key].unique;
    for (int i = 0; applies && !layout->keys[key].is_computed && i < layout->keys[key].part_count; i++)
        applies = !values[layout->keys[key].parts[i].column].is_null;
    return applies;
}

int record_keep(struct buffer *copy, struct record *record)
{
    TRY(buffer_set(copy, record->key));
    TRY(buffer_append_slice(copy, record->row));
    record->key.data = copy->data;
    record->row.data = copy->data + record->key.length;
    return STATUS_OK;
}
