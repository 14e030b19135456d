/* Rows found by key in a temporary file: a row_map that has outgrown memory, with the same verbs. */
#ifndef EXEC_SPILL_ROW_FILE_H
#define EXEC_SPILL_ROW_FILE_H

#include "exec/spill/sorter.h"
#include "exec/spill/spool.h"

struct row_block;

struct row_file {
    struct sorter sorter; /* until it is finished */
    struct buffer entry;
    uint64_t size; /* at least that of the spool to be */
    struct spool spool;
    struct row_block *blocks;
    size_t block_count;
    size_t block_size;
    size_t held;

    bool reads_all;
    struct slice key; /* the one that is sought; in reading all, that of the last row */
    uint64_t hash;
};

/* A zeroed file can be freed. A freed one is empty and ready. */
void row_file_init(struct row_file *file, struct run *run);
void row_file_free(struct row_file *file);

int row_file_add(struct row_file *file, struct slice key, struct slice row);
int row_file_finish(struct row_file *file);
void row_file_seek(struct row_file *file, struct slice key);
void row_file_seek_all(struct row_file *file);
int row_file_next(struct row_file *file, struct slice *row);

#endif
