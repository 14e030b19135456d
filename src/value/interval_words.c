/* Reading an interval that names its units. */
#include "value/interval.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/c_locale.h"
#include "value/datetime.h"
#include "value/exact.h"
#include "value/numeral.h"
#include "value/scan.h"
#include "value/text.h"

enum {
    PLACES = 9 /* to which a count is read */
};

static const struct unit {
    const char *names; /* a plural needs no entry */
    enum datetime_field field;
    int64_t size; /* in months or microseconds */
} units[] = {
    { "century centuries", FIELD_YEAR, 1200 },
    { "decade", FIELD_YEAR, 120 },
    { "year yr y", FIELD_YEAR, 12 },
    { "month mon", FIELD_MONTH, 1 },
    { "week w", FIELD_DAY, 7 * MICROSECONDS_PER_DAY },
    { "day d", FIELD_DAY, MICROSECONDS_PER_DAY },
    { "hour hr h", FIELD_HOUR, MICROSECONDS_PER_HOUR },
    { "minute min m", FIELD_MINUTE, MICROSECONDS_PER_MINUTE },
    { "millisecond msec ms", FIELD_SECOND, 1000 },
    { "microsecond usec us", FIELD_SECOND, 1 },
    { "second sec s", FIELD_SECOND, MICROSECONDS_PER_SECOND },
};

struct total {
    int128 months; /* both times 10^PLACES */
    int128 microseconds;
    bool has[FIELD_SECOND + 1];
};

static const struct unit *find_unit(struct slice word)
{
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *name = units[i].names; *name != '\0'; name += strspn(name, " ")) {
            size_t length = strcspn(name, " ");
            bool is_plural = length > 1 && word.length == length + 1 &&
                             text_ascii_case(word.data[length], LETTERS_LOWER) == 's';
            if ((word.length == length || is_plural) && c_strncasecmp(name, word.data, length) == 0)
                return &units[i];
            name += length;
        }
    }
    return NULL;
}

static bool take_count(struct slice *in, int sign, int128 *count)
{
    struct numeral numeral = { .whole = scan_digits(in) };
    if (scan_byte(in, '.'))
        numeral.fraction = scan_digits(in);
    if (numeral.whole.length + numeral.fraction.length == 0 || numeral.whole.length > 16 ||
        !numeral_round(&numeral, PLACES, count))
        return false;
    *count *= sign;
    return true;
}

static bool add(struct total *total, int128 count, struct slice word)
{
    const struct unit *unit = find_unit(word);
    if (unit == NULL)
        return false;
    int128 *sum = unit->field <= FIELD_MONTH ? &total->months : &total->microseconds;
    total->has[unit->field] = true;
    return exact_add(*sum, count * unit->size, sum);
}

/* What follows the hours of h:mm[:ss]. */
static bool take_clock(struct slice *in, int sign, struct total *total)
{
    static const char *const words[] = { "m", "s" };
    for (size_t i = 0; i < COUNT_OF(words) && scan_byte(in, ':'); i++) {
        int128 count;
        if (!take_count(in, 1, &count) || count >= 60 * exact_powers_of_ten[PLACES] ||
            !add(total, sign * count, slice_of_string(words[i])))
            return false;
    }
    return true;
}

static bool take_term(struct slice *in, struct total *total)
{
    int sign = scan_sign(in) ? -1 : 1;
    int128 count;
    if (!take_count(in, sign, &count))
        return false;
    if (in->length > 0 && in->data[0] == ':')
        return add(total, count, slice_of_string("h")) && take_clock(in, sign, total);
    scan_spaces(in);
    struct slice word = slice_of(in->data, 0);
    while (word.length < in->length && isalpha_l((unsigned char)word.data[word.length], c_locale()))
        word.length++;
    *in = slice_from(*in, word.length);
    return add(total, count, word);
}

static bool read_terms(struct slice in, struct total *total)
{
    do {
        if (!take_term(&in, total))
            return false;
        scan_byte(&in, ',');
        scan_spaces(&in);
        if (scan_word(&in, "ago")) {
            total->months = -total->months;
            total->microseconds = -total->microseconds;
            return in.length == 0;
        }
    } while (in.length > 0);
    return true;
}

/* What follows the P. Before the T, M is months. */
static bool read_iso(struct slice in, struct total *total)
{
    bool is_time = false;
    do {
        int128 count;
        is_time |= scan_word(&in, "t");
        if (!take_count(&in, scan_sign(&in) ? -1 : 1, &count) || in.length == 0)
            return false;
        bool is_months = !is_time && text_ascii_case(in.data[0], LETTERS_LOWER) == 'm';
        if (!add(total, count, is_months ? slice_of_string("mon") : slice_of(in.data, 1)))
            return false;
        in = slice_from(in, 1);
    } while (in.length > 0);
    return true;
}

static struct type narrowest_type(const bool *has, bool counts_months, int128 amount)
{
    struct type type = { .kind = TYPE_INTERVAL };
    if (counts_months) {
        type.first_field = has[FIELD_YEAR] ? FIELD_YEAR : FIELD_MONTH;
        type.last_field = has[FIELD_MONTH] || amount % 12 != 0 ? FIELD_MONTH : FIELD_YEAR;
    } else {
        bool has_time =
            has[FIELD_HOUR] || has[FIELD_MINUTE] || has[FIELD_SECOND] || amount % MICROSECONDS_PER_DAY != 0;
        type.first_field = has[FIELD_DAY] ? FIELD_DAY : FIELD_HOUR;
        type.last_field = has_time ? FIELD_SECOND : FIELD_DAY;
        type.scale = amount % MICROSECONDS_PER_SECOND != 0 ? TYPE_MAX_FRACTION : 0;
    }
    type.precision = MAX(2, interval_leading_digits((int128)exact_absolute(amount), type.first_field));
    return type;
}

int interval_read_words(struct diag *diag, enum error_number number, struct slice text, struct type *type,
                        int128 *amount)
{
    struct slice in = scan_trim(text);
    struct total total = { 0 };
    if (!(scan_word(&in, "p") ? read_iso(in, &total) : read_terms(in, &total)))
        return STATUS_END;
    if ((total.months != 0 && total.microseconds != 0) || total.months % exact_powers_of_ten[PLACES] != 0)
        return diag_error(diag, number,
                          "%s mixes months with days or less, and a month has no fixed length. Add two "
                          "intervals in turn, as in d + INTERVAL '1 month' + INTERVAL '3 days'.",
                          value_quote_text(text).text);
    bool counts_months = total.microseconds == 0 && (total.has[FIELD_YEAR] || total.has[FIELD_MONTH]) &&
                         (total.months != 0 || !(total.has[FIELD_DAY] || total.has[FIELD_HOUR] ||
                                                 total.has[FIELD_MINUTE] || total.has[FIELD_SECOND]));
    *amount = exact_divide_rounded(total.months + total.microseconds, exact_powers_of_ten[PLACES]);
    *type = narrowest_type(total.has, counts_months, *amount);
    if (type->precision > TYPE_MAX_INTERVAL_PRECISION)
        return diag_error(diag, number, "%s is too long for an interval.", value_quote_text(text).text);
    return STATUS_OK;
}
