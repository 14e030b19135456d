/* What the modules of run.sh's program share. */
#ifndef TESTS_ESQL_RUN_H
#define TESTS_ESQL_RUN_H

#include <stdio.h>

/* One case: it passes if the formatted text is `wanted`. */
void same(const char *title, const char *wanted, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These use the C API, on the thread's connection. The first is for set-up, and exits if it fails. */
void given(const char *sql);
const char *rows_of(const char *query); /* "1,a; 2,NULL", valid until the next call */

long row_count(void);

void test_types(void);
void test_cursors(void);
void test_rowsets(void);
void test_dynamic(void);
void test_descriptors(void);
void test_compounds(void);
void test_places(void);
void test_threads(void);

#endif
