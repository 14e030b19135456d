/* What helps a person at the terminal: completion, saved history, signs, colour and the status line. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "child.h"

#define CTRL_C "\003"
#define CTRL_D "\004"
#define CTRL_P "\020"
#define CTRL_Z "\032"
#define ERASE "\033[K\033[J"

static bool open_shell(struct child *shell)
{
    return child_start(shell, CHILD_TERMINAL, ARGUMENTS("--")) && child_expect(shell, "Database: /") &&
           child_expect(shell, ">>");
}

/* Each case has a history of its own, under its own home. */
static bool start(struct child *shell)
{
    char home[64];
    snprintf(home, sizeof home, "%s-home", getenv("MX_DATABASE"));
    setenv("HOME", home, 1);
    unsetenv("NO_COLOR");
    return run_sql("CREATE TABLE jobs (body VARCHAR(20), weight INT); INSERT INTO jobs VALUES ('first', 1);"
                   "CREATE TABLE \"Odd one\" (bonus INT, \"select\" INT);"
                   "CREATE SUBSCRIPTION feed ON jobs; CREATE SUBSCRIPTION fewer ON \"Odd one\";"
                   "CREATE SCHEMA annex; CREATE TABLE annex.journal (entry INT)",
                   "") &&
           open_shell(shell);
}

static const char *history_path(void)
{
    static char path[128];
    snprintf(path, sizeof path, "%s/.local/state/mxengine/history", getenv("HOME"));
    return path;
}

static bool see(struct child *shell, const char *keys, const char *answer)
{
    return child_send(shell, keys) && child_expect(shell, answer);
}

static bool type(struct child *shell, const char *keys, const char *answer)
{
    return see(shell, keys, answer) && child_expect(shell, ">>");
}

static bool leave(struct child *shell, const char *keys)
{
    return see(shell, keys, "End of MXCI Session\n") && child_finish(shell, 0);
}

static bool start_with_inputrc(struct child *shell, const char *text)
{
    FILE *file = fopen("inputrc", "w");
    bool written = file != NULL && fputs(text, file) >= 0 && fclose(file) == 0;
    setenv("INPUTRC", "inputrc", 1);
    bool opened = written && open_shell(shell);
    setenv("INPUTRC", "/dev/null", 1);
    return opened;
}

static bool inputrc_is_obeyed(struct child *shell)
{
    return start(shell) && start_with_inputrc(shell, "$if mxci\nTAB: \"41 + 1\"\n$endif\n") &&
           type(shell, "VALUES (\t);\r", " 42\n") && start_with_inputrc(shell, "TAB: menu-complete\n") &&
           type(shell, "SELECT * FROM BACKLOG(fe\t\t);\r", "0 row(s) selected") &&
           type(shell, "HISTORY 2;\r", "BACKLOG(fewer") &&
           start_with_inputrc(shell, "set editing-mode vi\n") && see(shell, "select * from jo\t", "jobs ") &&
           start_with_inputrc(shell, "set history-size 1\n") && type(shell, "VALUES (1);\r", "selected") &&
           type(shell, "VALUES (2);\r", "selected") && type(shell, CTRL_P CTRL_P "\r", "  2\n");
}

static bool completion_by_context(struct child *shell)
{
    static const char *const lines[][2] = {
        { "sel", "select " },
        { "SELECT * FR", "SELECT * FROM " },
        { "select * from jo", "select * from jobs " },
        { "SELECT * FROM STREAM(JO", "STREAM(JOBS " },
        { "select * from jobs, annex.jo", "annex.journal " },
        { "select * from \"Odd o", "\"Odd one\" " },
        { "select * from stream(jobs) subscription fe", "subscription feed " },
        { "select * from backlog(few", "backlog(fewer " },
        { "drop subscription fee", "subscription feed " },
        { "create subscription s on jo", "on jobs " },
        { "select * from jobs whe", "jobs where " },
        { "select * from jobs where w", "where weight " },
        { "select * from jobs where bo", "where body " },
        { "select * from jobs j, \"Odd one\" o where o.bo", "o.bonus " },
        { "select * from \"Odd one\" where \"s", "where \"select\" " },
        { "select * from annex.journal order by e", "by entry " },
        { "select 1 from jobs; select bon", "select bonus " },
        { "select coale", "select coalesce " },
        { "insert into jobs (we", "(weight " },
        { "control query default stream_ti", "stream_timeout " },
        { "cqd stream_ti", "stream_timeout " },
        { "vac", "vacuum " },
        { "vacuum jo", "vacuum jobs " },
        { "start tr", "start transaction " },
        { "set ta", "set table " },
        { "prepare p from ins", "from insert " },
        { "set format mark", "format markdown " },
        { "set warnings of", "warnings off " },
        { "show prep", "show prepared " },
        { "execute whe", "whe\a" },
        { "hel", "help " },
        { "help que", "help queues " },
    };
    bool right = start(shell);
    for (size_t i = 0; right && i < sizeof lines / sizeof lines[0]; i++)
        right = child_send(shell, lines[i][0]) && see(shell, "\t", lines[i][1]) && type(shell, CTRL_C, "\n");
    return right && leave(shell, CTRL_D);
}

static bool completion_across_lines(struct child *shell)
{
    return start(shell) && see(shell, "select * from jobs\r", "+>") && see(shell, "where bo\t", "body ") &&
           type(shell, CTRL_C, "\n") && see(shell, "select bo\t\t", "bonus") &&
           child_expect(shell, ">>select bo") && type(shell, CTRL_C, "\n") &&
           see(shell, "values ('jo\t", "'jo") && type(shell, "');\r", "\njo␉") && leave(shell, CTRL_D);
}

static bool completion_leaves_the_transaction(struct child *shell)
{
    return start(shell) && type(shell, "SET TRANSACTION READ ONLY;\r", "complete") &&
           see(shell, "delete from jo\t", "jobs ") && type(shell, ";\r", "ERROR[") &&
           type(shell, "BEGIN; CREATE TABLE fresh (n INT);\r", "complete.\n\n") &&
           see(shell, "delete from jo\t", "jobs ") && type(shell, ";\r", "1 row(s) deleted") &&
           type(shell, "ROLLBACK;\r", "complete") && run_sql("SELECT body FROM jobs", "first\n") &&
           leave(shell, CTRL_D);
}

static bool history_is_kept(struct child *shell)
{
    struct stat about;
    return start(shell) && see(shell, "INSERT INTO jobs VALUES ('a\\n\r", "+>") && see(shell, "\r", "+>") &&
           type(shell, "b', 2);\r", "inserted") && leave(shell, CTRL_D) && open_shell(shell) &&
           type(shell, CTRL_P "\r", "inserted") && leave(shell, CTRL_D) &&
           run_sql("SELECT body, COUNT(*) FROM jobs WHERE weight = 2 GROUP BY body", "\"a\\n\n\nb\",2\n") &&
           stat(history_path(), &about) == 0 && (about.st_mode & 0777) == 0600;
}

static bool history_of_two_shells(struct child *shell)
{
    static struct child other = { .input = -1, .output = -1 };
    return start(shell) && open_shell(&other) && type(shell, "VALUES (1001 + 1);\r", "selected") &&
           type(&other, "VALUES (2001 + 1);\r", "selected") && leave(&other, CTRL_D) &&
           leave(shell, CTRL_D) && open_shell(shell) && type(shell, CTRL_P CTRL_P "\r", "1002") &&
           type(shell, CTRL_P CTRL_P "\r", "2002") && leave(shell, CTRL_D);
}

static bool history_is_cut(struct child *shell)
{
    if (!start(shell) || !type(shell, "VALUES (0);\r", "selected") || !leave(shell, CTRL_D))
        return false;
    FILE *file = fopen(history_path(), "a");
    if (file == NULL)
        return false;
    for (int i = 1000; i < 4000; i++)
        fprintf(file, "VALUES (%d + 1);\n", i);
    struct stat about;
    return fclose(file) == 0 && open_shell(shell) && type(shell, CTRL_P "\r", "4000") &&
           leave(shell, CTRL_D) && stat(history_path(), &about) == 0 &&
           (size_t)about.st_size == 1000 * strlen("VALUES (1000 + 1);\n");
}

static bool history_cannot_be_saved(struct child *shell)
{
    return start(shell) && type(shell, "VALUES (0);\r", "selected") && remove(history_path()) == 0 &&
           mkdir(history_path(), 0700) == 0 && see(shell, "VALUES (1);\r", "History is not saved in") &&
           child_expect(shell, "1 row(s) selected.\n") && child_expect(shell, ">>") && leave(shell, CTRL_D);
}

static bool begin_delete(struct child *shell)
{
    return start(shell) && see(shell, "BEGIN WORK;\r", "*>>") && see(shell, "DELETE\r", "*+>") &&
           type(shell, "FROM jobs;\r", "deleted");
}

static bool leaving_commits(struct child *shell)
{
    return begin_delete(shell) && see(shell, "exit\r", "Commit? ") &&
           see(shell, "yesterday\r", "Transaction state maintained.") && child_expect(shell, "*>>") &&
           see(shell, CTRL_D, "Commit? ") && type(shell, CTRL_C, "Transaction state maintained.") &&
           see(shell, "exit;\r", "Commit? ") && see(shell, "y\r", "Transaction committed.") &&
           child_finish(shell, 0) && run_sql("SELECT body FROM jobs", "");
}

static bool leaving_aborts(struct child *shell)
{
    return begin_delete(shell) && see(shell, "exit\r", "Commit? ") &&
           see(shell, "N\r", "Transaction aborted.") && child_finish(shell, 0) && open_shell(shell) &&
           type(shell, "BEGIN; DELETE FROM jobs;\r", "1 row(s) deleted") && see(shell, CTRL_D, "Commit? ") &&
           see(shell, CTRL_D, "Transaction aborted.") && child_finish(shell, 0) &&
           run_sql("SELECT body FROM jobs", "first\n");
}

static bool colour_and_caret(struct child *shell)
{
    return start(shell) && type(shell, "SELECT nope FROM jobs;\r", "\033[31m*** ERROR[4001]") &&
           leave(shell, CTRL_D) && setenv("NO_COLOR", "1", 1) == 0 && open_shell(shell) &&
           see(shell, "SELECT body\r", "+>") &&
           type(shell, "FROM jobs WHERE '日' = nope;\r",
                "\nFROM jobs WHERE '日' = nope;\n                       ^^^^\n") &&
           see(shell, "SELECT body FROM STREAM(jobs);\r", "Waiting") && type(shell, CTRL_C, "Break") &&
           strstr(shell->text, "\033[3") == NULL && strstr(shell->text, "\033[2m") == NULL &&
           strstr(shell->text, "\033[0m") == NULL && leave(shell, CTRL_D);
}

static bool status_line(struct child *shell)
{
    return start(shell) &&
           see(shell, "SELECT body FROM (DELETE FROM STREAM(jobs)) AS j;\r",
               "Waiting: 1 row(s) so far. Ctrl-C to stop.") &&
           run_sql("INSERT INTO jobs VALUES ('second', 2)", "") && child_expect(shell, ERASE "second") &&
           child_expect(shell, "Waiting: 2 row(s)") && see(shell, CTRL_C, ERASE) &&
           child_expect(shell, "*** 2 dequeued row(s) went back to the queue.") &&
           child_expect(shell, ">>") && run_sql("SELECT body FROM jobs", "first\nsecond\n") &&
           leave(shell, CTRL_D);
}

static bool interrupt_in_transaction(struct child *shell)
{
    return start(shell) &&
           see(shell, "BEGIN; SELECT body FROM (DELETE FROM STREAM(jobs)) AS j;\r", "Waiting: 1") &&
           type(shell, CTRL_C, "The open transaction holds 1 dequeued row(s)") &&
           type(shell, "COMMIT;\r", "complete") && run_sql("SELECT body FROM jobs", "") &&
           leave(shell, CTRL_D);
}

/* The shell leads its session, so the kernel does not stop it, and it goes on as it would after fg. */
static bool status_line_leaves_no_trace(struct child *shell)
{
    return start(shell) && see(shell, "SELECT body FROM STREAM(jobs);\r", "Waiting: 1") &&
           !child_echoes(shell) && see(shell, CTRL_Z, ERASE) && child_expect(shell, "Waiting: 1") &&
           run_sql("INSERT INTO jobs VALUES ('second', 2)", "") && child_expect(shell, "Waiting: 2") &&
           kill(shell->pid, SIGTERM) == 0 && child_expect(shell, ERASE) && child_echoes(shell);
}

static bool narrow_carets(struct child *shell)
{
    return start(shell) && child_resize(shell, 30) &&
           see(shell, "SELECT body, body, body, '日本語', nope, body, body, body FROM jobs;\r",
               "ERROR[4001]") &&
           child_expect(shell, "..., '日本語', nope, body, ...\n"
                               "               ^^^^\n") &&
           child_expect(shell, ">>") &&
           type(shell, "SELECT body, body, body, body\tFRM FROB jobs, jobs, jobs;\r",
                "\n...body FRM FROB jobs, jobs...\n"
                "               ^ (38 characters") &&
           leave(shell, CTRL_D);
}

static bool narrow_box(struct child *shell)
{
    return start(shell) && child_resize(shell, 26) && type(shell, "SET FORMAT box;\r", "\n") &&
           type(shell, "SELECT 1234567 AS n, 'abcdefghijk日本語 and more' AS s FROM jobs;\r",
                "│ 1234567 │ abcdefghijk  │\n"
                "│         │ 日本語 and   │\n"
                "│         │ more         │\n") &&
           leave(shell, CTRL_D);
}

static bool repeat(struct child *shell)
{
    return start(shell) && type(shell, "VALUES (1001 + 1);\r", "selected") &&
           type(shell, "SELECT body FROM jobs;\r", "selected") && type(shell, "!\r", "first") &&
           type(shell, "! 1\r", "1002") && type(shell, "! sel\r", "first") && type(shell, "! -2\r", "1002") &&
           type(shell, "! 99\r", "ERROR[15008]") && type(shell, CTRL_P "\r", "1002") && leave(shell, CTRL_D);
}

static bool fix(struct child *shell)
{
    return start(shell) && see(shell, "VALUES ('é', 1001\r", "+>") && type(shell, "+ 10);\r", "selected") &&
           see(shell, "fc\r", "..") && see(shell, "             r2\r", ">>VALUES ('é', 2001\n") &&
           child_expect(shell, "..") && see(shell, "\r", "+>+ 10);\n") && child_expect(shell, "..") &&
           see(shell, "  di5\r", "+>+ 50);\n") && child_expect(shell, "..") && type(shell, "\r", "2051") &&
           type(shell, CTRL_P "\r", "2051") && leave(shell, CTRL_D);
}

static bool fix_is_abandoned(struct child *shell)
{
    static const char *const ways[] = { "//\r", CTRL_C, CTRL_D };
    bool right = start(shell) && type(shell, "INSERT INTO jobs VALUES ('once', 2);\r", "inserted");
    for (size_t i = 0; right && i < sizeof ways / sizeof ways[0]; i++)
        right = see(shell, "fc ins\r", "..") && see(shell, ways[i], ">>");
    return right && leave(shell, CTRL_D) && run_sql("SELECT body FROM jobs", "first\nonce\n");
}

int main(void)
{
    static const struct child_case cases[] = {
        { "Tab completes by context", completion_by_context },
        { "Tab sees earlier lines, lists choices, and is text in a string", completion_across_lines },
        { "the user's inputrc binds Tab and sizes the history", inputrc_is_obeyed },
        { "Tab neither starts nor disturbs a transaction", completion_leaves_the_transaction },
        { "history outlasts the session, exactly and privately", history_is_kept },
        { "two shells at once both keep their history", history_of_two_shells },
        { "a long history file is cut to its latest entries", history_is_cut },
        { "a history that cannot be saved is reported", history_cannot_be_saved },
        { "the prompt shows a transaction; leaving can resume or commit", leaving_commits },
        { "N, or the end of the input, aborts", leaving_aborts },
        { "errors have a caret, and colour unless NO_COLOR is set", colour_and_caret },
        { "a waiting stream says so, and Ctrl-C counts the rows that went back", status_line },
        { "Ctrl-C in a transaction counts the rows that it holds", interrupt_in_transaction },
        { "keys, Ctrl-Z and SIGTERM leave no status line behind", status_line_leaves_no_trace },
        { "a caret stays under its word on a narrow terminal", narrow_carets },
        { "a box wraps its text to fit the terminal", narrow_box },
        { "! repeats by number, distance and prefix, and Up recalls what it ran", repeat },
        { "FC edits each line, and Up recalls the result", fix },
        { "FC runs nothing after //, Ctrl-C or Ctrl-D", fix_is_abandoned },
    };
    return run_child_cases(cases, sizeof cases / sizeof cases[0]);
}
