/* Storage's long tasks, with what the board must know of them. */
#include "txn/care.h"

#include <inttypes.h>

#include "storage/care.h"
#include "txn/schema.h"
#include "txn/state.h"

/* The system tree says where the others are, so it comes first, and cannot itself move. */
static const struct own_tree {
    uint64_t tree;
    const char *name;
} own_trees[] = {
    { TREE_SYSTEM, "the engine's own records" },
    { TREE_CATALOG, "the catalog" },
    { TREE_VERSIONS, "the rows kept for snapshots" },
    { TREE_CHANGES, "the rows kept for subscribers" },
};

int care_back_up(struct txn *txn, const char *directory, struct observer *observer)
{
    txn->link.patience = txn_patience(txn);
    return store_back_up(&txn->link, directory, observer);
}

/* A copy that was not finished. If it cannot go now, it goes when the next transaction ends. */
static void sweep_copy(struct txn *txn)
{
    bool had_failed = diag_failed(txn->diag);
    if (!txn_enter_to_release(txn))
        return;
    txn->peer->has_loose_trees = tree_sweep(&txn->link, txn->link.session) != STATUS_OK;
    txn_leave(txn);
    if (!had_failed)
        diag_forget_error(txn->diag);
}

int care_vacuum_tree(struct txn *txn, uint64_t tree, struct observer *observer)
{
    TRY(txn_enter(txn));
    txn->peer->has_loose_trees = true;
    txn_leave(txn);
    int status = tree_rebuild(&txn->link, tree, observer);
    if (status == -ERR_TABLE_LOST) {
        diag_forget_error(txn->diag);
        status = STATUS_OK;
    }
    sweep_copy(txn);
    return status;
}

int care_vacuum_own_trees(struct txn *txn, struct observer *observer)
{
    TRY(txn_enter(txn));
    int status = peers_sweep(txn);
    txn_leave(txn);
    TRY(status);
    litter_collect(txn, true);
    for (size_t i = 1; i < COUNT_OF(own_trees); i++) {
        observer_begin(observer, "Packing %s", own_trees[i].name);
        TRY(care_vacuum_tree(txn, own_trees[i].tree, observer));
    }
    return STATUS_OK;
}

int care_verify_tree(struct txn *txn, uint64_t tree, const char *owner, struct observer *observer)
{
    txn->link.patience = txn_patience(txn);
    return tree_verify(&txn->link, tree, owner, observer);
}

static int report_stray_files(struct txn *txn, struct observer *observer, struct buffer *files)
{
    TRY(txn_enter(txn));
    int status = tree_list_stray_files(&txn->link, files);
    txn_leave(txn);
    TRY(observer_absorb(observer, status));
    const uint64_t *numbers = (const uint64_t *)files->data;
    for (size_t i = 0; i < files->length / sizeof *numbers; i++)
        TRY(observer_absorb(observer,
                            diag_error(txn->diag, ERR_DAMAGED,
                                       "The file tree.%" PRIu64 " is no part of the database.", numbers[i])));
    return STATUS_OK;
}

int care_verify_own_trees(struct txn *txn, struct observer *observer, bool *catalog_is_whole)
{
    for (const struct own_tree *own = own_trees; own < own_trees + COUNT_OF(own_trees); own++) {
        int64_t earlier_faults = observer->fault_count;
        TRY(care_verify_tree(txn, own->tree, own->name, observer));
        bool is_whole = observer->fault_count == earlier_faults;
        if (own->tree == TREE_SYSTEM && !is_whole)
            return STATUS_END;
        if (own->tree == TREE_CATALOG)
            *catalog_is_whole = is_whole;
    }
    struct buffer files = { 0 };
    int status = report_stray_files(txn, observer, &files);
    buffer_free(&files);
    return status;
}

int care_list_trees(struct txn *txn, struct buffer *trees, uint64_t *schema_version)
{
    trees->length = 0;
    TRY(txn_enter(txn));
    int status = tree_list_live(&txn->link, trees);
    *schema_version = txn_schema_version(txn);
    txn_leave(txn);
    return status;
}
