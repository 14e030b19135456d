/* A pattern has 9 for a digit, 0 for one that is shown even if it is a leading or trailing zero, . or D for
 * the point, and , or G between groups. The sign stands before the first digit that is shown, as a minus or a
 * blank; with S it is a minus or a plus, and with S or MI at the end it stands there. FM at the start drops
 * the blanks and the trailing zeros. A number that is too large is shown as #. */
#include "func/number_pattern.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/c_locale.h"
#include "value/decfloat.h"
#include "value/exact.h"
#include "value/scan.h"
#include "value/text.h"

struct pattern {
    struct slice body;
    bool is_bare;
    bool shows_plus;
    bool sign_is_last;
    int whole; /* places before the point */
    int fraction;
    int first_forced; /* the places from this one to the last are shown even if they are zeros */
    int last_forced;
};

static bool take_last(struct slice *text, const char *word)
{
    size_t length = strlen(word);
    bool is_there =
        text->length >= length && c_strncasecmp(text->data + text->length - length, word, length) == 0;
    text->length -= is_there ? length : 0;
    return is_there;
}

static char symbol_at(const struct pattern *pattern, size_t at)
{
    char symbol = text_ascii_case(pattern->body.data[at], LETTERS_UPPER);
    return (char)(symbol == 'D' ? '.' : symbol == 'G' ? ',' : symbol);
}

static int read_pattern(struct diag *diag, struct slice text, struct pattern *pattern)
{
    *pattern = (struct pattern){ .body = text, .first_forced = INT_MAX, .last_forced = -1 };
    pattern->is_bare = scan_word(&pattern->body, "fm");
    pattern->sign_is_last = take_last(&pattern->body, "s");
    pattern->shows_plus = pattern->sign_is_last || scan_word(&pattern->body, "s");
    pattern->sign_is_last |= take_last(&pattern->body, "mi");
    bool has_point = false;
    for (size_t at = 0; at < pattern->body.length; at++) {
        char symbol = symbol_at(pattern, at);
        if ((symbol >= '1' && symbol <= '8') || (symbol >= 'A' && symbol <= 'Z') || symbol == '"' ||
            (symbol == '.' && has_point))
            return diag_error(
                diag, ERR_UNSUPPORTED,
                "The format of a number is not supported at %s. Write 9, 0, a point, commas, FM, S or MI.",
                value_quote_text(slice_from(pattern->body, at)).text);
        has_point |= symbol == '.';
        if (symbol == '0') {
            pattern->last_forced = pattern->whole + pattern->fraction;
            pattern->first_forced = MIN(pattern->first_forced, pattern->last_forced);
        }
        *(has_point ? &pattern->fraction : &pattern->whole) += symbol == '0' || symbol == '9';
    }
    return STATUS_OK;
}

/* The digit in a place, counted from the pattern's first. */
static int digit_at(const struct pattern *pattern, struct decfloat size, int place)
{
    int power = pattern->whole - 1 - place + size.scale;
    return power < 0 || power >= TYPE_MAX_PRECISION
               ? 0
               : (int)(size.coefficient / exact_powers_of_ten[power] % 10);
}

static int write_body(const struct pattern *pattern, struct decfloat size, const char *sign,
                      struct buffer *out)
{
    int end = pattern->whole + size.scale;
    bool overflows = end < TYPE_MAX_PRECISION && size.coefficient >= exact_powers_of_ten[end];
    int first = 0;
    while (!overflows && first < MIN(pattern->first_forced, pattern->whole - (pattern->fraction == 0)) &&
           digit_at(pattern, size, first) == 0)
        first++;
    end = pattern->is_bare && !overflows ? MAX(end, pattern->last_forced + 1) : INT_MAX;
    const char *blank = pattern->is_bare ? "" : " ";
    int place = 0;
    for (size_t at = 0; at < pattern->body.length; at++) {
        char symbol = symbol_at(pattern, at);
        bool is_digit = symbol == '0' || symbol == '9';
        if ((is_digit || symbol == '.') && place == first) {
            TRY(buffer_append_text(out, sign));
            sign = "";
        }
        if (is_digit)
            symbol = (char)(overflows ? '#' : '0' + digit_at(pattern, size, place));
        if (is_digit ? place < first : symbol == ',' && place <= first)
            TRY(buffer_append_text(out, blank));
        else if (!is_digit || place < end)
            TRY(buffer_append_byte(out, symbol));
        place += is_digit;
    }
    return STATUS_OK;
}

int number_pattern_write(const struct call *call, struct diag *diag, struct arena *arena,
                         const struct value *args, struct buffer *out)
{
    (void)arena;
    struct pattern pattern;
    TRY(read_pattern(diag, args[1].bytes, &pattern));
    struct decfloat number = decfloat_of(&call->arg_types[0], &args[0]);
    if (number.scale > pattern.fraction) {
        exact_shift_rounded(number.coefficient, pattern.fraction - number.scale, &number.coefficient);
        number = decfloat_trim((struct decfloat){ number.coefficient, pattern.fraction });
    }
    const char *sign = number.coefficient < 0 ? "-" : pattern.shows_plus ? "+" : pattern.is_bare ? "" : " ";
    number.coefficient = (int128)exact_absolute(number.coefficient);
    TRY(write_body(&pattern, number, pattern.sign_is_last ? "" : sign, out));
    return buffer_append_text(out, pattern.sign_is_last ? sign : "");
}
