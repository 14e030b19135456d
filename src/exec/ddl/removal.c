/* DROP ... CASCADE and RESTRICT: finding what depends on a dropped object, and removing it all. */
#include "exec/ddl/removal.h"

#include "catalog/name.h"
#include "catalog/rows.h"
#include "txn/changelog/subscription.h"
#include "txn/lock/lock.h"
#include "txn/schema.h"
#include "txn/subscribe.h"
#include "txn/txn.h"

int removal_start(const struct ddl *ddl, bool cascade, struct removal *removal)
{
    size_t count = catalog_count(ddl->catalog);
    *removal = (struct removal){ .ddl = ddl, .cascade = cascade };
    TRY_ALLOC(removal->dropped = ARENA_ARRAY(ddl->arena, bool, count));
    TRY_ALLOC(removal->drafts = ARENA_ARRAY(ddl->arena, struct definition *, count));
    return STATUS_OK;
}

void removal_drop(struct removal *removal, const struct definition *object)
{
    removal->dropped[catalog_position(removal->ddl->catalog, object->id)] = true;
}

static bool is_dropped(const struct removal *removal, uint64_t id)
{
    return removal->dropped[catalog_position(removal->ddl->catalog, id)];
}

int removal_edit(struct removal *removal, const struct definition *table, struct definition **draft)
{
    struct definition **kept = &removal->drafts[catalog_position(removal->ddl->catalog, table->id)];
    if (*kept == NULL) {
        TRY_ALLOC(*kept = ARENA_NEW(removal->ddl->arena, struct definition));
        TRY(definition_copy(removal->ddl->arena, table, *kept));
    }
    *draft = *kept;
    return STATUS_OK;
}

int removal_permit(const struct removal *removal, enum error_number number, const char *dependent_noun,
                   const struct object_name *dependent, const char *object_noun, const char *object)
{
    if (removal->cascade)
        return STATUS_OK;
    return diag_error(removal->ddl->diag, number,
                      "The %s %s depends on %s %s. Add CASCADE to drop the %s too.", dependent_noun,
                      name_quote(dependent).text, object_noun, object, dependent_noun);
}

/* Drops a foreign key that has lost its parent, unless it is going anyway. */
static int drop_referrer(struct removal *removal, const struct referrer *referrer, const char *noun,
                         const char *parent)
{
    const struct definition *child = referrer->child->definition;
    if (is_dropped(removal, child->id))
        return STATUS_OK;
    struct definition *draft = NULL;
    TRY(removal_edit(removal, child, &draft));
    int key = definition_find_foreign_key(draft, referrer->key->name);
    if (key < 0)
        return STATUS_OK;
    struct object_name name = name_beside(&child->name, referrer->key->name);
    TRY(removal_permit(removal, ERR_DEPENDENT_CONSTRAINT, "foreign key", &name, noun, parent));
    definition_remove_foreign_key(draft, key);
    draft->shape = child->shape + 1;
    return STATUS_OK;
}

int removal_drop_key(struct removal *removal, struct definition *draft, int key)
{
    const struct key_definition *dropped = &draft->keys[key];
    const struct referrer *referrers = NULL;
    size_t count = catalog_referrers(removal->ddl->catalog, draft->id, &referrers);
    for (size_t i = 0; i < count; i++) {
        if (referrers[i].key->parent_tree == dropped->tree)
            TRY(drop_referrer(removal, &referrers[i], name_space_noun(key_name_space(dropped)),
                              name_quote_part(dropped->name).text));
    }
    definition_remove_key(draft, key);
    return STATUS_OK;
}

static int drop_subscriptions(struct removal *removal, const struct definition *table)
{
    const struct catalog *catalog = removal->ddl->catalog;
    for (size_t i = 0; i < catalog_count(catalog); i++) {
        const struct definition *object = catalog_at(catalog, i);
        if (object->kind != OBJECT_SUBSCRIPTION || object->table_id != table->id)
            continue;
        TRY(removal_permit(removal, ERR_DEPENDENT_OBJECT, "subscription", &object->name, "table",
                           name_quote(&table->name).text));
        removal->dropped[i] = true;
    }
    return STATUS_OK;
}

/* NULL if nothing that the view names is dropped. */
static const struct definition *lost_dependency(const struct removal *removal, const struct definition *view)
{
    for (int i = 0; i < view->dependency_count; i++) {
        if (is_dropped(removal, view->dependencies[i]))
            return catalog_by_id(removal->ddl->catalog, view->dependencies[i]);
    }
    return NULL;
}

/* A view that was replaced can depend on a younger one, so one pass is not always enough. A trigger goes with
 * its table. */
static int drop_dependent_views(struct removal *removal)
{
    const struct catalog *catalog = removal->ddl->catalog;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < catalog_count(catalog); i++) {
            const struct definition *view = catalog_at(catalog, i);
            const struct definition *lost = removal->dropped[i] ? NULL : lost_dependency(removal, view);
            if (lost == NULL)
                continue;
            if (view->table_id == 0 || !is_dropped(removal, view->table_id))
                TRY(removal_permit(removal, ERR_DEPENDENT_VIEW, definition_noun(view), &view->name,
                                   definition_noun(lost), name_quote(&lost->name).text));
            removal->dropped[i] = grew = true;
        }
    }
    return STATUS_OK;
}

static int drop_referrers(struct removal *removal, const struct definition *parent)
{
    const struct referrer *referrers = NULL;
    size_t count = catalog_referrers(removal->ddl->catalog, parent->id, &referrers);
    for (size_t i = 0; i < count; i++)
        TRY(drop_referrer(removal, &referrers[i], "table", name_quote(&parent->name).text));
    return STATUS_OK;
}

/* Drops the defaults that read a sequence which is going. */
static int drop_defaults(struct removal *removal, const struct definition *table)
{
    struct bind_context context = ddl_binding(removal->ddl, removal->ddl->catalog);
    for (int i = 0; i < table->column_count; i++) {
        struct bound_view bound = { 0 };
        if (table->columns[i].default_sql != NULL)
            TRY(bind_check_default(&context, &table->columns[i], &bound, &(bool){ false }));
        for (int n = 0; n < bound.dependency_count; n++) {
            const struct definition *sequence = bound.dependencies[n].object;
            struct definition *draft = NULL;
            if (!is_dropped(removal, sequence->id))
                continue;
            if (!removal->cascade)
                return diag_error(context.diag, ERR_DEPENDENT_OBJECT,
                                  "The default of column %s of %s depends on sequence %s. Add CASCADE to "
                                  "drop the default too.",
                                  name_quote_part(table->columns[i].name).text, name_quote(&table->name).text,
                                  name_quote(&sequence->name).text);
            TRY(removal_edit(removal, table, &draft));
            draft->columns[i].default_sql = NULL;
            draft->shape = table->shape + 1;
        }
    }
    return STATUS_OK;
}

/* Locks a table and drops the trees that it loses: all of them if `draft` is NULL. */
static int drop_lost_trees(const struct ddl *ddl, const struct definition *old,
                           const struct definition *draft)
{
    const struct layout *layout = &catalog_table_by_id(ddl->catalog, old->id)->layout;
    if (draft != NULL && draft->shape == old->shape)
        TRY(schema_share_table(ddl->txn, layout));
    else
        TRY(schema_lock_table(ddl->txn, layout));
    for (int i = 0; i < old->key_count; i++) {
        if (draft == NULL || definition_key_by_tree(draft, old->keys[i].tree) < 0)
            TRY(schema_drop_tree(ddl->txn, old->id, old->keys[i].tree));
    }
    if (draft == NULL || draft->foreign_key_count < old->foreign_key_count)
        TRY(ddl_lock_parents(ddl, old, 0));
    return STATUS_OK;
}

static int carry_out(const struct removal *removal, size_t position)
{
    const struct ddl *ddl = removal->ddl;
    const struct definition *old = catalog_at(ddl->catalog, position);
    struct definition *draft = removal->drafts[position];
    if (removal->dropped[position]) {
        if (old->kind == OBJECT_TABLE)
            TRY(drop_lost_trees(ddl, old, NULL));
        if (old->kind == OBJECT_SUBSCRIPTION) {
            struct subscription subscription = catalog_subscription(ddl->catalog, old);
            TRY(subscription_drop(ddl->txn, &subscription));
        }
        if (old->kind == OBJECT_SEQUENCE)
            TRY(schema_drop_tree(ddl->txn, old->id, old->sequence.counter));
        if (old->kind == OBJECT_TRIGGER)
            TRY(lock_table(txn_locker(ddl->txn), &catalog_table_by_id(ddl->catalog, old->table_id)->layout,
                           TABLE_SHARE));

        return catalog_delete(ddl->txn, ddl->diag, old->id);
    }
    if (draft == NULL)
        return STATUS_OK;
    TRY(drop_lost_trees(ddl, old, draft));
    return ddl_store(ddl, draft);
}

int removal_finish(struct removal *removal)
{
    const struct catalog *catalog = removal->ddl->catalog;
    TRY(drop_dependent_views(removal));
    bool drops_sequence = false;
    for (size_t i = 0; i < catalog_count(catalog); i++)
        drops_sequence |= removal->dropped[i] && catalog_at(catalog, i)->kind == OBJECT_SEQUENCE;
    for (size_t i = 0; i < catalog_count(catalog); i++) {
        const struct definition *table = catalog_at(catalog, i);
        if (drops_sequence && !removal->dropped[i])
            TRY(drop_defaults(removal, table));
        if (!removal->dropped[i] || table->kind != OBJECT_TABLE)
            continue;
        TRY(drop_referrers(removal, table));
        TRY(drop_subscriptions(removal, table));
    }
    for (size_t i = catalog_count(catalog); i-- > 0;)
        TRY(carry_out(removal, i));
    return STATUS_OK;
}
