/* Runs of bytes that someone else owns, and integers in stored form. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct slice {
    const char *data; /* may be NULL if length is 0 */
    size_t length;
};

static inline struct slice slice_of(const void *data, size_t length)
{
    return (struct slice){ data, length };
}

static inline struct slice slice_of_string(const char *text)
{
    return slice_of(text, strlen(text));
}

static inline struct slice slice_from(struct slice slice, size_t offset)
{
    return (struct slice){ slice.data + offset, slice.length - offset };
}

/* Big-endian, so that memcmp order is numeric order. */
static inline void put_u64(void *out, uint64_t number)
{
    number = htobe64(number);
    memcpy(out, &number, sizeof number);
}

static inline uint64_t get_u64(const void *in)
{
    uint64_t number;
    memcpy(&number, in, sizeof number);
    return be64toh(number);
}

/* memcmp order; a prefix comes first. Most keys differ in their first 8 bytes, or are no longer. */
static inline int slice_compare(struct slice a, struct slice b)
{
    size_t shared = a.length < b.length ? a.length : b.length;
    size_t done = 0;
    if (shared >= sizeof(uint64_t)) {
        if (get_u64(a.data) != get_u64(b.data))
            return get_u64(a.data) < get_u64(b.data) ? -1 : 1;
        done = sizeof(uint64_t);
    }
    for (; shared - done <= sizeof(uint32_t) && done < shared; done++) {
        if (a.data[done] != b.data[done])
            return (unsigned char)a.data[done] - (unsigned char)b.data[done];
    }
    int order = shared == done ? 0 : memcmp(a.data + done, b.data + done, shared - done);
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

static inline bool slice_starts_with(struct slice slice, struct slice prefix)
{
    return prefix.length == 0 ||
           (slice.length >= prefix.length && memcmp(slice.data, prefix.data, prefix.length) == 0);
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.length == b.length && slice_compare(a, b) == 0;
}

/* As mempcpy, for any slice. Most keys are one number, which needs no call. */
static inline char *slice_copy(char *out, struct slice bytes)
{
    if (bytes.length == sizeof(uint64_t))
        memcpy(out, bytes.data, sizeof(uint64_t));
    else if (bytes.length > 0)
        memcpy(out, bytes.data, bytes.length);
    return out + bytes.length;
}

/* A varint is seven bits to a byte, lowest first; the top bit says that more follow. */
enum {
    VARINT_MAX_SIZE = 10
};

static inline size_t put_varint(char *out, uint64_t number)
{
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        out[size++] = (char)(number | 0x80);
    out[size++] = (char)number;
    return size;
}

/* Takes a varint off the front of `in`. False if there is none. */
static inline bool take_varint(struct slice *in, uint64_t *number)
{
    if (in->length > 0 && (unsigned char)in->data[0] < 0x80) {
        *number = (unsigned char)in->data[0];
        *in = slice_from(*in, 1);
        return true;
    }
    uint64_t result = 0;
    for (size_t i = 0; i < in->length && i < VARINT_MAX_SIZE; i++) {
        unsigned char byte = (unsigned char)in->data[i];
        result |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *number = result;
            *in = slice_from(*in, i + 1);
            return true;
        }
    }
    return false;
}

/* Takes a varint length and that many bytes off the front of `in`. False if they are not there. */
static inline bool take_counted(struct slice *in, struct slice *bytes)
{
    uint64_t length;
    if (!take_varint(in, &length) || length > in->length)
        return false;
    *bytes = slice_of(in->data, length);
    *in = slice_from(*in, length);
    return true;
}

#endif
