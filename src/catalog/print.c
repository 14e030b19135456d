/* Definitions as SQL text. */
#include "catalog/print.h"

#include <inttypes.h>
#include <stdarg.h>

#include "ast/privilege.h"
#include "base/clock.h"
#include "catalog/name.h"
#include "grammar/identifier.h"
#include "value/interval.h"

void print_format(struct printer *out, const char *format, ...)
{
    if (out->status != STATUS_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    out->status = buffer_vprintf(&out->text, format, arguments);
    va_end(arguments);
}

void print_identifier(struct printer *out, const char *name)
{
    if (out->status == STATUS_OK)
        out->status = identifier_append(&out->text, name);
}

void print_name(struct printer *out, const struct object_name *name)
{
    if (out->status == STATUS_OK)
        out->status = name_append(&out->text, name);
}

void print_columns(struct printer *out, const struct definition *table, int count, const int *columns)
{
    for (int i = 0; i < count; i++) {
        print_format(out, "%s", i == 0 ? "" : ", ");
        print_identifier(out, table->columns[columns[i]].name);
    }
}

static void print_parts(struct printer *out, const struct definition *table, const struct key_definition *key,
                        bool with_directions)
{
    for (int i = 0; i < key->part_count; i++) {
        print_format(out, i == 0 ? " (" : ", ");
        if (key->parts[i].column < 0)
            print_format(out, "%s", key->expressions[i].sql);
        else
            print_identifier(out, table->columns[key->parts[i].column].name);
        if (with_directions && key->parts[i].descending)
            print_format(out, " DESC");
    }
    print_format(out, ")");
}

static void print_constraint_name(struct printer *out, const char *before, const char *name)
{
    print_format(out, "%sCONSTRAINT ", before);
    print_identifier(out, name);
}

static void print_string(struct printer *out, const char *before, const char *text)
{
    print_format(out, " %s '", before);
    for (const char *at = text; *at != '\0'; at++)
        print_format(out, *at == '\'' ? "'%c" : "%c", *at);
    print_format(out, "'");
}

static void print_values(struct printer *out, const struct identity *values)
{
    print_format(out,
                 "START WITH %" PRId64 " INCREMENT BY %" PRId64 " MINVALUE %" PRId64 " MAXVALUE %" PRId64,
                 values->start, values->increment, values->minimum, values->maximum);
}

static void print_column(struct printer *out, const struct column *column)
{
    const struct identity *identity = column->identity;
    print_identifier(out, column->name);
    print_format(out, " %s", type_name(&column->type).text);
    if (identity != NULL) {
        print_format(out, " GENERATED %s AS IDENTITY (", identity->always ? "ALWAYS" : "BY DEFAULT");
        print_values(out, identity);
        print_format(out, ")");
    }
    if (column->default_sql != NULL)
        print_format(out, " DEFAULT %s", column->default_sql);
    if (column->no_default)
        print_format(out, " NO DEFAULT");
    if (column->heading != NULL && column->heading[0] == '\0')
        print_format(out, " NO HEADING");
    else if (column->heading != NULL)
        print_string(out, "HEADING", column->heading);
    if (column->not_null_name != NULL)
        print_constraint_name(out, " ", column->not_null_name);
    if (column->not_null)
        print_format(out, " NOT NULL%s", column->not_null_droppable ? " DROPPABLE" : "");
}

static void print_table(struct printer *out, const struct definition *table)
{
    for (int i = 0; i < table->column_count; i++) {
        print_format(out, i == 0 ? " (\n  " : ",\n  ");
        print_column(out, &table->columns[i]);
    }
    for (int i = 0; i < table->key_count; i++) {
        const struct key_definition *key = &table->keys[i];
        if (key->role != KEY_PRIMARY && key->role != KEY_UNIQUE)
            continue;
        print_constraint_name(out, ",\n  ", key->name);
        print_format(out, key->role == KEY_PRIMARY ? " PRIMARY KEY" : " UNIQUE");
        print_parts(out, table, key, true);
        if (key->droppable)
            print_format(out, " DROPPABLE");
    }
    for (int i = 0; i < table->check_count; i++) {
        print_constraint_name(out, ",\n  ", table->checks[i].name);
        print_format(out, " CHECK (%s)", table->checks[i].sql);
    }
    print_format(out, "\n)");
    if (table->keys[0].role == KEY_STORAGE && table->keys[0].part_count > 0) {
        print_format(out, " STORE BY");
        print_parts(out, table, &table->keys[0], true);
    }
}

static void print_view(struct printer *out, const struct definition *view)
{
    for (int i = 0; i < view->column_count; i++) {
        print_format(out, i == 0 ? " (" : ", ");
        print_identifier(out, view->columns[i].name);
    }
    print_format(out, ") AS\n  %s", view->query_sql);
    if (view->check_option != CHECK_OPTION_NONE)
        print_format(out, "\n  WITH %s CHECK OPTION", check_option_name(view->check_option));
}

void print_definition(struct printer *out, const struct definition *definition)
{
    print_format(out, "CREATE %s ", object_kind_keyword(definition->kind));
    print_name(out, &definition->name);
    if (definition->kind == OBJECT_TABLE)
        print_table(out, definition);
    if (definition->kind == OBJECT_VIEW)
        print_view(out, definition);

    if (definition->kind != OBJECT_SEQUENCE)
        return;
    print_format(out, " AS %s ", type_name(&definition->sequence.type).text);
    print_values(out, &definition->sequence.values);
    print_format(out, "%s", definition->sequence.cycles ? " CYCLE" : "");
}

void print_index(struct printer *out, const struct definition *table, const struct key_definition *index)
{
    print_format(out, "CREATE %sINDEX ", index->role == KEY_UNIQUE_INDEX ? "UNIQUE " : "");
    print_identifier(out, index->name);
    print_format(out, " ON ");
    print_name(out, &table->name);
    print_parts(out, table, index, true);

    if (index->condition != NULL)
        print_format(out, " WHERE %s", index->condition);
}

/* In the largest unit that it is a whole number of. */
static void print_retention(struct printer *out, int64_t retention)
{
    enum datetime_field field = FIELD_DAY;
    while (field < FIELD_SECOND && retention % interval_unit(field) != 0)
        field++;
    print_format(out, " RETAIN INTERVAL '%" PRId64, retention / interval_unit(field));
    if (retention % SECOND != 0)
        print_format(out, ".%06" PRId64, retention % SECOND);
    print_format(out, "' %s%s", type_field_name(field), retention / interval_unit(field) > 99 ? "(10)" : "");
}

void print_subscription(struct printer *out, const struct definition *table,
                        const struct definition *subscription)
{
    print_format(out, "CREATE SUBSCRIPTION ");
    print_identifier(out, subscription->name.object);
    print_format(out, subscription->reads_changes ? " ON CHANGES OF " : " ON ");
    print_name(out, &table->name);
    if (subscription->retention != 0)
        print_retention(out, subscription->retention);
}

void print_foreign_key(struct printer *out, const struct catalog *catalog, const struct definition *table,
                       const struct foreign_key *key)
{
    const struct definition *parent = catalog_by_id(catalog, key->parent);
    print_format(out, "ALTER TABLE ");
    print_name(out, &table->name);
    print_constraint_name(out, " ADD ", key->name);
    print_format(out, "\n  FOREIGN KEY (");
    print_columns(out, table, key->column_count, key->columns);
    print_format(out, ") REFERENCES ");
    print_name(out, &parent->name);
    print_parts(out, parent, &parent->keys[definition_key_by_tree(parent, key->parent_tree)], false);
    if (key->on_delete != ACTION_NO_ACTION)
        print_format(out, " ON DELETE %s", reference_action_name(key->on_delete));
    if (key->on_update != ACTION_NO_ACTION)
        print_format(out, " ON UPDATE %s", reference_action_name(key->on_update));
}

const char *trigger_event_name(enum trigger_event event)
{
    return event == ON_INSERT ? "INSERT" : event == ON_UPDATE ? "UPDATE" : "DELETE";
}

static void print_events(struct printer *out, const struct definition *table,
                         const struct trigger_definition *trigger)
{
    const char *before = trigger->is_before ? "BEFORE" : "AFTER";
    for (unsigned event = ON_INSERT; event <= ON_DELETE; event <<= 1) {
        if ((trigger->events & event) == 0)
            continue;
        print_format(out, " %s %s", before, trigger_event_name(event));
        for (int i = 0; event == ON_UPDATE && i < trigger->field_count; i++) {
            print_format(out, i == 0 ? " OF " : ", ");
            print_identifier(out, table->columns[definition_find_field(table, trigger->fields[i])].name);
        }
        before = "OR";
    }
}

void print_trigger(struct printer *out, const struct definition *table, const struct definition *definition)
{
    const struct trigger_definition *trigger = &definition->trigger;
    print_format(out, "CREATE TRIGGER ");
    print_identifier(out, definition->name.object);
    print_events(out, table, trigger);
    print_format(out, " ON ");
    print_name(out, &table->name);
    if (strcmp(trigger->old_name, "OLD") != 0 || strcmp(trigger->new_name, "NEW") != 0) {
        print_format(out, "\n  REFERENCING OLD AS ");
        print_identifier(out, trigger->old_name);
        print_format(out, ", NEW AS ");
        print_identifier(out, trigger->new_name);
    }
    print_format(out, " FOR EACH %s\n  %s", trigger->is_per_row ? "ROW" : "STATEMENT", definition->query_sql);
}

void print_comment(struct printer *out, const struct comment *comment)
{
    print_format(out, "COMMENT ON %s ", comment->column != NULL ? "COLUMN" : comment->kind);
    print_name(out, &comment->name);
    if (comment->column != NULL) {
        print_format(out, ".");
        print_identifier(out, comment->column);
    }
    print_string(out, "IS", comment->text);
}

void print_user(struct printer *out, const struct definition *user)
{
    print_format(out, "CREATE USER ");
    print_name(out, &user->name);
    if (user->user.verifier != NULL)
        print_string(out, "PASSWORD", user->user.verifier);
    print_format(out, "%s", user->user.is_superuser ? " SUPERUSER" : "");
}

void print_grant(struct printer *out, const struct definition *user, const struct definition *object,
                 unsigned privileges)
{
    for (unsigned rest = privileges; rest != 0; rest &= rest - 1)
        print_format(out, "%s%s", rest == privileges ? "GRANT " : ", ", privilege_name(rest));
    print_format(out, " ON %s ",
                 object_kind_keyword(object->kind == OBJECT_VIEW ? OBJECT_TABLE : object->kind));
    print_name(out, &object->name);
    print_format(out, " TO ");
    print_name(out, &user->name);
}
