/* Finding the format and the delimiter. What the user has said is never overruled. */
#include "shell/import/dialect.h"

#include <string.h>
#include <strings.h>

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, suffix) == 0;
}

static bool contains(struct span span, const char *text)
{
    return memmem(span.text, span.length, text, strlen(text)) != NULL;
}

/* Takes what comes before the next `end` that is outside quotes. */
static struct span cut(struct span *rest, char end)
{
    struct span piece = { rest->text, 0 };
    for (bool quoted = false; piece.length < rest->length && (quoted || piece.text[piece.length] != end);)
        quoted ^= piece.text[piece.length++] == '"';
    size_t taken = piece.length + (piece.length < rest->length);
    *rest = (struct span){ rest->text + taken, rest->length - taken };
    return piece;
}

/* How well the line does as a header with this delimiter, or as a row if there is no header. */
static int score(const struct input *input, const struct table *table, struct span line, char delimiter)
{
    int fields = line.length > 0 && line.text[line.length - 1] == delimiter;
    int names = 0;
    for (; line.length > 0; fields++) {
        struct span name = span_trim(cut(&line, delimiter));
        if (name.length > 1 && name.text[0] == '"')
            name = (struct span){ name.text + 1, name.length - 2 };
        names += table_find(table, name) >= 0;
    }
    return input->request->no_header ? fields == table->count : names;
}

/* Gives the header, or the first row. Of delimiters that do equally well, the first is taken. */
static struct span find_delimiter(const struct input *input, const struct table *table,
                                  const char *candidates, char *delimiter)
{
    *delimiter = candidates[0];
    struct span sample = input_sample(input);
    struct span line = { sample.text, 0 };
    for (int best = 0; best == 0 && sample.length > 0;) {
        line = cut(&sample, input->line_end);
        line.length -= line.length > 0 && line.text[line.length - 1] == '\r';
        for (const char *candidate = candidates; *candidate != '\0'; candidate++) {
            int points = score(input, table, line, *candidate);
            if (points > best) {
                best = points;
                *delimiter = *candidate;
            }
        }
    }
    return line;
}

static bool is_json(const struct input *input)
{
    const char *path = input->request->path;
    if (has_suffix(path, ".csv") || has_suffix(path, ".tsv") || input->request->delimiter != '\0')
        return false;
    struct span sample = input_sample(input);
    while (span_take(&sample, " ") || span_take(&sample, "\r") || span_take(&sample, "\n"))
        continue;
    return has_suffix(path, ".jsonl") || has_suffix(path, ".ndjson") || has_suffix(path, ".json") ||
           span_take(&sample, "{") || span_take(&sample, "[{") || span_take(&sample, "[\n");
}

/* mxci writes no byte-order mark, no carriage return, no quoted name, and no backslash but in an escape. */
static bool is_from_spreadsheet(const struct input *input, struct span header)
{
    struct span sample = input_sample(input);
    for (size_t i = 0; i + 1 < sample.length; i++) {
        if (sample.text[i] == '\\' && strchr("\\tnrN", sample.text[++i]) == NULL)
            return true;
    }
    return input->marked || contains(sample, "\r") ||
           (!input->request->no_header && span_take(&header, "\""));
}

/* Whether a whole field is \N. */
static bool shows_null(struct span sample)
{
    for (size_t i = 0; i + 2 < sample.length; i++) {
        const char *at = sample.text + i;
        if (at[0] == '\\' && at[1] == 'N' && (i == 0 || at[-1] == '\t' || at[-1] == '\n') &&
            (at[2] == '\t' || at[2] == '\n' || at[2] == '\r'))
            return true;
    }
    return false;
}

static void choose_tab_format(const struct input *input, struct span header, struct dialect *dialect)
{
    bool has_null = shows_null(input_sample(input));
    if (has_null || !is_from_spreadsheet(input, header)) {
        dialect->format = IMPORT_TSV;
        dialect->guessed = !has_null;
    }
}

struct dialect dialect_find(const struct input *input, const struct table *table)
{
    const struct import_request *request = input->request;
    struct dialect dialect = { .format = request->format };
    if (dialect.format == IMPORT_SPREADSHEET)
        dialect = (struct dialect){ .format = IMPORT_CSV, .guards = GUARDS_USED };
    if (dialect.format == IMPORT_ANY_FORMAT)
        dialect.format = is_json(input) ? IMPORT_JSONL : IMPORT_CSV;
    if (dialect.format == IMPORT_JSONL || dialect.format == IMPORT_LINES)
        return dialect;

    const char given[] = { request->delimiter, '\0' };
    const char *candidates = has_suffix(request->path, ".tsv") ? "\t;,|" : ",\t;|";
    if (request->no_header && table->count > 1)
        candidates = "\t;,|";
    if (dialect.format == IMPORT_TSV)
        candidates = "\t";
    struct span header =
        find_delimiter(input, table, given[0] != '\0' ? given : candidates, &dialect.delimiter);
    if (request->format == IMPORT_ANY_FORMAT && dialect.delimiter == '\t')
        choose_tab_format(input, header, &dialect);
    if (request->format == IMPORT_ANY_FORMAT && dialect.delimiter == ',' && input->marked &&
        span_take(&(struct span){ header.text, header.length }, "\""))
        dialect.guards = GUARDS_PERHAPS;
    dialect.padded = dialect.format == IMPORT_CSV && !request->no_header &&
                     contains(header, (const char[]){ dialect.delimiter, ' ', '\0' });
    return dialect;
}
