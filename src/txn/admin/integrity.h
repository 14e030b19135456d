/* Verifying what one table's trees hold, as of a snapshot: that rows can be read, fit their types and lie
 * under their keys, that each index has one entry for each row and no other, and that unique keys are unique.
 * What is wrong goes to the observer. */
#ifndef TXN_ADMIN_INTEGRITY_H
#define TXN_ADMIN_INTEGRITY_H

#include <stdint.h>

#include "base/observer.h"

struct backend;
struct layout;
struct observer;
struct value;
struct snapshot;

struct integrity_request {
    struct backend *backend;
    struct snapshot *snapshot; /* taken, and of this table among others */
    const struct layout *layout;
    struct observer *observer;

    /* For each row whose values fit their types, as layout_read_all gives them. */
    int (*examine)(void *context, const struct value *values);
    void *context;

    uint64_t row_count; /* integrity_check_rows sets it, for integrity_check_index */
};

int integrity_check_rows(struct integrity_request *request);
int integrity_check_index(struct integrity_request *request, int key);

#endif
