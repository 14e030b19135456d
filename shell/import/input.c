/* Reading blocks, finding their encoding, and cutting them into lines. */
#include "shell/import/input.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "shell/interrupt.h"
#include "shell/report.h"
#include "shell/text.h"

enum {
    BLOCK_SIZE = 64 * 1024,
    GROWTH = 12, /* the most bytes of UTF-8 that a byte can become, as one of TSCII does */
    GROWTH_OF_1252 = 3,
    HELD_BACK = 64 /* room for what a converter has kept from earlier bytes */
};

static bool refuse_encoding(struct input *input, const char *complaint)
{
    return fault_set(input->fault, ERROR_NOT_UTF8, "%s. Name the file's encoding with %s.", complaint,
                     import_spelling(input->request, "--encoding"));
}

static bool open_converter(struct input *input, const char *name, enum input_encoding encoding)
{
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return fault_set(input->fault, ERROR_UNSUPPORTED,
                         "The encoding %s is not supported; iconv -l lists those that are.", name);
    input->converter = converter;
    input->encoding = encoding;
    return true;
}

/* Leaves in `from` what is no whole character. A converter may hold a letter back, to see if an accent
 * follows; at the end of the input it must give that up. */
static bool convert(struct input *input, struct span *from, struct bytes *to)
{
    size_t growth = input->encoding == INPUT_WINDOWS_1252 ? GROWTH_OF_1252 : GROWTH;
    if (!bytes_reserve(to, growth * from->length + HELD_BACK, input->fault))
        return false;
    char *in = (char *)from->text;
    char *out = to->data + to->length;
    size_t room = to->capacity - to->length;
    (void)iconv(input->converter, &in, &from->length, &out, &room);
    if (input->at_end && from->length == 0)
        (void)iconv(input->converter, NULL, NULL, &out, &room);
    from->text = in;
    to->length = (size_t)(out - to->data);
    return true;
}

static bool convert_raw(struct input *input)
{
    struct span rest = { input->raw.data, input->raw.length };
    if (!convert(input, &rest, &input->text))
        return false;
    memmove(input->raw.data, rest.text, rest.length);
    input->raw.length = rest.length;
    return true;
}

static bool read_block(struct input *input, struct bytes *to)
{
    if (input->before_read != NULL && !input->before_read(input->context))
        return false;
    if (!bytes_reserve(to, BLOCK_SIZE, input->fault))
        return false;
    ssize_t count = -1;
    while (count < 0) {
        errno = EINTR;
        if (interrupt_pending())
            return fault_set(input->fault, -MX_CANCELLED, "Interrupted.");
        if (input->size > 0)
            count = pread(input->descriptor, to->data + to->length, BLOCK_SIZE, input->offset);
        else if (interrupt_await_input(input->descriptor, NULL))
            count = read(input->descriptor, to->data + to->length, BLOCK_SIZE);
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return fault_set(input->fault, ERROR_CANNOT_READ, "Cannot read it: %s.", strerror(errno));
    }
    to->length += (size_t)count;
    input->offset += count;
    input->at_end = count == 0;
    return true;
}

static bool read_more(struct input *input)
{
    if (input->encoding != INPUT_CONVERTED)
        return read_block(input, &input->text);
    return read_block(input, &input->raw) && convert_raw(input);
}

/* No character is this long, so the converter has stopped at bytes that are none. */
static bool is_stuck(const struct input *input)
{
    return input->raw.length > (input->at_end ? 0 : 8);
}

static bool starts_with(const struct bytes *bytes, const char *mark, size_t length)
{
    return bytes->length >= length && memcmp(bytes->data, mark, length) == 0;
}

static const char *wide_encoding(const struct bytes *start)
{
    if (starts_with(start, "\xFF\xFE\0\0", 4) || starts_with(start, "\0\0\xFE\xFF", 4))
        return "UTF-32";
    if (starts_with(start, "\xFF\xFE", 2) || starts_with(start, "\xFE\xFF", 2))
        return "UTF-16";
    if (start->length < 2 || (start->data[0] == '\0') == (start->data[1] == '\0'))
        return NULL;
    return start->data[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
}

static bool choose_encoding(struct input *input)
{
    if (starts_with(&input->text, "PK\3\4", 4) || starts_with(&input->text, "\xD0\xCF\x11\xE0", 4) ||
        starts_with(&input->text, "\x1F\x8B", 2))
        return fault_set(input->fault, ERROR_UNSUPPORTED,
                         "A workbook or a compressed file is not supported. Save or unpack it as CSV.");
    const char *wide = wide_encoding(&input->text);
    const char *name = input->request->encoding != NULL ? input->request->encoding : wide;
    input->marked = wide != NULL;
    if (name == NULL)
        return true;
    input->raw = input->text;
    input->text = (struct bytes){ 0 };
    return open_converter(input, name, INPUT_CONVERTED) && convert_raw(input);
}

/* The sample does not depend on how a pipe delivers it, unless rows must not wait for later ones. */
static bool has_sample(const struct input *input)
{
    if (input->at_end || is_stuck(input) || input->text.length >= BLOCK_SIZE)
        return true;
    return input->request->continuous && memchr(input->text.data, '\n', input->text.length) != NULL;
}

/* A carriage return alone ends the lines if it ends the first. One inside quotes is data. */
static char find_line_end(struct span sample)
{
    bool quoted = false;
    for (size_t i = 0; i + 1 < sample.length && (quoted || sample.text[i] != '\n'); i++) {
        quoted ^= sample.text[i] == '"';
        if (!quoted && sample.text[i] == '\r' && sample.text[i + 1] != '\r')
            return sample.text[i + 1] == '\n' ? '\n' : '\r';
    }
    return '\n';
}

bool input_start(struct input *input)
{
    do {
        if (!read_more(input))
            return false;
    } while (input->text.length < 4 && !has_sample(input));
    if (!choose_encoding(input))
        return false;
    while (!has_sample(input)) {
        if (!read_more(input))
            return false;
    }
    while (input->text.length - input->next >= 3 &&
           memcmp(input->text.data + input->next, TEXT_BYTE_ORDER_MARK, 3) == 0) {
        input->next += 3;
        input->marked = true;
        if (input->encoding == INPUT_ASCII_SO_FAR)
            input->encoding = INPUT_UTF8;
    }
    bool is_log = input->request->format == IMPORT_LINES;
    input->line_end = (char)(is_log ? '\n' : find_line_end(input_sample(input)));
    return true;
}

struct span input_sample(const struct input *input)
{
    return (struct span){ input->text.data + input->next, input->text.length - input->next };
}

static bool is_ascii(struct span line)
{
    unsigned char all = 0;
    for (size_t i = 0; i < line.length; i++)
        all |= (unsigned char)line.text[i];
    return all < 0x80;
}

/* mbsnrtowcs would stop at a NUL, and accept a character that is cut short. */
static bool is_utf8(struct span line)
{
    for (size_t i = 0, size; i < line.length; i += size) {
        size = (unsigned char)line.text[i] < 0x80 ? 1
                                                  : mbrlen(line.text + i, line.length - i, &(mbstate_t){ 0 });
        if (size > line.length - i)
            return false;
    }
    return true;
}

static bool decode_line(struct input *input, struct span *line)
{
    if (input->encoding == INPUT_CONVERTED || is_ascii(*line))
        return true;
    if (is_utf8(*line)) {
        if (input->encoding == INPUT_WINDOWS_1252)
            return refuse_encoding(input, "The line is UTF-8, but an earlier one is not");
        input->encoding = INPUT_UTF8;
        return true;
    }
    if (input->encoding == INPUT_UTF8)
        return refuse_encoding(input, "The line is not UTF-8, unlike what came before");
    if (input->encoding == INPUT_ASCII_SO_FAR && !open_converter(input, "WINDOWS-1252", INPUT_WINDOWS_1252))
        return false;
    input->line.length = 0;
    if (!convert(input, line, &input->line))
        return false;
    if (line->length > 0)
        return refuse_encoding(input, "The line is neither UTF-8 nor Windows-1252");
    *line = (struct span){ input->line.data, input->line.length };
    return true;
}

static bool check_length(struct input *input, size_t length)
{
    return length <= IMPORT_RECORD_BYTES ||
           fault_set(input->fault, ERROR_LIMIT, "The line is longer than %d MiB.", IMPORT_RECORD_MIB);
}

static bool extend_line(struct input *input)
{
    if (is_stuck(input))
        return refuse_encoding(input, "The line has bytes that are no character");
    input->text.length -= input->next;
    if (input->next > 0)
        memmove(input->text.data, input->text.data + input->next, input->text.length);
    input->next = 0;
    return check_length(input, input->text.length) && read_more(input);
}

bool input_line(struct input *input, struct span *line)
{
    input->line_number++;
    for (size_t searched = 0;; searched = line->length) {
        *line = input_sample(input);
        const char *end = memchr(line->text + searched, input->line_end, line->length - searched);
        if (end != NULL)
            line->length = (size_t)(end - line->text) + 1;
        if (end != NULL || (input->at_end && !is_stuck(input)))
            break;
        if (!extend_line(input))
            return false;
    }
    input->next += line->length;
    return line->length > 0 && decode_line(input, line) && check_length(input, line->length);
}

void input_free(struct input *input)
{
    if (input->encoding == INPUT_WINDOWS_1252 || input->encoding == INPUT_CONVERTED)
        iconv_close(input->converter);
    free(input->raw.data);
    free(input->text.data);
    free(input->line.data);
}
