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
extern const struct function_family family_rounding;
extern const struct function_family family_strings;
extern const struct function_family family_concatenation;
extern const struct function_family family_codes;
extern const struct function_family family_like;
extern const struct function_family family_datetimes;
extern const struct function_family family_calendar;
extern const struct function_family family_date_text;
extern const struct function_family family_overlaps;
extern const struct function_family family_users;
extern const struct function_family family_zones;
extern const struct function_family family_extremes;
extern const struct function_family family_fields;
extern const struct function_family family_regex;
extern const struct function_family family_random;
extern const struct function_family family_digests;
extern const struct function_family family_json_access;
extern const struct function_family family_json_build;
extern const struct function_family family_series, family_postgres;

struct aggregate_family {
    const struct aggregate *aggregates;
    int count;
};

extern const struct aggregate_family family_aggregates;
extern const struct aggregate_family family_ordered_aggregates;

/* For `type` callbacks: each checks an argument, after giving a type to one that adapts. */
int argument_text(struct call *call, const struct argument *args, int index, struct diag *diag);
int argument_number(struct call *call, const struct argument *args, int index, struct diag *diag);
int argument_json(struct call *call, const struct argument *args, int index, struct diag *diag);
int argument_boolean(struct call *call, const struct argument *args, int index, struct diag *diag);

/* argument_text for each of them. */
int arguments_text(struct call *call, const struct argument *args, struct diag *diag);

/* Any type will do; one that has none is TEXT. */
void arguments_any(struct call *call);

/* A count or a position. Its value is then exact, with scale 0; a fraction is dropped, as by CAST. */
int argument_whole(struct call *call, const struct argument *args, int index, struct diag *diag);

/* A DATE, a TIME or a TIMESTAMP; and one of those that have a day. */
int argument_datetime(struct call *call, const struct argument *args, int index, struct diag *diag);
int argument_dated(struct call *call, const struct argument *args, int index, struct diag *diag);

/* A word that is known when the statement is prepared, in upper case. It is empty, and so matches nothing, if
 * the argument is anything else. */
struct word {
    char text[32];
};
struct word argument_word(const struct call *call, const struct argument *args, int index);
int argument_refuse_word(const struct call *call, const struct argument *args, int index, struct diag *diag,
                         const char *choices);

/* Whether it is a literal with scale 0. Ask before argument_whole, which may change its type. */
bool argument_known_whole(const struct call *call, const struct argument *args, int index, int128 *number);

/* Whether it takes the type that its place needs. */
bool argument_adapts(const struct call *call, const struct argument *args, int index);

/* Whether it is a string literal that spells a datetime of this kind. If so it is given that type. */
bool argument_spells_datetime(struct call *call, const struct argument *args, int index, enum type_kind kind);

/* The same for one that spells an interval with its units. */
bool argument_spells_interval(struct call *call, const struct argument *args, int index);

/* Errors of a call with one or two arguments. They quote it, and return their status. */
int call_overflow(const struct call *call, struct diag *diag, const struct value *args);
int call_division_by_zero(const struct call *call, struct diag *diag, const struct value *args);
int call_refuse(const struct call *call, struct diag *diag, const struct value *args,
                enum error_number number, const char *complaint);
int call_refuse_types(const struct call *call, struct diag *diag);

/* For a count or a length that is below zero. */
int call_refuse_negative(const struct call *call, struct diag *diag, const struct value *args, int index,
                         enum error_number number);

/* A VARCHAR for at most this many characters; TEXT if that is 0, for no bound, or too many. */
struct type call_text_type(int128 length);

/* Sets the result to `size` bytes, for the caller to write at *room. Too many are refused first. */
int call_make_room(const struct call *call, struct diag *diag, struct arena *arena, int128 size, char **room,
                   struct value *result);

/* Sets the result to a copy of some bytes. */
int call_return_copy(struct arena *arena, const char *data, size_t size, struct value *result);

/* Sets the result to a text of any length, which `build` appends; as JSON, if that is the call's type. */
typedef int call_build_fn(const struct call *call, struct diag *diag, struct arena *arena,
                          const struct value *args, struct buffer *out);
int call_return_built(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, call_build_fn *build, struct value *result);

/* Sets the result of a float computation, unless it overflowed. */
int call_return_real(const struct call *call, struct diag *diag, const struct value *args, double real,
                     struct value *result);

#endif
