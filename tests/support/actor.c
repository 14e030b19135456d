/* Starts, questions and ends an actor's process. */
#include "tests/support/actor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/support/serve.h"
#include "tests/support/text.h"

/* A fresh image, so that actors share no more than separate programs do:
 * not even the addresses of mappings. */
static _Noreturn void become_actor(int commands, int control, const char *directory)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(commands, SERVE_COMMANDS) >= 0 &&
        dup2(control, SERVE_CONTROL) >= 0)
        execl("/proc/self/exe", "play", SERVE_OPTION, directory, (char *)NULL);
    perror("play: cannot start an actor");
    _exit(127);
}

void actor_start(struct actor *actor, const char *directory)
{
    int commands[2];
    int control[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, commands) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0)
        bail_out("socketpair: %s", strerror(errno));
    pid_t pid = fork();
    if (pid < 0)
        bail_out("fork: %s", strerror(errno));
    if (pid == 0)
        become_actor(commands[1], control[1], directory);
    close(commands[1]);
    close(control[1]);
    *actor =
        (struct actor){ .name = actor->name, .pid = pid, .commands = commands[0], .control = control[0] };
}

/* A dead actor is found out when its reply is wanted. */
void actor_send(struct actor *actor, const char *command)
{
    send_text(actor->commands, command);
    actor->busy = true;
}

static bool ask(const struct actor *actor, enum control control)
{
    bool waiting = false;
    return send_bytes(actor->control, &control, sizeof control) &&
           receive_bytes(actor->control, &waiting, sizeof waiting) && waiting;
}

void actor_cancel(struct actor *actor)
{
    ask(actor, CONTROL_CANCEL);
}

bool actor_is_done(const struct actor *actor, int64_t duration)
{
    struct pollfd reply = { .fd = actor->commands, .events = POLLIN };
    struct timespec limit = { .tv_sec = duration / SECOND, .tv_nsec = duration % SECOND * 1000 };
    return ppoll(&reply, 1, &limit, NULL) > 0;
}

bool actor_is_still(struct actor *actor)
{
    return !actor->busy || actor_is_done(actor, 0) || ask(actor, CONTROL_IS_WAITING);
}

/* Returns the wait status. */
static int reap(struct actor *actor)
{
    int status = 0;
    close(actor->commands);
    close(actor->control);
    if (waitpid(actor->pid, &status, 0) < 0)
        bail_out("waitpid: %s", strerror(errno));
    *actor = (struct actor){ .name = actor->name };
    return status;
}

static void report_end(struct reply *reply, int status)
{
    char message[128];
    if (WIFSIGNALED(status))
        snprintf(message, sizeof message, "the process died: %s", strsignal(WTERMSIG(status)));
    else
        snprintf(message, sizeof message, "the process ended with status %d", WEXITSTATUS(status));
    reply_fault(reply, message);
}

void actor_receive(struct actor *actor, int64_t patience, struct reply *reply)
{
    if (!actor_is_done(actor, patience))
        reply_fault(reply, ask(actor, CONTROL_IS_WAITING) ? "it blocks, and nothing woke it"
                                                          : "it neither ends nor sleeps in a wait");
    else if (receive_reply(actor->commands, reply))
        actor->busy = false;
    else
        report_end(reply, reap(actor));
}

void actor_finish(struct actor *actor, struct reply *reply)
{
    if (actor->pid == 0 || actor->busy)
        return;
    int status = reap(actor);
    if (status != 0)
        report_end(reply, status);
}

void actor_kill(struct actor *actor)
{
    if (actor->pid == 0)
        return;
    kill(actor->pid, SIGKILL);
    reap(actor);
}
