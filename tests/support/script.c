/* Reads a data file: joins continued lines, and parts each step into connection, command and outcome. */
#include "tests/support/script.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/text.h"

static const char arrow[] = " => ";

static char *last_arrow(char *text)
{
    char *last = NULL;
    for (char *found = strstr(text, arrow); found; found = strstr(found + 1, arrow))
        last = found;
    return last;
}

static struct step parse_step(struct arena *arena, const char *text, int line)
{
    struct step step = { .line = line, .connection = "A", .outcome = "ok" };
    step.text = must(arena_strdup(arena, text));
    char *rest = must(arena_strdup(arena, text));
    size_t length = name_length(rest);
    if (length > 0 && strncmp(rest + length, "> ", 2) == 0)
        step.connection = take_piece(&rest, "> ");
    char *outcome = last_arrow(rest);
    if (outcome) {
        step.outcome = outcome + strlen(arrow);
        while (outcome > rest && outcome[-1] == ' ')
            outcome--;
        *outcome = '\0';
    }
    step.command = rest + strspn(rest, " ");
    return step;
}

static void add_line(struct script *script, const char *text, int line)
{
    struct arena *arena = &script->arena;
    if (take_words(&text, "==")) {
        script->scenes = must(arena_grow(arena, script->scenes, script->scene_count, sizeof(struct scene)));
        script->scenes[script->scene_count++].title = must(arena_strdup(arena, text));
    } else if (*text != '\0') {
        size_t count = script->scene_count;
        struct scene *scene = count > 0 ? &script->scenes[count - 1] : &script->set_up;
        scene->steps = must(arena_grow(arena, scene->steps, scene->step_count, sizeof(struct step)));
        scene->steps[scene->step_count++] = parse_step(arena, text, line);
    }
}

static void read_lines(struct script *script, FILE *file)
{
    struct buffer joined = { 0 };
    int first_line = 1;
    char *line = NULL;
    size_t capacity = 0;
    for (int number = 1; getline(&line, &capacity, file) >= 0; number++) {
        const char *start = line + strspn(line, " \t\r\n");
        if (*start == '\0' || *start == '#')
            continue;
        if (start == line) {
            add_line(script, text_of(&joined), first_line);
            joined.length = 0;
            first_line = number;
        } else if (joined.length > 0 && joined.data[0] != '=') {
            text_add(&joined, " ");
        } else {
            bail_out("%s:%d: this line is indented, but there is no step for it to continue", script->path,
                     number);
        }
        text_add(&joined, start);
        text_trim_end(&joined);
    }
    add_line(script, text_of(&joined), first_line);
    buffer_free(&joined);
    free(line);
}

void script_read(struct script *script, const char *path)
{
    *script = (struct script){ .path = path };
    FILE *file = fopen(path, "re");
    if (file)
        read_lines(script, file);
    if (!file || ferror(file))
        bail_out("cannot read %s: %s", path, strerror(errno));
    fclose(file);
}

void script_free(struct script *script)
{
    arena_free(&script->arena);
}
