/* Kills the workers of the ledger and the pipeline: at random moments, at each named crash point, and all at
 * once. After each kill every worker must get on again. MX_KILLS sets the least number of kills, and MX_SEED
 * the choices made. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/os/crash_point.h"
#include "tests/crash/ledger.h"
#include "tests/crash/pipeline.h"

/* A point that is only reached after a death is `provoked` by another kill. */
static const struct point {
    const char *name;
    const char *provoked_at;
} points[] = {
    { "close.before-removal", NULL },
    { "commit.applying", NULL },
    { "commit.durable", NULL },
    { "commit.logged", NULL },
    { "commit.numbered", NULL },
    { "commit.released", NULL },
    { "commit.written", NULL },
    { "create.before-rename", NULL },
    { "flush.after-sync", NULL },
    { "flush.before-sync", NULL },
    { "image.saved", NULL },
    { "merge.checkpointed", NULL },
    { "merge.folding", NULL },
    { "merge.freezing", NULL },
    { "merge.installing", NULL },
    { "merge.phase-done", NULL },
    { "merge.synced", NULL },
    { "reap.applied", "image.saved" },
    { "reap.released", "image.saved" },
    { "recovery.begin", "commit.applying" },
    { "recovery.replayed", "commit.applying" },
    { "repair.rebuilt", "commit.logged" },
    { "rollback.applied", NULL },
    { "rollback.begin", NULL },
    { "run.written", NULL },
    { "subscription.stored", NULL },
};

enum {
    WORKER_COUNT = ROLE_COUNT + STAGE_COUNT, /* the ledger's roles, then the pipeline's stages */
    RANDOM_KILLS_PER_ROUND = 30
};

static atomic_bool *is_armed; /* for each point: the next mortal worker to reach it dies there */
static bool is_mortal;
static pid_t workers[WORKER_COUNT];
static int kills;
static int64_t longest_pause;

static size_t find_point(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        if (strcmp(points[i].name, name) == 0)
            return i;
    }
    crew_fail("the crash point %s is not in the test's list", name);
}

void crash_point(const char *name)
{
    size_t point = find_point(name);
    if (is_mortal && is_armed[point] && atomic_exchange(&is_armed[point], false))
        raise(SIGKILL);
}

static bool is_survivor(int role)
{
    return role >= FIRST_SURVIVOR && role < ROLE_COUNT;
}

static void work(int role)
{
    is_mortal = !is_survivor(role);
    if (role < ROLE_COUNT)
        ledger_work(role);
    else
        pipeline_work(role - ROLE_COUNT);
}

static uint64_t turns_of(int role)
{
    return role < ROLE_COUNT ? notes->turns[role] : pipeline_turns(role - ROLE_COUNT);
}

static void replace_the_dead(void)
{
    for (int role = 0; role < WORKER_COUNT; role++) {
        int status;
        if (waitpid(workers[role], &status, WNOHANG) == 0)
            continue;
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL || is_survivor(role))
            crew_fail("worker %d, which was not killed, ended with status %#x", role, (unsigned)status);
        kills++;
        workers[role] = crew_spawn(work, role);
    }
}

static void await_everyone(void)
{
    int64_t since = clock_steady();
    uint64_t turns[WORKER_COUNT];
    for (int role = 0; role < WORKER_COUNT; role++)
        turns[role] = turns_of(role);
    for (int role = 0; role < WORKER_COUNT; role++) {
        for (; turns_of(role) < turns[role] + 2; replace_the_dead())
            crew_be_patient(since, "a worker to get on");
    }
    if (clock_steady() - since > longest_pause)
        longest_pause = clock_steady() - since;
}

static void kill_at_random(uint64_t *random)
{
    int role = FIRST_SURVIVOR;
    while (is_survivor(role))
        role = (int)crew_random(random, WORKER_COUNT);
    usleep(crew_random(random, 3000));
    crew_kill(workers[role]);
    kills++;
    workers[role] = crew_spawn(work, role);
    await_everyone();
}

/* A survivor may do the recovery itself, and then it is provoked again. */
static void kill_at_point(size_t point)
{
    const char *provoked_at = points[point].provoked_at;
    is_armed[point] = true;
    for (int64_t since = clock_steady(); is_armed[point]; replace_the_dead()) {
        if (provoked_at != NULL)
            kill_at_point(find_point(provoked_at));
        crew_be_patient(since, points[point].name);
    }
    await_everyone();
}

static void start_everyone(void)
{
    for (int role = 0; role < WORKER_COUNT; role++)
        workers[role] = crew_spawn(work, role);
    await_everyone();
}

static void kill_everyone(void)
{
    for (int role = 0; role < WORKER_COUNT; role++)
        kill(workers[role], SIGKILL);
    for (int role = 0; role < WORKER_COUNT; role++)
        crew_kill(workers[role]);
    kills += WORKER_COUNT;
}

int main(void)
{
    is_armed = crew_share(sizeof *is_armed * COUNT_OF(points));
    notes = crew_share(sizeof *notes);
    notes->seed = (uint64_t)crew_setting("MX_SEED", 1);
    uint64_t random = notes->seed;
    ledger_create();
    pipeline_create(notes->seed);

    int rounds = 0;
    for (; kills < crew_setting("MX_KILLS", 1); rounds++) {
        start_everyone();
        for (size_t point = 0; point < COUNT_OF(points); point++)
            kill_at_point(point);
        for (int i = 0; i < RANDOM_KILLS_PER_ROUND; i++)
            kill_at_random(&random);
        for (int64_t since = clock_steady(); !pipeline_has_flowed();)
            crew_be_patient(since, "jobs to take every path");
        kill_everyone();
    }
    printf("# %d kills: %d at random, %d of everyone at once, the rest at the %zu named points; after one, "
           "every worker was going "
           "again within %d ms\n",
           kills, rounds * RANDOM_KILLS_PER_ROUND, rounds * WORKER_COUNT, COUNT_OF(points),
           (int)(longest_pause / MILLISECOND));
    ledger_verify();
    pipeline_verify();
    return tap_end();
}
