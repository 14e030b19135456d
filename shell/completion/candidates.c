/* Adds keywords and the database's names to the candidates for Tab, in the case and with the quotes that
 * suit what has been typed.
 *
 * Names are read through a second connection. The user's own would start or join a transaction, use up its
 * SET TRANSACTION, and lose its diagnostics. If anything fails there are just fewer candidates. */
#include "shell/completion/candidates.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/base/name.h"
#include "shell/base/text.h"

/* Takes over the text. */
static void keep(struct candidates *candidates, char *text)
{
    for (size_t i = 0; text != NULL && i < candidates->count; i++) {
        if (strcmp(candidates->texts[i], text) == 0) {
            free(text);
            return;
        }
    }
    char **texts = text != NULL ? realloc(candidates->texts, (candidates->count + 1) * sizeof *texts) : NULL;
    if (texts == NULL) {
        free(text);
        return;
    }
    candidates->texts = texts;
    texts[candidates->count++] = text;
}

static void add_in_case(struct candidates *candidates, const char *text, size_t length, bool lower)
{
    const struct word *typed = &candidates->words->typed;
    if (length < typed->length || strncasecmp(text, typed->text, typed->length) != 0)
        return;
    char *copy = strndup(text, length);
    if (copy == NULL)
        return;
    for (size_t i = 0; i < typed->length; i++)
        lower = isalpha((unsigned char)typed->text[i]) ? islower((unsigned char)typed->text[i]) : lower;
    for (size_t i = typed->length; i < length; i++)
        copy[i] = (char)(lower ? tolower((unsigned char)copy[i]) : toupper((unsigned char)copy[i]));
    memcpy(copy, typed->text, typed->length);
    keep(candidates, copy);
}

void candidates_add_keyword(struct candidates *candidates, const char *text, size_t length)
{
    add_in_case(candidates, text, length, false);
}

void candidates_add_keywords(struct candidates *candidates, const char *list)
{
    while (list[0] != '\0') {
        size_t length = strcspn(list, " ");
        candidates_add_keyword(candidates, list, length);
        list += length + (list[length] == ' ');
    }
}

/* NULL also for a name with a control character, which has no place in a line. */
static char *quote(const char *name)
{
    return text_has_control(name, strlen(name)) ? NULL : name_spell(&name, 1, NAME_QUOTED);
}

static void add_name(struct candidates *candidates, const char *name)
{
    const struct word *typed = &candidates->words->typed;
    if (typed->kind == WORD_QUOTED_NAME) {
        char *quoted = quote(name);
        if (quoted != NULL && strncmp(quoted, typed->text, typed->length) == 0)
            keep(candidates, quoted);
        else
            free(quoted);
    } else if (strncasecmp(name, typed->text, typed->length) == 0) {
        if (name_needs_quotes(name))
            keep(candidates, quote(name));
        else
            add_in_case(candidates, name, strlen(name), true);
    }
}

/* The word before the dot that the cursor follows, or NULL. */
static const struct word *qualifier(const struct words *words)
{
    return word_among(words_back(words, 1), ".") ? words_back(words, 2) : NULL;
}

struct place {
    const char *schema;
    const char *table;
    bool in_current_schema;
};

static bool in_named_schema(const struct words *words, const struct place *place)
{
    const struct word *schema = qualifier(words);
    return schema != NULL ? word_names(schema, place->schema) : place->in_current_schema;
}

static bool in_current_schema(const struct words *words, const struct place *place)
{
    (void)words;
    return place->in_current_schema;
}

static bool is_table_at(const struct words *words, size_t index, const struct place *place)
{
    if (!word_names(&words->all[index], place->table))
        return false;
    if (index >= 2 && word_among(&words->all[index - 1], "."))
        return word_names(&words->all[index - 2], place->schema);
    return place->in_current_schema;
}

static bool same_word(const struct word *one, const struct word *other)
{
    return one->length == other->length && strncasecmp(one->text, other->text, one->length) == 0;
}

/* Whether the table at `index` goes by this name: its own, or the one that follows it. */
static bool is_called(const struct words *words, size_t index, const struct word *name)
{
    size_t alias = index + 1;
    while (alias < words->count && word_among(&words->all[alias], ") AS"))
        alias++;
    return same_word(&words->all[index], name) ||
           (alias < words->count && same_word(&words->all[alias], name));
}

static bool is_mentioned(const struct words *words, const struct place *place)
{
    for (size_t i = 0; i < words->count; i++) {
        if (is_table_at(words, i, place))
            return true;
    }
    return false;
}

static bool is_qualifier(const struct words *words, const struct place *place)
{
    for (size_t i = 0; i < words->count; i++) {
        if (is_table_at(words, i, place) && is_called(words, i, qualifier(words)))
            return true;
    }
    return false;
}

/* The query takes the catalog, and gives a schema, a table and the name to offer. Without `wanted`, every row
 * is. False if no row was wanted, whatever has been typed. */
static bool add_rows(struct candidates *candidates, const char *query,
                     bool (*wanted)(const struct words *words, const struct place *place))
{
    const mx_conn *conn = candidates->shell->conn;
    const char *catalog = mx_setting(conn, "CATALOG", NULL);
    const char *schema = mx_setting(conn, "SCHEMA", NULL);
    mx_conn *second;
    mx_stmt *stmt = NULL;
    bool found = false;
    bool open = mx_open(mx_directory(conn), "timeout=100", &second) == MX_OK &&
                mx_prepare(second, query, 0, &stmt) == MX_OK &&
                mx_bind_text(stmt, 0, catalog, strlen(catalog)) == MX_OK && mx_execute(stmt) == MX_OK;
    while (open && mx_fetch(stmt) == MX_OK) {
        struct place place = { .schema = mx_column_text(stmt, 0, NULL),
                               .table = mx_column_text(stmt, 1, NULL) };
        const char *name = mx_column_text(stmt, 2, NULL);
        if (place.schema == NULL || place.table == NULL || name == NULL)
            break;
        place.in_current_schema = strcmp(place.schema, schema) == 0;
        if (wanted == NULL || wanted(candidates->words, &place)) {
            found = true;
            add_name(candidates, name);
        }
    }
    (void)mx_close(second);
    return found;
}

void candidates_add_schemas(struct candidates *candidates)
{
    (void)add_rows(candidates,
                   "SELECT schema_name, '', schema_name FROM information_schema.schemata "
                   "WHERE catalog_name = ?",
                   NULL);
}

void candidates_add_tables(struct candidates *candidates)
{
    (void)add_rows(candidates,
                   "SELECT table_schema, table_name, table_name FROM information_schema.tables "
                   "WHERE table_catalog = ?",
                   in_named_schema);
}

void candidates_add_sequences(struct candidates *candidates)
{
    (void)add_rows(candidates,
                   "SELECT sequence_schema, '', sequence_name FROM information_schema.sequences WHERE "
                   "sequence_catalog = ?",
                   in_named_schema);
}

void candidates_add_triggers(struct candidates *candidates)
{
    (void)add_rows(
        candidates,
        "SELECT trigger_schema, '', trigger_name FROM information_schema.triggers WHERE trigger_catalog = ?",
        in_named_schema);
}

/* After a stream they are those of its table, unless that is a view. */
void candidates_add_subscriptions(struct candidates *candidates)
{
    static const char query[] =
        "SELECT table_schema, table_name, subscription_name FROM information_schema.subscriptions "
        "WHERE table_catalog = ?";
    bool follows_stream = word_among(words_back(candidates->words, 2), ")");
    if (!follows_stream || !add_rows(candidates, query, is_mentioned))
        (void)add_rows(candidates, query, in_named_schema);
}

/* From the narrowest guess to the widest: a select list is typed before its tables. */
void candidates_add_columns(struct candidates *candidates)
{
    static const char query[] =
        "SELECT table_schema, table_name, column_name FROM information_schema.columns "
        "WHERE table_catalog = ?";
    if (qualifier(candidates->words) != NULL && add_rows(candidates, query, is_qualifier))
        return;
    if (!add_rows(candidates, query, is_mentioned))
        (void)add_rows(candidates, query, in_current_schema);
}
