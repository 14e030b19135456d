/* Keeping a test's threads and processes in step. Each wait fails the test if it hangs. */
#ifndef TESTS_CRASH_CUE_H
#define TESTS_CRASH_CUE_H

#include <pthread.h>

#include "tests/crash/crew.h"

void cue_await(const atomic_int *count, int at_least, const char *what);

/* Until a connection of this process is asleep in a wait. */
void cue_await_sleep(const mx_conn *conn);

/* Until a child has stopped. */
void cue_await_stop(pid_t pid);

/* Until a child has ended; whether it did so with status 0. */
bool cue_await_exit(pid_t pid);

pthread_t cue_start_thread(void *(*work)(void *), void *argument);

/* Whether a call's result is the error `wanted`, with `words` in its message. If not, says what it was. */
bool cue_is_error(const mx_conn *conn, int code, int wanted, const char *words);

#endif
