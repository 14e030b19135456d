/* The benchmark's seeded data: order lines, a quarter as many orders, and a fiftieth as many customers. */
#ifndef TESTS_BENCH_QUERIES_DATA_H
#define TESTS_BENCH_QUERIES_DATA_H

#include "tests/bench/queries/engine.h"

/* Writes a CSV file for each table, in the current directory. */
void data_write(int line_count);

/* Replaces the database with one that has the three tables, and no rows. */
void data_create(const struct engine *engine, const char *database);

/* Gives the peak resident kilobytes of the engine's shell. */
int64_t data_import_lines(const struct engine *engine, const char *database);

/* Imports the other tables, and lets the engine gather its statistics. */
void data_complete(const struct engine *engine, const char *database);

/* An event for each line, with a JSON body. Their causes make them a tree. */
void data_add_events(const struct engine *engine, const char *database);

#endif
