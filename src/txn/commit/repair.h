/* Making the shared state fit for use: when it is new, and after its writer has died. */
#ifndef TXN_COMMIT_REPAIR_H
#define TXN_COMMIT_REPAIR_H

#include "txn/shm/backend.h"

/* Their context is the backend's struct rollback_images. */
extern const struct recovery_calls repair_calls;

#endif
