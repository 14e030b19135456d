/* Keeping the rows of a partition, and finding one by its number. */
#include "exec/window/partition.h"

#include "base/budget.h"
#include "exec/run/run.h"
#include "value/row.h"
#include "value/value.h"

enum {
    ROWS_PER_PLACE = 32,
    READ_SIZE = 16 * 1024 /* a window may have thousands of cursors */
};

int partition_create(struct partition *partition, struct run *run, struct slot_list slots)
{
    *partition = (struct partition){ .run = run, .rows = { .diag = run->diag, .budget = run->budget } };
    return slot_codec_create(&partition->codec, run, slots);
}

void partition_clear(struct partition *partition)
{
    spool_clear(&partition->rows);
    partition->places.length = 0;
    partition->count = 0;
    partition->generation++;
}

void partition_free(struct partition *partition)
{
    spool_free(&partition->rows);
    slot_codec_free(&partition->codec);
    buffer_free(&partition->places);
    if (partition->held > 0)
        (void)budget_hold(partition->run->budget, &partition->held, 0);
    partition->count = 0;
}

int partition_add(struct partition *partition, int64_t group)
{
    if (partition->count++ % ROWS_PER_PLACE == 0) {
        TRY(buffer_append_u64(&partition->places, spool_end(&partition->rows)));
        (void)budget_hold(partition->run->budget, &partition->held, partition->places.capacity);
    }
    char number[VARINT_MAX_SIZE];
    struct slice row;
    TRY(slot_codec_encode(&partition->codec, &row));
    return spool_append_pair(&partition->rows, slice_of(number, put_varint(number, (uint64_t)group)), row);
}

int partition_field(const struct partition *partition, int slot)
{
    struct slot_list slots = partition->codec.slots;
    int field = slots.count - 1;
    while (field >= 0 && slots.items[field] != slot)
        field--;
    return field;
}

int partition_move(struct partition *partition, struct row_cursor *cursor, int64_t number)
{
    bool is_stale = cursor->generation != partition->generation;
    if (is_stale) {
        spool_reader_restart(&cursor->reader);
        cursor->reader.read_size = READ_SIZE;
        cursor->generation = partition->generation;
    }
    if (is_stale || number < cursor->number || number - cursor->number > ROWS_PER_PLACE) {
        cursor->reader.position =
            get_u64(partition->places.data + number / ROWS_PER_PLACE * sizeof(uint64_t));
        cursor->number = number - number % ROWS_PER_PLACE - 1;
    }
    struct slice group = { 0 };
    for (; cursor->number < number; cursor->number++)
        TRY(spool_read_pair(&partition->rows, &cursor->reader, &group, &cursor->row));
    return take_varint(&group, (uint64_t *)&cursor->group) ? run_tick(partition->run)
                                                           : slot_codec_damaged(partition->run->diag);
}

int partition_read(const struct partition *partition, const struct row_cursor *cursor, int field,
                   struct value *value)
{
    struct row_reader reader;
    bool is_sound =
        row_open(&reader, cursor->row) && row_field(&reader, field, &partition->codec.types[field], value);
    return is_sound ? STATUS_OK : slot_codec_damaged(partition->run->diag);
}
