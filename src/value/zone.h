/* Time zones, from the system's zone data. A zone is read when the process first names it, is kept until the
 * process ends, and goes by a small number. Zone 0 stands for none, and is UTC. */
#ifndef VALUE_ZONE_H
#define VALUE_ZONE_H

#include "base/bytes.h"
#include "value/zone_rules.h"

struct diag;

/* A name such as Europe/Berlin, in any case, or a rule in the form of POSIX's TZ. */
int zone_find(struct diag *diag, struct slice name, uint16_t *zone);

/* The moments are microseconds, as in a TIMESTAMP. A result can lie just outside the calendar. */
struct zone_period zone_period(uint16_t zone, int64_t utc);
int64_t zone_to_local(uint16_t zone, int64_t utc);

/* A time that the clocks skip has the offset from before, and one that they show twice has the later one. */
int64_t zone_to_utc(uint16_t zone, int64_t local);

#endif
