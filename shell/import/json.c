/* A line of JSON as a record. YAJL hands numbers over as text, so they keep all their digits. */
#include "shell/import/record.h"

#include <yajl/yajl_parse.h>

enum {
    DEEPEST = 10000
};

/* Nothing decodes to more than it was, so the store has room for all of a line's text and does not move. */
static const char *keep(struct records *records, const void *text, size_t length)
{
    char *copy = memcpy(records->store.data + records->stored, text, length);
    copy[length] = '\0';
    records->stored += length + 1;
    return copy;
}

static int refuse_shape(struct records *records)
{
    return import_fail(records->input.load, ERROR_BAD_TEXT,
                       "The line is not one whole JSON object. jq -c . puts objects on a line each, and "
                       "jq -c '.[]' those of an array.");
}

static int add(struct records *records, enum field_kind kind, const void *text, size_t length)
{
    if (records->json.depth != 1)
        return records->json.depth > 1 || refuse_shape(records);
    return records_add(records,
                       (struct field){ kind, { keep(records, text, length), length }, records->json.key });
}

static int on_null(void *records)
{
    return add(records, FIELD_NULL, "", 0);
}

static int on_boolean(void *records, int value)
{
    return add(records, FIELD_TEXT, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *records, const char *text, size_t length)
{
    return add(records, FIELD_NUMBER, text, length);
}

static int on_string(void *records, const unsigned char *text, size_t length)
{
    return add(records, FIELD_STRING, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct records *records = context;
    if (records->json.depth == 1)
        records->json.key = keep(records, text, length);
    return records->json.depth > 1 || strlen(records->json.key) == length ||
           import_fail(records->input.load, ERROR_BAD_TEXT, "A key has \\u0000 in it.");
}

static int on_object(void *context)
{
    struct records *records = context;
    if (records->json.depth == DEEPEST)
        return import_fail(records->input.load, ERROR_LIMIT, "The JSON is nested more than %d deep.",
                           DEEPEST);
    if (records->json.depth++ == 1)
        records->json.nested = yajl_get_bytes_consumed(records->json.parser) - 1;
    return records->json.end == 0 || refuse_shape(records);
}

static int on_array(void *context)
{
    struct records *records = context;
    return records->json.depth > 0 ? on_object(records) : refuse_shape(records);
}

/* A nested array or object is a value, as it is written. */
static int on_end(void *context)
{
    struct records *records = context;
    size_t end = yajl_get_bytes_consumed(records->json.parser);
    if (--records->json.depth == 0)
        records->json.end = end;
    return records->json.depth != 1 ||
           add(records, FIELD_TEXT, records->json.line + records->json.nested, end - records->json.nested);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

static bool is_surrogate(const char *escape, const char *second_digits)
{
    return skip(&escape, "\\ud") && strspn(escape, second_digits) > 0 && strnlen(escape, 3) == 3;
}

/* YAJL would put another character in its place. */
static bool has_half_character(struct span line)
{
    const char *end = line.text + line.length;
    for (const char *at = line.text; at < end && (at = memchr(at, '\\', (size_t)(end - at))) != NULL;
         at += 2) {
        if (is_surrogate(at, "89abAB") && !is_surrogate(at + 6, "cdefCDEF"))
            return true;
    }
    return false;
}

static bool refuse_syntax(struct records *records)
{
    size_t position = yajl_get_bytes_consumed(records->json.parser);
    unsigned char *error = yajl_get_error(records->json.parser, 0, NULL, 0);
    const char *reason = error != NULL ? (const char *)error : "";
    (void)import_fail(records->input.load, ERROR_BAD_TEXT, "The JSON is not valid at byte %zu (%.*s).",
                      position, (int)strcspn(reason, "\n"), reason);
    yajl_free_error(records->json.parser, error);
    return false;
}

bool records_parse_json(struct records *records, struct span line)
{
    struct load *load = records->input.load;
    records->json.end = 0;
    if (records->json.parser == NULL) {
        records->json.parser = yajl_alloc(&callbacks, NULL, records);
        if (records->json.parser == NULL)
            return import_out_of_memory(load);
        (void)yajl_config(records->json.parser, yajl_allow_multiple_values, 1);
    }
    if (has_half_character(line))
        return import_fail(load, ERROR_BAD_TEXT, "A \\u escape is half of a surrogate pair.");
    records->json.line = line.text;
    yajl_status status = yajl_parse(records->json.parser, (const unsigned char *)line.text, line.length);
    if (status != yajl_status_ok)
        return status == yajl_status_error && refuse_syntax(records);
    records->filled = records->count;
    /* YAJL keeps an unfinished token for the next line, and says nothing of it. */
    return records->json.end == line.length || refuse_shape(records);
}
