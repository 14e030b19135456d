/* Writing C in which no text of the user's can end a string or a comment, or form a trigraph. */
#include "esql/c_source/writer.h"

#include <stdarg.h>

static void append(struct writer *writer, const char *bytes, size_t length)
{
    writer->status = first_error(writer->status, buffer_append(&writer->text, bytes, length));
}

void writer_printf(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    writer->status = first_error(writer->status, buffer_vprintf(&writer->text, format, arguments));
    va_end(arguments);
}

void writer_string(struct writer *writer, const char *text)
{
    if (text == NULL) {
        append(writer, "0", 1);
        return;
    }
    append(writer, "\"", 1);
    for (const char *at = text; *at != '\0'; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '"' || byte == '\\' || (byte == '?' && at > text && at[-1] == '?'))
            writer_printf(writer, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            writer_printf(writer, "\\%03o", byte);
        else
            append(writer, at, 1);
    }
    append(writer, "\"", 1);
}

void writer_copy_to(struct writer *writer, int offset)
{
    if (offset <= writer->copied)
        return;
    append(writer, writer->source->text + writer->copied, (size_t)(offset - writer->copied));
    writer->copied = offset;
}

static bool must_stand_apart(char first, char second)
{
    return (first == '*' && second == '/') || (first == '/' && second == '*') ||
           (first == '?' && second == '?');
}

void writer_comment_out(struct writer *writer, struct span span)
{
    writer_copy_to(writer, span.offset);
    const char *text = writer->source->text + span.offset;
    append(writer, "/* ", 3);
    for (int i = 0; i < span.length; i++) {
        bool joins_lines = text[i] == '\\' && text[i + 1 + strspn(text + i + 1, " \t\f\v")] == '\n';
        append(writer, joins_lines ? " " : text + i, 1);
        if (must_stand_apart(text[i], text[i + 1]))
            append(writer, " ", 1);
    }
    append(writer, " */", 3);
    writer->copied = span.offset + span.length;
}

void writer_line(struct writer *writer, int offset)
{
    writer_printf(writer, "\n#line %d ", source_line(writer->source, offset));
    writer_string(writer, writer->source->name);
    append(writer, "\n", 1);
}
