/* The integrity check of a database, in this order: the engine's own files, the catalog, every other
 * file's pages, what the undamaged files hold, and the subscriptions. */
#include "exec/check/check.h"

#include <inttypes.h>

#include "catalog/definition.h"
#include "txn/admin/maintenance.h"
#include "txn/changelog/subscription.h"
#include "txn/mvcc/backlog.h"
#include "txn/mvcc/snapshot.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

/* The place of an id in an array of them, or NULL. */
static uint64_t *find_tree(const struct buffer *trees, uint64_t tree)
{
    uint64_t *ids = (uint64_t *)trees->data;
    for (size_t i = 0; i < trees->length / sizeof *ids; i++) {
        if (ids[i] == tree)
            return &ids[i];
    }
    return NULL;
}

bool checker_can_read(const struct checker *checker, uint64_t tree)
{
    return find_tree(&checker->unreadable_trees, tree) == NULL;
}

int checker_go_on(struct checker *checker, int status)
{
    if (status != -ERR_TABLE_LOST)
        return observer_absorb(checker->observer, status);
    diag_forget_error(checker->diag);
    return STATUS_OK;
}

/* STATUS_AGAIN if the catalog changed in between. */
static int freeze(struct checker *checker)
{
    uint64_t version;
    struct catalog **catalog = checker->context->run.catalog;
    TRY(txn_check_cancel(checker->txn));
    TRY(maintenance_list_trees(txn_backend(checker->txn), &checker->live_trees, &version));
    TRY(catalog_refresh(checker->txn, checker->diag, catalog));
    if (catalog_version(*catalog) != version)
        return STATUS_AGAIN;
    arena_reset(&checker->arena);
    uint64_t *tables = ARENA_ARRAY(&checker->arena, uint64_t, catalog_count(*catalog) + 1);
    TRY_ALLOC(tables);
    int count = 1;
    tables[0] = CATALOG_TABLE;
    for (size_t i = 0; i < catalog_count(*catalog); i++) {
        const struct definition *definition = catalog_at(*catalog, i);
        tables[count] = definition->id;
        count += definition->kind == OBJECT_TABLE;
    }
    TRY(snapshot_freeze_transaction(txn_mvcc(checker->txn), tables, count, version));
    checker->catalog = catalog_retain(*catalog);
    TRY(snapshot_create(txn_mvcc(checker->txn), tables, count, &checker->snapshot));
    return snapshot_take(checker->snapshot);
}

/* Crosses the tree off the live ones. */
static int check_file(struct checker *checker, const struct layout *layout, int key)
{
    uint64_t tree = layout->keys[key].tree;
    const char *owner =
        key == 0 ? arena_printf(&checker->arena, "table %s", layout->name)
                 : arena_printf(&checker->arena, "index %s of %s", layout->keys[key].name, layout->name);
    TRY_ALLOC(owner);
    int64_t earlier_faults = checker->observer->fault_count;
    uint64_t *live = find_tree(&checker->live_trees, tree);
    int status = maintenance_verify_tree(txn_backend(checker->txn), tree, owner, checker->observer);
    if (live != NULL)
        *live = 0;
    if (status != STATUS_OK || checker->observer->fault_count > earlier_faults)
        TRY(buffer_append(&checker->unreadable_trees, &tree, sizeof tree));
    return checker_go_on(checker, status);
}

static int check_files(struct checker *checker, const struct table *table)
{
    for (int key = 0; key < table->layout.key_count; key++)
        TRY(check_file(checker, &table->layout, key));
    return STATUS_OK;
}

static int each_table(struct checker *checker, int (*check)(struct checker *, const struct table *))
{
    for (size_t i = 0; i < catalog_count(checker->catalog); i++) {
        const struct definition *definition = catalog_at(checker->catalog, i);
        if (definition->kind == OBJECT_TABLE)
            TRY(check(checker, catalog_table_by_id(checker->catalog, definition->id)));
    }
    return STATUS_OK;
}

/* The live trees that have not been crossed off. Without a catalog that is all of them. */
static int check_nameless_trees(struct checker *checker)
{
    const uint64_t *trees = (const uint64_t *)checker->live_trees.data;
    for (size_t i = 0; i < checker->live_trees.length / sizeof *trees; i++) {
        if (trees[i] == 0)
            continue;
        int status =
            checker->catalog == NULL
                ? maintenance_verify_tree(txn_backend(checker->txn), trees[i], "a table or an index",
                                          checker->observer)
                : diag_error(checker->diag, ERR_DAMAGED,
                             "Tree %" PRIu64 " has entries, but belongs to no table or index.", trees[i]);
        TRY(checker_go_on(checker, status));
    }
    return STATUS_OK;
}

/* One that has overflowed has lost rows. */
static int check_subscriptions(struct checker *checker)
{
    for (size_t i = 0; i < catalog_count(checker->catalog); i++) {
        const struct definition *definition = catalog_at(checker->catalog, i);
        if (definition->kind != OBJECT_SUBSCRIPTION)
            continue;
        struct subscription subscription = catalog_subscription(checker->catalog, definition);
        struct backlog backlog;
        TRY(end_is_ok(subscription_backlog(txn_mvcc(checker->txn), &subscription, &backlog)));
        if (backlog.has_overflowed)
            TRY(observer_absorb(checker->observer, subscription_overflowed(txn_backend(checker->txn),
                                                                           &subscription, backlog.limit)));
    }
    return STATUS_OK;
}

static int check_without_catalog(struct checker *checker)
{
    uint64_t version;
    TRY(checker_go_on(checker, diag_error(checker->diag, ERR_DAMAGED,
                                          "The catalog cannot be read, so only pages can be checked.")));
    TRY(maintenance_list_trees(txn_backend(checker->txn), &checker->live_trees, &version));
    return check_nameless_trees(checker);
}

static int check_all(struct checker *checker)
{
    bool catalog_is_whole = false;
    int status =
        maintenance_verify_own_trees(txn_backend(checker->txn), checker->observer, &catalog_is_whole);
    if (status == STATUS_END)
        return diag_error(checker->diag, ERR_DAMAGED,
                          "The engine's own records cannot be read, so no other file can be checked.");
    TRY(status);
    for (status = catalog_is_whole ? STATUS_AGAIN : STATUS_OK; status == STATUS_AGAIN;)
        status = freeze(checker);
    if (checker->catalog == NULL) {
        TRY(observer_absorb(checker->observer, status));
        return check_without_catalog(checker);
    }
    TRY(status);
    TRY(each_table(checker, check_files));
    TRY(check_nameless_trees(checker));
    TRY(each_table(checker, check_contents));
    return check_subscriptions(checker);
}

int check_database(const struct program_context *context, struct observer *observer)
{
    struct checker checker = {
        .context = context, .txn = context->run.txn, .diag = context->run.diag, .observer = observer
    };
    txn_begin_step(checker.txn);
    int status = observer_absorb(observer, check_all(&checker));
    snapshot_free(checker.snapshot);
    catalog_release(checker.catalog);
    buffer_free(&checker.live_trees);
    buffer_free(&checker.unreadable_trees);
    arena_free(&checker.arena);
    return status;
}
