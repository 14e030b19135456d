/* The table of commands, and finding a statement's row in it by its first words. */
#include "shell/command.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "shell/report.h"
#include "shell/sql.h"
#include "shell/text.h"

static enum outcome run_exit(struct shell *shell, const char *arguments)
{
    if (arguments[0] != '\0' && arguments[0] != ';') {
        report_error(shell, ERROR_SYNTAX, "EXIT takes no arguments.");
        return OUTCOME_FAILED;
    }
    shell->leaving = true;
    return OUTCOME_DONE;
}

/* For the header of a section when its whole file is run, and for a semicolon alone. */
static enum outcome run_nothing(struct shell *shell, const char *arguments)
{
    (void)shell;
    (void)arguments;
    return OUTCOME_DONE;
}

static const struct command commands[] = {
    { .words = "EXIT", .ends_with_line = true, .run = run_exit },
    { .words = "E", .ends_with_line = true, .run = run_exit },
    { .words = "?SECTION", .ends_with_line = true, .run = run_nothing },
    { .words = ";", .run = run_nothing },

    { .words = "!", .ends_with_line = true },
    { .words = "#", .ends_with_line = true },
    { .words = "CD" },
    { .words = "CLOSE" },
    { .words = "DECLARE" },
    { .words = "DISPLAY STATISTICS" },
    { .words = "ENV" },
    { .words = "ERROR" },
    { .words = "EXECUTE" },
    { .words = "FC", .ends_with_line = true },
    { .words = "FETCH" },
    { .words = "GET" },
    { .words = "HELP", .ends_with_line = true },
    { .words = "HISTORY" },
    { .words = "IMPORT" },
    { .words = "INVOKE" },
    { .words = "LOG" },
    { .words = "LS" },
    { .words = "MODE" },
    { .words = "OBEY" },
    { .words = "OPEN" },
    { .words = "PREPARE" },
    { .words = "REPEAT" },
    { .words = "RESET PARAM" },
    { .words = "SET LIST_COUNT" },
    { .words = "SET PARAM" },
    { .words = "SET PATTERN" },
    { .words = "SET STATISTICS" },
    { .words = "SET WARNINGS" },
    { .words = "SH" },
    { .words = "SHOW PARAM" },
    { .words = "SHOW PREPARED" },
    { .words = "SHOW SESSION" },
    { .words = "SHOWCONTROL" },
    { .words = "SHOWDDL" },
};

const struct command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

/* Past blanks and comments. The engine's splitter knows what a comment is. */
static const char *next_token(const char *text)
{
    text += strspn(text, TEXT_BLANKS);
    if (text[0] != '-' && text[0] != '/')
        return text;
    size_t length = strlen(text);
    mx_split split = { 0 };
    return text + (mx_split_statement(text, length, &split) == MX_SPLIT_EMPTY ? length : split.start);
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

/* What follows the words, or NULL if the text does not start with them. */
static const char *match(const char *text, const char *words)
{
    while (words[0] != '\0') {
        size_t length = strcspn(words, " ");
        if (strncasecmp(text, words, length) != 0)
            return NULL;
        if (is_word_byte(words[length - 1]) && is_word_byte(text[length]))
            return NULL;
        text = next_token(text + length);
        words += length + (words[length] == ' ');
    }
    return text;
}

static const struct command *find_command(const char *text, const char **arguments)
{
    int initial = toupper((unsigned char)text[0]);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        *arguments = commands[i].words[0] == initial ? match(text, commands[i].words) : NULL;
        if (*arguments != NULL)
            return &commands[i];
    }
    return NULL;
}

bool command_ends_with_line(const char *text)
{
    const char *arguments;
    const struct command *command = find_command(text, &arguments);
    return command != NULL && command->ends_with_line;
}

enum outcome command_run(struct shell *shell)
{
    const struct statement *statement = shell->statement;
    /* The engine would stop reading there, and might run a DELETE without its WHERE. */
    if (strlen(statement->text) != statement->length) {
        report_error(shell, ERROR_NOT_UTF8, "The statement holds a NUL byte. Save the script as UTF-8 text.");
        return OUTCOME_FAILED;
    }
    const char *arguments;
    const struct command *command = find_command(statement->text, &arguments);
    if (command == NULL)
        return sql_run(shell);
    if (command->run != NULL)
        return command->run(shell, arguments);
    report_error(shell, ERROR_UNSUPPORTED, "The %s command is not supported.", command->words);
    return OUTCOME_FAILED;
}
