/* Reading the directives in force at a statement, by applying them to settings that belong to no
 * connection; and putting them in force on the connection. */
#include "esql/runtime/directives.h"

#include <stdio.h>

#include "grammar/parse.h"

struct reader {
    struct diag *diag;
    struct settings settings;
    struct arena trees;
    const char *catalog; /* as declared, which no RESET undoes */
    const char *schema;
};

static int apply(struct reader *reader, const struct ast_statement *ast)
{
    if (ast != NULL && (ast->kind == AST_STATEMENT_SET_CATALOG || ast->kind == AST_STATEMENT_SET_SCHEMA)) {
        reader->catalog = ast->name.catalog != NULL ? ast->name.catalog : reader->catalog;
        reader->schema = ast->name.schema != NULL ? ast->name.schema : reader->schema;
        return STATUS_OK;
    }
    if (ast == NULL || ast->kind != AST_STATEMENT_CONTROL_DEFAULT)
        return diag_error(reader->diag, ERR_UNSUPPORTED,
                          "This version of the library has no such directive.");
    TRY(settings_change(&reader->settings, reader->diag, ast->control.attribute.text, ast->control.value));
    if (reader->settings.restore_syskeys == 0)
        return STATUS_OK;
    return diag_error(reader->diag, ERR_UNSUPPORTED,
                      "RESTORE_SYSKEYS cannot be set by a static statement. Use EXECUTE IMMEDIATE.");
}

static int apply_texts(struct reader *reader, const char *const *texts)
{
    TRY(settings_start(&reader->settings, reader->diag, NULL));
    for (; texts != NULL && *texts != NULL; texts++) {
        struct ast_statement *ast;
        size_t used;
        TRY(parse_statement(&reader->trees, reader->diag, slice_of_string(*texts), &ast, &used));
        int status = apply(reader, ast);
        if (status != STATUS_OK) {
            diag_append(reader->diag, "That is in %.200s, which stands before this statement.", *texts);
            return status;
        }
    }
    return STATUS_OK;
}

static int keep(const struct reader *reader, struct arena *arena, const struct directives **kept)
{
    const struct settings *settings = &reader->settings;
    struct directives *directives = ARENA_NEW(arena, struct directives);
    TRY_ALLOC(directives);
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *name = mx_setting_name(i);
        if (settings->values[i] != NULL && strcmp(name, "CATALOG") != 0 && strcmp(name, "SCHEMA") != 0)
            TRY_ALLOC(directives->values[i] = arena_strdup(arena, settings->values[i]));
    }
    (void)snprintf(directives->names.catalog, NAME_SIZE, "%s",
                   reader->catalog != NULL ? reader->catalog : settings->catalog);
    (void)snprintf(directives->names.schema, NAME_SIZE, "%s",
                   reader->schema != NULL ? reader->schema : settings->schema);
    directives->stream_timeout = settings->stream_timeout;
    *kept = directives;
    return STATUS_OK;
}

int directives_read(struct arena *arena, struct diag *diag, const char *const *texts,
                    const struct directives **directives)
{
    struct reader reader = { .diag = diag };
    int status = apply_texts(&reader, texts);
    if (status == STATUS_OK)
        status = keep(&reader, arena, directives);
    settings_free(&reader.settings);
    arena_free(&reader.trees);
    return status;
}

int directives_apply(mx_conn *conn, const struct directives *directives, bool is_dynamic)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (directives->values[i] != NULL && (!is_dynamic || conn->settings.values[i] == NULL))
            TRY(settings_override(&conn->settings, &conn->diag, i, directives->values[i]));
    }
    return STATUS_OK;
}

int directives_revert(mx_conn *conn, const struct directives *directives)
{
    int status = STATUS_OK;
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (directives->values[i] != NULL)
            status = first_error(status, settings_override(&conn->settings, &conn->diag, i, NULL));
    }
    return status;
}

void default_names_swap(mx_conn *conn, struct default_names *names)
{
    struct default_names given = *names;
    memcpy(names->catalog, conn->settings.catalog, NAME_SIZE);
    memcpy(names->schema, conn->settings.schema, NAME_SIZE);
    memcpy(conn->settings.catalog, given.catalog, NAME_SIZE);
    memcpy(conn->settings.schema, given.schema, NAME_SIZE);
}
