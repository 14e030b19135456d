/* Everything that the shell says besides rows: errors, warnings and notes on standard error, in order with
 * the rows, and status lines such as "--- 2 row(s) selected." in a format that has them. */
#ifndef SHELL_CORE_REPORT_H
#define SHELL_CORE_REPORT_H

#include "shell/core/shell.h"

/* The conditions that the shell raises itself. mx_error_summary knows each. */
enum {
    ERROR_NO_CATALOG = 1002,
    ERROR_NO_SCHEMA = 1003,
    ERROR_NO_OBJECT = 1004,
    ERROR_NO_INDEX = 1006,
    ERROR_UNSUPPORTED = 3242,
    ERROR_LIMIT = 3243,
    ERROR_NO_COLUMN = 4001,
    ERROR_COLUMN_TWICE = 4022,
    ERROR_FIELD_COUNT = 4023,
    ERROR_NO_TABLE = 4082,
    ERROR_JOIN_CUT_SHORT = 4150,
    ERROR_BAD_TEXT = 8413,
    ERROR_BAD_DATETIME = 8415,
    ERROR_NOT_UTF8 = 8433,
    ERROR_IO = 8560,
    ERROR_NO_MEMORY = -MX_NO_MEMORY,
    ERROR_NO_CURSOR = 8804,

    ERROR_SYNTAX = -MX_SYNTAX_ERROR,
    ERROR_UNFINISHED = 15003,
    ERROR_CD_FAILED = 15004,
    ERROR_UNCLOSED_QUOTE = 15005,
    ERROR_CANNOT_READ = 15007,
    ERROR_NO_HISTORY = 15008,
    ERROR_NO_SECTION = 15014,
    ERROR_PARAM_UNSET = 15016,
    ERROR_NO_PREPARED = 15017,
    WARNING_SURPLUS_VALUES = 15019,
    WARNING_BREAK = 15033,
    ERROR_PROGRAM_FAILED = 15060,
    ERROR_NO_SUCH_ERROR = 16001
};

/* The error and the warnings of the connection's last call. */
void report_conditions(struct shell *shell);

/* In the current statement, if there is one; or on a line of the current source. The first gives
 * OUTCOME_FAILED, for its caller to return. */
enum outcome report_error(struct shell *shell, int number, const char *format, ...) PRINTF_LIKE(3);
void report_error_at(struct shell *shell, unsigned long line, int number, const char *format, ...)
    PRINTF_LIKE(4);

void report_warning(struct shell *shell, int number, const char *format, ...) PRINTF_LIKE(3);

void report_output_failure(struct shell *shell); /* that of standard output */
bool report_flush(struct shell *shell);          /* flushes that; false after a report of its failure */

void report_break(struct shell *shell);

/* After Ctrl-C: how many went back to their queues, and how many an open transaction still holds. */
void report_dequeued_rows(struct shell *shell, int64_t returned);

void report_note(struct shell *shell, const char *format, ...) PRINTF_LIKE(2);
void report_status(struct shell *shell, const char *format, ...) PRINTF_LIKE(2);

#endif
