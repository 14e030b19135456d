/* Drawing the progress bar. It goes round the shell's outputs, which would log it and disarm its controls. */
#include "shell/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    PAUSE_MILLISECONDS = 100
};

void progress_start(struct progress *progress, int64_t total)
{
    const char *terminal = getenv("TERM");
    bool is_dumb = terminal != NULL && strcmp(terminal, "dumb") == 0;
    *progress =
        (struct progress){ .wanted = !is_dumb && tcgetpgrp(STDERR_FILENO) == getpgrp(), .total = total };
}

/* A line that wrapped could not be erased. */
static void draw(const char *line)
{
    struct winsize size;
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    (void)dprintf(STDERR_FILENO, "\r%.*s\033[K", width - 1, line);
}

void progress_show(struct progress *progress, int64_t done, int64_t rows, bool before_wait)
{
    struct timespec time;
    if (!progress->wanted || clock_gettime(CLOCK_MONOTONIC, &time) != 0)
        return;
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (progress->shown && !before_wait && now - progress->drawn_at < PAUSE_MILLISECONDS)
        return;
    char line[BAR_WIDTH + 64];
    if (progress->total > 0) {
        int percent = done < progress->total ? (int)(100 * done / progress->total) : 100;
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(percent * BAR_WIDTH / 100));
        (void)snprintf(line, sizeof line, "[%-*s] %3d%%  %" PRId64 " row(s)", BAR_WIDTH, bar, percent, rows);
    } else {
        (void)snprintf(line, sizeof line, "%" PRId64 " row(s) so far", rows);
    }
    draw(line);
    progress->shown = true;
    progress->drawn_at = now;
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        draw("");
    progress->shown = false;
}
