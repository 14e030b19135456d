/* The readers of what describes a table on disk, on any bytes. If an input's first byte is 0, the rest is a
 * layout, as is kept with SET ON ROLLBACK values; otherwise it is the definition of the object with that id.
 * What they accept must be safe to use, and settle when it is stored again. */
#include "catalog/entry.h"
#include "catalog/print.h"
#include "catalog/stored.h"
#include "tests/fuzz/fuzz.h"

/* Reads a row that has no fields, and so shows the values of absent columns, and makes its keys. */
static void use_layout(struct arena *arena, struct diag *diag, const struct layout *layout)
{
    struct record record = { .key = slice_of("\0\0\0\0\0\0\0\1", sizeof(uint64_t)), .row = slice_of("", 1) };
    struct value *values = ARENA_ARRAY(arena, struct value, layout->column_count + 1);
    FUZZ_REQUIRE(values != NULL && layout_read_all(layout, diag, &record, values) == STATUS_OK);
    for (int key = 0; key < layout->key_count; key++) {
        struct buffer bytes = { 0 };
        FUZZ_REQUIRE(layout_append_key(&bytes, layout, key, values) == STATUS_OK);
        FUZZ_REQUIRE(layout_prefix_size(layout, key, layout->keys[key].part_count, buffer_slice(&bytes)) ==
                     bytes.length);
        buffer_free(&bytes);
    }
}

static void store_layout_again(struct arena *arena, struct diag *diag, const struct layout *layout)
{
    struct buffer bytes = { 0 };
    struct layout again;
    FUZZ_REQUIRE(layout_encode(&bytes, layout) == STATUS_OK);
    struct slice rest = buffer_slice(&bytes);
    FUZZ_REQUIRE(layout_decode(&rest, arena, diag, &again) == STATUS_OK && rest.length == 0);
    FUZZ_REQUIRE(again.column_count == layout->column_count && again.key_count == layout->key_count);
    buffer_free(&bytes);
}

static void print(const struct definition *definition)
{
    struct printer out = { 0 };
    if (definition->kind != OBJECT_SUBSCRIPTION)
        print_definition(&out, definition);
    for (int i = 0; i < definition->key_count; i++) {
        if (definition->keys[i].role >= KEY_INDEX)
            print_index(&out, definition, &definition->keys[i]);
    }
    FUZZ_REQUIRE(out.status == STATUS_OK);
    buffer_free(&out.text);
}

static int try_definition(struct arena *arena, struct diag *diag, uint64_t id, struct slice bytes)
{
    struct entry *entry;
    TRY(entry_from_row(diag, id, bytes, &entry));
    print(&entry->definition);
    if (entry->definition.kind == OBJECT_TABLE) {
        use_layout(arena, diag, &entry->table.layout);
        store_layout_again(arena, diag, &entry->table.layout);
    }
    struct slice first;
    struct slice second;
    struct definition again;
    FUZZ_REQUIRE(definition_encode(arena, &entry->definition, &first) == STATUS_OK);
    FUZZ_REQUIRE(definition_decode(arena, diag, id, first, &again) == STATUS_OK);
    FUZZ_REQUIRE(definition_encode(arena, &again, &second) == STATUS_OK && slice_equal(first, second));
    entry_release(entry);
    return STATUS_OK;
}

static int try_layout(struct arena *arena, struct diag *diag, struct slice bytes)
{
    struct layout layout;
    TRY(layout_decode(&bytes, arena, diag, &layout));
    use_layout(arena, diag, &layout);
    store_layout_again(arena, diag, &layout);
    return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct arena arena = { 0 };
    struct diag diag;
    diag_clear(&diag);
    struct slice bytes = slice_of(data + 1, size - 1);
    int status =
        data[0] == 0 ? try_layout(&arena, &diag, bytes) : try_definition(&arena, &diag, data[0], bytes);
    FUZZ_REQUIRE(status == STATUS_OK || (status == -ERR_DAMAGED && diag_failed(&diag)));
    arena_free(&arena);
    return 0;
}
