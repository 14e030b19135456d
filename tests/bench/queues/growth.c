/* What ten times the queue's depth, and ten times the connections, do to our engine's time and memory. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/gauge.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

enum {
    GROWTH = 10,
    SHALLOW = 50000,
    FEW = 2, /* producers, and as many consumers */
    MOST_LINES = 6
};

enum depth_line {
    FILLING,
    PASSING,
    DRAINING,
    PRIVATE_MEMORY,
    RESIDENT_MEMORY,
    DISK
};

/* For each line of a table: the runs at the small size, and those at the large. */
typedef double samples[MOST_LINES][2][MOST_RUNS];

static const struct driver *const driver = &mxengine_driver;
static int64_t duration;
static double *results; /* shared with the process that measures a depth */
static int64_t sent;
static int64_t received;

static void print_table(const char *heading, int small, const char *const *titles, samples values, int runs)
{
    printf("\n%-42s%10d%10d%8s\n", heading, small, small * GROWTH, "ratio");
    for (int line = 0; titles[line] != NULL; line++) {
        double before = trial_quantile(values[line][0], runs, 0.5);
        double after = trial_quantile(values[line][1], runs, 0.5);
        printf("  %-40s%10.2f%10.2f%8.2f\n", titles[line], before, after, after / before);
    }
}

static void send_next(int count)
{
    struct message messages[ROWSET];
    for (int i = 0; i < count; i++)
        message_make(&messages[i], sent++, 0);
    driver->send(messages);
}

static void receive_next(void)
{
    struct message messages[ROWSET];
    int count = driver->receive(messages);
    for (int i = 0; i < count; i++) {
        if (messages[i].number != received++)
            crew_fail("message %lld arrived out of turn", (long long)messages[i].number);
    }
    driver->acknowledge();
}

static double microseconds_each(int64_t since, int64_t count)
{
    return (double)(clock_steady() - since) / (double)count;
}

static void note_memory_and_disconnect(void)
{
    double megabytes = (double)gauge_private_kilobytes(getpid()) / 1024;
    if (megabytes > results[PRIVATE_MEMORY])
        results[PRIVATE_MEMORY] = megabytes;
    driver->disconnect();
}

static void work_at_depth(int depth)
{
    alarm(HANG_SECONDS + (unsigned)(duration / SECOND));
    driver->connect((struct mode){ .is_rowset = true }, ROLE_PRODUCER);
    int64_t since = clock_steady();
    while (sent < depth)
        send_next(ROWSET);
    results[FILLING] = microseconds_each(since, depth);
    results[DISK] = (double)gauge_directory_kilobytes(driver->name) / 1024;
    note_memory_and_disconnect();

    driver->connect((struct mode){ .is_rowset = false }, ROLE_BOTH);
    since = clock_steady();
    do {
        send_next(1);
        receive_next();
    } while (clock_steady() - since < duration);
    results[PASSING] = microseconds_each(since, received);
    note_memory_and_disconnect();

    driver->connect((struct mode){ .is_rowset = true }, ROLE_CONSUMER);
    since = clock_steady();
    while (received < sent)
        receive_next();
    results[DRAINING] = microseconds_each(since, depth);
    note_memory_and_disconnect();

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    results[RESIDENT_MEMORY] = (double)usage.ru_maxrss / 1024;
}

void growth_with_depth(struct effort effort)
{
    static const char *const titles[MOST_LINES + 1] = {
        [FILLING] = "us a message, filling by rowsets",
        [PASSING] = "us to enqueue one and dequeue one",
        [DRAINING] = "us a message, draining by rowsets",
        [PRIVATE_MEMORY] = "MiB of private memory",
        [RESIDENT_MEMORY] = "MiB at the peak, with the shared cache",
        [DISK] = "MiB on disk when full",
    };
    samples values;
    duration = effort.microseconds;
    for (int run = 0; run < effort.runs; run++) {
        for (int size = 0; size < 2; size++) {
            results = crew_share(MOST_LINES * sizeof *results);
            driver->create((struct mode){ .syncs = false });
            scratch_settle();
            crew_spawn(work_at_depth, size == 0 ? SHALLOW : SHALLOW * GROWTH);
            scratch_await(1);
            driver->destroy();
            for (int line = 0; line < MOST_LINES; line++)
                values[line][size][run] = results[line];
            munmap(results, MOST_LINES * sizeof *results);
        }
    }
    print_table("Messages in the queue, no sync", SHALLOW, titles, values, effort.runs);
}

void growth_with_connections(struct effort effort)
{
    static const char *const titles[] = { "us a message", "MiB of private memory, each process", NULL };
    samples values;
    for (int run = 0; run < effort.runs; run++) {
        for (int size = 0; size < 2; size++) {
            int each = size == 0 ? FEW : FEW * GROWTH;
            double figures[FIGURE_COUNT];
            trial_run(driver, (struct workload){ .producers = each, .consumers = each }, effort, figures);
            values[0][size][run] = 1e6 / figures[FIGURE_RATE];
            values[1][size][run] = figures[FIGURE_MEMORY] / 1024;
        }
    }
    print_table("Connections, half of them consumers", 2 * FEW, titles, values, effort.runs);
}
