/* The calendar, and datetimes as text. It is the Gregorian calendar for all of the years 1 to 9999, with no
 * leap seconds. A moment is a DATE's, TIME's or TIMESTAMP's microseconds. */
#ifndef VALUE_DATETIME_H
#define VALUE_DATETIME_H

#include "value/exact.h"

#define MICROSECONDS_PER_SECOND INT64_C(1000000)
#define MICROSECONDS_PER_MINUTE INT64_C(60000000)
#define MICROSECONDS_PER_HOUR INT64_C(3600000000)
#define MICROSECONDS_PER_DAY INT64_C(86400000000)

#define DATETIME_FIRST INT64_C(-62135596800000000) /* 0001-01-01 00:00:00 */
#define DATETIME_LAST INT64_C(253402300799999999)  /* 9999-12-31 23:59:59.999999 */

struct date {
    int64_t year;
    int64_t month; /* from 1 */
    int64_t day;
};

static inline bool datetime_is_valid(int128 moment)
{
    return moment >= DATETIME_FIRST && moment <= DATETIME_LAST;
}

struct date datetime_date(int64_t moment);

/* Since midnight. */
static inline int64_t datetime_time(int64_t moment)
{
    int64_t time = moment % MICROSECONDS_PER_DAY;
    return time < 0 ? time + MICROSECONDS_PER_DAY : time;
}

/* The microseconds in one unit of the last of `scale` fraction digits. */
static inline int64_t datetime_fraction_step(int scale)
{
    return (int64_t)exact_powers_of_ten[TYPE_MAX_FRACTION - scale];
}

/* The start of a day. False if there is no such day. */
bool datetime_from_date(struct date date, int64_t *moment);

/* The months since January of the year 0. */
int64_t datetime_month_number(int64_t moment);

/* The start of a day of such a month, or of its last day if it is shorter. Outside the calendar, this and the
 * next give a moment past DATETIME_LAST. */
int64_t datetime_day_of_month(int128 month, int64_t day);

/* Stops at the end of a shorter month. With `keeps_last_day`, the last day of a month gives a last day. */
int64_t datetime_add_months(int64_t moment, int128 months, bool keeps_last_day);

/* Both count from 1, and a week starts on Sunday. */
int64_t datetime_day_of_week(int64_t moment);
int64_t datetime_day_of_year(int64_t moment);

/* By the weeks of ISO 8601: `month` is the week, and `day` counts from Monday. */
struct date datetime_iso_date(int64_t moment);

/* Reads a TYPE_DATE, TYPE_TIME or TYPE_TIMESTAMP in the ISO, US or European spelling. *scale is the number of
 * fraction digits written, up to 6. Returns NULL, or a sentence that says what is wrong. */
const char *datetime_read(enum type_kind kind, struct slice text, int64_t *moment, int *scale);

/* The same for a TIMESTAMPTZ, which is in `zone` unless the text names another or has an offset. */
const char *datetime_read_zoned(struct slice text, uint16_t zone, int64_t *moment);

/* What the clock shows: for a TIMESTAMPTZ that of its type's zone, unless that lies outside the calendar. */
int64_t datetime_local(const struct type *type, int64_t moment);

struct value_text datetime_format(const struct type *type, int64_t stored);

/* Appends +hh, with minutes and seconds if it has any. */
void datetime_append_offset(struct value_text *out, int64_t seconds);

/* Appends a separator, unless it is NUL, and then a number that is not negative in `width` digits. */
void datetime_append_field(struct value_text *out, char separator, int64_t number, int width);

/* Appends the point and `scale` digits of the fraction of a second in `microseconds`, if `scale` is not 0. */
void datetime_append_fraction(struct value_text *out, int64_t microseconds, int scale);

#endif
