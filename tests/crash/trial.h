/* Fails the requests of each scene in turn, whatever they are requests for. Every call must give its right
 * answer or the hazard's error; a scene that failed must have had all of its effect or none; the connection
 * must then be able to play it; and closing must leave no block, descriptor or mapping. Nothing may be
 * printed. */
#ifndef TESTS_CRASH_TRIAL_H
#define TESTS_CRASH_TRIAL_H

#include "tests/crash/scenes.h"

struct hazard {
    const char *request; /* what one is called */
    long sample;         /* how many of each scene's are failed; 0 for all */
    long only;           /* if not 0, just this one */
    bool concerns_files;

    /* As heap_fail_at and heap_recover. */
    void (*fail_at)(long number, bool lasts);
    long (*recover)(void);

    /* Whether a failed request may give this error. The message is NULL if the call leaves none. */
    bool (*explains)(int code, const char *message);
};

/* Arguments choose the scenes whose titles hold them. Gives the exit status. */
int trial_walk(const struct hazard *walked, int argc, char **argv);

#endif
