/* Dates and times in their common spellings, rewritten in ISO form and in UTC. */
#include "shell/import/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DIGITS "0123456789"

enum {
    CENTURY_PIVOT = 69 /* as in strptime: 68 is 2068, and 69 is 1969 */
};

/* Of a date, as it is written. */
struct part {
    int number;
    size_t digits; /* 0 for the name of a month */
};

/* Moves past what strptime reads with this format. */
static bool take(const char **text, const char *format, struct tm *time)
{
    const char *end = strptime(*text, format, time);
    *text = end != NULL ? end : *text;
    return end != NULL;
}

static bool take_date(const char **text, struct part parts[3])
{
    struct tm names = { 0 };
    if (**text > '9' && take(text, "%a", &names))
        *text += strspn(*text, "., ");
    bool is_packed = strspn(*text, DIGITS) == strlen("yyyymmdd");
    for (int i = 0; i < 3; i++) {
        *text += i > 0 ? strspn(*text, "-/., ") : 0;
        size_t digits = !is_packed ? strspn(*text, DIGITS) : i == 0 ? 4 : 2;
        if (digits == 0 ? !take(text, "%b", &names) : digits > 4)
            return false;
        parts[i] = (struct part){ digits == 0 ? names.tm_mon + 1 : 0, digits };
        for (; digits > 0; digits--)
            parts[i].number = parts[i].number * 10 + *(*text)++ - '0';
        (void)(skip(text, "st") || skip(text, "nd") || skip(text, "rd") || skip(text, "th") ||
               skip(text, "t")); /* of Sept, or before a time */
    }
    *text += strspn(*text, ", ");
    return true;
}

static bool take_time(const char **text, const char *end, struct tm *time, struct span *fraction)
{
    if (!take(text, "%H:%M", time) || !is_digit((*text)[-2]))
        return false;
    if (take(text, ":%S", time) && (skip(text, ".") || skip(text, ","))) {
        *fraction = (struct span){ *text, strspn(*text, DIGITS) };
        *text += fraction->length;
    }
    while (fraction->length > 0 && fraction->text[fraction->length - 1] == '0')
        fraction->length--;
    (void)(skip(text, " ") || skip(text, "\u202F"));
    bool afternoon = time->tm_hour <= 12 && skip(text, "pm");
    if (afternoon || (time->tm_hour <= 12 && skip(text, "am")))
        time->tm_hour = time->tm_hour % 12 + 12 * afternoon;
    (void)skip(text, " ");
    time->tm_zone = *text < end ? "given" : NULL;
    (void)(skip(text, "UTC") || skip(text, "GMT") || skip(text, "Z"));
    return *text >= end || (take(text, "%z", time) && labs(time->tm_gmtoff) < 24L * 60 * 60);
}

static enum date_order refuse_order(struct notation *notation, const char *complaint, bool ambiguous)
{
    (void)import_advise(notation->load, ERROR_BAD_DATETIME, "Say --date-order dmy or --date-order mdy.",
                        "'%s' %s.", notation->field->value.text, complaint);
    notation->is_ambiguous = ambiguous;
    return DATES_ANY_ORDER;
}

/* DATES_ANY_ORDER if it is refused. `known` is the order that the column's other dates have shown. */
static enum date_order find_order(struct notation *notation, const struct part *parts, enum date_order *known)
{
    enum date_order asked = notation->request->date_order;
    if (parts[0].digits == 4)
        return DATES_YMD;
    if (asked == DATES_ANY_ORDER && parts[2].digits != 4)
        return refuse_order(notation, "has no year of four digits", false);
    if (parts[0].digits == 0)
        return DATES_MDY;
    if (parts[1].digits == 0)
        return asked == DATES_YMD && parts[2].digits <= 2 ? DATES_YMD : DATES_DMY;
    if (asked != DATES_ANY_ORDER)
        return asked;
    if (parts[0].number == parts[1].number || (parts[0].number > 12 && parts[1].number > 12))
        return DATES_DMY; /* the other order would give the same */
    enum date_order shown = parts[0].number > 12 ? DATES_DMY : parts[1].number > 12 ? DATES_MDY : *known;
    if (shown == DATES_ANY_ORDER)
        return refuse_order(notation, "may have its day or its month first", true);
    if (*known != DATES_ANY_ORDER && *known != shown)
        return refuse_order(notation, "has its day and month in another order than the column's other dates",
                            false);
    return *known = shown;
}

static bool set_date(struct tm *time, const struct part *parts, enum date_order order)
{
    struct part year = parts[order == DATES_YMD ? 0 : 2];
    struct part month = parts[order == DATES_MDY ? 0 : 1];
    struct part day = parts[order == DATES_YMD ? 2 : order == DATES_MDY];
    time->tm_year = year.digits == 4 ? year.number - 1900 : year.number + 100 * (year.number < CENTURY_PIVOT);
    time->tm_mon = month.number - 1;
    time->tm_mday = day.number;
    return (year.digits == 2 || year.digits == 4) && month.digits <= 2 && day.digits > 0 && day.digits <= 2;
}

/* False if the calendar has no such day or second, which timegm would carry into the next. */
static bool move_to_utc(struct tm *time)
{
    struct tm written = *time;
    time_t seconds = timegm(time) - written.tm_gmtoff;
    return time->tm_mon == written.tm_mon && time->tm_mday == written.tm_mday &&
           time->tm_sec == written.tm_sec && (written.tm_gmtoff == 0 || gmtime_r(&seconds, time) != NULL);
}

/* The engine's own spelling, which it checks itself. */
static bool is_iso(const mx_type *type, struct span value)
{
    static const char pattern[] = "0000-00-00 00:00:00.000000";
    size_t least = strlen(type->kind == MX_TYPE_DATE ? "0000-00-00" : "0000-00-00 00:00:00");
    bool whole = value.length == least ||
                 (value.length > least + 1 && value.length <= least + 1 + (size_t)type->scale);
    for (size_t i = 0; whole && i < value.length; i++)
        whole = pattern[i] == '0' ? is_digit(value.text[i]) : value.text[i] == pattern[i];
    return whole && type->kind != MX_TYPE_TIME;
}

bool value_read_datetime(struct notation *notation, struct column *column, struct span *value)
{
    const mx_type *type = column->type;
    if (is_iso(type, *value))
        return true;
    const char *at = value->text;
    const char *end = at + value->length;
    struct part parts[3] = { { 1970, 4 }, { 1, 2 }, { 1, 2 } }; /* any day serves for a TIME */
    struct tm time = { 0 };
    struct span fraction = { "", 0 };
    bool is_time = type->kind == MX_TYPE_TIME;
    const char *wanted = is_time ? "a time such as 13:45 or 13:45+02:00" : "a date such as 2026-01-31";
    if ((!is_time && !take_date(&at, parts)) || (at < end && !take_time(&at, end, &time, &fraction)) ||
        at < end)
        return value_refuse(notation, ERROR_BAD_DATETIME, wanted);
    bool is_utc = time.tm_zone != NULL && type->kind == MX_TYPE_TIMESTAMPTZ;
    enum date_order order = find_order(notation, parts, &column->date_order);
    if (order == DATES_ANY_ORDER)
        return false;
    if (!set_date(&time, parts, order) || !move_to_utc(&time))
        return value_refuse(notation, ERROR_BAD_DATETIME, is_time ? wanted : "a date that the calendar has");
    if (fraction.length > (size_t)type->scale ||
        (type->kind == MX_TYPE_DATE && time.tm_hour + time.tm_min + time.tm_sec > 0))
        return value_refuse_precision(notation, ERROR_BAD_DATETIME, type);
    char *iso = notation->scratch.data;
    size_t length = 0;
    if (!is_time)
        length += (size_t)sprintf(iso, "%04d-%02d-%02d", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday);
    if (type->kind != MX_TYPE_DATE)
        length += strftime(iso + length, sizeof " 00:00:00", is_time ? "%T" : " %T", &time);
    if (fraction.length > 0)
        length += (size_t)sprintf(iso + length, ".%.*s", (int)fraction.length, fraction.text);
    if (is_utc)
        length += (size_t)sprintf(iso + length, "Z");
    *value = (struct span){ iso, length };
    return true;
}
