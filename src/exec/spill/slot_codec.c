/* Slots to bytes and back, in the stored form of rows and keys. */
#include "exec/spill/slot_codec.h"

#include "value/key.h"
#include "value/row.h"

int slot_codec_create(struct slot_codec *codec, struct run *run, struct slot_list slots)
{
    *codec = (struct slot_codec){ .run = run, .slots = slots };
    TRY_ALLOC(codec->types = ARENA_ARRAY(&run->lifetime, struct type, slots.count));
    TRY_ALLOC(codec->values = ARENA_ARRAY(&run->lifetime, struct value, slots.count));
    for (int i = 0; i < slots.count; i++)
        codec->types[i] = *run_slot_type(run, slots.items[i]);
    return STATUS_OK;
}

void slot_codec_free(struct slot_codec *codec)
{
    buffer_free(&codec->bytes);
}

int slot_codec_key(struct slot_codec *codec, struct slice *key)
{
    codec->bytes.length = 0;
    for (int i = 0; i < codec->slots.count; i++)
        TRY(key_append(&codec->bytes, &codec->types[i], &codec->run->slots[codec->slots.items[i]], false));
    *key = buffer_slice(&codec->bytes);
    return STATUS_OK;
}

int slot_codec_encode(struct slot_codec *codec, struct slice *row)
{
    codec->bytes.length = 0;
    for (int i = 0; i < codec->slots.count; i++)
        value_copy(&codec->values[i], &codec->run->slots[codec->slots.items[i]]);
    if (codec->slots.count > 0)
        TRY(row_encode(&codec->bytes, codec->types, codec->values, codec->slots.count));
    *row = buffer_slice(&codec->bytes);
    return STATUS_OK;
}

int slot_codec_keep(struct slot_codec *codec, struct arena *arena, struct slice *row)
{
    TRY(slot_codec_encode(codec, row));
    if (row->length > 0)
        TRY_ALLOC(row->data = arena_copy(arena, row->data, row->length));
    return STATUS_OK;
}

int slot_codec_decode(const struct slot_codec *codec, struct slice row)
{
    struct row_reader reader = { 0 };
    bool is_sound = codec->slots.count == 0 || row_open(&reader, row);
    for (int i = 0; is_sound && i < codec->slots.count; i++)
        is_sound = row_field(&reader, i, &codec->types[i], &codec->run->slots[codec->slots.items[i]]);
    return is_sound ? STATUS_OK : slot_codec_damaged(codec->run->diag);
}

int slot_codec_damaged(struct diag *diag)
{
    return diag_error(diag, ERR_DAMAGED, "A row that the query set aside cannot be read back.");
}
