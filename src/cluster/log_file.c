/* Each flush writes one record, at a multiple of 8, and syncs it before the next is begun. So only the last
 * can be torn, and a good record after a bad one means damage. Numbers are in network order.
 *
 *     a record    | checksum (8) | salt (4) | sequence (4) | length of the items (8) | items |
 *     an item     'N' id, cluster id, term, vote (8 each), address and NUL
 *                 'S' a snapshot      'E' the next entry      'T' the first index that is dropped (8)
 *
 * The checksum is seeded with the record's offset. The salt is the node's, and the sequence counts the times
 * that a file was begun, so what an earlier use has left in it is void. The two make the epoch. */
#include "cluster/log_file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cluster/message.h"
#include "net/log.h"

#define XXH_INLINE_ALL
#include <limits.h>
#include <xxhash.h>

enum {
    HEADER_BYTES = 24,
    ZEROED_BYTES = 1024 * 1024,
    KEPT_RECORD_BYTES = 16 * 1024 * 1024
};

static const char *const names[] = { "raft.0", "raft.1" };

static bool fail(struct log_file *file, const char *action)
{
    file->has_failed = true;
    return log_line("Cannot %s the Raft log in %s: %s.", action, file->path, strerror(errno));
}

static bool damaged(struct log_file *file)
{
    file->has_failed = file->is_damaged = true;
    return log_line("The Raft log in %s is damaged.%s", file->path,
                    file->address == NULL ? "" : " " WAYS_OUT);
}

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

/* ---- Writing ---- */

static struct bytes *begin_item(struct log_file *file, char kind)
{
    if (file->record.length == 0)
        put_bytes(&file->record, (char[HEADER_BYTES]){ 0 }, HEADER_BYTES);
    put_integer(&file->record, 1, kind);
    return &file->record;
}

void log_file_put_state(struct log_file *file)
{
    struct bytes *out = begin_item(file, 'N');
    put_integer(out, 8, (int64_t)file->state.id);
    put_integer(out, 8, (int64_t)file->state.cluster_id);
    put_integer(out, 8, (int64_t)file->state.term);
    put_integer(out, 8, (int64_t)file->state.vote);
    put_string(out, file->address);
}

void log_file_put_entry(struct log_file *file, const struct raft_entry *entry)
{
    put_entry(begin_item(file, 'E'), entry);
}

void log_file_truncate(struct log_file *file, raft_index first_dropped)
{
    put_integer(begin_item(file, 'T'), 8, (int64_t)first_dropped);
}

static void keep_snapshot(struct log_file *file, const struct raft_snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    file->snapshot.length = 0;
    put_snapshot(&file->snapshot, snapshot);
    file->snapshot_index = snapshot->index;
    file->snapshot_term = snapshot->term;
    file->snapshot_commit = snapshot_commit(snapshot->bufs);
}

void log_file_restart(struct log_file *file, const struct raft_snapshot *snapshot)
{
    keep_snapshot(file, snapshot);
    file->epoch++;
    file->offset = 0;
    file->record.length = 0;
    file->record.is_failed |= file->snapshot.is_failed;
    file->size = lseek(file->files[file->epoch % 2], 0, SEEK_END);
    log_file_put_state(file);
    if (file->snapshot.length > 0)
        put_bytes(begin_item(file, 'S'), file->snapshot.data, file->snapshot.length);
}

static bool write_all(int fd, const char *bytes, size_t size, off_t offset)
{
    for (ssize_t done; size > 0; bytes += done, size -= (size_t)done, offset += done) {
        if ((done = pwrite(fd, bytes, size, offset)) < 0)
            return false;
    }
    return true;
}

/* A large commit may have made it long. */
static void shorten_old_file(const struct log_file *file)
{
    int fd = file->files[(file->epoch + 1) % 2];
    if (lseek(fd, 0, SEEK_END) > (off_t)file->kept_bytes)
        (void)!ftruncate(fd, (off_t)file->kept_bytes);
}

/* A sync is much slower if it is the first to write a block, so the file is made longer by many at a time. */
bool log_file_flush(struct log_file *file)
{
    static char zeros[ZEROED_BYTES];
    struct bytes *record = &file->record;
    int fd = file->files[file->epoch % 2];
    errno = ENOMEM;
    if (file->has_failed || record->is_failed)
        return !file->has_failed && fail(file, "write");
    if (record->length == 0)
        return true;
    uint64_t header[] = { 0, htobe64(file->epoch), htobe64(record->length - HEADER_BYTES) };
    memcpy(record->data, header, sizeof header);
    header[0] = htobe64(XXH3_64bits_withSeed(record->data + sizeof *header, record->length - sizeof *header,
                                             (uint64_t)file->offset));
    memcpy(record->data, header, sizeof *header);
    if (!write_all(fd, record->data, record->length, file->offset))
        return fail(file, "write");
    bool is_first = file->offset == 0;
    file->offset += (off_t)padded(record->length);
    size_t ahead = MIN(sizeof zeros, file->kept_bytes);
    if (file->offset > file->size && write_all(fd, zeros, ahead, file->offset))
        file->size = file->offset + (off_t)ahead;
    record->length = 0;
    if (record->capacity > KEPT_RECORD_BYTES)
        bytes_free(record);
    if (fdatasync(fd) != 0)
        return fail(file, "sync");
    if (is_first)
        shorten_old_file(file);
    return true;
}

/* ---- Loading ---- */

struct image {
    const char *bytes;
    size_t size;
};

/* Its epoch, or 0 if there is no good record there. With a `salt`, it must have that. */
static uint64_t record_at(struct image image, size_t offset, uint32_t salt, struct reader *items)
{
    if (offset >= image.size)
        return 0;
    struct reader in = { .next = image.bytes + offset, .left = image.size - offset };
    uint64_t checksum = (uint64_t)take_integer(&in, 8);
    uint64_t epoch = (uint64_t)take_integer(&in, 8);
    size_t length = (size_t)take_integer(&in, 8);
    *items = (struct reader){ .next = take_bytes(&in, length), .left = length };
    bool is_good = !in.is_malformed && (salt == 0 || epoch >> 32 == salt) &&
                   checksum == XXH3_64bits_withSeed(image.bytes + offset + sizeof checksum,
                                                    HEADER_BYTES - sizeof checksum + length, offset);
    return is_good ? epoch : 0;
}

static void drop_entries(struct log_file *file, size_t kept)
{
    while (file->entry_count > kept)
        raft_free(file->entries[--file->entry_count].buf.base);
}

static void load_entry(struct log_file *file, struct reader *in)
{
    struct raft_entry entry = take_entry(in);
    size_t count = file->entry_count;
    if ((count & (count - 1)) == 0) {
        struct raft_entry *entries = raft_realloc(file->entries, (2 * count + 1) * sizeof *entries);
        file->has_failed |= entries == NULL;
        file->entries = entries == NULL ? file->entries : entries;
    }
    void *copy = in->is_malformed || file->has_failed ? NULL : raft_malloc(entry.buf.len);
    file->has_failed |= copy == NULL;
    if (copy != NULL) {
        entry.buf.base = memcpy(copy, entry.buf.base, entry.buf.len);
        file->entries[file->entry_count++] = entry;
    }
}

static void load_snapshot(struct log_file *file, struct reader *in)
{
    struct raft_snapshot *snapshot = take_snapshot(in);
    keep_snapshot(file, snapshot);
    snapshot_free(snapshot);
}

static bool load_state(struct log_file *file, struct reader *in)
{
    file->state.id = (raft_id)take_integer(in, 8);
    file->state.cluster_id = (uint64_t)take_integer(in, 8);
    file->state.term = (raft_term)take_integer(in, 8);
    file->state.vote = (raft_id)take_integer(in, 8);
    const char *address = take_string(in);
    return file->address == NULL || strcmp(address, file->address) == 0 ||
           log_line("%s belongs to the node %s, and cannot be %s. " WAYS_OUT, file->path, address,
                    file->address);
}

static bool load_items(struct log_file *file, struct reader *in)
{
    while (in->left > 0 && !in->is_malformed && !file->has_failed) {
        int64_t kind = take_integer(in, 1);
        if (kind == 'N' && !load_state(file, in))
            return false;
        if (kind == 'S')
            load_snapshot(file, in);
        else if (kind == 'E')
            load_entry(file, in);
        else if (kind == 'T')
            drop_entries(file, (raft_index)take_integer(in, 8) - file->snapshot_index - 1);
        else
            in->is_malformed |= kind != 'N';
    }
    errno = ENOMEM;
    return in->is_malformed ? damaged(file) : !file->has_failed || fail(file, "read");
}

static bool has_later_record(struct image image, size_t offset, uint64_t epoch)
{
    struct reader items;
    while (offset < image.size && record_at(image, offset, (uint32_t)(epoch >> 32), &items) < epoch)
        offset += 8;
    return offset < image.size;
}

/* The second file is only begun once the first has a record. */
static bool load(struct log_file *file, const struct image images[2])
{
    struct reader items;
    uint64_t epochs[] = { record_at(images[0], 0, 0, &items), record_at(images[1], 0, 0, &items) };
    file->epoch = MAX(epochs[0], epochs[1]);
    if (file->epoch == 0) {
        file->epoch = (uint64_t)(arc4random() | 1) << 32;
        return images[0].size == 0 || damaged(file);
    }
    struct image image = images[file->epoch % 2];
    size_t offset = 0;
    while (record_at(image, offset, 0, &items) == file->epoch) {
        offset += padded(HEADER_BYTES + items.left);
        if (!load_items(file, &items))
            return false;
    }
    return !(has_later_record(image, offset, file->epoch) ||
             has_later_record(images[(file->epoch + 1) % 2], 0, file->epoch + 1)) ||
           damaged(file);
}

static bool map_file(int fd, struct image *image)
{
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    void *bytes = size <= 0 ? NULL : mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (size < 0 || bytes == MAP_FAILED)
        return false;
    *image = (struct image){ bytes, (size_t)size };
    return true;
}

/* What was read may never have been synced, so it is written again. */
bool log_file_open(struct log_file *file)
{
    struct image images[2] = { 0 };
    int directory = open(file->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; i < 2; i++)
        file->files[i] = openat(directory, names[i], O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool is_loaded =
        map_file(file->files[0], &images[0]) && map_file(file->files[1], &images[1]) && fsync(directory) == 0
            ? load(file, images)
            : fail(file, "open");
    for (int i = 0; i < 2; i++) {
        if (images[i].size > 0)
            munmap((void *)images[i].bytes, images[i].size);
    }
    if (directory >= 0)
        close(directory);
    if (!is_loaded || file->state.id == 0 || file->address == NULL)
        return is_loaded;
    if (fdatasync(file->files[file->epoch % 2]) != 0)
        return fail(file, "sync");
    log_file_restart(file, NULL);
    for (size_t i = 0; i < file->entry_count; i++)
        log_file_put_entry(file, &file->entries[i]);
    return log_file_flush(file);
}

struct raft_snapshot *log_file_snapshot(const struct log_file *file)
{
    return file->snapshot.length == 0 ? NULL
                                      : take_snapshot(&(struct reader){ .next = file->snapshot.data,
                                                                        .left = file->snapshot.length });
}

bool log_file_exists(const char *directory)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", directory, names[1]);
    return access(path, F_OK) == 0;
}

/* The older goes first, or a crash could leave it to be taken for the log. */
bool log_file_remove(struct log_file *file)
{
    int directory = open(file->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_removed = true;
    for (uint64_t epoch = file->epoch - 1; is_removed && epoch != file->epoch + 1; epoch++)
        is_removed =
            (unlinkat(directory, names[epoch % 2], 0) == 0 && fsync(directory) == 0) || fail(file, "remove");
    if (directory >= 0)
        close(directory);
    return is_removed;
}

void log_file_close(struct log_file *file)
{
    for (int i = 0; i < 2; i++) {
        if (file->files[i] >= 0)
            close(file->files[i]);
    }
    drop_entries(file, 0);
    raft_free(file->entries);
    bytes_free(&file->snapshot);
    bytes_free(&file->record);
}
