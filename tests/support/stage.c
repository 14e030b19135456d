/* Plays the steps of a case, one at a time.
 *
 * A step starts only when every actor is still: idle, done, or asleep with no wake-up pending. So what one
 * step sets off in others has run its course before the next, and a case does not depend on the scheduler. */
#include "tests/support/stage.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "tests/support/actor.h"
#include "tests/support/outcome.h"
#include "tests/support/text.h"

enum {
    ACTOR_LIMIT = 40,
    POLL_MICROSECONDS = 500
};

struct stage {
    const struct script *script;
    int64_t patience;
    struct buffer *report;
    char *directory;
    struct actor actors[ACTOR_LIMIT];
    int actor_count;
    struct captures captures;
};

static struct actor *find_actor(struct stage *stage, const char *name)
{
    for (int i = 0; i < stage->actor_count; i++) {
        if (strcmp(stage->actors[i].name, name) == 0)
            return &stage->actors[i];
    }
    if (stage->actor_count == ACTOR_LIMIT)
        bail_out("%s: a case has more than %d connections", stage->script->path, ACTOR_LIMIT);
    stage->actors[stage->actor_count].name = name;
    return &stage->actors[stage->actor_count++];
}

/* Waits until all are still. That takes two quiet rounds: in one, an actor late in the round may wake an
 * earlier one and then fall still itself. */
static bool settle(struct stage *stage, struct reply *reply)
{
    int64_t deadline = clock_deadline(stage->patience);
    for (int quiet = 0; quiet < 2 * stage->actor_count;) {
        struct actor *actor = &stage->actors[quiet % stage->actor_count];
        if (actor_is_still(actor)) {
            quiet++;
        } else if (clock_steady() < deadline) {
            actor_is_done(actor, POLL_MICROSECONDS);
            quiet = 0;
        } else {
            reply_fault(reply, actor->name);
            text_add(&reply->texts[TEXT_MESSAGE], " neither ends its call nor sleeps in a wait");
            return false;
        }
    }
    return true;
}

static void pause_for(const char *seconds, struct reply *reply)
{
    char *end;
    double duration = strtod(seconds, &end);
    if (end == seconds || *end != '\0' || !(duration >= 0 && duration <= 60)) {
        reply_fault(reply, "sleep takes a number of seconds, up to 60");
        return;
    }
    int64_t micros = (int64_t)(duration * (double)SECOND);
    nanosleep(&(struct timespec){ .tv_sec = micros / SECOND, .tv_nsec = micros % SECOND * 1000 }, NULL);
}

/* Gives the actor a process and, unless `command` is going to open one, a connection. */
static bool enter(struct stage *stage, struct actor *actor, const char *command, struct reply *reply)
{
    actor_start(actor, stage->directory);
    if (take_words(&command, "CONNECT"))
        return true;
    actor_send(actor, "CONNECT");
    actor_receive(actor, stage->patience, reply);
    if (reply->head.kind == REPLY_OK)
        return true;
    reply->head.kind = REPLY_FAULT;
    text_add(&reply->texts[TEXT_MESSAGE], " (while connecting)");
    return false;
}

static void quit(struct stage *stage, struct actor *actor, struct reply *reply)
{
    actor_send(actor, "QUIT");
    actor_receive(actor, stage->patience, reply);
    actor_finish(actor, reply);
}

static void await_reply(struct stage *stage, struct actor *actor, const struct step *step,
                        struct reply *reply)
{
    bool should_block = strcmp(step->outcome, "blocks") == 0;
    if (should_block && !settle(stage, reply))
        return;
    if (should_block && !actor_is_done(actor, 0))
        reply->head.kind = REPLY_BLOCKS;
    else
        actor_receive(actor, stage->patience, reply);
}

static void perform(struct stage *stage, const struct step *step, struct reply *reply)
{
    const char *command = captures_expand(&stage->captures, step->command);
    if (take_words(&command, "sleep")) {
        pause_for(command, reply);
        return;
    }
    struct actor *actor = find_actor(stage, step->connection);
    if (!settle(stage, reply) || (actor->pid == 0 && !enter(stage, actor, command, reply)))
        return;
    bool goes_on = strcmp(command, "...") == 0;
    if (strcmp(command, "KILL") == 0) {
        actor_kill(actor);
    } else if (strcmp(command, "CANCEL") == 0) {
        actor_cancel(actor);
    } else if (goes_on != actor->busy) {
        reply_fault(reply, goes_on ? "the connection has no blocked call"
                                   : "the connection is in a blocked call; see it end with ... first");
    } else if (strcmp(command, "QUIT") == 0) {
        quit(stage, actor, reply);
    } else {
        if (!goes_on)
            actor_send(actor, command);
        await_reply(stage, actor, step, reply);
    }
}

static void report_failure(struct stage *stage, const struct step *step, const struct reply *reply)
{
    text_add(stage->report, must(arena_printf(&stage->captures.arena, "%s:%d: %s\n  wanted: %s\n  got:    ",
                                              stage->script->path, step->line, step->text,
                                              captures_expand(&stage->captures, step->outcome))));
    outcome_spell(reply, step->outcome, stage->report);
}

static bool play_steps(struct stage *stage, const struct scene *scene)
{
    bool passed = true;
    for (size_t i = 0; passed && i < scene->step_count; i++) {
        struct reply reply = { 0 };
        perform(stage, &scene->steps[i], &reply);
        passed = outcome_matches(scene->steps[i].outcome, &reply, &stage->captures);
        if (!passed)
            report_failure(stage, &scene->steps[i], &reply);
        reply_free(&reply);
    }
    return passed;
}

/* Every connection has to be able to stop what it is doing and close cleanly. */
static bool dismiss(struct stage *stage, struct actor *actor)
{
    struct reply reply = { 0 };
    if (actor->busy) {
        actor_cancel(actor);
        actor_receive(actor, stage->patience, &reply);
    }
    if (actor->pid != 0 && reply.head.kind != REPLY_FAULT)
        quit(stage, actor, &reply);
    bool clean = reply.head.kind != REPLY_FAULT;
    if (!clean)
        text_add(stage->report,
                 must(arena_printf(&stage->captures.arena, "closing %s after the last step: %s", actor->name,
                                   text_of(&reply.texts[TEXT_MESSAGE]))));
    reply_free(&reply);
    return clean;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

bool stage_play(const struct script *script, const struct scene *scene, int64_t patience,
                struct buffer *report)
{
    if (scene->step_count == 0) {
        text_add(report, "the case has no steps");
        return false;
    }
    struct stage stage = { .script = script, .patience = patience, .report = report };
    const char *parent = getenv("TMPDIR");
    stage.directory = must(arena_printf(&stage.captures.arena, "%s/mxplay.XXXXXX", parent ? parent : "/tmp"));
    if (!mkdtemp(stage.directory))
        bail_out("cannot make %s: %s", stage.directory, strerror(errno));

    bool passed = play_steps(&stage, &script->set_up) && play_steps(&stage, scene);
    for (int i = 0; i < stage.actor_count; i++) {
        passed = passed && dismiss(&stage, &stage.actors[i]);
        actor_kill(&stage.actors[i]);
    }

    if (nftw(stage.directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0)
        bail_out("cannot remove %s: %s", stage.directory, strerror(errno));
    arena_free(&stage.captures.arena);
    return passed;
}
