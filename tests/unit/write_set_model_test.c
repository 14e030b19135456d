/* The write set against a list of all that was put in it, which each search reads from end to end. */
#include "tests/unit/model.h"
#include "txn/writeset/write_set.h"

enum {
    TREES = 3,
    OPERATIONS = 5000,
    KEY_ROOM = 48,
    VALUE_ROOM = 1000,
};

struct key {
    char bytes[KEY_ROOM];
    size_t length;
};

struct put {
    int tree;
    struct key key;
    struct slice value;
    uint64_t step;
    uint64_t order;
    unsigned flags;
};

static struct {
    struct diag diag;
    struct budget budget;
    struct write_set *set;
    uint64_t step;
    int key_count;
    char noise[2 * VALUE_ROOM]; /* every value is a stretch of this */
    struct put puts[OPERATIONS];
    int put_count;
} model;

static struct slice key_slice(const struct key *key)
{
    return slice_of(key->bytes, key->length);
}

/* No key is a prefix of another. The trees' keys differ before, across and beyond the end of a key_ceiling.
 */
static struct key draw_key(int tree)
{
    static const size_t prefix_lengths[TREES] = { 0, 30, 40 };
    int number = model_below(model.key_count);
    size_t prefix = prefix_lengths[tree];
    struct key key = { .length = prefix + 2 + (size_t)number % 4 };
    memset(key.bytes, 0xFF, sizeof key.bytes);
    key.bytes[prefix] = (char)(number % 3 * 127 + 1);
    key.bytes[prefix + 1] = (char)(255 - number / 3);
    return key;
}

static struct write_tree *tree_of(int tree)
{
    return write_set_tree(model.set, (uint64_t)tree + 1);
}

static void put_entry(void)
{
    struct put *put = &model.puts[model.put_count++];
    put->tree = model_below(TREES);
    put->key = draw_key(put->tree);
    put->value.data = model.noise + model_below(VALUE_ROOM);
    put->value.length = model_chance(10) ? 0 : (size_t)model_below(VALUE_ROOM);
    put->step = model.step;
    put->order = (uint64_t)model_below(INT32_MAX) << 8;
    put->flags = (unsigned)model_below(2 * WRITE_IS_QUIET);
    if (tree_of(put->tree) == NULL)
        CU_ASSERT_PTR_NOT_NULL_FATAL(write_set_add_tree(model.set, (uint64_t)put->tree + 1));
    struct write_entry entry = { key_slice(&put->key), put->value, put->step, put->order, put->flags };
    MODEL_OK(write_set_put(model.set, tree_of(put->tree), &entry));
}

static void begin_step(void)
{
    model.step++;
}

static uint64_t draw_step_within(int most)
{
    return model.step - (uint64_t)model_below(model.step < (uint64_t)most ? (int)model.step : most);
}

static void undo(void)
{
    uint64_t step = draw_step_within(model_chance(10) ? 40 : 4);
    MODEL_OK(write_set_undo(model.set, step));
    while (model.put_count > 0 && model.puts[model.put_count - 1].step >= step)
        model.put_count--;
    model.step++;
}

static bool answers(enum write_search search, struct slice key, struct slice sought)
{
    int order = slice_compare(key, sought);
    switch (search) {
    case FIND_EQUAL:
        return order == 0;
    case FIND_AT_OR_AFTER:
        return order >= 0;
    case FIND_AFTER:
        return order > 0;
    default:
        return order < 0 || sought.length == 0;
    }
}

static const struct put *expected_put(int tree, enum write_search search, struct slice sought, uint64_t step)
{
    const struct put *nearest = NULL;
    int direction = search == FIND_BEFORE ? -1 : 1;
    for (const struct put *put = model.puts; put < model.puts + model.put_count; put++) {
        if (put->tree != tree || put->step >= step || !answers(search, key_slice(&put->key), sought))
            continue;
        if (nearest == NULL || direction * slice_compare(key_slice(&put->key), key_slice(&nearest->key)) <= 0)
            nearest = put;
    }
    return nearest;
}

static bool check_search(int tree, enum write_search search, struct slice sought, uint64_t step,
                         struct write_entry *entry)
{
    const struct put *put = expected_put(tree, search, sought, step);
    MODEL_EQUAL(write_set_find(model.set, tree_of(tree), search, sought, step, entry),
                put != NULL ? STATUS_OK : STATUS_END);
    if (put == NULL)
        return false;
    MODEL_EQUAL(slice_compare(entry->key, key_slice(&put->key)), 0);
    MODEL_EQUAL(entry->step, put->step);
    MODEL_EQUAL(entry->order, put->order);
    MODEL_EQUAL(entry->flags, put->flags);
    MODEL_EQUAL(slice_compare(entry->value, put->value), 0);
    return true;
}

/* The bound of a range may be any prefix of a key. Further searches start from the entry found, as a scan's
 * do. */
static void search_and_read_on(void)
{
    int tree = model_below(TREES);
    enum write_search search = (enum write_search)model_below(FIND_BEFORE + 1);
    struct key key = draw_key(tree);
    if ((search == FIND_AT_OR_AFTER || search == FIND_BEFORE) && model_chance(30))
        key.length = model_chance(30) ? 0 : key.length - 1;
    struct slice sought = key_slice(&key);
    uint64_t step = ALL_STEPS;
    do {
        if (model_chance(50))
            step = draw_step_within(model_chance(50) ? 3 : OPERATIONS);
        struct write_entry entry;
        if (!check_search(tree, search, sought, step, &entry))
            return;
        sought = entry.key;
        search = model_chance(70) ? FIND_AFTER : FIND_BEFORE;
    } while (model_chance(50));
}

/* It may fail to know that a key is above the rest, but never says so wrongly. */
static void ask_where_a_tree_ends(void)
{
    int tree = model_below(TREES);
    struct key key = draw_key(tree);
    if (tree_of(tree) != NULL && write_set_ends_before(model.set, tree_of(tree), key_slice(&key)))
        MODEL_EQUAL(expected_put(tree, FIND_AT_OR_AFTER, key_slice(&key), ALL_STEPS) == NULL, true);
}

/* The set is used a second time after it has been cleared. */
static void play(size_t memory, bool spills)
{
    static const struct model_operation operations[] = {
        { put_entry, 50 },          { begin_step, 15 },           { undo, 2 },
        { search_and_read_on, 25 }, { ask_where_a_tree_ends, 5 },
    };
    for (size_t i = 0; i < sizeof model.noise; i++)
        model.noise[i] = (char)model_below(256);
    model.budget = (struct budget){ .limit = memory, .home = "/proc/self/cwd", .directory = "." };
    model.set = write_set_create(&model.diag, &model.budget);
    CU_ASSERT_PTR_NOT_NULL_FATAL(model.set);
    for (int use = 0; use < 2; use++) {
        model.step = 1;
        model.put_count = 0;
        model.key_count = 12 << model_below(7);
        model_run(operations, COUNT_OF(operations), OPERATIONS);
        MODEL_EQUAL(model.set->scratch != NULL, spills);
        write_set_clear(model.set);
        MODEL_EQUAL(model.budget.used, 0);
    }
    write_set_release(model.set);
}

static void play_in_memory(void)
{
    play(SIZE_MAX, false);
}

static void play_spilling(void)
{
    play((size_t)512 * 1024, true);
}

static void searches_agree_in_memory(void)
{
    model_play(play_in_memory, 4);
}

static void searches_agree_before_and_after_a_spill(void)
{
    model_play(play_spilling, 4);
}

UNIT_SUITE(UNIT_CASE(searches_agree_in_memory), UNIT_CASE(searches_agree_before_and_after_a_spill))
