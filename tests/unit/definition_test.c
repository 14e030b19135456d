/* The stored form of definitions, and the layouts that follow from them. */
#include "catalog/stored.h"

#include "base/limits.h"
#include "catalog/table.h"
#include "tests/unit/unit.h"

#define BYTES(literal) slice_of(literal, sizeof(literal) - 1)

enum {
    TABLE_ID = 7
};

/* A table that uses every field of columns and keys. */
struct sample {
    struct arena arena;
    struct diag diag;
    struct value absent;
    struct column columns[3];
    struct key_part parts[2];
    struct key_definition keys[3];
    struct definition table;
};

static void make_sample(struct sample *sample)
{
    *sample = (struct sample){
        .absent = value_bytes("old", 3),
        .columns = { { .name = "ID", .type = type_of(TYPE_INTEGER), .not_null = true, .no_default = true },
                     { .name = "Größe",
                       .field = 1,
                       .type = { .kind = TYPE_NUMERIC, .precision = 9, .scale = 2 },
                       .not_null = true,
                       .not_null_droppable = true,
                       .not_null_name = "SIZED",
                       .heading = "" },
                     { .name = "NOTE",
                       .field = 2,
                       .type = { .kind = TYPE_VARCHAR, .length = 20 },
                       .default_sql = "'old'",
                       .heading = "A note",
                       .absent = &sample->absent } },
        .parts = { { .column = 0, .descending = true }, { .column = 2 } },
        .keys = { { .role = KEY_STORAGE, .tree = TABLE_ID, .part_count = 1, .parts = sample->parts },
                  { .role = KEY_PRIMARY,
                    .tree = 300,
                    .name = "T_PKEY",
                    .name_generated = true,
                    .droppable = true,
                    .part_count = 1,
                    .parts = sample->parts },
                  { .role = KEY_INDEX,
                    .tree = 301,
                    .name = "by note",
                    .part_count = 2,
                    .parts = sample->parts } },
        .table = { .kind = OBJECT_TABLE,
                   .id = TABLE_ID,
                   .name = { "C", "my schema", "T" },
                   .shape = 5,
                   .column_count = 3,
                   .field_count = 3,
                   .columns = sample->columns,
                   .key_count = 3,
                   .keys = sample->keys },
    };
}

static struct slice encode(struct arena *arena, const struct definition *definition)
{
    struct slice bytes;
    CU_ASSERT_EQUAL_FATAL(definition_encode(arena, definition, &bytes), STATUS_OK);
    return bytes;
}

static void assert_same_column(const struct column *actual, const struct column *expected)
{
    UNIT_ASSERT_TEXT(actual->name, expected->name);
    CU_ASSERT(type_equal(&actual->type, &expected->type));
    CU_ASSERT_EQUAL(actual->not_null, expected->not_null);
    CU_ASSERT_EQUAL(actual->not_null_droppable, expected->not_null_droppable);
    UNIT_ASSERT_TEXT(actual->not_null_name, expected->not_null_name);
    CU_ASSERT_EQUAL(actual->no_default, expected->no_default);
    UNIT_ASSERT_TEXT(actual->default_sql, expected->default_sql);
    UNIT_ASSERT_TEXT(actual->heading, expected->heading);
    CU_ASSERT_EQUAL(actual->absent == NULL, expected->absent == NULL);
    if (actual->absent != NULL && expected->absent != NULL)
        CU_ASSERT(slice_equal(actual->absent->bytes, expected->absent->bytes));
}

static void assert_same_key(const struct key_definition *actual, const struct key_definition *expected)
{
    CU_ASSERT_EQUAL(actual->role, expected->role);
    CU_ASSERT_EQUAL(actual->tree, expected->tree);
    UNIT_ASSERT_TEXT(actual->name, expected->name);
    CU_ASSERT_EQUAL(actual->name_generated, expected->name_generated);
    CU_ASSERT_EQUAL(actual->droppable, expected->droppable);
    CU_ASSERT_EQUAL_FATAL(actual->part_count, expected->part_count);
    for (int i = 0; i < expected->part_count; i++) {
        CU_ASSERT_EQUAL(actual->parts[i].column, expected->parts[i].column);
        CU_ASSERT_EQUAL(actual->parts[i].descending, expected->parts[i].descending);
    }
}

static void a_table_comes_back_as_it_was_stored(void)
{
    struct sample sample;
    make_sample(&sample);
    struct definition read;
    struct slice bytes = encode(&sample.arena, &sample.table);
    CU_ASSERT_EQUAL_FATAL(definition_decode(&sample.arena, &sample.diag, TABLE_ID, bytes, &read), STATUS_OK);
    CU_ASSERT(read.kind == OBJECT_TABLE && read.id == TABLE_ID && read.shape == 5);
    UNIT_ASSERT_TEXT(read.name.catalog, "C");
    UNIT_ASSERT_TEXT(read.name.schema, "my schema");
    UNIT_ASSERT_TEXT(read.name.object, "T");
    CU_ASSERT_FATAL(read.column_count == 3 && read.key_count == 3);
    for (int i = 0; i < 3; i++) {
        assert_same_column(&read.columns[i], &sample.columns[i]);
        assert_same_key(&read.keys[i], &sample.keys[i]);
    }
    arena_free(&sample.arena);
}

/* Databases hold these bytes, so they never change. */
static void the_stored_bytes_are_fixed(void)
{
    struct sample sample;
    make_sample(&sample);
    struct definition schema = { .kind = OBJECT_SCHEMA, .id = 2, .name = { "C", "S", NULL } };
    CU_ASSERT(slice_equal(encode(&sample.arena, &schema), BYTES("\1\1\2\2\1C\3\1S\17\1\1")));
    /* clang-format off */
    static const char table[] =
        "\1\1\3" "\2\1C" "\3\11my schema" "\4\1T" "\5\1\5"
        "\6\22" "\1\2ID" "\2\6\3\0\12\0\0\0" "\3\1\1" "\6\1\1"
        "\6\40" "\1\7Größe" "\2\6\5\0\11\2\0\0" "\3\1\1" "\4\1\1" "\5\5SIZED" "\10\0"
        "\6\45" "\1\4NOTE" "\2\6\12\0\0\0\0\24" "\7\5'old'" "\10\6A note" "\11\6\4\4old\0"
        "\7\13" "\1\1\1" "\2\1\7" "\6\3\2\1\1"
        "\7\32" "\1\1\2" "\2\2\254\2" "\3\6T_PKEY" "\4\1\1" "\5\1\1" "\6\3\2\1\1"
        "\7\32" "\1\1\4" "\2\2\255\2" "\3\7by note" "\6\3\2\1\1" "\6\3\1\1\2" "\17\1\1";
    /* clang-format on */
    CU_ASSERT(slice_equal(encode(&sample.arena, &sample.table), BYTES(table)));
    arena_free(&sample.arena);
}

/* Decoding is right if these bytes, which never change either, come back from it. */
static void assert_stored_as(const struct definition *definition, struct slice bytes)
{
    struct arena arena = { 0 };
    struct diag diag = { 0 };
    struct definition read;
    CU_ASSERT(slice_equal(encode(&arena, definition), bytes));
    CU_ASSERT_EQUAL_FATAL(definition_decode(&arena, &diag, definition->id, bytes, &read), STATUS_OK);
    CU_ASSERT(slice_equal(encode(&arena, &read), bytes));
    arena_free(&arena);
}

/* clang-format off */
static const char constrained_table[] =
    "\1\1\3" "\2\1C" "\3\1S" "\4\1T"
    "\6\45" "\1\1A" "\2\6\3\0\12\0\0\0"
        "\12\30" "\1\1\1" "\2\1\5" "\3\12\377\377\377\377\377\377\377\377\377\1" "\4\1\2" "\5\1\11"
    "\7\6" "\1\1\1" "\2\1\7"
    "\10\13" "\1\1K" "\2\1\1" "\3\3A>0"
    "\11\24" "\1\1F" "\2\1\1" "\3\1\4" "\4\1\5" "\5\1\2" "\6\1\1" "\7\0" "\17\1\1";
static const char checked_view[] =
    "\1\1\4" "\2\1C" "\3\1S" "\4\1V" "\6\13" "\1\1A" "\2\6\3\0\12\0\0\0"
    "\12\7TABLE T" "\13\1\2" "\14\1\4" "\14\1\5" "\15\1\1" "\17\1\1";
/* clang-format on */

static void constraints_and_views_have_fixed_bytes(void)
{
    struct identity identity = { .always = true, .start = 5, .increment = -1, .minimum = 2, .maximum = 9 };
    struct column column = { .name = "A", .type = type_of(TYPE_INTEGER), .identity = &identity };
    struct key_definition key = { .role = KEY_STORAGE, .tree = TABLE_ID };
    struct check_definition check = { .name = "K", .name_generated = true, .sql = "A>0" };
    struct foreign_key reference = { "F", true, 4, 5, ACTION_CASCADE, ACTION_RESTRICT, 1, &(int){ 0 } };
    struct definition table = { .kind = OBJECT_TABLE,
                                .id = TABLE_ID,
                                .name = { "C", "S", "T" },
                                .column_count = 1,
                                .field_count = 1,
                                .columns = &column,
                                .key_count = 1,
                                .keys = &key,
                                .check_count = 1,
                                .checks = &check,
                                .foreign_key_count = 1,
                                .foreign_keys = &reference };
    assert_stored_as(&table, BYTES(constrained_table));

    column.identity = NULL;
    struct definition view = { .kind = OBJECT_VIEW,
                               .id = TABLE_ID,
                               .name = { "C", "S", "V" },
                               .column_count = 1,
                               .field_count = 1,
                               .columns = &column,
                               .query_sql = "TABLE T",
                               .check_option = CHECK_OPTION_LOCAL,
                               .updatable = true,
                               .dependency_count = 2,
                               .dependencies = (uint64_t[]){ 4, 5 } };
    assert_stored_as(&view, BYTES(checked_view));
}

static bool is_damaged(uint64_t id, struct slice bytes)
{
    struct arena arena = { 0 };
    struct diag diag = { 0 };
    struct definition read;
    int status = definition_decode(&arena, &diag, id, bytes, &read);
    arena_free(&arena);
    return status == -ERR_DAMAGED && diag_failed(&diag);
}

static void malformed_fields_are_damage(void)
{
    CU_ASSERT_FALSE(is_damaged(2, BYTES("\1\1\1\2\1X")));
    CU_ASSERT(is_damaged(1, BYTES("\1\1\1\2\1X")));       /* the catalog's own id */
    CU_ASSERT(is_damaged(2, BYTES("")));                  /* no kind */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\77\2\1X")));      /* unknown kind */
    CU_ASSERT(is_damaged(2, BYTES("\1\2\1\1\2\1X")));     /* bytes after a number */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1")));            /* no name */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\0")));        /* empty name */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\2X\0")));     /* NUL in a name */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\1\377")));    /* not UTF-8 */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\2X")));       /* cut short */
    CU_ASSERT(is_damaged(2, BYTES("\2\1X\1\1\1")));       /* out of order */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\1X\2\1X")));  /* repeated */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\1X\77\1X"))); /* unknown tag */
    CU_ASSERT(is_damaged(2, BYTES("\1\1\1\2\1X\3\1S")));  /* a catalog with a schema's name */
}

/* Checks that the sample, as it has been edited, is refused; then makes it whole again. */
static bool is_refused(struct sample *sample)
{
    bool refused = is_damaged(TABLE_ID, encode(&sample->arena, &sample->table));
    arena_free(&sample->arena);
    make_sample(sample);
    return refused;
}

static void a_table_that_contradicts_itself_is_damage(void)
{
    struct sample sample;
    make_sample(&sample);
    CU_ASSERT_FALSE(is_refused(&sample));
    sample.parts[1].column = 3;
    CU_ASSERT(is_refused(&sample));
    sample.table.key_count = 0;
    CU_ASSERT(is_refused(&sample));
    sample.keys[0].tree = 8;
    CU_ASSERT(is_refused(&sample));
    sample.keys[2].tree = TABLE_ID;
    CU_ASSERT(is_refused(&sample));
    sample.keys[2].role = KEY_STORAGE;
    CU_ASSERT(is_refused(&sample));
    sample.keys[2].name = NULL;
    CU_ASSERT(is_refused(&sample));
    sample.keys[2].part_count = 0;
    CU_ASSERT(is_refused(&sample));
    sample.columns[0].type = type_of(TYPE_UNKNOWN);
    CU_ASSERT(is_refused(&sample));
}

static void a_key_has_no_more_parts_than_the_limit(void)
{
    static const struct key_part parts[LIMIT_KEY_PARTS + 1];
    struct sample sample;
    make_sample(&sample);
    for (int count = LIMIT_KEY_PARTS - 1; count <= LIMIT_KEY_PARTS + 1; count++) {
        sample.keys[0].parts = parts;
        sample.keys[0].part_count = count;
        CU_ASSERT_EQUAL(is_refused(&sample), count + 1 > LIMIT_KEY_PARTS); /* SYSKEY is one more */
        sample.keys[2].parts = parts;
        sample.keys[2].part_count = count;
        CU_ASSERT_EQUAL(is_refused(&sample), count > LIMIT_KEY_PARTS);
    }
}

static bool keys_are_in_range(const struct layout *layout)
{
    bool in_range = layout->key_count > 0;
    for (int i = 0; i < layout->key_count; i++) {
        for (int j = 0; j < layout->keys[i].part_count; j++) {
            int column = layout->keys[i].parts[j].column;
            in_range = in_range && column >= 0 && column < layout->column_count + layout->has_syskey;
        }
    }
    return in_range;
}

static bool is_damaged_or_usable(struct slice bytes)
{
    struct arena arena = { 0 };
    struct diag diag = { 0 };
    struct definition read;
    struct table table;
    int status = definition_decode(&arena, &diag, TABLE_ID, bytes, &read);
    bool sound =
        status == -ERR_DAMAGED || (status == STATUS_OK && table_build(&arena, &read, &table) == STATUS_OK &&
                                   keys_are_in_range(&table.layout));
    arena_free(&arena);
    return sound;
}

static void damage_each_byte(struct arena *arena, struct slice bytes)
{
    char *copy = arena_copy(arena, bytes.data, bytes.length);
    CU_ASSERT_PTR_NOT_NULL_FATAL(copy);
    for (size_t at = 0; at < bytes.length; at++) {
        CU_ASSERT_FATAL(is_damaged_or_usable(slice_of(copy, at)));
        for (int byte = 0; byte <= UINT8_MAX; byte++) {
            copy[at] = (char)byte;
            CU_ASSERT_FATAL(is_damaged_or_usable(slice_of(copy, bytes.length)));
        }
        copy[at] = bytes.data[at];
    }
}

static void no_changed_or_missing_byte_gives_an_unsafe_layout(void)
{
    struct sample sample;
    make_sample(&sample);
    damage_each_byte(&sample.arena, encode(&sample.arena, &sample.table));
    damage_each_byte(&sample.arena, BYTES(constrained_table));
    arena_free(&sample.arena);
}

static void a_storage_key_ends_in_syskey(void)
{
    struct sample sample;
    make_sample(&sample);
    struct table table;
    CU_ASSERT_EQUAL_FATAL(table_build(&sample.arena, &sample.table, &table), STATUS_OK);
    const struct layout *layout = &table.layout;
    UNIT_ASSERT_TEXT(layout->name, "C.\"my schema\".T");
    CU_ASSERT(layout->id == TABLE_ID && layout->has_syskey && layout->column_count == 3);
    CU_ASSERT_FATAL(layout->key_count == 3 && layout->keys[0].part_count == 2);
    CU_ASSERT(layout->keys[0].parts[0].column == 0 && layout->keys[0].parts[0].descending);
    CU_ASSERT(layout->keys[0].parts[1].column == 3 && !layout->keys[0].parts[1].descending);
    CU_ASSERT(!layout->keys[0].unique && layout->keys[1].unique && !layout->keys[2].unique);
    UNIT_ASSERT_TEXT(layout->keys[2].name, "\"by note\"");
    CU_ASSERT_PTR_NOT_NULL_FATAL(layout->absent);
    CU_ASSERT(layout->absent[0].is_null && slice_equal(layout->absent[2].bytes, BYTES("old")));
    arena_free(&sample.arena);
}

static void editing_a_draft_leaves_the_original_alone(void)
{
    struct sample sample;
    make_sample(&sample);
    struct definition draft;
    CU_ASSERT_EQUAL_FATAL(definition_copy(&sample.arena, &sample.table, &draft), STATUS_OK);
    definition_remove_key(&draft, 1);
    draft.columns[0].name = "OTHER";
    CU_ASSERT_EQUAL(definition_find_key(&draft, SPACE_INDEX, "by note"), 1);
    CU_ASSERT_EQUAL(definition_find_key(&draft, SPACE_CONSTRAINT, "by note"), -1);
    CU_ASSERT_EQUAL(definition_find_key(&sample.table, SPACE_CONSTRAINT, "T_PKEY"), 1);
    CU_ASSERT_EQUAL(definition_find_column(&sample.table, "ID"), 0);
    arena_free(&sample.arena);
}

UNIT_SUITE(UNIT_CASE(a_table_comes_back_as_it_was_stored), UNIT_CASE(the_stored_bytes_are_fixed),
           UNIT_CASE(constraints_and_views_have_fixed_bytes), UNIT_CASE(malformed_fields_are_damage),
           UNIT_CASE(a_table_that_contradicts_itself_is_damage),
           UNIT_CASE(a_key_has_no_more_parts_than_the_limit),
           UNIT_CASE(no_changed_or_missing_byte_gives_an_unsafe_layout),
           UNIT_CASE(a_storage_key_ends_in_syskey), UNIT_CASE(editing_a_draft_leaves_the_original_alone))
