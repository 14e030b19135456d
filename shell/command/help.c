/* HELP: the commands as their table describes them, and a few topics. */
#include <ctype.h>
#include <string.h>

#include "shell/base/text.h"
#include "shell/command/commands.h"
#include "shell/command/manual.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/format/format.h"

struct topic {
    const char *name;
    const char *summary;
    const char *text;                       /* an indented line is an example */
    void (*print_rest)(struct output *out); /* ends its last sentence; may be NULL */
};

static const struct topic topics[] = {
    { .name = "STREAMS",
      .summary = "Follow a table as rows arrive.",
      .text = "A query over a stream prints the rows that are there, then each new one as it\n"
              "is committed, until Ctrl-C. Every subscriber sees every row.\n"
              "  SELECT * FROM STREAM(jobs);\n"
              "Only the rows from now on:\n"
              "  SELECT * FROM STREAM(jobs) AFTER LAST ROW;\n"
              "With deletes and old values too:\n"
              "  SELECT CHANGE_KIND, *, OLD.* FROM STREAM(CHANGES OF jobs);\n"
              "Stop waiting after five seconds without a row:\n"
              "  CONTROL QUERY DEFAULT STREAM_TIMEOUT '500';\n"
              "See also: man mxqueue" },
    { .name = "QUEUES",
      .summary = "Take rows so that no other consumer gets them.",
      .text = "Any table is a queue. INSERT adds to it, and a query over a DELETE takes from it.\n"
              "  SELECT * FROM (DELETE FROM jobs) AS j;\n"
              "Wait for one row, and pass over those that other consumers hold:\n"
              "  SELECT [FIRST 1] * FROM (DELETE FROM STREAM(jobs) FOR SKIP CONFLICT ACCESS) AS j;\n"
              "At the prompt the rows are committed when the query ends, and go back after\n"
              "Ctrl-C or ROLLBACK. In a script, or into a pipe or a file, those that have been\n"
              "delivered are committed before each wait.\n"
              "See also: man mxqueue" },
    { .name = "TRANSACTIONS",
      .summary = "Make several statements one.",
      .text = "Each statement commits by itself, except after\n"
              "  BEGIN WORK;\n"
              "The prompt is then *>> until one of\n"
              "  COMMIT WORK;\n"
              "  ROLLBACK WORK;\n"
              "A statement that fails is undone, and the transaction goes on. If all of it was\n"
              "aborted, as by a deadlock, the prompt is !>> and only ROLLBACK is taken.\n"
              "See also: man mxsql" },
    { .name = "FORMATS",
      .summary = "Choose how rows are printed.",
      .text = "The option --format chooses the format at the start, and SET FORMAT changes it.\n"
              "  SET FORMAT box;\n"
              "The formats: ",
      .print_rest = format_list },
    { .name = "KEYS",
      .summary = "Edit, complete and recall.",
      .text = "Tab       completes a keyword, command, table or column; twice lists the choices\n"
              "Up, Down  go through earlier statements, also those of earlier sessions\n"
              "Ctrl-R    searches them\n"
              "Ctrl-C    drops what is typed, or stops the statement that is running\n"
              "Ctrl-D    leaves, on an empty line" },
};

const char *help_topic_name(int index)
{
    return (size_t)index < COUNT_OF(topics) ? topics[index].name : NULL;
}

static void print_overview(struct shell *shell)
{
    struct output *out = command_output(shell);
    output_text(out, "\nType SQL or a command, and end it with a semicolon.\n\nCommands:\n");
    for (const struct command *command = shell->commands; command->words != NULL; command++) {
        if (command->syntax != NULL)
            output_printf(out, "  %-19s %s\n", command->words, command->summary);
    }
    output_text(out, "\nTopics:\n");
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        output_printf(out, "  %-19s %s\n", topics[i].name, topics[i].summary);
    output_text(out, "\nHELP also knows each SQL statement and function, as in HELP CREATE TABLE or\n"
                     "HELP SUBSTRING.\n\n");
}

/* False if there is nothing on the subject. Of a command or a topic, the beginning of its name will do. */
static bool print_subject(struct shell *shell, const char *subject)
{
    struct output *out = command_output(shell);
    size_t length = strlen(subject);
    bool is_sql = manual_print(out, subject);
    bool found = is_sql;
    for (const struct command *command = shell->commands; command->words != NULL; command++) {
        if (command->syntax == NULL || strncmp(command->words, subject, length) != 0 ||
            (is_sql && scan_is_word_byte(command->words[length])))
            continue;
        output_printf(out, "\n%s\n  %s\n", command->syntax, command->summary);
        found = true;
    }
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strncmp(topics[i].name, subject, length) != 0)
            continue;
        output_printf(out, "\n%s", topics[i].text);
        if (topics[i].print_rest != NULL)
            topics[i].print_rest(out);
        output_text(out, "\n");
        found = true;
    }
    if (found)
        output_text(out, "\n");
    return found;
}

enum outcome help_run(struct shell *shell, const char *arguments)
{
    const char *comment = strstr(arguments, "--");
    size_t length = comment != NULL ? (size_t)(comment - arguments) : strlen(arguments);
    length = text_trim(arguments, length, TEXT_BLANKS ";");
    char subject[64];
    size_t used = 0;
    for (size_t i = 0; i < length && used < sizeof subject - 1; i++) {
        if (strchr(TEXT_BLANKS, arguments[i]) == NULL)
            subject[used++] = (char)toupper((unsigned char)arguments[i]);
        else if (used > 0 && subject[used - 1] != ' ')
            subject[used++] = ' ';
    }
    subject[used] = '\0';
    if (length == 0)
        print_overview(shell);
    else if (!print_subject(shell, subject))
        return report_error(shell, ERROR_SYNTAX, "There is no help on %.*s. HELP alone lists the subjects.",
                            (int)length, arguments);
    return OUTCOME_DONE;
}
