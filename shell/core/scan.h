/* The tokenizer for the arguments of the shell's commands. A scan always stands at a token or at the end
 * of the text.
 *
 * The scan_need calls report what is wrong before they return false or NULL. Texts are from malloc. */
#ifndef SHELL_CORE_SCAN_H
#define SHELL_CORE_SCAN_H

#include "shell/core/shell.h"

struct scan {
    struct shell *shell;
    const char *next;
};

/* Past blanks and comments. */
const char *scan_skip(const char *text);

bool scan_is_word_byte(char byte);
size_t scan_word_length(const char *text);   /* how many such bytes it starts with */
size_t scan_quoted_length(const char *text); /* with both quotes; 0 if the second is missing */

/* Takes these words or signs, which are apart by one blank, if they all come next in either case. */
bool scan_words(struct scan *scan, const char *words);

bool scan_at_end(const struct scan *scan);

/* Whether the text is, or begins, a statement that sets a password. No history, log or echo may have that. */
bool scan_has_password(const char *text);

/* The length of the identifier that a text starts with, quotes included; 0 if there is none. */
size_t scan_name_length(const char *text);

/* Reports that `wanted` should have come next, with the syntax of the current command. Returns false. */
bool scan_expected(const struct scan *scan, const char *wanted);

bool scan_need_words(struct scan *scan, const char *words);
bool scan_need_end(const struct scan *scan);
bool scan_need_count(struct scan *scan, int64_t *count); /* from 1 */
bool scan_need_switch(struct scan *scan, bool *on);      /* ON or OFF, and then the end */

/* An identifier as SQL stores it: in upper case unless it is in double quotes. */
char *scan_need_name(struct scan *scan);

/* What is in quotes, or else all up to a blank or a semicolon. */
char *scan_need_word(struct scan *scan, const char *wanted);

/* A file name, bare or in quotes. A bare one may start with ~ for the home directory. */
char *scan_need_path(struct scan *scan);

/* ?name, without its sign. */
char *scan_need_param(struct scan *scan);

/* A string, a bare word or number, or NULL, which gives a NULL *value. */
bool scan_need_value(struct scan *scan, char **value);

#endif
