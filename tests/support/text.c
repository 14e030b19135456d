/* Building strings and taking them apart. */
#include "tests/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void bail_out(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("Bail out! ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    exit(2);
}

void *must(void *allocated)
{
    if (!allocated)
        bail_out("out of memory");
    return allocated;
}

void text_add_bytes(struct buffer *text, const char *more, size_t length)
{
    if (buffer_append(text, more, length) != STATUS_OK || buffer_append_text(text, "") != STATUS_OK)
        bail_out("out of memory");
}

void text_add(struct buffer *text, const char *more)
{
    text_add_bytes(text, more, strlen(more));
}

const char *text_of(const struct buffer *text)
{
    return text->length > 0 ? text->data : "";
}

void text_trim_end(struct buffer *text)
{
    while (text->length > 0 && isspace((unsigned char)text->data[text->length - 1]))
        text->data[--text->length] = '\0';
}

static bool take_until(const char **text, const char *end)
{
    if (end == *text || (*end != '\0' && *end != ' '))
        return false;
    *text = end + strspn(end, " ");
    return true;
}

bool take_words(const char **text, const char *words)
{
    return strncmp(*text, words, strlen(words)) == 0 && take_until(text, *text + strlen(words));
}

bool take_number(const char **text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    return errno == 0 && take_until(text, end);
}

char *take_piece(char **rest, const char *separator)
{
    char *piece = *rest;
    char *end = strstr(piece, separator);
    *rest = end ? end + strlen(separator) : NULL;
    if (end)
        *end = '\0';
    return piece;
}

size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}
