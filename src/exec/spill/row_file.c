/* The on-disk form of a hash join's inner side. The rows are sorted by the hashes of their keys and cut
 * into blocks, of which memory holds only a list. A search is one small read. So whoever searches can do
 * it in any order, one key at a time, as a stream must.
 *
 * A block ends only where the hash changes. A key with very many rows is therefore the last of its block,
 * and a search for any other stops at its first row. */
#include "exec/spill/row_file.h"

#include <stdlib.h>

#include "base/hash.h"

enum {
    SMALLEST_BLOCK = 512,
    BLOCK_LIST_SHARE = 16, /* of the budget */
    HASH_SIZE = sizeof(uint64_t),
    LONG_READ = 32 * 1024
};

struct row_block {
    uint64_t last_hash;
    uint64_t start;
};

void row_file_init(struct row_file *file, struct run *run)
{
    *file = (struct row_file){ .spool = { .diag = run->diag, .budget = run->budget } };
    sorter_init(&file->sorter, run);
}

void row_file_free(struct row_file *file)
{
    sorter_free(&file->sorter);
    buffer_free(&file->entry);
    spool_free(&file->spool);
    free(file->blocks);
    if (file->held > 0)
        (void)budget_hold(file->spool.budget, &file->held, 0);
    file->blocks = NULL;
    file->block_count = 0;
    file->size = 0;
}

/* Apart from those of hash tables, whose order the rows may arrive in. */
static uint64_t hash_of(struct slice key)
{
    return hash_bytes(1, key);
}

/* A record is a pair: the hash, and an entry, which is the counted key and the row. */
int row_file_add(struct row_file *file, struct slice key, struct slice row)
{
    char length[VARINT_MAX_SIZE];
    char hash[HASH_SIZE];
    put_u64(hash, hash_of(key));
    file->entry.length = 0;
    TRY(buffer_append_counted(&file->entry, key));
    TRY(buffer_append_slice(&file->entry, row));
    size_t size = 1 + HASH_SIZE + file->entry.length;
    file->size += put_varint(length, size) + size;
    return sorter_add(&file->sorter, slice_of(hash, sizeof hash), buffer_slice(&file->entry));
}

static int write_blocks(struct row_file *file)
{
    struct row_block *block = NULL;
    for (;;) {
        struct slice hash;
        struct slice entry;
        TRY(sorter_next(&file->sorter, &hash, &entry));
        uint64_t position = spool_end(&file->spool);
        if (block == NULL ||
            (get_u64(hash.data) != block->last_hash && position - block->start >= file->block_size)) {
            block = &file->blocks[file->block_count++];
            block->start = position;
        }
        block->last_hash = get_u64(hash.data);
        TRY(spool_append_pair(&file->spool, hash, entry));
    }
}

int row_file_finish(struct row_file *file)
{
    size_t most_blocks = file->spool.budget->limit / BLOCK_LIST_SHARE / sizeof *file->blocks;
    file->block_size = SMALLEST_BLOCK + file->size / most_blocks;
    size_t list_size = (file->size / file->block_size + 1) * sizeof *file->blocks;
    TRY_ALLOC(file->blocks = malloc(list_size));
    (void)budget_hold(file->spool.budget, &file->held, list_size);
    TRY(sorter_finish(&file->sorter));
    TRY(end_is_ok(write_blocks(file)));
    sorter_free(&file->sorter);
    return STATUS_OK;
}

void row_file_seek(struct row_file *file, struct slice key)
{
    file->reads_all = false;
    file->key = key;
    file->hash = hash_of(key);
    size_t low = 0;
    for (size_t high = file->block_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (file->blocks[middle].last_hash < file->hash)
            low = middle + 1;
        else
            high = middle;
    }
    struct spool_reader *reader = &file->spool.reader;
    reader->position = low < file->block_count ? file->blocks[low].start : spool_end(&file->spool);
    reader->read_size = file->block_size + SMALLEST_BLOCK / 2;
}

void row_file_seek_all(struct row_file *file)
{
    file->reads_all = true;
    file->spool.reader.read_size = 0;
    spool_rewind(&file->spool);
}

int row_file_next(struct row_file *file, struct slice *row)
{
    struct spool_reader *reader = &file->spool.reader;
    for (;;) {
        struct slice hash;
        struct slice key;
        TRY(spool_read_pair(&file->spool, reader, &hash, row));
        if (!file->reads_all && get_u64(hash.data) > file->hash)
            return STATUS_END;
        if (!file->reads_all && get_u64(hash.data) < file->hash)
            continue;
        if (!take_counted(row, &key) || (!file->reads_all && !slice_equal(key, file->key)))
            continue;

        if (file->reads_all)
            file->key = key;

        /* The more rows a key has had, the more it is likely to have. */
        if (!file->reads_all && reader->read_size < LONG_READ)
            reader->read_size += 2 * (HASH_SIZE + row->length);
        return STATUS_OK;
    }
}
