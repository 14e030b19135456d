/* Building and reading the fields of messages. */
#include "net/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool bytes_reserve(struct bytes *bytes, size_t more)
{
    size_t needed = bytes->length + more + 1;
    if (needed > bytes->capacity && !bytes->is_failed) {
        char *data = realloc(bytes->data, needed + needed / 2);
        bytes->is_failed = data == NULL;
        if (data != NULL) {
            bytes->data = data;
            bytes->capacity = needed + needed / 2;
        }
    }
    return !bytes->is_failed;
}

void bytes_drop_front(struct bytes *bytes, size_t count)
{
    bytes->length -= count;
    if (count > 0)
        memmove(bytes->data, bytes->data + count, bytes->length);
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){ 0 };
}

void put_bytes(struct bytes *bytes, const void *data, size_t length)
{
    if (!bytes_reserve(bytes, length))
        return;
    if (length > 0)
        memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    bytes->data[bytes->length] = '\0';
}

void put_string(struct bytes *bytes, const char *text)
{
    put_bytes(bytes, text, strlen(text) + 1);
}

static void store_integer(char *place, int size, int64_t number)
{
    for (int i = 0; i < size; i++)
        place[i] = (char)((uint64_t)number >> 8 * (size - 1 - i));
}

void put_integer(struct bytes *bytes, int size, int64_t number)
{
    char encoded[sizeof number];
    store_integer(encoded, size, number);
    put_bytes(bytes, encoded, (size_t)size);
}

void put_format(struct bytes *bytes, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    bytes->is_failed |= length < 0;
    if (length >= 0) {
        put_bytes(bytes, text, (size_t)length);
        free(text);
    }
}

size_t put_length_later(struct bytes *bytes)
{
    put_integer(bytes, 4, 0);
    return bytes->length;
}

void put_length_now(struct bytes *bytes, size_t place, int extra)
{
    if (!bytes->is_failed)
        store_integer(bytes->data + place - 4, 4, (int64_t)(bytes->length - place) + extra);
}

const char *take_bytes(struct reader *reader, size_t length)
{
    reader->is_malformed |= length > reader->left;
    if (reader->is_malformed)
        return NULL;
    reader->next += length;
    reader->left -= length;
    return reader->next - length;
}

const char *take_string(struct reader *reader)
{
    const char *text = take_bytes(reader, strnlen(reader->next, reader->left) + 1);
    return text == NULL ? "" : text;
}

int64_t take_integer(struct reader *reader, int size)
{
    const unsigned char *encoded = (const unsigned char *)take_bytes(reader, (size_t)size);
    uint64_t number = encoded != NULL && encoded[0] >= 0x80 ? UINT64_MAX : 0;
    for (int i = 0; encoded != NULL && i < size; i++)
        number = number << 8 | encoded[i];
    return (int64_t)number;
}
