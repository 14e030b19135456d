/* Draws the progress bar. It writes straight to standard error, since a struct output would copy it to the
 * log and replace its escape sequences. */
#include "shell/output/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "shell/base/clock.h"

enum {
    BAR_WIDTH = 30,
    WORDS_SIZE = 160,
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

static int64_t milliseconds(void)
{
    return clock_microseconds(CLOCK_MONOTONIC) / 1000;
}

static bool is_due(struct progress *progress, bool before_wait)
{
    if (!progress->wanted)
        return false;
    int64_t now = milliseconds();
    if (progress->shown && !before_wait && now - progress->drawn_at < PAUSE_MILLISECONDS)
        return false;
    progress->shown = true;
    progress->drawn_at = now;
    return true;
}

static void draw_bar(int percent, const char *words)
{
    char line[BAR_WIDTH + WORDS_SIZE + 16];
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(percent * BAR_WIDTH / 100));
    (void)snprintf(line, sizeof line, "[%-*s] %3d%%  %s", BAR_WIDTH, bar, percent, words);
    draw(line);
}

void progress_show(struct progress *progress, int64_t done, int64_t rows, bool before_wait)
{
    if (!is_due(progress, before_wait))
        return;
    char words[WORDS_SIZE];
    (void)snprintf(words, sizeof words, "%" PRId64 " row(s)%s", rows, progress->total > 0 ? "" : " so far");
    if (progress->total > 0)
        draw_bar(done < progress->total ? (int)(100 * done / progress->total) : 100, words);
    else
        draw(words);
}

/* The activity may hold a user's name. Only ASCII is drawn, so that it controls nothing and has a known
 * width. */
void progress_show_activity(struct progress *progress, const char *activity, double fraction)
{
    if (progress->began_at == 0) {
        progress_start(progress, 0);
        progress->began_at = milliseconds();
    }
    if (milliseconds() - progress->began_at < PAUSE_MILLISECONDS || !is_due(progress, false))
        return;
    char words[WORDS_SIZE];
    (void)snprintf(words, sizeof words, "%s", activity);
    for (char *letter = words; *letter != '\0'; letter++) {
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    }
    draw_bar((int)(100 * fraction), words);
}

void progress_end_activities(struct progress *progress)
{
    progress_clear(progress);
    progress->began_at = 0;
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        draw("");
    progress->shown = false;
}
