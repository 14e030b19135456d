/* Reads scripts from files, from standard input and from the text of -q. The source that is a terminal is
 * in terminal/terminal.c. */
#include "shell/core/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/base/interrupt.h"

enum {
    CHUNK_SIZE = 64 * 1024
};

/* Adds to the text in the buffer. */
static enum source_status read_more(struct source *source)
{
    while (!interrupt_pending()) {
        if (!interrupt_await_input(source->descriptor, NULL))
            continue;
        size_t room = CHUNK_SIZE - source->length;
        ssize_t count = read(source->descriptor, source->buffer + source->length,
                             room < source->unread ? room : source->unread);
        if (count >= 0) {
            source->unread -= (size_t)count;
            source->length += (size_t)count;
            return count > 0 ? SOURCE_READY : SOURCE_END;
        }
        if (errno != EINTR && errno != EAGAIN)
            return SOURCE_FAILED;
    }
    return SOURCE_INTERRUPTED;
}

static enum source_status fill_from_descriptor(struct source *source, const char *prompt)
{
    (void)prompt;
    source->next = source->buffer;
    enum source_status status = read_more(source);
    if (status != SOURCE_READY || source->started)
        return status;
    source->started = true;
    /* Either mark of UTF-16 starts with a byte that UTF-8 never has. */
    if ((unsigned char)source->next[0] < 0xFE)
        return SOURCE_READY;
    errno = EILSEQ;
    return SOURCE_FAILED;
}

static int open_descriptor(struct source *source, int descriptor, const char *name)
{
    *source = (struct source){
        .name = name,
        .echoed = true,
        .unread = SIZE_MAX,
        .fill = fill_from_descriptor,
        .buffer = malloc(CHUNK_SIZE),
        .descriptor = descriptor,
    };
    struct stat about;
    int error = source->buffer == NULL ? ENOMEM : 0;
    if (fstat(descriptor, &about) == 0 && S_ISDIR(about.st_mode))
        error = EISDIR;
    if (error != 0)
        source_close(source);
    return error;
}

int source_open_file(struct source *source, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : open_descriptor(source, descriptor, path);
}

int source_open_standard_input(struct source *source)
{
    return open_descriptor(source, STDIN_FILENO, "stdin");
}

void source_open_text(struct source *source, const char *text)
{
    *source = (struct source){ .argument = true, .next = text, .length = strlen(text) };
}

bool source_holds_statement(const struct source *source)
{
    return mx_split_statement(source->next, source->length, &(mx_split){ 0 }) != MX_SPLIT_EMPTY;
}

void source_close(struct source *source)
{
    if (source->descriptor != STDIN_FILENO)
        (void)close(source->descriptor);
    free(source->buffer);
    *source = (struct source){ 0 };
}
