/* Starting the shared state when the first process comes in, and repairing it when the holder of the latch
 * has died. */
#include "txn/commit/repair.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "storage/os/crash_point.h"
#include "storage/store.h"
#include "txn/changelog/subscription_store.h"
#include "txn/commit/rollback_image.h"
#include "txn/mvcc/retention.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"

/* Everyone who used the directory before is gone, so all that was theirs is cleared. */
static int start_shared_state(struct rollback_images *images)
{
    images->backend->shared->hash_seed =
        hash_mix((uint64_t)clock_utc(), (uint64_t)getpid() * 0x9E3779B97F4A7C15U | 1);
    TRY(shared_reserve_first(&images->backend->store));
    shared_repair(images->backend->shared);
    TRY(subscription_load_all(images->backend));
    if (!images->backend->store.is_replica) /* whose next leader does that */
        TRY(image_apply(images, 0, 0, "The process that held the row died."));
    store_area_is_sound(&images->backend->store);
    return STATUS_OK;
}

/* The dead writer may have committed without telling anyone, so everyone looks at everything again. */
static int repair_shared_state(struct backend *backend)
{
    struct shared_state *shared = backend->shared;
    shared_repair(shared);
    TRY(subscription_load_all(backend));
    for (int i = 1; i <= shared->table_limit; i++)
        ring_invalidate(&shared->tables[i]);
    for (int slot = 0; slot < store_slot_limit(&backend->store); slot++)
        store_wake(&backend->store, slot);
    crash_point("repair.rebuilt");
    store_area_is_sound(&backend->store);
    return reap_all(backend);
}

static int repair(void *context)
{
    struct rollback_images *images = context;
    return store_area_state(&images->backend->store) == AREA_NEW ? start_shared_state(images)
                                                                 : repair_shared_state(images->backend);
}

static int apply_images(void *images, uint64_t session, const char *reason)
{
    return image_apply(images, session, 0, reason);
}

const struct recovery_calls repair_calls = { repair, apply_images, retention_list_kept };
