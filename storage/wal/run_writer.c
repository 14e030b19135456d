/* Writing a sorted run, and copying one. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/os/crash_point.h"
#include "storage/os/file.h"
#include "storage/wal/record.h"
#include "storage/wal/run.h"

enum {
    BLOCK_BYTES = 16 * 1024,
    WRITE_BYTES = 1024 * 1024
};

struct run_writer {
    const struct directory *directory;
    struct diag *diag;
    struct file_name name;
    int fd;

    struct buffer bytes; /* that are yet to be written at `offset` */
    uint64_t offset;
    size_t block_start; /* in `bytes` */
    size_t unsynced;

    struct batch_entry first; /* of the block in hand, if `key` is not empty */
    struct buffer key;
    struct run_place place; /* of the tree in hand */
    struct buffer index;
    struct buffer names;
};

static int check(const struct run_writer *writer, int error, const char *action)
{
    return directory_check(writer->directory, writer->diag, error, action, writer->name.text);
}

/* Until it is locked, another process may remove it. */
static int create_file(struct run_writer *writer)
{
    do {
        file_close(&writer->fd);
        writer->place.id = random_id();
        writer->name = file_name(RUN_PREFIX, writer->place.id);
        writer->fd = directory_create(writer->directory, writer->name.text, O_WRONLY | O_EXCL);
        if (writer->fd < 0 || TEMP_FAILURE_RETRY(flock(writer->fd, LOCK_EX)) != 0)
            return check(writer, errno, "create");
    } while (!directory_has(writer->directory, writer->name.text));
    return STATUS_OK;
}

int run_writer_create(const struct directory *directory, struct diag *diag, struct run_writer **writer)
{
    TRY_ALLOC(*writer = malloc(sizeof **writer));
    **writer = (struct run_writer){ .directory = directory, .diag = diag, .fd = -1 };
    return create_file(*writer);
}

void run_writer_free(struct run_writer *writer, bool keeps_file)
{
    if (writer == NULL)
        return;
    if (!keeps_file)
        (void)unlinkat(writer->directory->fd, writer->name.text, 0);
    if (writer->fd >= 0)
        (void)flock(writer->fd, LOCK_UN); /* a child of fork may share the lock */
    file_close(&writer->fd);
    buffer_free(&writer->bytes);
    buffer_free(&writer->key);
    buffer_free(&writer->index);
    buffer_free(&writer->names);
    free(writer);
}

/* The disk is set to work at once, so that the sync at the end is short and holds up nobody else's. */
static int write_out(struct run_writer *writer)
{
    TRY(check(writer, file_write(writer->fd, writer->bytes.data, writer->bytes.length, (off_t)writer->offset),
              "write"));
    (void)sync_file_range(writer->fd, (off_t)writer->offset, (off_t)writer->bytes.length,
                          SYNC_FILE_RANGE_WRITE);
    TRY(check(writer, file_pace(writer->fd, writer->bytes.length, &writer->unsynced), "sync"));
    writer->offset += writer->bytes.length;
    writer->bytes.length = 0;
    return STATUS_OK;
}

static int begin_block(struct run_writer *writer)
{
    if (writer->bytes.length >= WRITE_BYTES)
        TRY(write_out(writer));
    writer->block_start = writer->bytes.length;
    return buffer_append_u64(&writer->bytes, 0);
}

static void seal_block(struct run_writer *writer, uint64_t *offset, uint64_t *size)
{
    char *block = writer->bytes.data + writer->block_start;
    *offset = writer->offset + writer->block_start;
    *size = writer->bytes.length - writer->block_start;
    put_u64(block, checksum_after(writer->place.id + *offset, block, *size));
}

static int end_block(struct run_writer *writer)
{
    if (writer->key.length == 0)
        return STATUS_OK;
    uint64_t offset;
    uint64_t size;
    seal_block(writer, &offset, &size);
    char where[2 * VARINT_MAX_SIZE];
    size_t length = put_varint(where, offset);
    length += put_varint(where + length, size);
    struct batch_entry entry = writer->first;
    entry.key = buffer_slice(&writer->key);
    entry.value = slice_of(where, length);
    entry.flags &= ENTRY_HAS_COMMIT | (entry.syskey_at < entry.key.length ? ENTRY_HAS_SYSKEY : 0);
    writer->key.length = 0;
    return entry_encode(&writer->index, &entry);
}

static int end_tree(struct run_writer *writer)
{
    if (writer->place.count == 0)
        return STATUS_OK;
    TRY(end_block(writer));
    TRY(begin_block(writer));
    TRY(buffer_append_slice(&writer->bytes, buffer_slice(&writer->index)));
    seal_block(writer, &writer->place.index_offset, &writer->place.index_size);
    TRY(entry_encode(&writer->names,
                     &(struct batch_entry){ .tree = writer->first.tree,
                                            .owner = writer->first.owner,
                                            .value = slice_of(&writer->place, sizeof writer->place),
                                            .flags = ENTRY_NAMES_RUN | ENTRY_NAMES_TREE }));
    writer->index.length = 0;
    writer->place.count = 0;
    return STATUS_OK;
}

int run_writer_add(struct run_writer *writer, const struct batch_entry *entry)
{
    if (entry->tree != writer->first.tree || entry->owner != writer->first.owner)
        TRY(end_tree(writer));
    if (writer->key.length == 0) {
        writer->first = *entry;
        TRY(buffer_set(&writer->key, entry->key));
        TRY(begin_block(writer));
    }
    writer->place.count++;
    TRY(entry_encode(&writer->bytes, entry));
    return writer->bytes.length - writer->block_start < BLOCK_BYTES ? STATUS_OK : end_block(writer);
}

uint64_t run_writer_size(const struct run_writer *writer)
{
    return writer->offset + writer->bytes.length;
}

int run_writer_finish(struct run_writer *writer, struct slice *entries)
{
    TRY(end_tree(writer));
    TRY(write_out(writer));
    crash_point("run.written");
    TRY(check(writer, file_sync(writer->fd), "sync"));
    *entries = buffer_slice(&writer->names);
    return directory_sync(writer->directory, writer->diag);
}

static int copy_file(const struct directory *from, const struct directory *to, struct diag *diag, int source,
                     const char *name)
{
    struct stat file;
    if (source < 0 || fstat(source, &file) != 0)
        return directory_error(from, diag, errno, "open", name);
    int copy = directory_create(to, name, O_WRONLY);
    int error = copy < 0 ? errno : file_copy(source, copy, 0, file.st_size);
    if (error == 0)
        error = file_sync(copy);
    file_close(&copy);
    TRY(directory_check(to, diag, error, "write", name));
    return directory_sync(to, diag);
}

uint64_t run_named_by(struct slice entries)
{
    struct batch_entry entry = { 0 };
    struct run_place place = { 0 };
    if (entry_decode(&entries, &entry) && (entry.flags & ENTRY_NAMES_RUN) &&
        entry.value.length == sizeof place)
        memcpy(&place, entry.value.data, sizeof place);
    return place.id;
}

/* A run that has gone from here was copied before it went. */
int run_copy_named(const struct directory *from, const struct directory *to, struct diag *diag,
                   struct slice entries, bool may_be_gone)
{
    uint64_t id = run_named_by(entries);
    if (id == 0)
        return STATUS_OK;
    struct file_name name = file_name(RUN_PREFIX, id);
    int source = descriptor_open(from->fd, name.text, O_RDONLY);
    if (source < 0 && errno == ENOENT)
        return may_be_gone || directory_has(to, name.text) ? STATUS_OK
                                                           : directory_missing_file(from, diag, name.text);
    int status = copy_file(from, to, diag, source, name.text);
    file_close(&source);
    return status;
}
