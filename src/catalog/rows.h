/* The table that holds the catalog: a row for each stored definition, under its id. */
#ifndef CATALOG_ROWS_H
#define CATALOG_ROWS_H

#include "catalog/definition.h"

struct txn;
struct snapshot;
struct scan;

struct catalog_rows {
    struct diag *diag;
    struct snapshot *snapshot;
    struct scan *scan;
    uint64_t version; /* the txn_schema_version that these rows are */
};

/* Starts reading every row, in order of id. Close it even if this fails. */
int catalog_rows_open(struct txn *txn, struct diag *diag, struct catalog_rows *rows);

/* STATUS_OK or STATUS_END. The bytes are valid until the next call. */
int catalog_rows_next(struct catalog_rows *rows, uint64_t *id, struct slice *stored);
void catalog_rows_close(struct catalog_rows *rows);

/* These follow schema_begin_change. One step writes a definition at most once, because it does not see its
 * own writes. `scratch` is for the stored form. */
int catalog_insert(struct txn *txn, struct diag *diag, struct arena *scratch, const struct definition *draft);
int catalog_replace(struct txn *txn, struct diag *diag, struct arena *scratch,
                    const struct definition *draft);
int catalog_delete(struct txn *txn, struct diag *diag, uint64_t id);

#endif
