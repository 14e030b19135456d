/* Definitions to bytes. */
#include "catalog/stored.h"

#include <sys/param.h>

#include "catalog/fields.h"
#include "catalog/tags.h"
#include "txn/table/layout.h"

static void put_identity(struct field_writer *column, int tag, const struct identity *identity)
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
    field_put_nested(column, tag, &writer);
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
        put_identity(&writer, TAG_COLUMN_IDENTITY, column->identity);
    field_put_number(&writer, TAG_COLUMN_UNUSED_FIELDS, unused_before);
    for (int i = 0; i < column->former_count; i++)
        put_former_type(&writer, &column->former[i]);
    field_put_text(&writer, TAG_COLUMN_COMMENT, column->comment);
    field_put_nested(object, TAG_COLUMN, &writer);
}

static void put_part(struct field_writer *key, int tag, struct key_part part,
                     const struct key_expression *expression)
{
    struct field_writer writer = { 0 };
    field_put_number(&writer, TAG_PART_COLUMN, (uint64_t)MAX(part.column, 0));
    field_put_number(&writer, TAG_PART_DESCENDING, part.descending);
    if (part.column < 0) {
        field_put_text(&writer, TAG_PART_EXPRESSION, expression->sql);
        put_type(&writer, TAG_PART_TYPE, &expression->type);
    }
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
        put_part(&writer, TAG_KEY_PART, key->parts[i],
                 key->expressions == NULL ? &(struct key_expression){ 0 } : &key->expressions[i]);
    field_put_text(&writer, TAG_KEY_CONDITION, key->condition);
    for (int i = 0; i < key->read_count; i++)
        field_put_number(&writer, TAG_KEY_READ, (uint64_t)key->reads[i] + 1);
    field_put_text(&writer, TAG_KEY_COMMENT, key->comment);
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
        put_part(&writer, TAG_FOREIGN_PART, (struct key_part){ .column = key->columns[i] },
                 &(struct key_expression){ 0 });
    field_put_nested(object, TAG_FOREIGN_KEY, &writer);
}

static void put_sequence(struct field_writer *object, const struct sequence_definition *sequence)
{
    struct field_writer writer = { 0 };
    put_type(&writer, TAG_SEQUENCE_TYPE, &sequence->type);
    put_identity(&writer, TAG_SEQUENCE_VALUES, &sequence->values);
    field_put_number(&writer, TAG_SEQUENCE_CYCLES, sequence->cycles);
    field_put_number(&writer, TAG_SEQUENCE_COUNTER, sequence->counter);
    field_put_nested(object, TAG_SEQUENCE, &writer);
}

static void put_trigger(struct field_writer *object, const struct trigger_definition *trigger)
{
    struct field_writer writer = { 0 };
    field_put_number(&writer, TAG_TRIGGER_BEFORE, trigger->is_before);
    field_put_number(&writer, TAG_TRIGGER_PER_ROW, trigger->is_per_row);
    field_put_number(&writer, TAG_TRIGGER_EVENTS, trigger->events);
    for (int i = 0; i < trigger->field_count; i++)
        field_put_number(&writer, TAG_TRIGGER_FIELD, (uint64_t)trigger->fields[i] + 1);
    field_put_text(&writer, TAG_TRIGGER_OLD_NAME, trigger->old_name);
    field_put_text(&writer, TAG_TRIGGER_NEW_NAME, trigger->new_name);
    field_put_nested(object, TAG_TRIGGER, &writer);
}

static void put_user(struct field_writer *object, const struct user_definition *user)
{
    field_put_text(object, TAG_VERIFIER, user->verifier);
    field_put_number(object, TAG_SUPERUSER, user->is_superuser);
    for (int i = 0; i < user->grant_count; i++) {
        struct field_writer writer = { 0 };
        field_put_number(&writer, TAG_GRANT_OBJECT, user->grants[i].object);
        field_put_number(&writer, TAG_GRANT_PRIVILEGES, user->grants[i].privileges);
        field_put_nested(object, TAG_GRANT, &writer);
    }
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
    field_put_number(&writer, TAG_TABLE, definition->table_id);
    field_put_number(&writer, TAG_AFTER_FORMAT_1, !definition->is_format_1);
    field_put_number(&writer, TAG_UNUSED_FIELDS, unused_fields(definition, definition->column_count));
    field_put_number(&writer, TAG_READS_CHANGES, definition->reads_changes);
    field_put_number(&writer, TAG_RETENTION, (uint64_t)definition->retention);

    if (definition->kind == OBJECT_SEQUENCE)
        put_sequence(&writer, &definition->sequence);
    if (definition->kind == OBJECT_TRIGGER)
        put_trigger(&writer, &definition->trigger);
    field_put_text(&writer, TAG_COMMENT, definition->comment);
    put_user(&writer, &definition->user);
    bytes->length = writer.bytes.length;
    return buffer_move_to_arena(&writer.bytes, writer.status, arena, &bytes->data);
}
