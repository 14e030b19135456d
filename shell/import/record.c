/* Cutting lines of CSV and TSV into fields. */
#include "shell/import/record.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "shell/base/text.h"

enum {
    MOST_FIELDS = 65536
};

bool field_is_blank(const struct field *field)
{
    return field->kind != FIELD_NULL && span_trim(field->value).length == 0;
}

bool records_add(struct records *records, struct field field)
{
    if (records->count == MOST_FIELDS)
        return import_fail(records->input.load, ERROR_LIMIT, "The row has more than %d fields.", MOST_FIELDS);
    records->fields[records->count++] = field;
    return true;
}

static bool is_in_doubt(const struct dialect *dialect)
{
    return dialect->format == IMPORT_ANY_FORMAT && dialect->delimiter == '\t';
}

static bool refuse(const struct records *records, int number, size_t field, const char *complaint)
{
    const char *advice = "Say --input-format csv if a spreadsheet saved the file, or --input-format tsv if "
                         "quotes are text and backslashes are escapes.";
    return import_advise(records->input.load, number, records->dialect.delimiter == '\t' ? advice : "",
                         "Field %zu %s.", field + 1, complaint);
}

static void store(struct records *records, const char *text, size_t length)
{
    memcpy(records->store.data + records->stored, text, length);
    records->stored += length;
}

/* Takes a line, and makes room for it, its line end and a NUL. */
static bool next_line(struct records *records, struct span *line)
{
    return input_line(&records->input, line) &&
           (buffer_reserve(&records->store, records->stored + line->length + 3) ||
            import_out_of_memory(records->input.load));
}

/* Stores what is in the quotes that `rest` starts with, and leaves in it what follows them on their line. */
static bool unquote(struct records *records, struct span *rest)
{
    for (const char *from = rest->text + 1;;) {
        const char *end = rest->text + rest->length;
        const char *quote = memchr(from, '"', (size_t)(end - from));
        store(records, from, (size_t)((quote != NULL ? quote : records->input.unread.text) - from));
        if (quote != NULL && quote[1] != '"') {
            *rest = (struct span){ quote + 1, (size_t)(end - quote - 1) };
            return true;
        }
        if (quote != NULL)
            store(records, quote, 1);
        else if (is_in_doubt(&records->dialect))
            return refuse(records, ERROR_UNCLOSED_QUOTE, records->count,
                          "opens a quote that would join the next line to this one");
        else if (records->stored > INPUT_RECORD_BYTES)
            return import_fail(records->input.load, ERROR_LIMIT,
                               "The row is longer than %d MiB. Is the quote that opens field %zu not closed?",
                               INPUT_RECORD_MIB, records->count + 1);
        else if (!next_line(records, rest))
            return refuse(records, ERROR_UNCLOSED_QUOTE, records->count, "opens a quote that is not closed");
        from = quote != NULL ? quote + 2 : rest->text;
    }
}

/* The store may yet move, so the fields are given only their lengths. */
static bool split(struct records *records, struct span rest)
{
    const struct dialect dialect = records->dialect;
    bool is_csv = dialect.format != IMPORT_TSV && dialect.format != IMPORT_LINES;
    for (;;) {
        size_t start = records->stored;
        while (dialect.padded && dialect.delimiter != ' ' && skip(&rest.text, " "))
            rest.length--;
        bool quoted = is_csv && rest.text[0] == '"';
        if (quoted && !unquote(records, &rest))
            return false;
        const char *stop =
            dialect.format != IMPORT_LINES ? memchr(rest.text, dialect.delimiter, rest.length) : NULL;
        struct span bare = { rest.text, stop != NULL ? (size_t)(stop - rest.text) : rest.length };
        if (dialect.padded)
            bare = span_trim(bare);
        if (quoted && bare.length > 0)
            return refuse(records, ERROR_UNCLOSED_QUOTE, records->count,
                          "has a stray quote. Put the whole field in quotes, and double those in it");
        store(records, bare.text, bare.length);
        enum field_kind kind = quoted ? FIELD_QUOTED : is_csv && bare.length == 0 ? FIELD_EMPTY : FIELD_TEXT;
        if (!records_add(records, (struct field){ kind, .value.length = records->stored - start }))
            return false;
        store(records, "", 1);
        if (stop == NULL)
            return true;
        rest = (struct span){ stop + 1, rest.length - (size_t)(stop + 1 - rest.text) };
    }
}

/* In place. False if a backslash starts no escape of TSV, and then nothing is changed. */
static bool unescape(struct field *field, char *text)
{
    static const char letters[] = { '\\', 't', 'n', 'r' };
    const char *end = text + field->value.length;
    if (field->value.length == 2 && strcmp(text, "\\N") == 0) {
        field->kind = FIELD_NULL;
        return true;
    }
    for (const char *at = text; at < end; at++) {
        if (*at == '\\' && memchr(letters, *++at, sizeof letters) == NULL)
            return false;
    }
    char *out = text;
    for (const char *at = text; at < end; at++, out++) {
        *out = *at;
        if (*at == '\\')
            *out = "\\\t\n\r"[(const char *)memchr(letters, *++at, sizeof letters) - letters];
    }
    *out = '\0';
    field->value.length = (size_t)(out - text);
    return true;
}

/* Escapes, quotes among tabs, and the apostrophe that keeps a formula or a number as text in a spreadsheet.
 */
static bool decode(struct records *records, size_t index, char *text)
{
    enum import_format format = records->dialect.format;
    struct field *field = &records->fields[index];
    bool may_be_tsv = is_in_doubt(&records->dialect) && !records->dialect.quoted;
    if (format == IMPORT_TSV)
        return memchr(text, '\\', field->value.length) == NULL || unescape(field, text) ||
               refuse(records, ERROR_BAD_TEXT, index, "has a backslash that starts no escape");
    if (may_be_tsv && field->kind == FIELD_QUOTED)
        return strpbrk(text, "\"\t") != NULL ||
               refuse(records, ERROR_BAD_TEXT, index, "is in quotes that may or may not be part of it");
    if (may_be_tsv && strchr(text, '\\') != NULL && unescape(field, text))
        return refuse(records, ERROR_BAD_TEXT, index, "has a backslash that may or may not start an escape");
    if (text[0] != '\'' || !text_needs_guard(text + 1, field->value.length - 1))
        return true;
    if (format == IMPORT_SPREADSHEET)
        field->value = (struct span){ ++field->name, field->value.length - 1 };
    return format != IMPORT_ANY_FORMAT || field->kind != FIELD_QUOTED ||
           import_advise(records->input.load, ERROR_BAD_TEXT,
                         "Say --input-format spreadsheet to drop it, or --input-format csv to keep it.",
                         "Field %zu starts with an apostrophe that may or may not be part of it.", index + 1);
}

bool records_next(struct records *records)
{
    if (records->fields == NULL && (records->fields = malloc(MOST_FIELDS * sizeof(struct field))) == NULL)
        return import_out_of_memory(records->input.load);
    records->count = records->filled = records->stored = records->line = 0;
    struct span line;
    bool has_line = next_line(records, &line);
    records->line = records->input.line_number;
    if (records->dialect.format == IMPORT_JSONL)
        return has_line && records_parse_json(records, span_trim(line));
    if (!has_line || !split(records, line))
        return false;
    bool is_plain = records->dialect.format != IMPORT_TSV && !is_in_doubt(&records->dialect);
    char *text = records->store.data;
    for (size_t i = 0; i < records->count; i++) {
        struct field *field = &records->fields[i];
        size_t size = field->value.length + 1;
        field->name = field->value.text = text;
        if ((!is_plain || text[0] == '\'') && !decode(records, i, text))
            return false;
        text += size;
    }
    records->filled = records->count;
    while (records->filled > 0 && field_is_blank(&records->fields[records->filled - 1]))
        records->filled--;
    return true;
}

void records_free(struct records *records)
{
    if (records->json.parser != NULL)
        yajl_free(records->json.parser);
    free(records->fields);
    free(records->store.data);
    input_free(&records->input);
}
