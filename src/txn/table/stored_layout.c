/* A layout as bytes, for a rollback image to carry. */
#include <limits.h>
#include <string.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/status.h"
#include "txn/table/layout.h"
#include "value/row.h"
#include "value/type.h"
#include "value/value.h"

enum layout_flag {
    HAS_SYSKEY = 1,
    HAS_FIELDS = 2,
    HAS_COMPUTED = 4
};

static int append_text(struct buffer *out, const char *text)
{
    return buffer_append_counted(out, slice_of(text, text == NULL ? 0 : strlen(text)));
}

static int encode_computed(struct buffer *out, const struct layout *layout)
{
    TRY(buffer_append_varint(out, (uint64_t)layout->expression_count));
    for (int i = 0; i < layout->expression_count; i++) {
        TRY(type_encode(out, &layout->expressions[i].type));
        TRY(append_text(out, layout->expressions[i].sql));
    }
    for (const struct layout_key *key = layout->keys; key < layout->keys + layout->key_count; key++) {
        TRY(buffer_append_varint(out, key->is_computed));
        TRY(append_text(out, key->condition));
        TRY(buffer_append_varint(out, (uint64_t)key->read_count));
        for (int i = 0; i < key->read_count; i++) {
            TRY(buffer_append_varint(out, (uint64_t)key->reads[i]));
            TRY(append_text(out, layout->column_names[key->reads[i]]));
        }
    }
    return STATUS_OK;
}

/* All numbers are varints:
 *
 *     flags, column count, each type, the absent values as a counted row (empty if there are none),
 *     key count, and for each key: tree, part count, and for each part: column * 2 + descending,
 *     and with HAS_FIELDS: field count, each column's field,
 *     and with HAS_COMPUTED: expression count, each one's type and counted text, and for each key:
 *     whether it is computed, its counted condition, read count, and each such column and its counted name */
int layout_encode(struct buffer *out, const struct layout *layout)
{
    TRY(buffer_append_varint(out, (layout->has_syskey ? HAS_SYSKEY : 0) |
                                      (layout->fields != NULL ? HAS_FIELDS : 0) |
                                      (layout_has_computed_key(layout) ? HAS_COMPUTED : 0)));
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
    return layout_has_computed_key(layout) ? encode_computed(out, layout) : STATUS_OK;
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

static int decode_key(struct slice *in, struct arena *arena, struct diag *diag, struct layout_key *key)
{
    if (!take_varint(in, &key->tree))
        return damaged_layout(diag);
    TRY(take_number(in, diag, LIMIT_KEY_PARTS + 1, &key->part_count));
    struct key_part *parts = ARENA_ARRAY(arena, struct key_part, key->part_count);
    TRY_ALLOC(key->parts = parts);
    key->name = "a key";
    for (int i = 0; i < key->part_count; i++) {
        int code;
        TRY(take_number(in, diag, INT_MAX, &code));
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

/* An empty one is NULL. */
static int take_text(struct slice *in, struct arena *arena, struct diag *diag, const char **text)
{
    struct slice bytes;
    if (!take_counted(in, &bytes))
        return damaged_layout(diag);
    if (bytes.length > 0)
        TRY_ALLOC(*text = arena_strndup(arena, bytes.data, bytes.length));
    return STATUS_OK;
}

static int decode_reads(struct slice *in, struct arena *arena, struct diag *diag, int column_count,
                        const char **names, struct layout_key *key)
{
    int is_computed = 0;
    TRY(take_number(in, diag, 1, &is_computed));
    key->is_computed = is_computed != 0;
    TRY(take_text(in, arena, diag, &key->condition));
    TRY(take_number(in, diag, column_count, &key->read_count));
    int *reads = ARENA_ARRAY(arena, int, key->read_count);
    TRY_ALLOC(key->reads = reads);
    for (int i = 0; i < key->read_count; i++) {
        TRY(take_number(in, diag, column_count - 1, &reads[i]));
        TRY(take_text(in, arena, diag, &names[reads[i]]));
    }
    return STATUS_OK;
}

static int decode_computed(struct slice *in, struct arena *arena, struct diag *diag, struct layout_key *keys,
                           struct layout *layout)
{
    TRY(take_number(in, diag, LIMIT_INDEXES * LIMIT_KEY_PARTS, &layout->expression_count));
    struct key_expression *expressions = ARENA_ARRAY(arena, struct key_expression, layout->expression_count);
    const char **names = ARENA_ARRAY(arena, const char *, layout->column_count);
    TRY_ALLOC(layout->expressions = expressions);
    TRY_ALLOC(layout->column_names = names);
    for (int i = 0; i < layout->expression_count; i++)
        TRY(type_decode(in, &expressions[i].type) ? take_text(in, arena, diag, &expressions[i].sql)
                                                  : damaged_layout(diag));
    for (int i = 0; i < layout->key_count; i++)
        TRY(decode_reads(in, arena, diag, layout->column_count, names, &keys[i]));
    return STATUS_OK;
}

static bool has_its_parts(const struct layout *layout, const struct layout_key *key)
{
    bool has = true;
    for (int i = 0; i < key->part_count; i++) {
        int expression = layout_expression_of(layout, key->parts[i].column);
        if (expression >= 0)
            has = has && key->is_computed && expression < layout->expression_count &&
                  layout->expressions[expression].sql != NULL;
        else
            has = has && key->parts[i].column < layout->column_count + layout->has_syskey;
    }
    return has;
}

int layout_decode(struct slice *in, struct arena *arena, struct diag *diag, struct layout *layout)
{
    *layout = (struct layout){ .name = "a table" };
    int flags;
    TRY(take_number(in, diag, HAS_SYSKEY | HAS_FIELDS | HAS_COMPUTED, &flags));
    TRY(decode_columns(in, arena, diag, layout));
    layout->has_syskey = (flags & HAS_SYSKEY) != 0;
    TRY(take_number(in, diag, (int)in->length, &layout->key_count));
    if (layout->key_count == 0 || layout->column_count == 0)
        return damaged_layout(diag);
    struct layout_key *keys = ARENA_ARRAY(arena, struct layout_key, layout->key_count);
    TRY_ALLOC(layout->keys = keys);
    for (int i = 0; i < layout->key_count; i++)
        TRY(decode_key(in, arena, diag, &keys[i]));
    layout->id = keys[0].tree;
    if (flags & HAS_FIELDS)
        TRY(decode_fields(in, arena, diag, layout));
    if (flags & HAS_COMPUTED)
        TRY(decode_computed(in, arena, diag, keys, layout));
    for (int i = 0; i < layout->key_count; i++) {
        if (!has_its_parts(layout, &keys[i]))
            return damaged_layout(diag);
    }
    return STATUS_OK;
}
