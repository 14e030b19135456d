/* Playing the rounds of a model test. */
#include "tests/unit/model.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/unit/samples.h"

static uint64_t round_seed;
static uint64_t random_state;
static int operations_begun;

void model_play(void (*round)(void), uint64_t usual_count)
{
    uint64_t first = unit_setting("MX_TEST_SEED", 1);
    uint64_t count = unit_setting("MX_TEST_ROUNDS", usual_count);
    for (round_seed = first; round_seed - first < count; round_seed++) {
        random_state = round_seed;
        operations_begun = 0;
        round();
    }
}

int model_below(int limit)
{
    return limit > 1 ? (int)(sample_next(&random_state) % (uint64_t)limit) : 0;
}

bool model_chance(int percent)
{
    return model_below(100) < percent;
}

void model_run(const struct model_operation *operations, size_t count, int times)
{
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += operations[i].weight;
    for (int i = 0; i < times; i++) {
        const struct model_operation *chosen = operations;
        for (int draw = model_below(total); draw >= chosen->weight; chosen++)
            draw -= chosen->weight;
        operations_begun++;
        chosen->run();
    }
}

void model_equal(int64_t actual, int64_t expected, const char *text, const char *file, unsigned line)
{
    if (actual != expected)
        printf("# MX_TEST_SEED=%" PRIu64 " MX_TEST_ROUNDS=1, operation %d: got %" PRId64 ", wanted %" PRId64
               "\n",
               round_seed, operations_begun, actual, expected);
    CU_assertImplementation(actual == expected, line, text, file, "", CU_TRUE);
}
