/* Verifying what one table's trees hold, as of a snapshot: that rows can be read, fit their types and lie
 * under their keys, that each index has one entry for each row and no other, and that unique keys are unique.
 * What is wrong goes to the observer. */
#ifndef TXN_AUDIT_H
#define TXN_AUDIT_H

#include "base/observer.h"
#include "txn/layout.h"

struct txn;
struct snapshot;

struct audit_request {
    struct txn *txn;
    struct snapshot *snapshot; /* taken, and of this table among others */
    const struct layout *layout;
    struct observer *observer;

    /* For each row whose values fit their types, as layout_read_all gives them. */
    int (*examine)(void *context, const struct value *values);
    void *context;

    uint64_t row_count; /* audit_rows sets it, for audit_index */
};

int audit_rows(struct audit_request *request);
int audit_index(struct audit_request *request, int key);

#endif
