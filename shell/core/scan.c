/* Reads the words, names, numbers and strings that follow a command. Comments, strings and identifiers are
 * as in SQL. */
#include "shell/core/scan.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/base/text.h"
#include "shell/core/command.h"
#include "shell/core/report.h"

enum {
    LONGEST_PARAM_NAME = 128,
    SHOWN_BYTES = 40
};

/* The engine's splitter knows what a comment is. */
const char *scan_skip(const char *text)
{
    text += strspn(text, TEXT_BLANKS);
    if (text[0] != '-' && text[0] != '/')
        return text;
    size_t length = strlen(text);
    mx_split split = { 0 };
    return text + (mx_split_statement(text, length, &split) == MX_SPLIT_EMPTY ? length : split.start);
}

bool scan_is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

bool scan_words(struct scan *scan, const char *words)
{
    const char *text = scan->next;
    while (words[0] != '\0') {
        size_t length = strcspn(words, " ");
        if (length == 0 || strncasecmp(text, words, length) != 0)
            return false;
        if (scan_is_word_byte(words[length - 1]) && scan_is_word_byte(text[length]))
            return false;
        text = scan_skip(text + length);
        words += length + (words[length] == ' ');
    }
    scan->next = text;
    return true;
}

bool scan_at_end(const struct scan *scan)
{
    return scan->next[0] == '\0' || (scan->next[0] == ';' && scan_skip(scan->next + 1)[0] == '\0');
}

size_t scan_quoted_length(const char *text)
{
    for (size_t i = 1; text[i] != '\0'; i++) {
        if (text[i] == text[0] && text[++i] != text[0])
            return i;
    }
    return 0;
}

size_t scan_word_length(const char *text)
{
    size_t length = 0;
    while (scan_is_word_byte(text[length]))
        length++;
    return length;
}

static size_t identifier_length(const char *text)
{
    return isdigit((unsigned char)text[0]) ? 0 : scan_word_length(text);
}

size_t scan_name_length(const char *text)
{
    if (text[0] != '"')
        return identifier_length(text);
    size_t length = scan_quoted_length(text);
    return length > 2 ? length : 0;
}

bool scan_expected(const struct scan *scan, const char *wanted)
{
    const struct command *command = command_find(scan->shell, scan->shell->statement->text);
    const char *syntax = command != NULL ? command->syntax : NULL;
    const char *lead = syntax != NULL ? " Write: " : "";
    size_t length = strcspn(scan->next + (scan->next[0] == ';'), TEXT_BLANKS ";") + (scan->next[0] == ';');
    length = text_character_start(scan->next, length < SHOWN_BYTES ? length : SHOWN_BYTES);
    if (scan_at_end(scan))
        report_error(scan->shell, ERROR_SYNTAX, "Expected %s at the end of the command.%s%s", wanted, lead,
                     syntax != NULL ? syntax : "");
    else
        report_error(scan->shell, ERROR_SYNTAX, "Expected %s, not \"%.*s\".%s%s", wanted, (int)length,
                     scan->next, lead, syntax != NULL ? syntax : "");
    return false;
}

bool scan_need_words(struct scan *scan, const char *words)
{
    return scan_words(scan, words) || scan_expected(scan, words);
}

bool scan_need_end(const struct scan *scan)
{
    return scan_at_end(scan) || scan_expected(scan, "the end of the command");
}

bool scan_need_count(struct scan *scan, int64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoll(scan->next, &end, 10);
    if (errno != 0 || *count < 1 || scan_is_word_byte(*end) || *end == '.')
        return scan_expected(scan, "a whole number from 1");
    scan->next = scan_skip(end);
    return true;
}

bool scan_need_switch(struct scan *scan, bool *on)
{
    *on = scan_words(scan, "ON");
    return (*on || scan_words(scan, "OFF") || scan_expected(scan, "ON or OFF")) && scan_need_end(scan);
}

static bool is_quote(char byte)
{
    return byte == '\'' || byte == '"';
}

static void unquote(char *text, size_t length)
{
    char quote = text[0];
    size_t kept = 0;
    for (size_t i = 1; i + 1 < length; i += text[i] == quote ? 2 : 1)
        text[kept++] = text[i];
    text[kept] = '\0';
}

/* Takes a token of this length, which is 0 if what comes next is not what is wanted. */
static char *take(struct scan *scan, size_t length, const char *wanted)
{
    if (length == 0) {
        scan_expected(scan, wanted);
        return NULL;
    }
    char *text = strndup(scan->next, length);
    if (text == NULL) {
        command_out_of_memory(scan->shell);
        return NULL;
    }
    if (is_quote(text[0]))
        unquote(text, length);
    scan->next = scan_skip(scan->next + length);
    return text;
}

char *scan_need_name(struct scan *scan)
{
    bool regular = scan->next[0] != '"';
    char *name = take(scan, scan_name_length(scan->next), "a name");
    for (char *byte = name; regular && byte != NULL && *byte != '\0'; byte++)
        *byte = (char)toupper((unsigned char)*byte);
    return name;
}

char *scan_need_word(struct scan *scan, const char *wanted)
{
    const char *text = scan->next;
    return take(scan, is_quote(text[0]) ? scan_quoted_length(text) : strcspn(text, TEXT_BLANKS ";"), wanted);
}

char *scan_need_path(struct scan *scan)
{
    const char *text = scan->next;
    size_t length = is_quote(text[0]) ? scan_quoted_length(text) : strcspn(text, TEXT_BLANKS ";(");
    char *path = take(scan, length, "a file name");
    const char *home = getenv("HOME");
    if (path == NULL || home == NULL || text[0] != '~' || (path[1] != '/' && path[1] != '\0'))
        return path;
    char *expanded;
    if (asprintf(&expanded, "%s%s", home, path + 1) < 0) {
        command_out_of_memory(scan->shell);
        expanded = NULL;
    }
    free(path);
    return expanded;
}

char *scan_need_param(struct scan *scan)
{
    size_t length = scan->next[0] == '?' || scan->next[0] == ':' ? identifier_length(scan->next + 1) : 0;
    if (length > 0 && text_characters(scan->next + 1, length) > LONGEST_PARAM_NAME) {
        scan_expected(scan, "a name of at most 128 characters");
        return NULL;
    }
    scan->next += length > 0;
    return take(scan, length, "a parameter such as ?name");
}

bool scan_need_value(struct scan *scan, char **value)
{
    const char *text = scan->next;
    size_t length = is_quote(text[0]) ? scan_quoted_length(text) : strcspn(text, TEXT_BLANKS ";,'\"=?");
    *value = NULL;
    if (length == strlen("NULL") && scan_words(scan, "NULL"))
        return true;
    *value = take(scan, length, "a value");
    return *value != NULL;
}

static bool has_word_before_quote(const char *text, const char *word)
{
    for (const char *at = text; (at = strcasestr(at, word)) != NULL;) {
        at += strlen(word);
        size_t blanks = strspn(at, TEXT_BLANKS);
        if (blanks > 0 && at[blanks] == '\'')
            return true;
    }
    return false;
}

/* A statement that is mistyped, or is in another system's dialect, has one too. */
bool scan_has_password(const char *text)
{
    struct scan scan = { NULL, scan_skip(text) };
    if (has_word_before_quote(text, "PASSWORD") || has_word_before_quote(text, "IDENTIFIED BY"))
        return true;
    return (scan_words(&scan, "CREATE") || scan_words(&scan, "ALTER")) &&
           strcasestr(scan.next, "PASSWORD") != NULL &&
           (scan_words(&scan, "USER") || scan_words(&scan, "ROLE"));
}
