/* Keys from rows. */
#include "txn/writeset/index_key.h"

#include "base/buffer.h"
#include "base/diag.h"
#include "base/status.h"
#include "txn/shm/backend.h"
#include "txn/shm/settings.h"
#include "txn/table/layout.h"
#include "value/value.h"

static int make_computed(const struct backend *backend, struct buffer *out, const struct layout *layout,
                         int key, const struct value *values, bool takes_nulls)
{
    const struct layout_key *index = &layout->keys[key];
    struct key_evaluator *evaluator = backend->settings->evaluator;
    const struct value *parts = NULL;
    int status = evaluator->evaluate(evaluator, layout, key, values, &parts);
    if (status < 0)
        diag_append(backend->diag, "That is in the index %s.", index->name);
    TRY(status);
    if (parts == NULL || (!takes_nulls && values_have_null(parts, index->part_count)))
        return STATUS_OK;
    for (int i = 0; i < index->part_count; i++)
        TRY(layout_append_part(out, layout, &index->parts[i], &parts[i]));
    return STATUS_OK;
}

int index_key_make(const struct backend *backend, struct buffer *out, const struct layout *layout, int key,
                   const struct value *values)
{
    out->length = 0;
    return layout->keys[key].is_computed ? make_computed(backend, out, layout, key, values, true)
                                         : layout_append_key(out, layout, key, values);
}

int index_key_make_unique(const struct backend *backend, struct buffer *out, const struct layout *layout,
                          int key, const struct value *values)
{
    out->length = 0;
    if (!unique_applies(layout, key, values))
        return STATUS_OK;
    return layout->keys[key].is_computed ? make_computed(backend, out, layout, key, values, false)
                                         : layout_append_key(out, layout, key, values);
}
