/* HISTORY, REPEAT and FC. Statement number n is kept at n % RECALL_SIZE. */
#include "shell/recall.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/command.h"
#include "shell/interrupt.h"
#include "shell/report.h"
#include "shell/scan.h"
#include "shell/session.h"
#include "shell/source.h"
#include "shell/terminal/terminal.h"
#include "shell/text.h"

enum {
    USUALLY_LISTED = 10,
    LONGEST_KEPT = 64 * 1024 /* bytes; the history would else hold fifty statements of any size */
};

void recall_add(struct recall *recall, const char *text)
{
    char **place = &recall->texts[++recall->latest % RECALL_SIZE];
    free(*place);
    *place = strnlen(text, LONGEST_KEPT + 1) <= LONGEST_KEPT ? strdup(text) : NULL;
}

void recall_free(struct recall *recall)
{
    for (size_t i = 0; i < RECALL_SIZE; i++)
        free(recall->texts[i]);
}

static const char *numbered(const struct recall *recall, int64_t number)
{
    bool kept = number >= 1 && number <= recall->latest && number > recall->latest - RECALL_SIZE;
    return kept ? recall->texts[number % RECALL_SIZE] : NULL;
}

enum outcome recall_history(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    int64_t count = USUALLY_LISTED;
    if (!scan_at_end(&scan) && !(scan_need_count(&scan, &count) && scan_need_end(&scan)))
        return OUTCOME_FAILED;
    for (int64_t back = count < RECALL_SIZE ? count : RECALL_SIZE; back > 0; back--) {
        int64_t number = shell->recall.latest + 1 - back;
        const char *text = numbered(&shell->recall, number);
        if (text != NULL)
            output_printf(command_output(shell), "%" PRId64 "> %s\n", number, text);
    }
    return OUTCOME_DONE;
}

static const char *latest_with_prefix(const struct recall *recall, const char *prefix, size_t length)
{
    for (int64_t back = 0; back < RECALL_SIZE; back++) {
        const char *text = numbered(recall, recall->latest - back);
        if (text != NULL && strncasecmp(text, prefix, length) == 0)
            return text;
    }
    return NULL;
}

/* A copy of the statement that the arguments name, or NULL after a report. */
static char *choose(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    bool back = scan_words(&scan, "-");
    const char *text;
    if (back || isdigit((unsigned char)arguments[0])) {
        int64_t number;
        if (!scan_need_count(&scan, &number) || !scan_need_end(&scan))
            return NULL;
        text = numbered(&shell->recall, back ? shell->recall.latest + 1 - number : number);
    } else {
        size_t length = text_trim(arguments, strlen(arguments), TEXT_BLANKS ";");
        text = latest_with_prefix(&shell->recall, arguments, length);
    }
    char *copy = text != NULL ? strdup(text) : NULL;
    if (text == NULL)
        report_error(shell, ERROR_NO_HISTORY, "The history has no such statement. HISTORY lists the last %d.",
                     RECALL_SIZE);
    else if (copy == NULL)
        command_out_of_memory(shell);
    return copy;
}

static bool is_passed_over(struct shell *shell)
{
    if (!shell->source->interactive)
        report_note(shell, "REPEAT, ! and FC work only at a terminal, and are passed over in a script.");
    return !shell->source->interactive;
}

static void replay(struct shell *shell, const char *text)
{
    text = scan_skip(text);
    if (text[0] != '\0' && shell->source->remember != NULL)
        shell->source->remember(text);
    if (text[0] != '\0')
        session_run_statement(shell, &(struct statement){ .text = text, .length = strlen(text), .line = 1 });
}

enum outcome recall_repeat(struct shell *shell, const char *arguments)
{
    if (is_passed_over(shell))
        return OUTCOME_DONE;
    char *text = choose(shell, arguments);
    if (text == NULL)
        return OUTCOME_FAILED;
    output_printf(command_output(shell), ">>%s\n", text);
    replay(shell, text);
    free(text);
    return OUTCOME_DONE;
}

/* What is left of the line that FC is changing. */
struct old_line {
    const char *next;
    size_t column; /* of `next`, in characters */
};

/* Moves on to a column. If there is a `copy`, that gets what is passed, and blanks past the line's end. */
static void pass(struct old_line *line, size_t column, FILE *copy)
{
    for (; line->column < column; line->column++) {
        size_t size = line->next[0] != '\0';
        while (size > 0 && text_continues(line->next[size]))
            size++;
        if (copy != NULL)
            (void)fwrite(size > 0 ? line->next : " ", 1, size > 0 ? size : 1, copy);
        line->next += size;
    }
}

/* Applies the edit that starts at `edit`, under `column`. Returns its length. */
static size_t apply_edit(struct old_line *line, size_t column, const char *edit, FILE *result)
{
    int letter = toupper((unsigned char)edit[0]);
    pass(line, column, result);
    if (letter == 'D') {
        pass(line, column + 1, NULL);
        return 1;
    }
    const char *text = letter == 'I' || letter == 'R' ? edit + 1 : edit;
    const char *separator = strstr(text, "//");
    size_t length = separator != NULL ? (size_t)(separator - text) : strlen(text);
    (void)fwrite(text, 1, length, result);
    if (letter != 'I')
        pass(line, column + text_characters(text, length), NULL);
    return (size_t)(text - edit) + length;
}

/* Closes a stream of open_memstream, and gives its text; NULL if memory ran out. */
static char *finish_text(FILE *stream, char **text)
{
    bool failed = ferror(stream) != 0;
    if (fclose(stream) == 0 && !failed)
        return *text;
    free(*text);
    return NULL;
}

static char *apply_edits(const char *old, const char *edits)
{
    char *text = NULL;
    size_t size;
    FILE *result = open_memstream(&text, &size);
    if (result == NULL)
        return NULL;
    struct old_line line = { .next = old };
    for (size_t i = 0; edits[i] != '\0';) {
        if (edits[i] == ' ')
            i++;
        else if (edits[i] == '/' && edits[i + 1] == '/')
            i += 2;
        else
            i += apply_edit(&line, text_characters(edits, i), edits + i, result);
    }
    (void)fputs(line.next, result);
    return finish_text(result, &text);
}

/* The next line that is typed. NULL if the user gives up. */
static char *read_edits(struct shell *shell)
{
    (void)output_flush(command_output(shell));
    char *edits = terminal_ask(shell, "..");
    if (edits == NULL || strcmp(edits, "//") != 0)
        return edits;
    free(edits);
    return NULL;
}

/* Lets the user change a line until they accept it, and adds it to the result. False if they give up. */
static bool fix_line(struct shell *shell, const char *prompt, const char *original, FILE *result)
{
    char *line = strndup(original, strcspn(original, "\n"));
    while (line != NULL) {
        output_printf(command_output(shell), "%s%s\n", prompt, line);
        char *edits = read_edits(shell);
        if (edits == NULL || edits[0] == '\0') {
            bool accepted = edits != NULL && fputs(line, result) >= 0;
            free(edits);
            free(line);
            return accepted;
        }
        char *changed = apply_edits(line, edits);
        free(edits);
        free(line);
        line = changed;
    }
    command_out_of_memory(shell);
    return false;
}

/* NULL if the user gives up. */
static char *fix_lines(struct shell *shell, const char *original)
{
    char *text = NULL;
    size_t size;
    FILE *result = open_memstream(&text, &size);
    bool accepted = result != NULL && fix_line(shell, ">>", original, result);
    for (const char *end = strchr(original, '\n'); accepted && end != NULL; end = strchr(end + 1, '\n'))
        accepted = fputc('\n', result) != EOF && fix_line(shell, "+>", end + 1, result);
    if (result == NULL || finish_text(result, &text) == NULL) {
        command_out_of_memory(shell);
        return NULL;
    }
    if (accepted)
        return text;
    free(text);
    return NULL;
}

enum outcome recall_fix(struct shell *shell, const char *arguments)
{
    if (is_passed_over(shell))
        return OUTCOME_DONE;
    char *original = choose(shell, arguments);
    if (original == NULL)
        return OUTCOME_FAILED;
    char *text = fix_lines(shell, original);
    if (text != NULL && !interrupt_pending())
        replay(shell, text);
    free(text);
    free(original);
    return OUTCOME_DONE;
}
