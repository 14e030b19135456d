/* Reads and applies the edits of the FC command. They are typed under the line, each at the column that it
 * is for: D deletes, I inserts and R overwrites. */
#include "shell/terminal/fc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/text.h"
#include "shell/core/command.h"
#include "shell/terminal/terminal.h"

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

char *fc_edit(struct shell *shell, const char *original)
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
