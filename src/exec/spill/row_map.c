/* A hash table of chains of rows, which moves to a row_file when it has spent its share of the budget. */
#include "exec/spill/row_map.h"

struct mapped_row {
    struct mapped_row *next;
    struct slice bytes;
};

/* The rows of one key. The first lies in the entry, since most keys have only one. */
struct row_chain {
    struct mapped_row first;
    struct mapped_row *last;
};

void row_map_init(struct row_map *map, struct run *run, bool is_set)
{
    *map = (struct row_map){ .is_set = is_set,
                             .table = { .budget = run->budget, .payload_size = sizeof(struct row_chain) } };
    row_file_init(&map->file, run);
}

void row_map_clear(struct row_map *map)
{
    hash_table_clear(&map->table);
    if (map->is_spilled)
        row_file_free(&map->file);
    map->is_spilled = false;
    map->count = 0;
}

void row_map_free(struct row_map *map)
{
    row_file_free(&map->file);
    hash_table_free(&map->table);
}

static int spill(struct row_map *map)
{
    map->is_spilled = true;
    for (const struct row_chain *chain = NULL; (chain = hash_table_next(&map->table, chain)) != NULL;) {
        for (const struct mapped_row *row = &chain->first; row != NULL; row = row->next)
            TRY(row_file_add(&map->file, hash_table_key(&map->table, chain), row->bytes));
    }
    hash_table_free(&map->table);
    return STATUS_OK;
}

int row_map_add(struct row_map *map, struct slice key, struct slice row)
{
    if (map->is_spilled) {
        map->count++;
        return row_file_add(&map->file, key, row);
    }
    void *payload;
    bool is_new;
    TRY(hash_table_add(&map->table, key, &payload, &is_new));
    if (map->is_set && !is_new)
        return STATUS_OK;
    struct row_chain *chain = payload;
    struct mapped_row *kept = &chain->first;
    if (!is_new) {
        TRY_ALLOC(kept = ARENA_NEW(&map->table.arena, struct mapped_row));
        chain->last->next = kept;
    }
    chain->last = kept;
    if (row.length > 0)
        TRY_ALLOC(row.data = arena_copy(&map->table.arena, row.data, row.length));
    kept->bytes = row;
    map->count++;
    hash_table_account(&map->table);
    return hash_table_is_full(&map->table) ? spill(map) : STATUS_OK;
}

int row_map_finish(struct row_map *map)
{
    return map->is_spilled ? row_file_finish(&map->file) : STATUS_OK;
}

static void begin_chain(struct row_map *map, const struct row_chain *chain)
{
    map->chain = chain;
    map->next = chain == NULL ? NULL : &chain->first;
}

void row_map_seek(struct row_map *map, struct slice key)
{
    map->reads_all = false;
    if (map->is_spilled)
        row_file_seek(&map->file, key);
    else
        begin_chain(map, hash_table_find(&map->table, key));
}

void row_map_seek_all(struct row_map *map)
{
    map->reads_all = true;
    if (map->is_spilled)
        row_file_seek_all(&map->file);
    else
        begin_chain(map, hash_table_next(&map->table, NULL));
}

int row_map_next(struct row_map *map, struct slice *row)
{
    if (map->is_spilled)
        return row_file_next(&map->file, row);
    if (map->next == NULL)
        return STATUS_END;
    *row = map->next->bytes;
    map->next = map->next->next;
    if (map->next == NULL && map->reads_all)
        begin_chain(map, hash_table_next(&map->table, map->chain));
    return STATUS_OK;
}
