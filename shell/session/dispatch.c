/* The table of the shell's commands, which HELP and Tab completion read too, and the choice between
 * running one of them and sending the statement to the engine as SQL. */
#include "shell/session/dispatch.h"

#include <string.h>

#include "shell/base/text.h"
#include "shell/command/commands.h"
#include "shell/command/log.h"
#include "shell/command/prepared.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"
#include "shell/core/source.h"
#include "shell/import/import.h"
#include "shell/output/pager.h"
#include "shell/session/obey.h"
#include "shell/session/recall.h"
#include "shell/sql/sql.h"
#include "shell/sql/statistics.h"

static enum outcome run_exit(struct shell *shell, const char *arguments)
{
    if (arguments[0] != '\0' && arguments[0] != ';')
        return report_error(shell, ERROR_SYNTAX, "EXIT takes no arguments.");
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

static enum outcome refuse_foreign(struct shell *shell, const char *arguments)
{
    (void)arguments;
    const char *text = shell->statement->text;
    return report_error(shell, ERROR_UNSUPPORTED,
                        "The %.*s command is not supported. HELP lists those that are.",
                        (int)strcspn(text, TEXT_BLANKS ";"), text);
}

static enum outcome run_paged(struct shell *shell, const struct command *command, const char *arguments)
{
    struct pager pager;
    pager_begin(&pager, &shell->out, command->pages && shell->source->interactive);
    enum outcome outcome = command->run(shell, arguments);
    (void)pager_end(&pager);
    return outcome;
}

const struct command dispatch_commands[] = {
    { .words = "!",
      .syntax = "! [n | -n | prefix]",
      .summary = "Run an earlier statement again.",
      .ends_with_line = true,
      .replays = true,
      .run = recall_repeat },
    { .words = "CD",
      .syntax = "CD [directory];",
      .summary = "Change the working directory.",
      .run = system_change_directory },
    { .words = "CLOSE", .syntax = "CLOSE cursor;", .summary = "Close a cursor.", .run = prepared_close },
    { .words = "DECLARE",
      .syntax = "DECLARE cursor CURSOR [WITH HOLD] FOR {query | name};",
      .summary = "Give a query a cursor.",
      .run = prepared_declare },
    { .words = "DISPLAY STATISTICS",
      .syntax = "DISPLAY STATISTICS;",
      .summary = "Show how long the last statement took.",
      .run = statistics_display },
    { .words = "ENV",
      .syntax = "ENV;",
      .summary = "Show the session's settings and transaction.",
      .run = settings_show },
    { .words = "ERROR",
      .syntax = "ERROR number;",
      .summary = "Say what an error number means.",
      .run = settings_show_error },
    { .words = "EXECUTE",
      .syntax = "EXECUTE name [USING value, ...];",
      .summary = "Run a prepared statement.",
      .run = prepared_execute },
    { .words = "EXIT",
      .syntax = "EXIT",
      .summary = "Leave the shell.",
      .ends_with_line = true,
      .run = run_exit },
    { .words = "EXPLAIN",
      .syntax = "EXPLAIN {statement | name};",
      .summary = "Show the plan of a statement, prepared or not.",
      .run = prepared_explain },
    { .words = "FC",
      .syntax = "FC [n | -n | prefix]",
      .summary = "Edit an earlier statement, and run it.",
      .ends_with_line = true,
      .replays = true,
      .run = recall_fix },
    { .words = "FETCH",
      .syntax = "FETCH cursor;",
      .summary = "Print a cursor's next row.",
      .run = prepared_fetch },
    { .words = "GET",
      .syntax = "GET {TABLES | VIEWS | INDEXES | SEQUENCES | TRIGGERS | SUBSCRIPTIONS | SCHEMAS} [IN name];",
      .summary = "List the objects of a schema or a catalog.",
      .pages = true,
      .run = describe_get },
    { .words = "HELP",
      .syntax = "HELP [command | topic | statement | function]",
      .summary = "List the commands and topics, or explain a subject.",
      .pages = true,
      .ends_with_line = true,
      .run = help_run },
    { .words = "HISTORY",
      .syntax = "HISTORY [count];",
      .summary = "List the latest statements.",
      .run = recall_history },
    { .words = "IMPORT",
      .syntax = "IMPORT 'file' INTO table [(columns)] [option]...;",
      .summary = "Load CSV, TSV or JSON Lines, all or nothing.",
      .run = import_command },
    { .words = "INVOKE",
      .syntax = "INVOKE table;",
      .summary = "Show the columns of a table or a view.",
      .pages = true,
      .run = describe_invoke },
    { .words = "LOG",
      .syntax = "LOG [file [COMMANDS] [CLEAR]];",
      .summary = "Copy the session to a file, or stop.",
      .run = log_command },
    { .words = "LS",
      .syntax = "LS [arguments]",
      .summary = "List files.",
      .ends_with_line = true,
      .run = system_list },
    { .words = "OBEY",
      .syntax = "OBEY file [(section)];",
      .summary = "Run a script, or one section of it.",
      .run = obey_command },
    { .words = "OPEN",
      .syntax = "OPEN cursor [USING value, ...];",
      .summary = "Open a cursor.",
      .run = prepared_open },
    { .words = "PREPARE",
      .syntax = "PREPARE name FROM statement;",
      .summary = "Compile a statement for EXECUTE.",
      .run = prepared_prepare },
    { .words = "REPEAT",
      .syntax = "REPEAT [n | -n | prefix];",
      .summary = "The same as !.",
      .replays = true,
      .run = recall_repeat },
    { .words = "RESET PARAM",
      .syntax = "RESET PARAM [?name];",
      .summary = "Forget one parameter, or all.",
      .run = settings_reset_param },
    { .words = "SET FORMAT",
      .syntax = "SET FORMAT name;",
      .summary = "Switch the output format.",
      .run = settings_set_format },
    { .words = "SET LIST_COUNT",
      .syntax = "SET LIST_COUNT [count];",
      .summary = "Stop each query after so many rows.",
      .run = settings_set_list_count },
    { .words = "SET PARAM",
      .syntax = "SET PARAM ?name value;",
      .summary = "Give a parameter a value.",
      .run = settings_set_param },
    { .words = "SET STATISTICS",
      .syntax = "SET STATISTICS {ON | OFF};",
      .summary = "Show times after every statement.",
      .run = statistics_set },
    { .words = "SET WARNINGS",
      .syntax = "SET WARNINGS {ON | OFF};",
      .summary = "Show or hide warnings.",
      .run = settings_set_warnings },
    { .words = "SH",
      .syntax = "SH [command]",
      .summary = "Run a program, or a shell.",
      .ends_with_line = true,
      .run = system_shell },
    { .words = "SHOW PARAM",
      .syntax = "SHOW PARAM;",
      .summary = "List the parameters.",
      .run = settings_show_param },
    { .words = "SHOW PREPARED",
      .syntax = "SHOW PREPARED;",
      .summary = "List the prepared statements.",
      .run = prepared_show },
    { .words = "SHOW SESSION",
      .syntax = "SHOW SESSION;",
      .summary = "The same as ENV.",
      .run = settings_show },
    { .words = "SHOWCONTROL",
      .syntax = "SHOWCONTROL {ALL | DEFAULT} [name] [, MATCH FULL];",
      .summary = "Show the engine's settings.",
      .run = settings_show_control },
    { .words = "SHOWDDL",
      .syntax = "SHOWDDL name;",
      .summary = "Show the SQL that makes an object.",
      .pages = true,
      .run = describe_ddl },
    { .words = "TOP",
      .syntax = "TOP [EVERY seconds] [COUNT samples]",
      .summary = "Watch the depth and rates of all queues.",
      .ends_with_line = true,
      .run = top_command },

    /* As psql, sqlite3 and mysql have them. */
    { .words = "DESCRIBE",
      .syntax = "DESCRIBE table;",
      .summary = "List the columns of a table or a view, with their keys.",
      .pages = true,
      .run = describe_columns },
    { .words = "SHOW TABLES",
      .syntax = "SHOW TABLES;",
      .summary = "List the tables and views.",
      .pages = true,
      .run = describe_tables },
    { .words = "\\D",
      .syntax = "\\d [name]",
      .summary = "List the tables and views, or describe one.",
      .ends_with_line = true,
      .pages = true,
      .run = describe_relation },
    { .words = "\\DT",
      .syntax = "\\dt [schema]",
      .summary = "List tables; and \\dv, \\di, \\ds and \\dn other objects.",
      .ends_with_line = true,
      .pages = true,
      .implied = "TABLES",
      .run = describe_get },
    { .words = ".SCHEMA",
      .syntax = ".schema [name]",
      .summary = "Show the SQL that makes an object, or all.",
      .ends_with_line = true,
      .pages = true,
      .run = describe_schema },
    { .words = "\\DV", .ends_with_line = true, .pages = true, .implied = "VIEWS", .run = describe_get },
    { .words = "\\DI", .ends_with_line = true, .pages = true, .implied = "INDEXES", .run = describe_get },
    { .words = "\\DS", .ends_with_line = true, .pages = true, .implied = "SEQUENCES", .run = describe_get },
    { .words = "\\DN", .ends_with_line = true, .pages = true, .implied = "SCHEMAS", .run = describe_get },
    { .words = ".INDEXES", .ends_with_line = true, .pages = true, .implied = "INDEXES", .run = describe_get },
    { .words = ".TABLES", .ends_with_line = true, .pages = true, .run = describe_tables },
    { .words = "DESC", .pages = true, .run = describe_columns },
    { .words = "SHOW COLUMNS FROM", .pages = true, .run = describe_columns },
    { .words = "SHOW CREATE TABLE", .pages = true, .run = describe_ddl },
    { .words = "\\?", .ends_with_line = true, .pages = true, .run = help_run },
    { .words = "\\H", .ends_with_line = true, .pages = true, .run = help_run },
    { .words = ".HELP", .ends_with_line = true, .pages = true, .run = help_run },
    { .words = "\\Q", .ends_with_line = true, .run = run_exit },
    { .words = "QUIT", .ends_with_line = true, .run = run_exit },
    { .words = ".QUIT", .ends_with_line = true, .run = run_exit },
    { .words = ".EXIT", .ends_with_line = true, .run = run_exit },
    { .words = "\\I", .ends_with_line = true, .run = obey_command },
    { .words = ".READ", .ends_with_line = true, .run = obey_command },
    { .words = "\\", .ends_with_line = true, .run = refuse_foreign },
    { .words = ".", .ends_with_line = true, .run = refuse_foreign },

    { .words = "E", .ends_with_line = true, .run = run_exit },
    { .words = "DISPLAY_EXPLAIN", .run = prepared_explain },
    { .words = "?SECTION", .ends_with_line = true, .run = run_nothing },
    { .words = ";", .run = run_nothing },

    { .words = "#IFDEF", .ends_with_line = true },
    { .words = "#IFNDEF", .ends_with_line = true },
    { .words = "#ELSE", .ends_with_line = true },
    { .words = "#ENDIF", .ends_with_line = true },
    { .words = "#", .ends_with_line = true },
    { .words = "ADD DEFINE" },
    { .words = "ALTER DEFINE" },
    { .words = "BREAK" },
    { .words = "CANCEL" },
    { .words = "DELETE DEFINE" },
    { .words = "DETAIL" },
    { .words = "DISPLAY USE OF" },
    { .words = "DISPLAY_QC" },
    { .words = "INFO DEFINE" },
    { .words = "LIST" },
    { .words = "MODE" },
    { .words = "PAGE" },
    { .words = "REPORT" },
    { .words = "RESET ENVVAR" },
    { .words = "RESET LAYOUT" },
    { .words = "RESET PATTERN" },
    { .words = "RESET REPORT" },
    { .words = "RESET STYLE" },
    { .words = "SET ENVVAR" },
    { .words = "SET LAYOUT" },
    { .words = "SET PATTERN" },
    { .words = "SET SHOWSHAPE" },
    { .words = "SET STYLE" },
    { .words = "SET TERMINAL_CHARSET" },
    { .words = "SHOW PATTERN" },
    { .words = "SHOWSHAPE" },
    { .words = "SUBTOTAL" },
    { .words = "TOTAL" },
    { 0 },
};

/* An OBEY stands in the history for all that it ran, so that ! runs the script again. */
static bool is_remembered(const struct shell *shell, const struct command *command)
{
    return shell->depth == 0 && (command == NULL || (!command->replays && command->run != run_nothing));
}

enum outcome dispatch_statement(struct shell *shell)
{
    const struct statement *statement = shell->statement;
    /* The engine would stop reading there, and might run a DELETE without its WHERE. */
    if (strlen(statement->text) != statement->length)
        return report_error(shell, ERROR_NOT_UTF8,
                            "The statement holds a NUL byte. Save the script as UTF-8 text.");
    struct scan scan = { shell, statement->text };
    const struct command *command = command_take(&scan);
    if (is_remembered(shell, command) && !scan_has_password(statement->text))
        recall_add(&shell->recall, statement->text);
    if (command == NULL)
        return sql_run(shell);
    if (command->run != NULL)
        return run_paged(shell, command, scan.next);
    return report_error(shell, ERROR_UNSUPPORTED, "The %s command is not supported.", command->words);
}
