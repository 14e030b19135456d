/* Fails the allocations of each scene in turn, a process to a trial. Every call must give MX_NO_MEMORY or its
 * right answer; a scene that failed must have had all of its effect or none; the connection must then be able
 * to play it; and closing must leave no block. Arguments choose the scenes whose titles hold them. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/crash/disk.h"
#include "tests/crash/heap.h"
#include "tests/crash/scenes.h"

#define OPTIONS "cache_size=1M"

enum {
    USUAL_SAMPLE = 8,
    PATIENCE_SECONDS = 60
};

enum shortage {
    ONCE,
    UNTIL_ROLLED_BACK, /* every allocation fails, through the ROLLBACK that follows the failed call */
    UNTIL_CLOSED,      /* and through mx_close */
    SHORTAGE_KINDS
};

static const char *const shortage_names[] = { "once", "until the rollback", "until the close" };

static const struct scene *scene;
static enum shortage shortage;

/* What the rehearsal of a scene found. */
static struct rehearsal {
    long allocations;
    char before[ANSWER_SIZE];
    char after[ANSWER_SIZE];
} * rehearsal;

static bool succeeds(void (*work)(int), int argument)
{
    int status = 0;
    waitpid(crew_spawn(work, argument), &status, 0);
    if (WIFSIGNALED(status))
        printf("# killed by signal %d\n", WTERMSIG(status));
    return status == 0;
}

static void copy_file(int from_directory, int to_directory, const char *name)
{
    int from = openat(from_directory, name, O_RDONLY);
    int to = openat(to_directory, name, O_WRONLY | O_CREAT, 0600);
    struct stat file;
    if (fstat(from, &file) != 0 || sendfile(to, from, NULL, (size_t)file.st_size) != file.st_size)
        crew_fail("cannot copy %s", name);
    close(from);
    close(to);
}

static void reset_database(void)
{
    mkdir("db", 0700);
    DIR *database = opendir("db");
    DIR *original = opendir("original");
    if (database == NULL || original == NULL)
        crew_fail("cannot list the database");
    for (struct dirent *entry; (entry = readdir(database)) != NULL;)
        unlinkat(dirfd(database), entry->d_name, 0);
    for (struct dirent *entry; !scene->has_no_database && (entry = readdir(original)) != NULL;) {
        if (entry->d_name[0] != '.')
            copy_file(dirfd(original), dirfd(database), entry->d_name);
    }
    closedir(database);
    closedir(original);
}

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

/* False if memory ran out. */
static bool play_step(struct player *player, const struct step *step)
{
    player->answer[0] = '\0';
    int code = step->play(player, step->sql);
    if (code == MX_NO_MEMORY)
        return false;
    if (code != step->error || strcmp(player->answer, step->answer == NULL ? "" : step->answer) != 0)
        crew_fail("step %td gave %d [%s] %s", step - scene->steps + 1, code, player->answer,
                  mx_error_message(player->conn));
    return true;
}

/* Gives the step in which memory ran out, or NULL. */
static const struct step *play_from(struct player *player, const struct step *step)
{
    while (step->play != NULL && play_step(player, step))
        step++;
    return step->play == NULL ? NULL : step;
}

static void play_rest(struct player *player, const struct step *step)
{
    if (play_from(player, step) != NULL)
        crew_fail("memory runs out although there is enough");
}

static void allow_no_memory(int code, const char *what)
{
    if (code != MX_OK && code != MX_NO_MEMORY)
        crew_fail("%s gave %d", what, code);
}

/* What a program does after a failure, while the shortage may last. */
static void give_up(struct player *player)
{
    allow_no_memory(mx_free(player->stmt), "mx_free");
    allow_no_memory(mx_free(player->cursor), "mx_free");
    player->stmt = NULL;
    player->cursor = NULL;
    if (player->conn != NULL)
        allow_no_memory(play_exec(player, "ROLLBACK"), "ROLLBACK");
    if (shortage == UNTIL_CLOSED)
        allow_no_memory(play_close(player, NULL), "mx_close");
    heap_recover();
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
    if (failed->may_land && strcmp(state, rehearsal->after) == 0)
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
    reset_database();
    if (scene->last_words != NULL && !succeeds(die_in_database, 0))
        crew_fail("the last words failed");
    heap_watch();
    if (scene->steps[0].play != play_connect)
        connect(player);
}

static void trial(int allocation)
{
    struct player player = { 0 };
    begin(&player);
    heap_fail_at(allocation, shortage != ONCE);
    const struct step *failed = play_from(&player, scene->steps);
    if (failed != NULL)
        go_on_after(&player, failed);
    else if (shortage == UNTIL_CLOSED)
        allow_no_memory(play_close(&player, NULL), "mx_close");
    heap_recover();

    connect(&player);
    if (strcmp(state_of(&player), rehearsal->after) != 0)
        crew_fail("the database ends as %s", player.answer);
    if (play_close(&player, NULL) != MX_OK)
        crew_fail("the last mx_close failed");
    int leaks = heap_show_leaks();
    if (leaks > 0)
        crew_fail("%d blocks leaked", leaks);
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
    heap_fail_at(LONG_MAX, false);
    play_rest(&player, scene->steps);
    rehearsal->allocations = heap_recover();
    connect(&player);
    memcpy(rehearsal->after, state_of(&player), ANSWER_SIZE);
    play_close(&player, NULL);
}

static bool survives(long allocation)
{
    bool passed = succeeds(trial, (int)allocation);
    if (!passed)
        printf("# ... when allocation %ld fails %s\n", allocation, shortage_names[shortage]);
    return passed;
}

/* A sample takes one allocation from each of so many equal stretches. */
static void walk_scene(uint64_t *random)
{
    rehearsal->allocations = 0;
    int failures = !succeeds(rehearse, 0);
    long count = rehearsal->allocations;
    long only = crew_setting("MX_ALLOCATION", 0);
    long sample = crew_setting("MX_ALLOCATIONS", USUAL_SAMPLE);
    long stretches = failures > 0 ? 0 : only > 0 ? 1 : sample <= 0 || sample > count ? count : sample;
    for (shortage = ONCE; shortage < SHORTAGE_KINDS; shortage++) {
        for (long i = 0; i < stretches; i++) {
            long first = i * count / stretches;
            long length = (i + 1) * count / stretches - first;
            failures += !survives(only > 0 ? only : 1 + first + crew_random(random, (unsigned)length));
        }
    }
    tap_case(failures == 0 && count > 0, "%s: %ld allocations, %ld trials, %d failed", scene->title, count,
             stretches * SHORTAGE_KINDS, failures);
}

static void set_up(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open("original", OPTIONS);
    sql_run(conn, "%s", scene_set_up);
    mx_close(conn);
}

int main(int argc, char **argv)
{
    uint64_t random = (uint64_t)crew_setting("MX_SEED", 1) << 32;
    rehearsal = crew_share(sizeof *rehearsal);
    disk_skip_syncs();
    if (!succeeds(set_up, 0))
        crew_fail("the set-up failed");
    for (size_t i = 0; (scene = scene_at(i)) != NULL; i++) {
        bool is_chosen = argc == 1;
        for (int arg = 1; arg < argc; arg++)
            is_chosen |= strstr(scene->title, argv[arg]) != NULL;
        if (is_chosen)
            walk_scene(&random);
    }
    return tap_end();
}
