/* An entry is a tree and a kind (varints), a counted key and a counted value. The temporary file has pieces
 * of whole entries, each after its length (8). */
#include "storage/write_batch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/crash_point.h"
#include "storage/database.h"
#include "storage/flush.h"

enum {
    PIECE_BYTES = 1024 * 1024
};

void batch_clear(struct write_batch *batch)
{
    if (batch->file_size != 0)
        close(batch->file);
    batch->file_size = 0;
    batch->entries.length = 0;
    batch->may_use_margin = false;
}

void batch_free(struct write_batch *batch)
{
    batch_clear(batch);
    buffer_free(&batch->entries);
}

static int file_error(const struct write_batch *batch, int error)
{
    return diag_system_error(batch->store->diag, error, "use a temporary file in",
                             store_directory(batch->store));
}

static int write_piece(struct write_batch *batch)
{
    off_t offset = batch->file_size;
    if (offset == 0 && (batch->file = descriptor_open_temporary(store_home(batch->store))) < 0)
        return file_error(batch, errno);
    size_t length = batch->entries.length;
    size_t done;
    batch->file_size += (int64_t)(sizeof length + length);
    batch->entries.length = 0;
    int error = file_write(batch->file, (const char *)&length, sizeof length, offset, &done);
    if (error == 0)
        error = file_write(batch->file, batch->entries.data, length, offset + (off_t)sizeof length, &done);
    return error == 0 ? STATUS_OK : file_error(batch, error);
}

static int add(struct write_batch *batch, uint64_t tree, bool deletes, struct slice key, struct slice value)
{
    if (batch->entries.length >= PIECE_BYTES)
        TRY(write_piece(batch));
    TRY(buffer_append_varint(&batch->entries, tree));
    TRY(buffer_append_varint(&batch->entries, deletes));
    TRY(buffer_append_counted(&batch->entries, key));
    return buffer_append_counted(&batch->entries, value);
}

int batch_put(struct write_batch *batch, uint64_t tree, struct slice key, struct slice value)
{
    return add(batch, tree, false, key, value);
}

int batch_delete(struct write_batch *batch, uint64_t tree, struct slice key)
{
    return add(batch, tree, true, key, slice_of(NULL, 0));
}

static int apply_entries(struct store *store, struct slice entries)
{
    uint64_t tree;
    uint64_t deletes;
    struct slice key;
    struct slice value;
    while (take_varint(&entries, &tree) && take_varint(&entries, &deletes) && take_counted(&entries, &key) &&
           take_counted(&entries, &value)) {
        TRY(deletes ? tree_delete(store, tree, key) : tree_put(store, tree, key, value));
        crash_point("commit.applying");
    }
    return STATUS_OK;
}

static int read_exactly(const struct write_batch *batch, void *bytes, size_t size, off_t *offset)
{
    size_t done;
    int error = file_read(batch->file, bytes, size, *offset, &done);
    *offset += (off_t)size;
    return error == 0 && done == size ? STATUS_OK : file_error(batch, error != 0 ? error : EIO);
}

static int apply_file(struct write_batch *batch)
{
    TRY(write_piece(batch));
    for (off_t offset = 0; offset < batch->file_size;) {
        size_t length;
        TRY(read_exactly(batch, &length, sizeof length, &offset));
        TRY(read_exactly(batch, batch->entries.data, length, &offset));
        TRY(apply_entries(batch->store, slice_of(batch->entries.data, length)));
    }
    return STATUS_OK;
}

int store_write(struct write_batch *batch, uint64_t *position)
{
    struct store *store = batch->store;
    int status = tree_update_begin(store);
    if (status == STATUS_OK) {
        if (batch->may_use_margin)
            tree_update_use_margin(store);
        status =
            batch->file_size == 0 ? apply_entries(store, buffer_slice(&batch->entries)) : apply_file(batch);
        status = tree_update_end(store, status);
    }
    batch_clear(batch);
    *position = counter_last(store, COUNTER_COMMIT);
    flush_note_commit(store, *position);
    return status;
}
