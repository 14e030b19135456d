/* Escape sequences. They go straight to the descriptor, since an output would disarm and log them. */
#include "shell/screen.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLAIN "\033[0m"
#define FAINT "\033[2m"
#define ERASE_TO_END_OF_LINE "\033[K"

static const char *const colours[] = {
    [COLOUR_NONE] = PLAIN,
    [COLOUR_ERROR] = "\033[31m",
    [COLOUR_WARNING] = "\033[33m",
};

static bool takes_escapes(const struct output *output)
{
    if (!output->terminal)
        return false;
    const char *kind = getenv("TERM");
    return kind != NULL && kind[0] != '\0' && strcmp(kind, "dumb") != 0;
}

static bool takes_colour(const struct output *output)
{
    if (!takes_escapes(output))
        return false;
    const char *refusal = getenv("NO_COLOR");
    return refusal == NULL || refusal[0] == '\0';
}

static bool draw(struct output *output, const char *text)
{
    return output_flush(output) && write(output->descriptor, text, strlen(text)) > 0;
}

void screen_colour(struct output *output, enum colour colour)
{
    if (takes_colour(output))
        (void)draw(output, colours[colour]);
}

/* In a pipeline or in the background, another program may write over the line and leave parts of it. */
static bool has_screen_to_itself(const struct shell *shell)
{
    if (!takes_escapes(&shell->err) || tcgetpgrp(shell->err.descriptor) != getpgrp())
        return false;
    struct stat about;
    return shell->out.terminal || (fstat(shell->out.descriptor, &about) == 0 && S_ISREG(about.st_mode));
}

/* The line must not wrap, and the cursor goes back to its start: erasing from there removes all of it. */
static bool show_waiting(struct output *err, int64_t rows)
{
    char words[80];
    char line[sizeof words + sizeof FAINT + sizeof PLAIN];
    int length = snprintf(words, sizeof words, "Waiting: %" PRId64 " row(s) so far. Ctrl-C to stop.", rows);
    struct winsize size;
    if (ioctl(err->descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && length >= size.ws_col)
        words[size.ws_col - 1] = '\0';
    bool faint = takes_colour(err);
    (void)snprintf(line, sizeof line, "%s%s%s\r", faint ? FAINT : "", words, faint ? PLAIN : "");
    return draw(err, line);
}

int screen_fetch(struct shell *shell, mx_stmt *stmt, int64_t rows_so_far)
{
    bool shown = (mx_statement_traits(stmt) & MX_STREAMS) != 0 && has_screen_to_itself(shell) &&
                 show_waiting(&shell->err, rows_so_far);
    int code = mx_fetch(stmt);
    if (shown)
        (void)draw(&shell->err, "\r" ERASE_TO_END_OF_LINE);
    return code;
}
