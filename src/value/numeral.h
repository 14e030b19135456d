/* Numbers written in decimal: the way between text, exact numbers and floats. */
#ifndef VALUE_NUMERAL_H
#define VALUE_NUMERAL_H

#include "value/decfloat.h"

/* whole.fraction * 10^exponent. The digits belong to someone else. */
struct numeral {
    struct slice whole;
    struct slice fraction;
    int64_t exponent;
    bool has_exponent;
    bool is_negative;
};

/* False unless the text is one number, with nothing but white space around it. */
bool numeral_read(struct slice text, struct numeral *numeral);

enum numeral_fit {
    NUMERAL_WHOLE,
    NUMERAL_TRUNCATED, /* digits other than 0 were dropped */
    NUMERAL_TOO_LARGE, /* it has more than 38 digits at this scale; *exact is not set */
};

enum numeral_fit numeral_to_exact(const struct numeral *numeral, int scale, int128 *exact);

/* These round, a half away from zero, and are false if the result would have more than 38 digits. */
bool numeral_round(const struct numeral *numeral, int scale, int128 *exact);
bool numeral_to_decfloat(const struct numeral *numeral, struct decfloat *number);

/* The nearest double, which is infinite if the number is too large. */
double numeral_to_real(const struct numeral *numeral);

/* The nearest double. */
double numeral_exact_to_real(int128 exact, int scale);

/* A float as the decimal that it stands for (see README). */
enum numeral_fit numeral_real_to_exact(double real, int scale, int128 *exact);
bool numeral_real_to_decfloat(double real, struct decfloat *number);

/* The double that a finite REAL stands for (see README). Casting it to float gives the REAL back. */
double numeral_widen(float single);

/* Rounds the shortest decimal of a float to `places` after the point; a half goes to the even digit. */
double numeral_round_real(double real, int places);

/* Writes the shortest text that reads back the same, with a NUL, and returns its length. */
enum {
    REAL_TEXT_SIZE = 32
};
size_t numeral_format_real(char out[REAL_TEXT_SIZE], double real, enum type_kind kind);

#endif
