/* What the files of this folder share. Each holds one family of functions, as rows of a table, and func.c
 * lists the families. */
#ifndef FUNC_FAMILY_H
#define FUNC_FAMILY_H

#include "func/func.h"

struct function_family {
    const struct function *functions;
    int count;
};

extern const struct function_family family_operators;
extern const struct function_family family_math;
extern const struct function_family family_strings;
extern const struct function_family family_like;
extern const struct function_family family_datetimes;
extern const struct function_family family_overlaps;

/* For `type` callbacks: each checks an argument, after giving a type to one that adapts. */
int argument_text(struct call *call, const struct argument *args, int index, struct diag *diag);
int argument_number(struct call *call, const struct argument *args, int index, struct diag *diag);

/* A count or a position. Its value is then exact, with scale 0. */
int argument_whole(struct call *call, const struct argument *args, int index, struct diag *diag);

/* Whether it takes the type that its place needs. */
bool argument_adapts(const struct call *call, const struct argument *args, int index);

/* Whether it is a string literal that spells a datetime of this kind. If so it is given that type. */
bool argument_spells_datetime(struct call *call, const struct argument *args, int index, enum type_kind kind);

/* Errors of a call with one or two arguments. They quote it, and return their status. */
int call_overflow(const struct call *call, struct diag *diag, const struct value *args);
int call_division_by_zero(const struct call *call, struct diag *diag, const struct value *args);
int call_refuse(const struct call *call, struct diag *diag, const struct value *args,
                enum error_number number, const char *complaint);
int call_refuse_types(const struct call *call, struct diag *diag);

/* Sets the result of a float computation, unless it overflowed. */
int call_return_real(const struct call *call, struct diag *diag, const struct value *args, double real,
                     struct value *result);

#endif
