/* Loading a file into a table: --import and the IMPORT command. It loads the right values, or else nothing,
 * with a message that names the option that settles the doubt. */
#ifndef SHELL_IMPORT_H
#define SHELL_IMPORT_H

#include "shell/core/report.h"

enum import_format {
    IMPORT_ANY_FORMAT,
    IMPORT_CSV,
    IMPORT_TSV, /* with backslash escapes; a spreadsheet's is CSV with tabs */
    IMPORT_JSONL,
    IMPORT_LINES,
    IMPORT_SPREADSHEET /* CSV with the apostrophes that --format spreadsheet adds */
};

enum date_order {
    DATES_ANY_ORDER,
    DATES_DMY,
    DATES_MDY,
    DATES_YMD
};

/* What the user has said. Whatever is zero was not said. */
struct import_request {
    const char *path;  /* "-" for standard input */
    const char *table; /* its SQL name, perhaps with a list of columns */
    const char *encoding;
    const char *null_text;
    enum import_format format;
    enum date_order date_order;
    unsigned long header_line;
    char delimiter;
    char decimal_mark;
    bool no_header;
    bool keep_blank_rows;
    bool keep_totals;
    bool skip_unknown;
    bool continuous;
    bool is_command; /* messages spell options as IMPORT does */
};

/* Applies an option of the command line. Gives NULL, or else what it takes. */
const char *import_set_option(struct import_request *request, const char *name, const char *value);

enum outcome import_run(struct shell *shell, const struct import_request *request);
enum exit_status import_task(struct shell *shell, const struct import_request *request); /* --import */
enum outcome import_command(struct shell *shell, const char *arguments);

/* ---- For the parts of an import ----
 *
 * Whichever returns false has reported why through one of these, unless it has come to the end of the input.
 */
struct load;

/* They end the import, and give false. `advice` is sentences that spell options as the command line does. */
bool import_advise(struct load *load, int number, const char *advice, const char *format, ...) PRINTF_LIKE(4);
#define import_fail(load, number, ...) import_advise(load, number, "", __VA_ARGS__)
#define import_out_of_memory(load) import_fail(load, ERROR_NO_MEMORY, "Out of memory.")
bool import_fail_with_engine(struct load *load);

/* Before each read of the file: commits if it is continuous, and shows the progress. */
bool import_before_read(struct load *load);

#endif
