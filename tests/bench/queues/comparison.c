/* The systems side by side: each row's work and target, and the table of medians. */
#include <stdio.h>
#include <string.h>

#include "tests/bench/queues/parts.h"

enum {
    PACED_STRETCH = 3 /* a paced run is so much longer, to have wakes enough for a 99th percentile */
};

struct row {
    const char *name;
    struct workload workload;
    double target; /* ours over the best peer's; or, with `against`, over ours in that row */
    const char *against;
};

static const struct row rows[] = {
    { "one", { { .syncs = false }, 1, 0 }, 8, NULL },
    { "2+2", { { .syncs = false }, 2, 2 }, 3, NULL },
    { "8+8", { { .syncs = false }, 8, 8 }, 0.8, "2+2" },
    { "one-sync", { { .syncs = true }, 1, 0 }, 1.2, NULL },
    { "2+2-sync", { { .syncs = true }, 2, 2 }, 1.8, NULL },
    { "8+8-sync", { { .syncs = true }, 8, 8 }, 1.2, NULL },
    { "rowsets", { { .is_rowset = true }, 1, 0 }, 1.5, NULL },
    { "rowsets-sync", { { .is_rowset = true, .syncs = true }, 1, 0 }, 1.2, NULL },
    { "wake", { { .is_paced = true }, 1, 1 }, 1.3, NULL },
    { "fan-out", { { .is_channel = true }, 1, 8 }, 1, NULL },
    { "fan-out-sync", { { .is_channel = true, .syncs = true }, 1, 8 }, 1, NULL },
};

enum {
    ROW_COUNT = sizeof rows / sizeof *rows
};

/* Here and below, 0 stands for what was not measured. */
static double our_rates[ROW_COUNT];

const char *comparison_row_name(int index)
{
    return index < ROW_COUNT ? rows[index].name : NULL;
}

static void print_heading_once(const struct driver *const systems[SYSTEM_COUNT], struct effort effort)
{
    static bool is_printed;
    if (is_printed)
        return;
    is_printed = true;
    printf("\nMessages a second, or microseconds to wake: medians of alternating runs, %d of each.\n"
           "The ratio is to the best peer, and above 1 where mxengine is ahead.\n\n%-22s",
           effort.runs, "");
    for (int i = 0; i < SYSTEM_COUNT; i++) {
        if (systems[i] != NULL)
            printf("%10s", systems[i]->name);
    }
    printf("%8s%8s\n", "ratio", "target");
}

static void print_verdict(double ratio, double target)
{
    if (ratio > 0)
        printf("%8.2f", ratio);
    else
        printf("%8s", "-");
    if (target > 0)
        printf("%8.2f", target);
    if (target > 0 && ratio > 0)
        printf("  %s", ratio >= target ? "met" : "MISSED");
    printf("\n");
}

/* Prints the cells of a line, or blanks for NULL. */
static void print_cells(const char *title, const struct driver *const systems[SYSTEM_COUNT],
                        const double *values)
{
    printf("%-22s", title);
    for (int i = 0; i < SYSTEM_COUNT; i++) {
        if (systems[i] != NULL && values != NULL && values[i] > 0)
            printf("%10.0f", values[i]);
        else if (systems[i] != NULL)
            printf("%10s", values == NULL ? "" : "-");
    }
}

static double ratio_to_best(const double values[SYSTEM_COUNT], bool more_is_better)
{
    double least = 0;
    for (int i = 1; i < SYSTEM_COUNT && values[0] > 0; i++) {
        if (values[i] == 0)
            continue;
        double ratio = more_is_better ? values[0] / values[i] : values[i] / values[0];
        if (least == 0 || ratio < least)
            least = ratio;
    }
    return least;
}

/* Each round starts with another system, so that none always follows the same one. */
static void measure(struct workload workload, const struct driver *const systems[SYSTEM_COUNT],
                    struct effort effort, double medians[FIGURE_COUNT][SYSTEM_COUNT])
{
    double samples[FIGURE_COUNT][SYSTEM_COUNT][MOST_RUNS] = { 0 };
    effort.microseconds *= workload.mode.is_paced ? PACED_STRETCH : 1;
    for (int run = 0; run < effort.runs; run++) {
        for (int turn = 0; turn < SYSTEM_COUNT; turn++) {
            int system = (run + turn) % SYSTEM_COUNT;
            if (systems[system] == NULL || (workload.mode.is_channel && !systems[system]->has_channels))
                continue;
            double figures[FIGURE_COUNT];
            trial_run(systems[system], workload, effort, figures);
            for (int figure = 0; figure < FIGURE_COUNT; figure++)
                samples[figure][system][run] = figures[figure];
        }
    }
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        for (int system = 0; system < SYSTEM_COUNT; system++)
            medians[figure][system] = trial_quantile(samples[figure][system], effort.runs, 0.5);
    }
}

static void print_share_kept(int index, const struct driver *const systems[SYSTEM_COUNT])
{
    double other = 0;
    for (int i = 0; i < ROW_COUNT; i++) {
        if (strcmp(rows[i].name, rows[index].against) == 0)
            other = our_rates[i];
    }
    char title[32];
    snprintf(title, sizeof title, "  over our own %s", rows[index].against);
    print_cells(title, systems, NULL);
    print_verdict(other > 0 ? our_rates[index] / other : 0, rows[index].target);
}

void comparison_run_row(int index, const struct driver *const systems[SYSTEM_COUNT], struct effort effort)
{
    const struct row *row = &rows[index];
    double medians[FIGURE_COUNT][SYSTEM_COUNT];
    print_heading_once(systems, effort);
    measure(row->workload, systems, effort, medians);
    if (row->workload.mode.is_paced) {
        print_cells("wake, median", systems, medians[FIGURE_MEDIAN_WAKE]);
        print_verdict(ratio_to_best(medians[FIGURE_MEDIAN_WAKE], false), row->target);
        print_cells("wake, 99th percentile", systems, medians[FIGURE_SLOW_WAKE]);
        print_verdict(ratio_to_best(medians[FIGURE_SLOW_WAKE], false), row->target);
        return;
    }
    our_rates[index] = medians[FIGURE_RATE][0];
    print_cells(row->name, systems, medians[FIGURE_RATE]);
    print_verdict(ratio_to_best(medians[FIGURE_RATE], true), row->against == NULL ? row->target : 0);
    if (row->against != NULL)
        print_share_kept(index, systems);
}
