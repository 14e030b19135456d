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

struct import {
    struct shell *shell;
    struct load load;
    struct progress progress;
    bool begun;  /* it has a transaction of its own */
    bool nested; /* it has a savepoint */
    int64_t committed;
};

static bool execute(struct import *import, const char *sql)
{
    return mx_exec(import->shell->conn, sql) == MX_OK ||
           fault_from_engine(&import->load.fault, import->shell->conn);
}

static bool begin(struct import *import)
{
    import->begun = import->begun || (!import->nested && execute(import, "BEGIN WORK"));
    return import->begun || import->nested;
}

/* With AUTOCOMMIT off, the savepoint itself opens the user's transaction. */
static bool join_transaction(struct import *import)
{
    mx_conn *conn = import->shell->conn;
    if (import->load.request->continuous)
        return mx_transaction_state(conn) == MX_TRANSACTION_NONE ||
               fault_set(&import->load.fault, ERROR_UNSUPPORTED,
                         "CONTINUOUS commits, so it cannot be used inside a transaction.");
    int code = mx_exec(conn, SAVEPOINT);
    if (mx_transaction_state(conn) == MX_TRANSACTION_NONE)
        return true;
    import->nested = code == MX_OK;
    return import->nested || fault_from_engine(&import->load.fault, conn);
}

static bool commit(struct import *import)
{
    if ((import->begun || import->nested) &&
        !execute(import, import->nested ? "RELEASE " SAVEPOINT : "COMMIT WORK"))
        return false;
    import->begun = false;
    import->committed = import->load.rows;
    return true;
}

static bool before_read(void *context)
{
    struct import *import = context;
    const struct input *input = &import->load.records.input;
    if (input->request->continuous && !commit(import))
        return false;
    bool waits = import->progress.wanted &&
                 poll(&(struct pollfd){ .fd = input->descriptor, .events = POLLIN }, 1, 0) == 0;
    progress_show(&import->progress, input->offset, import->load.rows, waits);
    return true;
}

static bool open_input(struct import *import)
{
    struct load *load = &import->load;
    struct input *input = &load->records.input;
    const char *path = load->request->path;
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer where Ctrl-C is not looked for. */
    input->descriptor = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return fault_set(&load->fault, ERROR_CANNOT_READ, "Cannot read it: %s.", strerror(errno));
    if (S_ISREG(status.st_mode)) {
        input->size = status.st_size;
        input->offset = load->origin = lseek(input->descriptor, 0, SEEK_CUR);
    }
    if (!isatty(input->descriptor))
        progress_start(&import->progress, input->size);
    return true;
}

static bool load_all(struct import *import)
{
    struct load *load = &import->load;
    if (!open_input(import) ||
        !table_open(&load->table, import->shell->conn, load->request->table, &load->fault) ||
        !join_transaction(import))
        return false;
    for (bool more = load_start(load); more;)
        more = load_next(load) && begin(import) && load_insert(load);
    if (load->fault.number != 0)
        return false;
    load->records.line = 0;
    return commit(import);
}

/* Advice, with its options spelled as this import's user writes them. */
static const char *spell(const struct import *import, const char *text, char out[LONGEST_ADVICE])
{
    char *end = out;
    for (bool in_option = false; *text != '\0' && end < out + LONGEST_ADVICE - 1; text++) {
        in_option |= import->load.request->is_command && skip(&text, "--");
        in_option &= *text == '-' || islower((unsigned char)*text);
        *end++ = (char)(!in_option ? *text : *text == '-' ? '_' : toupper((unsigned char)*text));
    }
    *end = '\0';
    return out;
}

/* A continuous import keeps every row before the one that stopped it, however the input came in blocks. */
static enum outcome fail(struct import *import)
{
    const struct load *load = &import->load;
    const struct fault *fault = &load->fault;
    mx_conn *conn = import->shell->conn;
    if (import->nested)
        (void)mx_exec(conn, "ROLLBACK TO " SAVEPOINT "; RELEASE " SAVEPOINT);
    else if (import->begun && load->request->continuous &&
             mx_transaction_state(conn) == MX_TRANSACTION_OPEN && mx_exec(conn, "COMMIT WORK") == MX_OK)
        import->committed = load->rows;
    else if (import->begun)
        (void)mx_exec(conn, "ROLLBACK WORK");

    char result[64] = "Nothing was loaded.";
    if (import->committed > 0)
        (void)snprintf(result, sizeof result, "The first %" PRId64 " row(s) were loaded.", import->committed);
    if (fault->number == -MX_CANCELLED && interrupt_pending()) {
        report_note(import->shell, "%s", result);
        return OUTCOME_INTERRUPTED;
    }
    char line[32] = "";
    if (load->records.line > 0)
        (void)snprintf(line, sizeof line, ", line %lu", load->records.line);
    char advice[LONGEST_ADVICE];
    report_error(import->shell, fault->number, "%s%s%s%s: %s %s%s%s",
                 strcmp(load->request->path, "-") == 0 ? "Standard input" : load->request->path, line,
                 load->failed_column != NULL ? ", column " : "",
                 load->failed_column != NULL ? load->failed_column->name : "",
                 fault->message != NULL ? fault->message : "Out of memory.",
                 spell(import, fault->advice, advice), fault->advice[0] != '\0' ? " " : "",
                 fault->number == -MX_OUTCOME_UNKNOWN ? "Look at the table before trying again." : result);
    return OUTCOME_FAILED;
}

static void note(const struct import *import, unsigned long number, const char *before, const char *after)
{
    if (number > 0)
        report_note(import->shell, "%s%lu %s", before, number,
                    spell(import, after, (char[LONGEST_ADVICE]){ 0 }));
}

static enum outcome succeed(const struct import *import)
{
    const struct load *load = &import->load;
    note(import, load->title_lines, "", "line(s) above the header were left out.");
    note(import, load->blank_rows, "", "blank row(s) were left out; --keep-blank-rows loads them.");
    note(import, load->repeated_headers, "",
         "repeat(s) of the header were left out; --keep-totals loads them.");
    note(import, load->totals_line, "The totals on line ", "were left out; --keep-totals loads them.");
    report_status(import->shell, "%" PRId64 " row(s) imported.", load->rows);
    return OUTCOME_DONE;
}

enum outcome import_run(struct shell *shell, const struct import_request *request)
{
    struct import import = { .shell = shell, .load = { .request = request } };
    struct input *input = &import.load.records.input;
    *input = (struct input){
        .request = request, .fault = &import.load.fault, .before_read = before_read, .context = &import
    };
    bool loaded = load_all(&import);
    progress_clear(&import.progress);
    enum outcome outcome = loaded ? succeed(&import) : fail(&import);
    if (input->descriptor > STDIN_FILENO)
        (void)close(input->descriptor);
    load_free(&import.load);
    return outcome;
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
