/* The system view TRIGGERS. As in the standard, a trigger has a row for each of its events. */
#include "base/object_name.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/print.h"
#include "catalog/system/row.h"
#include "catalog/system/view.h"

static const struct system_column columns[] = {
    NAME_COLUMNS("TRIGGER"),
    TEXT_COLUMN("EVENT_MANIPULATION"),
    TEXT_COLUMN("EVENT_OBJECT_CATALOG"),
    TEXT_COLUMN("EVENT_OBJECT_SCHEMA"),
    TEXT_COLUMN("EVENT_OBJECT_TABLE"),
    TEXT_COLUMN("ACTION_STATEMENT"),
    TEXT_COLUMN("ACTION_ORIENTATION"),
    TEXT_COLUMN("ACTION_TIMING"),
    TEXT_COLUMN("ACTION_REFERENCE_OLD_ROW"),
    TEXT_COLUMN("ACTION_REFERENCE_NEW_ROW"),
};

static int describe(const struct system_rows *rows, const struct definition *object)
{
    const struct trigger_definition *trigger = &object->trigger;
    for (unsigned event = ON_INSERT; event <= ON_DELETE; event <<= 1) {
        if ((trigger->events & event) == 0)
            continue;
        const struct object_name *table = &catalog_by_id(rows->catalog, object->table_id)->name;
        struct system_row row = { 0 };
        system_put_name(&row, &object->name, object->name.object);
        system_put_text(&row, trigger_event_name(event));
        system_put_name(&row, table, table->object);
        system_put_text(&row, object->query_sql);
        system_put_text(&row, trigger->is_per_row ? "ROW" : "STATEMENT");
        system_put_text(&row, trigger->is_before ? "BEFORE" : "AFTER");
        system_put_text(&row, trigger->is_per_row ? trigger->old_name : NULL);
        system_put_text(&row, trigger->is_per_row ? trigger->new_name : NULL);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

const struct system_view system_triggers = SYSTEM_VIEW("TRIGGERS", columns, .describe = describe);
