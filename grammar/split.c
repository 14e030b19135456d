/* Finding where a statement ends: a state machine that takes one byte at a time and never looks ahead.
 *
 * It must agree with lexer.c on what is a quote and what is a comment. A doubled quote needs no state of its
 * own, because it reads as the end of one quoted text and the start of the next. */
#include "grammar/split.h"

#include "grammar/characters.h"

enum place {
    IN_TEXT,
    AFTER_MINUS, /* which is a token unless another follows */
    AFTER_SLASH, /* which is a token unless a star follows */
    IN_STRING,
    IN_NAME,
    IN_LINE_COMMENT,
    IN_COMMENT,
    AFTER_COMMENT_STAR,
    AFTER_SEMICOLON,
};

/* split->mode is a place, plus this once the statement is known to have a token. */
enum {
    STARTED = 0x100
};

static enum place after_text(char byte)
{
    switch (byte) {
    case '-':
        return AFTER_MINUS;
    case '/':
        return AFTER_SLASH;
    case '\'':
        return IN_STRING;
    case '"':
        return IN_NAME;
    case ';':
        return AFTER_SEMICOLON;
    default:
        return IN_TEXT;
    }
}

static enum place advance(enum place place, char byte)
{
    switch (place) {
    case AFTER_MINUS:
        return byte == '-' ? IN_LINE_COMMENT : after_text(byte);
    case AFTER_SLASH:
        return byte == '*' ? IN_COMMENT : after_text(byte);
    case IN_STRING:
        return byte == '\'' ? IN_TEXT : IN_STRING;
    case IN_NAME:
        return byte == '"' ? IN_TEXT : IN_NAME;
    case IN_LINE_COMMENT:
        return byte == '\n' ? IN_TEXT : IN_LINE_COMMENT;
    case IN_COMMENT:
    case AFTER_COMMENT_STAR:
        if (byte == '*')
            return AFTER_COMMENT_STAR;
        return byte == '/' && place == AFTER_COMMENT_STAR ? IN_TEXT : IN_COMMENT;
    default:
        return after_text(byte);
    }
}

static bool may_open_comment(enum place place)
{
    return place == AFTER_MINUS || place == AFTER_SLASH;
}

/* Reads up to the first token. True once there is one. */
static bool find_start(const char *text, size_t length, struct split *split, enum place *place)
{
    for (; split->end < length; split->end++) {
        char byte = text[split->end];
        enum place next = advance(*place, byte);
        if (may_open_comment(*place) && next != IN_LINE_COMMENT && next != IN_COMMENT)
            return true;
        if (*place == IN_TEXT && !character_is_blank(byte)) {
            split->start = split->end;
            if (!may_open_comment(next))
                return true;
        }
        *place = next;
    }
    return false;
}

static enum split_state state_of(enum place place, bool started)
{
    if (place == AFTER_SEMICOLON)
        return SPLIT_COMPLETE;
    if (place == IN_STRING || place == IN_NAME)
        return SPLIT_QUOTE;
    if (place == IN_COMMENT || place == AFTER_COMMENT_STAR)
        return SPLIT_COMMENT;
    return started || may_open_comment(place) ? SPLIT_STATEMENT : SPLIT_EMPTY;
}

enum split_state split_statement(const char *text, size_t length, struct split *split)
{
    enum place place = (enum place)(split->mode & ~(unsigned)STARTED);
    bool started = (split->mode & STARTED) != 0 || find_start(text, length, split, &place);
    size_t end = split->end;
    while (end < length && place != AFTER_SEMICOLON)
        place = advance(place, text[end++]);
    split->end = end;
    split->mode = place | (started ? STARTED : 0U);
    return state_of(place, started);
}
