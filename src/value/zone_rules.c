/* Reading a time zone's rules, and finding the offset at a moment. */
#include "value/zone_rules.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "value/datetime.h"
#include "value/scan.h"
#include "value/text.h"

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    HEADER_SIZE = 44,
    TIME_SIZE = 8,
    PERIOD_SIZE = 6,
};

/* The counts that end a header, in their order. */
enum {
    UTC_FLAGS,
    STANDARD_FLAGS,
    LEAP_SECONDS,
    TRANSITIONS,
    PERIODS,
    NAME_BYTES,
    COUNTS
};

/* ---- POSIX's form, such as CET-1CEST,M3.5.0,M10.5.0/3 ---- */

static bool take_abbreviation(struct slice *in, struct zone_period *period)
{
    bool is_quoted = scan_byte(in, '<');
    size_t length = 0;
    for (; in->length > 0 && length + 1 < sizeof period->abbreviation; *in = slice_from(*in, 1)) {
        char byte = text_ascii_case(in->data[0], LETTERS_UPPER);
        if ((byte < 'A' || byte > 'Z') &&
            !(is_quoted && byte != '\0' && strchr("+-0123456789", byte) != NULL))
            break;
        period->abbreviation[length++] = byte;
    }
    return length >= 3 && (!is_quoted || scan_byte(in, '>'));
}

/* [+|-]h[:mm[:ss]] */
static bool take_seconds(struct slice *in, int64_t *seconds)
{
    int sign = scan_sign(in) ? -1 : 1;
    int64_t part;
    if (!scan_number(in, 3, &part))
        return false;
    *seconds = part * HOUR;
    for (int unit = 60; unit > 0 && scan_byte(in, ':'); unit /= 60) {
        if (!scan_number(in, 2, &part) || part >= 60)
            return false;
        *seconds += part * unit;
    }
    *seconds *= sign;
    return true;
}

/* It counts westwards. */
static bool take_offset(struct slice *in, struct zone_period *period)
{
    int64_t west = 0;
    bool is_valid = take_seconds(in, &west) && llabs(west) < DAY;
    period->offset = (int32_t)-west;
    return is_valid;
}

static bool take_within(struct slice *in, int64_t least, int64_t greatest, int64_t *number)
{
    return scan_number(in, 3, number) && *number >= least && *number <= greatest;
}

static bool take_change(struct slice *in, struct zone_change *change)
{
    if (!scan_byte(in, ','))
        return false;
    change->form = (char)(scan_byte(in, 'M') ? 'M' : scan_byte(in, 'J') ? 'J' : 0);
    change->seconds = INT64_C(2) * HOUR;
    bool has_day = change->form != 'M' ? take_within(in, change->form == 'J', 365, &change->day)
                                       : take_within(in, 1, 12, &change->month) && scan_byte(in, '.') &&
                                             take_within(in, 1, 5, &change->week) && scan_byte(in, '.') &&
                                             take_within(in, 0, 6, &change->day);
    return has_day && (!scan_byte(in, '/') || take_seconds(in, &change->seconds));
}

bool zone_rules_read_posix(struct slice text, struct zone_rules *rules)
{
    rules->has_rule = true;
    if (!take_abbreviation(&text, &rules->standard) || !take_offset(&text, &rules->standard))
        return false;
    rules->has_summer = text.length > 0;
    rules->summer.offset = rules->standard.offset + HOUR;
    return !rules->has_summer || (take_abbreviation(&text, &rules->summer) && text.length > 0 &&
                                  (text.data[0] == ',' || take_offset(&text, &rules->summer)) &&
                                  take_change(&text, &rules->summer_start) &&
                                  take_change(&text, &rules->summer_end) && text.length == 0);
}

/* As a Unix time, if the clock were at UTC. */
static int64_t time_of_change(const struct zone_change *change, int64_t year)
{
    int64_t first = datetime_day_of_month(year * 12 + (change->form == 'M' ? change->month - 1 : 0), 1);
    int64_t days = change->day;
    if (change->form == 'J') {
        bool is_leap = datetime_day_of_year(datetime_day_of_month(year * 12 + 2, 1)) == 61;
        days += (is_leap && days >= 60) - 1;
    } else if (change->form == 'M') {
        days = (change->day + 8 - datetime_day_of_week(first)) % 7 + 7 * (change->week - 1);
        if (datetime_date(first + days * MICROSECONDS_PER_DAY).month != change->month)
            days -= 7;
    }
    return first / MICROSECONDS_PER_SECOND + days * DAY + change->seconds;
}

static struct zone_period period_by_rule(const struct zone_rules *rules, int64_t time)
{
    if (!rules->has_summer)
        return rules->standard;
    int64_t year = datetime_date((time + rules->standard.offset) * MICROSECONDS_PER_SECOND).year;
    int64_t start = time_of_change(&rules->summer_start, year) - rules->standard.offset;
    int64_t end = time_of_change(&rules->summer_end, year) - rules->summer.offset;
    bool is_summer = start < end ? time >= start && time < end : time >= start || time < end;
    return is_summer ? rules->summer : rules->standard;
}

/* ---- Files ---- */

static uint32_t get_u32(const char *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return be32toh(number);
}

static bool take_bytes(struct slice *in, size_t size, struct slice *bytes)
{
    *bytes = slice_of(in->data, MIN(size, in->length));
    *in = slice_from(*in, bytes->length);
    return bytes->length == size;
}

/* A header and its data. A file has two: one with times of 4 bytes, then one with times of 8. */
static bool take_block(struct slice *in, size_t time_size, struct zone_rules *rules)
{
    struct slice header;
    struct slice flags;
    if (!take_bytes(in, HEADER_SIZE, &header) || !slice_starts_with(header, slice_of_string("TZif")))
        return false;
    size_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = get_u32(header.data + HEADER_SIZE - 4 * (COUNTS - i));
    return counts[LEAP_SECONDS] == 0 && counts[PERIODS] > 0 &&
           take_bytes(in, counts[TRANSITIONS] * time_size, &rules->times) &&
           take_bytes(in, counts[TRANSITIONS], &rules->indexes) &&
           take_bytes(in, counts[PERIODS] * PERIOD_SIZE, &rules->periods) &&
           take_bytes(in, counts[NAME_BYTES], &rules->names) &&
           take_bytes(in, counts[STANDARD_FLAGS] + counts[UTC_FLAGS], &flags);
}

static bool periods_are_valid(const struct zone_rules *rules)
{
    bool is_valid = true;
    for (size_t i = 0; i < rules->indexes.length; i++)
        is_valid &= (unsigned char)rules->indexes.data[i] < rules->periods.length / PERIOD_SIZE;
    for (size_t at = 0; at < rules->periods.length; at += PERIOD_SIZE)
        is_valid &= llabs((int32_t)get_u32(rules->periods.data + at)) < DAY &&
                    (unsigned char)rules->periods.data[at + 5] < rules->names.length;
    return is_valid;
}

bool zone_rules_read_file(struct slice file, struct zone_rules *rules)
{
    if (!take_block(&file, 4, rules) || !take_block(&file, TIME_SIZE, rules) || !periods_are_valid(rules))
        return false;
    struct slice rule = scan_trim(file);
    return rule.length == 0 || zone_rules_read_posix(rule, rules);
}

struct zone_period zone_rules_period(const struct zone_rules *rules, int64_t time)
{
    size_t passed = 0;
    for (size_t end = rules->indexes.length; passed < end;) {
        size_t middle = (passed + end) / 2;
        if ((int64_t)get_u64(rules->times.data + middle * TIME_SIZE) <= time)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == rules->indexes.length && (rules->has_rule || rules->periods.length == 0))
        return period_by_rule(rules, time);
    size_t index = passed == 0 ? 0 : (unsigned char)rules->indexes.data[passed - 1];
    const char *stored = rules->periods.data + index * PERIOD_SIZE;
    struct slice name = slice_from(rules->names, (unsigned char)stored[5]);
    struct zone_period period = { .offset = (int32_t)get_u32(stored) };
    memcpy(period.abbreviation, name.data,
           strnlen(name.data, MIN(name.length, sizeof period.abbreviation - 1)));
    return period;
}
