/* Arithmetic on datetimes and intervals, for the operators and OVERLAPS. */
#ifndef FUNC_TEMPORAL_H
#define FUNC_TEMPORAL_H

#include "func/func.h"

/* Whether either of two operands is a datetime or an interval. If so, these type the call and choose what it
 * runs. */
bool temporal_has_operand(const struct call *call);
int temporal_sum_type(struct call *call, const struct argument *args, struct diag *diag);
int temporal_difference_type(struct call *call, const struct argument *args, struct diag *diag);
int temporal_product_type(struct call *call, const struct argument *args, struct diag *diag);
int temporal_quotient_type(struct call *call, const struct argument *args, struct diag *diag);

/* Whether the first is a datetime to which the second, an interval, can be added. */
bool temporal_can_move(const struct type *datetime, const struct type *interval);

/* The way back from datetime_local. */
int128 temporal_from_local(const struct type *datetime, int128 local);

/* Adds an amount of an interval. A TIME goes round the clock. A TIMESTAMPTZ goes by its zone's calendar,
 * unless the interval has hours or less. False outside the years 1 to 9999. */
bool temporal_move(const struct type *datetime, const struct type *interval, int128 amount, int128 *moment);

/* The same fields, with room for what a computation may give. */
struct type temporal_roomy_interval(const struct type *interval);

/* Its fields and all the smaller ones of its class, for a result that may have a fraction of the last. */
struct type temporal_fine_interval(const struct type *interval);

#endif
