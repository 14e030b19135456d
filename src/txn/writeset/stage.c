/* Staging inserts, updates and deletes. When a row is written again, its new entry inherits from the first
 * its place in the order of publishing, and whether it replaces a stored row. */
#include "txn/writeset/stage.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/limits.h"
#include "storage/tree.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/index_key.h"
#include "txn/writeset/write_set.h"

void stage_start_afresh(struct stage *stage)
{
    if (stage->writes == NULL || stage->writes->trees == NULL)
        return;
    if (stage->writes->references == 1) {
        write_set_clear(stage->writes);
    } else {
        write_set_release(stage->writes);
        stage->writes = NULL;
    }
}

void stage_void(struct stage *stage)
{
    if (stage->writes != NULL)
        write_set_clear(stage->writes);
}

void stage_free(struct stage *stage)
{
    write_set_release(stage->writes);
    buffer_free(&stage->table_key);
    buffer_free(&stage->old_key);
    buffer_free(&stage->new_key);
    buffer_free(&stage->value);
    free(stage->old_values);
}

int stage_read_old(struct stage *stage, const struct layout *layout, const struct record *old)
{
    if (stage->old_value_capacity <= layout->column_count) {
        struct value *values =
            realloc(stage->old_values, (size_t)(layout->column_count + 1) * sizeof *values);
        TRY_ALLOC(values);
        stage->old_values = values;
        stage->old_value_capacity = layout->column_count + 1;
    }
    return layout_read_all(layout, stage->backend->diag, old, stage->old_values);
}

/* `layout` is NULL for a tree that is no table's. */
static int find_tree(struct stage *stage, uint64_t id, const struct layout *layout, struct write_tree **tree)
{
    if (stage->writes == NULL)
        TRY_ALLOC(stage->writes = write_set_create(stage->backend->diag, stage->backend->budget));
    *tree = write_set_tree(stage->writes, id);
    if (*tree != NULL)
        return STATUS_OK;
    TRY_ALLOC(*tree = write_set_add_tree(stage->writes, id));
    (*tree)->table = layout == NULL ? 0 : layout->id;
    (*tree)->ends_in_syskey = layout != NULL && layout->has_syskey;
    (*tree)->is_only_syskey = (*tree)->ends_in_syskey && id == layout->id &&
                              layout->keys[0].part_count == 1 && !layout->keys[0].parts[0].descending;
    return STATUS_OK;
}

static int tree_for(struct stage *stage, const struct layout *layout, int key, struct write_tree **tree)
{
    return find_tree(stage, layout->keys[key].tree, layout, tree);
}

static int check_key_size(struct stage *stage, const struct layout *layout, int key, size_t size)
{
    if (size <= LIMIT_KEY_BYTES)
        return STATUS_OK;
    return diag_error(stage->backend->diag, ERR_LIMIT,
                      "A key of %s in %s would take %zu bytes; the limit is %d.", layout->keys[key].name,
                      layout->name, size, LIMIT_KEY_BYTES);
}

/* Writes a row's entry. `flags` has WRITE_REPLACES if the row is stored, should this be its first entry. */
static int put_row(struct stage *stage, uint64_t step, const struct layout *layout, struct slice key,
                   unsigned flags)
{
    struct write_tree *tree;
    TRY(tree_for(stage, layout, 0, &tree));
    struct write_entry entry = { .key = key, .step = step, .flags = flags };
    if ((flags & WRITE_DELETES) == 0)
        entry.value = buffer_slice(&stage->value);

    struct write_entry earlier;
    int status = write_set_find(stage->writes, tree, FIND_EQUAL, key, ALL_STEPS, &earlier);
    TRY(end_is_ok(status));
    if (status == STATUS_OK) {
        entry.order = earlier.order;
        entry.flags = (flags & WRITE_DELETES) | (earlier.flags & (WRITE_REPLACES | (flags & WRITE_IS_QUIET)));
    } else {
        entry.order = ++stage->writes->last_order;
        tree->added_rows += (flags & WRITE_REPLACES) == 0;
    }
    return write_set_put(stage->writes, tree, &entry);
}

static int encode_row(struct stage *stage, const struct layout *layout, const struct value *values)
{
    stage->value.length = 0;
    TRY(buffer_append_varint(&stage->value, stage->writer));
    TRY(layout_append_row(&stage->value, layout, values));
    if (stage->value.length > LIMIT_ROW_BYTES)
        return diag_error(stage->backend->diag, ERR_LIMIT,
                          "A row of %s would take %zu bytes; the limit is %d.", layout->name,
                          stage->value.length, LIMIT_ROW_BYTES);
    return STATUS_OK;
}

/* `columns` holds the index's own part of the key, or nothing if there is no entry, and is used up. */
static int put_index_entry(struct stage *stage, uint64_t step, const struct layout *layout, int key,
                           struct buffer *columns, struct slice table_key, unsigned flags)
{
    struct write_tree *tree;
    char start[VARINT_MAX_SIZE];
    struct write_entry entry = { .value = slice_of(start, put_varint(start, columns->length)),
                                 .step = step,
                                 .flags = flags };
    if (columns->length == 0)
        return STATUS_OK;
    TRY(check_key_size(stage, layout, key, columns->length));
    TRY(tree_for(stage, layout, key, &tree));
    TRY(buffer_append_slice(columns, table_key));
    entry.key = buffer_slice(columns);
    return write_set_put(stage->writes, tree, &entry);
}

int stage_index_entry(struct stage *stage, uint64_t step, const struct layout *layout, int key,
                      const struct value *values, struct slice table_key)
{
    TRY(index_key_make(stage->backend, &stage->new_key, layout, key, values));
    return put_index_entry(stage, step, layout, key, &stage->new_key, table_key, 0);
}

int stage_insert(struct stage *stage, uint64_t step, const struct layout *layout, const struct value *values)
{
    TRY(index_key_make(stage->backend, &stage->table_key, layout, 0, values));
    TRY(check_key_size(stage, layout, 0, stage->table_key.length));
    TRY(encode_row(stage, layout, values));
    TRY(put_row(stage, step, layout, buffer_slice(&stage->table_key), 0));
    for (int key = 1; key < layout->key_count; key++)
        TRY(stage_index_entry(stage, step, layout, key, values, buffer_slice(&stage->table_key)));
    return STATUS_OK;
}

int stage_update(struct stage *stage, uint64_t step, const struct layout *layout, const struct record *old,
                 const struct value *values)
{
    TRY(encode_row(stage, layout, values));
    TRY(put_row(stage, step, layout, old->key, WRITE_REPLACES));
    if (layout->key_count > 1)
        TRY(stage_read_old(stage, layout, old));
    for (int key = 1; key < layout->key_count; key++) {
        TRY(index_key_make(stage->backend, &stage->old_key, layout, key, stage->old_values));
        TRY(index_key_make(stage->backend, &stage->new_key, layout, key, values));
        if (slice_equal(buffer_slice(&stage->old_key), buffer_slice(&stage->new_key)))
            continue;
        TRY(put_index_entry(stage, step, layout, key, &stage->old_key, old->key, WRITE_DELETES));
        TRY(put_index_entry(stage, step, layout, key, &stage->new_key, old->key, 0));
    }
    return STATUS_OK;
}

int stage_delete(struct stage *stage, uint64_t step, const struct layout *layout, const struct record *old)
{
    TRY(put_row(stage, step, layout, old->key, WRITE_DELETES | WRITE_REPLACES));
    if (layout->key_count > 1)
        TRY(stage_read_old(stage, layout, old));
    for (int key = 1; key < layout->key_count; key++) {
        TRY(index_key_make(stage->backend, &stage->old_key, layout, key, stage->old_values));
        TRY(put_index_entry(stage, step, layout, key, &stage->old_key, old->key, WRITE_DELETES));
    }
    return STATUS_OK;
}

int stage_check_size(struct stage *stage, const struct layout *layout, const struct value *values)
{
    for (int key = 1; key < layout->key_count; key++) {
        TRY(index_key_make(stage->backend, &stage->new_key, layout, key, values));
        TRY(check_key_size(stage, layout, key, stage->new_key.length));
    }
    return encode_row(stage, layout, values);
}

int stage_rewrite(struct stage *stage, uint64_t step, const struct layout *layout, struct slice key,
                  const struct value *values)
{
    TRY(encode_row(stage, layout, values));
    return put_row(stage, step, layout, key, WRITE_REPLACES | WRITE_IS_QUIET);
}

int stage_move_entry(struct stage *stage, const struct layout *layout, const struct write_entry *entry)
{
    struct write_tree *tree;
    TRY(find_tree(stage, layout->id | WRITE_TREE_OF_MOVES, layout, &tree));
    return write_set_put(stage->writes, tree, entry);
}

int stage_system_entry(struct stage *stage, const struct write_entry *entry)
{
    struct write_tree *tree;
    TRY(find_tree(stage, TREE_SYSTEM, NULL, &tree));
    return write_set_put(stage->writes, tree, entry);
}

/* The table gets a tree too, for its commit to find the log by. */
int stage_log_entry(struct stage *stage, const struct layout *layout, enum log_kind kind, struct slice value)
{
    struct write_tree *tree;
    char order[sizeof(uint64_t)];
    TRY(tree_for(stage, layout, 0, &tree));
    TRY(find_tree(stage, write_tree_of_log(layout->id, kind), layout, &tree));
    put_u64(order, ++stage->writes->last_order);
    return write_set_put(stage->writes, tree,
                         &(struct write_entry){ slice_of(order, sizeof order), value, stage->backend->step,
                                                stage->writes->last_order, WRITE_IS_RESTORED });
}
