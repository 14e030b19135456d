/* An SQL engine as the query benchmark sees it. Each call fails the process unless it succeeds. */
#ifndef TESTS_BENCH_QUERIES_ENGINE_H
#define TESTS_BENCH_QUERIES_ENGINE_H

#include <stdint.h>

/* All that a query returned, in order. */
struct answer {
    int64_t rows;
    uint64_t digest;
};

struct engine {
    const char *name;
    const char *after_load; /* SQL, or NULL */

    void *(*open)(const char *database);
    void (*close)(void *connection);
    void (*exec)(void *connection, const char *sql);
    void *(*prepare)(void *connection, const char *sql);
    void (*free)(void *statement);
    void (*bind)(void *statement, int64_t value);

    /* Adds every row to the answer. `columns` has an `i` for each integer and a `t` for each text. */
    void (*run)(void *connection, void *statement, const char *columns, struct answer *answer);

    /* Each runs the engine's shell, and gives what program_run does. */
    int64_t (*import)(const char *database, const char *file, const char *table);
    int64_t (*shell)(const char *database, const char *sql);
};

const struct engine *engine_ours(void);
const struct engine *engine_sqlite(void); /* NULL if its library or its shell is absent */

static inline void answer_add(struct answer *answer, uint64_t number)
{
    answer->digest = (answer->digest ^ number) * UINT64_C(0x100000001b3) + 1;
}

void answer_add_text(struct answer *answer, const char *text, uint64_t length);

#define PROGRAM_OUTPUT "output"

/* Runs a program with its output in PROGRAM_OUTPUT. Gives its peak resident kilobytes,
 * or -1 if it is absent. */
int64_t program_run(const char *const *arguments);

/* Waits for a child that must succeed, and gives its peak resident kilobytes. */
int64_t program_await(int pid, const char *name);

#endif
