/* The tokens of a statement's start, for its command tag and for the statements that the server runs itself.
 * The text always stands at a token or at its end. */
#ifndef SERVER_SESSION_WORDS_H
#define SERVER_SESSION_WORDS_H

#include "net/bytes.h"

/* Past blanks and comments. */
const char *words_skip(const char *text);

/* Takes these words or signs, which are apart by one blank, if they all come next in either case. */
bool words_take(const char **text, const char *words);

/* Appends a name as PostgreSQL reads it: in lower case, unless it is quoted. */
bool words_take_name(const char **text, struct bytes *name);

/* Appends what a string holds. */
bool words_take_string(const char **text, struct bytes *string);

/* Passes over one token, or over parentheses with all that is in them. */
void words_pass(const char **text);

/* Appends a name or a string in quotes, and doubles those within it. */
void words_put_quoted(struct bytes *sql, char quote, const char *text, size_t length, bool in_upper_case);

static inline bool words_at_end(const char *text)
{
    return text[0] == '\0' || (text[0] == ';' && words_skip(text + 1)[0] == '\0');
}

#endif
