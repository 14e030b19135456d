/* Reading blocks, converting them with iconv if they are not UTF-8, and cutting them into lines. */
#include "shell/import/input.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <unistr.h>

#include "shell/base/interrupt.h"
#include "shell/base/text.h"

enum {
    GROWTH = 12,   /* the most bytes of UTF-8 that a byte can become, as one of TSCII does */
    HELD_BACK = 64 /* room for what a converter has kept from earlier bytes */
};

static bool read_block(struct input *input)
{
    if ((input->before_read != NULL && !input->before_read(input->context)) ||
        !bytes_reserve(&input->raw, INPUT_BLOCK_SIZE, input->fault))
        return false;
    char *to = input->raw.data + input->raw.length;
    ssize_t count = -1;
    while (count < 0) {
        errno = EINTR;
        if (interrupt_pending())
            return fault_set(input->fault, -MX_CANCELLED, "Interrupted.");
        if (input->size > 0)
            count = pread(input->descriptor, to, INPUT_BLOCK_SIZE, input->offset);
        else if (interrupt_await_input(input->descriptor, NULL))
            count = read(input->descriptor, to, INPUT_BLOCK_SIZE);
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return fault_set(input->fault, ERROR_CANNOT_READ, "Cannot read it: %s.", strerror(errno));
    }
    input->raw.length += (size_t)count;
    input->offset += count;
    input->at_end = count == 0;
    return true;
}

static bool open_converter(struct input *input)
{
    static const struct {
        struct span bytes;
        const char *encoding;
    } marks[] = { { { "\xFF\xFE\0\0", 4 }, "UTF-32" },
                  { { "\0\0\xFE\xFF", 4 }, "UTF-32" },
                  { { "\xFF\xFE", 2 }, "UTF-16" },
                  { { "\xFE\xFF", 2 }, "UTF-16" },
                  { { TEXT_BYTE_ORDER_MARK, 3 }, NULL } };
    const char *name = input->request->encoding;
    for (size_t i = 0; i < COUNT_OF(marks) && !input->marked; i++) {
        input->marked = input->raw.length >= marks[i].bytes.length &&
                        memcmp(input->raw.data, marks[i].bytes.text, marks[i].bytes.length) == 0;
        name = input->marked ? marks[i].encoding : name;
    }
    input->started = true;
    iconv_t converter = name != NULL ? iconv_open("UTF-8", name) : NULL;
    if ((intptr_t)converter == -1)
        return fault_set(input->fault, ERROR_UNSUPPORTED,
                         "The encoding %s is not supported; iconv -l lists those that are.", name);
    input->converter = converter;
    return true;
}

/* A converter may hold a letter back, to see if an accent follows; at the end it must give that up. */
static bool convert(struct input *input)
{
    struct bytes *text = &input->text;
    if (input->unread.length > 0 && input->unread.text != text->data)
        memmove(text->data, input->unread.text, input->unread.length);
    text->length = input->unread.length;
    if (!bytes_reserve(text, GROWTH * input->raw.length + HELD_BACK, input->fault))
        return false;
    char *in = input->raw.data;
    char *out = text->data + text->length;
    size_t room = text->capacity - text->length;
    if (input->converter == NULL) {
        out = mempcpy(out, in, input->raw.length);
        input->raw.length = 0;
    } else if (iconv(input->converter, &in, &input->raw.length, &out, &room) == (size_t)-1) {
        input->stuck = errno == EILSEQ || input->at_end;
        input->at_end = false;
        memmove(input->raw.data, in, input->raw.length);
    } else if (input->at_end) {
        (void)iconv(input->converter, NULL, NULL, &out, &room);
    }
    *out = '\0';
    input->unread = (struct span){ text->data, (size_t)(out - text->data) };
    return true;
}

static bool refuse_encoding(struct input *input)
{
    return fault_advise(
        input->fault, ERROR_NOT_UTF8,
        "Save the file as CSV in UTF-8, or name its encoding, such as windows-1252, with --encoding.",
        "The line is not text in %s.", input->converter == NULL ? "UTF-8" : "the file's encoding");
}

/* Bad bytes fail only the read after theirs, so that the lines before them can be used. */
bool input_read(struct input *input)
{
    if (input->stuck) {
        input->line_number += 1 + text_count_lines(input->unread.text, input->unread.length);
        return refuse_encoding(input);
    }
    if (!read_block(input))
        return false;
    if (!input->started && input->raw.length < 4 && !input->at_end &&
        memchr(input->raw.data, '\n', input->raw.length) == NULL)
        return true; /* it may be the start of a mark */
    return (input->started || open_converter(input)) && convert(input);
}

struct input input_preview(const struct input *input, struct fault *fault)
{
    struct input preview = { input->request, fault, .at_end = true, .unread = input->unread,
                             .line_number = input->line_number };
    struct span *lines = &preview.unread;
    while (!input->at_end && lines->length > 0 && lines->text[lines->length - 1] != '\n' &&
           lines->text[lines->length - 1] != '\r')
        lines->length--;
    return preview;
}

/* With its line end; 0 if that has not been read. In a log a CR alone ends no line. */
static size_t line_length(const struct input *input, size_t searched)
{
    const char *text = input->unread.text;
    for (size_t i = searched; i < input->unread.length; i++) {
        i += strcspn(text + i, input->request->format == IMPORT_LINES ? "\n" : "\n\r");
        if (i < input->unread.length &&
            (text[i] == '\n' || (text[i] == '\r' && i + 1 < input->unread.length && text[i + 1] != '\n')))
            return i + 1;
    }
    return input->at_end ? input->unread.length : 0;
}

/* ASCII is passed eight bytes at a time. */
static bool is_utf8(struct span line)
{
    uint64_t word = 0;
    for (; line.length >= sizeof word; line.text += sizeof word, line.length -= sizeof word) {
        if ((*(uint64_t *)memcpy(&word, line.text, sizeof word) & 0x8080808080808080) != 0)
            break;
    }
    return u8_check((const uint8_t *)line.text, line.length) == NULL;
}

bool input_line(struct input *input, struct span *line)
{
    size_t length = line_length(input, 0);
    while (length == 0 && !input->at_end && input->unread.length <= INPUT_RECORD_BYTES) {
        size_t searched = input->unread.length - (input->unread.length > 0);
        if (!input_read(input))
            return false;
        length = line_length(input, searched);
    }
    input->line_number++;
    if ((length > 0 ? length : input->unread.length) > INPUT_RECORD_BYTES)
        return fault_set(input->fault, ERROR_LIMIT, "The line is longer than %d MiB.", INPUT_RECORD_MIB);
    if (length == 0)
        return false;
    *line = (struct span){ input->unread.text, length };
    input->unread = (struct span){ line->text + length, input->unread.length - length };
    /* UTF-16 without a mark may pass for UTF-8, but for a zero in or just after its first line. */
    if (!is_utf8(*line) || (input->line_number == 1 && input->request->encoding == NULL &&
                            memchr(line->text, '\0', length + (input->unread.length > 0)) != NULL))
        return refuse_encoding(input);
    while (input->line_number == 1 && span_take(line, TEXT_BYTE_ORDER_MARK))
        continue;
    return line->length > 0;
}

bool input_skip_to(struct input *input, unsigned long line)
{
    while (input->line_number + 1 < line && input_line(input, &(struct span){ 0 }))
        continue;
    return input->fault->number == 0;
}

void input_free(struct input *input)
{
    if (input->converter != NULL)
        iconv_close(input->converter);
    free(input->raw.data);
    free(input->text.data);
}
