/* Turning a restored row into an entry of a log. One with no COMMIT_NUMBER belongs to the restore's own
 * commit. */
#include "exec/change/log_insert.h"

#include <string.h>

#include "base/bytes.h"
#include "base/diag.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/run/operator.h"
#include "exec/run/run.h"
#include "txn/changelog/change_log.h"
#include "txn/shm/shared_state.h"
#include "txn/subscribe.h"
#include "value/value.h"

static int read_action(struct diag *diag, const struct value *kind, bool is_needed, enum log_action *action)
{
    for (*action = LOG_INSERT; !kind->is_null && *action <= (is_needed ? LOG_DELETE : LOG_UPDATE);
         ++*action) {
        if (slice_equal(kind->bytes, slice_of(log_action_name(*action), strlen(log_action_name(*action)))))
            return STATUS_OK;
    }
    *action = LOG_UNKNOWN;
    if (kind->is_null && !is_needed)
        return STATUS_OK;
    return diag_error(
        diag, ERR_SYSTEM_COLUMN,
        "The CHANGE_KIND of a restored row must be INSERT or UPDATE, or for CHANGES OF also DELETE.");
}

int log_insert_row(struct op *op)
{
    struct run *run = op->run;
    const struct source *source = op->plan->change->source;
    const struct layout *layout = &source->table->layout;
    const struct value *row = &run->slots[op->plan->change->first_new_slot];
    const struct value *feed = row + source_first_feed_column(source);
    struct restored_entry entry = {
        .log = source->is_feed ? LOG_CHANGES : LOG_ROWS,
        .commit = feed[FEED_COMMIT_NUMBER].is_null ? 0 : (uint64_t)feed[FEED_COMMIT_NUMBER].exact,
        .time = feed[FEED_COMMIT_TIME].is_null ? 0 : (int64_t)feed[FEED_COMMIT_TIME].exact,
        .values = row,
        .old_values = row + source_first_old_column(source),
    };
    TRY(read_action(run->diag, &feed[FEED_CHANGE_KIND], source->is_feed, &entry.action));
    return subscription_restore_entry(run->txn, layout, &entry);
}
