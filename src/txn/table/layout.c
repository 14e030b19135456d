/* Encoding and decoding the keys and rows of a table, and the stored form of its layout. */
#include "txn/table/layout.h"

#include <stdio.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "base/limits.h"
#include "value/key.h"
#include "value/value.h"

static const struct type syskey_type = { .kind = TYPE_LARGEINT, .precision = 19 };

const struct type *layout_type(const struct layout *layout, int column)
{
    return column == layout->column_count ? &syskey_type : &layout->types[column];
}

int layout_append_part(struct buffer *key, const struct layout *layout, const struct key_part *part,
                       const struct value *value)
{
    if (part->column < layout->column_count)
        return key_append(key, &layout->types[part->column], value, part->descending);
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
    for (int i = 0; is_sound && i < layout->keys[key].part_count; i++) {
        int column = layout->keys[key].parts[i].column;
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
        if (part->column < layout->column_count)
            part_size =
                key_part_size(slice_from(bytes, size), &layout->types[part->column], part->descending);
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

struct key_description layout_describe_columns(const struct layout *layout, int count, const int *columns,
                                               const struct value *values)
{
    struct key_description description = { "(" };
    for (int i = 0; i < count; i++)
        describe(&description, i == 0 ? "" : ", ",
                 columns[i] == layout->column_count ? "SYSKEY" : layout->column_names[columns[i]]);
    for (int i = 0; i < count; i++)
        describe(&description, i == 0 ? ") = (" : ", ",
                 value_quote(layout_type(layout, columns[i]), &values[columns[i]]).text);
    describe(&description, "", ")");
    return description;
}

struct key_description layout_describe_key(const struct layout *layout, int key, const struct value *values)
{
    int columns[LIMIT_KEY_PARTS + 1];
    for (int i = 0; i < layout->keys[key].part_count; i++)
        columns[i] = layout->keys[key].parts[i].column;
    return layout_describe_columns(layout, layout->keys[key].part_count, columns, values);
}

enum layout_flag {
    HAS_SYSKEY = 1,
    HAS_FIELDS = 2
};

/* All numbers are varints:
 *
 *     flags, column count, each type, the absent values as a counted row (empty if there are none),
 *     key count, and for each key: tree, part count, and for each part: column * 2 + descending,
 *     and with HAS_FIELDS: field count, each column's field */
int layout_encode(struct buffer *out, const struct layout *layout)
{
    TRY(buffer_append_varint(out, (layout->has_syskey ? HAS_SYSKEY : 0) |
                                      (layout->fields != NULL ? HAS_FIELDS : 0)));
    TRY(buffer_append_varint(out, (uint64_t)layout->column_count));
    for (int i = 0; i < layout->column_count; i++)
        TRY(type_encode(out, &layout->types[i]));

    struct buffer absent = { 0 };
    int status = layout->absent == NULL
                     ? STATUS_OK
                     : row_encode(&absent, layout->types, layout->absent, layout->column_count);
    if (status == STATUS_OK)
        status = buffer_append_counted(out, buffer_slice(&absent));
    buffer_free(&absent);
    TRY(status);

    TRY(buffer_append_varint(out, (uint64_t)layout->key_count));
    for (const struct layout_key *key = layout->keys; key < layout->keys + layout->key_count; key++) {
        TRY(buffer_append_varint(out, key->tree));
        TRY(buffer_append_varint(out, (uint64_t)key->part_count));
        for (int i = 0; i < key->part_count; i++)
            TRY(buffer_append_varint(out, (uint64_t)key->parts[i].column * 2 + key->parts[i].descending));
    }
    if (layout->fields != NULL)
        TRY(buffer_append_varint(out, (uint64_t)layout->field_count));
    for (int i = 0; layout->fields != NULL && i < layout->column_count; i++)
        TRY(buffer_append_varint(out, (uint64_t)layout->fields[i]));
    return STATUS_OK;
}

static int damaged_layout(struct diag *diag)
{
    return diag_error(diag, ERR_DAMAGED, "The database is damaged: a table's stored layout cannot be read.");
}

static int take_number(struct slice *in, struct diag *diag, int most, int *number)
{
    uint64_t taken;
    if (!take_varint(in, &taken) || taken > (uint64_t)most)
        return damaged_layout(diag);
    *number = (int)taken;
    return STATUS_OK;
}

static int decode_columns(struct slice *in, struct arena *arena, struct diag *diag, struct layout *layout)
{
    TRY(take_number(in, diag, LIMIT_COLUMNS, &layout->column_count));
    struct type *types = ARENA_ARRAY(arena, struct type, layout->column_count);
    TRY_ALLOC(layout->types = types);
    for (int i = 0; i < layout->column_count; i++) {
        if (!type_decode(in, &types[i]))
            return damaged_layout(diag);
    }
    struct record absent = { 0 };
    if (!take_counted(in, &absent.row))
        return damaged_layout(diag);
    if (absent.row.length == 0)
        return STATUS_OK;
    struct value *values = ARENA_ARRAY(arena, struct value, layout->column_count);
    TRY_ALLOC(values);
    TRY(layout_read_all(layout, diag, &absent, values));
    layout->absent = values;
    return STATUS_OK;
}

static int decode_key(struct slice *in, struct arena *arena, struct diag *diag, int slot_count,
                      struct layout_key *key)
{
    if (!take_varint(in, &key->tree))
        return damaged_layout(diag);
    TRY(take_number(in, diag, LIMIT_KEY_PARTS + 1, &key->part_count));
    struct key_part *parts = ARENA_ARRAY(arena, struct key_part, key->part_count);
    TRY_ALLOC(key->parts = parts);
    key->name = "a key";
    for (int i = 0; i < key->part_count; i++) {
        int code;
        TRY(take_number(in, diag, slot_count * 2 - 1, &code));
        parts[i] = (struct key_part){ .column = code / 2, .descending = code % 2 != 0 };
    }
    return STATUS_OK;
}

static int decode_fields(struct slice *in, struct arena *arena, struct diag *diag, struct layout *layout)
{
    int *fields = ARENA_ARRAY(arena, int, layout->column_count);
    TRY_ALLOC(layout->fields = fields);
    TRY(take_number(in, diag, LIMIT_FIELDS, &layout->field_count));
    for (int i = 0; i < layout->column_count; i++) {
        TRY(take_number(in, diag, LIMIT_FIELDS, &fields[i]));
        if (fields[i] >= layout->field_count || (i > 0 && fields[i] <= fields[i - 1]))
            return damaged_layout(diag);
    }
    return STATUS_OK;
}

int layout_decode(struct slice *in, struct arena *arena, struct diag *diag, struct layout *layout)
{
    *layout = (struct layout){ .name = "a table" };
    int flags;
    TRY(take_number(in, diag, HAS_SYSKEY | HAS_FIELDS, &flags));
    TRY(decode_columns(in, arena, diag, layout));
    layout->has_syskey = (flags & HAS_SYSKEY) != 0;
    TRY(take_number(in, diag, (int)in->length, &layout->key_count));
    if (layout->key_count == 0 || layout->column_count == 0)
        return damaged_layout(diag);
    struct layout_key *keys = ARENA_ARRAY(arena, struct layout_key, layout->key_count);
    TRY_ALLOC(layout->keys = keys);
    for (int i = 0; i < layout->key_count; i++)
        TRY(decode_key(in, arena, diag, layout->column_count + layout->has_syskey, &keys[i]));
    layout->id = keys[0].tree;
    return flags & HAS_FIELDS ? decode_fields(in, arena, diag, layout) : STATUS_OK;
}

bool unique_applies(const struct layout *layout, int key, const struct value *values)
{
    if (key == 0 && layout->has_syskey)
        return !values[layout->column_count].is_null &&
               values[layout->column_count].exact < PROVISIONAL_SYSKEY;
    bool applies = layout->keys[key].unique;
    for (int i = 0; applies && i < layout->keys[key].part_count; i++)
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
