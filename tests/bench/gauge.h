/* What the kernel says that a process or a directory uses, and which parts of a benchmark to run. */
#ifndef TESTS_BENCH_GAUGE_H
#define TESTS_BENCH_GAUGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

int64_t gauge_cpu_nanoseconds(pid_t pid);
int64_t gauge_sleeps(pid_t pid); /* voluntary context switches */

/* Private memory: the heap and the stack, without the mapped cache that all processes share. */
int64_t gauge_private_kilobytes(pid_t pid);

int64_t gauge_directory_kilobytes(const char *directory); /* of disk space */

/* Whether a program's arguments name the part, or there are none. */
bool gauge_is_wanted(const char *part, int argc, char **argv);

#endif
