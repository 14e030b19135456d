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
    char *to = input->raw + input->raw_length;
    size_t room = sizeof input->raw - input->raw_length;
    ssize_t count = -1;
    while (count < 0) {
        errno = EINTR;
        if (interrupt_pending())
            return import_fail(input->load, -MX_CANCELLED, "Interrupted.");
        if (input->size > 0)
            count = pread(input->descriptor, to, room, input->offset);
        else if (interrupt_await_input(input->descriptor, NULL))
            count = read(input->descriptor, to, room);
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return import_fail(input->load, ERROR_CANNOT_READ, "Cannot read it: %s.", strerror(errno));
    }
    input->raw_length += (size_t)count;
    input->offset += count;
    input->at_end = count == 0;
    return true;
}

static bool open_converter(struct input *input)
{
    while (input->raw_length < 4 && !input->at_end && memchr(input->raw, '\n', input->raw_length) == NULL) {
        if (!read_block(input)) /* the rest of a byte-order mark */
            return false;
    }
    const char *name = input->request->encoding;
    if (memcmp(input->raw, "\xFF\xFE\0\0", 4) == 0 || memcmp(input->raw, "\0\0\xFE\xFF", 4) == 0)
        name = input->raw_length >= 4 ? "UTF-32" : "UTF-16";
    else if (memcmp(input->raw, "\xFF\xFE", 2) == 0 || memcmp(input->raw, "\xFE\xFF", 2) == 0)
        name = "UTF-16";
    else if (name == NULL || memcmp(input->raw, TEXT_BYTE_ORDER_MARK, 3) == 0)
        return true;
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return import_fail(input->load, ERROR_UNSUPPORTED,
                           "The encoding %s is not supported; iconv -l lists those that are.", name);
    input->converter = converter;
    return true;
}

/* A converter may hold a letter back, to see if an accent follows; at the end it must give that up. */
static bool convert(struct input *input)
{
    size_t room = GROWTH * input->raw_length + HELD_BACK;
    if (input->text.data != NULL && input->unread.text != input->text.data)
        memmove(input->text.data, input->unread.text, input->unread.length);
    if (!buffer_reserve(&input->text, input->unread.length + room))
        return import_out_of_memory(input->load);
    char *in = input->raw;
    char *out = input->text.data + input->unread.length;
    if (input->converter == NULL) {
        out = mempcpy(out, in, input->raw_length);
        input->raw_length = 0;
    } else if (iconv(input->converter, &in, &input->raw_length, &out, &room) == (size_t)-1) {
        input->stuck = errno == EILSEQ || input->at_end;
        input->at_end = false;
        memmove(input->raw, in, input->raw_length);
    } else if (input->at_end) {
        (void)iconv(input->converter, NULL, NULL, &out, &room);
    }
    *out = '\0';
    input->unread = (struct span){ input->text.data, (size_t)(out - input->text.data) };
    return true;
}

static bool refuse_encoding(struct input *input)
{
    return import_advise(
        input->load, ERROR_NOT_UTF8,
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
    return import_before_read(input->load) && read_block(input) &&
           (input->text.data != NULL || open_converter(input)) && convert(input);
}

struct input input_preview(const struct input *input)
{
    struct span lines = input->unread;
    while (!input->at_end && lines.length > 0 && strspn(lines.text + lines.length - 1, "\r\n") == 0)
        lines.length--;
    return (struct input){ input->request, input->load, .at_end = true, .unread = lines,
                           .line_number = input->line_number };
}

/* With its line end; 0 if that has not been read. In a log a CR alone ends no line. */
static size_t line_length(const struct input *input, size_t searched)
{
    const char *text = input->unread.text;
    for (size_t i = searched; i < input->unread.length; i++) {
        i += strcspn(text + i, input->request->format == IMPORT_LINES ? "\n" : "\n\r");
        if (text[i] == '\n' || (text[i] == '\r' && i + 1 < input->unread.length && text[i + 1] != '\n'))
            return i + 1;
    }
    return input->at_end ? input->unread.length : 0;
}

/* ASCII is passed eight bytes at a time. */
static bool is_utf8(const char *text, size_t length)
{
    for (uint64_t word; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        if ((*(uint64_t *)memcpy(&word, text, sizeof word) & 0x8080808080808080) != 0)
            break;
    }
    return u8_check((const uint8_t *)text, length) == NULL;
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
        return import_fail(input->load, ERROR_LIMIT, "The line is longer than %d MiB.", INPUT_RECORD_MIB);
    const char *start = input->unread.text;
    const char *end = start + length;
    input->unread = (struct span){ end, input->unread.length - length };
    /* UTF-16 without a mark may pass for UTF-8, but for a zero in or just after its first line. */
    if (!is_utf8(start, length) || (input->line_number == 1 && input->request->encoding == NULL &&
                                    memchr(start, '\0', length + (input->unread.length > 0)) != NULL))
        return refuse_encoding(input);
    if (input->line_number == 1 && length > 0)
        start = text_skip_marks(start);
    end -= start < end && end[-1] == '\n';
    end -= start < end && end[-1] == '\r';
    *line = (struct span){ start, (size_t)(end - start) };
    return start < input->unread.text;
}

/* It reads the line too, and puts it back. */
bool input_skip_to(struct input *input, unsigned long line)
{
    struct span last = { "", 0 };
    do {
        if (!input_line(input, &last))
            return false;
    } while (input->line_number < line);
    input->line_number--;
    input->unread.length += (size_t)(input->unread.text - last.text);
    input->unread.text = last.text;
    return true;
}

void input_free(struct input *input)
{
    if (input->converter != NULL)
        iconv_close(input->converter);
    free(input->text.data);
}
