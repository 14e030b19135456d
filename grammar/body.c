/* Recognizing the bodies of triggers, routines and compound statements, as SQL/MX, PostgreSQL, SQLite and
 * MySQL write them. The grammar refuses such a statement at its first words, so it cannot say where that
 * ends.
 *
 * BEGIN opens a block, which is closed by an END that stands where a statement could. IF, WHILE and their
 * like matter only outside any block, and only outside a simple statement, where they are functions or names.
 *
 * In doubt a body is taken to go on. That refuses too much of a script, whereas a body that is cut short
 * would have its remaining statements run. */
#include "grammar/body.h"

#include <stdlib.h>

#include "base/status.h"
#include "grammar/keywords.h"
#include "value/scan.h"

/* What a token can mean. It may have several of these. */
enum {
    BEFORE_NAME = 1 << 0, /* a word after it is a name or an operand, however it is spelt */
    IS_NAME = 1 << 1,     /* it comes after such a token */
    PREFIX = 1 << 2,      /* another statement may follow it */
    VERB = 1 << 3,
    MODIFIER = 1 << 4, /* between a verb and the kind of object */
    ROUTINE = 1 << 5,  /* what the verb defines may have a body */
    MODE = 1 << 6,     /* after BEGIN, it means a transaction */
    SIMPLE = 1 << 7,   /* what follows, up to the semicolon, holds no statement */
    CONTROL = 1 << 8,  /* it may open what END and the same word close */
    SYSTEM = 1 << 9,
    ATOMIC = 1 << 10,
    BEGIN = 1 << 11,
    CASE = 1 << 12,
    COPY = 1 << 13,
    DELIMITER = 1 << 14,
    END = 1 << 15,
    FOR = 1 << 16,
    FROM = 1 << 17,
    NOT = 1 << 18,
    PREPARE = 1 << 19,
    REPEAT = 1 << 20,
    STDIN = 1 << 21,
    STATEMENT = 1 << 22 /* it can be one by itself */
};

/* In strcmp order. */
static const struct word {
    const char *text;
    unsigned meaning;
} words[] = {
    { "AGGREGATE", MODIFIER },
    { "ALTER", VERB | MODIFIER },
    { "AND", BEFORE_NAME },
    { "ATOMIC", ATOMIC },
    { "BEGIN", BEGIN },
    { "BY", BEFORE_NAME },
    { "CASE", CONTROL | CASE },
    { "COMMIT", STATEMENT },
    { "CONSTRAINT", MODIFIER },
    { "COPY", COPY },
    { "CREATE", VERB },
    { "DECLARE", BEFORE_NAME },
    { "DEFERRABLE", MODE },
    { "DEFERRED", MODE },
    { "DEFINER", ROUTINE },
    { "DELIMITER", DELIMITER },
    { "DIAGNOSTICS", MODE },
    { "END", END },
    { "EVENT", ROUTINE | BEFORE_NAME },
    { "EXCLUSIVE", MODE },
    { "EXPLAIN", PREFIX },
    { "FOR", FOR },
    { "FROM", FROM | BEFORE_NAME },
    { "FUNCTION", ROUTINE | BEFORE_NAME },
    { "IF", CONTROL },
    { "IMMEDIATE", MODE },
    { "INTO", BEFORE_NAME },
    { "ISOLATION", MODE },
    { "LOOP", CONTROL },
    { "LS", SYSTEM },
    { "NOT", NOT },
    { "NULL", STATEMENT },
    { "OF", BEFORE_NAME },
    { "ON", BEFORE_NAME },
    { "OR", MODIFIER | BEFORE_NAME },
    { "PLAN", PREFIX },
    { "PREPARE", PREPARE | BEFORE_NAME },
    { "PROCEDURE", ROUTINE | BEFORE_NAME },
    { "QUERY", PREFIX },
    { "READ", MODE },
    { "REPEAT", CONTROL | REPEAT },
    { "REPLACE", MODIFIER },
    { "RETURN", STATEMENT | SIMPLE | BEFORE_NAME },
    { "ROLLBACK", STATEMENT },
    { "RULE", ROUTINE | BEFORE_NAME },
    { "SELECT", SIMPLE | BEFORE_NAME },
    { "SET", SIMPLE | BEFORE_NAME },
    { "SH", SYSTEM },
    { "STDIN", STDIN },
    { "TEMP", MODIFIER },
    { "TEMPORARY", MODIFIER },
    { "TRAN", MODE },
    { "TRANSACTION", MODE },
    { "TRIGGER", ROUTINE | BEFORE_NAME },
    { "WHERE", SIMPLE | BEFORE_NAME },
    { "WHILE", CONTROL },
    { "WORK", MODE },
};

/* The token before, as far as it bears on the next. */
enum {
    AFTER_OTHER,
    AFTER_BOUNDARY, /* a statement of the body could start here */
    AFTER_BEFORE_NAME,
    AFTER_END,
    AFTER_BLOCK_END /* unless a word such as IF follows */
};

static int compare_word(const void *word, const void *row)
{
    return keyword_compare(*(const struct slice *)word, ((const struct word *)row)->text);
}

static unsigned meaning_of(struct slice word)
{
    const struct word *found = bsearch(&word, words, COUNT_OF(words), sizeof words[0], compare_word);
    return found != NULL ? found->meaning : 0;
}

/* A count that has wrapped round could end the statement too soon. */
static void check_count(struct split_mode *mode, unsigned count)
{
    if (count == 0)
        mode->phase = PHASE_ENDLESS;
}

/* Counts what a token opens or closes. Gives what the next token comes after, if this settles that. */
static unsigned nest(struct split_mode *mode, unsigned meaning)
{
    bool counts_controls = mode->blocks == 0 && !mode->in_simple_statement;
    if (mode->parentheses > 0 || ((meaning & IS_NAME) != 0 && (meaning & CASE) == 0))
        return AFTER_OTHER;
    if (mode->previous == AFTER_BLOCK_END && (meaning & (CONTROL | FOR)) != 0) {
        mode->blocks++;
    } else if ((meaning & BEGIN) != 0 && (mode->blocks == 0 || !mode->in_simple_statement)) {
        check_count(mode, ++mode->blocks);
        mode->in_simple_statement = false;
        return AFTER_BOUNDARY;
    } else if ((meaning & (NOT | ATOMIC)) != 0 && mode->previous == AFTER_BOUNDARY) {
        return AFTER_BOUNDARY;
    } else if ((meaning & END) != 0 && mode->blocks > 0 && mode->previous == AFTER_BOUNDARY) {
        mode->blocks--;
        return AFTER_BLOCK_END;
    } else if ((meaning & END) != 0 && counts_controls && mode->controls > 0) {
        mode->controls--;
        return AFTER_END;
    } else if ((meaning & CONTROL) != 0 && counts_controls && mode->previous != AFTER_END) {
        check_count(mode, ++mode->controls);
    } else if ((meaning & SIMPLE) != 0) {
        mode->in_simple_statement = true;
    }
    return AFTER_OTHER;
}

static enum body_phase first_phase(unsigned meaning)
{
    static const struct {
        unsigned meaning;
        enum body_phase phase;
    } starts[] = {
        { PREFIX, PHASE_FIRST },  { PREPARE, PHASE_PREPARE },
        { VERB, PHASE_VERB },     { BEGIN, PHASE_BEGIN },
        { REPEAT, PHASE_PLAIN },  { CONTROL, PHASE_LONE_OPENER },
        { SYSTEM, PHASE_SYSTEM }, { DELIMITER, PHASE_OWN_DELIMITER },
        { COPY, PHASE_COPY },
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if ((meaning & starts[i].meaning) != 0)
            return starts[i].phase;
    }
    return PHASE_PLAIN;
}

static enum body_phase next_phase(enum body_phase phase, unsigned meaning)
{
    switch (phase) {
    case PHASE_FIRST:
        return first_phase(meaning);
    case PHASE_PREPARE:
        if ((meaning & IS_NAME) != 0)
            return phase;
        return (meaning & FROM) != 0 ? PHASE_FIRST : PHASE_PLAIN;
    case PHASE_VERB:
        if ((meaning & MODIFIER) != 0)
            return phase;
        return (meaning & ROUTINE) != 0 ? PHASE_BODY : PHASE_PLAIN;
    case PHASE_BEGIN:
        if ((meaning & NOT) != 0)
            return phase;
        if ((meaning & STATEMENT) != 0)
            return PHASE_BODY;
        return (meaning & MODE) != 0 ? PHASE_PLAIN : PHASE_LONE_OPENER;
    case PHASE_LONE_OPENER:
        return PHASE_BODY;
    case PHASE_COPY:
        return (meaning & STDIN) != 0 ? PHASE_COPY_STDIN : phase;
    default:
        return phase;
    }
}

static void take(struct split_mode *mode, unsigned meaning)
{
    if (mode->previous == AFTER_BEFORE_NAME && mode->phase != PHASE_FIRST)
        meaning |= IS_NAME;
    mode->phase = next_phase(mode->phase, meaning);
    bool nests = mode->phase >= PHASE_BEGIN && mode->phase <= PHASE_BODY;
    mode->previous = nests ? nest(mode, meaning) : AFTER_OTHER;
    if ((meaning & (BEFORE_NAME | IS_NAME)) == BEFORE_NAME)
        mode->previous = AFTER_BEFORE_NAME;
}

void body_take_word(struct split_mode *mode, struct slice word)
{
    if (mode->phase == PHASE_PLAIN)
        return;
    /* In EXPLAIN delimiter, that names a prepared statement. */
    take(mode, meaning_of(word) & (mode->has_word ? ~(unsigned)DELIMITER : ~0U));
    mode->has_word = true;
}

static bool take_semicolon(struct split_mode *mode)
{
    if (mode->phase != PHASE_BODY)
        return mode->phase != PHASE_ENDLESS;
    if (mode->blocks > 0)
        mode->parentheses = 0;
    mode->in_simple_statement = false;
    mode->previous = AFTER_BOUNDARY;
    return mode->blocks == 0 && mode->controls == 0 && mode->parentheses == 0;
}

bool body_take_sign(struct split_mode *mode, char sign)
{
    if (sign == ';')
        return take_semicolon(mode);
    if (mode->phase == PHASE_PLAIN)
        return false;
    take(mode, sign == ',' ? MODE : 0);
    if (mode->phase != PHASE_BODY && mode->phase != PHASE_LONE_OPENER)
        return false;
    if (sign == '(')
        check_count(mode, ++mode->parentheses);
    else if (sign == ')' && mode->parentheses > 0)
        mode->parentheses--;
    else if (sign != '\0' && strchr(".,@=<>+-/|", sign) != NULL)
        mode->previous = AFTER_BEFORE_NAME;
    return false;
}

bool body_is_last_line(const struct split_mode *mode, struct slice line)
{
    line = scan_trim(line);
    if (mode->phase == PHASE_COPY_STDIN)
        return slice_equal(line, slice_of("\\.", 2));
    return line.length > 0 && line.data[line.length - 1] == ';' &&
           meaning_of(scan_trim(slice_of(line.data, line.length - 1))) == DELIMITER;
}
