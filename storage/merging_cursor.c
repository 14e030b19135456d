/* Merging sources. There are seldom more than three, so the least key is found by comparing them all. */
#include "storage/merging_cursor.h"

#include <stdlib.h>

void merging_start(struct merging_cursor *cursor, struct diag *diag, struct tree_file *file, bool has_latch)
{
    cursor->has_latch = has_latch;
    cursor->sources = cursor->usual;
    cursor->count = file != NULL;
    cursor->usual[0].kind = SOURCE_FILE;
    cursor->file = (struct btree_cursor){ .file = file, .diag = diag };
}

void merging_finish(struct merging_cursor *cursor)
{
    for (struct merging_source *source = cursor->sources; cursor->count > 0; cursor->count--, source++) {
        if (source->kind == SOURCE_RUN) {
            run_cursor_free(source->run);
            free(source->run);
        }
    }
    if (cursor->sources != cursor->usual)
        free(cursor->sources);
    cursor->sources = NULL;
    btree_cursor_free(&cursor->file);
}

static int make_room(struct merging_cursor *cursor)
{
    if (cursor->count < USUAL_SOURCES)
        return STATUS_OK;
    struct merging_source *sources = malloc((size_t)(cursor->count + 1) * sizeof *sources);
    TRY_ALLOC(sources);
    memcpy(sources, cursor->sources, (size_t)cursor->count * sizeof *sources);
    if (cursor->sources != cursor->usual)
        free(cursor->sources);
    cursor->sources = sources;
    return STATUS_OK;
}

static int add_run(struct merging_cursor *cursor, const struct memtable *memtable,
                   const struct mem_run *named, struct sorted_run **runs)
{
    struct sorted_run *run = *runs;
    while (run != NULL && memcmp(&run->place, &named->place, sizeof run->place) != 0)
        run = run->next;
    if (run == NULL) {
        TRY(run_open(memtable->directory, cursor->file.diag, named->place, named->relocation, &run));
        run->next = *runs;
        *runs = run;
    }
    TRY(make_room(cursor));
    struct run_cursor *reader = malloc(sizeof *reader);
    TRY_ALLOC(reader);
    *reader = (struct run_cursor){ .run = run, .diag = cursor->file.diag };
    cursor->sources[cursor->count++] = (struct merging_source){ .kind = SOURCE_RUN, .run = reader };
    return STATUS_OK;
}

int merging_add(struct merging_cursor *cursor, const struct memtable *memtable, struct mem_tree *tree,
                struct sorted_run **runs)
{
    for (const struct mem_run *run = memtable_at(memtable, tree->runs); run != NULL;
         run = memtable_at(memtable, run->older))
        TRY(add_run(cursor, memtable, run, runs));
    TRY(make_room(cursor));
    cursor->sources[cursor->count++] =
        (struct merging_source){ .kind = SOURCE_MEMTABLE, .memtable = memtable, .tree = tree };
    return STATUS_OK;
}

static int arrive_at_node(struct merging_source *source, uint32_t node)
{
    source->node = node;
    source->has_entry = node != 0;
    if (node != 0)
        source->key = skip_key(source->memtable->mapping.bytes, node);
    return STATUS_OK;
}

static int arrive(const struct merging_cursor *cursor, struct merging_source *source, int status)
{
    source->has_entry = status == STATUS_OK;
    if (source->has_entry)
        source->key = source->kind == SOURCE_RUN ? source->run->item->key : cursor->file.entry.key;
    return end_is_ok(status);
}

static uint32_t node_before(const struct merging_source *source, struct slice key)
{
    uint32_t path[LIST_LEVELS];
    skip_search(source->memtable->mapping.bytes, &source->tree->entries, key, path);
    return path[0];
}

static int seek_source(struct merging_cursor *cursor, struct merging_source *source, struct slice key)
{
    if (source->kind != SOURCE_MEMTABLE)
        return arrive(cursor, source,
                      source->kind == SOURCE_RUN ? run_seek(source->run, key)
                                                 : btree_seek(&cursor->file, key));
    return arrive_at_node(source, cursor->has_latch
                                      ? memtable_seek(source->memtable, source->tree, key)
                                      : skip_next(source->memtable->mapping.bytes, &source->tree->entries,
                                                  node_before(source, key)));
}

static int seek_source_before(struct merging_cursor *cursor, struct merging_source *source, struct slice key)
{
    if (source->kind == SOURCE_MEMTABLE)
        return arrive_at_node(source,
                              key.length == 0 ? source->tree->entries.last[0] : node_before(source, key));
    return arrive(cursor, source,
                  source->kind == SOURCE_RUN ? run_seek_before(source->run, key)
                                             : btree_seek_before(&cursor->file, key));
}

static int step_source(struct merging_cursor *cursor, struct merging_source *source, bool backward)
{
    if (source->kind != SOURCE_MEMTABLE)
        return arrive(cursor, source,
                      source->kind == SOURCE_RUN ? run_step(source->run, backward)
                                                 : btree_step(&cursor->file, backward));
    return arrive_at_node(source, backward
                                      ? node_before(source, source->key)
                                      : skip_node_at(source->memtable->mapping.bytes, source->node)->next[0]);
}

static int choose(struct merging_cursor *cursor, bool backward)
{
    struct merging_source *nearest = NULL;
    for (struct merging_source *source = cursor->sources; source < cursor->sources + cursor->count;
         source++) {
        int order = !source->has_entry ? 1
                    : nearest == NULL  ? -1
                                       : slice_compare(source->key, nearest->key) * (backward ? -1 : 1);
        source->is_current = order <= 0;
        if (order >= 0)
            continue;
        for (; nearest != NULL && nearest < source; nearest++)
            nearest->is_current = false;
        nearest = source;
    }
    if (nearest == NULL)
        return STATUS_END;
    cursor->key = nearest->key;
    return STATUS_OK;
}

int merging_seek(struct merging_cursor *cursor, struct slice key)
{
    for (int i = 0; i < cursor->count; i++)
        TRY(seek_source(cursor, &cursor->sources[i], key));
    return choose(cursor, false);
}

int merging_seek_before(struct merging_cursor *cursor, struct slice key)
{
    for (int i = 0; i < cursor->count; i++)
        TRY(seek_source_before(cursor, &cursor->sources[i], key));
    return choose(cursor, true);
}

int merging_step(struct merging_cursor *cursor, bool backward)
{
    for (int i = 0; i < cursor->count; i++) {
        if (cursor->sources[i].is_current)
            TRY(step_source(cursor, &cursor->sources[i], backward));
    }
    return choose(cursor, backward);
}

/* Makes it the version, if it is the first or no older than that. */
static inline void consider(struct version *version, bool *is_found, struct slice value, uint64_t commit,
                            bool deletes)
{
    if (*is_found && commit < version->commit)
        return;
    *is_found = true;
    version->value.data = value.data;
    version->value.length = value.length;
    version->commit = commit;
    version->deletes = deletes;
}

bool merging_version(const struct merging_cursor *cursor, uint64_t commit, struct version *version)
{
    bool is_found = false;
    for (const struct merging_source *source = cursor->sources; source < cursor->sources + cursor->count;
         source++) {
        if (!source->is_current)
            continue;
        if (source->kind == SOURCE_MEMTABLE) {
            const struct mem_version *found = memtable_version(source->memtable, source->node, commit);
            if (found != NULL)
                consider(version, &is_found, slice_of(found->bytes, found->length), found->commit,
                         found->length == TOMBSTONE);
        } else if (source->kind == SOURCE_FILE) {
            consider(version, &is_found, cursor->file.entry.value, 0, false);
        } else if (source->run->run->relocation.commit <= commit) {
            const struct run_item *item = source->run->item;
            consider(version, &is_found, item->value, source->run->run->relocation.commit, item->deletes);
        }
    }
    return is_found;
}

bool merging_is_only_file(const struct merging_cursor *cursor)
{
    for (int i = 1; i < cursor->count; i++) {
        if (cursor->sources[i].has_entry)
            return false;
    }
    return cursor->file.file != NULL;
}
