/* Only the user's name for the table and the engine's names for its columns become SQL. Nothing from the file
 * does. */
#include "shell/import/table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unicase.h>

#include "shell/base/name.h"
#include "shell/base/text.h"

/* Past names, bare or in quotes, and any of the `others` between them. */
static const char *skip_names(const char *text, const char *others)
{
    for (bool quoted = false; *text != '\0'; text++) {
        unsigned char byte = (unsigned char)*text;
        quoted ^= byte == '"';
        if (!quoted && !isalnum(byte) && byte < 0x80 && byte != '"' && byte != '_' &&
            strchr(others, byte) == NULL)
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
 * the same key. One that is too long for a column gets none. */
static struct name_key make_key(struct span name)
{
    struct name_key key;
    size_t length = sizeof key.text - 1;
    uint8_t *upper = name.length > length ? NULL
                                          : u8_toupper((const uint8_t *)name.text, name.length, NULL,
                                                       UNINORM_NFKC, (uint8_t *)key.text, &length);
    if (upper != (uint8_t *)key.text) {
        free(upper);
        length = 0;
    }
    key.text[memchr(key.text, '\0', length) == NULL ? length : 0] = '\0';
    for (char *at = key.text; (at = strpbrk(at, " -\n")) != NULL;)
        *at = '_';
    return key;
}

bool table_open(struct table *table, mx_conn *conn, const char *target, struct fault *fault)
{
    const char *end = skip_names(target, ".");
    const char *list = strchr(end, '(');
    table->conn = conn;
    table->name = (struct span){ target, (size_t)(end - target) };
    char *sql;
    if (asprintf(&sql, "SELECT %.*s FROM %.*s", list != NULL ? (int)strlen(list) - 2 : 1,
                 list != NULL ? list + 1 : "*", (int)table->name.length, target) < 0)
        return fault_no_memory(fault);
    int code = mx_prepare(conn, sql, 0, &table->query);
    free(sql);
    if (code < 0)
        return fault_from_engine(fault, conn);
    table->count = mx_column_count(table->query);
    table->keys = calloc((size_t)table->count, sizeof *table->keys);
    for (int i = 0; table->keys != NULL && i < table->count; i++)
        table->keys[i] = make_key(span_of(mx_column_name(table->query, i)));
    return table->keys != NULL || fault_no_memory(fault);
}

void table_close(struct table *table)
{
    free(table->keys);
    (void)mx_free(table->query);
}

int table_find(const struct table *table, struct span name)
{
    struct name_key key = make_key(span_trim(name));
    int found = -1;
    int alike = 0;
    for (int i = 0; i < table->count; i++) {
        if (span_equal(name, span_of(mx_column_name(table->query, i))))
            return i;
        if (key.text[0] != '\0' && strcmp(key.text, table->keys[i].text) == 0) {
            found = i;
            alike++;
        }
    }
    return alike == 1 ? found : -1;
}

bool table_refuse_name(const struct table *table, struct span name, const char *advice, struct fault *fault)
{
    char list[400] = "";
    size_t length = 0;
    for (int i = 0; i < table->count; i++) {
        const char *column = mx_column_name(table->query, i);
        bool fits = length + strlen(column) + sizeof ", , etc" < sizeof list;
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s", i > 0 ? ", " : "",
                                   fits ? column : "etc");
        if (!fits)
            break;
    }
    return fault_advise(fault, ERROR_NO_COLUMN, advice, "'%s' names no column of %s, which has %s.",
                        span_excerpt(name).text, span_excerpt(table->name).text, list);
}

bool table_prepare(const struct table *table, const int *columns, size_t count, mx_stmt **insert,
                   struct fault *fault)
{
    char *text = NULL;
    size_t length;
    FILE *sql = open_memstream(&text, &length);
    if (sql == NULL)
        return fault_no_memory(fault);
    bool written = fprintf(sql, "INSERT INTO %.*s", (int)table->name.length, table->name.text) > 0;
    size_t given = 0;
    for (size_t i = 0; written && i < count; i++) {
        if (columns[i] < 0)
            continue;
        char *name = name_spell((const char *[]){ mx_column_name(table->query, columns[i]) }, 1, NAME_QUOTED);
        written = name != NULL && fprintf(sql, "%s%s", given++ == 0 ? " (" : ", ", name) > 0;
        free(name);
    }
    for (size_t i = 0; i < given; i++)
        (void)fputs(i == 0 ? ") VALUES (?" : ", ?", sql);
    written = written && fputs(given > 0 ? ")" : " DEFAULT VALUES", sql) >= 0 && ferror(sql) == 0;
    written = fclose(sql) == 0 && written;
    bool prepared = written && mx_prepare(table->conn, text, 0, insert) == MX_OK;
    free(text);
    return prepared || (written ? fault_from_engine(fault, table->conn) : fault_no_memory(fault));
}
