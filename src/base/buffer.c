/* Growing a buffer, and appending to it in stored and in printed form. */
#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/c_locale.h"

enum {
    FIRST_CAPACITY = 64
};

int buffer_enlarge(struct buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4 - buffer->length)
        return STATUS_NO_MEMORY;
    size_t capacity = buffer->capacity == 0 ? FIRST_CAPACITY : buffer->capacity * 2;
    if (capacity <= buffer->length + extra)
        capacity = buffer->length + extra + 1;
    char *data = realloc(buffer->data, capacity);
    TRY_ALLOC(data);
    buffer->data = data;
    buffer->capacity = capacity;
    return STATUS_OK;
}

int buffer_append_u64(struct buffer *buffer, uint64_t number)
{
    char bytes[sizeof number];
    put_u64(bytes, number);
    return buffer_append(buffer, bytes, sizeof bytes);
}

int buffer_append_varint(struct buffer *buffer, uint64_t number)
{
    TRY(buffer_reserve(buffer, VARINT_MAX_SIZE));
    buffer->length += put_varint(buffer->data + buffer->length, number);
    return STATUS_OK;
}

int buffer_append_counted(struct buffer *buffer, struct slice bytes)
{
    TRY(buffer_reserve(buffer, VARINT_MAX_SIZE + bytes.length));
    TRY(buffer_append_varint(buffer, bytes.length));
    return buffer_append_slice(buffer, bytes);
}

int buffer_append_text(struct buffer *buffer, const char *text)
{
    TRY(buffer_append(buffer, text, strlen(text) + 1));
    buffer->length--;
    return STATUS_OK;
}

int buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = c_vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        return STATUS_NO_MEMORY;
    TRY(buffer_reserve(buffer, (size_t)length + 1));
    (void)c_vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format, arguments);
    buffer->length += (size_t)length;
    return STATUS_OK;
}

int buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int status = buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
    return status;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}

int buffer_move_to_arena(struct buffer *buffer, int status, struct arena *arena, const char **copy)
{
    *copy = status == STATUS_OK ? arena_strndup(arena, buffer->data, buffer->length) : NULL;
    buffer_free(buffer);
    TRY(status);
    TRY_ALLOC(*copy);
    return STATUS_OK;
}
