/* Cutting lines into fields. libcsv reads the records that have quotes; the others are cut in place. */
#include "shell/import/record.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "shell/report.h"
#include "shell/text.h"

bool records_add(struct records *records, struct field field)
{
    if (records->count == IMPORT_MOST_FIELDS)
        return fault_set(records->input.fault, ERROR_LIMIT, "The row has more than %d fields.",
                         IMPORT_MOST_FIELDS);
    if (records->count == records->capacity) {
        size_t capacity = 2 * records->capacity + 16;
        struct field *fields = reallocarray(records->fields, capacity, sizeof *fields);
        if (fields == NULL)
            return fault_no_memory(records->input.fault);
        records->fields = fields;
        records->capacity = capacity;
    }
    records->fields[records->count++] = field;
    return true;
}

static struct span without_line_end(struct span line)
{
    line.length -= line.text[line.length - 1] == '\n';
    line.length -= line.length > 0 && line.text[line.length - 1] == '\r';
    return line;
}

static bool opens_quotes(const struct records *records, struct span value)
{
    return records->dialect.format == IMPORT_CSV && value.length > 0 && value.text[0] == '"';
}

/* It stops after a field that opens quotes, since the delimiters that follow may be text. */
static bool split(struct records *records, struct span line)
{
    for (const char *end = line.text + line.length;;) {
        const char *delimiter = memchr(line.text, records->dialect.delimiter, (size_t)(end - line.text));
        struct span value = { line.text, (size_t)((delimiter != NULL ? delimiter : end) - line.text) };
        if (records->dialect.padded)
            value = span_trim(value);
        bool is_empty = value.length == 0 && records->dialect.format == IMPORT_CSV;
        if (!records_add(records,
                         (struct field){ .kind = is_empty ? FIELD_EMPTY : FIELD_TEXT, .value = value }))
            return false;
        if (delimiter == NULL || opens_quotes(records, value))
            return true;
        line.text = delimiter + 1;
    }
}

/* ---- Quotes ---- */

/* The store may yet move, so the field is pointed at its text when the record is complete. */
static void on_field(void *text, size_t length, void *context)
{
    struct records *records = context;
    struct field field = { .kind = text == NULL ? FIELD_EMPTY : FIELD_TEXT, .value.length = length };
    struct fault *fault = records->input.fault;
    if (fault->number == 0 && bytes_append(&records->store, text, length, fault))
        (void)records_add(records, field);
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    ((struct records *)context)->complete = true;
}

static int is_padding(unsigned char byte)
{
    return byte == ' ';
}

static int is_nothing(unsigned char byte)
{
    (void)byte;
    return 0;
}

static int is_newline(unsigned char byte)
{
    return byte == '\n';
}

static void start_csv(struct records *records)
{
    (void)csv_init(&records->csv, CSV_STRICT | CSV_EMPTY_IS_NULL);
    csv_set_delim(&records->csv, (unsigned char)records->dialect.delimiter);
    csv_set_space_func(&records->csv, records->dialect.padded ? is_padding : is_nothing);
    csv_set_term_func(&records->csv, is_newline);
    csv_set_blk_size(&records->csv, (size_t)64 * 1024);
    records->has_csv = true;
}

static bool feed(struct records *records, const char *text, size_t length)
{
    struct fault *fault = records->input.fault;
    size_t parsed = csv_parse(&records->csv, text, length, on_field, on_record, records);
    if (parsed == length || fault->number != 0)
        return fault->number == 0;
    if (csv_error(&records->csv) != CSV_EPARSE)
        return fault_no_memory(fault);
    return fault_set(fault, ERROR_UNCLOSED_QUOTE,
                     "Field %zu has a stray quote. Put the whole field in quotes, and double those in it.",
                     records->count + 1);
}

/* An odd number of quotes leaves a field open, and the line end is then part of its text. */
static bool feed_line(struct records *records, struct span line, bool *in_quotes)
{
    for (size_t i = 0; i < line.length; i++)
        *in_quotes ^= line.text[i] == '"';
    if (*in_quotes)
        return feed(records, line.text, line.length);
    return feed(records, line.text, without_line_end(line).length) && feed(records, "\n", 1);
}

static bool parse_quoted(struct records *records, struct span line)
{
    struct fault *fault = records->input.fault;
    if (!records->has_csv)
        start_csv(records);
    records->count = 0;
    records->complete = false;
    bool in_quotes = false;
    for (size_t taken = line.length; feed_line(records, line, &in_quotes) && !records->complete;
         taken += line.length) {
        if (taken > IMPORT_RECORD_BYTES)
            return fault_set(fault, ERROR_LIMIT,
                             "The row is longer than %d MiB. Is the quote that opens field %zu not closed?",
                             IMPORT_RECORD_MIB, records->count + 1);
        if (!input_line(&records->input, &line))
            return fault->number == 0 &&
                   fault_set(fault, ERROR_UNCLOSED_QUOTE, "The quote that opens field %zu is not closed.",
                             records->count + 1);
    }
    const char *text = records->store.data;
    for (size_t i = 0; i < records->count; i++) {
        records->fields[i].value.text = text;
        text += records->fields[i].value.length;
    }
    return fault->number == 0;
}

static bool drop_guards(struct records *records)
{
    for (size_t i = 0; i < records->count; i++) {
        struct span text = records->fields[i].value;
        if (!span_take(&text, "'") || !text_needs_guard(text.text, text.length))
            continue;
        if (records->dialect.guards == GUARDS_PERHAPS) {
            const char *option = import_spelling(records->input.request, "--input-format");
            return fault_set(records->input.fault, ERROR_BAD_TEXT,
                             "Field %zu, '%s', starts with an apostrophe that may or may not be part of it. "
                             "Say %s spreadsheet to drop it, or %s csv to keep it.",
                             i + 1, span_excerpt(records->fields[i].value).text, option, option);
        }
        records->fields[i].value = text;
    }
    return true;
}

static bool parse_csv(struct records *records, struct span line)
{
    if (!split(records, without_line_end(line)))
        return false;
    return !opens_quotes(records, records->fields[records->count - 1].value) || parse_quoted(records, line);
}

/* ---- Backslashes ---- */

static bool refuse_tsv(const struct records *records, const struct field *field, const char *complaint)
{
    const char *option = import_spelling(records->input.request, "--input-format");
    return fault_set(records->input.fault, ERROR_BAD_TEXT,
                     "Field %zu, '%s', %s. Say %s csv if a spreadsheet saved the file, or %s tsv if it has "
                     "backslash escapes.",
                     (size_t)(field - records->fields) + 1, span_excerpt(field->value).text, complaint,
                     option, option);
}

static bool unescape(struct records *records, struct field *field)
{
    static const char letters[] = "\\tnr";
    static const char meanings[] = "\\\t\n\r";
    struct span value = field->value;
    if (value.length == 2 && memcmp(value.text, "\\N", 2) == 0) {
        field->kind = FIELD_NULL;
        return true;
    }
    if (records->dialect.guessed)
        return refuse_tsv(records, field, "has a backslash that may or may not start an escape");
    char *out = records->store.data + records->store.length;
    size_t length = 0;
    for (size_t i = 0; i < value.length; i++) {
        char byte = value.text[i];
        if (byte == '\\') {
            const char *letter =
                ++i < value.length ? memchr(letters, value.text[i], sizeof letters - 1) : NULL;
            if (letter == NULL)
                return refuse_tsv(records, field, "has a backslash that starts no escape");
            byte = meanings[letter - letters];
        }
        out[length++] = byte;
    }
    records->store.length += length;
    field->value = (struct span){ out, length };
    return true;
}

static bool parse_tsv(struct records *records, struct span line)
{
    if (!split(records, without_line_end(line)) ||
        !bytes_reserve(&records->store, line.length, records->input.fault))
        return false;
    for (struct field *field = records->fields; field < records->fields + records->count; field++) {
        struct span value = field->value;
        if (records->dialect.guessed && value.length > 1 && value.text[0] == '"' &&
            value.text[value.length - 1] == '"')
            return refuse_tsv(records, field, "has quotes that may or may not be part of it");
        if (memchr(value.text, '\\', value.length) != NULL && !unescape(records, field))
            return false;
    }
    return true;
}

bool records_next(struct records *records)
{
    struct span line;
    bool has_line = input_line(&records->input, &line);
    records->line = records->input.line_number;
    records->count = 0;
    records->store.length = 0;
    if (!has_line)
        return false;
    if (records->dialect.format == IMPORT_LINES)
        return records_add(records, (struct field){ .value = without_line_end(line) });
    if (records->dialect.format == IMPORT_JSONL)
        return records_parse_json(records, without_line_end(line));
    if (records->dialect.format == IMPORT_TSV)
        return parse_tsv(records, line);
    return parse_csv(records, line) && (records->dialect.guards == GUARDS_NONE || drop_guards(records));
}

void records_free(struct records *records)
{
    if (records->has_csv)
        csv_free(&records->csv);
    if (records->json != NULL)
        yajl_free(records->json);
    free(records->fields);
    free(records->store.data);
    input_free(&records->input);
}
