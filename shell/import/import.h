/* Loading a file into a table: --import and the IMPORT command. */
#ifndef SHELL_IMPORT_H
#define SHELL_IMPORT_H

#include "shell/shell.h"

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

/* What the user has said. Whatever is zero is found out from the file. */
struct import_request {
    const char *path;  /* "-" for standard input */
    const char *table; /* its SQL name, perhaps with a list of columns */
    const char *encoding;
    const char *null_text;
    enum import_format format;
    enum date_order date_order;
    char delimiter;
    char decimal_mark;
    bool no_header;
    bool keep_blank_rows;
    bool skip_unknown;
    bool continuous;
    bool is_command; /* messages spell options as IMPORT does */
};

/* Applies an option, spelled as on the command line or as in IMPORT. Gives NULL, or else what it takes. */
const char *import_set_option(struct import_request *request, const char *name, const char *value);

/* An option of the command line, as the user of this request would write it. */
const char *import_spelling(const struct import_request *request, const char *name);

enum outcome import_run(struct shell *shell, const struct import_request *request);
enum exit_status import_task(struct shell *shell, const struct import_request *request); /* --import */
enum outcome import_command(struct shell *shell, const char *arguments);

#endif
