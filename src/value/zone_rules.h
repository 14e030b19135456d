/* The rules of one time zone: a file in the TZif format (RFC 8536), or a rule in the form of POSIX's TZ, with
 * which such a file ends. The C library can read them only by changing the zone of the whole process. */
#ifndef VALUE_ZONE_RULES_H
#define VALUE_ZONE_RULES_H

#include "base/bytes.h"

struct zone_period {
    int32_t offset; /* seconds ahead of UTC */
    char abbreviation[8];
};

/* When the clocks change each year. */
struct zone_change {
    char
        form; /* M for a weekday of a month, J for a day from 1 that skips 29 February, or 0 for one from 0 */
    int64_t month;
    int64_t week; /* 5 is the last */
    int64_t day;
    int64_t seconds; /* since midnight, on the clock as it was before */
};

/* Zeroed, it is UTC. The slices point into the file. */
struct zone_rules {
    struct slice times;   /* of the transitions, 8 bytes each */
    struct slice indexes; /* of the period that each begins */
    struct slice periods; /* 6 bytes each */
    struct slice names;

    /* After the last transition: */
    bool has_rule;
    bool has_summer;
    struct zone_period standard;
    struct zone_period summer;
    struct zone_change summer_start;
    struct zone_change summer_end;
};

/* Both are false unless all of it is valid. */
bool zone_rules_read_file(struct slice file, struct zone_rules *rules);
bool zone_rules_read_posix(struct slice text, struct zone_rules *rules);

/* At a Unix time within the years 1 to 9999. */
struct zone_period zone_rules_period(const struct zone_rules *rules, int64_t time);

#endif
