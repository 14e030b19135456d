/* Failures, spans and growing buffers, for the parts of an import. */
#include "shell/import/base.h"

#include <stdio.h>
#include <stdlib.h>

#include "shell/base/text.h"

bool fault_advise(struct fault *fault, int number, const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    fault->number = number;
    fault->advice = advice;
    fault->ambiguous = false;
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
    int length = (int)(end != NULL ? (size_t)(end - message) : strlen(message));
    return fault_set(fault, -condition->code, "%.*s", length, message);
}

bool span_equal(struct span one, struct span other)
{
    return one.length == other.length && (one.length == 0 || memcmp(one.text, other.text, one.length) == 0);
}

bool span_has_any(struct span span, const char *bytes)
{
    while (*bytes != '\0' && memchr(span.text, *bytes, span.length) == NULL)
        bytes++;
    return *bytes != '\0';
}

struct span span_trim(struct span span)
{
    while (span.length > 0 && !is_digit(span.text[0]) &&
           (span_take(&span, " ") || span_take(&span, "\t") || span_take(&span, "\u00A0")))
        continue;
    for (const char *end = span.text + span.length; span.length > 0;
         span.length = (size_t)(end - span.text)) {
        if (end[-1] == ' ' || end[-1] == '\t')
            end--;
        else if (span.length > 1 && memcmp(end - 2, "\u00A0", 2) == 0)
            end -= 2;
        else
            break;
    }
    return span;
}

struct excerpt span_excerpt(struct span span)
{
    struct excerpt excerpt;
    size_t room = sizeof excerpt.text - sizeof "...";
    size_t shown = span.length < room ? span.length : room;
    while (shown > 0 && shown < span.length && text_continues(span.text[shown]))
        shown--;
    (void)snprintf(excerpt.text, sizeof excerpt.text, "%.*s%s", (int)shown, span.text,
                   shown < span.length ? "..." : "");
    return excerpt;
}

bool bytes_reserve(struct bytes *bytes, size_t more, struct fault *fault)
{
    if (more < bytes->capacity - bytes->length)
        return true;
    size_t capacity = 2 * bytes->length + more + 64;
    char *data = realloc(bytes->data, capacity);
    if (data == NULL)
        return fault_no_memory(fault);
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}

bool bytes_append(struct bytes *bytes, const void *data, size_t length, struct fault *fault)
{
    if (!bytes_reserve(bytes, length, fault))
        return false;
    if (length > 0)
        memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    return true;
}
