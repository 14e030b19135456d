/* Rows as JSON objects. Numbers keep the engine's own digits, so none is rounded on the way out. */
#include "shell/format/format.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/name.h"
#include "shell/base/text.h"

static char *plain_key(const char *name)
{
    char *key = strdup(name);
    if (key != NULL && name_is_regular(name)) {
        for (char *letter = key; *letter != '\0'; letter++)
            *letter = (char)tolower((unsigned char)*letter);
    }
    return key;
}

/* How many of the first `count` columns have this key. */
static int count_key(const struct result *result, int count, const char *key)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += strcmp(result->columns[i].key, key) == 0;
    return found;
}

/* Gives the column the first of key_N, from N = `number` on, that no column has. */
static bool add_suffix(struct result *result, struct column *column, int number)
{
    for (;; number++) {
        char *key;
        if (asprintf(&key, "%s_%d", column->key, number) < 0)
            return false;
        if (count_key(result, result->count, key) == 0) {
            free(column->key);
            column->key = key;
            return true;
        }
        free(key);
    }
}

static bool choose_keys(struct output *out, struct result *result)
{
    (void)out;
    for (int i = 0; i < result->count; i++) {
        result->columns[i].key = plain_key(result->columns[i].name);
        if (result->columns[i].key == NULL)
            return false;
    }
    /* Backwards, so that the columns before each one still have their plain keys. */
    for (int i = result->count - 1; i > 0; i--) {
        int earlier = count_key(result, i, result->columns[i].key);
        if (earlier > 0 && !add_suffix(result, &result->columns[i], earlier + 1))
            return false;
    }
    return true;
}

static void print_escape(struct output *out, unsigned char code)
{
    static const char characters[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    const char *known = memchr(characters, code, sizeof characters - 1);
    if (known != NULL)
        output_write(out, (const char[]){ '\\', letters[known - characters] }, 2);
    else
        output_printf(out, "\\u%04x", code);
}

static void print_string(struct output *out, const char *text, size_t length)
{
    size_t written = 0;
    output_text(out, "\"");
    for (size_t i = 0; i < length; i++) {
        size_t size = text[i] == '"' || text[i] == '\\' ? 1 : text_control_size(text + i, length - i);
        if (size == 0)
            continue;
        output_write(out, text + written, i - written);
        written = i + size;
        print_escape(out, (unsigned char)text[written - 1]); /* a control's last byte is its code point */
    }
    output_write(out, text + written, length - written);
    output_text(out, "\"");
}

static void print_member(struct output *out, const struct column *column)
{
    print_string(out, column->key, strlen(column->key));
    output_text(out, ":");
    if (column->text == NULL)
        output_text(out, "null");
    else if (column->type->kind == MX_TYPE_BOOLEAN)
        output_text(out, toupper((unsigned char)column->text[0]) == 'T' ? "true" : "false");
    else if (column_is_number(column) || column->type->kind == MX_TYPE_JSON)
        output_write(out, column->text, column->length);
    else
        print_string(out, column->text, column_unpadded_length(column));
}

static void print_line(struct output *out, struct result *result)
{
    output_text(out, "{");
    for (int i = 0; i < result->count; i++) {
        output_repeat(out, ',', i > 0);
        print_member(out, &result->columns[i]);
    }
    output_text(out, "}\n");
}

/* The comma starts the next line, because it is not known in time whether there will be one. */
static void print_element(struct output *out, struct result *result)
{
    output_text(out, result->rows == 0 ? "[" : ",");
    print_line(out, result);
}

static void close_array(struct output *out, const struct result *result)
{
    output_text(out, result->rows == 0 ? "[]\n" : "]\n");
}

const struct format format_json = {
    .name = "json", .begin = choose_keys, .row = print_element, .end = close_array
};
const struct format format_jsonl = { .name = "jsonl", .begin = choose_keys, .row = print_line };
