/* The first lines of the file are read with each delimiter in turn. The header is the line, and the delimiter
 * the one, that names most columns. With no header, it is the delimiter that gives rows the table's width. */
#include "shell/import/header.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "shell/base/text.h"

enum {
    MOST_TITLES = 20
};

struct candidate {
    int score;
    char delimiter;
    unsigned long line;
    unsigned long titles;
    bool has_unknown;
    bool tied; /* with another, and nothing tells which is meant */
};

static bool is_named(const struct input *input, const char *pattern)
{
    return fnmatch(pattern, input->request->path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool is_json(const struct input *input)
{
    struct span start = input->unread;
    while (span_take(&start, "\uFEFF") || span_take(&start, " ") || span_take(&start, "\r") ||
           span_take(&start, "\n"))
        continue;
    return input->request->format == IMPORT_ANY_FORMAT && input->request->delimiter == '\0' &&
           !is_named(input, "*.[ct]sv") &&
           (is_named(input, "*.@(jsonl|ndjson|json)") || span_take(&start, "{") || span_take(&start, "[{") ||
            span_take(&start, "[\n"));
}

/* Whether a whole field is \N. */
static bool shows_null(struct span text)
{
    for (const char *at = text.text; at + 2 < text.text + text.length; at++) {
        if (memcmp(at, "\\N", 2) == 0 && (at == text.text || at[-1] == '\t' || at[-1] == '\n') &&
            (at[2] == '\t' || at[2] == '\n' || at[2] == '\r'))
            return true;
    }
    return false;
}

/* `named` has room to mark each column, which counts once. */
static void score_header(const struct records *trial, const struct table *table, bool *named,
                         struct candidate next, struct candidate *best)
{
    memset(named, 0, (size_t)table->count);
    for (size_t i = 0; i < trial->filled; i++) {
        int column = table_find(table, trial->fields[i].value);
        next.has_unknown |= column < 0 && !field_is_blank(&trial->fields[i]);
        if (column >= 0 && !named[column]) {
            named[column] = true;
            next.score++;
        }
    }
    bool rivals = next.score > 0 && next.score == best->score && next.line != best->line && best->has_unknown;
    if (rivals && trial->input.request->skip_unknown)
        best->tied = true;
    else if (next.score > best->score || (rivals && !next.has_unknown))
        *best = next;
}

static void try_delimiter(const struct input *input, const struct table *table, char delimiter, bool *named,
                          struct candidate *best)
{
    const struct import_request *request = input->request;
    struct fault fault = { 0 };
    struct records trial = {
        .input = input_preview(input, &fault),
        .dialect = { request->format == IMPORT_TSV ? IMPORT_TSV : IMPORT_CSV, delimiter, .padded = true },
    };
    if (trial.input.unread.length == 0)
        trial.input.unread = input->unread; /* the start of a very long line */
    size_t width = (size_t)table->count;
    struct candidate next = { .delimiter = delimiter };
    unsigned long most = request->header_line > 0 ? 0 : MOST_TITLES;
    for (; trial.input.unread.length > 0 && next.titles <= most; fault.number = 0) {
        bool parsed = records_next(&trial);
        next.line = trial.line;
        if (request->no_header)
            next.score += parsed && trial.filled > 0 && trial.filled <= width && trial.count >= width &&
                          trial.count > 1;
        else
            score_header(&trial, table, named, next, best);
        next.titles += !parsed || trial.filled > 0;
    }
    records_free(&trial);
    if (next.score == 0 || (width == 1 && (unsigned long)next.score < next.titles))
        return;
    best->tied |= next.score == best->score;
    if (next.score > best->score)
        *best = (struct candidate){ .score = next.score, .delimiter = delimiter, .line = 1 };
}

/* It sees the same lines however a pipe delivers them, unless rows must not wait for later ones. */
static bool search(struct input *input, const struct table *table, bool *named, struct candidate *best)
{
    const struct import_request *request = input->request;
    const char given[] = { request->delimiter, '\0' };
    const char *delimiters = is_named(input, "*.tsv") ? "\t,;|" : ",\t;|";
    if (request->delimiter != '\0' || request->format == IMPORT_TSV)
        delimiters = request->delimiter != '\0' ? given : "\t";
    do {
        size_t lines = text_count_lines(input->unread.text, input->unread.length);
        bool is_whole = input->at_end || input->unread.length >= INPUT_BLOCK_SIZE;
        if (!is_whole && !(request->continuous && lines > 0))
            continue;
        *best = (struct candidate){ .delimiter = delimiters[0] };
        for (const char *delimiter = delimiters; *delimiter != '\0'; delimiter++)
            try_delimiter(input, table, *delimiter, named, best);
        if (is_whole || best->score > 0 || request->no_header || lines > MOST_TITLES || is_json(input))
            return true;
    } while (input_read(input));
    return false;
}

static void choose_dialect(const struct input *input, char delimiter, struct dialect *dialect)
{
    struct input preview = input_preview(input, input->fault);
    struct span line = { "", 0 };
    (void)input_line(&preview, &line);
    bool is_header = !input->request->no_header;
    if (input->line_number == 0 && is_json(input))
        dialect->format = IMPORT_JSONL;
    if (dialect->format == IMPORT_ANY_FORMAT && delimiter == '\t' && shows_null(input->unread))
        dialect->format = IMPORT_TSV;
    dialect->delimiter = delimiter;
    dialect->padded = is_header && dialect->format != IMPORT_TSV &&
                      memmem(line.text, line.length, (const char[]){ delimiter, ' ' }, 2) != NULL;
    dialect->marked = input->marked;
    dialect->has_cr = span_has_any(line, "\r");
    dialect->quoted = is_header && span_take(&line, "\"");
}

bool header_find(struct records *records, const struct table *table, unsigned long *titles)
{
    struct input *input = &records->input;
    const struct import_request *request = input->request;
    records->dialect.format = request->format;
    if (request->format == IMPORT_JSONL || request->format == IMPORT_LINES)
        return true;
    struct candidate best = { 0 };
    bool *named = malloc((size_t)table->count);
    if (named == NULL)
        return fault_no_memory(input->fault);
    bool found = input_skip_to(input, request->header_line) && search(input, table, named, &best) &&
                 input_skip_to(input, best.line);
    free(named);
    records->line = found ? best.line : input->line_number;
    if (!found)
        return false;
    if (best.tied && request->no_header)
        return fault_advise(input->fault, ERROR_FIELD_COUNT, "Name the right one with --delimiter.",
                            "More than one delimiter gives rows of %d fields.", table->count);
    if (best.tied)
        return fault_advise(input->fault, ERROR_NO_COLUMN, "Give the header's line with --header-line.",
                            "This line and another name as many columns.");
    choose_dialect(input, best.delimiter, &records->dialect);
    *titles = best.titles;
    return true;
}
