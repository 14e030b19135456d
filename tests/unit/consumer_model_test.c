/* Consumers against a reference that remembers nothing: for each take it reads the whole table, and picks the
 * first row that qualifies and is available. A stream must give that same row, whatever transactions and the
 * clock have done behind it. A single pass promises less, so nothing else happens while one runs. */
#include "tests/unit/model.h"
#include "tests/unit/model_table.h"
#include "txn/queue/consumer.h"
#include "txn/schema.h"
#include "txn/txn.h"

enum {
    STREAMS = 4,
    MOST_RANGES = 3,
};

struct taker {
    struct model_txn *txn;
    struct consumer *consumer;
    struct consumer_options options;
    int number;
    int opened_at;     /* the last commit whose rows it ignores, or 0 */
    int refuses_every; /* a row whose version is a multiple of this does not qualify */
    bool reads_clock;  /* nor does one that is not due */
    int64_t bounds[2 * MOST_RANGES];
    struct buffer bound_bytes[2 * MOST_RANGES];
    struct key_range ranges[MOST_RANGES];
};

static struct model_txn txns[MODEL_TXNS];
static struct model_table table;
static struct taker streams[STREAMS];
static int takers_opened;

/* Which group an uncommitted row counts in depends on how it came to be held, so those with a limit take
 * none. */
static bool row_qualifies(const struct taker *taker, const struct model_row *row)
{
    return row->version % taker->refuses_every != 0 && (!taker->reads_clock || row->due <= table.now) &&
           (taker->options.grouping.limit == 0 || row->commit != 0);
}

/* ---- The reference ---- */

static bool is_in_ranges(const struct taker *taker, const struct model_row *row)
{
    int64_t part = model_first_part(row, (enum model_key)taker->options.order.key);
    for (int i = 0; i < 2 * taker->options.order.range_count; i += 2) {
        if (part >= taker->bounds[i] && part < taker->bounds[i + 1])
            return true;
    }
    return false;
}

static bool is_candidate(const struct taker *taker, const struct model_row *row)
{
    return row->version != 0 && row->writer != taker->number &&
           (row->commit == 0 || row->commit > taker->opened_at) && is_in_ranges(taker, row) &&
           row_qualifies(taker, row) &&
           !(taker->options.skip_held && model_is_held_by_other(taker->txn, &table, row->id));
}

/* The head of each group in which no other transaction holds a row. */
static void find_free_heads(const struct taker *taker, const struct model_row *heads[MODEL_GROUPS])
{
    bool is_held[MODEL_GROUPS] = { false };
    for (int id = 0; id < table.id_count; id++) {
        const struct model_row *row = model_latest(taker->txn, &table, id);
        if (row->version == 0)
            continue;
        is_held[row->group] |= model_is_held_by_other(taker->txn, &table, id);
        if (is_held[row->group])
            heads[row->group] = NULL;
        else if (heads[row->group] == NULL || row->key < heads[row->group]->key)
            heads[row->group] = row;
    }
}

/* A held row counts in the group that it was committed in. */
static void count_held(int held[MODEL_GROUPS])
{
    for (const struct model_slot *slot = table.slots; slot < table.slots + table.id_count; slot++) {
        if (slot->holder != NULL && slot->committed.version != 0)
            held[slot->committed.group]++;
    }
}

static const struct model_row *first_candidate(const struct taker *taker)
{
    const struct scan_order *order = &taker->options.order;
    int limit = taker->options.grouping.limit;
    bool has_groups = taker->options.grouping.parts > 0 && limit == 0;
    int held[MODEL_GROUPS] = { 0 };
    count_held(held);
    const struct model_row *heads[MODEL_GROUPS] = { NULL };
    if (has_groups)
        find_free_heads(taker, heads);
    const struct model_row *first = NULL;
    for (int id = 0; id < table.id_count; id++) {
        const struct model_row *row = model_latest(taker->txn, &table, id);
        if (!is_candidate(taker, row) || (has_groups && heads[row->group] != row) ||
            (limit > 0 && held[row->group] >= limit))
            continue;
        if (first == NULL || model_compare(row, first, (enum model_key)order->key,
                                           order->backward ? order->ordered_parts : 0) < 0)
            first = row;
    }
    return first;
}

/* ---- Consumers ---- */

static int qualifies(void *context, const struct record *record, struct verdict *verdict)
{
    const struct taker *taker = context;
    struct model_row row = model_decode(&table, record);
    row.commit = record->commit != 0;
    verdict->holds = row_qualifies(taker, &row);
    if (taker->reads_clock && row.due > table.now && row.due < verdict->until)
        verdict->until = row.due;
    return STATUS_OK;
}

static int comes_due(void *context, const struct record *record, int64_t *time)
{
    (void)context;
    *time = model_decode(&table, record).due;
    return STATUS_OK;
}

/* Ascending bounds, of which the first and the last may be open. */
static int draw_ranges(struct taker *taker, enum model_key key)
{
    int count = 0;
    bool is_bounded = model_chance(40);
    if (!is_bounded || model_chance(50))
        taker->bounds[count++] = INT64_MIN;
    for (int draws = is_bounded ? 12 : 0; draws > 0 && count < 2 * MOST_RANGES; draws--) {
        int64_t bound = model_draw_bound(&table, key);
        if (count == 0 || bound > taker->bounds[count - 1])
            taker->bounds[count++] = bound;
    }
    if (count % 2 == 1)
        taker->bounds[count++] = INT64_MAX;
    for (int i = 0; i < count; i++) {
        struct key_range *range = &taker->ranges[i / 2];
        if (taker->bounds[i] != INT64_MIN && taker->bounds[i] != INT64_MAX)
            *(i % 2 == 0 ? &range->low : &range->high) =
                model_encode(&taker->bound_bytes[i], &table, key, taker->bounds[i]);
    }
    return count / 2;
}

static struct scan_order draw_order(struct taker *taker)
{
    enum model_key key = (enum model_key)model_below(MODEL_KEYS);
    struct scan_order order = { .layout = &table.layout, .key = (int)key, .ranges = taker->ranges };
    order.backward = model_chance(40);
    order.ordered_parts = 1 + model_below(table.keys[key].part_count + (key != BY_TABLE_KEY));
    order.range_count = draw_ranges(taker, key);
    return order;
}

static void open_taker(struct taker *taker, bool is_stream)
{
    static const struct key_range everything = { 0 };
    *taker = (struct taker){ .txn = &txns[model_below(MODEL_TXNS)], .number = ++takers_opened };
    taker->refuses_every = model_chance(50) ? INT32_MAX : 2 + model_below(8);
    taker->reads_clock = model_chance(50);
    struct consumer_options *options = &taker->options;
    *options = (struct consumer_options){
        .is_stream = is_stream, .now = &table.now, .qualifies = qualifies, .context = taker
    };
    options->order = draw_order(taker);
    options->skip_held = model_chance(75);
    options->marks_writes = model_chance(40);
    options->mode = options->marks_writes ? ROW_UPDATE : ROW_EXCLUSIVE;
    options->after_last_row = is_stream && model_chance(10);
    taker->opened_at = options->after_last_row ? table.last_commit : 0;
    if (options->skip_held && model_chance(40)) {
        bool is_in_order = model_chance(60);
        options->grouping = (struct grouping){ is_in_order ? BY_GROUP : BY_GROUP_AND_DUE, 1, 0, is_in_order };
    } else if (options->skip_held && model_chance(50)) {
        enum model_key key = options->order.key == BY_DUE ? BY_GROUP_AND_DUE : BY_GROUP;
        bool is_in_order = !options->order.backward && options->order.key != BY_GROUP_AND_DUE;
        options->grouping = (struct grouping){ key, 1, 1 + model_below(3), is_in_order };
    } else if (taker->reads_clock && model_chance(60)) {
        options->comes_due = comes_due;
        options->due_order = (struct scan_order){ .layout = &table.layout,
                                                  .key = BY_DUE,
                                                  .ordered_parts = 1,
                                                  .range_count = 1,
                                                  .ranges = &everything };
    }
    MODEL_OK(consumer_open(txn_streams(taker->txn->txn), options, &taker->consumer));
}

static void close_taker(struct taker *taker)
{
    consumer_close(taker->consumer);
    for (size_t i = 0; i < COUNT_OF(taker->bound_bytes); i++)
        buffer_free(&taker->bound_bytes[i]);
}

/* The row is put back, updated or deleted. False if there is none to take. */
static bool take_one(struct taker *taker)
{
    struct txn *txn = taker->txn->txn;
    const struct model_row *row = first_candidate(taker);
    bool is_free = row != NULL && !model_is_held_by_other(taker->txn, &table, row->id);
    struct record record;
    txn_begin_step(txn);
    int status = consumer_take(taker->consumer, txn_schema_version(txn), false, &record);
    if (!is_free) {
        MODEL_EQUAL(status, row != NULL || taker->options.is_stream ? STATUS_WAIT : STATUS_END);
        return false;
    }
    MODEL_OK(status);
    MODEL_EQUAL(model_decode(&table, &record).version, row->version);
    if (model_chance(5)) {
        MODEL_OK(consumer_untake(taker->consumer));
        MODEL_OK(txn_put_back(txn, txn_step(txn)));
    } else if (!taker->options.marks_writes) {
        model_delete(taker->txn, &table, &record, row->id);
    } else if (taker->options.is_stream && model_chance(30)) {
        consumer_unmark_write(taker->consumer);
        model_update(taker->txn, &table, &record, row->id, 0);
    } else {
        model_update(taker->txn, &table, &record, row->id, taker->number);
    }
    return true;
}

static void take_some(struct taker *taker, int most)
{
    for (int left = 1 + model_below(most); left > 0 && take_one(taker);)
        left--;
    if (model_chance(50))
        txn_stop_waiting(taker->txn->txn);
}

/* ---- Operations ---- */

static void take_from_stream(void)
{
    take_some(&streams[model_below(STREAMS)], model_chance(10) ? 20 : 2);
}

static void make_single_pass(void)
{
    struct taker taker;
    open_taker(&taker, false);
    take_some(&taker, 30);
    close_taker(&taker);
}

static void replace_stream(void)
{
    struct taker *taker = &streams[model_below(STREAMS)];
    close_taker(taker);
    open_taker(taker, true);
}

static void change_rows(void)
{
    model_change_rows(&txns[model_below(MODEL_TXNS)], &table, 1 + model_below(6));
}

static void commit(void)
{
    model_commit(&txns[model_below(MODEL_TXNS)], &table);
}

static void roll_back(void)
{
    model_rollback(&txns[model_below(MODEL_TXNS)], &table);
}

static void undo(void)
{
    model_undo_some_steps(&txns[model_below(MODEL_TXNS)], &table);
}

static void advance_clock(void)
{
    table.now += 1 + model_below(MODEL_TIMES / 4);
}

/* ---- Rounds ---- */

static void run_operations(int times)
{
    static const struct model_operation operations[] = {
        { take_from_stream, 70 }, { make_single_pass, 3 }, { replace_stream, 2 }, { change_rows, 50 },
        { commit, 45 },           { roll_back, 12 },       { undo, 12 },          { advance_clock, 6 },
    };
    model_run(operations, COUNT_OF(operations), times);
}

static void begin_round(int id_count)
{
    for (int i = 0; i < MODEL_TXNS; i++)
        model_open(&txns[i]);
    model_create_table(txns, &table, id_count, model_chance(50), 50);
    for (int i = 0; i < STREAMS; i++)
        open_taker(&streams[i], true);
}

static void end_round(void)
{
    for (int i = 0; i < STREAMS; i++)
        close_taker(&streams[i]);
    for (int i = 0; i < MODEL_TXNS; i++)
        model_close(&txns[i]);
    model_free_table(&table);
}

static void play_small(void)
{
    begin_round(10 + model_below(70));
    run_operations(4000);
    end_round();
}

/* One transaction changes more rows than the change ring can name, and a take can pass more than it does
 * under one hold of the latch. */
static void play_burst(void)
{
    begin_round(8000);
    run_operations(100);
    struct model_txn *txn = &txns[model_below(MODEL_TXNS)];
    model_change_rows(txn, &table, table.id_count);
    for (int i = 0; i < STREAMS; i++)
        take_some(&streams[i], 2);
    model_commit(txn, &table);
    run_operations(100);
    end_round();
}

static void each_take_is_the_first_available_row(void)
{
    model_play(play_small, 6);
}

static void streams_catch_up_with_a_burst(void)
{
    model_play(play_burst, 1);
}

UNIT_SUITE(UNIT_CASE(each_take_is_the_first_available_row), UNIT_CASE(streams_catch_up_with_a_burst))
