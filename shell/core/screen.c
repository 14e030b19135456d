/* Writes the terminal's escape sequences, for colour, the status line and TOP's full screen. They go
 * straight to the descriptor, since a struct output would replace them and copy them to the log. */
#include "shell/core/screen.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "shell/base/interrupt.h"

#define PLAIN "\033[0m"
#define FAINT "\033[2m"

/* The rest of the line, and the lines that it took if the window was made narrower. */
#define ERASE "\r\033[K\033[J"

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

static bool draw(int descriptor, const char *text)
{
    return write(descriptor, text, strlen(text)) > 0;
}

void screen_colour(struct output *output, enum colour colour)
{
    if (takes_colour(output) && output_flush(output))
        (void)draw(output->descriptor, colours[colour]);
}

/* ---- The status line ----
 *
 * The cursor rests at its start, and erasing from there removes all of it. So nothing may move the cursor
 * meanwhile: keys are not echoed, and a signal that stops or ends the shell takes the line away first. */

static const int stop_signals[] = { SIGTSTP, SIGTERM, SIGQUIT, SIGHUP };

/* Outside their handler, it changes only while those signals are blocked. */
static struct {
    char line[96];
    volatile sig_atomic_t shown;
    volatile sig_atomic_t muted; /* we turned the echo off */
} status;

/* True if that changed anything. */
static bool set_echo(bool wanted)
{
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0 || ((modes.c_lflag & ECHO) != 0) == wanted)
        return false;
    modes.c_lflag ^= ECHO;
    return tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
}

static bool in_foreground(void)
{
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

static void show_status(void)
{
    if (!in_foreground())
        return;
    status.muted = set_echo(false);
    status.shown = draw(STDERR_FILENO, status.line);
}

static void hide_status(void)
{
    if (status.muted && in_foreground())
        (void)set_echo(true);
    if (status.shown && in_foreground())
        (void)draw(STDERR_FILENO, ERASE);
    status.shown = false;
    status.muted = false;
}

/* What is drawn on the terminal, and must be taken away before a signal stops or ends the shell. */
static struct overlay {
    void (*show)(void);
    void (*hide)(void);
} overlay;

static void do_nothing(void)
{
}

static const struct overlay no_overlay = { do_nothing, do_nothing };

/* Lets the signal do what it usually does. Only Ctrl-Z comes back from that. */
static void on_stop_signal(int number)
{
    int saved = errno;
    struct sigaction ours;
    sigset_t only;
    if (number == SIGTSTP && interrupt_defer(number))
        return;
    overlay.hide();
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
    (void)raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    sigaction(number, &ours, NULL);
    overlay.show();
    errno = saved;
}

/* A signal that our parent has left ignored stays so. */
void screen_catch_signals(void)
{
    struct sigaction action = { .sa_handler = on_stop_signal, .sa_flags = SA_RESTART };
    overlay = no_overlay;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction present;
        if (sigaction(stop_signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(stop_signals[i], &action, NULL);
    }
}

static void set_overlay(struct overlay wanted)
{
    sigset_t before = interrupt_block_all();
    overlay.hide();
    overlay = wanted;
    overlay.show();
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void screen_uncover(bool uncovers)
{
    static struct overlay covered;
    if (uncovers)
        covered = overlay;
    set_overlay(uncovers ? no_overlay : covered);
}

/* In a pipeline or in the background, another program may write over the line and leave parts of it. */
static bool has_screen_to_itself(const struct shell *shell)
{
    if (!takes_escapes(&shell->err) || !in_foreground())
        return false;
    struct stat about;
    return shell->out.terminal || (fstat(shell->out.descriptor, &about) == 0 && S_ISREG(about.st_mode));
}

/* It is cut so that it does not wrap. */
static void word_status(const struct output *err, int64_t rows)
{
    char words[sizeof status.line - sizeof FAINT - sizeof PLAIN];
    (void)snprintf(words, sizeof words, "Waiting: %" PRId64 " row(s) so far. Ctrl-C to stop.", rows);
    size_t columns = output_columns(err);
    if (strlen(words) >= columns)
        words[columns - 1] = '\0';
    bool faint = takes_colour(err);
    (void)snprintf(status.line, sizeof status.line, "%s%s%s\r", faint ? FAINT : "", words,
                   faint ? PLAIN : "");
}

int screen_fetch(struct shell *shell, mx_stmt *stmt, int64_t rows_so_far)
{
    if ((mx_statement_traits(stmt) & MX_STREAMS) == 0 || !has_screen_to_itself(shell) ||
        !output_flush(&shell->err))
        return mx_fetch(stmt);
    word_status(&shell->err, rows_so_far);
    set_overlay((struct overlay){ show_status, hide_status });
    int code = mx_fetch(stmt);
    set_overlay(no_overlay);
    return code;
}

/* ---- The full screen ---- */

#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"

static struct {
    struct termios modes; /* these two as they were */
    struct sigaction on_resize;
} full;

/* After Ctrl-Z and bg, setting the modes stops the shell again until it is in the foreground. */
static void show_full(void)
{
    struct termios modes = full.modes;
    sigset_t stop;
    sigset_t before;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTTOU);
    sigprocmask(SIG_UNBLOCK, &stop, &before);
    (void)tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    sigprocmask(SIG_SETMASK, &before, NULL);
    (void)draw(STDOUT_FILENO, ENTER_SCREEN);
}

static void hide_full(void)
{
    (void)tcsetattr(STDIN_FILENO, TCSANOW, &full.modes);
    (void)draw(STDOUT_FILENO, LEAVE_SCREEN);
}

static void on_resize(int number)
{
    (void)number;
}

bool screen_enter_full(struct shell *shell)
{
    if (!takes_escapes(&shell->out) || tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        tcgetattr(STDIN_FILENO, &full.modes) != 0 || !output_flush(&shell->out))
        return false;
    sigaction(SIGWINCH, &(struct sigaction){ .sa_handler = on_resize, .sa_flags = SA_RESTART },
              &full.on_resize);
    set_overlay((struct overlay){ show_full, hide_full });
    return true;
}

void screen_leave_full(void)
{
    set_overlay(no_overlay);
    sigaction(SIGWINCH, &full.on_resize, NULL);
}

void screen_size(size_t *lines, size_t *columns)
{
    struct winsize size = { 0 };
    (void)ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    *lines = size.ws_row > 0 ? size.ws_row : 24;
    *columns = size.ws_col > 0 ? size.ws_col : 80;
}
