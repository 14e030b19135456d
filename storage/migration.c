/* Migrating a database of format 1, whose trees are the same B-trees but whose log was Berkeley DB's. Its
 * system tree had these records besides the ones that stay:
 *
 *     'C' 0 -> the counters    'T' id: a live tree    'L' id: one to be removed    'F' id -> the number of
 * its file
 *
 * The old log is replayed, and the format file is raised so that no old program can come in. The files are
 * then given their trees' ids, and a new system tree is written beside the old. The control file makes that
 * count. Until it exists, every step can be done again. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "storage/bdb/old_log.h"
#include "storage/bdb/tree_writer.h"
#include "storage/btree/pending.h"
#include "storage/os/crash_point.h"
#include "storage/os/format.h"
#include "storage/recovery.h"
#include "storage/tree.h"
#include "storage/wal/control.h"

enum {
    OLD_COUNTERS = 'C',
    OLD_TREE_FILE = 'F',
    OLD_LOOSE_TREE = 'L',
    OLD_LIVE_TREE = 'T'
};

struct migration {
    struct directory *directory;
    struct diag *diag;
    struct page_cache cache;
    struct tree_file file;
    struct btree_cursor cursor;
    struct tree_writer *writer;
    struct checkpoint checkpoint;
    struct buffer live;  /* ids, in order */
    struct buffer moved; /* pairs of a tree and its file */
    struct buffer names;
};

static const struct pending_file new_system = { TREE_SYSTEM, 0, PENDING_NEW };

bool migration_is_due(const struct directory *directory, int format_version)
{
    if (format_version < FORMAT_VERSION)
        return true;
    if (directory_has(directory, CONTROL_FILE))
        return false;
    struct diag ignored = { 0 };
    struct buffer names = { 0 };
    bool has_old_log = false;
    (void)directory_list(directory, &ignored, &names);
    for (const char *name = NULL; next_name(&names, &name);)
        has_old_log |= file_name_number(name, OLD_LOG_PREFIX, &(uint64_t){ 0 }) != NULL;
    buffer_free(&names);
    return has_old_log;
}

static int take_record(struct migration *migration, struct tree_entry record)
{
    uint64_t pair[2] = { record.key.length == sizeof(struct system_key) ? get_u64(record.key.data + 1) : 0,
                         record.value.length == sizeof(uint64_t) ? get_u64(record.value.data) : 0 };
    switch (record.key.length == 0 ? OLD_LOOSE_TREE : record.key.data[0]) {
    case OLD_COUNTERS:
        for (size_t i = 0; i < COUNTER_COUNT && record.value.length == sizeof migration->checkpoint.next; i++)
            migration->checkpoint.next[i] = get_u64(record.value.data + i * sizeof(uint64_t));
        return STATUS_OK;
    case OLD_TREE_FILE:
        return buffer_append(&migration->moved, pair, sizeof pair);
    case OLD_LIVE_TREE:
        return buffer_append(&migration->live, pair, sizeof pair[0]);
    case OLD_LOOSE_TREE:
        return STATUS_OK;
    default:
        return tree_writer_put(migration->writer, record.key, record.value);
    }
}

static int read_old_records(struct migration *migration)
{
    TRY(btree_seek(&migration->cursor, slice_of(NULL, 0)));
    for (;;) {
        TRY(take_record(migration, migration->cursor.entry));
        TRY(btree_step(&migration->cursor, false));
    }
}

static bool is_live(const struct migration *migration, uint64_t tree)
{
    return bsearch(&tree, migration->live.data, migration->live.length / sizeof tree, sizeof tree,
                   tree_compare_ids) != NULL;
}

/* A tree only ever moved to a number that no live tree has. */
static int give_files_their_ids(struct migration *migration)
{
    const struct directory *directory = migration->directory;
    const uint64_t *pairs = (const uint64_t *)migration->moved.data;
    for (size_t i = 0; i < migration->moved.length / sizeof *pairs; i += 2) {
        struct file_name name = file_name(TREE_PREFIX, pairs[i + 1]);
        if (is_live(migration, pairs[i]) &&
            renameat(directory->fd, name.text, directory->fd, file_name(TREE_PREFIX, pairs[i]).text) != 0 &&
            errno != ENOENT)
            return directory_error(directory, migration->diag, errno, "rename", name.text);
        crash_point("migration.renaming");
    }
    TRY(directory_sync(directory, migration->diag));
    TRY(directory_list(directory, migration->diag, &migration->names));
    for (const char *name = NULL; next_name(&migration->names, &name);) {
        uint64_t tree;
        const char *rest = file_name_number(name, TREE_PREFIX, &tree);
        if (rest != NULL && *rest == '\0' && !is_live(migration, tree))
            TRY(directory_remove(directory, migration->diag, name));
    }
    return STATUS_OK;
}

static int write_system_tree(struct migration *migration)
{
    static const uint64_t own_trees[] = { TREE_CATALOG, TREE_SYSTEM, TREE_CHANGES };
    int status = tree_file_open(&migration->file, migration->diag, NO_PENDING);
    TRY(status == STATUS_END ? directory_missing_file(migration->directory, migration->diag, TREE_PREFIX "2")
                             : status);
    TRY(pending_remove(migration->directory, migration->diag, new_system));
    TRY(tree_writer_open(migration->directory, migration->diag, new_system, &migration->writer));
    TRY(buffer_append(&migration->live, own_trees, sizeof own_trees));
    TRY(end_is_ok(read_old_records(migration)));
    const uint64_t *live = (const uint64_t *)migration->live.data;
    for (size_t i = 0; i < migration->live.length / sizeof *live; i++) {
        struct system_key key;
        TRY(tree_writer_put(migration->writer, system_key(&key, RECORD_TREE_FILE, live[i]),
                            slice_of(NULL, 0)));
    }
    return STATUS_OK;
}

static int convert(struct migration *migration)
{
    TRY(tree_writer_close(&migration->writer, write_system_tree(migration)));
    TRY(pending_sync(migration->directory, migration->diag, new_system));
    TRY(give_files_their_ids(migration));
    crash_point("migration.converted");
    migration->checkpoint.end.commit = migration->checkpoint.next[COUNTER_COMMIT] - 1;
    return control_create(migration->directory, migration->diag, migration->checkpoint);
}

int migration_run(struct directory *directory, struct diag *diag, int format_version)
{
    if (format_version < FORMAT_VERSION) {
        TRY(old_log_replay(directory, diag));
        TRY(directory_remove(directory, diag, CONTROL_FILE));
        TRY(directory_sync(directory, diag));
        crash_point("migration.replayed");
        TRY(format_raise(directory, diag));
    }
    struct migration migration = {
        .directory = directory,
        .diag = diag,
        .file = { .directory = directory, .cache = &migration.cache, .tree = TREE_SYSTEM },
        .cursor = { .file = &migration.file, .diag = diag },
        .checkpoint = { .database_id = random_id(),
                        .generation = 1,
                        .next = { 1, 1, FIRST_USER_TREE, 1 },
                        .is_closed = true }
    };
    int status = convert(&migration);
    btree_cursor_free(&migration.cursor);
    tree_file_close(&migration.file);
    page_cache_free(&migration.cache);
    buffer_free(&migration.live);
    buffer_free(&migration.moved);
    buffer_free(&migration.names);
    return status;
}
