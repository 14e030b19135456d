/* Definitions to bytes and back. A tag's number and meaning never change. */
#include "catalog/stored.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/utf8.h"
#include "catalog/fields.h"
#include "catalog/upgrade.h"
#include "txn/table/layout.h"

enum object_tag {
    TAG_KIND = 1,
    TAG_CATALOG = 2,
    TAG_SCHEMA = 3,
    TAG_OBJECT = 4,
    TAG_SHAPE = 5,
    TAG_COLUMN = 6,
    TAG_KEY = 7,
    TAG_CHECK = 8,
    TAG_FOREIGN_KEY = 9,
    TAG_QUERY = 10,
    TAG_CHECK_OPTION = 11,
    TAG_DEPENDENCY = 12,
    TAG_UPDATABLE = 13,
    TAG_SUBSCRIBED_TABLE = 14,
    TAG_AFTER_FORMAT_1 = 15,
    TAG_UNUSED_FIELDS = 16,
    TAG_READS_CHANGES = 17,
    TAG_RETENTION = 18,
};

enum column_tag {
    TAG_COLUMN_NAME = 1,
    TAG_COLUMN_TYPE = 2,
    TAG_COLUMN_NOT_NULL = 3,
    TAG_COLUMN_NOT_NULL_DROPPABLE = 4,
    TAG_COLUMN_NOT_NULL_NAME = 5,
    TAG_COLUMN_NO_DEFAULT = 6,
    TAG_COLUMN_DEFAULT = 7,
    TAG_COLUMN_HEADING = 8,
    TAG_COLUMN_ABSENT = 9,
    TAG_COLUMN_IDENTITY = 10,
    TAG_COLUMN_UNUSED_FIELDS = 11,
    TAG_COLUMN_FORMER_TYPE = 12,
};

enum former_type_tag {
    TAG_FORMER_TYPE = 1,
    TAG_FORMER_FIELD_COUNT = 2,
};

enum identity_tag {
    TAG_IDENTITY_ALWAYS = 1,
    TAG_IDENTITY_START = 2,
    TAG_IDENTITY_INCREMENT = 3,
    TAG_IDENTITY_MINIMUM = 4,
    TAG_IDENTITY_MAXIMUM = 5,
    TAG_IDENTITY_RESTARTED = 6,
    TAG_IDENTITY_RESTART_VALUE = 7,
    TAG_IDENTITY_RESTART_ORDINAL = 8,
};

enum key_tag {
    TAG_KEY_ROLE = 1,
    TAG_KEY_TREE = 2,
    TAG_KEY_NAME = 3,
    TAG_KEY_NAME_GENERATED = 4,
    TAG_KEY_DROPPABLE = 5,
    TAG_KEY_PART = 6,
};

enum part_tag {
    TAG_PART_COLUMN = 1,
    TAG_PART_DESCENDING = 2,
};

enum check_tag {
    TAG_CHECK_NAME = 1,
    TAG_CHECK_NAME_GENERATED = 2,
    TAG_CHECK_CONDITION = 3,
};

enum foreign_key_tag {
    TAG_FOREIGN_NAME = 1,
    TAG_FOREIGN_NAME_GENERATED = 2,
    TAG_FOREIGN_PARENT = 3,
    TAG_FOREIGN_PARENT_TREE = 4,
    TAG_FOREIGN_ON_DELETE = 5,
    TAG_FOREIGN_ON_UPDATE = 6,
    TAG_FOREIGN_PART = 7,
};

static void put_identity(struct field_writer *column, const struct identity *identity)
{
    struct field_writer writer = { 0 };
    field_put_number(&writer, TAG_IDENTITY_ALWAYS, identity->always);
    field_put_number(&writer, TAG_IDENTITY_START, (uint64_t)identity->start);
    field_put_number(&writer, TAG_IDENTITY_INCREMENT, (uint64_t)identity->increment);
    field_put_number(&writer, TAG_IDENTITY_MINIMUM, (uint64_t)identity->minimum);
    field_put_number(&writer, TAG_IDENTITY_MAXIMUM, (uint64_t)identity->maximum);
    field_put_number(&writer, TAG_IDENTITY_RESTARTED, identity->restart.happened);
    field_put_number(&writer, TAG_IDENTITY_RESTART_VALUE, (uint64_t)identity->restart.value);
    field_put_number(&writer, TAG_IDENTITY_RESTART_ORDINAL, (uint64_t)identity->restart.ordinal);
    field_put_nested(column, TAG_COLUMN_IDENTITY, &writer);
}

static void put_type(struct field_writer *writer, int tag, const struct type *type)
{
    struct field_writer encoded = { 0 };
    encoded.status = type_encode(&encoded.bytes, type);
    field_put_nested(writer, tag, &encoded);
}

static void put_former_type(struct field_writer *column, const struct former_type *former)
{
    struct field_writer writer = { 0 };
    put_type(&writer, TAG_FORMER_TYPE, &former->type);
    field_put_number(&writer, TAG_FORMER_FIELD_COUNT, (uint64_t)former->field_count);
    field_put_nested(column, TAG_COLUMN_FORMER_TYPE, &writer);
}

/* Those before a column, or after the last. */
static uint64_t unused_fields(const struct definition *table, int column)
{
    int next = column < table->column_count ? table->columns[column].field : table->field_count;
    return (uint64_t)(next - (column == 0 ? 0 : table->columns[column - 1].field + 1));
}

static void put_column(struct field_writer *object, const struct column *column, uint64_t unused_before)
{
    struct field_writer writer = { 0 };
    field_put_text(&writer, TAG_COLUMN_NAME, column->name);
    put_type(&writer, TAG_COLUMN_TYPE, &column->type);
    field_put_number(&writer, TAG_COLUMN_NOT_NULL, column->not_null);
    field_put_number(&writer, TAG_COLUMN_NOT_NULL_DROPPABLE, column->not_null_droppable);
    field_put_text(&writer, TAG_COLUMN_NOT_NULL_NAME, column->not_null_name);
    field_put_number(&writer, TAG_COLUMN_NO_DEFAULT, column->no_default);
    field_put_text(&writer, TAG_COLUMN_DEFAULT, column->default_sql);
    field_put_text(&writer, TAG_COLUMN_HEADING, column->heading);
    if (column->absent != NULL) {
        struct field_writer absent = { 0 };
        absent.status = row_encode(&absent.bytes, &column->type, column->absent, 1);
        field_put_nested(&writer, TAG_COLUMN_ABSENT, &absent);
    }
    if (column->identity != NULL)
        put_identity(&writer, column->identity);
    field_put_number(&writer, TAG_COLUMN_UNUSED_FIELDS, unused_before);
    for (int i = 0; i < column->former_count; i++)
        put_former_type(&writer, &column->former[i]);
    field_put_nested(object, TAG_COLUMN, &writer);
}

static void put_part(struct field_writer *key, int tag, struct key_part part)
{
    struct field_writer writer = { 0 };
    field_put_number(&writer, TAG_PART_COLUMN, (uint64_t)part.column);
    field_put_number(&writer, TAG_PART_DESCENDING, part.descending);
    field_put_nested(key, tag, &writer);
}

static void put_key(struct field_writer *object, const struct key_definition *key)
{
    struct field_writer writer = { 0 };
    field_put_number(&writer, TAG_KEY_ROLE, key->role);
    field_put_number(&writer, TAG_KEY_TREE, key->tree);
    field_put_text(&writer, TAG_KEY_NAME, key->name);
    field_put_number(&writer, TAG_KEY_NAME_GENERATED, key->name_generated);
    field_put_number(&writer, TAG_KEY_DROPPABLE, key->droppable);
    for (int i = 0; i < key->part_count; i++)
        put_part(&writer, TAG_KEY_PART, key->parts[i]);
    field_put_nested(object, TAG_KEY, &writer);
}

static void put_check(struct field_writer *object, const struct check_definition *check)
{
    struct field_writer writer = { 0 };
    field_put_text(&writer, TAG_CHECK_NAME, check->name);
    field_put_number(&writer, TAG_CHECK_NAME_GENERATED, check->name_generated);
    field_put_text(&writer, TAG_CHECK_CONDITION, check->sql);
    field_put_nested(object, TAG_CHECK, &writer);
}

static void put_foreign_key(struct field_writer *object, const struct foreign_key *key)
{
    struct field_writer writer = { 0 };
    field_put_text(&writer, TAG_FOREIGN_NAME, key->name);
    field_put_number(&writer, TAG_FOREIGN_NAME_GENERATED, key->name_generated);
    field_put_number(&writer, TAG_FOREIGN_PARENT, key->parent);
    field_put_number(&writer, TAG_FOREIGN_PARENT_TREE, key->parent_tree);
    field_put_number(&writer, TAG_FOREIGN_ON_DELETE, key->on_delete);
    field_put_number(&writer, TAG_FOREIGN_ON_UPDATE, key->on_update);
    for (int i = 0; i < key->column_count; i++)
        put_part(&writer, TAG_FOREIGN_PART, (struct key_part){ .column = key->columns[i] });
    field_put_nested(object, TAG_FOREIGN_KEY, &writer);
}

int definition_encode(struct arena *arena, const struct definition *definition, struct slice *bytes)
{
    struct field_writer writer = { 0 };
    field_put_number(&writer, TAG_KIND, definition->kind);
    field_put_text(&writer, TAG_CATALOG, definition->name.catalog);
    field_put_text(&writer, TAG_SCHEMA, definition->name.schema);
    field_put_text(&writer, TAG_OBJECT, definition->name.object);
    field_put_number(&writer, TAG_SHAPE, definition->shape);
    for (int i = 0; i < definition->column_count; i++)
        put_column(&writer, &definition->columns[i], unused_fields(definition, i));
    for (int i = 0; i < definition->key_count; i++)
        put_key(&writer, &definition->keys[i]);
    for (int i = 0; i < definition->check_count; i++)
        put_check(&writer, &definition->checks[i]);
    for (int i = 0; i < definition->foreign_key_count; i++)
        put_foreign_key(&writer, &definition->foreign_keys[i]);
    field_put_text(&writer, TAG_QUERY, definition->query_sql);
    field_put_number(&writer, TAG_CHECK_OPTION, definition->check_option);
    for (int i = 0; i < definition->dependency_count; i++)
        field_put_number(&writer, TAG_DEPENDENCY, definition->dependencies[i]);
    field_put_number(&writer, TAG_UPDATABLE, definition->updatable);
    field_put_number(&writer, TAG_SUBSCRIBED_TABLE, definition->subscribed_table);
    field_put_number(&writer, TAG_AFTER_FORMAT_1, !definition->is_format_1);
    field_put_number(&writer, TAG_UNUSED_FIELDS, unused_fields(definition, definition->column_count));
    field_put_number(&writer, TAG_READS_CHANGES, definition->reads_changes);
    field_put_number(&writer, TAG_RETENTION, (uint64_t)definition->retention);
    *bytes = slice_of(arena_copy(arena, writer.bytes.data, writer.bytes.length), writer.bytes.length);
    buffer_free(&writer.bytes);
    TRY_ALLOC(bytes->data);
    return writer.status;
}

static const char *take_optional_name(struct field_reader *reader, int tag)
{
    const char *name = field_take_text(reader, tag);
    if (name != NULL)
        field_require(reader, name[0] != '\0' && utf8_count(name, strlen(name)) <= LIMIT_NAME_CHARACTERS);
    return name;
}

static const char *take_name(struct field_reader *reader, int tag)
{
    const char *name = take_optional_name(reader, tag);
    field_require(reader, name != NULL);
    return name;
}

static const struct value *take_absent(struct field_reader *reader, const struct type *type)
{
    struct slice bytes;
    if (!field_take_bytes(reader, TAG_COLUMN_ABSENT, &bytes))
        return NULL;
    struct value *value = ARENA_NEW(reader->arena, struct value);
    if (value == NULL) {
        field_note(reader, STATUS_NO_MEMORY);
        return NULL;
    }
    struct row_reader row;
    field_require(reader, row_open(&row, bytes) && row.count == 1 && row_field(&row, 0, type, value));
    return value;
}

static void take_restart(struct field_reader *reader, struct identity *identity)
{
    struct identity_restart *restart = &identity->restart;
    restart->happened = field_take_flag(reader, TAG_IDENTITY_RESTARTED);
    if (!restart->happened)
        return;
    restart->value = (int64_t)field_take_number(reader, TAG_IDENTITY_RESTART_VALUE, UINT64_MAX);
    restart->ordinal = (int64_t)field_take_number(reader, TAG_IDENTITY_RESTART_ORDINAL, UINT64_MAX);
    field_require(reader, identity->minimum <= restart->value && restart->value <= identity->maximum &&
                              restart->ordinal >= -1);
}

static const struct identity *take_identity(struct field_reader *column, const struct type *type)
{
    struct field_reader reader;
    if (!field_take_nested(column, TAG_COLUMN_IDENTITY, &reader))
        return NULL;
    struct identity identity = { .always = field_take_flag(&reader, TAG_IDENTITY_ALWAYS) };
    identity.start = (int64_t)field_take_number(&reader, TAG_IDENTITY_START, UINT64_MAX);
    identity.increment = (int64_t)field_take_number(&reader, TAG_IDENTITY_INCREMENT, UINT64_MAX);
    identity.minimum = (int64_t)field_take_number(&reader, TAG_IDENTITY_MINIMUM, UINT64_MAX);
    identity.maximum = (int64_t)field_take_number(&reader, TAG_IDENTITY_MAXIMUM, UINT64_MAX);
    take_restart(&reader, &identity);
    field_require(&reader, type_is_integer(type) && identity.increment != 0 &&
                               value_range(type).least <= identity.minimum &&
                               identity.minimum <= identity.start && identity.start <= identity.maximum &&
                               identity.maximum <= value_range(type).greatest);
    field_note(column, field_end(&reader));
    const struct identity *kept = arena_copy(column->arena, &identity, sizeof identity);
    field_note(column, kept == NULL ? STATUS_NO_MEMORY : STATUS_OK);
    return kept;
}

static struct type take_type(struct field_reader *reader, int tag)
{
    struct slice bytes;
    struct type type = { 0 };
    field_require(reader,
                  field_take_bytes(reader, tag, &bytes) && type_decode(&bytes, &type) && bytes.length == 0);
    return type;
}

static int take_former_types(struct field_reader *reader, struct column *column)
{
    struct former_type *former = NULL;
    for (struct field_reader nested; field_take_nested(reader, TAG_COLUMN_FORMER_TYPE, &nested);) {
        TRY_ALLOC(column->former = former =
                      arena_grow(reader->arena, former, (size_t)column->former_count, sizeof *former));
        former[column->former_count].type = take_type(&nested, TAG_FORMER_TYPE);
        former[column->former_count++].field_count =
            (int)field_take_number(&nested, TAG_FORMER_FIELD_COUNT, LIMIT_FIELDS);
        TRY(field_end(&nested));
    }
    return STATUS_OK;
}

static int read_column(struct field_reader *reader, struct definition *table)
{
    struct column column = { .name = take_name(reader, TAG_COLUMN_NAME) };
    column.type = take_type(reader, TAG_COLUMN_TYPE);
    column.not_null = field_take_flag(reader, TAG_COLUMN_NOT_NULL);
    column.not_null_droppable = field_take_flag(reader, TAG_COLUMN_NOT_NULL_DROPPABLE);
    column.not_null_name = take_optional_name(reader, TAG_COLUMN_NOT_NULL_NAME);
    column.no_default = field_take_flag(reader, TAG_COLUMN_NO_DEFAULT);
    column.default_sql = field_take_text(reader, TAG_COLUMN_DEFAULT);
    column.heading = field_take_text(reader, TAG_COLUMN_HEADING);
    column.absent = take_absent(reader, &column.type);
    column.identity = take_identity(reader, &column.type);
    table->field_count += (int)field_take_number(reader, TAG_COLUMN_UNUSED_FIELDS, LIMIT_FIELDS);
    TRY(take_former_types(reader, &column));
    field_require(reader, column.type.kind != TYPE_UNKNOWN || table->kind == OBJECT_VIEW);
    field_require(reader, table->column_count < LIMIT_COLUMNS && table->field_count < LIMIT_FIELDS);
    TRY(field_end(reader));
    return definition_add_column(reader->arena, table, &column);
}

/* `parts` has room for LIMIT_KEY_PARTS. Returns how many there are. */
static int take_parts(struct field_reader *reader, int tag, const struct definition *table,
                      struct key_part *parts)
{
    int count = 0;
    struct field_reader part;
    for (; count < LIMIT_KEY_PARTS && field_take_nested(reader, tag, &part); count++) {
        parts[count].column = (int)field_take_number(&part, TAG_PART_COLUMN, LIMIT_COLUMNS);
        parts[count].descending = field_take_flag(&part, TAG_PART_DESCENDING);
        field_require(&part, parts[count].column < table->column_count);
        field_note(reader, field_end(&part));
    }
    return count;
}

/* Whether a key can be the table's next one. */
static bool key_fits(const struct definition *table, const struct key_definition *key)
{
    bool is_table_key = table->key_count == 0;
    if (key->tree <= CATALOG_TABLE || (key->tree == table->id) != is_table_key)
        return false;
    if (key->role == KEY_STORAGE)
        return is_table_key && key->name == NULL && key->part_count < LIMIT_KEY_PARTS;
    if (key->role < KEY_PRIMARY || key->name == NULL || key->part_count == 0)
        return false;
    return is_table_key ? key->role == KEY_PRIMARY : table->key_count <= LIMIT_INDEXES;
}

static int read_key(struct field_reader *reader, struct definition *table)
{
    struct key_part parts[LIMIT_KEY_PARTS];
    struct key_definition key = { 0 };
    key.role = (enum key_role)field_take_number(reader, TAG_KEY_ROLE, KEY_UNIQUE_INDEX);
    key.tree = field_take_number(reader, TAG_KEY_TREE, INT64_MAX);
    key.name = take_optional_name(reader, TAG_KEY_NAME);
    key.name_generated = field_take_flag(reader, TAG_KEY_NAME_GENERATED);
    key.droppable = field_take_flag(reader, TAG_KEY_DROPPABLE);
    key.part_count = take_parts(reader, TAG_KEY_PART, table, parts);
    field_require(reader, key_fits(table, &key));
    TRY(field_end(reader));
    key.parts = arena_copy(reader->arena, parts, (size_t)key.part_count * sizeof parts[0]);
    TRY_ALLOC(key.parts);
    return definition_add_key(reader->arena, table, &key);
}

static int read_check(struct field_reader *reader, struct definition *table)
{
    struct check_definition check = { .name = take_name(reader, TAG_CHECK_NAME) };
    check.name_generated = field_take_flag(reader, TAG_CHECK_NAME_GENERATED);
    check.sql = field_take_text(reader, TAG_CHECK_CONDITION);
    field_require(reader, check.sql != NULL);
    TRY(field_end(reader));
    return definition_add_check(reader->arena, table, &check);
}

static int read_foreign_key(struct field_reader *reader, struct definition *table)
{
    struct key_part parts[LIMIT_KEY_PARTS];
    struct foreign_key key = { .name = take_name(reader, TAG_FOREIGN_NAME) };
    key.name_generated = field_take_flag(reader, TAG_FOREIGN_NAME_GENERATED);
    key.parent = field_take_number(reader, TAG_FOREIGN_PARENT, INT64_MAX);
    key.parent_tree = field_take_number(reader, TAG_FOREIGN_PARENT_TREE, INT64_MAX);
    key.on_delete =
        (enum reference_action)field_take_number(reader, TAG_FOREIGN_ON_DELETE, ACTION_SET_DEFAULT);
    key.on_update =
        (enum reference_action)field_take_number(reader, TAG_FOREIGN_ON_UPDATE, ACTION_SET_DEFAULT);
    key.column_count = take_parts(reader, TAG_FOREIGN_PART, table, parts);
    field_require(reader, key.parent > CATALOG_TABLE && key.column_count > 0);
    int *columns = ARENA_ARRAY(reader->arena, int, key.column_count);
    TRY_ALLOC(key.columns = columns);
    for (int i = 0; i < key.column_count; i++) {
        columns[i] = parts[i].column;
        field_require(reader, !parts[i].descending);
    }
    TRY(field_end(reader));
    return definition_add_foreign_key(reader->arena, table, &key);
}

static void read_each(struct field_reader *reader, int tag, struct definition *definition,
                      int (*read)(struct field_reader *, struct definition *))
{
    for (struct field_reader nested; field_take_nested(reader, tag, &nested);)
        field_note(reader, read(&nested, definition));
}

static void read_table(struct field_reader *reader, struct definition *table)
{
    table->shape = field_take_number(reader, TAG_SHAPE, UINT64_MAX);
    read_each(reader, TAG_COLUMN, table, read_column);
    read_each(reader, TAG_KEY, table, read_key);
    read_each(reader, TAG_CHECK, table, read_check);
    read_each(reader, TAG_FOREIGN_KEY, table, read_foreign_key);
    field_require(reader, table->column_count > 0 && table->key_count > 0);
}

static void read_view(struct field_reader *reader, struct definition *view)
{
    read_each(reader, TAG_COLUMN, view, read_column);
    view->query_sql = field_take_text(reader, TAG_QUERY);
    view->check_option = (enum check_option)field_take_number(reader, TAG_CHECK_OPTION, CHECK_OPTION_LOCAL);
    for (uint64_t id; (id = field_take_number(reader, TAG_DEPENDENCY, INT64_MAX)) != 0;)
        field_note(reader, definition_add_dependency(reader->arena, view, id));
    view->updatable = field_take_flag(reader, TAG_UPDATABLE);
    field_require(reader, view->column_count > 0 && view->query_sql != NULL);
}

static void read_subscription(struct field_reader *reader, struct definition *subscription)
{
    subscription->subscribed_table = field_take_number(reader, TAG_SUBSCRIBED_TABLE, INT64_MAX);
    field_require(reader, subscription->subscribed_table > CATALOG_TABLE);
}

int definition_decode(struct arena *arena, struct diag *diag, uint64_t id, struct slice bytes,
                      struct definition *definition)
{
    struct field_reader reader = { .rest = bytes, .arena = arena };
    *definition = (struct definition){ .id = id };
    definition->kind = (enum object_kind)field_take_number(&reader, TAG_KIND, OBJECT_SUBSCRIPTION);
    field_require(&reader, definition->kind >= OBJECT_CATALOG && id > CATALOG_TABLE);
    definition->name.catalog = take_name(&reader, TAG_CATALOG);
    if (definition->kind != OBJECT_CATALOG)
        definition->name.schema = take_name(&reader, TAG_SCHEMA);
    if (definition->kind >= OBJECT_TABLE)
        definition->name.object = take_name(&reader, TAG_OBJECT);
    if (definition->kind == OBJECT_TABLE)
        read_table(&reader, definition);
    if (definition->kind == OBJECT_VIEW)
        read_view(&reader, definition);
    if (definition->kind == OBJECT_SUBSCRIPTION)
        read_subscription(&reader, definition);
    definition->is_format_1 = !field_take_flag(&reader, TAG_AFTER_FORMAT_1);
    definition->field_count += (int)field_take_number(&reader, TAG_UNUSED_FIELDS,
                                                      (uint64_t)(LIMIT_FIELDS - definition->field_count));
    if (definition->kind == OBJECT_SUBSCRIPTION) {
        definition->reads_changes = field_take_flag(&reader, TAG_READS_CHANGES);
        definition->retention = (int64_t)field_take_number(&reader, TAG_RETENTION, LONGEST_RETENTION);
    }
    int status = field_end(&reader);
    if (status == -ERR_DAMAGED)
        return diag_error(diag, ERR_DAMAGED,
                          "The catalog is damaged: the definition of object %" PRIu64 " is not valid.", id);
    return status == STATUS_OK && definition->is_format_1 ? definition_upgrade(arena, definition) : status;
}
