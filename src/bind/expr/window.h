/* Window functions. Each stands in its expression as a slot. Those with the same partition and order share a
 * window, and each window becomes a sort with a REL_WINDOW above it. */
#ifndef BIND_EXPR_WINDOW_H
#define BIND_EXPR_WINDOW_H

#include "bind/tree.h"

struct ast_expr;
struct ast_window;
struct binder;
struct windowing;

/* The name of a function that needs OVER; then NULL. */
const char *window_function_name(int index);

/* A call with OVER, or of such a function. */
int bind_window_call(struct binder *binder, const struct ast_expr *ast, struct expr **expr);

/* Binds the call over this window, as one of `windowing`. */
int windowing_bind(struct binder *binder, const struct ast_expr *call, const struct ast_window *over,
                   struct windowing *windowing, struct expr **expr);

/* The parts of that, for the sequence functions. An input is a slot with the value in each row. */
int windowing_input(struct binder *binder, struct windowing *windowing, struct expr *value, int *slot);
int windowing_find(struct binder *binder, struct windowing *windowing, const struct ast_window *ast,
                   struct window **window);
int window_add(struct binder *binder, struct window *window, struct window_function *function,
               struct slot description);

int windowing_count(const struct windowing *windowing);
bool windowing_gives(const struct windowing *windowing, int slot);

/* Puts the windows on top of *rel. */
int windowing_apply(struct binder *binder, const struct windowing *windowing, bool is_sorted,
                    struct rel **rel);

#endif
