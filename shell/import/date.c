/* Dates and times in their common spellings, rewritten in ISO form. The engine checks the calendar. */
#include "shell/import/value.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    ISO_SIZE = 64,
    CENTURY_PIVOT = 69 /* as in strptime: 68 is 2068, and 69 is 1969 */
};

struct part {
    int number;
    size_t digits; /* 0 for the name of a month */
};

struct moment {
    struct part parts[3]; /* of the date, as written */
    bool dotted;
    int year, month, day;
    int hour, minute, second;
    struct span fraction;
};

static bool take_number(struct span *rest, struct part *part)
{
    *part = (struct part){ 0 };
    for (; rest->length > 0 && is_digit(rest->text[0]) && part->digits < 8; rest->length--, part->digits++)
        part->number = part->number * 10 + (*rest->text++ - '0');
    return part->digits > 0;
}

/* One of the names, or three letters or more of it. Counted from 1; 0 if there is none. */
static int take_name(struct span *rest, const char *const *names)
{
    size_t length = 0;
    while (length < rest->length && isalpha((unsigned char)rest->text[length]))
        length++;
    for (int i = 0; length >= 3 && names[i] != NULL; i++) {
        if (strncasecmp(rest->text, names[i], length) == 0) {
            *rest = (struct span){ rest->text + length, rest->length - length };
            return i + 1;
        }
    }
    return 0;
}

static void skip(struct span *rest, const char *separators)
{
    for (; rest->length > 0 && rest->text[0] != '\0' && strchr(separators, rest->text[0]) != NULL;
         rest->length--)
        rest->text++;
}

static bool take_date(struct span *rest, struct moment *moment)
{
    static const char *const days[] = { "monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL };
    static const char *const months[] = { "january",  "february", "march",  "april",     "may",
                                          "june",     "july",     "august", "september", "october",
                                          "november", "december", NULL };
    if (take_name(rest, days) > 0)
        skip(rest, ", ");
    for (int i = 0; i < 3; i++) {
        struct part *part = &moment->parts[i];
        moment->dotted |= i > 0 && span_take(rest, ".");
        skip(rest, i > 0 ? "-/, " : "");
        if (take_number(rest, part))
            (void)(span_take(rest, "st") || span_take(rest, "nd") || span_take(rest, "rd") ||
                   span_take(rest, "th"));
        else if ((part->number = take_name(rest, months)) == 0)
            return false;
        if (i == 0 && part->digits == 8) {
            moment->parts[2] = (struct part){ part->number % 100, 2 };
            moment->parts[1] = (struct part){ part->number / 100 % 100, 2 };
            *part = (struct part){ part->number / 10000, 4 };
            break;
        }
    }
    return true;
}

static bool take_time(struct span *rest, struct moment *moment)
{
    struct part hour;
    struct part minute;
    struct part second = { .digits = 2 };
    if (!take_number(rest, &hour) || !span_take(rest, ":") || !take_number(rest, &minute))
        return false;
    if (span_take(rest, ":") && take_number(rest, &second) &&
        (span_take(rest, ".") || span_take(rest, ","))) {
        moment->fraction = *rest;
        skip(rest, "0123456789");
        moment->fraction.length -= rest->length;
    }
    while (moment->fraction.length > 0 && moment->fraction.text[moment->fraction.length - 1] == '0')
        moment->fraction.length--;
    (void)(span_take(rest, " ") || span_take(rest, "\u202F"));
    bool afternoon = span_take(rest, "pm");
    bool of_twelve = afternoon || span_take(rest, "am");
    moment->hour = of_twelve ? hour.number % 12 + 12 * afternoon : hour.number;
    moment->minute = minute.number;
    moment->second = second.number;
    return hour.digits <= 2 && minute.digits == 2 && second.digits == 2 && (!of_twelve || hour.number <= 12);
}

static bool is_utc(struct span zone)
{
    static const char *const names[] = { "", "Z", "UTC", "GMT", "+00", "+0000", "+00:00" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_is(zone, names[i]))
            return true;
    }
    return false;
}

static bool refuse_order(struct notation *notation, struct span value, const char *complaint)
{
    const char *option = import_spelling(notation->request, "--date-order");
    return fault_set(notation->fault, ERROR_BAD_DATETIME, "'%s' %s. Say %s dmy or %s mdy.",
                     span_excerpt(value).text, complaint, option, option);
}

/* For a date of three numbers that ends with its year. `known` is the order of the column's other dates. */
static bool find_order(struct notation *notation, const struct moment *moment, struct span value,
                       enum date_order *known)
{
    int first = moment->parts[0].number;
    int second = moment->parts[1].number;
    if (first == second || (first > 12 && second > 12))
        return true;
    enum date_order shown = moment->dotted && *known == DATES_ANY_ORDER ? DATES_DMY : *known;
    if (first > 12 || second > 12)
        shown = first > 12 ? DATES_DMY : DATES_MDY;
    if (shown == DATES_ANY_ORDER) {
        (void)refuse_order(notation, value, "may have its day or its month first");
        notation->fault->ambiguous = true;
        return false;
    }
    if (*known != DATES_ANY_ORDER && *known != shown)
        return refuse_order(notation, value,
                            "has its day and month in another order than the column's other dates");
    *known = shown;
    return true;
}

static bool arrange(struct notation *notation, struct moment *moment, struct span value,
                    enum date_order *known)
{
    static const int places[][3] = { [DATES_ANY_ORDER] = { 2, 1, 0 },
                                     [DATES_DMY] = { 2, 1, 0 },
                                     [DATES_MDY] = { 2, 0, 1 },
                                     [DATES_YMD] = { 0, 1, 2 } };
    const struct part *parts = moment->parts;
    enum date_order order = notation->request->date_order;
    if (parts[0].digits == 4) {
        order = DATES_YMD;
    } else if (parts[0].digits == 0) {
        order = DATES_MDY;
    } else if (order == DATES_ANY_ORDER && parts[2].digits == 2) {
        return refuse_order(notation, value, "has a year of two digits, which could be any of its numbers");
    } else if (parts[1].digits == 0) {
        order = order == DATES_YMD && parts[2].digits <= 2 ? DATES_YMD : DATES_DMY;
    } else if (order == DATES_ANY_ORDER && parts[2].digits == 4) {
        if (!find_order(notation, moment, value, known))
            return false;
        order = *known;
    }
    struct part year = parts[places[order][0]];
    struct part month = parts[places[order][1]];
    struct part day = parts[places[order][2]];
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 || day.digits > 2 ||
        month.number > 12 || day.number > 31)
        return value_refuse(notation, ERROR_BAD_DATETIME, value, "a date");
    moment->year = year.number;
    if (year.digits == 2)
        moment->year += year.number < CENTURY_PIVOT ? 2000 : 1900;
    moment->month = month.number;
    moment->day = day.number;
    return true;
}

static bool parse(struct notation *notation, const mx_type *type, struct span value, struct moment *moment)
{
    struct span rest = value;
    bool is_time = type->kind == MX_TYPE_TIME;
    bool valid = is_time || take_date(&rest, moment);
    if (valid && (is_time || rest.length > 0)) {
        skip(&rest, is_time ? "" : "Tt, ");
        valid = take_time(&rest, moment);
    }
    if (valid && !is_utc(rest) && (rest.text[0] == '+' || rest.text[0] == '-'))
        return fault_set(notation->fault, ERROR_BAD_DATETIME,
                         "'%s' has a time zone, which %s does not keep. Write it in UTC.",
                         span_excerpt(value).text, type->sql);
    if (!valid || !is_utc(rest))
        return value_refuse(notation, ERROR_BAD_DATETIME, value,
                            is_time ? "a time such as 13:45" : "a date such as 2026-01-31");
    bool has_time = moment->hour + moment->minute + moment->second > 0;
    if (moment->fraction.length > (size_t)type->scale || (type->kind == MX_TYPE_DATE && has_time))
        return fault_set(notation->fault, ERROR_BAD_DATETIME, "'%s' is more precise than %s.",
                         span_excerpt(value).text, type->sql);
    return true;
}

static bool is_iso(const mx_type *type, struct span value)
{
    static const char pattern[] = "0000-00-00 00:00:00.000000";
    size_t seconds = strlen("0000-00-00 00:00:00");
    bool whole = type->kind == MX_TYPE_DATE
                     ? value.length == strlen("0000-00-00")
                     : value.length == seconds ||
                           (value.length > seconds + 1 && value.length <= seconds + 1 + (size_t)type->scale);
    for (size_t i = 0; whole && i < value.length; i++)
        whole = pattern[i] == '0' ? is_digit(value.text[i]) : value.text[i] == pattern[i];
    return whole;
}

bool value_read_datetime(struct notation *notation, enum date_order *order, const mx_type *type,
                         struct span *value)
{
    if (is_iso(type, *value))
        return true;
    struct moment moment = { .fraction.text = "" };
    if (!parse(notation, type, *value, &moment) ||
        !bytes_reserve(&notation->scratch, ISO_SIZE, notation->fault))
        return false;
    if (type->kind != MX_TYPE_TIME && !arrange(notation, &moment, *value, order))
        return false;
    char *out = notation->scratch.data;
    int length = 0;
    if (type->kind != MX_TYPE_TIME)
        length = snprintf(out, ISO_SIZE, "%04d-%02d-%02d", moment.year, moment.month, moment.day);
    if (type->kind != MX_TYPE_DATE)
        length += snprintf(out + length, (size_t)(ISO_SIZE - length), "%s%02d:%02d:%02d%s%.*s",
                           length > 0 ? " " : "", moment.hour, moment.minute, moment.second,
                           moment.fraction.length > 0 ? "." : "", (int)moment.fraction.length,
                           moment.fraction.text);
    *value = (struct span){ out, (size_t)length };
    return true;
}
