/* Slots to bytes and back, in the stored form of rows and keys. */
#include "exec/packer.h"

#include "value/key.h"
#include "value/row.h"

int packer_create(struct packer *packer, struct run *run, struct slot_list slots)
{
    *packer = (struct packer){ .run = run, .slots = slots };
    TRY_ALLOC(packer->types = ARENA_ARRAY(&run->lifetime, struct type, slots.count));
    TRY_ALLOC(packer->values = ARENA_ARRAY(&run->lifetime, struct value, slots.count));
    for (int i = 0; i < slots.count; i++)
        packer->types[i] = *run_slot_type(run, slots.items[i]);
    return STATUS_OK;
}

void packer_free(struct packer *packer)
{
    buffer_free(&packer->bytes);
}

int packer_key(struct packer *packer, struct slice *key)
{
    packer->bytes.length = 0;
    for (int i = 0; i < packer->slots.count; i++)
        TRY(key_append(&packer->bytes, &packer->types[i], &packer->run->slots[packer->slots.items[i]],
                       false));
    *key = buffer_slice(&packer->bytes);
    return STATUS_OK;
}

int packer_pack(struct packer *packer, struct slice *row)
{
    packer->bytes.length = 0;
    for (int i = 0; i < packer->slots.count; i++)
        value_copy(&packer->values[i], &packer->run->slots[packer->slots.items[i]]);
    if (packer->slots.count > 0)
        TRY(row_encode(&packer->bytes, packer->types, packer->values, packer->slots.count));
    *row = buffer_slice(&packer->bytes);
    return STATUS_OK;
}

int packer_keep(struct packer *packer, struct arena *arena, struct slice *row)
{
    TRY(packer_pack(packer, row));
    if (row->length > 0)
        TRY_ALLOC(row->data = arena_copy(arena, row->data, row->length));
    return STATUS_OK;
}

int packer_unpack(const struct packer *packer, struct slice row)
{
    struct row_reader reader = { 0 };
    bool is_sound = packer->slots.count == 0 || row_open(&reader, row);
    for (int i = 0; is_sound && i < packer->slots.count; i++)
        is_sound = row_field(&reader, i, &packer->types[i], &packer->run->slots[packer->slots.items[i]]);
    if (!is_sound)
        return diag_error(packer->run->diag, ERR_DAMAGED,
                          "A row that the query set aside cannot be read back.");
    return STATUS_OK;
}
