/* The inside of an actor: a process that holds one connection and does as the player says. */
#ifndef TESTS_SUPPORT_SERVE_H
#define TESTS_SUPPORT_SERVE_H

/* `play --serve DIRECTORY` is an actor, and finds its two sockets at these descriptors. */
#define SERVE_OPTION "--serve"

enum {
    SERVE_COMMANDS = 100, /* a command in, a reply out; CONNECT is the first and QUIT the last */
    SERVE_CONTROL = 101   /* a control in, a bool out, even while a command runs */
};

enum control {
    CONTROL_IS_WAITING,
    CONTROL_CANCEL
};

/* Returns the exit status. */
int serve(const char *directory);

#endif
