/* Encoding the parts of keys, and finding where they end. README has the format. */
#include "value/key.h"

#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/json.h"
#include "value/text.h"

enum {
    MARK_NULL = 0xFF,
    MARK_PRESENT = 0x01,  /* before a float or a BLOB */
    MARK_POSITIVE = 0x80, /* plus the size of an exact number */
    MARK_NEGATIVE = 0x7F, /* minus it */

    TEXT_LOW_BLANK = 0x20,
    TEXT_END = 0x21,
    TEXT_HIGH_BLANK = 0x22,
    TEXT_SHIFT = 2,
    TEXT_HIGHEST = 0xFE, /* for bytes that UTF-8 does not have */

    BLOB_ZERO = 0xFF, /* these two follow 00 */
    BLOB_END = 0x00,

    MAX_FIXED_SIZE = 1 + sizeof(int128),
    MAX_DECFLOAT_SIZE = 2 * MAX_FIXED_SIZE,
};

/* Each put_ function writes a part and returns its size. */

static size_t put_exact(unsigned char *out, int128 exact)
{
    uint128 bits = (uint128)exact;
    size_t size = 0;
    for (uint128 rest = exact < 0 ? ~bits : bits; rest != 0; rest >>= 8)
        size++;
    out[0] = (unsigned char)(exact < 0 ? MARK_NEGATIVE - size : MARK_POSITIVE + size);
    for (size_t at = size; at > 0; at--, bits >>= 8)
        out[at] = (unsigned char)bits;
    return 1 + size;
}

static size_t put_decfloat(unsigned char *out, struct decfloat number)
{
    int128 fraction;
    size_t size = put_exact(out, decfloat_split(number, &fraction));
    return size + put_exact(out + size, fraction);
}

static size_t real_size(const struct type *type)
{
    return type_encoding(type) == ENCODE_FLOAT ? sizeof(float) : sizeof(double);
}

static size_t put_real(unsigned char *out, const struct type *type, double real)
{
    if (real == 0)
        real = 0; /* not -0.0 */
    uint64_t bits;
    if (type_encoding(type) == ENCODE_FLOAT) {
        float single = (float)real;
        uint32_t single_bits;
        memcpy(&single_bits, &single, sizeof single_bits);
        bits = (uint64_t)single_bits << 32;
    } else {
        memcpy(&bits, &real, sizeof bits);
    }
    out[0] = MARK_PRESENT;
    put_u64(out + 1, real < 0 ? ~bits : bits | UINT64_C(1) << 63);
    return 1 + real_size(type);
}

/* Works backwards, so that each blank knows what it leads to. */
static size_t put_text(unsigned char *out, struct slice text)
{
    text = text_without_padding(text);
    unsigned char blank = TEXT_HIGH_BLANK;
    for (size_t at = text.length; at-- > 0;) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte > ' ') {
            out[at] = byte < TEXT_HIGHEST - TEXT_SHIFT ? byte + TEXT_SHIFT : TEXT_HIGHEST;
            blank = TEXT_HIGH_BLANK;
        } else if (byte < ' ') {
            out[at] = byte;
            blank = TEXT_LOW_BLANK;
        } else {
            out[at] = blank;
        }
    }
    out[text.length] = TEXT_END;
    return text.length + 1;
}

static size_t put_blob(unsigned char *out, struct slice bytes)
{
    size_t size = 0;
    out[size++] = MARK_PRESENT;
    for (size_t at = 0; at < bytes.length; at++) {
        out[size++] = (unsigned char)bytes.data[at];
        if (bytes.data[at] == 0)
            out[size++] = BLOB_ZERO;
    }
    out[size++] = 0;
    out[size++] = BLOB_END;
    return size;
}

static size_t put_part(unsigned char *out, const struct type *type, const struct value *value)
{
    if (value->is_null) {
        out[0] = MARK_NULL;
        return 1;
    }
    switch (type_encoding(type)) {
    case ENCODE_INTEGER:
        return put_exact(out, value->exact);
    case ENCODE_DAYS:
        return put_exact(out, (int64_t)value->exact / MICROSECONDS_PER_DAY);
    case ENCODE_DECFLOAT:
        return put_decfloat(out, decfloat_of(type, value));
    case ENCODE_TEXT:
        return put_text(out, value->bytes);
    case ENCODE_BYTES:
        return put_blob(out, value->bytes);
    default:
        return put_real(out, type, value->real);
    }
}

static int append_json(struct buffer *key, struct slice json)
{
    TRY(buffer_append_byte(key, MARK_PRESENT));
    TRY(json_append_key(key, json));
    return buffer_append(key, (char[]){ 0, BLOB_END }, 2);
}

static int append_part(struct buffer *key, const struct type *type, const struct value *value,
                       bool descending)
{
    size_t start = key->length;
    if (!value->is_null && type_encoding(type) == ENCODE_JSON) {
        TRY(append_json(key, value->bytes));
    } else {
        size_t room = MAX_DECFLOAT_SIZE;
        if (!value->is_null && type_representation(type) == AS_BYTES)
            room += value->bytes.length * (type_encoding(type) == ENCODE_BYTES ? 2 : 1);
        TRY(buffer_reserve(key, room));
        key->length += put_part((unsigned char *)key->data + start, type, value);
    }
    for (size_t at = start; descending && at < key->length; at++)
        key->data[at] = (char)~key->data[at];
    return STATUS_OK;
}

/* The commonest part, a natural number that fits a word with its mark, takes no branch on its size. */
int key_append(struct buffer *key, const struct type *type, const struct value *value, bool descending)
{
    if (value->is_null || type_encoding(type) != ENCODE_INTEGER || (uint128)value->exact >> 56 != 0 ||
        key->capacity - key->length <= sizeof(uint64_t))
        return append_part(key, type, value, descending);
    uint64_t bits = (uint64_t)value->exact;
    uint64_t size = (uint64_t)(63 - __builtin_clzll(bits << 1 | 1) + 7) / 8;
    uint64_t word = (MARK_POSITIVE + size) << 56 | bits << (56 - 8 * size);
    put_u64(key->data + key->length, descending ? ~word : word);
    key->length += 1 + size;
    return STATUS_OK;
}

/* `flip` is FF for a descending part, else 00. */
static size_t blob_size(struct slice key, unsigned char flip)
{
    for (size_t at = 1; at + 1 < key.length; at++) {
        if ((unsigned char)key.data[at] != flip)
            continue;
        int next = (unsigned char)key.data[++at] ^ flip;
        if (next != BLOB_ZERO)
            return next == BLOB_END ? at + 1 : 0;
    }
    return 0;
}

static size_t exact_size(struct slice key, unsigned char flip)
{
    if (key.length == 0)
        return 0;
    size_t mark = (unsigned char)key.data[0] ^ flip;
    size_t size = 1 + (mark >= MARK_POSITIVE ? mark - MARK_POSITIVE : MARK_NEGATIVE - mark);
    return size <= MAX_FIXED_SIZE && size <= key.length ? size : 0;
}

static size_t decfloat_size(struct slice key, unsigned char flip)
{
    size_t whole = exact_size(key, flip);
    size_t fraction = exact_size(slice_from(key, whole), flip);
    return fraction == 0 ? 0 : whole + fraction;
}

size_t key_part_size(struct slice key, const struct type *type, bool descending)
{
    if (key.length == 0)
        return 0;
    unsigned char flip = descending ? 0xFF : 0x00;
    size_t mark = (unsigned char)key.data[0] ^ flip;
    if (mark == MARK_NULL)
        return 1;
    if (type_encoding(type) == ENCODE_TEXT) {
        const char *end = memchr(key.data, TEXT_END ^ flip, key.length);
        return end == NULL ? 0 : (size_t)(end - key.data) + 1;
    }
    if (type_representation(type) == AS_EXACT)
        return exact_size(key, flip);
    if (type_encoding(type) == ENCODE_DECFLOAT)
        return decfloat_size(key, flip);
    if (mark != MARK_PRESENT)
        return 0;
    if (type_representation(type) == AS_BYTES)
        return blob_size(key, flip);
    return 1 + real_size(type) <= key.length ? 1 + real_size(type) : 0;
}
