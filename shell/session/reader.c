/* Splits input into statements. It takes text in pieces that end at a semicolon or a line end, and asks
 * mx_split_statement after each whether the statement is complete. So nothing past a statement's end is
 * ever taken from the source. */
#include "shell/session/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/base/interrupt.h"
#include "shell/base/text.h"
#include "shell/command/log.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/source.h"
#include "shell/format/format.h"

static const char *prompt(const struct reader *reader)
{
    return reader->line_start == 0 ? ">>" : "+>";
}

static void forget_text(struct reader *reader)
{
    reader->lines_before += text_count_lines(reader->text.data, reader->length);
    reader->length = 0;
    reader->line_start = 0;
    reader->split = reader->line_split = (mx_split){ 0 };
    reader->state = reader->line_state = MX_SPLIT_EMPTY;
}

/* The line of the first token, or of the latest text if there is no token. */
static unsigned long first_line(const struct reader *reader)
{
    size_t start = reader->state == MX_SPLIT_EMPTY ? reader->length : reader->split.start;
    return reader->source->lines_skipped + reader->lines_before + text_count_lines(reader->text.data, start) +
           1;
}

static enum read_status fail(const struct reader *reader, int number, const char *message)
{
    report_error_at(reader->shell, first_line(reader), number, "%s", message);
    return READ_FAILED;
}

/* Any statement may follow byte-order marks, as when scripts are joined by cat. None may be left for a later
 * piece to drop, which would move the lines that have been read. */
static void drop_marks(struct reader *reader)
{
    size_t size = (size_t)(text_skip_marks(reader->text.data) - reader->text.data);
    if (size == 0)
        return;
    reader->length -= size;
    memmove(reader->text.data, reader->text.data + size, reader->length + 1);
    reader->split = (mx_split){ 0 };
}

/* Leaves room for a NUL. Returns 0 or an errno value. Without the limit, one unclosed quote would draw a
 * whole script into memory. */
static int append(struct reader *reader, const char *piece, size_t length)
{
    size_t needed = reader->length + length;
    if (needed > (size_t)LONGEST_STATEMENT_MIB * 1024 * 1024)
        return E2BIG;
    if (!buffer_reserve(&reader->text, needed + 1))
        return ENOMEM;
    memcpy(reader->text.data + reader->length, piece, length);
    reader->length = needed;
    reader->text.data[needed] = '\0';
    drop_marks(reader);
    if (reader->skipped == NULL)
        reader->state = mx_split_statement(reader->text.data, reader->length, &reader->split);
    return 0;
}

/* The state that the statement would be in if this byte came next. */
static enum mx_split_state state_after(struct reader *reader, char byte)
{
    mx_split split = reader->split;
    reader->text.data[reader->length] = byte;
    enum mx_split_state state = mx_split_statement(reader->text.data, reader->length + 1, &split);
    reader->text.data[reader->length] = '\0';
    return state;
}

/* Whether a -- comment is about to go on past a CR. Where that is the line end, it would hide the rest of
 * the script. Outside quotes and bracketed comments, only there does a quote open nothing. */
static bool comment_passes_return(struct reader *reader, char next)
{
    if (reader->length == 0 || reader->text.data[reader->length - 1] != '\r' || next == '\n' || next == '\r')
        return false;
    return (reader->state == MX_SPLIT_EMPTY || reader->state == MX_SPLIT_STATEMENT) &&
           state_after(reader, '\'') != MX_SPLIT_QUOTE;
}

static bool ends_piece(char byte)
{
    return byte == ';' || byte == '\n' || byte == '\r';
}

/* Before an LF is added. A script that is saved with CRLF must store the same text as one with LF. */
static void drop_quoted_return(struct reader *reader)
{
    bool has_return = reader->length > 0 && reader->text.data[reader->length - 1] == '\r';
    if (reader->state == MX_SPLIT_QUOTE && reader->line_ends == LINE_ENDS_CRLF && has_return)
        reader->split.end = --reader->length;
}

static int take_piece(struct reader *reader)
{
    struct source *source = reader->source;
    const char *piece = source->next;
    size_t length = 1;
    while (length < source->length && !ends_piece(piece[length - 1]))
        length++;
    source->next += length;
    source->length -= length;
    if (piece[0] == '\n')
        drop_quoted_return(reader);
    return append(reader, piece, length);
}

static enum read_status fail_to_read(const struct reader *reader, int error)
{
    struct shell *shell = reader->shell;
    unsigned long line = first_line(reader);
    if (error == ENOMEM)
        report_error_at(shell, line, ERROR_NO_MEMORY, "Out of memory while reading a statement.");
    else if (error == E2BIG)
        report_error_at(shell, line, ERROR_LIMIT,
                        "The statement is longer than %d MiB. Is a quote or a semicolon missing?",
                        LONGEST_STATEMENT_MIB);
    else if (error == EILSEQ)
        report_error_at(shell, line, ERROR_NOT_UTF8, "The script is in UTF-16. Save it as UTF-8.");
    else
        report_error_at(shell, line, ERROR_CANNOT_READ, "Cannot read the script: %s.", strerror(error));
    return READ_FAILED;
}

/* Echoes the line, or the part of it that ends with a statement. Blanks after a statement are no line. */
static void end_line(struct reader *reader)
{
    const char *line = reader->text.data + reader->line_start;
    size_t length = text_trim(line, reader->length - reader->line_start, "\r\n");
    bool leftover = reader->after_semicolon && text_trim(line, length, TEXT_BLANKS) == 0;
    bool echoed = reader->source->echoed && reader->shell->settings.format->transcript;
    if (scan_has_password(reader->text.data)) {
        line = "-- a password is left out";
        length = strlen(line);
    }
    if (!leftover)
        log_input(reader->shell, prompt(reader), line, length, echoed);
    if (echoed && !leftover) {
        output_text(&reader->shell->out, prompt(reader));
        output_write(&reader->shell->out, line, length);
        output_text(&reader->shell->out, "\n");
    }
    reader->after_semicolon = reader->state == MX_SPLIT_COMPLETE;
    reader->line_start = reader->length;
}

/* Scripts for NonStop SQL/MX mark what is for one product or system, with the same line before and after. */
static const struct section {
    const char *name; /* after ? or # */
    bool is_skipped;
} sections[] = {
    { "IFMX", false }, { "IFNT", false }, { "IFLINUX", false },
    { "IFMP", true },  { "IFNSK", true }, { "IGNORE", true },
};

static const struct section *section_marked(const char *line)
{
    line += strspn(line, " \t");
    for (size_t i = 0; (line[0] == '?' || line[0] == '#') && i < COUNT_OF(sections); i++) {
        size_t length = strlen(sections[i].name);
        if (strncasecmp(line + 1, sections[i].name, length) != 0)
            continue;
        const char *rest = line + 1 + length + strspn(line + 1 + length, TEXT_BLANKS);
        if (*rest == '\0' || strncmp(rest, "--", 2) == 0)
            return &sections[i];
    }
    return NULL;
}

/* Blanks out a line that marks a section or lies in a skipped one. Either may be in the middle of a
 * statement. */
static void apply_sections(struct reader *reader)
{
    char *line = reader->text.data + reader->line_start;
    bool is_quoted = reader->line_state == MX_SPLIT_QUOTE || reader->line_state == MX_SPLIT_COMMENT;
    const struct section *marked = is_quoted || reader->after_semicolon ? NULL : section_marked(line);
    bool is_blanked = marked != NULL || reader->skipped != NULL;
    if (marked != NULL && marked->is_skipped && (reader->skipped == NULL || reader->skipped == marked))
        reader->skipped = reader->skipped == NULL ? marked : NULL;
    if (is_blanked) {
        reader->split = reader->line_split;
        reader->state = reader->line_state;
    }
    end_line(reader);
    if (is_blanked) {
        memset(line, ' ', (size_t)(reader->text.data + reader->length - line) - 1);
        reader->state = mx_split_statement(reader->text.data, reader->length, &reader->split);
    }
    reader->line_split = reader->split;
    reader->line_state = reader->state;
}

/* Acts on the piece just added. True if that made a whole statement or command. */
static bool is_whole(struct reader *reader)
{
    bool complete = reader->state == MX_SPLIT_COMPLETE;
    if (!complete && (reader->length == 0 || reader->text.data[reader->length - 1] != '\n'))
        return false;
    if (reader->line_ends == LINE_ENDS_UNKNOWN && !complete && reader->state != MX_SPLIT_QUOTE)
        reader->line_ends = reader->length > 1 && reader->text.data[reader->length - 2] == '\r'
                                ? LINE_ENDS_CRLF
                                : LINE_ENDS_KEPT;
    size_t line_start = reader->line_start;
    apply_sections(reader);
    bool on_first_line = reader->split.start >= line_start;
    if (reader->state == MX_SPLIT_EMPTY)
        forget_text(reader);
    if (complete || reader->state == MX_SPLIT_EMPTY)
        return complete;
    /* Even inside quotes: an apostrophe after SH must not hand the next lines to the system's shell. */
    const struct command *command =
        on_first_line ? command_find(reader->shell, reader->text.data + reader->split.start) : NULL;
    return command != NULL && command->ends_with_line;
}

static enum read_status deliver(struct reader *reader, struct statement *statement)
{
    unsigned long line = first_line(reader);
    char *text = reader->text.data + reader->split.start;
    size_t length = text_trim(text, reader->length - reader->split.start, TEXT_BLANKS);
    forget_text(reader);
    text[length] = '\0';
    *statement = (struct statement){ .text = text, .length = length, .line = line };
    if (reader->source->remember != NULL)
        reader->source->remember(text);
    return READ_STATEMENT;
}

static enum read_status finish(struct reader *reader, struct statement *statement)
{
    if (reader->skipped != NULL)
        return fail(
            reader, ERROR_UNFINISHED,
            "The input ended inside a section that is skipped. End that with the line that began it.");
    if (reader->state == MX_SPLIT_EMPTY)
        return READ_END;
    if (reader->state == MX_SPLIT_QUOTE)
        return fail(reader, ERROR_UNCLOSED_QUOTE, "The input ended inside quotes.");
    if (reader->state == MX_SPLIT_COMMENT)
        return fail(reader, ERROR_UNCLOSED_QUOTE, "The input ended inside a comment. Close it with */.");
    if (reader->source->argument)
        return deliver(reader, statement);
    if (state_after(reader, ';') != MX_SPLIT_COMPLETE)
        return fail(reader, ERROR_UNFINISHED,
                    "The input ended inside the body of a statement. Is an END missing, or the semicolon "
                    "after BEGIN?");
    return fail(reader, ERROR_UNFINISHED, "The input ended inside a statement. End it with a semicolon.");
}

/* Gets more text. A last line that has no line end is given one. */
static enum source_status refill(struct reader *reader)
{
    struct source *source = reader->source;
    enum source_status status = SOURCE_END;
    if (source->fill != NULL && !reader->at_end && output_flush(&reader->shell->out))
        status = source->fill(source, prompt(reader));
    if (status != SOURCE_END)
        return status;
    reader->at_end = true;
    if (reader->length == reader->line_start)
        return SOURCE_END;
    source->next = "\n";
    source->length = 1;
    return SOURCE_READY;
}

enum read_status reader_next(struct reader *reader, struct statement *statement)
{
    while (!interrupt_pending()) {
        if (reader->source->length > 0) {
            if (comment_passes_return(reader, reader->source->next[0]))
                return fail(reader, ERROR_SYNTAX,
                            "A comment ends with CR alone. Save the script with LF or CRLF line ends.");
            int error = take_piece(reader);
            if (error != 0)
                return fail_to_read(reader, error);
            if (is_whole(reader))
                return deliver(reader, statement);
            continue;
        }
        enum source_status status = refill(reader);
        if (status == SOURCE_FAILED)
            return fail_to_read(reader, errno);
        if (status == SOURCE_END && !interrupt_pending())
            return reader->shell->out.error == 0 ? finish(reader, statement) : READ_END;
    }
    forget_text(reader);
    reader->skipped = NULL;
    reader->source->length = 0;
    return READ_INTERRUPTED;
}

void reader_free(struct reader *reader)
{
    free(reader->text.data);
}
