/* SET, RESET and SHOW of parameters and of the shell's settings; ENV, SHOWCONTROL and ERROR. A command that
 * fails changes nothing. */
#include "shell/command/commands.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shell/command/log.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/format/format.h"
#include "shell/sql/sql.h"

enum outcome settings_set_param(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    char *name = scan_need_param(&scan);
    char *value = NULL;
    enum outcome outcome = OUTCOME_FAILED;
    if (name != NULL && scan_need_value(&scan, &value) && scan_need_end(&scan)) {
        bool set = params_set(&shell->settings.params, name, strlen(name), value);
        outcome = set ? OUTCOME_DONE : command_out_of_memory(shell);
    }
    free(value);
    free(name);
    return outcome;
}

enum outcome settings_reset_param(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    if (scan_at_end(&scan)) {
        params_free(&shell->settings.params);
        return OUTCOME_DONE;
    }
    char *name = scan_need_param(&scan);
    bool valid = name != NULL && scan_need_end(&scan);
    if (valid)
        params_remove(&shell->settings.params, name);
    free(name);
    return valid ? OUTCOME_DONE : OUTCOME_FAILED;
}

enum outcome settings_show_param(struct shell *shell, const char *arguments)
{
    if (!scan_need_end(&(struct scan){ shell, arguments }))
        return OUTCOME_FAILED;
    for (const struct param *param = shell->settings.params.first; param != NULL; param = param->next)
        output_printf(command_output(shell), "PARAM ?%s %s\n", param->name,
                      param->value != NULL ? param->value : "NULL");
    return OUTCOME_DONE;
}

enum outcome settings_set_format(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    char *name;
    if (!scan_need_value(&scan, &name))
        return OUTCOME_FAILED;
    const struct format *format = name != NULL ? format_find(name) : NULL;
    free(name);
    if (format == NULL) {
        scan_expected(&(struct scan){ shell, arguments }, "a format");
        output_text(&shell->err, "The formats are ");
        format_list(&shell->err);
        output_text(&shell->err, ".\n");
        return OUTCOME_FAILED;
    }
    if (!scan_need_end(&scan))
        return OUTCOME_FAILED;
    shell->settings.format = format;
    return OUTCOME_DONE;
}

enum outcome settings_set_list_count(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    int64_t count = 0;
    if (!scan_at_end(&scan) && !(scan_need_count(&scan, &count) && scan_need_end(&scan)))
        return OUTCOME_FAILED;
    shell->list_count = count;
    return OUTCOME_DONE;
}

enum outcome settings_set_warnings(struct shell *shell, const char *arguments)
{
    bool on;
    if (!scan_need_switch(&(struct scan){ shell, arguments }, &on))
        return OUTCOME_FAILED;
    shell->warnings_hidden = !on;
    return OUTCOME_DONE;
}

static void print_item(struct output *out, const char *label, const char *value)
{
    output_printf(out, "%-19s%s\n", label, value != NULL ? value : "");
}

static const char *transaction_state(const mx_conn *conn)
{
    enum mx_transaction_state state = mx_transaction_state(conn);
    if (state == MX_TRANSACTION_ABORTED)
        return "aborted";
    return state == MX_TRANSACTION_NONE ? "not in progress" : "in progress";
}

enum outcome settings_show(struct shell *shell, const char *arguments)
{
    static const char rule[] = "----------------------------------";
    if (!scan_need_end(&(struct scan){ shell, arguments }))
        return OUTCOME_FAILED;
    struct output *out = command_output(shell);
    char directory[PATH_MAX];
    output_printf(out, "%s\nCurrent Environment\n%s\n", rule, rule);
    print_item(out, "CURRENT DIRECTORY", getcwd(directory, sizeof directory));
    print_item(out, "DATABASE", mx_directory(shell->conn));
    print_item(out, "FORMAT", shell->settings.format->name);
    if (shell->list_count == 0)
        print_item(out, "LIST_COUNT", "unlimited");
    else
        output_printf(out, "%-19s%" PRId64 "\n", "LIST_COUNT", shell->list_count);
    print_item(out, "LOG FILE", log_path(shell));
    print_item(out, "TERMINAL CHARSET", "UTF8");
    print_item(out, "SQL CATALOG", mx_setting(shell->conn, "CATALOG", NULL));
    print_item(out, "SQL SCHEMA", mx_setting(shell->conn, "SCHEMA", NULL));
    print_item(out, "STATISTICS", shell->statistics.shown ? "on" : "off");
    print_item(out, "TRANSACTION STATE", transaction_state(shell->conn));
    print_item(out, "WARNINGS", shell->warnings_hidden ? "off" : "on");
    return OUTCOME_DONE;
}

/* Which settings SHOWCONTROL lists. */
struct choice {
    char *name; /* or a part of it; NULL for any */
    bool whole_name;
    bool unchanged_too;
};

static bool is_chosen(const struct choice *choice, const char *name, bool is_default)
{
    if (choice->name == NULL)
        return choice->unchanged_too || !is_default;
    return choice->whole_name ? strcmp(name, choice->name) == 0 : strstr(name, choice->name) != NULL;
}

static void print_defaults(struct shell *shell, const struct choice *choice)
{
    struct output *out = command_output(shell);
    int listed = 0;
    output_gap(out);
    for (int i = 0; mx_setting_name(i) != NULL; i++) {
        const char *name = mx_setting_name(i);
        bool is_default;
        const char *value = mx_setting(shell->conn, name, &is_default);
        if (is_chosen(choice, name, is_default))
            output_printf(out, "%s  %-30s\t%s\n", listed++ == 0 ? "CONTROL QUERY DEFAULT\n" : "", name,
                          value);
    }
    if (listed == 0 && choice->name != NULL)
        output_printf(out, "No CONTROL QUERY DEFAULT setting matches %s.\n", choice->name);
    else if (listed == 0)
        output_text(out, "No CONTROL QUERY DEFAULT settings are in effect.\n");
}

static enum outcome show_defaults(struct scan *scan, bool unchanged_too)
{
    struct choice choice = { .unchanged_too = unchanged_too };
    if (scan_name_length(scan->next) > 0 && (choice.name = scan_need_name(scan)) == NULL)
        return OUTCOME_FAILED;
    choice.whole_name = !scan_words(scan, ", MATCH PARTIAL") && scan_words(scan, ", MATCH FULL");
    bool valid = scan_need_end(scan);
    if (valid)
        print_defaults(scan->shell, &choice);
    free(choice.name);
    return valid ? sql_status(scan->shell, MX_STATEMENT_OTHER, OUTCOME_DONE, 0) : OUTCOME_FAILED;
}

/* For the kinds of CONTROL statement that the engine refuses. */
static enum outcome show_none(const struct scan *scan, const char *kind)
{
    if (!scan_need_end(scan))
        return OUTCOME_FAILED;
    struct output *out = command_output(scan->shell);
    output_gap(out);
    output_printf(out, "No CONTROL %s settings are in effect.\n", kind);
    return sql_status(scan->shell, MX_STATEMENT_OTHER, OUTCOME_DONE, 0);
}

enum outcome settings_show_control(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    if (scan_words(&scan, "ALL"))
        return show_defaults(&scan, true);
    if (scan_words(&scan, "QUERY DEFAULT") || scan_words(&scan, "DEFAULT") || scan_at_end(&scan))
        return show_defaults(&scan, false);
    if (scan_words(&scan, "QUERY SHAPE") || scan_words(&scan, "SHAPE"))
        return show_none(&scan, "QUERY SHAPE");
    if (scan_words(&scan, "SESSION"))
        return show_none(&scan, "SESSION");
    if (scan_words(&scan, "TABLE"))
        report_error(shell, ERROR_UNSUPPORTED, "SHOWCONTROL TABLE is not supported.");
    else
        scan_expected(&scan, "ALL or DEFAULT");
    return OUTCOME_FAILED;
}

enum outcome settings_show_error(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    int64_t number;
    (void)scan_words(&scan, "-");
    if (!scan_need_count(&scan, &number))
        return OUTCOME_FAILED;
    (void)(scan_words(&scan, ", BRIEF") || scan_words(&scan, ", DETAIL"));
    if (!scan_need_end(&scan))
        return OUTCOME_FAILED;
    char error_state[6];
    char warning_state[6];
    const char *summary =
        number <= INT_MAX ? mx_error_summary((int)number, error_state, warning_state) : NULL;
    if (summary == NULL)
        return report_error(shell, ERROR_NO_SUCH_ERROR, "No error has the number %" PRId64 ".", number);
    output_printf(command_output(shell),
                  "\n*** SQLSTATE (Err): %s SQLSTATE (Warn): %s\n*** ERROR[%" PRId64 "] %s\n\n", error_state,
                  warning_state, number, summary);
    return OUTCOME_DONE;
}
