/* A sorted run: the entries of a commit that is too large for the log, in a file of their own, run.ID. It is
 * written and synced before the commit, whose record only names it, and is read in place until it has been
 * merged.
 *
 *     for each tree:    | block | block | ... | index |
 *     a block           | checksum (8) | entries (entry.h), in key order |
 *     an index          a block with an entry for each of those: its first key -> offset, size (varints) */
#ifndef STORAGE_WAL_RUN_H
#define STORAGE_WAL_RUN_H

#include "base/arena.h"
#include "storage/os/directory.h"
#include "storage/wal/entry.h"

#define RUN_PREFIX "run."

/* Where one tree's part of a run is. */
struct run_place {
    uint64_t id;
    uint64_t index_offset;
    uint64_t index_size;
    uint64_t count; /* of its entries */
};

/* ---- Writing: run_writer.c ---- */

struct run_writer;

/* The file is locked until the writer is freed, so that nobody takes it for one that was left behind. */
int run_writer_create(const struct directory *directory, struct diag *diag, struct run_writer **writer);

/* Removes the file too, unless it is kept. */
void run_writer_free(struct run_writer *writer, bool keeps_file);

/* Keys must ascend for as long as the tree and the owner stay the same. */
int run_writer_add(struct run_writer *writer, const struct batch_entry *entry);
uint64_t run_writer_size(const struct run_writer *writer);

/* Syncs the file, and gives the entries that name its parts. */
int run_writer_finish(struct run_writer *writer, struct slice *entries);

/* The id of the run that a record's entries name, or 0. There is one at most, and its entries come first. */
uint64_t run_named_by(struct slice entries);

/* Copies that to another directory, and syncs it. One that is in neither is an error, unless `may_be_gone`.
 */
int run_copy_named(const struct directory *from, const struct directory *to, struct diag *diag,
                   struct slice entries, bool may_be_gone);

/* ---- Reading: run_reader.c ---- */

struct run_item {
    struct slice key;
    struct slice value;
    bool deletes;
};

/* The entries of a block, relocated. A zeroed one is empty. */
struct run_block {
    struct run_item *items;
    size_t count;
    struct arena arena;
};

/* One tree's part of a run, opened. */
struct sorted_run {
    const struct directory *directory;
    struct run_place place;
    struct relocation relocation;
    int fd;
    struct run_block index;
    struct sorted_run *next; /* for whoever keeps a list */
};

int run_open(const struct directory *directory, struct diag *diag, struct run_place place,
             struct relocation relocation, struct sorted_run **run);
void run_close(struct sorted_run *run);

/* Set the first two, and zero the rest. */
struct run_cursor {
    const struct sorted_run *run;
    struct diag *diag;
    struct run_block block;
    size_t block_number;
    const struct run_item *item;
};

/* As the calls of btree_cursor.h. */
int run_seek(struct run_cursor *cursor, struct slice key);
int run_seek_before(struct run_cursor *cursor, struct slice key);
int run_step(struct run_cursor *cursor, bool backward);
void run_cursor_free(struct run_cursor *cursor);

/* About which fraction of the entries lie before the key. */
double run_position(const struct sorted_run *run, struct slice key);

#endif
