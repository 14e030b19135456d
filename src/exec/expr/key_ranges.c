/* Computing the key ranges that a scan reads. From intervals of values to ranges of bytes. Each condition
 * narrows every range that the ones before it left; all but the last are points, so the low end of such a
 * range is the prefix of all its keys. */
#include "exec/expr/key_ranges.h"

#include <stdlib.h>

#include "exec/expr/eval.h"
#include "value/key.h"

/* One end of an interval, as a value of the column's own type. */
struct edge {
    bool is_bounded;
    bool inclusive;
    struct value value;
};

struct builder {
    struct run *run;
    struct arena *arena;
    const struct layout *layout;
    const struct key_part *part;
};

/* STATUS_END, here and below, says that no row can qualify. */
static int fit_bound(const struct builder *builder, const struct key_bound *bound, struct edge *edge,
                     enum key_fit *fit)
{
    *edge = (struct edge){ .is_bounded = bound->value != NULL, .inclusive = bound->inclusive };
    *fit = FIT_EXACT;
    if (bound->value == NULL)
        return STATUS_OK;
    struct value value;
    TRY(eval(builder->run, builder->arena, bound->value, &value));
    if (value.is_null)
        return STATUS_END;
    *fit = key_fit(&bound->value->type, &value, layout_type(builder->layout, builder->part->column),
                   &edge->value);
    return STATUS_OK;
}

static int find_edges(const struct builder *builder, const struct key_interval *interval, struct edge *low,
                      struct edge *high)
{
    bool is_syskey = builder->part->column == builder->layout->column_count;
    if (interval->kind == INTERVAL_NULL) {
        *low = *high = (struct edge){ true, true, value_null() };
        return is_syskey ? STATUS_END : STATUS_OK;
    }
    enum key_fit fit;
    TRY(fit_bound(builder, &interval->low, low, &fit));
    if (interval->kind == INTERVAL_POINT) {
        *high = *low;
        return fit == FIT_EXACT ? STATUS_OK : STATUS_END;
    }
    low->is_bounded = low->is_bounded && fit != FIT_BELOW_ALL;
    low->inclusive = low->inclusive && fit == FIT_EXACT;

    TRY(fit_bound(builder, &interval->high, high, &fit));
    high->inclusive = high->inclusive || fit == FIT_BETWEEN;
    if (!high->is_bounded && !is_syskey)
        *high = (struct edge){ true, false, value_null() };
    return fit == FIT_BELOW_ALL ? STATUS_END : STATUS_OK;
}

/* Leaves in run->key the bytes at which the keys with this prefix and edge begin. */
static int encode_edge(const struct builder *builder, struct slice prefix, const struct edge *edge)
{
    struct buffer *key = &builder->run->key;
    TRY(buffer_set(key, prefix));
    return edge->is_bounded ? layout_append_part(key, builder->layout, builder->part, &edge->value)
                            : STATUS_OK;
}

static int keep_key(const struct builder *builder, struct slice *bytes)
{
    const struct buffer *key = &builder->run->key;
    bytes->length = key->length;
    TRY_ALLOC(bytes->data = arena_copy(builder->arena, key->data, key->length));
    return STATUS_OK;
}

/* `first` and `last` are in the order of the key. */
static int encode_range(const struct builder *builder, struct slice prefix, const struct edge *first,
                        const struct edge *last, struct key_range *range)
{
    struct buffer *key = &builder->run->key;
    TRY(encode_edge(builder, prefix, first));
    if (first->is_bounded && !first->inclusive) {
        key_past_prefix(key);
        if (key->length == 0)
            return STATUS_END;
    }
    TRY(keep_key(builder, &range->low));

    if (last != first)
        TRY(encode_edge(builder, prefix, last));
    if (!last->is_bounded || last->inclusive)
        key_past_prefix(key);
    TRY(keep_key(builder, &range->high));
    return range->high.length == 0 || slice_compare(range->low, range->high) < 0 ? STATUS_OK : STATUS_END;
}

/* The text before the first wildcard or escape. */
static int find_prefix(const struct builder *builder, const struct key_interval *interval,
                       struct value *prefix)
{
    struct value escape = value_bytes(NULL, 0);
    TRY(eval(builder->run, builder->arena, interval->low.value, prefix));
    if (interval->high.value != NULL)
        TRY(eval(builder->run, builder->arena, interval->high.value, &escape));
    if (prefix->is_null || escape.is_null)
        return STATUS_END;
    struct slice pattern = prefix->bytes;
    size_t length = 0;
    while (length < pattern.length && pattern.data[length] != '%' && pattern.data[length] != '_' &&
           (escape.bytes.length == 0 || pattern.data[length] != escape.bytes.data[0]))
        length++;
    prefix->bytes.length = length;
    return STATUS_OK;
}

/* Encoded text is a byte for each of its own, trailing blanks apart, and then one that ends it. Without that
 * last byte it begins the key of all text that begins with it. */
static int narrow_to_prefix(const struct builder *builder, struct range_list wider,
                            const struct key_interval *interval, struct key_range *ranges, int *count)
{
    struct buffer *key = &builder->run->key;
    struct edge prefix = { .is_bounded = true };
    TRY(find_prefix(builder, interval, &prefix.value));
    for (int i = 0; i < wider.count; i++) {
        struct key_range *range = &ranges[(*count)++];
        TRY(encode_edge(builder, wider.items[i].low, &prefix));
        key->length--;
        TRY(keep_key(builder, &range->low));
        key_past_prefix(key);
        TRY(keep_key(builder, &range->high));
    }
    return STATUS_OK;
}

/* Appends to `ranges` what the interval leaves of each of `wider`. */
static int narrow(const struct builder *builder, struct range_list wider, const struct key_interval *interval,
                  struct key_range *ranges, int *count)
{
    if (interval->kind == INTERVAL_PREFIX)
        return narrow_to_prefix(builder, wider, interval, ranges, count);
    struct edge low;
    struct edge high;
    TRY(find_edges(builder, interval, &low, &high));
    const struct edge *first = builder->part->descending ? &high : &low;
    const struct edge *last = builder->part->descending ? &low : &high;
    for (int i = 0; i < wider.count; i++) {
        int status = encode_range(builder, wider.items[i].low, first,
                                  interval->kind == INTERVAL_SPAN ? last : first, &ranges[*count]);
        TRY(end_is_ok(status));
        *count += status == STATUS_OK ? 1 : 0;
    }
    return STATUS_OK;
}

static int compare_ranges(const void *a, const void *b)
{
    return slice_compare(((const struct key_range *)a)->low, ((const struct key_range *)b)->low);
}

/* Ranges that only touch stay apart, so that each point remains a range of its own. */
static int sort_and_merge(struct key_range *ranges, int count)
{
    qsort(ranges, (size_t)count, sizeof *ranges, compare_ranges);
    int last = 0;
    for (int i = 1; i < count && ranges[last].high.length > 0; i++) {
        if (slice_compare(ranges[i].low, ranges[last].high) >= 0)
            ranges[++last] = ranges[i];
        else if (ranges[i].high.length == 0 || slice_compare(ranges[i].high, ranges[last].high) > 0)
            ranges[last].high = ranges[i].high;
    }
    return last + 1;
}

int ranges_build(struct run *run, struct arena *arena, const struct access_path *path,
                 struct range_list *list)
{
    static const struct key_range everything = { { NULL, 0 }, { NULL, 0 } };
    struct builder builder = { run, arena, &path->source->table->layout, NULL };
    *list = (struct range_list){ 1, &everything };
    for (int part = 0; part < path->condition_count && list->count > 0; part++) {
        const struct key_condition *condition = &path->conditions[part];
        builder.part = entry_part(builder.layout, path->key, part);
        struct key_range *ranges =
            arena_alloc(arena, (size_t)list->count * (size_t)condition->count * sizeof *ranges);
        TRY_ALLOC(ranges);
        int count = 0;
        for (int i = 0; i < condition->count; i++)
            TRY(end_is_ok(narrow(&builder, *list, &condition->intervals[i], ranges, &count)));
        *list = (struct range_list){ count > 1 ? sort_and_merge(ranges, count) : count, ranges };
    }
    return STATUS_OK;
}
