/* Cutting lines into fields. libcsv reads the records that need unquoting; the others are cut in place. */
#include "shell/import/record.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "shell/base/text.h"

enum {
    MOST_FIELDS = 65536
};

static const char csv_or_tsv[] =
    "Say --input-format csv if a spreadsheet saved the file, or --input-format tsv "
    "if quotes are text and backslashes are escapes.";

bool field_is_blank(const struct field *field)
{
    return field->kind != FIELD_NULL && span_trim(field->value).length == 0;
}

bool records_add(struct records *records, struct field field)
{
    if (records->count == MOST_FIELDS)
        return fault_set(records->input.fault, ERROR_LIMIT, "The row has more than %d fields.", MOST_FIELDS);
    if (records->count == records->capacity) {
        struct field *fields = reallocarray(records->fields, 2 * records->count + 16, sizeof *fields);
        if (fields == NULL)
            return fault_no_memory(records->input.fault);
        records->fields = fields;
        records->capacity = 2 * records->count + 16;
    }
    records->fields[records->count++] = field;
    return true;
}

static bool refuse(const struct records *records, const struct field *field, const char *complaint,
                   const char *advice)
{
    return fault_advise(records->input.fault, ERROR_BAD_TEXT, advice, "Field %td, '%s', %s.",
                        field - records->fields + 1, span_excerpt(field->value).text, complaint);
}

static bool may_be_tsv(const struct dialect *dialect)
{
    return dialect->format == IMPORT_ANY_FORMAT && dialect->delimiter == '\t';
}

/* The store may yet move, so the field is pointed at its text when the record is complete. */
static void on_field(void *text, size_t length, void *context)
{
    struct records *records = context;
    struct field field = { .kind = text == NULL ? FIELD_EMPTY : FIELD_TEXT, .value.length = length };
    if (records->input.fault->number == 0 &&
        bytes_append(&records->store, text, length, records->input.fault))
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

static bool refuse_quote(const struct records *records, const char *complaint, const char *advice)
{
    return records->input.fault->number == 0 &&
           fault_advise(records->input.fault, ERROR_UNCLOSED_QUOTE,
                        may_be_tsv(&records->dialect) ? csv_or_tsv : advice, "Field %zu %s.",
                        records->count + 1, complaint);
}

/* A last line that has no line end is given one. */
static bool feed(struct records *records, struct span line)
{
    bool has_end = line.text[line.length - 1] == '\n' || line.text[line.length - 1] == '\r';
    if (csv_parse(&records->csv, line.text, line.length, on_field, on_record, records) == line.length &&
        (has_end || csv_parse(&records->csv, "\n", 1, on_field, on_record, records) == 1))
        return records->input.fault->number == 0;
    if (csv_error(&records->csv) != CSV_EPARSE)
        return fault_no_memory(records->input.fault);
    return refuse_quote(records, "has a stray quote",
                        "Put the whole field in quotes, and double those in it.");
}

static bool parse_quoted(struct records *records, struct span line)
{
    if (csv_get_opts(&records->csv) == 0) {
        (void)csv_init(&records->csv, CSV_STRICT | CSV_EMPTY_IS_NULL);
        csv_set_delim(&records->csv, (unsigned char)records->dialect.delimiter);
        csv_set_blk_size(&records->csv, INPUT_BLOCK_SIZE);
    }
    (void)csv_fini(&records->csv, NULL, NULL, NULL);
    csv_set_space_func(&records->csv, records->dialect.padded ? is_padding : is_nothing);
    records->count = 0;
    for (size_t taken = line.length; feed(records, line) && !records->complete; taken += line.length) {
        if (may_be_tsv(&records->dialect))
            return refuse_quote(records, "opens a quote that would join the next line to this one", "");
        if (taken > INPUT_RECORD_BYTES)
            return fault_set(records->input.fault, ERROR_LIMIT,
                             "The row is longer than %d MiB. Is the quote that opens field %zu not closed?",
                             INPUT_RECORD_MIB, records->count + 1);
        if (!input_line(&records->input, &line))
            return refuse_quote(records, "opens a quote that is not closed", "");
    }
    const char *text = records->store.data;
    for (size_t i = 0; i < records->count; text += records->fields[i++].value.length)
        records->fields[i].value.text = text;
    return records->input.fault->number == 0;
}

/* Among tabs, quotes may be text, unless the header has them too or their writer had to add them. */
static bool check_quotes(const struct records *records, const struct field *field)
{
    const struct dialect *dialect = &records->dialect;
    return !may_be_tsv(dialect) || dialect->quoted ||
           span_has_any(field->value, dialect->marked || dialect->has_cr ? "\"\t,;" : "\"\t") ||
           refuse(records, field, "is in quotes that may or may not be part of it", csv_or_tsv);
}

static bool split(struct records *records, struct span line, const char *end)
{
    bool is_csv = records->dialect.format != IMPORT_TSV;
    char delimiter = records->dialect.delimiter;
    for (const char *start = line.text, *stop = start; stop != NULL; start = stop != NULL ? stop + 1 : end) {
        const char *quote =
            is_csv && start < end && *start == '"' ? memchr(start + 1, '"', (size_t)(end - start - 1)) : NULL;
        const char *from = quote != NULL ? quote : start;
        stop = memchr(from, delimiter, (size_t)(end - from));
        struct field field = { .value = { start, (size_t)((stop != NULL ? stop : end) - start) } };
        bool is_simple = quote != NULL && quote + 1 == start + field.value.length; /* only quotes round it */
        if (is_simple)
            field.value = (struct span){ start + 1, field.value.length - 2 };
        else if (records->dialect.padded)
            field.value = span_trim(field.value);
        size_t index = records->count;
        if (is_csv && field.value.length > 0 && field.value.text[0] == '"')
            return parse_quoted(records, line) && check_quotes(records, &records->fields[index]);
        field.kind = is_csv && !is_simple && field.value.length == 0 ? FIELD_EMPTY : FIELD_TEXT;
        if (!records_add(records, field) || (is_simple && !check_quotes(records, &records->fields[index])))
            return false;
    }
    return true;
}

/* Into the store, which has room for the line. False if a backslash starts no escape. */
static bool unescape(struct records *records, struct field *field)
{
    static const char letters[] = { '\\', 't', 'n', 'r' };
    struct span value = field->value;
    char *start = records->store.data + records->store.length;
    char *out = start;
    field->kind = span_equal(value, span_of("\\N")) ? FIELD_NULL : FIELD_TEXT;
    for (size_t i = 0; i < value.length && field->kind == FIELD_TEXT; i++) {
        *out++ = value.text[i];
        if (value.text[i] != '\\')
            continue;
        const char *letter = ++i < value.length ? memchr(letters, value.text[i], sizeof letters) : NULL;
        if (letter == NULL)
            return false;
        out[-1] = "\\\t\n\r"[letter - letters];
    }
    field->value = (struct span){ start, (size_t)(out - start) };
    records->store.length += field->value.length;
    return true;
}

/* Escapes, and the apostrophe that keeps a formula or a number as text in a spreadsheet. */
static bool decode(struct records *records, struct field *field)
{
    const struct dialect *dialect = &records->dialect;
    struct field decoded = *field;
    if (dialect->format == IMPORT_TSV)
        return !span_has_any(field->value, "\\") || unescape(records, field) ||
               refuse(records, field, "has a backslash that starts no escape", csv_or_tsv);
    if (may_be_tsv(dialect))
        return records->complete || !span_has_any(field->value, "\\") || !unescape(records, &decoded) ||
               (decoded.kind == FIELD_TEXT && (dialect->marked || dialect->has_cr || dialect->quoted)) ||
               refuse(records, field, "has a backslash that may or may not start an escape", csv_or_tsv);
    if (!span_take(&decoded.value, "'") || !text_needs_guard(decoded.value.text, decoded.value.length))
        return true;
    if (dialect->format == IMPORT_SPREADSHEET)
        *field = decoded;
    return dialect->format != IMPORT_ANY_FORMAT || !dialect->marked || !dialect->quoted ||
           refuse(records, field, "starts with an apostrophe that may or may not be part of it",
                  "Say --input-format spreadsheet to drop it, or --input-format csv to keep it.");
}

bool records_next(struct records *records)
{
    struct span line;
    bool has_line = input_line(&records->input, &line);
    records->line = records->input.line_number;
    records->count = records->filled = records->store.length = 0;
    records->complete = false;
    if (!has_line || !bytes_reserve(&records->store, line.length, records->input.fault))
        return false;
    struct span text = line;
    text.length -= text.text[text.length - 1] == '\n';
    text.length -= text.length > 0 && text.text[text.length - 1] == '\r';
    if (records->dialect.format == IMPORT_LINES)
        return records_add(records, (struct field){ .value = text });
    if (records->dialect.format == IMPORT_JSONL)
        return records_parse_json(records, span_trim(text));
    if (!split(records, line, text.text + text.length))
        return false;
    bool is_encoded = records->complete || span_has_any(line, "\\'");
    for (size_t i = 0; is_encoded && i < records->count; i++) {
        if (!decode(records, &records->fields[i]))
            return false;
    }
    records->filled = records->count;
    while (records->filled > 0 && field_is_blank(&records->fields[records->filled - 1]))
        records->filled--;
    return true;
}

void records_free(struct records *records)
{
    csv_free(&records->csv);
    if (records->json.parser != NULL)
        yajl_free(records->json.parser);
    free(records->fields);
    free(records->store.data);
    input_free(&records->input);
}
