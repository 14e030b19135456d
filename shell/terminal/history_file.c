/* Loads and appends to the history file, which has one entry on each line, in which \n stands for a line
 * end and \\ for a backslash. Readline's own format would drop the blank lines of a string literal.
 *
 * Each use opens the file and holds its lock, so any number of shells can share it. */
#include "shell/terminal/history_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/base/text.h"

enum {
    LONGEST_ENTRY = 64 * 1024 /* a longer one is pasted data, and is not saved */
};

char *history_file_path(void)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    char *path;
    int length = -1;
    if (state != NULL && state[0] == '/')
        length = asprintf(&path, "%s/mxengine/history", state);
    else if (home != NULL && home[0] != '\0')
        length = asprintf(&path, "%s/.local/state/mxengine/history", home);
    return length < 0 ? NULL : path;
}

/* A failure shows when the file is opened. */
static void make_directories(const char *path)
{
    char *copy = strdup(path);
    if (copy == NULL)
        return;
    for (char *slash = strchr(copy + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(copy, S_IRWXU);
        *slash = '/';
    }
    free(copy);
}

/* The descriptor, or -1 and errno. */
static int open_locked(const char *path, int flags, size_t *size)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return -1;
    struct stat about;
    if (flock(descriptor, LOCK_EX) == 0 && fstat(descriptor, &about) == 0) {
        bool exposed = S_ISREG(about.st_mode) && (about.st_mode & (S_IRWXG | S_IRWXO)) != 0;
        *size = (size_t)about.st_size;
        if (!exposed || fchmod(descriptor, S_IRUSR | S_IWUSR) == 0)
            return descriptor;
    }
    int error = errno;
    (void)close(descriptor);
    errno = error;
    return -1;
}

static int write_at(int descriptor, const char *text, size_t length, size_t offset)
{
    ssize_t written = pwrite(descriptor, text, length, (off_t)offset);
    if (written < 0)
        return errno;
    return (size_t)written == length ? 0 : ENOSPC;
}

static void unescape(char *line)
{
    char *end = line;
    for (const char *next = line; *next != '\0'; next++) {
        bool escaped = next[0] == '\\' && (next[1] == 'n' || next[1] == '\\');
        next += escaped;
        *end++ = (char)(escaped && *next == 'n' ? '\n' : *next);
    }
    *end = '\0';
}

/* The file is cut only once it has twice the entries that are wanted, so most starts write nothing. */
static int load_text(int descriptor, char *text, size_t size, void (*add)(const char *entry))
{
    size_t count = text_count_lines(text, size);
    char *first = text;
    for (size_t left = count; left > HISTORY_FILE_SIZE; left--)
        first = (char *)rawmemchr(first, '\n') + 1;
    size_t kept = size - (size_t)(first - text);
    int error = 0;
    if (count >= 2 * (size_t)HISTORY_FILE_SIZE) {
        error = write_at(descriptor, first, kept, 0);
        if (error == 0 && ftruncate(descriptor, (off_t)kept) != 0)
            error = errno;
    }
    for (char *end; (end = memchr(first, '\n', size - (size_t)(first - text))) != NULL; first = end + 1) {
        *end = '\0';
        unescape(first);
        if (first[0] != '\0')
            add(first);
    }
    return error;
}

int history_file_load(const char *path, void (*add)(const char *entry))
{
    size_t size;
    int descriptor = open_locked(path, 0, &size);
    if (descriptor < 0)
        return errno == ENOENT ? 0 : errno;
    char *text = malloc(size + 1);
    ssize_t count = text != NULL ? read(descriptor, text, size) : -1;
    int error = count < 0 ? errno : load_text(descriptor, text, (size_t)count, add);
    free(text);
    (void)close(descriptor);
    return error;
}

/* `line` has room for twice the entry and a line end. Gives the length. */
static size_t escape(const char *entry, char *line)
{
    size_t length = 0;
    for (; *entry != '\0'; entry++) {
        if (*entry == '\n' || *entry == '\\')
            line[length++] = '\\';
        line[length++] = (char)(*entry == '\n' ? 'n' : *entry);
    }
    line[length++] = '\n';
    return length;
}

/* Half a line would join the next entry, and make a statement that nobody typed. */
static int append_line(const char *path, const char *line, size_t length)
{
    size_t size;
    make_directories(path);
    int descriptor = open_locked(path, O_CREAT, &size);
    if (descriptor < 0)
        return errno;
    int error = write_at(descriptor, line, length, size);
    if (error != 0 && ftruncate(descriptor, (off_t)size) != 0)
        error = errno;
    (void)close(descriptor);
    return error;
}

int history_file_append(const char *path, const char *entry)
{
    size_t length = strlen(entry);
    if (length > LONGEST_ENTRY)
        return 0;
    char *line = malloc(2 * length + 1);
    if (line == NULL)
        return ENOMEM;
    int error = append_line(path, line, escape(entry, line));
    free(line);
    return error;
}
