/* Reading a sorted run: a search of its index, and then of one block. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "storage/os/file.h"
#include "storage/wal/record.h"
#include "storage/wal/run.h"

static int damaged(const struct sorted_run *run, struct diag *diag)
{
    return directory_damaged_file(run->directory, diag, file_name(RUN_PREFIX, run->place.id).text);
}

static int decode(const struct sorted_run *run, struct diag *diag, struct slice bytes,
                  struct run_block *block)
{
    struct batch_entry entry = { .tree = 1 };
    size_t count = 0;
    for (struct slice rest = bytes; rest.length > 0; count++) {
        if (!entry_decode(&rest, &entry))
            return damaged(run, diag);
    }
    char *room = arena_alloc(&block->arena, bytes.length + count * VARINT_MAX_SIZE);
    TRY_ALLOC(room);
    TRY_ALLOC(block->items = arena_alloc(&block->arena, count * sizeof *block->items));
    for (struct run_item *item = block->items; entry_decode(&bytes, &entry); item++) {
        item->key = entry_final_key(&entry, &run->relocation, room);
        room += entry.key.length;
        item->value = slice_of(room, entry_final_value(&entry, &run->relocation, room));
        room += item->value.length;
        item->deletes = entry.flags & ENTRY_DELETES;
    }
    block->count = count;
    return count == 0 ? damaged(run, diag) : STATUS_OK;
}

static int load(const struct sorted_run *run, struct diag *diag, uint64_t offset, uint64_t size,
                struct run_block *block)
{
    block->count = 0;
    arena_reset(&block->arena);
    char *bytes = arena_alloc(&block->arena, size);
    TRY_ALLOC(bytes);
    size_t done;
    int error = file_read(run->fd, bytes, size, (off_t)offset, &done);
    if (error != 0)
        return directory_error(run->directory, diag, error, "read",
                               file_name(RUN_PREFIX, run->place.id).text);
    if (done != size || size < sizeof(uint64_t) ||
        get_u64(bytes) != checksum_after(run->place.id + offset, bytes, size))
        return damaged(run, diag);
    return decode(run, diag, slice_from(slice_of(bytes, size), sizeof(uint64_t)), block);
}

static int load_index(struct sorted_run *run, struct diag *diag)
{
    struct file_name name = file_name(RUN_PREFIX, run->place.id);
    run->fd = descriptor_open(run->directory->fd, name.text, O_RDONLY);
    if (run->fd < 0)
        return errno == ENOENT ? directory_missing_file(run->directory, diag, name.text)
                               : directory_error(run->directory, diag, errno, "open", name.text);
    return load(run, diag, run->place.index_offset, run->place.index_size, &run->index);
}

int run_open(const struct directory *directory, struct diag *diag, struct run_place place,
             struct relocation relocation, struct sorted_run **run)
{
    struct sorted_run *opened = malloc(sizeof *opened);
    TRY_ALLOC(opened);
    *opened = (struct sorted_run){ .directory = directory, .place = place, .relocation = relocation };
    int status = load_index(opened, diag);
    if (status == STATUS_OK)
        *run = opened;
    else
        run_close(opened);
    return status;
}

void run_close(struct sorted_run *run)
{
    file_close(&run->fd);
    arena_free(&run->index.arena);
    free(run);
}

static size_t count_before(const struct run_block *block, struct slice key)
{
    size_t low = 0;
    for (size_t high = block->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (slice_compare(block->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double run_position(const struct sorted_run *run, struct slice key)
{
    size_t blocks = count_before(&run->index, key);
    return blocks == 0 ? 0 : ((double)blocks - 0.5) / (double)run->index.count;
}

static int enter_block(struct run_cursor *cursor, size_t number)
{
    if (number >= cursor->run->index.count)
        return STATUS_END;
    if (cursor->block.count > 0 && cursor->block_number == number)
        return STATUS_OK;
    struct slice where = cursor->run->index.items[number].value;
    uint64_t offset;
    uint64_t size;
    if (!take_varint(&where, &offset) || !take_varint(&where, &size))
        return damaged(cursor->run, cursor->diag);
    cursor->block_number = number;
    return load(cursor->run, cursor->diag, offset, size, &cursor->block);
}

int run_step(struct run_cursor *cursor, bool backward)
{
    const struct run_block *block = &cursor->block;
    if (cursor->item != (backward ? block->items : &block->items[block->count - 1])) {
        cursor->item += backward ? -1 : 1;
        return STATUS_OK;
    }
    TRY(enter_block(cursor, backward ? cursor->block_number - 1 : cursor->block_number + 1));
    cursor->item = backward ? &block->items[block->count - 1] : block->items;
    return STATUS_OK;
}

int run_seek_before(struct run_cursor *cursor, struct slice key)
{
    const struct run_block *index = &cursor->run->index;
    TRY(enter_block(cursor, (key.length == 0 ? index->count : count_before(index, key)) - 1));
    size_t count = key.length == 0 ? cursor->block.count : count_before(&cursor->block, key);
    if (count == 0)
        return damaged(cursor->run, cursor->diag);
    cursor->item = &cursor->block.items[count - 1];
    return STATUS_OK;
}

int run_seek(struct run_cursor *cursor, struct slice key)
{
    int status = key.length == 0 ? STATUS_END : run_seek_before(cursor, key);
    if (status != STATUS_END)
        return status == STATUS_OK ? run_step(cursor, false) : status;
    TRY(enter_block(cursor, 0));
    cursor->item = cursor->block.items;
    return STATUS_OK;
}

void run_cursor_free(struct run_cursor *cursor)
{
    arena_free(&cursor->block.arena);
}
