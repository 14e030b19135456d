/* What changes behind a scout, the consumer learns from the ring, as it does for the walk. */
#include "txn/scout.h"

void scout_init(struct scout *scout, const struct consumer_options *options, struct walk *walk,
                struct groups *groups)
{
    *scout = (struct scout){ .options = options, .walk = walk, .groups = groups };
    walk_init(&scout->by_due_time, walk->txn, &options->due_order);
}

void scout_free(struct scout *scout)
{
    buffer_free(&scout->next_group);
    walk_free(&scout->by_due_time);
}

/* STATUS_END at the first row that is not due. */
static int notice_if_due(struct scout *scout)
{
    const struct consumer_options *options = scout->options;
    struct record record;
    bool has_row;
    TRY(walk_peek(&scout->by_due_time, &record, &has_row));
    if (has_row) {
        int64_t due;
        TRY(options->comes_due(options->context, &record, &due));
        if (due > *options->now) {
            scout->next_due = due;
            return STATUS_END;
        }
        TRY(walk_notice(scout->walk, record.key));
    }
    return walk_pass(&scout->by_due_time);
}

static int notice_next(struct scout *scout)
{
    if (scout->options->grouping.parts > 0)
        return groups_notice_next(scout->groups, &scout->next_group, scout->walk);
    TRY(walk_resume(&scout->by_due_time, 0));
    int status = notice_if_due(scout);
    return first_error(status, walk_pause(&scout->by_due_time));
}

int scout_step(struct scout *scout)
{
    struct walk *walk = scout->walk;
    if (scout->options->grouping.parts == 0 && scout->options->comes_due == NULL)
        return STATUS_OK;
    if (walk->company == WALK_UNSCOUTED) {
        scout->next_group.length = 0;
        walk_rewind(&scout->by_due_time);
        walk->company = WALK_RACING;
    }
    if (walk->company != WALK_RACING && scout_next_time(scout) > *scout->options->now)
        return STATUS_OK;
    scout->next_due = FOREVER;
    int status = notice_next(scout);
    if (status != STATUS_END)
        scout->next_due = 0;
    else if (walk->company == WALK_RACING)
        walk->company = WALK_OVERTAKEN;
    return end_is_ok(status);
}
