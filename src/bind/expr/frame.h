/* The frame of a window: which rows of a partition a function is given for each. */
#ifndef BIND_EXPR_FRAME_H
#define BIND_EXPR_FRAME_H

#include <stdbool.h>

struct ast_expr;
struct ast_window;
struct binder;
struct expr;
struct frame;
struct window;

int bind_frame(struct binder *binder, const struct ast_window *ast, const struct window *window,
               struct frame *frame);

/* A number of rows, as a LARGEINT. */
int bind_row_offset(struct binder *binder, const struct ast_expr *ast, struct expr **count);

bool frames_equal(const struct frame *a, const struct frame *b);

#endif
