/* Producer p of n sends the numbers p, p + n, p + 2n and so on. The last to finish sends farewells, which lie
 * behind every message, so a consumer that stops at one has left nothing in the queue.
 *
 * A backlog is put in before the clock starts, and has the first numbers. Consumers then stop with the
 * producers, the rate is that of the slower side, and what is left is taken out afterwards to be checked. */
#include "tests/bench/queues/trial.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/gauge.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

enum {
    MOST_PROCESSES = 64,
    MOST_MESSAGES = 1 << 30, /* producers stop early rather than pass these two */
    MOST_WAKES = 1 << 20,
    PACE_MICROSECONDS = 1000
};

struct account {
    _Alignas(64) int64_t sent;
    _Atomic int64_t received;
    int64_t finished_at;
    int64_t kilobytes;
};

/* Shared by the processes of a trial. The producers' accounts come first. */
struct board {
    pthread_barrier_t connected;
    _Atomic int64_t started_at;
    atomic_int finished_producers;
    struct account accounts[MOST_PROCESSES];
    struct account leftovers;
    double wakes[MOST_WAKES];
    atomic_uchar arrivals[MOST_MESSAGES];
};

static const struct driver *driver;
static struct workload workload;
static int64_t duration;
static int64_t backlog;
static struct board *board;

static void note_arrival(struct account *account, const struct message *message)
{
    if (message->number < 0 || message->number >= MOST_MESSAGES)
        crew_fail("%s: message %lld was never sent", driver->name, (long long)message->number);
    if (workload.mode.is_channel && message->number != account->received)
        crew_fail("%s: message %lld arrived out of turn", driver->name, (long long)message->number);
    if (workload.mode.is_paced && message->number < MOST_WAKES)
        board->wakes[message->number] = (double)(clock_steady() - message->sent_at);
    board->arrivals[message->number]++;
}

/* False at a farewell. */
static bool receive_some(struct account *account)
{
    struct message messages[ROWSET];
    int count = driver->receive(messages);
    int taken = 0;
    for (int i = 0; i < count; i++) {
        if (messages[i].number == MESSAGE_FAREWELL)
            continue;
        note_arrival(account, &messages[i]);
        atomic_store_explicit(&account->received, account->received + 1, memory_order_relaxed);
        taken++;
    }
    if (driver->acknowledge != NULL)
        driver->acknowledge();
    if (taken > 0)
        account->finished_at = clock_steady();
    return taken == count;
}

/* The pause varies, so as not to fall in step with a consumer that polls. */
static void let_consumer_sleep(int64_t sent)
{
    static uint64_t seed;
    while (board->accounts[workload.producers].received < sent)
        usleep(PACE_MICROSECONDS);
    usleep(PACE_MICROSECONDS / 2 + crew_random(&seed, PACE_MICROSECONDS));
}

static void send_farewells(void)
{
    struct message messages[ROWSET];
    for (int i = 0; i < ROWSET; i++)
        message_make(&messages[i], MESSAGE_FAREWELL, 0);
    int count = workload.mode.is_channel || workload.consumers == 0 ? 1 : workload.consumers;
    for (int i = 0; i < count; i++)
        driver->send(messages);
}

static void produce(int producer, struct account *account)
{
    struct message messages[ROWSET];
    int batch = mode_batch(workload.mode);
    int64_t most =
        (workload.mode.is_paced ? MOST_WAKES : MOST_MESSAGES - backlog) / workload.producers - batch;
    int64_t deadline = board->started_at + duration;
    do {
        if (workload.mode.is_paced)
            let_consumer_sleep(account->sent);
        int64_t now = workload.mode.is_paced ? clock_steady() : 0;
        for (int i = 0; i < batch; i++)
            message_make(&messages[i], backlog + account->sent++ * workload.producers + producer, now);
        driver->send(messages);
        while (workload.consumers == 0 && account->received < account->sent)
            receive_some(account);
    } while (clock_steady() < deadline && account->sent < most);
    if (++board->finished_producers == workload.producers)
        send_farewells();
}

static void work(int index)
{
    struct account *account = &board->accounts[index];
    enum role role = index < workload.producers ? ROLE_PRODUCER : ROLE_CONSUMER;
    if (workload.consumers == 0)
        role = ROLE_BOTH;
    alarm(HANG_SECONDS + (unsigned)(10 * duration / SECOND));
    driver->connect(workload.mode, role);
    pthread_barrier_wait(&board->connected);
    int64_t unset = 0;
    atomic_compare_exchange_strong(&board->started_at, &unset, clock_steady());
    if (role & ROLE_PRODUCER)
        produce(index, account);
    while ((role & ROLE_CONSUMER) && (backlog == 0 || board->finished_producers < workload.producers) &&
           receive_some(account))
        continue;
    account->kilobytes = gauge_private_kilobytes(getpid());
    pthread_barrier_wait(&board->connected);
    driver->disconnect();
}

static void fill_backlog(int unused)
{
    (void)unused;
    struct message messages[ROWSET];
    workload.mode = (struct mode){ .is_rowset = true, .syncs = workload.mode.syncs };
    driver->connect(workload.mode, ROLE_PRODUCER);
    for (int64_t number = 0; number < backlog;) {
        for (int i = 0; i < ROWSET; i++)
            message_make(&messages[i], number++, 0);
        driver->send(messages);
    }
    driver->disconnect();
}

static void take_leftovers(int unused)
{
    (void)unused;
    workload.mode = (struct mode){ .is_rowset = true, .syncs = workload.mode.syncs };
    driver->connect(workload.mode, ROLE_BOTH);
    send_farewells();
    while (receive_some(&board->leftovers))
        continue;
    driver->disconnect();
}

static void run_alone(void (*job)(int))
{
    crew_spawn(job, 0);
    scratch_await(1);
}

/* Gives how many messages went through while the clock ran. */
static int64_t check_arrivals(void)
{
    int copies = workload.mode.is_channel ? workload.consumers : 1;
    int64_t sent = 0;
    int64_t received = 0;
    for (int index = 0; index < workload.producers + workload.consumers; index++) {
        const struct account *account = &board->accounts[index];
        for (int64_t i = 0; i < account->sent; i++) {
            int64_t number = backlog + i * workload.producers + index;
            int arrivals = board->arrivals[number];
            if (arrivals != copies)
                crew_fail("%s: message %lld arrived %d times", driver->name, (long long)number, arrivals);
        }
        sent += account->sent;
        received += account->received;
    }
    for (int64_t number = 0; number < backlog; number++) {
        if (board->arrivals[number] != 1)
            crew_fail("%s: message %lld of the backlog did not arrive once", driver->name, (long long)number);
    }
    if (received + board->leftovers.received != backlog + sent * copies)
        crew_fail("%s: a message arrived that was never sent", driver->name);
    return received < sent ? received : sent;
}

static int compare_doubles(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

double trial_quantile(double *values, int64_t count, double fraction)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    double place = fraction * (double)(count - 1);
    int64_t below = (int64_t)place;
    int64_t above = below + 1 < count ? below + 1 : below;
    return values[below] + (values[above] - values[below]) * (place - (double)below);
}

static void reckon(int processes, int64_t sent, double figures[FIGURE_COUNT])
{
    int64_t finished_at = 0;
    int64_t kilobytes = 0;
    for (int i = 0; i < processes; i++) {
        if (board->accounts[i].finished_at > finished_at)
            finished_at = board->accounts[i].finished_at;
        kilobytes += board->accounts[i].kilobytes;
    }
    figures[FIGURE_RATE] = (double)sent * SECOND / (double)(finished_at - board->started_at);
    figures[FIGURE_MEMORY] = (double)kilobytes / processes;
    figures[FIGURE_MEDIAN_WAKE] = workload.mode.is_paced ? trial_quantile(board->wakes, sent, 0.5) : 0;
    figures[FIGURE_SLOW_WAKE] = workload.mode.is_paced ? trial_quantile(board->wakes, sent, 0.99) : 0;
}

void trial_run(const struct driver *chosen, struct workload wanted, struct effort effort,
               double figures[FIGURE_COUNT])
{
    driver = chosen;
    workload = wanted;
    duration = effort.microseconds;
    backlog = wanted.mode.is_paced || wanted.mode.is_channel ? 0 : effort.backlog / ROWSET * ROWSET;
    int processes = workload.producers + workload.consumers;
    board = crew_share(sizeof *board);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->connected, &shared, (unsigned)processes);

    driver->create(workload.mode);
    if (backlog > 0)
        run_alone(fill_backlog);
    scratch_settle();
    for (int i = 0; i < processes; i++)
        crew_spawn(work, i);
    scratch_await(processes);
    if (backlog > 0)
        run_alone(take_leftovers);
    driver->destroy();

    reckon(processes, check_arrivals(), figures);
    munmap(board, sizeof *board);
}
