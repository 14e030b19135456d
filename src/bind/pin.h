/* Pinning the meaning of a view's query while CREATE VIEW binds it: noting what it depends on, and rewriting
 * its text so that neither another default schema nor a column added to a table changes what it names.
 *
 * The calls do nothing in any other statement, or inside the views that the query reads. */
#ifndef BIND_PIN_H
#define BIND_PIN_H

#include "bind/rewrite.h"
#include "bind/scope.h"

struct pins {
    struct rewrite rewrite;
    struct bound_view *view;
};

int pin_name(struct binder *binder, const struct ast_object_name *written, const struct object_name *name);

/* `columns` are those of a table or a view, in its order. Whichever is named from now on is depended on. */
int pin_object(struct binder *binder, const struct definition *object, struct column_list *columns);

/* A column of `block` that was written at `span` without a qualifier. */
int pin_column(struct binder *binder, struct span span, const struct block *block,
               const struct named_column *column);

int pin_star(struct binder *binder, const struct ast_item *star, const struct column_list *columns);
int pin_natural_join(struct binder *binder, const struct ast_join *join, const struct column_list *common);

#endif
