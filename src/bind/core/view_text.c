/* Editing a view's query so that it can be stored. The names of tables and columns are qualified, and *
 * and NATURAL JOIN are written out. */
#include "bind/core/view_text.h"

#include <string.h>

#include "catalog/definition.h"
#include "catalog/name.h"

static bool is_editing(const struct binder *binder)
{
    return binder->view_text != NULL && !binder->environment.in_stored_text;
}

int view_text_note_name(struct binder *binder, const struct ast_object_name *written,
                        const struct object_name *name)
{
    if (!is_editing(binder))
        return STATUS_OK;
    return text_edits_add(&binder->view_text->text_edits, written->span, name_print(binder->arena, name));
}

static int depend_on(struct binder *binder, const struct definition *object, bool **flags)
{
    struct bound_view *view = binder->view_text->view;
    for (int i = 0; i < view->dependency_count; i++) {
        *flags = view->dependencies[i].columns;
        if (view->dependencies[i].object == object)
            return STATUS_OK;
    }
    TRY_ALLOC(*flags = ARENA_ARRAY(binder->arena, bool, object->column_count));
    TRY(LIST_GROW(binder, view->dependencies, view->dependency_count));
    view->dependencies[view->dependency_count++] = (struct dependency){ object, *flags };
    return STATUS_OK;
}

int view_text_note_object(struct binder *binder, const struct definition *object, struct column_list *columns)
{
    if (!is_editing(binder))
        return STATUS_OK;
    bool *flags = NULL;
    TRY(depend_on(binder, object, &flags));
    for (int i = 0; i < object->column_count; i++)
        columns->items[i].is_named = &flags[i];
    return STATUS_OK;
}

static bool names_only(const struct column_list *columns, const struct named_column *column)
{
    int index = 0;
    return column->name != NULL && column_list_find(columns, column->name, &index) == 1 &&
           columns->items[index].slot == column->slot;
}

/* Whether another range takes the qualifier, between the innermost block and the one that has `range`. */
static bool is_shadowed(const struct binder *binder, const struct block *owner, const struct range *range,
                        bool in_full)
{
    for (const struct block *block = binder->environment.block; block != owner->outer; block = block->outer) {
        for (int i = 0; i < block->from->range_count; i++) {
            const struct range *other = &block->from->ranges[i];
            if (other != range && strcmp(other->name, range->name) == 0 &&
                (!in_full || (other->table != NULL && name_equal(other->table, range->table))))
                return true;
        }
    }
    return false;
}

/* The qualifier that leads to the column, which has no `object` if there is none. */
static struct object_name find_qualifier(const struct binder *binder, const struct block *block,
                                         const struct named_column *column)
{
    for (int i = 0; i < block->from->range_count; i++) {
        const struct range *range = &block->from->ranges[i];
        if (!names_only(&range->columns, column))
            continue;
        if (!is_shadowed(binder, block, range, false))
            return (struct object_name){ .object = range->name };
        if (range->table != NULL && !is_shadowed(binder, block, range, true))
            return *range->table;
    }
    return (struct object_name){ 0 };
}

const char *spell_column(struct arena *arena, struct object_name qualifier, const char *column)
{
    const char *name = name_print(arena, &(struct object_name){ .object = column });
    if (name == NULL || qualifier.object == NULL)
        return name;
    const char *prefix = name_print(arena, &qualifier);
    return prefix == NULL ? NULL : arena_printf(arena, "%s.%s", prefix, name);
}

/* No other table can come to have a column of the same name. */
static bool reads_one_table(const struct binder *binder)
{
    const struct block *block = binder->environment.block;
    return block->outer == NULL && block->from->range_count == 1 &&
           block->from->ranges[0].columns.count == block->from->columns.count;
}

int view_text_note_column(struct binder *binder, struct span span, const struct block *block,
                          const struct named_column *column)
{
    if (!is_editing(binder) || reads_one_table(binder))
        return STATUS_OK;
    struct object_name qualifier = find_qualifier(binder, block, column);
    return text_edits_add(&binder->view_text->text_edits, span,
                          spell_column(binder->arena, qualifier, column->name));
}

/* The columns that are not hidden, with commas between. *text is NULL if one of them cannot be named. */
static int spell_columns(struct binder *binder, const struct column_list *columns, bool qualifies,
                         const char **text)
{
    const struct block *block = binder->environment.block;
    const char **names = ARENA_ARRAY(binder->arena, const char *, columns->count + 1);
    TRY_ALLOC(names);
    size_t size = 1;
    int count = 0;
    *text = NULL;
    for (int i = 0; i < columns->count; i++) {
        const struct named_column *column = &columns->items[i];
        if (column->hidden)
            continue;
        struct object_name qualifier =
            qualifies ? find_qualifier(binder, block, column) : (struct object_name){ 0 };
        if (qualifier.object == NULL && !names_only(qualifies ? &block->from->columns : columns, column))
            return STATUS_OK;
        TRY_ALLOC(names[count] = spell_column(binder->arena, qualifier, column->name));
        size += strlen(names[count++]) + strlen(", ");
    }
    char *end = ARENA_ARRAY(binder->arena, char, size);
    TRY_ALLOC(*text = end);
    for (int i = 0; i < count; i++)
        end = stpcpy(i == 0 ? end : stpcpy(end, ", "), names[i]);
    return STATUS_OK;
}

/* A star over nothing but derived tables can stay, since their own select lists are written out. */
static int check_kept_star(struct binder *binder, const struct ast_item *star,
                           const struct column_list *columns)
{
    for (int i = 0; i < columns->count; i++) {
        if (columns->items[i].is_named != NULL) {
            return diag_error_at(
                binder->diag, ERR_AMBIGUOUS_COLUMN, star->span,
                "A view keeps * as a list of names, and a column here has no name of its own. "
                "Name the columns of each derived table.");
        }
    }
    return STATUS_OK;
}

int view_text_note_star(struct binder *binder, const struct ast_item *star, const struct column_list *columns)
{
    if (!is_editing(binder))
        return STATUS_OK;
    const char *list = NULL;
    TRY(spell_columns(binder, columns, !reads_one_table(binder), &list));
    if (list == NULL)
        return check_kept_star(binder, star, columns);
    if (star->is_whole_table)
        list = arena_printf(binder->arena, "SELECT %s FROM", list);
    return text_edits_add(&binder->view_text->text_edits, star->span, list);
}

int view_text_note_natural_join(struct binder *binder, const struct ast_join *join,
                                const struct column_list *common)
{
    static const char *const WORDS[] = {
        [AST_JOIN_INNER] = " JOIN ",
        [AST_JOIN_LEFT] = " LEFT JOIN ",
        [AST_JOIN_RIGHT] = " RIGHT JOIN ",
        [AST_JOIN_FULL] = " FULL JOIN ",
    };
    if (!is_editing(binder) || !join->natural)
        return STATUS_OK;
    const char *list = NULL;
    TRY(spell_columns(binder, common, false, &list));
    const char *condition =
        common->count == 0 ? " ON TRUE" : arena_printf(binder->arena, " USING (%s)", list);
    int left_end = join->left->span.offset + join->left->span.length;
    struct span right = join->right->span;
    struct text_edits *text_edits = &binder->view_text->text_edits;
    TRY(text_edits_add(text_edits, (struct span){ left_end, right.offset - left_end }, WORDS[join->kind]));
    return text_edits_add(text_edits, (struct span){ right.offset + right.length, 0 }, condition);
}
