/* A forgiving tokenizer for the unfinished statement that Tab is completing. */
#include "shell/completion/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/core/scan.h"

/* Text that is not closed runs to the end and takes in the NUL, so that a cursor there is inside it. */
static size_t quoted_length(const char *text)
{
    size_t length = scan_quoted_length(text);
    return length > 0 ? length : strlen(text) + 1;
}

/* 0 if the text starts with none. */
static size_t comment_length(const char *text)
{
    if (strncmp(text, "--", 2) == 0)
        return strcspn(text, "\n") + 1;
    if (strncmp(text, "/*", 2) != 0)
        return 0;
    const char *end = strstr(text + 2, "*/");
    return end != NULL ? (size_t)(end + 2 - text) : strlen(text) + 1;
}

static struct word read_word(const char *text)
{
    if (text[0] == '\'' || text[0] == '"')
        return (struct word){ text[0] == '"' ? WORD_QUOTED_NAME : WORD_LITERAL, text, quoted_length(text) };
    size_t length = scan_word_length(text);
    if (length == 0)
        return (struct word){ WORD_SYMBOL, text, 1 };
    return (struct word){ isdigit((unsigned char)text[0]) ? WORD_LITERAL : WORD_NAME, text, length };
}

/* False at the end of the cursor's statement. */
static bool take_word(struct words *words, struct word word, const char *cursor)
{
    const char *end = word.text + word.length;
    bool started = word.text < cursor;
    if (word.text[0] == ';') {
        if (started)
            words->count = words->before = 0;
        return started;
    }
    if (started && cursor <= end && (word.kind == WORD_NAME || word.kind == WORD_QUOTED_NAME)) {
        words->typed = (struct word){ word.kind, word.text, (size_t)(cursor - word.text) };
    } else if (started && cursor < end) {
        words->in_literal = true;
    } else if (end[-1] != '\0') {
        words->all[words->count++] = word;
        words->before += started;
    }
    return true;
}

bool words_read(struct words *words, const char *text, size_t cursor)
{
    size_t length = strlen(text);
    *words = (struct words){ .all = calloc(length + 1, sizeof *words->all),
                             .typed = { WORD_NAME, text + cursor, 0 } };
    if (words->all == NULL)
        return false;
    for (size_t at = 0; at < length;) {
        size_t size = isspace((unsigned char)text[at]) ? 1 : comment_length(text + at);
        if (size == 0) {
            struct word word = read_word(text + at);
            if (!take_word(words, word, text + cursor))
                break;
            size = word.length;
        } else if (at < cursor && cursor < at + size) {
            words->in_literal = true;
        }
        at += size;
    }
    return true;
}

const struct word *words_back(const struct words *words, size_t distance)
{
    static const struct word none = { WORD_SYMBOL, "", 0 };
    return distance <= words->before ? &words->all[words->before - distance] : &none;
}

bool word_among(const struct word *word, const char *list)
{
    while (list[0] != '\0') {
        size_t length = strcspn(list, " ");
        if (length == word->length && strncasecmp(word->text, list, length) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

static bool quotes_name(const struct word *word, const char *name)
{
    for (size_t i = 1; i + 1 < word->length; i += word->text[i] == '"' ? 2 : 1) {
        if (word->text[i] != *name++)
            return false;
    }
    return *name == '\0';
}

bool word_names(const struct word *word, const char *name)
{
    if (word->kind == WORD_QUOTED_NAME)
        return quotes_name(word, name);
    if (word->kind != WORD_NAME || strlen(name) != word->length)
        return false;
    for (size_t i = 0; i < word->length; i++) {
        if (toupper((unsigned char)word->text[i]) != (unsigned char)name[i])
            return false;
    }
    return true;
}

bool word_is_reserved(const struct word *word)
{
    bool reserved;
    const char *keyword;
    for (int i = 0; word->kind == WORD_NAME && (keyword = mx_keyword(i, &reserved)) != NULL; i++) {
        if (word_names(word, keyword))
            return reserved;
    }
    return false;
}
