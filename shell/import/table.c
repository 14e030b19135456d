/* Only the user's name for the table and the engine's names for its columns become SQL. Nothing from the file
 * does. */
#include "shell/import/table.h"

#include <argz.h>
#include <stdio.h>
#include <stdlib.h>
#include <unicase.h>

#include "shell/base/name.h"
#include "shell/base/text.h"
#include "shell/core/scan.h"

enum {
    LONGEST_NAME = 1024 /* in bytes; no column has a longer one */
};

/* Past names, bare or in quotes, and any of the `others` between them. */
static const char *skip_names(const char *text, const char *others)
{
    for (bool quoted = false; *text != '\0'; text++) {
        quoted ^= *text == '"';
        if (!quoted && *text != '"' && !scan_is_word_byte(*text) && strchr(others, *text) == NULL)
            break;
    }
    return text;
}

size_t table_target_length(const char *text)
{
    const char *end = skip_names(text, ".");
    const char *list = end + strspn(end, TEXT_BLANKS);
    if (end == text || *list != '(')
        return (size_t)(end - text);
    end = skip_names(list + 1, "," TEXT_BLANKS);
    return *end == ')' ? (size_t)(end + 1 - text) : 0;
}

/* Names that differ only in case, in how accents are composed, or in having _ for a blank or a hyphen get
 * the same key. */
static char *make_key(const char *name)
{
    struct span trimmed = span_trim((struct span){ name, strnlen(name, LONGEST_NAME) });
    size_t length;
    uint8_t *upper =
        u8_toupper((const uint8_t *)trimmed.text, trimmed.length, NULL, UNINORM_NFKC, NULL, &length);
    char *key = upper != NULL ? strndup((char *)upper, length) : NULL;
    free(upper);
    for (char *at = key; at != NULL && (at = strpbrk(at, " -\n")) != NULL;)
        *at = '_';
    return key;
}

bool table_open(struct table *table, mx_conn *conn, const char *target, struct load *load)
{
    const char *end = skip_names(target, ".");
    const char *list = strchr(end, '(') != NULL ? strchr(end, '(') : "(*)";
    *table = (struct table){ .conn = conn, .name = strndup(target, (size_t)(end - target)) };
    char *sql;
    if (table->name == NULL ||
        asprintf(&sql, "SELECT %.*s FROM %s", (int)strlen(list) - 2, list + 1, table->name) < 0)
        return import_out_of_memory(load);
    int code = mx_prepare(conn, sql, 0, &table->query);
    free(sql);
    if (code < 0)
        return import_fail_with_engine(load);
    table->columns = calloc((size_t)mx_column_count(table->query), sizeof *table->columns);
    if (table->columns == NULL)
        return import_out_of_memory(load);
    size_t size = 0;
    for (int i = 0; i < mx_column_count(table->query); i++) {
        const char *name = mx_column_name(table->query, i);
        table->columns[table->count++] =
            (struct column){ name, mx_column_type(table->query, i), .key = make_key(name) };
        if (table->columns[i].key == NULL || argz_add(&table->column_names, &size, name) != 0)
            return import_out_of_memory(load);
    }
    argz_stringify(table->column_names, size, ',');
    return true;
}

void table_close(struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->columns[i].key);
    free(table->columns);
    free(table->column_names);
    free(table->name);
    (void)mx_free(table->query);
}

struct column *table_find(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(name, table->columns[i].name) == 0)
            return &table->columns[i];
    }
    char *key = make_key(name);
    struct column *found = NULL;
    for (size_t i = 0, alike = 0; key != NULL && i < table->count; i++) {
        if (strcmp(key, table->columns[i].key) == 0)
            found = ++alike == 1 ? &table->columns[i] : NULL;
    }
    free(key);
    return found;
}

struct match table_match(const struct table *table, const struct records *records)
{
    struct match match = { 0 };
    for (size_t i = 0; i < table->count; i++)
        table->columns[i].named = false;
    for (const struct field *field = records->fields; field < records->fields + records->filled; field++) {
        struct column *column = table_find(table, field->name);
        if (column != NULL && column->named) {
            match.twice = column->name;
        } else if (column != NULL) {
            column->named = true;
            match.named++;
            match.quoted |= field->kind == FIELD_QUOTED;
        } else if (match.unknown == NULL && (field->name != field->value.text || !field_is_blank(field))) {
            match.unknown = field->name;
        }
    }
    return match;
}

bool table_prepare(const struct table *table, struct column **columns, size_t count, mx_stmt **insert,
                   struct load *load)
{
    char *text = NULL;
    size_t length;
    FILE *sql = open_memstream(&text, &length);
    bool written = sql != NULL && fprintf(sql, "INSERT INTO %s", table->name) > 0;
    size_t given = 0;
    for (size_t i = 0; written && i < count; i++) {
        if (columns[i] == NULL)
            continue;
        char *name = name_spell(&columns[i]->name, 1, NAME_QUOTED);
        written = name != NULL && fprintf(sql, "%s%s", given++ == 0 ? " (" : ", ", name) > 0;
        free(name);
    }
    for (size_t i = 0; written && i < given; i++)
        written = fputs(i == 0 ? ") VALUES (?" : ", ?", sql) >= 0;
    written = written && fputs(given > 0 ? ")" : " DEFAULT VALUES", sql) >= 0;
    written = sql != NULL && fclose(sql) == 0 && written;
    bool prepared = written && mx_prepare(table->conn, text, 0, insert) == MX_OK;
    free(text);
    return prepared || (written ? import_fail_with_engine(load) : import_out_of_memory(load));
}
