/* Where a stream, or an embedded statement (an UPDATE or DELETE in a FROM clause), may stand in a query. */
#ifndef BIND_QUEUE_PLACEMENT_H
#define BIND_QUEUE_PLACEMENT_H

#include "bind/core/scope.h"

/* Something that a statement does with a relation's rows. */
enum relation_use {
    USE_IN_SUBQUERY,
    USE_GROUPED,
    USE_RIGHT_OF_LEFT_JOIN,
    USE_LEFT_OF_RIGHT_JOIN,
    USE_IN_UNION_ALL,
    USE_IN_OTHER_SET_OPERATION,
    USE_INSERTED,
    USE_WITH_OFFSET,
    USE_UNUSED,
    USE_LATERAL,
    USE_WINDOWED,
    USE_RECURSIVE,

    USE_MERGED,
};

/* An error if rows that flow in this way cannot be put to this use. */
int placement_check(struct binder *binder, enum relation_use use, struct flow flow, struct span span);

int placement_check_join(struct binder *binder, enum ast_join_kind kind, struct flow left, struct flow right,
                         struct span span);
int placement_check_order(struct binder *binder, struct flow flow, struct span span);

/* What can be told only of the whole statement. */
int placement_check_statement(struct binder *binder);

static inline struct flow flow_of_both(struct flow a, struct flow b)
{
    return (struct flow){ a.stream || b.stream, a.embedded || b.embedded, a.stream_union || b.stream_union };
}

#endif
