/* The keys of a draft: their columns, and which of them the table is clustered on.
 *
 *   STORE BY           primary key                       table key             the primary key is
 *   none               none                              SYSKEY
 *   none               DROPPABLE                         SYSKEY                a unique index
 *   none, PRIMARY KEY  not droppable                     the primary key       the table key
 *   (columns)          not droppable, exactly these      the primary key       the table key
 *   (columns)          any other, or none                the columns, SYSKEY   a unique index */
#include "base/limits.h"
#include "base/suggest.h"
#include "catalog/name.h"
#include "exec/ddl/draft.h"

int draft_find_column(const struct ddl *ddl, const struct definition *draft, const struct ast_name *name,
                      int *column)
{
    *column = definition_find_column(draft, name->text);
    if (*column >= 0)
        return STATUS_OK;
    if (strcmp(name->text, SYSKEY_NAME) == 0)
        return diag_error_at(ddl->diag, ERR_DDL_NO_COLUMN, name->span,
                             "SYSKEY cannot be listed in a key. Leave it out: where a table has SYSKEY, its "
                             "key and every index end in it.");
    int status = diag_error_at(ddl->diag, ERR_DDL_NO_COLUMN, name->span, "Table %s has no column %s.",
                               name_quote(&draft->name).text, name_quote_part(name->text).text);
    diag_set_subject(ddl->diag, status, &draft->name, name->text, NULL);
    struct suggestion near = { .wanted = name->text };
    for (int i = 0; i < draft->column_count; i++)
        suggest_consider(&near, draft->columns[i].name);
    suggest_append(&near, ddl->diag);
    return status;
}

int draft_resolve_key(const struct ddl *ddl, const struct definition *draft, const struct ast_key *columns,
                      struct key_definition *key)
{
    struct key_part *parts = ARENA_ARRAY(ddl->arena, struct key_part, columns->count);
    TRY_ALLOC(parts);
    for (int i = 0; i < columns->count; i++) {
        const struct ast_name *name = &columns->parts[i].column;
        parts[i] = (struct key_part){ -1, columns->parts[i].descending };
        if (name->text == NULL)
            continue;
        TRY(draft_find_column(ddl, draft, name, &parts[i].column));
        for (int j = 0; j < i; j++) {
            if (parts[j].column == parts[i].column)
                return diag_error_at(ddl->diag, ERR_COLUMN_REPEATED, name->span,
                                     "The key lists column %s twice.", name_quote_part(name->text).text);
        }
    }
    key->part_count = columns->count;
    key->parts = parts;
    return STATUS_OK;
}

int draft_primary_key(const struct definition *draft)
{
    for (int i = 0; i < draft->key_count; i++) {
        if (draft->keys[i].role == KEY_PRIMARY)
            return i;
    }
    return -1;
}

static bool same_parts(const struct key_definition *a, const struct key_definition *b)
{
    bool same = a->part_count == b->part_count;
    for (int i = 0; same && i < a->part_count; i++)
        same = a->parts[i].column == b->parts[i].column && a->parts[i].descending == b->parts[i].descending;
    return same;
}

/* `store_by` lists the key's columns, or is empty. */
static int check_table_key(const struct ddl *ddl, const struct definition *draft,
                           const struct ast_key *store_by)
{
    const struct key_definition *key = &draft->keys[0];
    for (int i = 0; i < key->part_count; i++) {
        const struct column *column = &draft->columns[key->parts[i].column];
        struct span span = i < store_by->count ? store_by->parts[i].column.span : NO_SPAN;
        if (!column->not_null || column->not_null_droppable)
            return diag_error_at(ddl->diag, ERR_NULLABLE_KEY, span,
                                 "The table is clustered on column %s, so that must be NOT NULL%s.",
                                 name_quote_part(column->name).text,
                                 column->not_null ? " NOT DROPPABLE" : "");
        if (key->role == KEY_STORAGE && i + 1 == LIMIT_KEY_PARTS)
            return diag_error_at(
                ddl->diag, ERR_LIMIT, span,
                "A key can have at most %d columns, and SYSKEY is added to those of STORE BY.",
                LIMIT_KEY_PARTS);
    }
    return STATUS_OK;
}

int draft_choose_table_key(const struct ddl *ddl, struct definition *draft, const struct ast_storage *storage)
{
    int primary = draft_primary_key(draft);
    bool can_cluster = primary >= 0 && !draft->keys[primary].droppable;
    if (storage->by_primary_key && !can_cluster)
        return diag_error(ddl->diag, ERR_BAD_DEFINITION, "STORE BY PRIMARY KEY needs a primary key%s.",
                          primary >= 0 ? " that is NOT DROPPABLE" : ", and the table has none");
    TRY(draft_resolve_key(ddl, draft, &storage->store_by, &draft->keys[0]));
    if (can_cluster && (storage->store_by.count == 0 || same_parts(&draft->keys[0], &draft->keys[primary]))) {
        draft->keys[0] = draft->keys[primary];
        definition_remove_key(draft, primary);
    }
    return check_table_key(ddl, draft, &storage->store_by);
}

int draft_check_partitioning(const struct ddl *ddl, const struct definition *draft,
                             const struct ast_storage *storage)
{
    struct key_definition unused = { 0 };
    return draft_resolve_key(ddl, draft, &storage->partition_by, &unused);
}

int draft_check_index_count(const struct ddl *ddl, const struct definition *draft)
{
    if (draft->key_count - 1 <= LIMIT_INDEXES)
        return STATUS_OK;
    return diag_error(ddl->diag, ERR_LIMIT,
                      "Table %s can have at most %d indexes, counting those of its UNIQUE constraints.",
                      name_quote(&draft->name).text, LIMIT_INDEXES);
}
