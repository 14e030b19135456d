/* The pipe between a command's standard error and ours. */

#include "shell/worker/error_tail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

#include "shell/base/process.h"
#include "shell/base/text.h"

int error_tail_open(struct error_tail *tail, bool is_wanted)
{
    *tail = (struct error_tail){ .pipe = { -1, -1 } };
    return is_wanted && pipe2(tail->pipe, O_CLOEXEC) != 0 ? errno : 0;
}

static void close_end(int *end)
{
    if (*end >= 0)
        (void)close(*end);
    *end = -1;
}

void error_tail_started(struct error_tail *tail)
{
    close_end(&tail->pipe[1]);
}

static void keep(struct error_tail *tail, const char *bytes, size_t count)
{
    size_t added = count < ERROR_TAIL_BYTES ? count : ERROR_TAIL_BYTES;
    size_t kept = tail->length < ERROR_TAIL_BYTES - added ? tail->length : ERROR_TAIL_BYTES - added;
    tail->is_cut |= tail->length + count > ERROR_TAIL_BYTES;
    memmove(tail->text, tail->text + tail->length - kept, kept);
    memcpy(tail->text + kept, bytes + count - added, added);
    tail->length = kept + added;
}

static bool is_ready(int descriptor, short event, int milliseconds)
{
    return poll(&(struct pollfd){ .fd = descriptor, .events = event }, 1, milliseconds) > 0;
}

bool error_tail_pass_on(struct error_tail *tail, bool may_wait)
{
    if (!is_ready(tail->pipe[0], POLLIN, 0) || !(may_wait || is_ready(STDERR_FILENO, POLLOUT, 100)))
        return false;
    char bytes[PIPE_BUF];
    ssize_t count = read(tail->pipe[0], bytes, sizeof bytes);
    if (count == 0)
        close_end(&tail->pipe[0]);
    if (count <= 0)
        return false;
    keep(tail, bytes, (size_t)count);
    return write(STDERR_FILENO, bytes, (size_t)count) != 0;
}

const char *error_tail_text(struct error_tail *tail)
{
    char *text = tail->text;
    char *end = text + text_trim(text, tail->length, TEXT_BLANKS);
    char *line_end = tail->is_cut ? memchr(text, '\n', (size_t)(end - text)) : NULL;
    if (line_end != NULL)
        text = line_end + 1;
    while (text < end && text_continues(*text))
        text++;
    for (const uint8_t *bad; (bad = u8_check((const uint8_t *)text, (size_t)(end - text))) != NULL;)
        text[(const char *)bad - text] = '?';
    for (char *zero; (zero = memchr(text, '\0', (size_t)(end - text))) != NULL;)
        *zero = '?';
    *end = '\0';
    return text;
}

/* sh leaves cat to init. It would give a job in the background no standard input but for the redirection. */
void error_tail_close(struct error_tail *tail)
{
    close_end(&tail->pipe[1]);
    struct process cat = { .command = "exec 3<&0; cat <&3 &",
                           .input = tail->pipe[0],
                           .output = STDERR_FILENO };
    int status;
    if (tail->pipe[0] >= 0)
        (void)process_run(&cat, &status);
    close_end(&tail->pipe[0]);
}
