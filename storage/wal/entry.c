/* Encoding, decoding and relocating entries. */
#include "storage/wal/entry.h"

enum {
    LONGEST_HEAD = 1 + 7 * VARINT_MAX_SIZE
};

int entry_encode(struct buffer *out, const struct batch_entry *entry)
{
    TRY(buffer_reserve(out, LONGEST_HEAD + entry->key.length + entry->value.length));
    char *at = out->data + out->length;
    *at++ = (char)entry->flags;
    if (entry->flags & ENTRY_NAMES_TREE) {
        at += put_varint(at, entry->tree);
        at += put_varint(at, entry->owner);
    }
    at += put_varint(at, entry->key.length);
    at += put_varint(at, entry->value.length);
    if (entry->flags & ENTRY_HAS_COMMIT)
        at += put_varint(at, entry->commit_at);
    if (entry->flags & ENTRY_HAS_SYSKEY)
        at += put_varint(at, entry->syskey_at);
    if (entry->flags & ENTRY_HAS_TIME)
        at += put_varint(at, entry->time_at);
    at = slice_copy(slice_copy(at, entry->key), entry->value);
    out->length = (size_t)(at - out->data);
    return STATUS_OK;
}

static bool has_room(size_t length, size_t at)
{
    return length >= sizeof(uint64_t) && at <= length - sizeof(uint64_t);
}

static bool relocations_fit(const struct batch_entry *entry)
{
    size_t length = entry->key.length;
    if ((entry->flags & ENTRY_HAS_COMMIT) && !has_room(length, entry->commit_at))
        return false;
    if ((entry->flags & ENTRY_HAS_TIME) && !has_room(entry->value.length, entry->time_at))
        return false;
    return (entry->flags & ENTRY_HAS_SYSKEY) == 0 ||
           (entry->syskey_at < length ? has_room(length, entry->syskey_at)
                                      : has_room(entry->value.length, entry->syskey_at - length));
}

static bool decode(struct slice *in, struct batch_entry *entry)
{
    uint64_t key_length;
    uint64_t value_length;
    if (in->length == 0)
        return false;
    unsigned flags = entry->flags = (unsigned char)in->data[0];
    *in = slice_from(*in, 1);
    if (((flags & ENTRY_NAMES_TREE) && !(take_varint(in, &entry->tree) && take_varint(in, &entry->owner))) ||
        !take_varint(in, &key_length) || !take_varint(in, &value_length) ||
        ((flags & ENTRY_HAS_COMMIT) && !take_varint(in, &entry->commit_at)) ||
        ((flags & ENTRY_HAS_SYSKEY) && !take_varint(in, &entry->syskey_at)) ||
        ((flags & ENTRY_HAS_TIME) && !take_varint(in, &entry->time_at)) || key_length > LONGEST_KEY ||
        key_length > in->length || value_length > in->length - key_length)
        return false;
    entry->key = slice_of(in->data, key_length);
    entry->value = slice_of(in->data + key_length, value_length);
    *in = slice_from(*in, key_length + value_length);
    return entry->tree != 0 && relocations_fit(entry);
}

/* A copy of the slice can stay in registers. */
bool entry_decode(struct slice *in, struct batch_entry *entry)
{
    struct slice rest = *in;
    bool is_whole = decode(&rest, entry);
    *in = rest;
    return is_whole;
}

static void settle_syskey(char *syskey, const struct relocation *relocation)
{
    put_u64(syskey, get_u64(syskey) - relocation->syskey_shift);
}

struct slice entry_final_key(const struct batch_entry *entry, const struct relocation *relocation, char *room)
{
    bool has_syskey = (entry->flags & ENTRY_HAS_SYSKEY) && entry->syskey_at < entry->key.length;
    if (!has_syskey && (entry->flags & ENTRY_HAS_COMMIT) == 0)
        return entry->key;
    slice_copy(room, entry->key);
    if (has_syskey)
        settle_syskey(room + entry->syskey_at, relocation);
    if (entry->flags & ENTRY_HAS_COMMIT)
        put_u64(room + entry->commit_at, relocation->commit);
    return slice_of(room, entry->key.length);
}

size_t entry_final_value(const struct batch_entry *entry, const struct relocation *relocation, char *out)
{
    size_t stamp = entry->flags & ENTRY_IS_STAMPED ? put_varint(out, relocation->commit) : 0;
    memcpy(out + stamp, entry->value.data, entry->value.length);
    if ((entry->flags & ENTRY_HAS_SYSKEY) && entry->syskey_at >= entry->key.length)
        settle_syskey(out + stamp + entry->syskey_at - entry->key.length, relocation);
    if (entry->flags & ENTRY_HAS_TIME)
        put_u64(out + stamp + entry->time_at, (uint64_t)relocation->time);
    return stamp + entry->value.length;
}
