/* Verifying a tree's file as the last checkpoint left it: first the checksum of each page, then the
 * structure.
 *
 * It reads without the latch, through descriptors of its own. A merge that changes the file meanwhile could
 * make a good page look bad, so a fault counts only if none has; otherwise the verifying goes on in the file
 * as it is then. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "storage/admin/admin.h"
#include "storage/admin/structure.h"
#include "storage/database.h"
#include "storage/tree.h"

enum {
    PIECE_PAGES = 64
};

struct verifier {
    struct store *store;
    struct observer *observer;
    const char *owner;
    struct file_name name;
    struct page_cache cache;
    struct tree_file file;
    uint32_t stamp;
    char *piece;
    uint32_t first_bad; /* of a run of bad pages that has not been reported */
    uint32_t bad_count;
};

/* STATUS_END if the tree has no file, and needs none. */
static int open_file(struct verifier *verifier)
{
    struct store *store = verifier->store;
    const struct store_state *state = store->database->state;
    struct open_tree *open;
    tree_file_close(&verifier->file);
    TRY(store_latch_for_task(store));
    verifier->stamp = state->stamps[verifier->file.tree % TREE_STAMPS];
    int status = tree_file_open(&verifier->file, store->diag,
                                state->has_pending_files ? state->checkpoint - 1 : NO_PENDING);
    if (status == STATUS_END)
        status = first_error(status, database_tree(store, verifier->file.tree, &open));
    store_unlatch(store);
    return status;
}

/* STATUS_AGAIN if a merge has changed the file since it was opened. */
static int check_unchanged(struct verifier *verifier)
{
    TRY(store_latch_for_task(verifier->store));
    bool has_changed =
        verifier->stamp != verifier->store->database->state->stamps[verifier->file.tree % TREE_STAMPS];
    store_unlatch(verifier->store);
    return has_changed ? STATUS_AGAIN : STATUS_OK;
}

static int report(struct verifier *verifier, int status)
{
    if (status == -ERR_DAMAGED || status == -ERR_IO)
        diag_append(verifier->store->diag, "The file holds %s.", verifier->owner);
    return observer_absorb(verifier->observer, status);
}

static int report_bad_pages(struct verifier *verifier)
{
    struct diag *diag = verifier->store->diag;
    uint32_t first = verifier->first_bad;
    uint32_t count = verifier->bad_count;
    verifier->bad_count = 0;
    if (count == 0)
        return STATUS_OK;
    if (count == 1)
        return report(verifier, diag_error(diag, ERR_DAMAGED, "Page %" PRIu32 " of %s fails its checksum.",
                                           first, verifier->name.text));
    return report(verifier, diag_error(diag, ERR_DAMAGED,
                                       "Pages %" PRIu32 " to %" PRIu32 " of %s fail their checksums.", first,
                                       first + count - 1, verifier->name.text));
}

/* A page of zeros may never have been written; the structure shows whether one is in use. */
static int verify_piece(struct verifier *verifier, uint32_t first, uint32_t count)
{
    TRY(tree_file_read(&verifier->file, verifier->store->diag, first, count, verifier->piece));
    TRY(check_unchanged(verifier));
    for (uint32_t i = 0; i < count; i++) {
        const char *page = verifier->piece + (size_t)i * PAGE_BYTES;
        if (page_is_whole(page, first + i) || page_is_blank(page))
            TRY(report_bad_pages(verifier));
        else if (verifier->bad_count++ == 0)
            verifier->first_bad = first + i;
    }
    return STATUS_OK;
}

static int verify_checksums(struct verifier *verifier)
{
    for (uint32_t first = 0; first <= verifier->file.last_page;) {
        uint32_t left = verifier->file.last_page + 1 - first;
        int status = verify_piece(verifier, first, left < PIECE_PAGES ? left : PIECE_PAGES);
        TRY(status == STATUS_AGAIN ? open_file(verifier) : status);
        first += status == STATUS_OK ? PIECE_PAGES : 0;
        observer_advance(verifier->observer, first / (verifier->file.last_page + 1.0 + PIECE_PAGES) / 2);
    }
    return report_bad_pages(verifier);
}

static int verify_structure(struct verifier *verifier, struct structure_walk *walk)
{
    for (;;) {
        int outcome = structure_verify_some(walk);
        int status = check_unchanged(verifier);
        if (status == STATUS_AGAIN) {
            diag_forget_error(verifier->store->diag);
            structure_note_change(walk);
            TRY(open_file(verifier));
            continue;
        }
        TRY(first_error(outcome == STATUS_AGAIN ? STATUS_OK : outcome, status));
        if (outcome != STATUS_AGAIN)
            return STATUS_OK;
        page_cache_trim(&verifier->cache, 0);
        observer_advance(verifier->observer, (1 + walk->fraction) / 2);
    }
}

static int verify(struct verifier *verifier)
{
    int64_t earlier_faults = verifier->observer->fault_count;
    TRY_ALLOC(verifier->piece = malloc((size_t)PIECE_PAGES * PAGE_BYTES));
    TRY(open_file(verifier));
    TRY(verify_checksums(verifier));
    if (verifier->observer->fault_count > earlier_faults)
        return STATUS_OK;
    struct structure_walk walk = { .file = &verifier->file, .diag = verifier->store->diag };
    int status = verify_structure(verifier, &walk);
    structure_free(&walk);
    return status;
}

int tree_verify(struct store *store, uint64_t tree, const char *owner, struct observer *observer)
{
    struct verifier verifier = {
        .store = store,
        .observer = observer,
        .owner = owner,
        .name = file_name(TREE_PREFIX, tree),
        .file = { .directory = &store->database->directory, .cache = &verifier.cache, .tree = tree }
    };
    observer_begin(observer, "Checking the pages of %s", owner);
    int status = report(&verifier, end_is_ok(verify(&verifier)));
    tree_file_close(&verifier.file);
    page_cache_free(&verifier.cache);
    free(verifier.piece);
    return status;
}

/* A file that is being removed has its mark until it has gone. */
static int list_strays(struct store *store, struct buffer *names, struct buffer *strays)
{
    const struct database *database = store->database;
    TRY(directory_list(&database->directory, store->diag, names));
    for (const char *name = NULL; next_name(names, &name);) {
        uint64_t tree;
        struct system_key key;
        struct slice value;
        const char *rest = file_name_number(name, TREE_PREFIX, &tree);
        if (rest == NULL || *rest != '\0' || tree == TREE_SYSTEM)
            continue;
        int status = tree_get(store, TREE_SYSTEM, system_key(&key, RECORD_TREE_FILE, tree), &value);
        TRY(end_is_ok(status));
        struct file_name mark =
            pending_name((struct pending_file){ tree, database->state->checkpoint - 1, PENDING_GONE });
        if (status == STATUS_END && !directory_has(&database->directory, mark.text) &&
            directory_has(&database->directory, name))
            TRY(buffer_append(strays, &tree, sizeof tree));
    }
    return STATUS_OK;
}

int tree_list_stray_files(struct store *store, struct buffer *files)
{
    struct buffer names = { 0 };
    int status = list_strays(store, &names, files);
    buffer_free(&names);
    return status;
}
