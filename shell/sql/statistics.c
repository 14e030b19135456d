/* SET STATISTICS and DISPLAY STATISTICS. Spans come from a clock that cannot be set back. */
#include "shell/sql/statistics.h"

#include <inttypes.h>
#include <time.h>

#include "shell/base/clock.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"

enum {
    MICROSECONDS = 1000000
};

void statistics_start(struct statistics *statistics)
{
    *statistics = (struct statistics){
        .shown = statistics->shown,
        .start = clock_microseconds(CLOCK_REALTIME),
        .monotonic_start = clock_microseconds(CLOCK_MONOTONIC),
    };
}

void statistics_compiled(struct statistics *statistics)
{
    statistics->compiling = clock_microseconds(CLOCK_MONOTONIC) - statistics->monotonic_start;
}

void statistics_executed(struct statistics *statistics)
{
    statistics->executing =
        clock_microseconds(CLOCK_MONOTONIC) - statistics->monotonic_start - statistics->compiling;
}

static void print_moment(struct output *out, const char *label, int64_t moment)
{
    time_t seconds = (time_t)(moment / MICROSECONDS);
    struct tm local;
    char text[64];
    if (localtime_r(&seconds, &local) != NULL && strftime(text, sizeof text, "%Y/%m/%d %H:%M:%S", &local) > 0)
        output_printf(out, "%-23s%s.%06" PRId64 "\n", label, text, moment % MICROSECONDS);
}

static void print_span(struct output *out, const char *label, int64_t span)
{
    int64_t seconds = span / MICROSECONDS;
    output_printf(out, "%-34s%02" PRId64 ":%02" PRId64 ":%02" PRId64 ".%06" PRId64 "\n", label,
                  seconds / 3600, seconds / 60 % 60, seconds % 60, span % MICROSECONDS);
}

void statistics_print(struct shell *shell)
{
    const struct statistics *statistics = &shell->statistics;
    struct output *out = command_output(shell);
    int64_t elapsed = statistics->compiling + statistics->executing;
    output_gap(out);
    print_moment(out, "Start Time", statistics->start);
    print_moment(out, "End Time", statistics->start + elapsed);
    print_span(out, "Elapsed Time", elapsed);
    print_span(out, "Compile Time", statistics->compiling);
    print_span(out, "Execution Time", statistics->executing);
    output_gap(out);
}

enum outcome statistics_set(struct shell *shell, const char *arguments)
{
    bool on;
    if (!scan_need_switch(&(struct scan){ shell, arguments }, &on))
        return OUTCOME_FAILED;
    shell->statistics.shown = on;
    return OUTCOME_DONE;
}

enum outcome statistics_display(struct shell *shell, const char *arguments)
{
    if (!scan_need_end(&(struct scan){ shell, arguments }))
        return OUTCOME_FAILED;
    if (shell->statistics.start == 0)
        report_note(shell, "There are no statistics, as no SQL statement has run.");
    else
        statistics_print(shell);
    return OUTCOME_DONE;
}
