/* Finding a file's format, delimiter and header. What the user has said is never overruled.
 *
 * The first lines are read with each delimiter in turn. The header is the line, and the delimiter the one,
 * that names most columns. With no header, it is the delimiter that gives rows the table's width. */
#include "shell/import/load.h"

#include <fnmatch.h>

#include "shell/base/text.h"

enum {
    MOST_TITLES = 20
};

struct candidate {
    size_t score;
    struct dialect dialect;
    unsigned long line;
    unsigned long titles; /* the lines above it that are not blank */
    bool has_unknown;
    bool tied; /* with another, and nothing tells which is meant */
};

static bool is_named(const struct input *input, const char *pattern)
{
    return fnmatch(pattern, input->request->path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool is_json(const struct input *input)
{
    const char *start = input->unread.text + strspn(input->unread.text, TEXT_BLANKS);
    return input->request->format == IMPORT_ANY_FORMAT && input->request->delimiter == '\0' &&
           !is_named(input, "*.[ct]sv") &&
           (is_named(input, "*.@(jsonl|ndjson|json)") || skip(&start, "{") || skip(&start, "[{") ||
            skip(&start, "[\n"));
}

static void consider_header(const struct load *load, const struct records *trial, struct candidate next,
                            struct candidate *best)
{
    struct match match = table_match(&load->table, trial);
    next.score = match.named;
    next.line = trial->line;
    next.has_unknown = match.unknown != NULL;
    next.dialect.quoted = match.quoted;
    bool rivals = next.score > 0 && next.score == best->score && next.line != best->line && best->has_unknown;
    if (rivals && load->request->skip_unknown)
        best->tied = true;
    else if (next.score > best->score || (rivals && !next.has_unknown))
        *best = next;
}

static void try_delimiter(struct load *load, char delimiter, struct candidate *best)
{
    const struct import_request *request = load->request;
    struct records trial = {
        .input = input_preview(&load->records.input),
        .dialect = { request->format == IMPORT_TSV ? IMPORT_TSV : IMPORT_CSV, delimiter, .padded = true },
    };
    size_t width = load->table.count;
    struct candidate next = { .dialect = { request->format, delimiter } };
    while (trial.input.unread.length > 0 && next.titles <= (request->header_line > 0 ? 0 : MOST_TITLES)) {
        bool parsed = records_next(&trial);
        if (request->no_header)
            next.score +=
                trial.filled > 0 && trial.filled <= width && trial.count >= width && trial.count > 1;
        else
            consider_header(load, &trial, next, best);
        next.titles += !parsed || trial.filled > 0;
    }
    records_free(&trial);
    if (next.score == 0 || (width == 1 && next.score < next.titles))
        return;
    best->tied |= next.score == best->score;
    if (next.score > best->score)
        *best = (struct candidate){ .score = next.score, .dialect = next.dialect };
}

/* It sees the same lines however a pipe delivers them, unless rows must not wait for later ones. */
static bool search(struct load *load, struct candidate *best)
{
    const struct import_request *request = load->request;
    struct input *input = &load->records.input;
    const char given[] = { request->delimiter, '\0' };
    const char *delimiters = is_named(input, "*.tsv") ? "\t,;|" : ",\t;|";
    if (request->delimiter != '\0' || request->format == IMPORT_TSV)
        delimiters = request->delimiter != '\0' ? given : "\t";
    do {
        *best =
            (struct candidate){ .dialect = { is_json(input) ? IMPORT_JSONL : request->format, *delimiters } };
        if (best->dialect.format == IMPORT_JSONL || best->dialect.format == IMPORT_LINES)
            return true;
        bool is_whole = input->at_end || input->unread.length >= INPUT_BLOCK_SIZE;
        if (!is_whole && !request->continuous)
            continue;
        load->is_trial = true;
        for (const char *delimiter = delimiters; *delimiter != '\0'; delimiter++)
            try_delimiter(load, *delimiter, best);
        load->is_trial = false;
        if (is_whole || best->score > 0 || request->no_header ||
            text_count_lines(input->unread.text, input->unread.length) > MOST_TITLES)
            return true;
    } while (input_read(input));
    return false;
}

bool load_find_header(struct load *load)
{
    struct records *records = &load->records;
    struct input *input = &records->input;
    struct candidate best;
    bool found = input_skip_to(input, load->request->header_line) && search(load, &best) &&
                 input_skip_to(input, best.line);
    records->line = input->line_number + found;
    if (!found)
        return false;
    if (best.tied && load->request->no_header)
        return import_advise(load, ERROR_FIELD_COUNT, "Name the right one with --delimiter.",
                             "More than one delimiter gives rows of %zu fields.", load->table.count);
    if (best.tied)
        return import_advise(load, ERROR_NO_COLUMN, "Give the header's line with --header-line.",
                             "This line and another name as many columns.");
    const char padding[] = { best.dialect.delimiter, ' ' };
    records->dialect = best.dialect;
    records->dialect.padded =
        best.line > 0 && best.dialect.format != IMPORT_TSV &&
        memmem(input->unread.text, strcspn(input->unread.text, "\r\n"), padding, 2) != NULL;
    load->title_lines = best.titles;
    return true;
}
