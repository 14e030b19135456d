/* Finding the line and column of a place in the source, whatever its line ends. */
#include "esql/c_source/source.h"

#include "base/utf8.h"

static int start_line(struct source *source, struct arena *arena)
{
    TRY_ALLOC(source->line_starts =
                  arena_grow(arena, source->line_starts, (size_t)source->line_count, sizeof(int)));
    source->line_starts[source->line_count++] = source->length;
    return STATUS_OK;
}

int source_load(struct source *source, struct arena *arena, const char *name, struct slice bytes)
{
    const struct slice byte_order_mark = slice_of("\xEF\xBB\xBF", 3);
    if (slice_starts_with(bytes, byte_order_mark))
        bytes = slice_from(bytes, byte_order_mark.length);
    char *text = arena_alloc(arena, bytes.length + 2);
    TRY_ALLOC(text);
    *source = (struct source){ .name = name, .text = text };
    TRY(start_line(source, arena));
    for (size_t i = 0; i < bytes.length; i++) {
        char byte = bytes.data[i];
        if (byte == '\r' && i + 1 < bytes.length && bytes.data[i + 1] == '\n')
            continue;
        if (byte == '\r')
            byte = '\n';
        text[source->length++] = byte;
        if (byte == '\n')
            TRY(start_line(source, arena));
    }
    if (source->length > 0 && text[source->length - 1] != '\n') {
        text[source->length++] = '\n';
        TRY(start_line(source, arena));
    }
    text[source->length] = '\0';
    return STATUS_OK;
}

int source_line(const struct source *source, int offset)
{
    int low = 0;
    int high = source->line_count;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        if (source->line_starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

int source_describe(const struct source *source, const struct condition *condition, struct buffer *messages)
{
    int line = source_line(source, condition->span.offset);
    const char *start = source->text + source->line_starts[line - 1];
    size_t bytes = (size_t)(source->text + condition->span.offset - start);
    size_t column = utf8_valid_prefix(start, bytes) == bytes ? utf8_count(start, bytes) : bytes;
    TRY(buffer_printf(messages, "%s:%d:%zu: %s: ", source->name, line, column + 1,
                      condition->code < 0 ? "error" : "warning"));
    for (const char *at = condition->message; *at != '\0'; at++) {
        bool is_control = (unsigned char)*at < ' ' || *at == '\x7F';
        TRY(buffer_append(messages, is_control ? " " : at, 1));
    }
    return buffer_append_text(messages, "\n");
}
