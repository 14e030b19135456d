/* Buffered writing to a descriptor. It is not stdio, which keeps what it failed to write and tries again. */
#include "shell/output/output.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/base/text.h"
#include "shell/output/pager.h"
#include "shell/output/pipe.h"

void output_open(struct output *output, int descriptor)
{
    struct stat about;
    output->descriptor = descriptor;
    output->piped = fstat(descriptor, &about) == 0 && (S_ISFIFO(about.st_mode) || S_ISSOCK(about.st_mode));
    output->paced = false;
    output->terminal = isatty(descriptor) == 1;
    output->used = false;
    output->after_gap = false;
    output->error = 0;
    output->log = NULL;
    output->pager = NULL;
    output->length = 0;
}

size_t output_columns(const struct output *output)
{
    struct winsize size;
    bool known = output->terminal && ioctl(output->descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? size.ws_col : SIZE_MAX;
}

/* Returns 0 or an errno value. */
static int write_all(int descriptor, const char *data, size_t length)
{
    for (;;) {
        ssize_t written = write(descriptor, data, length);
        if (written == (ssize_t)length)
            return 0;
        if (written >= 0) {
            data += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){ .fd = descriptor, .events = POLLOUT }, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
        if (interrupt_pending())
            return EINTR;
    }
}

/* A reader such as head(1) takes all that is in the pipe, and drops the lines that it does not want. */
static int write_paced(int descriptor, const char *data, size_t length)
{
    int error = pipe_await_reader(descriptor);
    for (size_t done = 0; error == 0 && done < length;) {
        const char *newline = memchr(data + done, '\n', length - done);
        size_t end = newline != NULL ? (size_t)(newline + 1 - data) : length;
        error = write_all(descriptor, data + done, end - done);
        if (error == 0)
            error = pipe_await_reader(descriptor);
        done = end;
    }
    return error;
}

static void drain(struct output *output)
{
    if (output->error == 0 && output->length > 0) {
        int descriptor = output->pager == NULL
                             ? output->descriptor
                             : pager_descriptor(output->pager, output->buffer, output->length);
        output->error = (output->paced ? write_paced : write_all)(descriptor, output->buffer, output->length);
    }
    output->length = 0;
}

bool output_flush(struct output *output)
{
    drain(output);
    if (output->log != NULL)
        drain(output->log);
    return output->error == 0;
}

static bool is_file(const struct output *output)
{
    struct stat about;
    return fstat(output->descriptor, &about) == 0 && S_ISREG(about.st_mode);
}

/* EINVAL is for a file that has no disk. */
bool output_sync(struct output *output)
{
    if (output_flush(output) && is_file(output) && fdatasync(output->descriptor) != 0 && errno != EINVAL)
        output->error = errno;
    return output->error == 0;
}

int output_probe(const struct output *output)
{
    if (output->piped)
        return pipe_reader_has_left(output->descriptor) ? EPIPE : 0;
    if (write(output->descriptor, "", 0) < 0)
        return errno;
    struct statvfs disk;
    bool is_full = is_file(output) && fstatvfs(output->descriptor, &disk) == 0 && disk.f_blocks > 0 &&
                   disk.f_bavail == 0;
    return is_full ? ENOSPC : 0;
}

void output_resume(struct output *output)
{
    if (output->error == EINTR) {
        output->error = 0;
        output->length = 0;
    }
}

/* Claims room for as many of `wanted` bytes as fit, at least one, and says in *count how many. */
static char *reserve(struct output *output, size_t wanted, size_t *count)
{
    if (output->length == sizeof output->buffer)
        drain(output);
    size_t room = sizeof output->buffer - output->length;
    char *place = output->buffer + output->length;
    *count = wanted < room ? wanted : room;
    output->length += *count;
    output->used = true;
    output->after_gap = false;
    return place;
}

static void append(struct output *output, const char *data, size_t length)
{
    while (length > 0) {
        size_t count;
        char *place = reserve(output, length, &count);
        memcpy(place, data, count);
        data += count;
        length -= count;
    }
}

/* Unicode has a picture for each ASCII control character, from U+2400 on. The others become U+FFFD. */
static void append_picture(struct output *output, unsigned char first_byte)
{
    if (first_byte < ' ')
        append(output, (const char[]){ '\xE2', '\x90', (char)(0x80 + first_byte) }, 3);
    else
        append(output, first_byte == 0x7F ? "\xE2\x90\xA1" : "\xEF\xBF\xBD", 3);
}

static void append_sanitized(struct output *output, const char *text, size_t length, bool keep_layout)
{
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        size_t size = text_control_size(text + i, length - i);
        if (size == 0 || (keep_layout && (text[i] == '\n' || text[i] == '\t')))
            continue;
        append(output, text + written, i - written);
        append_picture(output, (unsigned char)text[i]);
        written = i + size;
    }
    append(output, text + written, length - written);
}

static void append_for_device(struct output *output, const char *text, size_t length)
{
    if (output->terminal)
        append_sanitized(output, text, length, true);
    else
        append(output, text, length);
}

void output_write(struct output *output, const char *text, size_t length)
{
    append_for_device(output, text, length);
    if (output->log != NULL)
        append_for_device(output->log, text, length);
}

void output_visible(struct output *output, const char *text, size_t length)
{
    append_sanitized(output, text, length, false);
    if (output->log != NULL)
        append_sanitized(output->log, text, length, false);
}

void output_text(struct output *output, const char *text)
{
    output_write(output, text, strlen(text));
}

static void append_repeated(struct output *output, char character, size_t count)
{
    while (count > 0) {
        size_t reserved;
        char *place = reserve(output, count, &reserved);
        memset(place, character, reserved);
        count -= reserved;
    }
}

void output_repeat(struct output *output, char character, size_t count)
{
    append_repeated(output, character, count);
    if (output->log != NULL)
        append_repeated(output->log, character, count);
}

void output_vprintf(struct output *output, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length >= 0) {
        output_write(output, text, (size_t)length);
        free(text);
    } else if (output->error == 0) {
        output->error = ENOMEM;
    }
}

void output_printf(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_vprintf(output, format, arguments);
    va_end(arguments);
}

void output_gap(struct output *output)
{
    if (!output->after_gap)
        output_write(output, "\n", 1);
    output->after_gap = true;
}
