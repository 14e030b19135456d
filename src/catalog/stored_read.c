/* Definitions from bytes, which may be damaged. */
#include <inttypes.h>
#include <string.h>

#include "ast/privilege.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/status.h"
#include "base/utf8.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/fields.h"
#include "catalog/stored.h"
#include "catalog/tags.h"
#include "catalog/upgrade.h"
#include "txn/changelog/subscription.h"
#include "txn/table/layout.h"
#include "value/row.h"
#include "value/type.h"
#include "value/value.h"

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

static const struct identity *take_identity(struct field_reader *column, int tag, const struct type *type)
{
    struct field_reader reader;
    if (!field_take_nested(column, tag, &reader))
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
    column.identity = take_identity(reader, TAG_COLUMN_IDENTITY, &column.type);
    table->field_count += (int)field_take_number(reader, TAG_COLUMN_UNUSED_FIELDS, LIMIT_FIELDS);
    TRY(take_former_types(reader, &column));

    column.comment = field_take_text(reader, TAG_COLUMN_COMMENT);
    field_require(reader, column.type.kind != TYPE_UNKNOWN || table->kind == OBJECT_VIEW);
    field_require(reader, table->column_count < LIMIT_COLUMNS && table->field_count < LIMIT_FIELDS);
    TRY(field_end(reader));
    return definition_add_column(reader->arena, table, &column);
}

/* `parts` has room for LIMIT_KEY_PARTS, as has `expressions` unless it is NULL. Returns how many there are.
 */
static int take_parts(struct field_reader *reader, int tag, const struct definition *table,
                      struct key_part *parts, struct key_expression *expressions)
{
    int count = 0;
    struct field_reader part;
    for (; count < LIMIT_KEY_PARTS && field_take_nested(reader, tag, &part); count++) {
        parts[count].column = (int)field_take_number(&part, TAG_PART_COLUMN, LIMIT_COLUMNS);
        parts[count].descending = field_take_flag(&part, TAG_PART_DESCENDING);
        field_require(&part, parts[count].column < table->column_count);

        if (expressions != NULL &&
            (expressions[count].sql = field_take_text(&part, TAG_PART_EXPRESSION)) != NULL) {
            expressions[count].type = take_type(&part, TAG_PART_TYPE);
            parts[count].column = -1;
        }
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

/* A repeated number, each stored as one more than it is. */
static int *take_numbers(struct field_reader *reader, int tag, int bound, int *count)
{
    int *numbers = NULL;
    for (uint64_t number; (number = field_take_number(reader, tag, (uint64_t)bound)) != 0;) {
        numbers = arena_grow(reader->arena, numbers, (size_t)*count, sizeof *numbers);
        if (numbers == NULL)
            field_note(reader, STATUS_NO_MEMORY);
        else
            numbers[(*count)++] = (int)number - 1;
    }
    return numbers;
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
    struct key_expression expressions[LIMIT_KEY_PARTS] = { { 0 } };
    key.part_count = take_parts(reader, TAG_KEY_PART, table, parts, expressions);
    key.condition = field_take_text(reader, TAG_KEY_CONDITION);
    key.reads = take_numbers(reader, TAG_KEY_READ, table->column_count, &key.read_count);
    key.comment = field_take_text(reader, TAG_KEY_COMMENT);
    key.parts = parts;
    if (key.condition != NULL || key_find_part(&key, -1) >= 0)
        TRY_ALLOC(key.expressions =
                      arena_copy(reader->arena, expressions, (size_t)key.part_count * sizeof expressions[0]));
    field_require(reader,
                  key.expressions == NULL ? key.read_count == 0 : key_name_space(&key) == SPACE_INDEX);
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
    key.column_count = take_parts(reader, TAG_FOREIGN_PART, table, parts, NULL);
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

/* Of a view or a trigger. */
static void read_query(struct field_reader *reader, struct definition *definition)
{
    definition->query_sql = field_take_text(reader, TAG_QUERY);
    definition->check_option =
        (enum check_option)field_take_number(reader, TAG_CHECK_OPTION, CHECK_OPTION_LOCAL);
    for (uint64_t id; (id = field_take_number(reader, TAG_DEPENDENCY, INT64_MAX)) != 0;)
        field_note(reader, definition_add_dependency(reader->arena, definition, id));
    field_require(reader, definition->query_sql != NULL);
}

static void read_view(struct field_reader *reader, struct definition *view)
{
    read_each(reader, TAG_COLUMN, view, read_column);
    read_query(reader, view);
    view->updatable = field_take_flag(reader, TAG_UPDATABLE);
    field_require(reader, view->column_count > 0);
}

static int read_sequence(struct field_reader *reader, struct definition *definition)
{
    struct sequence_definition *sequence = &definition->sequence;
    sequence->type = take_type(reader, TAG_SEQUENCE_TYPE);
    const struct identity *values = take_identity(reader, TAG_SEQUENCE_VALUES, &sequence->type);
    if (values != NULL)
        sequence->values = *values;
    sequence->cycles = field_take_flag(reader, TAG_SEQUENCE_CYCLES);
    sequence->counter = field_take_number(reader, TAG_SEQUENCE_COUNTER, INT64_MAX);
    field_require(reader, values != NULL && definition->kind == OBJECT_SEQUENCE);
    return field_end(reader);
}

static int read_trigger(struct field_reader *reader, struct definition *definition)
{
    struct trigger_definition *trigger = &definition->trigger;
    trigger->is_before = field_take_flag(reader, TAG_TRIGGER_BEFORE);
    trigger->is_per_row = field_take_flag(reader, TAG_TRIGGER_PER_ROW);
    trigger->events =
        (unsigned)field_take_number(reader, TAG_TRIGGER_EVENTS, ON_INSERT | ON_UPDATE | ON_DELETE);
    trigger->field_count = 0;
    trigger->fields = take_numbers(reader, TAG_TRIGGER_FIELD, LIMIT_FIELDS, &trigger->field_count);
    trigger->old_name = take_name(reader, TAG_TRIGGER_OLD_NAME);
    trigger->new_name = take_name(reader, TAG_TRIGGER_NEW_NAME);
    field_require(reader, definition->kind == OBJECT_TRIGGER);
    return field_end(reader);
}

static int read_grant(struct field_reader *reader, struct definition *definition)
{
    struct user_definition *user = &definition->user;
    TRY_ALLOC(user->grants =
                  arena_grow(reader->arena, user->grants, (size_t)user->grant_count, sizeof *user->grants));
    struct grant *grant = &user->grants[user->grant_count++];
    grant->object = field_take_number(reader, TAG_GRANT_OBJECT, INT64_MAX);
    grant->privileges = (unsigned)field_take_number(reader, TAG_GRANT_PRIVILEGES, ALL_PRIVILEGES);
    return field_end(reader);
}

int definition_decode(struct arena *arena, struct diag *diag, uint64_t id, struct slice bytes,
                      struct definition *definition)
{
    struct field_reader reader = { .rest = bytes, .arena = arena };
    *definition = (struct definition){ .id = id };
    definition->kind = (enum object_kind)field_take_number(&reader, TAG_KIND, OBJECT_USER);
    field_require(&reader, definition->kind >= OBJECT_CATALOG && id > CATALOG_TABLE);
    definition->name.catalog = take_name(&reader, TAG_CATALOG);
    if (definition->kind != OBJECT_CATALOG && definition->kind != OBJECT_USER)
        definition->name.schema = take_name(&reader, TAG_SCHEMA);
    if (definition->kind >= OBJECT_TABLE && definition->kind != OBJECT_USER)
        definition->name.object = take_name(&reader, TAG_OBJECT);
    if (definition->kind == OBJECT_TABLE)
        read_table(&reader, definition);
    if (definition->kind == OBJECT_VIEW)
        read_view(&reader, definition);
    if (definition->kind == OBJECT_TRIGGER)
        read_query(&reader, definition);
    if (definition->kind == OBJECT_SUBSCRIPTION || definition->kind == OBJECT_TRIGGER) {
        definition->table_id = field_take_number(&reader, TAG_TABLE, INT64_MAX);
        field_require(&reader, definition->table_id > CATALOG_TABLE);
    }
    definition->is_format_1 = !field_take_flag(&reader, TAG_AFTER_FORMAT_1);
    definition->field_count += (int)field_take_number(&reader, TAG_UNUSED_FIELDS,
                                                      (uint64_t)(LIMIT_FIELDS - definition->field_count));
    if (definition->kind == OBJECT_SUBSCRIPTION) {
        definition->reads_changes = field_take_flag(&reader, TAG_READS_CHANGES);
        definition->retention = (int64_t)field_take_number(&reader, TAG_RETENTION, LONGEST_RETENTION);
    }
    read_each(&reader, TAG_SEQUENCE, definition, read_sequence);
    read_each(&reader, TAG_TRIGGER, definition, read_trigger);
    definition->comment = field_take_text(&reader, TAG_COMMENT);
    if (definition->kind == OBJECT_USER) {
        definition->user.verifier = field_take_text(&reader, TAG_VERIFIER);
        definition->user.is_superuser = field_take_flag(&reader, TAG_SUPERUSER);
        read_each(&reader, TAG_GRANT, definition, read_grant);
    }
    field_require(&reader,
                  (definition->kind == OBJECT_SEQUENCE) == (definition->sequence.counter > CATALOG_TABLE) &&
                      (definition->kind == OBJECT_TRIGGER) == (definition->trigger.events != 0) &&
                      (definition->kind <= OBJECT_SUBSCRIPTION || !definition->is_format_1));
    int status = field_end(&reader);
    if (status == -ERR_DAMAGED)
        return diag_error(diag, ERR_DAMAGED,
                          "The catalog is damaged: the definition of object %" PRIu64 " is not valid.", id);
    return status == STATUS_OK && definition->is_format_1 ? definition_upgrade(arena, definition) : status;
}
