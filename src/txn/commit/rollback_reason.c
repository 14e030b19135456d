/* Putting the reason for a rollback into a column. */
#include "txn/commit/rollback_reason.h"

#include "base/arena.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/limits.h"
#include "base/status.h"
#include "base/utf8.h"
#include "value/type.h"
#include "value/value.h"

int reason_fit(struct diag *diag, struct arena *arena, const struct type *type, struct value *value)
{
    struct type text = type_of(TYPE_VARCHAR);
    if (!value->is_null && type->length != 0)
        value->bytes.length = utf8_skip(value->bytes.data, value->bytes.length, (size_t)type->length);
    return value_convert(diag, arena, CONVERT_ASSIGN, &text, type, value);
}

int reason_fill(struct diag *diag, struct arena *arena, struct slice pattern, struct slice reason,
                const struct type *type, struct value *value)
{
    size_t length = 0;
    for (size_t at = 0; at < pattern.length; at++)
        length += pattern.data[at] == REASON_MARK ? reason.length : 1;
    if (length > LIMIT_VALUE_BYTES)
        return diag_error(diag, ERR_LIMIT, "The reason for the rollback is too long.");
    char *end = arena_zalloc(arena, length + 1, 1);
    TRY_ALLOC(end);
    *value = value_bytes(end, length);
    for (size_t at = 0; at < pattern.length; at++) {
        struct slice piece = pattern.data[at] == REASON_MARK ? reason : slice_of(&pattern.data[at], 1);
        end = mempcpy(end, piece.data, piece.length);
    }
    return reason_fit(diag, arena, type, value);
}
