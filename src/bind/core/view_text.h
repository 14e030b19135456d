/* Preparing the query of CREATE VIEW to be stored, while it is bound: noting what it depends on, and
 * qualifying its names, so that neither another default schema nor a column added to a table changes what
 * it means.
 *
 * The calls do nothing in any other statement, or inside the views that the query reads. */
#ifndef BIND_CORE_VIEW_TEXT_H
#define BIND_CORE_VIEW_TEXT_H

#include "bind/core/scope.h"
#include "bind/core/text_edit.h"

struct view_text {
    struct text_edits text_edits;
    struct bound_view *view;
};

/* A column as SQL, after the qualifier if that has an `object`. NULL if memory has run out. */
const char *spell_column(struct arena *arena, struct object_name qualifier, const char *column);

int view_text_note_name(struct binder *binder, const struct ast_object_name *written,
                        const struct object_name *name);

/* `columns` are those of a table or a view, in its order. Whichever is named from now on is depended on. */
int view_text_note_object(struct binder *binder, const struct definition *object,
                          struct column_list *columns);

/* A column of `block` that was written at `span` without a qualifier. */
int view_text_note_column(struct binder *binder, struct span span, const struct block *block,
                          const struct named_column *column);

int view_text_note_star(struct binder *binder, const struct ast_item *star,
                        const struct column_list *columns);
int view_text_note_natural_join(struct binder *binder, const struct ast_join *join,
                                const struct column_list *common);

#endif
