/* A growing run of bytes. A zeroed buffer is empty and ready; set `length` to 0 to use it again.
 * Functions that return int give STATUS_OK or STATUS_NO_MEMORY, and change nothing on failure. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/status.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

int buffer_enlarge(struct buffer *buffer, size_t extra);

/* Makes room for `extra` bytes past `length`. */
static inline int buffer_reserve(struct buffer *buffer, size_t extra)
{
    return buffer->capacity - buffer->length > extra ? STATUS_OK : buffer_enlarge(buffer, extra);
}

static inline int buffer_append(struct buffer *buffer, const void *data, size_t length)
{
    TRY(buffer_reserve(buffer, length));
    slice_copy(buffer->data + buffer->length, slice_of(data, length));
    buffer->length += length;
    return STATUS_OK;
}

static inline int buffer_append_slice(struct buffer *buffer, struct slice bytes)
{
    return buffer_append(buffer, bytes.data, bytes.length);
}

static inline int buffer_append_byte(struct buffer *buffer, char byte)
{
    return buffer_append(buffer, &byte, 1);
}

static inline struct slice buffer_slice(const struct buffer *buffer)
{
    return slice_of(buffer->data, buffer->length);
}

/* Replaces the contents with bytes that lie outside the buffer. */
static inline int buffer_set(struct buffer *buffer, struct slice bytes)
{
    buffer->length = 0;
    return buffer_append_slice(buffer, bytes);
}

int buffer_append_u64(struct buffer *buffer, uint64_t number);
int buffer_append_varint(struct buffer *buffer, uint64_t number);
int buffer_append_counted(struct buffer *buffer, struct slice bytes); /* read with take_counted */

/* These three leave a NUL after the contents, which `length` does not count. */
int buffer_append_text(struct buffer *buffer, const char *text);
int buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
int buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

void buffer_free(struct buffer *buffer);

/* Frees a buffer whose filling ended with `status`. If that is STATUS_OK, *copy is first made a copy of the
 * contents in the arena, with a NUL after it; otherwise it is NULL, and `status` is returned. */
int buffer_move_to_arena(struct buffer *buffer, int status, struct arena *arena, const char **copy);

#endif
