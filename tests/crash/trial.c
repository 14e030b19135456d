/* A process to a trial, each on a fresh copy of the database. */
#include "tests/crash/trial.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/crash/disk.h"
#include "tests/crash/heap.h"

#define OPTIONS "cache_size=1M"

enum {
    PATIENCE_SECONDS = 60
};

enum shortage {
    ONCE,
    UNTIL_ROLLED_BACK, /* every request fails, through the ROLLBACK that follows the failed call */
    UNTIL_CLOSED,      /* and through mx_close */
    SHORTAGE_KINDS
};

static const char *const shortage_names[] = { "once", "until the rollback", "until the close" };

static const struct hazard *hazard;
static const struct scene *scene;
static enum shortage shortage;
static bool is_in_doubt; /* the last step */

/* What the rehearsal of a scene found. */
static struct rehearsal {
    long requests;
    char before[ANSWER_SIZE];
    char after[ANSWER_SIZE];
} * rehearsal;

static const char *state_of(struct player *player)
{
    static const char *const queries[] = {
        "SELECT table_name, COUNT(*) FROM information_schema.columns GROUP BY 1 ORDER BY 1",
        "SELECT * FROM people ORDER BY name",
        "SELECT * FROM orders",
        "SELECT id FROM orders WHERE who = 1 ORDER BY 1",
        "SELECT n, CHAR_LENGTH(body), tries FROM jobs ORDER BY n",
        "SELECT n FROM BACKLOG(wire)",
        "SELECT rows_behind FROM information_schema.subscriptions ORDER BY 1",
    };
    player->answer[0] = '\0';
    for (size_t i = 0; i < (scene->has_no_database ? 1 : COUNT_OF(queries)); i++)
        sql_check(player->conn, play_query(player, queries[i]), queries[i]);
    return player->answer;
}

static void connect(struct player *player)
{
    int code = play_connect(player, OPTIONS);
    if (code != MX_OK)
        crew_fail("closing and opening gave %d", code);
}

/* False if the hazard failed it. */
static bool play_step(struct player *player, const struct step *step)
{
    player->answer[0] = '\0';
    int code = step->play(player, step->sql);
    is_in_doubt = code == MX_OUTCOME_UNKNOWN;
    if (code < 0 && code != step->error && hazard->explains(code, player->message))
        return false;
    if (code != step->error || strcmp(player->answer, step->answer == NULL ? "" : step->answer) != 0)
        crew_fail("step %td gave %d [%s] %s", step - scene->steps + 1, code, player->answer, player->message);
    return true;
}

/* Gives the step that failed, or NULL. */
static const struct step *play_from(struct player *player, const struct step *step)
{
    while (step->play != NULL && play_step(player, step))
        step++;
    return step->play == NULL ? NULL : step;
}

static void play_rest(struct player *player, const struct step *step)
{
    if (play_from(player, step) != NULL)
        crew_fail("it still fails when the shortage is over: %s", player->message);
}

static void allow_failure(int code, const char *what)
{
    if (code != MX_OK && !hazard->explains(code, NULL))
        crew_fail("%s gave %d", what, code);
}

/* What a program does after a failure, while the shortage may last. */
static void give_up(struct player *player)
{
    allow_failure(mx_free(player->stmt), "mx_free");
    allow_failure(mx_free(player->cursor), "mx_free");
    player->stmt = NULL;
    player->cursor = NULL;
    if (player->conn != NULL)
        allow_failure(play_exec(player, "ROLLBACK"), "ROLLBACK");
    if (shortage == UNTIL_CLOSED)
        allow_failure(play_close(player, NULL), "mx_close");
    hazard->recover();
    if (player->conn == NULL)
        connect(player);
    sql_run(player->conn, "ROLLBACK");
}

static bool has_landed_before(const struct step *failed)
{
    const struct step *step = scene->steps;
    while (step < failed && !step->lands)
        step++;
    return step < failed;
}

static void go_on_after(struct player *player, const struct step *failed)
{
    /* A statement that fails is undone alone, so it can simply be run again. */
    bool is_in_transaction =
        failed->play == play_exec && mx_transaction_state(player->conn) == MX_TRANSACTION_OPEN;
    if (shortage == ONCE && (is_in_transaction || failed->can_repeat)) {
        play_rest(player, failed);
        return;
    }
    give_up(player);
    if (has_landed_before(failed))
        return;
    const char *state = state_of(player);
    if ((failed->may_land || (failed->lands && is_in_doubt)) && strcmp(state, rehearsal->after) == 0)
        return;
    if (strcmp(state, rehearsal->before) != 0)
        crew_fail("step %td failed, and left %s", failed - scene->steps + 1, state);
    play_rest(player, scene->steps);
}

static void die_in_database(int unused)
{
    (void)unused;
    sql_run(sql_open("db", OPTIONS), "%s", scene->last_words);
}

static void begin(struct player *player)
{
    alarm(PATIENCE_SECONDS);
    crew_copy_files(scene->has_no_database ? NULL : "original", "db");
    if (scene->last_words != NULL && !crew_succeeds(die_in_database, 0))
        crew_fail("the last words failed");
    heap_watch();
    if (scene->steps[0].play != play_connect)
        connect(player);
}

/* Descriptors, and mappings of the database's files. */
static int count_holdings(void)
{
    int count = 0;
    char line[PATH_MAX];
    DIR *descriptors = opendir("/proc/self/fd");
    FILE *maps = fopen("/proc/self/maps", "r");
    if (descriptors == NULL || maps == NULL)
        crew_fail("cannot read /proc/self");
    while (readdir(descriptors) != NULL)
        count++;
    while (fgets(line, sizeof line, maps) != NULL)
        count += strstr(line, "/db/") != NULL;
    closedir(descriptors);
    fclose(maps);
    return count;
}

static void trial(int request)
{
    int holdings = count_holdings();
    struct player player = { 0 };
    static char printed[ANSWER_SIZE];
    stderr = fmemopen(printed, sizeof printed, "w");
    setbuf(stderr, NULL);
    begin(&player);
    hazard->fail_at(request, shortage != ONCE);
    const struct step *failed = play_from(&player, scene->steps);
    if (failed != NULL)
        go_on_after(&player, failed);
    else if (shortage == UNTIL_CLOSED)
        allow_failure(play_close(&player, NULL), "mx_close");
    hazard->recover();

    connect(&player);
    if (strcmp(state_of(&player), rehearsal->after) != 0)
        crew_fail("the database ends as %s", player.answer);
    if (play_close(&player, NULL) != MX_OK)
        crew_fail("the last mx_close failed");
    int leaks = heap_show_leaks();
    if (leaks > 0)
        crew_fail("%d blocks leaked", leaks);
    if (count_holdings() != holdings)
        crew_fail("a descriptor or a mapping leaked");
    if (printed[0] != '\0')
        crew_fail("the library printed %s", printed);
}

static void rehearse(int unused)
{
    (void)unused;
    struct player player = { 0 };
    begin(&player);
    connect(&player);
    memcpy(rehearsal->before, state_of(&player), ANSWER_SIZE);
    play_close(&player, NULL);

    begin(&player);
    hazard->fail_at(LONG_MAX, false);
    play_rest(&player, scene->steps);
    rehearsal->requests = hazard->recover();
    connect(&player);
    memcpy(rehearsal->after, state_of(&player), ANSWER_SIZE);
    play_close(&player, NULL);
}

static bool survives(long request)
{
    bool passed = crew_succeeds(trial, (int)request);
    if (!passed)
        printf("# ... when %s %ld fails %s\n", hazard->request, request, shortage_names[shortage]);
    return passed;
}

/* A sample takes one request from each of so many equal stretches. */
static void walk_scene(uint64_t *random)
{
    rehearsal->requests = 0;
    int failures = !crew_succeeds(rehearse, 0);
    long count = rehearsal->requests;
    long only = hazard->only;
    long sample = hazard->sample;
    long stretches = failures > 0 ? 0 : only > 0 ? 1 : sample <= 0 || sample > count ? count : sample;
    for (shortage = ONCE; shortage < SHORTAGE_KINDS; shortage++) {
        for (long i = 0; i < stretches; i++) {
            long first = i * count / stretches;
            long length = (i + 1) * count / stretches - first;
            failures += !survives(only > 0 ? only : 1 + first + crew_random(random, (unsigned)length));
        }
    }
    tap_case(failures == 0 && count > 0, "%s: %ld %ss, %ld trials, %d failed", scene->title, count,
             hazard->request, stretches * SHORTAGE_KINDS, failures);
}

static void set_up(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open("original", OPTIONS);
    sql_run(conn, "%s", scene_set_up);
    mx_close(conn);
}

int trial_walk(const struct hazard *walked, int argc, char **argv)
{
    hazard = walked;
    uint64_t random = (uint64_t)crew_setting("MX_SEED", 1) << 32;
    rehearsal = crew_share(sizeof *rehearsal);
    disk_skip_syncs();
    if (!crew_succeeds(set_up, 0))
        crew_fail("the set-up failed");
    for (size_t i = 0; (scene = scene_at(i)) != NULL; i++) {
        bool is_chosen = argc == 1;
        for (int arg = 1; arg < argc; arg++)
            is_chosen |= strstr(scene->title, argv[arg]) != NULL;
        if (is_chosen && (hazard->concerns_files || !scene->is_for_files))
            walk_scene(&random);
    }
    return tap_end();
}
