/* The tokens of one EXEC SQL statement, as the engine's lexer cuts them, and a place among them. */
#ifndef MXSQLC_PHRASE_H
#define MXSQLC_PHRASE_H

#include "esql/mxsqlc/unit.h"
#include "grammar/lexer.h"

struct sql_token {
    int kind; /* the lexer's */
    struct slice text;
    struct span span; /* in the source */
    bool follows_gap; /* a blank or a comment */
};

struct phrase {
    struct unit *unit;
    struct sql_token *tokens; /* the last is a TOKEN_FINISH, at the semicolon */
    int count;
    int next;
};

/* Reads from after the words EXEC SQL at `start`. *end is where the C text goes on, even after an error. */
int phrase_read(struct phrase *phrase, struct unit *unit, struct span start, int *end);

/* The last token if there are not so many. */
const struct sql_token *phrase_peek(const struct phrase *phrase, int ahead);
const struct sql_token *phrase_take(struct phrase *phrase);

/* `words` is a run of tokens apart by blanks, in any case, such as "NOT FOUND". */
bool phrase_is_at(const struct phrase *phrase, const char *words);
bool phrase_accept(struct phrase *phrase, const char *words);
int phrase_expect(struct phrase *phrase, const char *words);
int phrase_expect_end(struct phrase *phrase);

/* A syntax error at the next token. */
int phrase_expected(const struct phrase *phrase, const char *what);

/* Takes an identifier, and gives it in a form that is equal for equal names and that SQL reads back. */
int phrase_take_name(struct phrase *phrase, const char *what, const char **name);
int sql_token_name(struct unit *unit, const struct sql_token *token, const char **name);

/* Takes a string literal, and gives its value. */
int phrase_take_string(struct phrase *phrase, const char *what, const char **value);

bool sql_token_is_word(const struct sql_token *token); /* a keyword or a regular identifier */
bool sql_token_is_name(const struct sql_token *token); /* or a delimited one */
bool sql_token_is_host(const struct sql_token *token); /* :name */

#endif
