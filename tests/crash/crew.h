/* What the crash tests share: worker processes, memory that outlives them, SQL that must succeed, and TAP. */
#ifndef TESTS_CRASH_CREW_H
#define TESTS_CRASH_CREW_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/diag.h"
#include "mxengine.h"

/* Zeroed memory that children of fork share. */
void *crew_share(size_t size);

/* Runs `work` in a child, which ends when that returns, or when this process does. */
pid_t crew_spawn(void (*work)(int), int argument);
void crew_kill(pid_t pid);

/* The same, and waits for it. Whether it ended with status 0. */
bool crew_succeeds(void (*work)(int), int argument);

/* Makes or empties the directory `to`, and copies into it the files of `from`, unless that is NULL. */
void crew_copy_files(const char *from, const char *to);

/* Says what went wrong and ends the process with status 1. */
_Noreturn void crew_fail(const char *format, ...) PRINTF_LIKE(1);

/* A number from the environment, or `usual`. */
long crew_setting(const char *name, long usual);

/* A number below `limit`, from a seeded sequence. */
unsigned crew_random(uint64_t *state, unsigned limit);

/* For loops that wait for other processes: naps, and fails the test if `since` was too long ago. */
void crew_be_patient(int64_t since, const char *what);

/* Each fails the process unless it succeeds. */
void sql_check(mx_conn *conn, int code, const char *what);
mx_conn *sql_open(const char *directory, const char *options);
void sql_run(mx_conn *conn, const char *format, ...) PRINTF_LIKE(2);
mx_stmt *sql_cursor(mx_conn *conn, const char *sql); /* WITH HOLD, and open */
bool sql_fetch(mx_conn *conn, mx_stmt *cursor);      /* false at the end, or on a stream timeout */
int64_t sql_number(mx_conn *conn, const char *format, ...) PRINTF_LIKE(2);

void tap_case(bool passed, const char *format, ...) PRINTF_LIKE(2);
void tap_skip(const char *title, const char *reason);
int tap_end(void); /* the exit status */

#endif
