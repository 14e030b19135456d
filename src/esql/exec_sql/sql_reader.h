/* The tokens of one EXEC SQL statement, as the engine's lexer cuts them, and a place among them. */
#ifndef ESQL_EXEC_SQL_SQL_READER_H
#define ESQL_EXEC_SQL_SQL_READER_H

#include "esql/c_source/unit.h"
#include "grammar/lexer.h"

struct sql_token {
    int kind; /* the lexer's */
    struct slice text;
    struct span span; /* in the source */
    bool follows_gap; /* a blank or a comment */
};

struct sql_reader {
    struct unit *unit;
    struct sql_token *tokens; /* the last is a TOKEN_FINISH, at the semicolon */
    int count;
    int next;
};

/* Reads from after the words EXEC SQL at `start`. *end is where the C text goes on, even after an error. */
int reader_read(struct sql_reader *reader, struct unit *unit, struct span start, int *end);

/* Makes the next `count` tokens a statement of their own. */
int reader_take_part(struct sql_reader *reader, int count, struct sql_reader *part);

/* The last token if there are not so many. */
const struct sql_token *reader_peek(const struct sql_reader *reader, int ahead);
const struct sql_token *reader_take(struct sql_reader *reader);

/* `words` is a run of tokens apart by blanks, in any case, such as "NOT FOUND". */
bool reader_is_at(const struct sql_reader *reader, const char *words);
bool reader_accept(struct sql_reader *reader, const char *words);
int reader_expect(struct sql_reader *reader, const char *words);
int reader_expect_end(struct sql_reader *reader);

/* A syntax error at the next token. */
int reader_expected(const struct sql_reader *reader, const char *what);

/* Takes an identifier, and gives it in a form that is equal for equal names and that SQL reads back. */
int reader_take_name(struct sql_reader *reader, const char *what, const char **name);

/* Takes a string literal, and gives its value. */
int reader_take_string(struct sql_reader *reader, const char *what, const char **value);

bool sql_token_is_word(const struct sql_token *token); /* a keyword or a regular identifier */
bool sql_token_is_name(const struct sql_token *token); /* or a delimited one */
bool sql_token_is_host(const struct sql_token *token); /* :name */

#endif
