/* The system view COMMENTS, and the walk over an object's comments that DEFINITIONS shares. */
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "catalog/print.h"
#include "catalog/system/row.h"
#include "catalog/system/view.h"

int system_each_comment(const struct definition *object, system_comment_fn *take, void *context)
{
    const char *kind = object_kind_keyword(object->kind);
    if (object->comment != NULL)
        TRY(take(context, object, &(struct comment){ kind, object->name, NULL, object->comment }));
    for (const struct column *column = object->columns;
         column != NULL && column < object->columns + object->column_count; column++) {
        if (column->comment != NULL)
            TRY(take(context, object,
                     &(struct comment){ kind, object->name, column->name, column->comment }));
    }
    for (int i = 0; i < object->key_count; i++) {
        const struct key_definition *key = &object->keys[i];
        if (key->comment != NULL)
            TRY(take(
                context, object,
                &(struct comment){ "INDEX", name_beside(&object->name, key->name), NULL, key->comment }));
    }
    return STATUS_OK;
}

static const struct system_column columns[] = { NAME_COLUMNS("OBJECT"), TEXT_COLUMN("OBJECT_TYPE"),
                                                TEXT_COLUMN("COLUMN_NAME"), TEXT_COLUMN("COMMENT_TEXT") };

static int add_comment(void *rows, const struct definition *owner, const struct comment *comment)
{
    struct system_row row = { 0 };
    system_put_name(&row, &owner->name, name_last(&comment->name));
    system_put_text(&row, comment->kind);
    system_put_text(&row, comment->column);
    system_put_text(&row, comment->text);
    return system_add(rows, &row);
}

static int describe(const struct system_rows *rows, const struct definition *object)
{
    struct system_rows copy = *rows;
    return system_each_comment(object, add_comment, &copy);
}

const struct system_view system_comments = SYSTEM_VIEW("COMMENTS", columns, .describe = describe);
