/* The automaton that Lemon generates from sql.lemon, and a way to try tokens on it without changing it. */
#ifndef GRAMMAR_AUTOMATON_H
#define GRAMMAR_AUTOMATON_H

#include "grammar/parser.h"

struct automaton;

/* Calls `driver` with a new automaton, which lives on the C stack, and returns its status. */
typedef int automaton_driver(struct parser *parser, struct automaton *automaton);
int automaton_run(struct parser *parser, automaton_driver *driver);

/* Runs the actions that the token allows, which report in parser->status. After a failure, or a token that
 * does not fit, feed it nothing more. */
void automaton_feed(struct automaton *automaton, struct token token);

enum {
    TRIAL_DEPTH = 40 /* well above the states that the few tokens of a look ahead can add */
};

/* The automaton's stack as it would be after some more tokens: less `popped` states, and plus `states`. */
struct trial {
    const struct automaton *automaton;
    int popped;
    int count;
    uint16_t states[TRIAL_DEPTH];
};

static inline void trial_start(struct trial *trial, const struct automaton *automaton)
{
    trial->automaton = automaton;
    trial->popped = 0;
    trial->count = 0;
}

/* False if the grammar has no place for the token there. The trial is then of no further use. */
bool trial_take(struct trial *trial, int kind);

static inline bool automaton_takes(const struct automaton *automaton, int kind)
{
    struct trial trial;
    trial_start(&trial, automaton);
    return trial_take(&trial, kind);
}

#endif
