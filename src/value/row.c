/* Writing rows, and reading the fields that row.h does not read inline. README has the format. */
#include "value/row.h"

#include <math.h>

#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/numeral.h"

static int128 stored_exact(const struct type *type, const struct value *value)
{
    return type_encoding(type) == ENCODE_DAYS ? (int64_t)value->exact / MICROSECONDS_PER_DAY : value->exact;
}

/* The bytes that hold its bits and a sign. */
static inline size_t exact_size(int128 exact)
{
    uint128 bits = (uint128)(exact < 0 ? ~exact : exact) << 1 | 1;
    uint64_t high = (uint64_t)(bits >> 64);
    return (size_t)(high != 0 ? 16 - __builtin_clzll(high) / 8 : 8 - __builtin_clzll((uint64_t)bits) / 8);
}

static inline size_t field_size(const struct type *type, const struct value *value)
{
    if (value->is_null)
        return 0;
    switch (type_representation(type)) {
    case AS_BYTES:
        return value->bytes.length + 1;
    case AS_REAL:
        return type_encoding(type) == ENCODE_FLOAT ? sizeof(float) : sizeof(double);
    case AS_DECFLOAT:
        return exact_size(value->exact) + 1;
    default:
        return exact_size(stored_exact(type, value));
    }
}

static uint128 number_bits(const struct type *type, const struct value *value)
{
    if (type_encoding(type) == ENCODE_FLOAT) {
        float single = (float)value->real;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    if (type_encoding(type) == ENCODE_DOUBLE) {
        uint64_t bits;
        memcpy(&bits, &value->real, sizeof bits);
        return bits;
    }
    return (uint128)stored_exact(type, value);
}

static void put_little_endian(char *out, size_t bits, size_t size)
{
    for (size_t at = 0; at < size; at++, bits >>= 8)
        out[at] = (char)bits;
}

/* Returns its size. A number is written at full width, for what follows to overwrite. */
static size_t put_field(char *out, const struct type *type, const struct value *value)
{
    size_t size = field_size(type, value);
    if (size == 0)
        return 0;
    if (type_representation(type) != AS_BYTES) {
        uint128 bits = number_bits(type, value);
        uint64_t words[] = { htole64((uint64_t)bits), htole64((uint64_t)(bits >> 64)) };
        memcpy(out, &words[0], sizeof words[0]);
        memcpy(out + sizeof words[0], &words[1], sizeof words[1]);
        if (type_encoding(type) == ENCODE_DECFLOAT)
            out[size - 1] = (char)value->scale;
        return size;
    }
    if (size > 1)
        memcpy(out, value->bytes.data, size - 1);
    out[size - 1] = '\0';
    return size;
}

/* `places` is NULL if the values fill the fields. */
static inline int encode(struct buffer *out, const struct type *types, const struct value *values, int count,
                         const int *places, int field_count)
{
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += field_size(&types[i], &values[i]);
    if (total > UINT32_MAX)
        return STATUS_NO_MEMORY;
    unsigned size_code = (unsigned)(total > UINT8_MAX) + (unsigned)(total > UINT16_MAX);
    size_t end_size = (size_t)1 << size_code;
    TRY(buffer_reserve(out, VARINT_MAX_SIZE + (size_t)field_count * end_size + total + sizeof(int128)));

    char *ends = out->data + out->length;
    ends += put_varint(ends, (uint64_t)field_count << 2 | size_code);
    char *fields = ends + (size_t)field_count * end_size;
    size_t end = 0;
    for (int field = 0, i = 0; field < field_count; field++, ends += end_size) {
        if (places == NULL || (i < count && places[i] == field)) {
            end += put_field(fields + end, &types[i], &values[i]);
            i++;
        }
        put_little_endian(ends, end, end_size);
    }
    out->length = (size_t)(fields + end - out->data);
    return STATUS_OK;
}

int row_encode(struct buffer *out, const struct type *types, const struct value *values, int count)
{
    return encode(out, types, values, count, NULL, count);
}

int row_encode_sparse(struct buffer *out, const struct type *types, const struct value *values, int count,
                      const int *places, int field_count)
{
    return encode(out, types, values, count, places, field_count);
}

static bool decode_real(struct slice bytes, const struct type *type, struct value *value)
{
    if (type_encoding(type) == ENCODE_FLOAT && bytes.length == sizeof(float)) {
        uint32_t bits;
        float single;
        memcpy(&bits, bytes.data, sizeof bits);
        bits = le32toh(bits);
        memcpy(&single, &bits, sizeof single);
        value->real = isfinite(single) ? numeral_widen(single) : single;
    } else if (type_encoding(type) == ENCODE_DOUBLE && bytes.length == sizeof(double)) {
        uint64_t bits;
        memcpy(&bits, bytes.data, sizeof bits);
        bits = le64toh(bits);
        memcpy(&value->real, &bits, sizeof bits);
    } else {
        return false;
    }
    return isfinite(value->real);
}

/* For 1 to 16 bytes. */
static int128 decode_integer(struct slice bytes)
{
    uint128 bits = (unsigned char)bytes.data[bytes.length - 1] >= 0x80 ? ~(uint128)0 : 0;
    for (size_t at = bytes.length; at-- > 0;)
        bits = bits << 8 | (unsigned char)bytes.data[at];
    return (int128)bits;
}

static bool decode_decfloat(struct slice bytes, struct value *value)
{
    value->scale = (uint8_t)bytes.data[--bytes.length];
    if (bytes.length == 0 || bytes.length > sizeof(int128))
        return false;
    value->exact = decode_integer(bytes);
    return exact_is_valid(value->exact) && value->scale <= TYPE_MAX_PRECISION;
}

bool row_decode_number(struct slice bytes, const struct type *type, struct value *value)
{
    if (type_representation(type) == AS_REAL)
        return decode_real(bytes, type, value);
    if (type_encoding(type) == ENCODE_DECFLOAT)
        return decode_decfloat(bytes, value);
    if (bytes.length > (type_encoding(type) == ENCODE_DAYS ? sizeof(int32_t) : sizeof(int128)))
        return false;
    value->exact = decode_integer(bytes) * (type_encoding(type) == ENCODE_DAYS ? MICROSECONDS_PER_DAY : 1);
    if (type_encoding(type) == ENCODE_DAYS)
        return value->exact >= DATETIME_FIRST && value->exact <= DATETIME_LAST;
    if (bytes.length <= sizeof(int64_t))
        return true;

    /* Arithmetic has room for any 64 bits, but counts on a wider value to be one of its type. */
    struct value_range range = value_range(type);
    return value->exact >= range.least && value->exact <= range.greatest;
}
