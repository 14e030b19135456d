/* Finds a subject among the pieces that manual.awk has cut from the manual. */
#include "shell/command/manual.h"

#include <string.h>
#include <sys/param.h>

#include "shell/base/macros.h"
#include "shell/core/scan.h"

enum kind {
    SYNTAX, /* of a statement, or of a part that is named before a colon */
    EXAMPLE,
    FUNCTION
};

static const struct entry {
    enum kind kind;
    const char *text;
} entries[] = {
#include "shell/command/manual.inc"
};

enum {
    MOST_EXAMPLES = 2
};

/* Just past the word, where it first stands whole in the text; or NULL. */
static const char *find_word(const char *text, const char *end, const char *word, size_t length)
{
    for (; text < end; text += MAX(scan_word_length(text), 1U)) {
        if (scan_word_length(text) == length && memcmp(text, word, length) == 0)
            return text + length;
    }
    return NULL;
}

/* Whether the first line begins with the subject's first word, or with a choice of it, and has the rest. */
static bool is_about(const char *text, const char *subject, size_t length)
{
    const char *line_end = strchr(text, '\n');
    const char *end = text[0] == '{' ? strchr(text, '}') : text + scan_word_length(text);
    for (const char *word = subject; text != NULL && word < subject + length;
         word += scan_word_length(word) + 1) {
        text = find_word(text, end, word, scan_word_length(word));
        end = line_end;
    }
    return text != NULL;
}

static size_t block_start(size_t index)
{
    while (index > 0 && entries[index - 1].kind == SYNTAX)
        index--;
    return index;
}

/* Prints a rule, and then those of its block that it names. */
static void print_syntax(struct output *out, size_t index, bool *printed)
{
    const char *text = entries[index].text;
    printed[index] = true;
    output_text(out, text);
    for (size_t i = block_start(index); entries[i].kind == SYNTAX; i++) {
        const char *part = entries[i].text;
        size_t length = scan_word_length(part);
        if (!printed[i] && part[length] == ':' && find_word(text, text + strlen(text), part, length) != NULL)
            print_syntax(out, i, printed);
    }
}

static bool print_rules(struct output *out, const char *subject, size_t length)
{
    bool printed[COUNT_OF(entries)] = { 0 };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (entries[i].kind != SYNTAX || !is_about(entries[i].text, subject, length))
            continue;
        output_text(out, found ? "" : "\n");
        print_syntax(out, i, printed);
        found = true;
    }
    return found;
}

static bool print_examples(struct output *out, const char *subject, size_t length)
{
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(entries) && count < MOST_EXAMPLES; i++) {
        const char *text = entries[i].text;
        if (entries[i].kind == EXAMPLE && is_about(text, subject, length) &&
            (count == 0 || strstr(text, "-- error") == NULL))
            output_printf(out, "%s%s", count++ == 0 ? "\nFor example:\n" : "", text);
    }
    return count > 0;
}

/* DROP VIEW, say, has no rule but that of DROP. */
static bool print_statement(struct output *out, const char *subject)
{
    size_t length = strlen(subject);
    size_t first = scan_word_length(subject);
    bool is_query = strcmp(subject, "SELECT") == 0 || strcmp(subject, "WITH") == 0 ||
                    strcmp(subject, "VALUES") == 0 || strcmp(subject, "TABLE") == 0;
    if (is_query ? !print_rules(out, "query", strlen("query"))
                 : !print_rules(out, subject, length) && !print_rules(out, subject, first))
        return false;
    if (!print_examples(out, subject, length))
        (void)print_examples(out, subject, first);
    output_text(out, "See also: man mxsql\n");
    return true;
}

bool manual_print(struct output *out, const char *subject)
{
    bool found = scan_word_length(subject) > 0 && print_statement(out, subject);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *text = entries[i].text;
        if (entries[i].kind == FUNCTION &&
            find_word(text, strchr(text, '\n'), subject, scan_word_length(subject)) != NULL) {
            output_printf(out, "\n%s", text);
            found = true;
        }
    }
    return found;
}
