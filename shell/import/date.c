/* Dates and times in their common spellings, rewritten in ISO form and in UTC. */
#include "shell/import/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    CENTURY_PIVOT = 69 /* as in strptime: 68 is 2068, and 69 is 1969 */
};

struct part {
    int number;
    size_t digits; /* 0 for the name of a month */
};

struct moment {
    const char *rest;     /* of the text */
    struct part parts[3]; /* of the date, as written */
    bool dotted;
    struct tm time;
    struct span fraction;
};

/* What strptime reads with this format. */
static bool take(struct moment *moment, const char *format)
{
    const char *end = strptime(moment->rest, format, &moment->time);
    moment->rest = end != NULL ? end : moment->rest;
    return end != NULL;
}

static bool take_word(struct moment *moment, const char *word)
{
    bool found = strncasecmp(moment->rest, word, strlen(word)) == 0;
    moment->rest += found ? strlen(word) : 0;
    return found;
}

static bool take_date(struct moment *moment)
{
    if (!is_digit(*moment->rest) && take(moment, "%a"))
        moment->rest += strspn(moment->rest, "., ");
    for (struct part *part = moment->parts; part < moment->parts + 3; part++) {
        moment->dotted |= *moment->rest == '.';
        moment->rest += part > moment->parts ? strspn(moment->rest, "-/., ") : 0;
        part->digits = strspn(moment->rest, "0123456789");
        if (part->digits == 0 ? !take(moment, "%b") : part->digits > 8)
            return false;
        part->number = part->digits == 0 ? moment->time.tm_mon + 1 : (int)strtol(moment->rest, NULL, 10);
        moment->rest += part->digits;
        if (part->digits == 0 && part->number == 9)
            (void)take_word(moment, "t"); /* Sept */
        else if (*moment->rest > '9')
            (void)(take_word(moment, "st") || take_word(moment, "nd") || take_word(moment, "rd") ||
                   take_word(moment, "th"));
        if (part == moment->parts && part->digits == 8) {
            part[2] = (struct part){ part->number % 100, 2 };
            part[1] = (struct part){ part->number / 100 % 100, 2 };
            part[0] = (struct part){ part->number / 10000, 4 };
            break;
        }
    }
    moment->rest += strspn(moment->rest, "Tt, ");
    return true;
}

static bool take_time(struct moment *moment)
{
    if (!take(moment, "%H:%M") || !is_digit(moment->rest[-2]))
        return false;
    if (take(moment, ":%S") && (*moment->rest == '.' || *moment->rest == ',')) {
        moment->fraction = (struct span){ moment->rest + 1, strspn(moment->rest + 1, "0123456789") };
        moment->rest += 1 + moment->fraction.length;
    }
    while (moment->fraction.length > 0 && moment->fraction.text[moment->fraction.length - 1] == '0')
        moment->fraction.length--;
    (void)(take_word(moment, " ") || take_word(moment, "\u202F"));
    int hour = moment->time.tm_hour;
    bool afternoon = hour <= 12 && take_word(moment, "pm");
    if (afternoon || (hour <= 12 && take_word(moment, "am")))
        moment->time.tm_hour = hour % 12 + 12 * afternoon;
    (void)take_word(moment, " ");
    (void)(take_word(moment, "UTC") || take_word(moment, "GMT") || take_word(moment, "Z"));
    return *moment->rest == '\0' || (take(moment, "%z") && labs(moment->time.tm_gmtoff) < 24L * 60 * 60);
}

static bool refuse_order(struct notation *notation, struct span value, const char *complaint, bool ambiguous)
{
    (void)fault_advise(notation->fault, ERROR_BAD_DATETIME, "Say --date-order dmy or --date-order mdy.",
                       "'%s' %s.", span_excerpt(value).text, complaint);
    notation->fault->ambiguous = ambiguous;
    return false;
}

/* For a date of three numbers that ends with its year. `known` is the order of the column's other dates. No
 * country writes dots with the month first. */
static bool learn_order(struct notation *notation, const struct moment *moment, struct span value,
                        enum date_order *known)
{
    int first = moment->parts[0].number;
    int second = moment->parts[1].number;
    if (first == second || (first > 12 && second > 12))
        return true;
    enum date_order shown = moment->dotted && *known == DATES_ANY_ORDER ? DATES_DMY : *known;
    if (first > 12 || second > 12)
        shown = first > 12 ? DATES_DMY : DATES_MDY;
    if (shown == DATES_ANY_ORDER)
        return refuse_order(notation, value, "may have its day or its month first", true);
    if (*known != DATES_ANY_ORDER && *known != shown)
        return refuse_order(notation, value,
                            "has its day and month in another order than the column's other dates", false);
    *known = shown;
    return true;
}

static bool arrange(struct notation *notation, struct moment *moment, struct span value,
                    enum date_order *known)
{
    const struct part *parts = moment->parts;
    enum date_order order = notation->request->date_order;
    if (parts[0].digits == 4) {
        order = DATES_YMD;
    } else if (order == DATES_ANY_ORDER && parts[2].digits == 2) {
        return refuse_order(notation, value, "has no year of four digits", false);
    } else if (parts[0].digits == 0) {
        order = DATES_MDY;
    } else if (parts[1].digits == 0) {
        order = order == DATES_YMD && parts[2].digits <= 2 ? DATES_YMD : DATES_DMY;
    } else if (order == DATES_ANY_ORDER && parts[2].digits == 4) {
        if (!learn_order(notation, moment, value, known))
            return false;
        order = *known;
    }
    struct part year = parts[order == DATES_YMD ? 0 : 2];
    struct part month = parts[order == DATES_MDY ? 0 : 1];
    struct part day = parts[order == DATES_YMD ? 2 : order == DATES_MDY];
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 || day.digits > 2)
        return value_refuse(notation, ERROR_BAD_DATETIME, value, "a date");
    moment->time.tm_year =
        year.digits == 4 ? year.number - 1900 : year.number + 100 * (year.number < CENTURY_PIVOT);
    moment->time.tm_mon = month.number - 1;
    moment->time.tm_mday = day.number;
    return true;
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

bool value_read_datetime(struct notation *notation, enum date_order *order, const mx_type *type,
                         struct span *value)
{
    if (is_iso(type, *value))
        return true;
    char *text = memcpy(notation->scratch.data, value->text, value->length);
    text[value->length] = '\0';
    const char *end = text + value->length;
    struct moment moment = { .rest = text, .time.tm_mday = 1 };
    const struct tm *time = &moment.time;
    bool is_time = type->kind == MX_TYPE_TIME;
    const char *wanted = is_time ? "a time such as 13:45 or 13:45+02:00" : "a date such as 2026-01-31";
    if ((!is_time && !take_date(&moment)) || (moment.rest < end && !take_time(&moment)) || moment.rest < end)
        return value_refuse(notation, ERROR_BAD_DATETIME, *value, wanted);
    if (!is_time && !arrange(notation, &moment, *value, order))
        return false;
    if (!move_to_utc(&moment.time))
        return value_refuse(notation, ERROR_BAD_DATETIME, *value,
                            is_time ? wanted : "a date that the calendar has");
    if (moment.fraction.length > (size_t)type->scale ||
        (type->kind == MX_TYPE_DATE && time->tm_hour + time->tm_min + time->tm_sec > 0))
        return value_refuse_precision(notation, ERROR_BAD_DATETIME, *value, type);
    char iso[VALUE_DATETIME_SIZE];
    int length =
        is_time ? 0 : sprintf(iso, "%04d-%02d-%02d", time->tm_year + 1900, time->tm_mon + 1, time->tm_mday);
    if (type->kind != MX_TYPE_DATE)
        length += (int)strftime(iso + length, sizeof " 00:00:00", is_time ? "%T" : " %T", time);
    if (moment.fraction.length > 0)
        length += sprintf(iso + length, ".%.*s", (int)moment.fraction.length, moment.fraction.text);
    *value = (struct span){ memcpy(text, iso, (size_t)length), (size_t)length };
    return true;
}
