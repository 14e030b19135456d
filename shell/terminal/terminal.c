/* Reads statements from a terminal, with line editing, history and Tab completion. This is the one file
 * that uses Readline.
 *
 * While a line is edited, Readline catches signals, restores the terminal, and passes them on to our own
 * handlers. Its callback interface lets us give up the line after Ctrl-C without a longjmp. */
#include "shell/terminal/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "shell/base/interrupt.h"
#include "shell/completion/completion.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/source.h"
#include "shell/terminal/history_file.h"

enum {
    KEYS_AHEAD = 2 /* more input than this, waiting behind a Tab, was pasted */
};

/* Readline's callbacks take no argument of ours. */
static struct {
    struct shell *shell;
    bool line_ended;
    char *line;          /* NULL for Ctrl-D */
    bool asking;         /* the line is an answer, and no statement */
    char *earlier_lines; /* of the unfinished statement; may be NULL */
    char *history_path;  /* NULL if history is not saved */
    char *text;          /* that `words` point into */
    struct words words;
    struct candidates candidates; /* during a completion */
    size_t offered;
    size_t hidden; /* how much of each candidate lies before the word that Readline replaces */
} editor;

/* ---- Tab ---- */

static char *next_candidate(const char *typed, int state)
{
    (void)typed;
    (void)state;
    if (editor.offered == editor.candidates.count)
        return NULL;
    return strdup(editor.candidates.texts[editor.offered++] + editor.hidden);
}

/* Reads the statement round the cursor, unless the line is an answer. Its words last until the next call. */
static bool read_words(void)
{
    const char *earlier = editor.earlier_lines != NULL ? editor.earlier_lines : "";
    free(editor.words.all);
    free(editor.text);
    editor.words = (struct words){ 0 };
    if (editor.asking || asprintf(&editor.text, "%s%.*s", earlier, rl_end, rl_line_buffer) < 0) {
        editor.text = NULL;
        return false;
    }
    return words_read(&editor.words, editor.text, strlen(earlier) + (size_t)rl_point);
}

/* These two serve every command of Readline's that completes, such as menu-complete. */
static char *choose_word_breaks(void)
{
    static char file_breaks[] = " \t\n'\"";
    static char word_breaks[] = " \t\n'()[],.;=<>+-*/|%!";
    return read_words() && completion_wants_file(&editor.words) ? file_breaks : word_breaks;
}

static char **list_candidates(const char *typed, int start, int end)
{
    const struct words *words = &editor.words;
    bool is_read = read_words();
    rl_attempted_completion_over = !is_read || !completion_wants_file(words);
    size_t replaced = (size_t)(end - start);
    if (!is_read || completion_wants_file(words) || words->in_literal || replaced > words->typed.length)
        return NULL;
    editor.candidates = (struct candidates){ .shell = editor.shell, .words = words };
    completion_gather(&editor.candidates);
    editor.hidden = words->typed.length - replaced;
    editor.offered = 0;
    char **matches = rl_completion_matches(typed, next_candidate);
    for (size_t i = 0; i < editor.candidates.count; i++)
        free(editor.candidates.texts[i]);
    free(editor.candidates.texts);
    return matches;
}

/* Not every terminal marks a paste. */
static bool tab_is_text(void)
{
    int waiting = 0;
    if (editor.asking || (ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > KEYS_AHEAD))
        return true;
    int start = rl_point;
    while (start > 0 && (rl_line_buffer[start - 1] == ' ' || rl_line_buffer[start - 1] == '\t'))
        start--;
    return start == 0 || rl_line_buffer[start - 1] == '\n';
}

static int on_tab(int count, int key)
{
    if (tab_is_text() || (read_words() && editor.words.in_literal && !completion_wants_file(&editor.words)))
        return rl_insert(count, key);
    /* Readline lists the choices when its own function is called twice running. */
    if (rl_last_func == on_tab)
        rl_last_func = rl_complete;
    return rl_complete(count, key);
}

/* ---- Lines ---- */

static void on_line(char *line)
{
    editor.line_ended = true;
    editor.line = line;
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
    editor.line_ended = false;
    rl_callback_handler_install(prompt, on_line);
    while (!editor.line_ended && !interrupt_pending()) {
        if (interrupt_await_input(STDIN_FILENO, rl_pending_signal))
            rl_callback_read_char();
        bool suspending = rl_pending_signal() == SIGTSTP;
        rl_check_signals();
        if (suspending && !editor.line_ended)
            rl_forced_update_display();
    }
    if (!editor.line_ended)
        abandon_line();
    (void)fflush(rl_outstream);
    return editor.line_ended;
}

char *terminal_ask(struct shell *shell, const char *prompt)
{
    (void)output_flush(&shell->out);
    (void)output_flush(&shell->err);
    editor.asking = true;
    bool answered = edit_line(prompt);
    editor.asking = false;
    return answered ? editor.line : NULL;
}

static const char *transaction_sign(void)
{
    enum mx_transaction_state state = mx_transaction_state(editor.shell->conn);
    if (state == MX_TRANSACTION_ABORTED)
        return "!";
    return state == MX_TRANSACTION_OPEN ? "*" : "";
}

static void keep_for_completion(const char *line)
{
    char *joined;
    if (asprintf(&joined, "%s%s\n", editor.earlier_lines != NULL ? editor.earlier_lines : "", line) < 0)
        joined = NULL;
    free(editor.earlier_lines);
    editor.earlier_lines = joined;
}

static enum source_status fill_from_terminal(struct source *source, const char *prompt)
{
    if (prompt[0] != '+') {
        free(editor.earlier_lines);
        editor.earlier_lines = NULL;
    }
    char signed_prompt[16];
    (void)snprintf(signed_prompt, sizeof signed_prompt, "%s%s", transaction_sign(), prompt);
    if (!edit_line(signed_prompt))
        return SOURCE_INTERRUPTED;
    if (editor.line == NULL)
        return SOURCE_END;
    keep_for_completion(editor.line);
    free(source->buffer);
    source->buffer = editor.line;
    source->next = editor.line;
    source->length = strlen(editor.line) + 1;
    source->buffer[source->length - 1] = '\n';
    return SOURCE_READY;
}

/* A terminal that does not mark a paste sends it as keys, and a long one in several bursts. */
bool terminal_drop_input(struct shell *shell, struct source *source)
{
    static const double gap_after_paste = 0.2; /* in seconds */
    bool dropped = source_holds_statement(source) || shell->typed_ahead;
    source->length = 0;
    if (shell->typed_ahead) {
        while (tcflush(STDIN_FILENO, TCIFLUSH) == 0 &&
               interrupt_await_within(STDIN_FILENO, gap_after_paste) > 0)
            continue;
        (void)tcflush(STDIN_FILENO, TCIFLUSH); /* a last line without its end */
    }
    shell->typed_ahead = false;
    return dropped;
}

/* ---- History ---- */

static void check_history(int error)
{
    if (error == 0)
        return;
    report_note(editor.shell, "History is not saved in %s: %s.", editor.history_path, strerror(error));
    free(editor.history_path);
    editor.history_path = NULL;
}

/* A command such as ! would mean something else later. What it runs is remembered instead. */
static void remember(const char *statement)
{
    const struct command *command = command_find(editor.shell, statement);
    if ((command != NULL && command->replays) || scan_has_password(statement))
        return;
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (last != NULL && strcmp(last->line, statement) == 0)
        return;
    add_history(statement);
    if (editor.history_path != NULL)
        check_history(history_file_append(editor.history_path, statement));
}

void terminal_open(struct shell *shell, struct source *source)
{
    *source = (struct source){ .interactive = true, .fill = fill_from_terminal, .remember = remember };
    editor.shell = shell;
    rl_readline_name = "mxci";
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    rl_persistent_signal_handlers = 1;
    rl_attempted_completion_function = list_candidates;
    rl_completion_word_break_hook = choose_word_breaks;

    /* These are defaults, which the user's inputrc may change when rl_initialize reads it. */
    stifle_history(HISTORY_FILE_SIZE);
    rl_add_defun("mxci-complete", on_tab, -1);
    rl_bind_key_in_map('\t', on_tab, emacs_standard_keymap);
    rl_bind_key_in_map('\t', on_tab, vi_insertion_keymap);
    rl_initialize();

    /* Text is UTF-8 even where the user's locale is "C". */
    rl_variable_bind("input-meta", "on");
    rl_variable_bind("output-meta", "on");
    rl_variable_bind("convert-meta", "off");

    editor.history_path = history_file_path();
    if (editor.history_path != NULL)
        check_history(history_file_load(editor.history_path, add_history));
    using_history();
}
