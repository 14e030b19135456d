/* The source that is a person at a terminal, and the one file that uses Readline.
 *
 * While a line is edited, Readline catches signals, puts the terminal right, and passes them on to our own
 * handlers. Its callback interface lets us give up the line after Ctrl-C without a longjmp. */
#include "shell/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "shell/interrupt.h"
#include "shell/source.h"

enum {
    HISTORY_SIZE = 1000
};

/* Readline's callback takes no argument of ours. */
static bool line_ended;
static char *line_entered; /* NULL for Ctrl-D */

static void on_line(char *line)
{
    line_ended = true;
    line_entered = line;
    rl_callback_handler_remove();
}

static void abandon_line(void)
{
    rl_free_line_state();
    rl_callback_sigcleanup();
    rl_callback_handler_remove();
    rl_crlf();
}

/* False if Ctrl-C came first. */
static bool edit_line(const char *prompt)
{
    line_ended = false;
    rl_callback_handler_install(prompt, on_line);
    while (!line_ended && !interrupt_pending()) {
        if (interrupt_await_input(STDIN_FILENO, rl_pending_signal))
            rl_callback_read_char();
        bool suspending = rl_pending_signal() == SIGTSTP;
        rl_check_signals();
        if (suspending && !line_ended)
            rl_forced_update_display();
    }
    if (!line_ended)
        abandon_line();
    (void)fflush(rl_outstream);
    return line_ended;
}

char *terminal_ask(struct shell *shell, const char *prompt)
{
    (void)output_flush(&shell->out);
    return edit_line(prompt) ? line_entered : NULL;
}

static enum source_status fill_from_terminal(struct source *source, const char *prompt)
{
    if (!edit_line(prompt))
        return SOURCE_INTERRUPTED;
    if (line_entered == NULL)
        return SOURCE_END;
    free(source->buffer);
    source->buffer = line_entered;
    source->next = line_entered;
    source->length = strlen(line_entered) + 1;
    source->buffer[source->length - 1] = '\n';
    return SOURCE_READY;
}

static void remember(const char *statement)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (last == NULL || strcmp(last->line, statement) != 0)
        add_history(statement);
}

void source_open_terminal(struct source *source)
{
    *source = (struct source){ .interactive = true, .fill = fill_from_terminal, .remember = remember };
    rl_readline_name = "mxci";
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    rl_persistent_signal_handlers = 1;
    rl_inhibit_completion = 1;
    stifle_history(HISTORY_SIZE);

    /* Text is UTF-8 even where the user's locale is "C". */
    rl_initialize();
    rl_variable_bind("input-meta", "on");
    rl_variable_bind("output-meta", "on");
    rl_variable_bind("convert-meta", "off");
}
