/* An actor as the player sees it: a process with one connection, and at most one command under way. */
#ifndef TESTS_SUPPORT_ACTOR_H
#define TESTS_SUPPORT_ACTOR_H

#include <sys/types.h>

#include "tests/support/reply.h"

struct actor {
    const char *name;
    pid_t pid; /* 0 when there is no process */
    int commands;
    int control;
    bool busy; /* a command's reply has not been taken */
};

void actor_start(struct actor *actor, const char *directory);
void actor_send(struct actor *actor, const char *command);
void actor_cancel(struct actor *actor);

/* True if nothing will happen in it until another acts or time passes: it is idle, done, dead or asleep. */
bool actor_is_still(struct actor *actor);

/* Waits up to `duration` for the command to end, and says whether it has. */
bool actor_is_done(const struct actor *actor, int64_t duration);

/* Takes the command's reply, which is a fault if there is none within `patience`. */
void actor_receive(struct actor *actor, int64_t patience, struct reply *reply);

/* After QUIT: waits for the process, and makes the reply a fault unless it ended well.
 * Sanitizers speak here. */
void actor_finish(struct actor *actor, struct reply *reply);

void actor_kill(struct actor *actor);

#endif
