/* In glibc, rand draws on the state of random, which initstate and setstate exchange. */
#include "storage/bdb/rand_state.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"

static struct {
    pthread_mutex_t mutex;
    int users;
    char *hosts; /* while there are users */
    int32_t ours[32];
} state = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static void lock(void)
{
    pthread_mutex_lock(&state.mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&state.mutex);
}

void rand_state_set_aside(void)
{
    lock();
    if (state.users++ == 0)
        state.hosts = initstate((unsigned)clock_utc(), (char *)state.ours, sizeof state.ours);
    unlock();
}

void rand_state_restore(void)
{
    lock();
    if (--state.users == 0)
        (void)setstate(state.hosts);
    unlock();
}

/* The users were other threads, which a child of fork does not have. */
static void restore_in_child(void)
{
    if (state.users > 0)
        (void)setstate(state.hosts);
    state.users = 0;
    unlock();
}

/* Before open.c has its handlers, so that a fork takes this mutex after the registry's. */
__attribute__((constructor(101))) static void watch_for_fork(void)
{
    (void)pthread_atfork(lock, unlock, restore_in_child);
}
