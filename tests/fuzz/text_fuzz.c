/* The readers of text that users give or the system holds: JSON, intervals, timestamps with offsets, UUID,
 * BYTEA, and time zone files and rules. Each is given every input. What they accept must print as text that
 * is read as the same value. */
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/status.h"
#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"
#include "value/type.h"
#include "value/value.h"
#include "value/zone_rules.h"

static const struct type types[] = {
    { .kind = TYPE_JSON },
    { .kind = TYPE_UUID },
    { .kind = TYPE_BYTEA },
    { .kind = TYPE_TIMESTAMPTZ, .scale = 6 },
    { .kind = TYPE_INTERVAL, .precision = 9, .first_field = FIELD_YEAR, .last_field = FIELD_MONTH },
    { .kind = TYPE_INTERVAL,
      .precision = 6,
      .scale = 6,
      .first_field = FIELD_DAY,
      .last_field = FIELD_SECOND },
};

static void read_as(const struct type *type, struct slice text)
{
    struct arena arena = { 0 };
    struct diag diag = { 0 };
    struct type text_type = type_of(TYPE_VARCHAR);
    struct value value = { .bytes = text };
    if (value_convert(&diag, &arena, CONVERT_CAST, &text_type, type, &value) == STATUS_OK) {
        struct value again = value;
        FUZZ_REQUIRE(value_convert(&diag, &arena, CONVERT_CAST, type, &text_type, &again) == STATUS_OK);
        FUZZ_REQUIRE(utf8_valid_prefix(again.bytes.data, again.bytes.length) == again.bytes.length);
        FUZZ_REQUIRE(value_convert(&diag, &arena, CONVERT_CAST, &text_type, type, &again) == STATUS_OK);
        FUZZ_REQUIRE(value_comparator(type, type)(type, &value, type, &again) == 0);
    } else {
        FUZZ_REQUIRE(diag_failed(&diag));
    }
    arena_free(&arena);
}

static void use_rules(const struct zone_rules *rules)
{
    static const int64_t times[] = { INT64_C(-62135596800), -1, 0, 1782900000, INT64_C(253402300799) };
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        struct zone_period period = zone_rules_period(rules, times[i]);
        FUZZ_REQUIRE(abs(period.offset) < 2 * 24 * 3600 &&
                     memchr(period.abbreviation, '\0', sizeof period.abbreviation) != NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = slice_of(data, size);
    struct zone_rules rules = { 0 };
    if (zone_rules_read_file(text, &rules))
        use_rules(&rules);
    rules = (struct zone_rules){ 0 };
    if (zone_rules_read_posix(text, &rules))
        use_rules(&rules);
    for (size_t i = 0; utf8_valid_prefix(text.data, size) == size && i < COUNT_OF(types); i++)
        read_as(&types[i], text);
    return 0;
}
