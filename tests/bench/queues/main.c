/* queues [PART]...: our queues beside those of SQLite, PostgreSQL and Redis. tests/README has the method.
 * This file reads the user's choices, and starts the servers that they need. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/bench/gauge.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

static const struct driver *const drivers[SYSTEM_COUNT] = { &mxengine_driver, &sqlite_driver,
                                                            &postgres_driver, &redis_driver };

static const struct {
    const char *name;
    void (*run)(struct effort effort);
} solos[] = {
    { "depth", growth_with_depth },   { "connections", growth_with_connections },
    { "stalls", stalls_measure },     { "stops", stops_measure },
    { "recovery", recovery_measure }, { "feed", feed_measure },
    { "tenants", tenants_measure },   { "alter", alter_measure },
};

enum {
    SOLO_COUNT = sizeof solos / sizeof *solos
};

static int argument_count;
static char **arguments;
static struct effort effort;
static const struct driver *systems[SYSTEM_COUNT];

static const char *system_name(int index)
{
    return index < SYSTEM_COUNT ? drivers[index]->name : NULL;
}

static const char *part_name(int index)
{
    return index < SOLO_COUNT ? solos[index].name : comparison_row_name(index - SOLO_COUNT);
}

static int find_or_exit(const char *kind, const char *name, const char *(*name_at)(int))
{
    for (int i = 0; name_at(i) != NULL; i++) {
        if (strcmp(name_at(i), name) == 0)
            return i;
    }
    fprintf(stderr, "There is no %s '%s'. There are:", kind, name);
    for (int i = 0; name_at(i) != NULL; i++)
        fprintf(stderr, " %s", name_at(i));
    fprintf(stderr, "\n");
    exit(2);
}

static long number_or_exit(const char *variable, long usual, long most)
{
    const char *text = getenv(variable);
    if (text == NULL)
        return usual;
    char *end;
    long number = strtol(text, &end, 10);
    if (*end != '\0' || number < 1 || number > most) {
        fprintf(stderr, "%s must be a number from 1 to %ld, not '%s'.\n", variable, most, text);
        exit(2);
    }
    return number;
}

static void choose_systems(void)
{
    const char *text = getenv("MX_SYSTEMS");
    char name[64];
    int length;
    int chosen = 0;
    for (; text != NULL && sscanf(text, "%63s%n", name, &length) == 1; text += length, chosen++) {
        int index = find_or_exit("system", name, system_name);
        systems[index] = drivers[index];
    }
    if (chosen == 0)
        memcpy(systems, drivers, sizeof systems);
}

static void start_systems(void)
{
    for (int i = 0; i < SYSTEM_COUNT; i++) {
        if (systems[i] == NULL)
            continue;
        const char *missing = systems[i]->start != NULL ? systems[i]->start() : systems[i]->missing;
        if (missing != NULL) {
            printf("Skipped %s: Debian's package %s is not installed.\n", systems[i]->name, missing);
            systems[i] = NULL;
        }
    }
}

static void compare_systems(void)
{
    bool are_started = false;
    for (int i = 0; comparison_row_name(i) != NULL; i++) {
        if (!gauge_is_wanted(comparison_row_name(i), argument_count, arguments))
            continue;
        if (!are_started)
            start_systems();
        are_started = true;
        comparison_run_row(i, systems, effort);
    }
    for (int i = 0; are_started && i < SYSTEM_COUNT; i++) {
        if (systems[i] != NULL && systems[i]->stop != NULL)
            systems[i]->stop();
    }
}

static void run_parts(int unused)
{
    (void)unused;
    compare_systems();
    for (int i = 0; i < SOLO_COUNT; i++) {
        if (!gauge_is_wanted(solos[i].name, argument_count, arguments))
            continue;
        if (systems[0] != NULL)
            solos[i].run(effort);
        else
            printf("Skipped %s, which is of mxengine alone.\n", solos[i].name);
    }
}

int main(int argc, char **argv)
{
    argument_count = argc;
    arguments = argv;
    for (int i = 1; i < argc; i++)
        find_or_exit("part", argv[i], part_name);
    choose_systems();
    effort.runs = (int)number_or_exit("MX_RUNS", 3, MOST_RUNS);
    effort.microseconds = number_or_exit("MX_MILLISECONDS", 500, 600000) * MILLISECOND;
    effort.backlog = number_or_exit("MX_BACKLOG", 0, 100000000);
    setvbuf(stdout, NULL, _IOLBF, 0);
    return scratch_supervise(run_parts);
}
