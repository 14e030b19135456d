/* Finding where a statement ends: a state machine that takes one byte at a time, and may look back but never
 * ahead. It passes over quotes and comments, and gives the tokens to body.c, which judges each semicolon.
 *
 * On any statement that the grammar takes, it must agree with lexer.c on what is a quote and what is a
 * comment. It also knows the quotes of other dialects, so that no part of what is refused passes for a
 * statement. A doubled quote needs no state of its own, because it reads as the end of one quoted text and
 * the start of the next. */
#include "grammar/split.h"

#include <limits.h>

#include "base/characters.h"
#include "grammar/body.h"

enum place {
    IN_TEXT,
    AFTER_MINUS, /* which is a token unless another follows */
    AFTER_SLASH, /* which is a token unless a star follows */
    AFTER_SEMICOLON,
    AFTER_ESCAPE_STRING,
    IN_RAW_LINES, /* that are not read as SQL */
    IN_LINE_COMMENT,
    IN_COMMENT,
    AFTER_COMMENT_STAR,
    IN_STRING, /* from here on they are in quotes */
    IN_NAME,
    IN_BACKTICKS,     /* MySQL's `name` */
    IN_ESCAPE_STRING, /* PostgreSQL's E'it\'s' */
    AFTER_BACKSLASH,
    IN_DOLLAR_QUOTE /* PostgreSQL's $tag$text$tag$ */
};

/* The word that ends before this offset, which may be empty. */
static struct slice word_before(const char *text, size_t end)
{
    size_t start = end;
    while (start > 0 && character_is_word_or_not_ascii(text[start - 1]))
        start--;
    return slice_of(text + start, end - start);
}

/* The $tag$ whose last byte is at this offset; empty if there is none. */
static struct slice dollar_tag_at(const char *text, size_t at)
{
    struct slice tag = word_before(text, at);
    bool is_tag = tag.data > text && tag.data[-1] == '$' && !character_is_digit(tag.data[0]);
    return is_tag ? slice_of(tag.data - 1, tag.length + 2) : slice_of(text, 0);
}

static enum place open_dollar_quote(const char *text, struct split *split)
{
    struct slice tag = dollar_tag_at(text, split->end);
    size_t offset = (size_t)(tag.data - text);
    bool is_in_name = offset > 0 && (tag.data[-1] == '$' || character_is_word_or_not_ascii(tag.data[-1]));
    if (tag.length == 0 || is_in_name || split->mode.phase == PHASE_SYSTEM)
        return IN_TEXT;
    split->tag_offset = offset - split->start < UINT_MAX ? (unsigned)(offset - split->start) : UINT_MAX;
    return IN_DOLLAR_QUOTE;
}

static bool closes_dollar_quote(const char *text, const struct split *split)
{
    struct slice tag = dollar_tag_at(text, split->end);
    size_t opener = split->start + split->tag_offset;
    size_t offset = (size_t)(tag.data - text);
    return tag.length > 0 && opener < offset && tag.length <= offset - opener &&
           memcmp(text + opener, tag.data, tag.length) == 0;
}

static enum place take_semicolon(struct split_mode *mode)
{
    if (!body_take_sign(mode, ';'))
        return IN_TEXT;
    return mode->phase == PHASE_COPY_STDIN ? IN_RAW_LINES : AFTER_SEMICOLON;
}

/* Takes a byte that is in no word, quote or comment. `word` is what ends just before it. */
static enum place take_sign(const char *text, struct split *split, struct slice word)
{
    struct split_mode *mode = &split->mode;
    char byte = text[split->end];
    bool in_body = mode->phase == PHASE_BODY;
    if (byte == '-' || byte == '/')
        return byte == '-' ? AFTER_MINUS : AFTER_SLASH;
    if (byte == ';')
        return take_semicolon(mode);
    if (byte == '#' && in_body && (split->end == 0 || character_is_blank(text[split->end - 1])) &&
        !mode->in_simple_statement)
        return IN_LINE_COMMENT;
    (void)body_take_sign(mode, byte);
    switch (byte) {
    case '\'':
        return word.length == 1 && character_upper(word.data[0]) == 'E' && mode->phase != PHASE_SYSTEM
                   ? IN_ESCAPE_STRING
                   : IN_STRING;
    case '"':
        return IN_NAME;
    case '`':
        return in_body ? IN_BACKTICKS : IN_TEXT;
    case '$':
        return open_dollar_quote(text, split);
    default:
        return IN_TEXT;
    }
}

static enum place take_raw_byte(const char *text, const struct split *split)
{
    if (text[split->end] != '\n')
        return IN_RAW_LINES;
    size_t start = split->end;
    while (start > split->start && text[start - 1] != '\n')
        start--;
    bool is_last = body_is_last_line(&split->mode, slice_of(text + start, split->end - start));
    return is_last ? AFTER_SEMICOLON : IN_RAW_LINES;
}

static enum place take_text_byte(const char *text, struct split *split)
{
    char byte = text[split->end];
    bool is_blank = character_is_blank(byte);
    if (!is_blank && !split->mode.started) {
        split->start = split->end;
        split->mode.started = byte != '-' && byte != '/';
    }
    if (character_is_word_or_not_ascii(byte))
        return IN_TEXT;
    bool wants_word = split->mode.phase != PHASE_PLAIN || byte == '\'';
    struct slice word = wants_word ? word_before(text, split->end) : slice_of(text, 0);
    if (word.length > 0)
        body_take_word(&split->mode, word);
    if (split->mode.phase == PHASE_OWN_DELIMITER)
        return IN_RAW_LINES;
    return is_blank ? IN_TEXT : take_sign(text, split, word);
}

/* The minus or slash before this byte has opened no comment. */
static enum place take_operator(const char *text, struct split *split, char sign)
{
    split->mode.started = true;
    (void)body_take_sign(&split->mode, sign);
    return take_text_byte(text, split);
}

static enum place take_quoted_byte(const char *text, const struct split *split, enum place place)
{
    char byte = text[split->end];
    switch (place) {
    case IN_STRING:
        return byte == '\'' ? IN_TEXT : place;
    case IN_NAME:
        return byte == '"' ? IN_TEXT : place;
    case IN_BACKTICKS:
        return byte == '`' ? IN_TEXT : place;
    case IN_ESCAPE_STRING:
        if (byte == '\\')
            return AFTER_BACKSLASH;
        return byte == '\'' ? AFTER_ESCAPE_STRING : place;
    case AFTER_BACKSLASH:
        return IN_ESCAPE_STRING;
    default:
        return byte == '$' && closes_dollar_quote(text, split) ? IN_TEXT : place;
    }
}

/* Takes the byte at split->end. */
static enum place advance(const char *text, struct split *split, enum place place)
{
    char byte = text[split->end];
    switch (place) {
    case IN_TEXT:
        return take_text_byte(text, split);
    case AFTER_MINUS:
        return byte == '-' ? IN_LINE_COMMENT : take_operator(text, split, '-');
    case AFTER_SLASH:
        return byte == '*' ? IN_COMMENT : take_operator(text, split, '/');
    case AFTER_ESCAPE_STRING:
        return byte == '\'' ? IN_ESCAPE_STRING : take_text_byte(text, split);
    case IN_RAW_LINES:
        return take_raw_byte(text, split);
    case IN_LINE_COMMENT:
        return byte == '\n' ? IN_TEXT : IN_LINE_COMMENT;
    case IN_COMMENT:
    case AFTER_COMMENT_STAR:
        if (byte == '*')
            return AFTER_COMMENT_STAR;
        return byte == '/' && place == AFTER_COMMENT_STAR ? IN_TEXT : IN_COMMENT;
    default:
        return take_quoted_byte(text, split, place);
    }
}

static enum split_state state_of(enum place place, bool started)
{
    if (place == AFTER_SEMICOLON)
        return SPLIT_COMPLETE;
    if (place >= IN_STRING)
        return SPLIT_QUOTE;
    if (place == IN_COMMENT || place == AFTER_COMMENT_STAR)
        return SPLIT_COMMENT;
    return started || place == AFTER_MINUS || place == AFTER_SLASH ? SPLIT_STATEMENT : SPLIT_EMPTY;
}

enum split_state split_statement(const char *text, size_t length, struct split *split)
{
    enum place place = split->mode.place;
    for (; split->end < length && place != AFTER_SEMICOLON; split->end++)
        place = advance(text, split, place);
    split->mode.place = place;
    return state_of(place, split->mode.started);
}
