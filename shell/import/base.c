/* Failures and pieces of text, for the parts of an import. */
#include "shell/import/base.h"

#include <stdio.h>
#include <stdlib.h>

bool fault_advise(struct fault *fault, int number, const char *advice, const char *format, ...)
{
    free(fault->message);
    *fault = (struct fault){ .number = number, .advice = advice };
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&fault->message, format, arguments) < 0)
        fault->message = NULL;
    va_end(arguments);
    return false;
}

/* The user has written no parameter, so the engine's sentence about one is left out. */
bool fault_from_engine(struct fault *fault, const mx_conn *conn)
{
    const mx_condition *condition = mx_condition_at(conn, 0);
    if (condition == NULL)
        return fault_no_memory(fault);
    const char *message = condition->message;
    const char *end = strstr(message, " The parameter is the ? at");
    return fault_set(fault, -condition->code, "%.*s", end != NULL ? (int)(end - message) : -1, message);
}

bool buffer_reserve(struct buffer *buffer, size_t size, struct fault *fault)
{
    if (size <= buffer->capacity)
        return true;
    char *data = realloc(buffer->data, size + size / 2);
    if (data == NULL)
        return fault_no_memory(fault);
    *buffer = (struct buffer){ data, size + size / 2 };
    return true;
}
