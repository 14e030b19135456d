/* The checkpoints of a subscription that has a retention, oldest first. Numbers in the value are varints:
 *
 *     'K' id (8) -> for each: when it expires, and a mark */
#include "txn/changelog/retained.h"

#include "base/bytes.h"
#include "base/status.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/changelog/change_log.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"

enum {
    SPACES = 8, /* in one retention */
    MOST_CHECKPOINTS = SPACES + 2,
    FIELDS = 1 + MARK_FIELDS
};

struct checkpoints {
    int count;
    struct retained_checkpoint {
        int64_t expires;
        struct log_mark mark;
    } items[MOST_CHECKPOINTS];
};

static bool take_checkpoint(struct slice *in, struct retained_checkpoint *checkpoint)
{
    uint64_t fields[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        if (!take_varint(in, &fields[i]))
            return false;
    }
    *checkpoint = (struct retained_checkpoint){ (int64_t)fields[0], log_mark_of_fields(fields + 1) };
    return true;
}

static size_t put_checkpoint(char *out, const struct retained_checkpoint *checkpoint)
{
    uint64_t fields[FIELDS] = { (uint64_t)checkpoint->expires };
    log_mark_to_fields(&checkpoint->mark, fields + 1);
    size_t length = 0;
    for (int i = 0; i < FIELDS; i++)
        length += put_varint(out + length, fields[i]);
    return length;
}

/* Leaves out those that have expired, and those that the mark has gone back behind. */
static int load(struct backend *backend, const struct table_use *use, int64_t now, struct checkpoints *live,
                struct log_mark *start)
{
    struct system_key key;
    struct slice value = { 0 };
    live->count = 0;
    *start = use->subscriber.kept;
    if (use->subscriber.retention != 0)
        TRY(end_is_ok(tree_get(&backend->store, TREE_SYSTEM,
                               system_key(&key, RECORD_RETENTION, use->subscriber.subscription), &value)));
    while (value.length > 0) {
        struct retained_checkpoint next;
        if (!take_checkpoint(&value, &next) || live->count == MOST_CHECKPOINTS)
            return backend_damaged(backend);
        if (log_is_before(use->subscriber.mark.position, next.mark.position))
            break;
        if (next.expires <= now && live->count == 0)
            *start = next.mark;
        else
            live->items[live->count++] = next;
    }
    return STATUS_OK;
}

int retained_start(struct backend *backend, const struct table_use *subscription, int64_t now,
                   struct log_mark *start)
{
    struct checkpoints live;
    return load(backend, subscription, now, &live, start);
}

int retained_note_move(struct backend *backend, struct write_batch *batch, struct table_use *subscription)
{
    int64_t retention = subscription->subscriber.retention;
    if (retention == 0) {
        subscription->subscriber.kept = subscription->subscriber.mark;
        return STATUS_OK;
    }
    struct checkpoints live;
    TRY(load(backend, subscription, batch->time, &live, &subscription->subscriber.kept));
    struct retained_checkpoint latest = { batch->time + retention, subscription->subscriber.mark };
    int64_t space = retention / SPACES + 1;
    if (live.count == MOST_CHECKPOINTS ||
        (live.count > 0 && live.items[live.count - 1].expires / space == latest.expires / space))
        live.count--;
    live.items[live.count++] = latest;

    char value[MOST_CHECKPOINTS * FIELDS * VARINT_MAX_SIZE];
    size_t length = 0;
    for (int i = 0; i < live.count; i++)
        length += put_checkpoint(value + length, &live.items[i]);
    struct system_key key;
    return batch_put(batch, TREE_SYSTEM,
                     system_key(&key, RECORD_RETENTION, subscription->subscriber.subscription),
                     slice_of(value, length));
}
