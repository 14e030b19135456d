/* What every model test needs: rounds that are drawn from a seed, and checks that name it when they fail.
 *
 * A model test applies random operations both to a part of the engine and to a plain reference, and stops at
 * the first answer in which they differ. */
#ifndef TESTS_UNIT_MODEL_H
#define TESTS_UNIT_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"
#include "tests/unit/unit.h"

/* Plays a round for each seed from MX_TEST_SEED, and MX_TEST_ROUNDS of them if that is set. */
void model_play(void (*round)(void), uint64_t usual_count);

int model_below(int limit);
bool model_chance(int percent);

struct model_operation {
    void (*run)(void);
    int weight;
};

/* Makes so many calls, choosing each operation in proportion to its weight. */
void model_run(const struct model_operation *operations, size_t count, int times);

/* These leave the case if they fail. */
#define MODEL_EQUAL(actual, expected)                                                                        \
    model_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define MODEL_OK(call) model_equal((call), STATUS_OK, #call, __FILE__, __LINE__)
void model_equal(int64_t actual, int64_t expected, const char *text, const char *file, unsigned line);

#endif
