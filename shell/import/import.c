/* An import from start to end: its file, its transaction, and what the user is told.
 *
 * It loads all or nothing; inside the user's transaction a savepoint sees to that. A continuous one commits
 * before each read, so it never waits for input while it holds rows that others cannot see. */
#include "shell/import/import.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/core/source.h"
#include "shell/import/load.h"
#include "shell/output/progress.h"

#define SAVEPOINT "SAVEPOINT \"mxci import\""

enum {
    LONGEST_ADVICE = 256
};

static bool execute(struct load *load, const char *sql)
{
    return mx_exec(load->shell->conn, sql) == MX_OK || import_fail_with_engine(load);
}

static bool begin(struct load *load)
{
    load->begun = load->begun || (!load->nested && execute(load, "BEGIN WORK"));
    return load->begun || load->nested;
}

/* With AUTOCOMMIT off, the savepoint itself opens the user's transaction. */
static bool join_transaction(struct load *load)
{
    mx_conn *conn = load->shell->conn;
    if (load->request->continuous)
        return mx_transaction_state(conn) == MX_TRANSACTION_NONE ||
               import_fail(load, ERROR_UNSUPPORTED,
                           "CONTINUOUS commits, so it cannot be used inside a transaction.");
    int code = mx_exec(conn, SAVEPOINT);
    if (mx_transaction_state(conn) == MX_TRANSACTION_NONE)
        return true;
    load->nested = code == MX_OK;
    return load->nested || import_fail_with_engine(load);
}

static bool commit(struct load *load)
{
    if ((load->begun || load->nested) && !execute(load, load->nested ? "RELEASE " SAVEPOINT : "COMMIT WORK"))
        return false;
    load->begun = false;
    load->committed = load->rows;
    return true;
}

bool import_before_read(struct load *load)
{
    const struct input *input = &load->records.input;
    if (load->is_trial)
        return true;
    if (input->request->continuous && !commit(load))
        return false;
    bool waits = load->progress.wanted &&
                 poll(&(struct pollfd){ .fd = input->descriptor, .events = POLLIN }, 1, 0) == 0;
    progress_show(&load->progress, input->offset, load->rows, waits);
    return true;
}

static bool open_input(struct load *load)
{
    struct input *input = &load->records.input;
    const char *path = load->request->path;
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer where Ctrl-C is not looked for. */
    input->descriptor = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return import_fail(load, ERROR_CANNOT_READ, "Cannot read it: %s.", strerror(errno));
    if (S_ISREG(status.st_mode)) {
        input->size = status.st_size;
        input->offset = load->origin = lseek(input->descriptor, 0, SEEK_CUR);
    }
    if (!isatty(input->descriptor))
        progress_start(&load->progress, input->size);
    return true;
}

static bool load_all(struct load *load)
{
    if (!open_input(load) || !table_open(&load->table, load->shell->conn, load->request->table, load) ||
        !join_transaction(load))
        return false;
    for (bool more = load_start(load); more;)
        more = load_next(load) && begin(load) && load_insert(load);
    load->records.line = load->records.input.line_number = 0;
    return load->outcome == OUTCOME_DONE && commit(load);
}

/* Advice, with its options spelled as this import's user writes them. */
static const char *spell(const struct load *load, const char *text, char out[LONGEST_ADVICE])
{
    char *end = out;
    for (bool in_option = false; *text != '\0' && end < out + LONGEST_ADVICE - 1; text++) {
        in_option |= load->request->is_command && skip(&text, "--");
        in_option &= *text == '-' || islower((unsigned char)*text);
        *end++ = (char)(!in_option ? *text : *text == '-' ? '_' : toupper((unsigned char)*text));
    }
    *end = '\0';
    return out;
}

/* A continuous import keeps every row before the one that stopped it, however the input came in blocks. */
static void abandon(struct load *load)
{
    mx_conn *conn = load->shell->conn;
    if (load->nested)
        (void)mx_exec(conn, "ROLLBACK TO " SAVEPOINT "; RELEASE " SAVEPOINT);
    else if (load->begun && load->request->continuous && mx_transaction_state(conn) == MX_TRANSACTION_OPEN &&
             mx_exec(conn, "COMMIT WORK") == MX_OK)
        load->committed = load->rows;
    else if (load->begun)
        (void)mx_exec(conn, "ROLLBACK WORK");
    progress_clear(&load->progress);
}

static enum outcome report_failure(const struct load *load, int number, const char *advice,
                                   const char *message)
{
    char result[64] = "Nothing was loaded.";
    if (load->committed > 0)
        (void)snprintf(result, sizeof result, "The first %" PRId64 " row(s) were loaded.", load->committed);
    if (number == -MX_CANCELLED && interrupt_pending()) {
        report_note(load->shell, "%s", result);
        return OUTCOME_INTERRUPTED;
    }
    char place[32] = "";
    unsigned long line = load->records.line > 0 ? load->records.line : load->records.input.line_number;
    if (line > 0)
        (void)snprintf(place, sizeof place, ", line %lu", line);
    return report_error(load->shell, number, "%s%s%s%s: %s %s%s%s",
                        strcmp(load->request->path, "-") == 0 ? "Standard input" : load->request->path, place,
                        load->column != NULL ? ", column " : "",
                        load->column != NULL ? load->column->name : "", message,
                        spell(load, advice, (char[LONGEST_ADVICE]){ 0 }), advice[0] != '\0' ? " " : "",
                        number == -MX_OUTCOME_UNKNOWN ? "Look at the table before trying again." : result);
}

/* The message is made first, since it may quote the connection's last condition. */
bool import_advise(struct load *load, int number, const char *advice, const char *format, ...)
{
    if (load->is_trial || load->outcome != OUTCOME_DONE)
        return false;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    va_end(arguments);
    abandon(load);
    load->outcome = report_failure(load, number, advice, message != NULL ? message : "Out of memory.");
    free(message);
    return false;
}

/* The user has written no parameter, so the engine's sentence about one is left out. */
bool import_fail_with_engine(struct load *load)
{
    const mx_condition *condition = mx_condition_at(load->shell->conn, 0);
    if (condition == NULL)
        return import_out_of_memory(load);
    const char *message = condition->message;
    const char *end = strstr(message, " The parameter is the ? at");
    return import_fail(load, -condition->code, "%.*s", end != NULL ? (int)(end - message) : -1, message);
}

static void note(const struct load *load, unsigned long number, const char *before, const char *after)
{
    if (number > 0)
        report_note(load->shell, "%s%lu %s", before, number, spell(load, after, (char[LONGEST_ADVICE]){ 0 }));
}

static void report_success(struct load *load)
{
    progress_clear(&load->progress);
    note(load, load->title_lines, "", "line(s) above the header were left out.");
    note(load, load->blank_rows, "", "blank row(s) were left out; --keep-blank-rows loads them.");
    note(load, load->repeated_headers, "",
         "repeat(s) of the header were left out; --keep-totals loads them.");
    note(load, load->totals_line, "The totals on line ", "were left out; --keep-totals loads them.");
    report_status(load->shell, "%" PRId64 " row(s) imported.", load->rows);
}

enum outcome import_run(struct shell *shell, const struct import_request *request)
{
    struct load load = { .shell = shell, .request = request, .records.input = { request, &load } };
    if (load_all(&load))
        report_success(&load);
    if (load.records.input.descriptor > STDIN_FILENO)
        (void)close(load.records.input.descriptor);
    load_free(&load);
    return load.outcome;
}

/* It is laid out as a statement after -q is. Rows that are committed stay a success even if that cannot be
 * said, since a failure invites loading them twice. */
enum exit_status import_task(struct shell *shell, const struct import_request *request)
{
    struct source source;
    source_open_text(&source, "");
    shell->source = &source;
    enum outcome outcome = import_run(shell, request);
    shell->source = NULL;
    source_close(&source);
    (void)output_flush(&shell->out);
    if (outcome == OUTCOME_INTERRUPTED)
        return EXIT_INTERRUPTED;
    return outcome == OUTCOME_DONE ? EXIT_OK : EXIT_FAILED;
}
