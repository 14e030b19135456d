/* Deciding, from a statement's tokens, whether a semicolon ends it or only a statement in its body. */
#ifndef GRAMMAR_BODY_H
#define GRAMMAR_BODY_H

#include "base/bytes.h"
#include "grammar/split.h"

enum body_phase {
    PHASE_FIRST,        /* before the first word, or the first after EXPLAIN or PREPARE name FROM */
    PHASE_PREPARE,      /* before FROM */
    PHASE_VERB,         /* after CREATE or ALTER, before the kind of object */
    PHASE_BEGIN,        /* after a first BEGIN, which may start a transaction or a block */
    PHASE_LONE_OPENER,  /* a body is open, unless the statement ends here, as a mistyped BEGIN WORK does */
    PHASE_BODY,         /* a definition or a compound statement */
    PHASE_ENDLESS,      /* one that nests too deep to be followed */
    PHASE_PLAIN,        /* the next semicolon ends the statement */
    PHASE_SYSTEM,       /* the same, for a command line of the system's shell */
    PHASE_COPY,         /* PostgreSQL's, before STDIN */
    PHASE_COPY_STDIN,   /* lines of data follow the semicolon */
    PHASE_OWN_DELIMITER /* after MySQL's DELIMITER, until the line that brings the semicolon back */
};

void body_take_word(struct split_mode *mode, struct slice word);

/* Takes any other token, by its first byte. True if it is a semicolon that is in no body. */
bool body_take_sign(struct split_mode *mode, char sign);

/* In the last two phases, in which lines are not read as SQL: whether this one ends the statement. */
bool body_is_last_line(const struct split_mode *mode, struct slice line);

#endif
