/* A growing run of bytes, and a cursor over one, with numbers in network order. Each remembers its first
 * failure and does nothing after it. */
#ifndef NET_BYTES_H
#define NET_BYTES_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Zeroed, it is empty. */
struct bytes {
    char *data;
    size_t length;
    size_t capacity;
    bool is_failed; /* memory ran out */
};

/* Makes room for so many more, and for a NUL after them. */
bool bytes_reserve(struct bytes *bytes, size_t more);
void bytes_drop_front(struct bytes *bytes, size_t count);
void bytes_free(struct bytes *bytes);

/* What they have put has a NUL after it, which `length` does not count. */
void put_bytes(struct bytes *bytes, const void *data, size_t length);
void put_string(struct bytes *bytes, const char *text); /* with its NUL */
void put_integer(struct bytes *bytes, int size, int64_t number);
void put_format(struct bytes *bytes, const char *format, ...) PRINTF_LIKE(2);

/* Leaves room for a length of 4 bytes, and fills it in with what has been put since, plus `extra`. */
size_t put_length_later(struct bytes *bytes);
void put_length_now(struct bytes *bytes, size_t place, int extra);

struct reader {
    const char *next;
    size_t left;
    bool is_malformed; /* more was asked for than there is */
};

const char *take_bytes(struct reader *reader, size_t length); /* NULL if there are fewer */
const char *take_string(struct reader *reader);               /* "" if there is none */
int64_t take_integer(struct reader *reader, int size);        /* signed */

static inline bool reader_is_done(const struct reader *reader)
{
    return reader->left == 0 && !reader->is_malformed;
}

#endif
