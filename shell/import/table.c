/* Only the user's name for the table and the engine's names for its columns become SQL. Nothing from the file
 * does. */
#include "shell/import/table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "shell/name.h"
#include "shell/text.h"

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
    return true;
}

static void forget(struct table_insert *insert)
{
    (void)mx_free(insert->stmt);
    free(insert->columns);
    *insert = (struct table_insert){ 0 };
}

void table_close(struct table *table)
{
    for (size_t i = 0; i < TABLE_INSERTS; i++)
        forget(&table->inserts[i]);
    (void)mx_free(table->query);
}

static wint_t take_folded(struct span *name)
{
    wchar_t character = (unsigned char)name->text[0];
    size_t size = character < 0x80 ? 1 : mbrtowc(&character, name->text, name->length, &(mbstate_t){ 0 });
    size = size <= name->length ? size : 1;
    name->text += size;
    name->length -= size;
    return wcschr(L" -\n\u00A0", character) != NULL ? L'_' : towupper((wint_t)character);
}

static bool is_alike(struct span one, struct span other)
{
    while (one.length > 0 && other.length > 0) {
        if (take_folded(&one) != take_folded(&other))
            return false;
    }
    return one.length == other.length;
}

int table_find(const struct table *table, struct span name)
{
    int found = -1;
    int alike = 0;
    struct span trimmed = span_trim(name);
    for (int i = 0; i < table->count; i++) {
        const char *column = mx_column_name(table->query, i);
        size_t length = strlen(column);
        if (length == name.length && memcmp(column, name.text, length) == 0)
            return i;
        if (is_alike(trimmed, (struct span){ column, length })) {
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
    return fault_set(fault, ERROR_NO_COLUMN, "'%s' names no column of %s, which has %s.%s",
                     span_excerpt(name).text, span_excerpt(table->name).text, list, advice);
}

/* False if memory ran out. */
static bool write_insert(FILE *sql, const struct table *table, const int *columns, size_t count)
{
    (void)fprintf(sql, "INSERT INTO %.*s", (int)table->name.length, table->name.text);
    for (size_t i = 0; i < count; i++) {
        const char *stored = mx_column_name(table->query, columns[i]);
        char *name = name_spell(&stored, 1, NAME_QUOTED);
        if (name == NULL)
            return false;
        (void)fprintf(sql, "%s%s", i == 0 ? " (" : ", ", name);
        free(name);
    }
    for (size_t i = 0; i < count; i++)
        (void)fputs(i == 0 ? ") VALUES (?" : ", ?", sql);
    (void)fputs(count > 0 ? ")" : " DEFAULT VALUES", sql);
    return ferror(sql) == 0;
}

static bool prepare_insert(struct table *table, struct table_insert *insert, struct fault *fault)
{
    char *sql = NULL;
    size_t length;
    FILE *stream = open_memstream(&sql, &length);
    if (stream == NULL)
        return fault_no_memory(fault);
    bool written = write_insert(stream, table, insert->columns, insert->count);
    written = fclose(stream) == 0 && written;
    bool prepared = written && mx_prepare(table->conn, sql, 0, &insert->stmt) == MX_OK;
    free(sql);
    return prepared || (written ? fault_from_engine(fault, table->conn) : fault_no_memory(fault));
}

mx_stmt *table_insert(struct table *table, const int *columns, size_t count, struct fault *fault)
{
    size_t size = count * sizeof *columns;
    for (size_t i = 0; i < TABLE_INSERTS && table->inserts[i].stmt != NULL; i++) {
        if (table->inserts[i].count == count && memcmp(table->inserts[i].columns, columns, size) == 0)
            return table->inserts[i].stmt;
    }
    struct table_insert *insert = &table->inserts[table->prepared++ % TABLE_INSERTS];
    forget(insert);
    insert->columns = malloc(size + sizeof *columns);
    if (insert->columns == NULL) {
        (void)fault_no_memory(fault);
        return NULL;
    }
    memcpy(insert->columns, columns, size);
    insert->count = count;
    return prepare_insert(table, insert, fault) ? insert->stmt : NULL;
}
