/* play [-t WORDS] FILE...: plays the cases of data files and prints TAP. tests/README gives the format. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/support/serve.h"
#include "tests/support/stage.h"
#include "tests/support/text.h"

enum {
    DEFAULT_PATIENCE_SECONDS = 30,
    LONGEST_PATIENCE_SECONDS = 86400
};

struct player {
    const char *title_words;
    int64_t patience;
    int played;
    int failed;
};

static int64_t read_patience(void)
{
    const char *text = getenv("MX_TEST_PATIENCE");
    int64_t seconds = DEFAULT_PATIENCE_SECONDS;
    if (text && (!take_number(&text, &seconds) || seconds < 1 || seconds > LONGEST_PATIENCE_SECONDS))
        bail_out("MX_TEST_PATIENCE must be whole seconds, from 1 to %d", LONGEST_PATIENCE_SECONDS);
    return seconds * SECOND;
}

static void play_scene(struct player *player, const struct script *script, const struct scene *scene)
{
    struct buffer report = { 0 };
    bool passed = stage_play(script, scene, player->patience, &report);
    player->failed += !passed;
    printf("%s %d - %s\n", passed ? "ok" : "not ok", ++player->played, scene->title);
    for (char *rest = report.data; rest;)
        printf("# %s\n", take_piece(&rest, "\n"));
    buffer_free(&report);
}

static void play_file(struct player *player, const char *path)
{
    struct script script;
    script_read(&script, path);
    if (script.scene_count == 0)
        bail_out("%s has no case; one starts with a line \"== title\"", path);
    for (size_t i = 0; i < script.scene_count; i++) {
        if (strstr(script.scenes[i].title, player->title_words))
            play_scene(player, &script, &script.scenes[i]);
    }
    script_free(&script);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], SERVE_OPTION) == 0)
        return serve(argv[2]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct player player = { .title_words = "", .patience = read_patience() };
    int option;
    while ((option = getopt(argc, argv, "t:")) == 't')
        player.title_words = optarg;
    if (option != -1 || optind == argc) {
        fprintf(stderr, "Usage: play [-t WORDS] FILE...\n"
                        "Plays the files' cases, or those with WORDS in their title.\n");
        return 2;
    }
    for (int i = optind; i < argc; i++)
        play_file(&player, argv[i]);
    printf("1..%d\n# %d passed, %d failed\n", player.played, player.played - player.failed, player.failed);
    return player.played > 0 && player.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
