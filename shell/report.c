/* The layout of diagnostics and status lines.
 *
 * In a transcript one blank line stands before and after each diagnostic. The first goes to standard output
 * and the others to standard error, so the layout is right whether the two are read together or apart. */
#include "shell/report.h"

#include <string.h>

#include "shell/format.h"
#include "shell/source.h"
#include "shell/text.h"

/* How much of a statement is shown around a syntax error, in bytes. */
enum {
    SHOWN_BEFORE = 1000,
    SHOWN_AFTER = 200
};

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
    begin_message(shell);
    output_printf(&shell->err, "*** %s[%d] ", code < 0 ? "ERROR" : "WARNING", code < 0 ? -code : code);
}

/* `line` is 0 for a message that is about no place. */
static void end_message(struct shell *shell, unsigned long line)
{
    if (line > 0 && shell->source != NULL && shell->source->name != NULL)
        output_printf(&shell->err, " (%s:%lu)", shell->source->name, line);
    output_text(&shell->err, in_transcript(shell) ? "\n\n" : "\n");
    (void)output_flush(&shell->err);
}

/* The index in the statement of the first byte of a character, at or before `offset`. */
static size_t character_at(const struct statement *statement, size_t offset)
{
    if (offset >= statement->length)
        offset = statement->length - 1;
    while (offset > 0 && text_continues(statement->text[offset]))
        offset--;
    return offset;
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

/* The statement down to the line in error, and a caret under the last character of the token. */
static void print_syntax_error(struct output *err, const struct statement *statement,
                               const mx_condition *condition)
{
    const char *text = statement->text;
    size_t last = (size_t)condition->offset + (size_t)(condition->length > 0 ? condition->length - 1 : 0);
    size_t caret = character_at(statement, last);
    size_t start = caret > SHOWN_BEFORE ? character_at(statement, caret - SHOWN_BEFORE) : 0;
    size_t line_end = caret + strcspn(text + caret, "\n");
    size_t end = line_end - caret > SHOWN_AFTER ? character_at(statement, caret + SHOWN_AFTER) : line_end;
    const char *opening = start > 0 ? "..." : "";
    output_printf(err, "A syntax error occurred at or before: \n%s", opening);
    print_excerpt(err, text + start, end - start);
    output_text(err, end < line_end ? "...\n" : "\n");

    const char *newline = memrchr(text + start, '\n', caret - start);
    const char *line = newline != NULL ? newline + 1 : text + start;
    size_t indent = newline != NULL ? 0 : strlen(opening);
    output_repeat(err, ' ', indent + text_width(line, (size_t)(text + caret - line)));
    output_printf(err, "^ (%zu characters from start of SQL statement)\n", text_characters(text, caret) + 1);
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
        begin_condition(shell, condition->code);
        if (condition->code == MX_SYNTAX_ERROR && condition->offset >= 0 && shell->statement != NULL)
            print_syntax_error(&shell->err, shell->statement, condition);
        output_text(&shell->err, condition->message);
        end_message(shell, line_at(shell->statement, condition->offset));
    }
}

void report_error(struct shell *shell, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_condition(shell, -number);
    output_vprintf(&shell->err, format, arguments);
    end_message(shell, line_at(shell->statement, 0));
    va_end(arguments);
}

void report_error_at(struct shell *shell, unsigned long line, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_condition(shell, -number);
    output_vprintf(&shell->err, format, arguments);
    end_message(shell, line);
    va_end(arguments);
}

static void report_fixed(struct shell *shell, int code, const char *message)
{
    begin_condition(shell, code);
    output_text(&shell->err, message);
    end_message(shell, 0);
}

void report_not_prepared(struct shell *shell)
{
    if (in_transcript(shell))
        report_fixed(shell, -ERROR_NOT_PREPARED, "The statement was not prepared.");
}

void report_break(struct shell *shell)
{
    report_fixed(shell, WARNING_BREAK, "Break was received.");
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
