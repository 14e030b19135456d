/* The calendar, and reading and writing dates and times. */
#include "value/datetime.h"

#include <stdlib.h>
#include <sys/param.h>

#include "value/exact.h"
#include "value/scan.h"
#include "value/zone.h"

enum {
    LAST_YEAR = 9999,
    DAYS_PER_400_YEARS = 146097,
};

static bool is_leap(int64_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* Since 0001-01-01. */
static int64_t days_before_year(int64_t year)
{
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

/* Month 13 gives the length of the year. */
static int64_t days_before_month(int64_t year, int64_t month)
{
    static const int days[] = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365 };
    return days[month - 1] + (month > 2 && is_leap(year));
}

/* Since 0001-01-01, which was a Monday. Only damaged bytes give a moment outside the calendar. */
static int64_t day_in_calendar(int64_t moment)
{
    if (moment < DATETIME_FIRST || moment > DATETIME_LAST)
        return 0;
    return (moment - DATETIME_FIRST) / MICROSECONDS_PER_DAY;
}

struct date datetime_date(int64_t moment)
{
    int64_t days = day_in_calendar(moment);

    /* Both estimates are right or one too low. */
    struct date date = { .year = days * 400 / DAYS_PER_400_YEARS + 1 };
    date.year += days >= days_before_year(date.year + 1);
    days -= days_before_year(date.year);
    date.month = days / 31 + 1;
    date.month += days >= days_before_month(date.year, date.month + 1);
    date.day = days - days_before_month(date.year, date.month) + 1;
    return date;
}

bool datetime_from_date(struct date date, int64_t *moment)
{
    if (date.year < 1 || date.year > LAST_YEAR || date.month < 1 || date.month > 12 || date.day < 1)
        return false;
    int64_t day_of_year = days_before_month(date.year, date.month) + date.day - 1;
    if (day_of_year >= days_before_month(date.year, date.month + 1))
        return false;
    *moment = DATETIME_FIRST + (days_before_year(date.year) + day_of_year) * MICROSECONDS_PER_DAY;
    return true;
}

static int64_t month_length(int64_t year, int64_t month)
{
    return days_before_month(year, month + 1) - days_before_month(year, month);
}

int64_t datetime_month_number(int64_t moment)
{
    struct date date = datetime_date(moment);
    return date.year * 12 + date.month - 1;
}

int64_t datetime_day_of_month(int128 month, int64_t day)
{
    struct date date = { .year = (int64_t)MAX(MIN(month / 12, INT32_MAX), 0),
                         .month = (int64_t)(month % 12) + 1,
                         .day = 1 };
    int64_t first;
    if (!datetime_from_date(date, &first))
        return DATETIME_LAST + 1;
    return first + (MIN(day, month_length(date.year, date.month)) - 1) * MICROSECONDS_PER_DAY;
}

int64_t datetime_add_months(int64_t moment, int128 months, bool keeps_last_day)
{
    int64_t month = datetime_month_number(moment);
    int64_t time = datetime_time(moment);
    bool stays_last = keeps_last_day && moment - time == datetime_day_of_month(month, 31);
    return datetime_day_of_month(month + months, stays_last ? 31 : datetime_date(moment).day) + time;
}

int64_t datetime_day_of_week(int64_t moment)
{
    return (day_in_calendar(moment) + 1) % 7 + 1;
}

int64_t datetime_day_of_year(int64_t moment)
{
    return day_in_calendar(moment) - days_before_year(datetime_date(moment).year) + 1;
}

struct date datetime_iso_date(int64_t moment)
{
    int64_t day = day_in_calendar(moment) % 7 + 1;
    int64_t thursday = moment + (4 - day) * MICROSECONDS_PER_DAY;
    return (struct date){ datetime_date(thursday).year, (datetime_day_of_year(thursday) + 6) / 7, day };
}

/* ---- Reading ---- */

struct time_of_day {
    int64_t hour;
    int64_t minute;
    int64_t second;
    int64_t microsecond;
    int scale;
};

static bool take_year(struct slice *in, int64_t *year)
{
    size_t before = in->length;
    return scan_number(in, 4, year) && before - in->length == 4;
}

static bool take_field(struct slice *in, char separator, int64_t *field)
{
    return scan_byte(in, separator) && scan_number(in, 2, field);
}

static bool take_date(struct slice *in, struct date *date)
{
    struct slice after_number = *in;
    scan_digits(&after_number);
    if (scan_byte(&after_number, '/'))
        return scan_number(in, 2, &date->month) && take_field(in, '/', &date->day) && scan_byte(in, '/') &&
               take_year(in, &date->year);
    if (scan_byte(&after_number, '.'))
        return scan_number(in, 2, &date->day) && take_field(in, '.', &date->month) && scan_byte(in, '.') &&
               take_year(in, &date->year);
    return take_year(in, &date->year) && take_field(in, '-', &date->month) && take_field(in, '-', &date->day);
}

static bool take_time(struct slice *in, struct time_of_day *time)
{
    if (!scan_number(in, 2, &time->hour))
        return false;
    char separator = in->length > 0 && in->data[0] == '.' ? '.' : ':';
    if (!take_field(in, separator, &time->minute))
        return false;
    if (scan_byte(in, separator)) {
        if (!scan_number(in, 2, &time->second))
            return false;
        time->microsecond = scan_microseconds(in, &time->scale);
    }

    scan_spaces(in);
    bool is_afternoon = scan_word(in, "pm");
    struct slice rest = *in;
    if (!is_afternoon &&
        (!scan_word(&rest, "am") || (rest.length > 0 && text_ascii_case(rest.data[0], LETTERS_LOWER) == 'e')))
        return true; /* which leaves America/... */
    *in = rest;
    if (time->hour < 1 || time->hour > 12)
        return false;
    time->hour = time->hour % 12 + (is_afternoon ? 12 : 0);
    return true;
}

static bool take_datetime(struct slice *in, enum type_kind kind, struct date *date, struct time_of_day *time)
{
    if (kind == TYPE_TIME)
        return take_time(in, time);
    if (!take_date(in, date))
        return false;
    if (kind == TYPE_DATE || in->length == 0)
        return true;
    return (scan_spaces(in) || scan_word(in, "t") || scan_byte(in, ':')) && take_time(in, time);
}

static const char *spelling_advice(enum type_kind kind)
{
    if (kind == TYPE_DATE)
        return "Write yyyy-mm-dd, mm/dd/yyyy or dd.mm.yyyy.";
    if (kind == TYPE_TIME)
        return "Write hh:mm:ss, with a fraction if need be.";
    if (kind == TYPE_TIMESTAMPTZ)
        return "Write yyyy-mm-dd hh:mm:ss, with a fraction and an offset such as +02:00 if need be.";
    return "Write yyyy-mm-dd hh:mm:ss, with a fraction if need be. For one with an offset, use TIMESTAMPTZ.";
}

/* `zone` is what follows the time. */
static const char *read_local(enum type_kind kind, struct slice text, int64_t *moment, int *scale,
                              struct slice *zone)
{
    struct slice in = scan_trim(text);
    struct date date = { .year = 1970, .month = 1, .day = 1 };
    struct time_of_day time = { 0 };
    if (!take_datetime(&in, kind, &date, &time))
        return spelling_advice(kind);
    *zone = scan_trim(in);
    if (!datetime_from_date(date, moment))
        return "The calendar has no such day.";
    if (time.hour > 23 || time.minute > 59 || time.second > 59)
        return "The day has no such time.";
    *moment += time.hour * MICROSECONDS_PER_HOUR + time.minute * MICROSECONDS_PER_MINUTE +
               time.second * MICROSECONDS_PER_SECOND + time.microsecond;
    *moment = MIN(*moment, kind == TYPE_TIME ? MICROSECONDS_PER_DAY - 1 : DATETIME_LAST); /* if rounded up */
    *scale = time.scale;
    return NULL;
}

const char *datetime_read(enum type_kind kind, struct slice text, int64_t *moment, int *scale)
{
    struct slice zone = { 0 };
    const char *fault = read_local(kind, text, moment, scale, &zone);
    if (kind != TYPE_DATE)
        scan_word(&zone, "z"); /* UTC, which is what CURRENT_TIMESTAMP gives */
    return zone.length > 0 ? spelling_advice(kind) : fault;
}

/* +h, +hh, +hhmm, +hh:mm or +hh:mm:ss */
static bool read_offset(struct slice in, int64_t *offset)
{
    int sign = scan_sign(&in) ? -1 : 1;
    size_t length = in.length;
    int64_t hours;
    int64_t minutes = 0;
    int64_t seconds = 0;
    if (!scan_number(&in, 4, &hours))
        return false;
    if (length - in.length > 2) {
        minutes = hours % 100;
        hours /= 100;
    } else if (in.length > 0 &&
               (!take_field(&in, ':', &minutes) || (in.length > 0 && !take_field(&in, ':', &seconds)))) {
        return false;
    }
    *offset = sign * ((hours * 60 + minutes) * 60 + seconds) * MICROSECONDS_PER_SECOND;
    return in.length == 0 && hours < 24 && minutes < 60 && seconds < 60;
}

const char *datetime_read_zoned(struct slice text, uint16_t zone, int64_t *moment)
{
    struct slice name = { 0 };
    int scale;
    int64_t offset = 0;
    const char *fault = read_local(TYPE_TIMESTAMPTZ, text, moment, &scale, &name);
    if (fault != NULL)
        return fault;
    if (name.length > 0 && (name.data[0] == '+' || name.data[0] == '-')) {
        if (!read_offset(name, &offset))
            return spelling_advice(TYPE_TIMESTAMPTZ);
        *moment -= offset;
    } else if (name.length != 1 || !scan_word(&name, "z")) {
        struct diag unheard;
        diag_clear(&unheard);
        if (name.length > 0 && zone_find(&unheard, name, &zone) != STATUS_OK)
            return "Its time zone is not known. Write an offset such as +02:00, or a name such as "
                   "Europe/Berlin.";
        *moment = zone_to_utc(zone, *moment);
    }
    return datetime_is_valid(*moment) ? NULL : "In UTC it falls outside the years 1 to 9999.";
}

int64_t datetime_local(const struct type *type, int64_t moment)
{
    if (type->kind != TYPE_TIMESTAMPTZ || !datetime_is_valid(moment))
        return moment;
    int64_t local = zone_to_local(type->zone, moment);
    return datetime_is_valid(local) ? local : moment;
}

/* ---- Writing ---- */

void datetime_append_field(struct value_text *out, char separator, int64_t number, int width)
{
    if (separator != '\0')
        out->text[out->length++] = separator;
    for (int place = width - 1; place >= 0; place--, number /= 10)
        out->text[out->length + (size_t)place] = (char)('0' + number % 10);
    out->length += (size_t)width;
    out->text[out->length] = '\0';
}

void datetime_append_fraction(struct value_text *out, int64_t microseconds, int scale)
{
    if (scale > 0)
        datetime_append_field(out, '.', microseconds / datetime_fraction_step(scale), scale);
}

void datetime_append_offset(struct value_text *out, int64_t seconds)
{
    int64_t size = llabs(seconds);
    datetime_append_field(out, seconds < 0 ? '-' : '+', size / 3600, 2);
    if (size % 3600 != 0)
        datetime_append_field(out, ':', size / 60 % 60, 2);
    if (size % 60 != 0)
        datetime_append_field(out, ':', size % 60, 2);
}

struct value_text datetime_format(const struct type *type, int64_t stored)
{
    int64_t moment = datetime_local(type, stored);
    struct value_text out = { .length = 0 };
    if (type->kind != TYPE_TIME) {
        struct date date = datetime_date(moment);
        datetime_append_field(&out, '\0', date.year, 4);
        datetime_append_field(&out, '-', date.month, 2);
        datetime_append_field(&out, '-', date.day, 2);
    }
    if (type->kind != TYPE_DATE) {
        int64_t time = datetime_time(moment);
        datetime_append_field(&out, type->kind == TYPE_TIME ? '\0' : ' ', time / MICROSECONDS_PER_HOUR, 2);
        datetime_append_field(&out, ':', time / MICROSECONDS_PER_MINUTE % 60, 2);
        datetime_append_field(&out, ':', time / MICROSECONDS_PER_SECOND % 60, 2);
        datetime_append_fraction(&out, time % MICROSECONDS_PER_SECOND, type->scale);
    }
    if (type->kind == TYPE_TIMESTAMPTZ)
        datetime_append_offset(&out, (moment - stored) / MICROSECONDS_PER_SECOND);
    return out;
}
