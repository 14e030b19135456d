/* What can be named beside a row that comes from a change log: CHANGE_KIND, COMMIT_NUMBER and COMMIT_TIME,
 * and for CHANGES OF the old row as OLD. */
#ifndef BIND_QUERY_FEED_H
#define BIND_QUERY_FEED_H

#include "bind/tree.h"

struct binder;
struct relation;

const struct column *feed_column(enum feed_column column);

/* Just after the source's own slots have been added, if it has those of a log too. */
int feed_add_slots(struct binder *binder, const struct source *source);

/* After the relation of such a source has been given its range. */
int feed_expose(struct binder *binder, const struct source *source, struct relation *relation);

#endif
