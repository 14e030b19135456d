/* Prints errors, warnings and status lines, with the excerpt of a statement that an error is about.
 *
 * In a transcript (see format.h) one blank line stands before and after each diagnostic. The first goes to
 * standard output and the others to standard error, so the layout is right whether the two are read
 * together or apart. */
#include "shell/core/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "shell/base/text.h"
#include "shell/core/scan.h"
#include "shell/core/screen.h"
#include "shell/core/source.h"
#include "shell/format/format.h"

/* How much of a statement is shown around an error, in bytes. A terminal may have room for less. */
enum {
    SHOWN_BEFORE = 1000,
    SHOWN_AFTER = 200,
    NARROWEST_EXCERPT = 20 /* in columns */
};

#define CUT "..."

static bool in_transcript(const struct shell *shell)
{
    return shell->source != NULL && shell->settings.format->transcript;
}

static void begin_message(struct shell *shell)
{
    if (in_transcript(shell))
        output_gap(&shell->out);
    (void)output_flush(&shell->out);
}

static void begin_condition(struct shell *shell, int code)
{
    /* What is typed after this moment may be an answer to the error, and no part of what failed. */
    int waiting = 0;
    if (code < 0)
        shell->typed_ahead = ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
    begin_message(shell);
    screen_colour(&shell->err, code < 0 ? COLOUR_ERROR : COLOUR_WARNING);
    output_printf(&shell->err, "*** %s[%d] ", code < 0 ? "ERROR" : "WARNING", code < 0 ? -code : code);
}

/* `line` is 0 for a message that is about no place. */
static void end_sentence(struct shell *shell, unsigned long line)
{
    if (line > 0 && shell->source != NULL && shell->source->name != NULL)
        output_printf(&shell->err, " (%s:%lu)", shell->source->name, line);
    output_text(&shell->err, "\n");
}

static void end_paragraph(struct shell *shell)
{
    if (in_transcript(shell))
        output_text(&shell->err, "\n");
    screen_colour(&shell->err, COLOUR_NONE);
    (void)output_flush(&shell->err);
}

static void end_message(struct shell *shell, unsigned long line)
{
    end_sentence(shell, line);
    end_paragraph(shell);
}

/* The index in the statement of the first byte of a character, at or before `offset`. */
static size_t character_at(const struct statement *statement, size_t offset)
{
    return text_character_start(statement->text, offset < statement->length ? offset : statement->length - 1);
}

static unsigned long line_at(const struct statement *statement, int offset)
{
    if (statement == NULL)
        return 0;
    size_t before = offset > 0 ? character_at(statement, (size_t)offset) : 0;
    return statement->line + text_count_lines(statement->text, before);
}

/* A tab is shown as one blank, so that the caret can be placed. */
static void print_excerpt(struct output *err, const char *text, size_t length)
{
    for (size_t i = 0; i < length;) {
        size_t run = strcspn(text + i, "\t\r");
        run = run < length - i ? run : length - i;
        output_write(err, text + i, run);
        i += run;
        if (i < length && text[i++] == '\t')
            output_text(err, " ");
    }
}

/* The part of one line of a statement that is shown, as indexes into the statement. */
struct excerpt {
    size_t start;
    size_t end;
    bool cut_before;
    bool cut_after;
};

/* The line around the character at `place`. It must not wrap, or a caret would stand under other words. */
static struct excerpt choose_excerpt(const struct output *err, const struct statement *statement,
                                     size_t place)
{
    const char *text = statement->text;
    const char *newline = memrchr(text, '\n', place);
    size_t line_start = newline != NULL ? (size_t)(newline + 1 - text) : 0;
    size_t line_end = place + strcspn(text + place, "\n");
    size_t start =
        place - line_start > SHOWN_BEFORE ? character_at(statement, place - SHOWN_BEFORE) : line_start;
    size_t end = line_end - place > SHOWN_AFTER ? character_at(statement, place + SHOWN_AFTER) : line_end;
    size_t columns = output_columns(err);
    size_t room = (columns > NARROWEST_EXCERPT ? columns : NARROWEST_EXCERPT) - 2 * strlen(CUT);
    if (text_width(text + start, end - start) > room) {
        size_t before = text_width(text + start, place - start);
        if (before > room / 2)
            start += text_fit(text + start, place - start, before - room / 2);
        end = start + text_fit(text + start, end - start, room);
    }
    return (struct excerpt){ start, end, start > line_start, end < line_end };
}

/* Prints the excerpt, and blanks up to `place` on the line below. */
static void point_into(struct output *err, const char *text, const struct excerpt *excerpt, size_t place)
{
    const char *opening = excerpt->cut_before ? CUT : "";
    output_text(err, opening);
    print_excerpt(err, text + excerpt->start, excerpt->end - excerpt->start);
    output_text(err, excerpt->cut_after ? CUT "\n" : "\n");
    output_repeat(err, ' ', strlen(opening) + text_width(text + excerpt->start, place - excerpt->start));
}

/* The statement down to the line in error, and a caret under the last character of the token. */
static void print_syntax_error(struct output *err, const struct statement *statement,
                               const mx_condition *condition)
{
    const char *text = statement->text;
    size_t last = (size_t)condition->offset + (size_t)(condition->length > 0 ? condition->length - 1 : 0);
    size_t caret = character_at(statement, last);
    struct excerpt excerpt = choose_excerpt(err, statement, caret);
    output_text(err, "A syntax error occurred at or before: \n");
    size_t start = caret > SHOWN_BEFORE ? character_at(statement, caret - SHOWN_BEFORE) : 0;
    if (!excerpt.cut_before && start < excerpt.start) {
        output_text(err, start > 0 ? CUT : "");
        print_excerpt(err, text + start, excerpt.start - start);
    }
    point_into(err, text, &excerpt, caret);
    output_printf(err, "^ (%zu characters from start of SQL statement)\n", text_characters(text, caret) + 1);
}

/* The line that a condition is about, with carets under its words. */
static void print_place(struct output *err, const struct statement *statement, const mx_condition *condition)
{
    size_t first = character_at(statement, (size_t)condition->offset);
    struct excerpt excerpt = choose_excerpt(err, statement, first);
    size_t marked =
        (size_t)condition->length < excerpt.end - first ? (size_t)condition->length : excerpt.end - first;
    screen_colour(err, COLOUR_NONE);
    point_into(err, statement->text, &excerpt, first);
    output_repeat(err, '^', marked > 0 ? text_width(statement->text + first, marked) : 1);
    output_text(err, "\n");
}

static void print_condition(struct shell *shell, const mx_condition *condition)
{
    const struct statement *statement = shell->statement;
    bool is_secret = statement != NULL && scan_has_password(statement->text);
    bool placed = condition->offset >= 0 && statement != NULL && !is_secret;
    bool syntax = condition->code == MX_SYNTAX_ERROR;
    begin_condition(shell, condition->code);
    if (placed && syntax)
        print_syntax_error(&shell->err, statement, condition);
    output_text(&shell->err,
                is_secret && syntax ? "Syntax error. Write PASSWORD 'text'." : condition->message);
    end_sentence(shell, line_at(statement, condition->offset));
    if (placed && !syntax && shell->err.terminal && (size_t)condition->offset < statement->length)
        print_place(&shell->err, statement, condition);
    end_paragraph(shell);
}

void report_conditions(struct shell *shell)
{
    int reported = shell->last_warning;
    for (int i = 0; i < mx_condition_count(shell->conn); i++) {
        const mx_condition *condition = mx_condition_at(shell->conn, i);
        if (condition->code == reported)
            continue;
        if (condition->code > 0)
            shell->last_warning = condition->code;
        if (condition->code > 0 && shell->warnings_hidden)
            continue;
        print_condition(shell, condition);
    }
}

/* A message may quote a word of any length. The reason comes last, so it is the middle that is left out. */
static void print_message(struct output *err, const char *text, size_t length)
{
    size_t rest = 0;
    if (length > 2 * (size_t)SHOWN_BEFORE) {
        output_write(err, text, text_character_start(text, SHOWN_BEFORE));
        output_text(err, CUT);
        rest = text_character_start(text, length - SHOWN_BEFORE);
    }
    output_write(err, text + rest, length - rest);
}

__attribute__((format(printf, 4, 0))) static void report(struct shell *shell, int code, unsigned long line,
                                                         const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    begin_condition(shell, code);
    if (length >= 0) {
        print_message(&shell->err, text, (size_t)length);
        free(text);
    } else {
        output_text(&shell->err, mx_error_summary(code, NULL, NULL));
    }
    end_message(shell, line);
}

enum outcome report_error(struct shell *shell, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(shell, -number, line_at(shell->statement, 0), format, arguments);
    va_end(arguments);
    return OUTCOME_FAILED;
}

void report_warning(struct shell *shell, int number, const char *format, ...)
{
    if (shell->warnings_hidden)
        return;
    va_list arguments;
    va_start(arguments, format);
    report(shell, number, line_at(shell->statement, 0), format, arguments);
    va_end(arguments);
}

void report_error_at(struct shell *shell, unsigned long line, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(shell, -number, line, format, arguments);
    va_end(arguments);
}

void report_output_failure(struct shell *shell)
{
    report_error(shell, ERROR_IO, "Cannot write to standard output: %s.", strerror(shell->out.error));
}

bool report_flush(struct shell *shell)
{
    bool written = output_flush(&shell->out);
    if (!written)
        report_output_failure(shell);
    return written;
}

void report_break(struct shell *shell)
{
    begin_condition(shell, WARNING_BREAK);
    output_text(&shell->err, "Break was received.");
    end_message(shell, 0);
}

void report_dequeued_rows(struct shell *shell, int64_t returned)
{
    int64_t held = mx_transaction_state(shell->conn) == MX_TRANSACTION_OPEN ? mx_rows_taken(shell->conn) : 0;
    if (returned > 0)
        report_note(shell, "%" PRId64 " dequeued row(s) went back to the queue.", returned);
    if (held > 0)
        report_note(shell,
                    "The open transaction holds %" PRId64
                    " dequeued row(s), which go back if it is rolled back.",
                    held);
}

void report_note(struct shell *shell, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_message(shell);
    output_text(&shell->err, "*** ");
    output_vprintf(&shell->err, format, arguments);
    end_message(shell, 0);
    va_end(arguments);
}

void report_status(struct shell *shell, const char *format, ...)
{
    if (!in_transcript(shell))
        return;
    va_list arguments;
    va_start(arguments, format);
    output_gap(&shell->out);
    output_text(&shell->out, "--- ");
    output_vprintf(&shell->out, format, arguments);
    output_text(&shell->out, "\n");
    va_end(arguments);
}
