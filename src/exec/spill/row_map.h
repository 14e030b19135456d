/* Rows found by key, within a memory budget: what a hash join and a hashed IN keep. It is filled, finished
 * and then searched. The rows of a key stay in the order given. */
#ifndef EXEC_SPILL_ROW_MAP_H
#define EXEC_SPILL_ROW_MAP_H

#include "exec/spill/hash_table.h"
#include "exec/spill/row_file.h"

struct mapped_row;
struct row_chain;

struct row_map {
    bool is_set;    /* a row is wanted only if its key is new; repeats may be kept all the same */
    uint64_t count; /* of rows kept */
    struct hash_table table;
    bool is_spilled; /* all the rows are in `file` instead */
    struct row_file file;
    bool reads_all;
    const struct row_chain *chain;
    const struct mapped_row *next;
};

/* A zeroed map can be freed. */
void row_map_init(struct row_map *map, struct run *run, bool is_set);
void row_map_clear(struct row_map *map);
void row_map_free(struct row_map *map);

int row_map_add(struct row_map *map, struct slice key, struct slice row);
int row_map_finish(struct row_map *map);

/* Chooses what row_map_next gives. The key's bytes must last for as long as that is called. */
void row_map_seek(struct row_map *map, struct slice key);
void row_map_seek_all(struct row_map *map);

/* STATUS_OK with a row, valid until the next call, or STATUS_END. */
int row_map_next(struct row_map *map, struct slice *row);

#endif
