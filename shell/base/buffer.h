/* Memory for text that grows. A zeroed buffer is ready. */
#ifndef SHELL_BASE_BUFFER_H
#define SHELL_BASE_BUFFER_H

#include <stdbool.h>
#include <stdlib.h>

struct buffer {
    char *data;
    size_t capacity;
};

/* False if memory runs out, and then nothing has changed. */
static inline bool buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->data != NULL && size <= buffer->capacity)
        return true;
    char *data = realloc(buffer->data, size + size / 2);
    if (data != NULL)
        *buffer = (struct buffer){ data, size + size / 2 };
    return data != NULL;
}

#endif
