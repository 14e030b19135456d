/* The outcomes of a data file: what each one asks of a reply. */
#include "tests/support/outcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/text.h"

struct capture {
    struct capture *older;
    struct slice name;
    struct slice value;
};

/* One of an outcome's clauses, set against a reply. */
struct claim {
    const char *argument;
    const struct reply *reply;
    struct captures *captures;
};

/* ---- Names ---- */

static const struct capture *find_capture(const struct captures *captures, struct slice name)
{
    const struct capture *capture = captures->newest;
    while (capture && !slice_equal(capture->name, name))
        capture = capture->older;
    return capture;
}

char *captures_expand(struct captures *captures, const char *text)
{
    struct buffer expanded = { 0 };
    while (*text != '\0') {
        const struct capture *capture =
            *text == '@' ? find_capture(captures, slice_of(text + 1, name_length(text + 1))) : NULL;
        struct slice piece = capture ? capture->value : slice_of(text, 1);
        text_add_bytes(&expanded, piece.data, piece.length);
        text += capture ? 1 + capture->name.length : 1;
    }
    char *copy = must(arena_strdup(&captures->arena, text_of(&expanded)));
    buffer_free(&expanded);
    return copy;
}

/* `name` lies in the captures' arena already. */
static bool capture_value(struct captures *captures, struct slice name, struct slice value)
{
    const struct capture *known = find_capture(captures, name);
    if (known)
        return slice_equal(known->value, value);
    struct capture *capture = must(ARENA_NEW(&captures->arena, struct capture));
    value.data = must(arena_strndup(&captures->arena, value.data, value.length));
    *capture = (struct capture){ .older = captures->newest, .name = name, .value = value };
    captures->newest = capture;
    return true;
}

/* ---- Rows ---- */

static const char *reply_text(const struct claim *claim, enum reply_text which)
{
    return text_of(&claim->reply->texts[which]);
}

static char *copy_text(const struct claim *claim, const char *text)
{
    return must(arena_strdup(&claim->captures->arena, text));
}

static bool has_rows(const struct claim *claim)
{
    return claim->reply->head.kind == REPLY_ROWS && claim->reply->head.rows > 0;
}

/* Takes a cell and what ends it off the front of *rows; the blank after a semicolon goes with it. */
static struct slice take_cell(const char **rows, char *end)
{
    struct slice cell = slice_of(*rows, strcspn(*rows, ",;"));
    *rows += cell.length;
    *end = **rows;
    if (*end != '\0')
        *rows += *end == ';' && (*rows)[1] == ' ' ? 2 : 1;
    return cell;
}

static bool cell_matches(struct slice wanted, struct slice got, struct captures *captures)
{
    if (wanted.length > 1 && wanted.data[0] == '@' && name_length(wanted.data + 1) == wanted.length - 1)
        return capture_value(captures, slice_from(wanted, 1), got);
    return slice_equal(wanted, got);
}

static bool is_rows(const struct claim *claim)
{
    const char *wanted = claim->argument;
    const char *got = reply_text(claim, TEXT_ROWS);
    bool same = has_rows(claim);
    for (char wanted_end = ',', got_end; same && wanted_end != '\0';) {
        struct slice wanted_cell = take_cell(&wanted, &wanted_end);
        struct slice got_cell = take_cell(&got, &got_end);
        same = wanted_end == got_end && cell_matches(wanted_cell, got_cell, claim->captures);
    }
    return same;
}

static int compare_rows(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char **sort_rows(const struct claim *claim, const char *text, size_t *count)
{
    char **rows = NULL;
    char *rest = copy_text(claim, text);
    *count = 0;
    do {
        rows = must(arena_grow(&claim->captures->arena, rows, *count, sizeof *rows));
        char *row = take_piece(&rest, ";");
        rows[*count] = *count > 0 && *row == ' ' ? row + 1 : row;
        ++*count;
    } while (rest);
    qsort(rows, *count, sizeof *rows, compare_rows);
    return rows;
}

static bool is_unordered(const struct claim *claim)
{
    size_t wanted_count;
    size_t got_count;
    char **wanted = sort_rows(claim, claim->argument, &wanted_count);
    char **got = sort_rows(claim, reply_text(claim, TEXT_ROWS), &got_count);
    bool same = has_rows(claim) && wanted_count == got_count;
    for (size_t i = 0; same && i < got_count; i++)
        same = strcmp(wanted[i], got[i]) == 0;
    return same;
}

/* ---- Words ---- */

/* Whether `text` holds the parts of "A ... B ... C" in that order. */
static bool holds(const struct claim *claim, const char *text, const char *parts)
{
    for (char *rest = copy_text(claim, parts); rest;) {
        const char *part = take_piece(&rest, " ... ");
        text = strstr(text, part);
        if (!text)
            return false;
        text += strlen(part);
    }
    return true;
}

static bool is_contained(const struct claim *claim)
{
    return has_rows(claim) && holds(claim, reply_text(claim, TEXT_ROWS), claim->argument);
}

static bool is_lacking(const struct claim *claim)
{
    return has_rows(claim) && !is_contained(claim);
}

/* Whether "NUMBER [WORDS]" describes this condition. */
static bool is_condition(const struct claim *claim, int64_t number, const char *message)
{
    const char *words = claim->argument;
    int64_t wanted;
    return take_number(&words, &wanted) && wanted == number && holds(claim, message, words);
}

static bool is_error(const struct claim *claim)
{
    return *claim->argument == '\0' ||
           is_condition(claim, claim->reply->head.error, reply_text(claim, TEXT_MESSAGE));
}

static bool is_warning(const struct claim *claim)
{
    for (char *rest = copy_text(claim, reply_text(claim, TEXT_WARNINGS)); rest;) {
        const char *message = take_piece(&rest, "\n");
        int64_t number;
        if (take_number(&message, &number) && is_condition(claim, number, message))
            return true;
    }
    return false;
}

/* ---- The rest ---- */

static bool is_number(const char *text, int64_t number)
{
    int64_t wanted;
    return take_number(&text, &wanted) && *text == '\0' && wanted == number;
}

static bool is_changed(const struct claim *claim)
{
    return is_number(claim->argument, claim->reply->head.changed);
}

static bool is_count(const struct claim *claim)
{
    return is_number(claim->argument, claim->reply->head.rows);
}

static bool is_none(const struct claim *claim)
{
    return claim->reply->head.rows == 0;
}

static bool is_without_warning(const struct claim *claim)
{
    return claim->reply->texts[TEXT_WARNINGS].length == 0;
}

static bool is_columns(const struct claim *claim)
{
    return strcmp(claim->argument, reply_text(claim, TEXT_COLUMNS)) == 0;
}

static bool is_types(const struct claim *claim)
{
    return strcmp(claim->argument, reply_text(claim, TEXT_TYPES)) == 0;
}

#define KIND(name) (1U << REPLY_##name)
#define SUCCESS (KIND(OK) | KIND(ROWS) | KIND(END))

static const struct clause {
    const char *words;
    unsigned kinds;                     /* of the replies that can match */
    bool (*test)(const struct claim *); /* NULL if the kind is all */
    enum {
        NEVER,
        MAYBE,
        ALWAYS
    } takes; /* an argument; a clause that breaks this is rows */
} clauses[] = {
    { "blocks", KIND(BLOCKS), NULL, NEVER },
    { "changed", SUCCESS, is_changed, ALWAYS },
    { "columns", SUCCESS, is_columns, ALWAYS },
    { "contains", KIND(ROWS), is_contained, ALWAYS },
    { "count", KIND(ROWS), is_count, ALWAYS },
    { "end", KIND(END), NULL, NEVER },
    { "error", KIND(ERROR), is_error, MAYBE },
    { "lacks", KIND(ROWS), is_lacking, ALWAYS },
    { "no warning", SUCCESS, is_without_warning, NEVER },
    { "none", KIND(ROWS), is_none, NEVER },
    { "ok", KIND(OK), NULL, NEVER },
    { "rows", KIND(ROWS), is_rows, MAYBE },
    { "types", SUCCESS, is_types, ALWAYS },
    { "unordered", KIND(ROWS), is_unordered, ALWAYS },
    { "warning", SUCCESS, is_warning, ALWAYS },
};

static bool clause_matches(const char *text, const struct reply *reply, struct captures *captures)
{
    struct claim claim = { .reply = reply, .captures = captures };
    for (const struct clause *clause = clauses; clause < clauses + COUNT_OF(clauses); clause++) {
        claim.argument = text;
        if (take_words(&claim.argument, clause->words) &&
            clause->takes != (*claim.argument == '\0' ? ALWAYS : NEVER))
            return (clause->kinds & 1U << reply->head.kind) != 0 && (!clause->test || clause->test(&claim));
    }
    claim.argument = text;
    return is_rows(&claim);
}

bool outcome_matches(const char *outcome, const struct reply *reply, struct captures *captures)
{
    bool matches = true;
    for (char *rest = captures_expand(captures, outcome); matches && rest;)
        matches = clause_matches(take_piece(&rest, " && "), reply, captures);
    return matches;
}

static void spell_number(struct buffer *out, const char *before, int64_t number, const char *after)
{
    char text[64];
    snprintf(text, sizeof text, "%s%" PRId64 "%s", before, number, after);
    text_add(out, text);
}

static void spell_detail(struct buffer *out, const char *before, const struct buffer *detail)
{
    text_add(out, before);
    text_add(out, text_of(detail));
    text_trim_end(out);
}

void outcome_spell(const struct reply *reply, const char *outcome, struct buffer *out)
{
    static const char *const words[REPLY_FAULT + 1] = {
        [REPLY_OK] = "ok", [REPLY_ROWS] = "none", [REPLY_END] = "end", [REPLY_BLOCKS] = "blocks"
    };
    if (reply->head.kind == REPLY_ERROR)
        spell_number(out, "error ", reply->head.error, " ");
    if (!words[reply->head.kind]) {
        text_add(out, text_of(&reply->texts[TEXT_MESSAGE]));
        return;
    }
    text_add(out, reply->head.rows > 0 ? text_of(&reply->texts[TEXT_ROWS]) : words[reply->head.kind]);
    if (strstr(outcome, "changed "))
        spell_number(out, " && changed ", reply->head.changed, "");
    if (strstr(outcome, "count "))
        spell_number(out, " && count ", reply->head.rows, "");
    if (strstr(outcome, "columns "))
        spell_detail(out, " && columns ", &reply->texts[TEXT_COLUMNS]);
    if (strstr(outcome, "types "))
        spell_detail(out, " && types ", &reply->texts[TEXT_TYPES]);
    if (reply->texts[TEXT_WARNINGS].length > 0)
        spell_detail(out, " && warning ", &reply->texts[TEXT_WARNINGS]);
}
