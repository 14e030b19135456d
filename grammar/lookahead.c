/* Deciding between the two token kinds of a word. Each is tried on the parser's tables, with the tokens
 * that follow. The one with which more tokens parse wins, and the first kind wins a tie. */
#include "grammar/lookahead.h"

/* Both count the word itself. */
enum {
    LOOK_AHEAD = 3,     /* to tell INTERVAL - '1' DAY from interval - 1 */
    LONG_LOOK_AHEAD = 6 /* to tell INSERT INTO STREAM(t) (a) from INSERT INTO stream (a) (SELECT */
};

/* How many of `wanted` tokens the grammar takes, if the first is of this kind and the rest come from `lexer`
 * in their best readings. */
static int reach(struct trial trial, struct lexer lexer, int kind, int wanted)
{
    if (!trial_take(&trial, kind))
        return 0;
    if (kind == TOKEN_FINISH || wanted == 1)
        return wanted;
    struct token next = lexer_next(&lexer, kind);
    int first = reach(trial, lexer, next.kind, wanted - 1);
    int second = next.other_kind == 0 ? 0 : reach(trial, lexer, next.other_kind, wanted - 1);
    return 1 + (first > second ? first : second);
}

static int reach_from_here(const struct automaton *automaton, const struct lexer *lexer, int kind, int wanted)
{
    return reach((struct trial){ .automaton = automaton }, *lexer, kind, wanted);
}

bool lookahead_choose(const struct automaton *automaton, const struct lexer *lexer, struct token *token)
{
    bool first_fits = automaton_takes(automaton, token->kind);
    if (token->other_kind == 0 || !automaton_takes(automaton, token->other_kind))
        return first_fits;
    int wanted =
        token->kind == TOKEN_STREAM || token->kind == TOKEN_PG_CATALOG ? LONG_LOOK_AHEAD : LOOK_AHEAD;
    if (!first_fits || reach_from_here(automaton, lexer, token->other_kind, wanted) >
                           reach_from_here(automaton, lexer, token->kind, wanted))
        token->kind = token->other_kind;
    return true;
}

bool lookahead_accepts(const struct automaton *automaton, const struct lexer *lexer, int kind)
{
    return reach_from_here(automaton, lexer, kind, LOOK_AHEAD) == LOOK_AHEAD;
}
