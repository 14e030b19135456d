/* Comparing the keys of each row of a window with those of the row before. */
#include "exec/window/boundary.h"

#include "base/bytes.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/run/run.h"
#include "value/key.h"

static int append_slot(struct run *run, int slot)
{
    return key_append(&run->key, run_slot_type(run, slot), &run->slots[slot], false);
}

int boundary_find(struct boundary_finder *finder, struct run *run, const struct window *window,
                  bool ignores_peers, enum boundary *boundary)
{
    run->key.length = 0;
    for (int i = 0; i < window->partition_count; i++)
        TRY(append_slot(run, window->partition[i]));
    bool is_same = finder->has_row &&
                   slice_equal(buffer_slice(&run->key), slice_of(finder->key.data, finder->partition_length));
    finder->partition_length = run->key.length;
    finder->has_row = true;
    for (int i = 0; !ignores_peers && i < window->order_count; i++)
        TRY(append_slot(run, window->order[i].slot));
    *boundary = !is_same                                                           ? BOUNDARY_PARTITION
                : slice_equal(buffer_slice(&run->key), buffer_slice(&finder->key)) ? BOUNDARY_NONE
                                                                                   : BOUNDARY_PEERS;
    return *boundary == BOUNDARY_NONE ? STATUS_OK : buffer_set(&finder->key, buffer_slice(&run->key));
}
