/* Only the engine judges SQL, so this need not find fault with anything. */
#include "server/session/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const char *words_skip(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\n\v\f\r");
        const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        if (strncmp(text, "--", 2) == 0)
            text += strcspn(text, "\n");
        else if (end != NULL)
            text = end + 2;
        else
            return text;
    }
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

bool words_take(const char **text, const char *words)
{
    const char *at = *text;
    while (words[0] != '\0') {
        size_t length = strcspn(words, " ");
        if (strncasecmp(at, words, length) != 0 ||
            (is_word_byte(words[length - 1]) && is_word_byte(at[length])))
            return false;
        at = words_skip(at + length);
        words += length + (words[length] == ' ');
    }
    *text = at;
    return true;
}

/* `inside` may be NULL. */
static bool take_quoted(const char **text, bool has_escapes, struct bytes *inside)
{
    char quote = **text;
    const char *at = *text + 1;
    for (; *at != '\0' && (at[0] != quote || at[1] == quote); at++) {
        bool is_escape = has_escapes && at[0] == '\\' && at[1] != '\0';
        at += is_escape || at[0] == quote;
        if (inside != NULL)
            put_bytes(inside, is_escape && *at == 't' ? "\t" : at, 1);
    }
    *text = words_skip(at + (*at != '\0'));
    return *at != '\0';
}

bool words_take_name(const char **text, struct bytes *name)
{
    const char *start = *text;
    put_bytes(name, "", 0);
    if (**text == '"')
        return take_quoted(text, false, name) && !name->is_failed;
    for (; is_word_byte(**text); ++*text)
        put_integer(name, 1, tolower((unsigned char)**text));
    *text = words_skip(*text);
    return *text > start && !name->is_failed;
}

static bool starts_escape_string(const char *text)
{
    return toupper((unsigned char)text[0]) == 'E' && text[1] == '\'';
}

bool words_take_string(const char **text, struct bytes *string)
{
    bool has_escapes = starts_escape_string(*text);
    *text += has_escapes;
    put_bytes(string, "", 0);
    return **text == '\'' && take_quoted(text, has_escapes, string) && !string->is_failed;
}

void words_pass(const char **text)
{
    int depth = 0;
    do {
        bool has_escapes = starts_escape_string(*text);
        const char *at = *text += has_escapes;
        if (*at == '\'' || *at == '"') {
            (void)take_quoted(text, has_escapes, NULL);
            continue;
        }
        depth += (*at == '(') - (*at == ')');
        while (is_word_byte(at[0]) && is_word_byte(at[1]))
            at++;
        *text = words_skip(at + (*at != '\0'));
    } while (depth > 0 && **text != '\0');
}

void words_put_quoted(struct bytes *sql, char quote, const char *text, size_t length, bool in_upper_case)
{
    put_bytes(sql, &quote, 1);
    for (size_t i = 0; i < length; i++) {
        put_bytes(sql, &quote, text[i] == quote);
        put_integer(sql, 1, in_upper_case ? toupper((unsigned char)text[i]) : text[i]);
    }
    put_bytes(sql, &quote, 1);
}
