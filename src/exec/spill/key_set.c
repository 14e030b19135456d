/* A hash table that goes to a file each time it is full. Files of one size are merged, so that they stay few.
 */
#include "exec/spill/key_set.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/status.h"
#include "exec/run/run.h"
#include "exec/spill/row_file.h"

void key_set_init(struct key_set *set, struct run *run)
{
    *set = (struct key_set){ .run = run, .recent.budget = run->budget };
}

static void free_file(struct row_file **file)
{
    if (*file != NULL)
        row_file_free(*file);
    free(*file);
    *file = NULL;
}

void key_set_free(struct key_set *set)
{
    hash_table_free(&set->recent);
    while (set->levels > 0)
        free_file(&set->files[--set->levels]);
}

/* Ends with STATUS_END. */
static int copy_keys(struct row_file *from, struct row_file *to)
{
    row_file_seek_all(from);
    for (;;) {
        struct slice row;
        TRY(row_file_next(from, &row));
        TRY(row_file_add(to, from->key, row));
    }
}

static int spill(struct key_set *set)
{
    int level = 0;
    while (set->files[level] != NULL)
        level++;
    set->levels = MAX(set->levels, level + 1);
    struct row_file *file = malloc(sizeof *file);
    TRY_ALLOC(set->files[level] = file);
    row_file_init(file, set->run);
    for (const void *entry = NULL; (entry = hash_table_next(&set->recent, entry)) != NULL;)
        TRY(row_file_add(file, hash_table_key(&set->recent, entry), slice_of(NULL, 0)));
    hash_table_free(&set->recent);
    while (level-- > 0) {
        TRY(end_is_ok(copy_keys(set->files[level], file)));
        free_file(&set->files[level]);
    }
    return row_file_finish(file);
}

static int files_have(struct key_set *set, struct slice key, bool *has)
{
    *has = false;
    for (int i = 0; !*has && i < set->levels; i++) {
        if (set->files[i] == NULL)
            continue;
        struct slice row;
        row_file_seek(set->files[i], key);
        int status = row_file_next(set->files[i], &row);
        TRY(end_is_ok(status));
        *has = status == STATUS_OK;
    }
    return STATUS_OK;
}

int key_set_has(struct key_set *set, struct slice key, bool *has)
{
    *has = hash_table_find(&set->recent, key) != NULL;
    return *has ? STATUS_OK : files_have(set, key, has);
}

int key_set_add(struct key_set *set, struct slice key, bool *is_new)
{
    bool is_filed = false;
    void *payload;
    *is_new = false;
    TRY(files_have(set, key, &is_filed));
    if (is_filed)
        return STATUS_OK;
    TRY(hash_table_add(&set->recent, key, &payload, is_new));
    return hash_table_is_full(&set->recent) ? spill(set) : STATUS_OK;
}
