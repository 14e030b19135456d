/* Naming each operator, with the table, key or method that it uses. */
#include "plan/explain/operator.h"

#include <string.h>

#include "catalog/system/view.h"
#include "grammar/identifier.h"
#include "plan/explain/describe.h"
#include "plan/plan.h"

static int describe_source(struct description *out, const char *verb, const struct source *source)
{
    TRY(buffer_printf(&out->text, "%s %s%s", verb, source->is_stream ? "stream " : "",
                      source->is_feed ? "CHANGES OF " : ""));
    TRY(identifier_append(&out->text, source->table->name.object));
    if (source->alias != NULL && strcmp(source->alias, source->table->name.object) != 0) {
        TRY(describe_text(out, " AS "));
        TRY(identifier_append(&out->text, source->alias));
    }
    if (source->subscription != NULL)
        return buffer_printf(&out->text, " SUBSCRIPTION %s", source->subscription->name);
    return describe_text(out, source->after_last_row ? " AFTER LAST ROW" : "");
}

static int describe_path(struct description *out, const char *verb, const struct access_path *path)
{
    TRY(describe_source(out, verb, path->source));
    if (path->key != 0)
        TRY(buffer_printf(&out->text, " by index %s", path->source->table->layout.keys[path->key].name));
    if (path->ordered_parts > 0)
        TRY(describe_text(out, path->backward ? ", in reverse key order" : ", in key order"));
    return STATUS_OK;
}

static const char *conflict_mode(const struct source *source)
{
    return source->access == ACCESS_SKIP_CONFLICT ? ", SKIP CONFLICT" : ", waiting for held rows";
}

static int describe_lock(struct description *out, const struct plan *plan)
{
    const struct source *source = plan->path.source;
    const char *action = "Lock rows exclusively";
    if (plan->change == NULL && source->locking != LOCKING_EXCLUSIVE)
        action = source->locking == LOCKING_SHARE ? "Lock rows in share mode" : "Leave out held rows";
    return buffer_printf(&out->text, "%s%s%s", action, plan->lock.count > 0 ? ", after sorting them" : "",
                         conflict_mode(source));
}

/* Whether the inner side of a loop join is read through ranges. */
static bool is_lookup(const struct plan *inner)
{
    while (inner->kind == PLAN_LOCK || inner->kind == PLAN_FILTER || inner->kind == PLAN_COMPUTE)
        inner = inner->input;
    return inner->kind == PLAN_ANY_OF || (inner->kind == PLAN_SCAN && inner->path.condition_count > 0);
}

static int describe_join(struct description *out, const struct plan *plan)
{
    static const char *const kinds[] = { [JOIN_INNER] = "", [JOIN_LEFT] = " left", [JOIN_FULL] = " full" };
    if (plan->join.is_probe)
        return describe_text(out, "Probe rows that are hashed once");
    const char *method = plan->join.key_count > 0 ? "Hash" : "Buffered";
    if (plan->kind == PLAN_LOOP_JOIN)
        method = is_lookup(plan->join.inner) ? "Lookup" : "Nested-loop";
    TRY(buffer_printf(&out->text, "%s%s join", method, kinds[plan->join.kind]));
    if (!plan->is_driven)
        return STATUS_OK;
    return buffer_printf(&out->text, ", the %s on the outer side",
                         out->bound->has_stream ? "stream" : "embedded statement");
}

static int describe_group(struct description *out, const struct plan *plan)
{
    if (plan->group.keys.count == 0)
        return describe_text(out, "Aggregate");
    TRY(describe_text(out, plan->group.is_sorted ? "Ordered " : "Hash "));
    TRY(describe_text(out, plan->group.aggregate_count == 0 ? "distinct on " : "group by "));
    for (int i = 0; i < plan->group.keys.count; i++) {
        TRY(describe_text(out, i == 0 ? "" : ", "));
        TRY(describe_slot(out, plan->group.keys.items[i]));
    }
    return STATUS_OK;
}

static int describe_order(struct description *out, const char *before, const struct sort_key *keys, int count)
{
    for (int i = 0; i < count; i++) {
        TRY(describe_text(out, i == 0 ? before : ", "));
        TRY(describe_slot(out, keys[i].slot));
        TRY(describe_text(out, keys[i].descending ? " DESC" : ""));
    }
    return STATUS_OK;
}

static int describe_window(struct description *out, const struct window *window)
{
    TRY(describe_text(out, "Window"));
    for (int i = 0; i < window->partition_count; i++) {
        TRY(describe_text(out, i == 0 ? " for each " : ", "));
        TRY(describe_slot(out, window->partition[i]));
    }
    TRY(describe_order(out, " by ", window->order, window->order_count));
    for (int i = 0; i < window->function_count; i++)
        TRY(buffer_printf(&out->text, "%s %s", i == 0 ? ":" : ",", window->functions[i].name));
    return STATUS_OK;
}

static int describe_limit(struct description *out, const struct row_limit *limit)
{
    TRY(describe_text(out, "Limit "));
    TRY(limit->count == NULL ? describe_text(out, "ALL") : describe_expr(out, limit->count));
    return describe_after(out, " offset ", limit->offset);
}

int describe_operator(struct description *out, const struct plan *plan)
{
    static const char *const changes[] = {
        [CHANGE_INSERT] = "Insert into", [CHANGE_UPDATE] = "Update", [CHANGE_DELETE] = "Delete from"
    };
    switch (plan->kind) {
    case PLAN_SCAN:
        if (plan->path.is_row_lookup)
            return describe_path(out, "Look up", &plan->path);
        return describe_path(out, plan->path.condition_count > 0 ? "Search" : "Scan", &plan->path);
    case PLAN_ANY_OF:
        return describe_text(out, "Rows that any of these finds, each once");
    case PLAN_CHANNEL:
        return describe_path(out, "Subscribe to", &plan->path);
    case PLAN_DEQUEUE:
        TRY(describe_path(
            out, plan->change->kind == CHANGE_DELETE ? "Dequeue by DELETE from" : "Dequeue by UPDATE of",
            &plan->path));
        return describe_text(out, conflict_mode(plan->path.source));
    case PLAN_LOCK:
        return describe_lock(out, plan);
    case PLAN_LOCK_FIRST:
        return describe_text(out, "Lock all the matches of each row first");
    case PLAN_CHANGE:
        return describe_source(out, changes[plan->change->kind], plan->change->source);
    case PLAN_MERGE:
        return describe_source(out, "Lock the matched rows of", plan->change->source);
    case PLAN_BACKLOG:
        return describe_source(
            out, plan->path.source->with_retained ? "Read the history of" : "Read the backlog of",
            plan->path.source);
    case PLAN_SYSTEM:
        return buffer_printf(&out->text, "Read INFORMATION_SCHEMA.%s", plan->system.view->name);
    case PLAN_VALUES:
        return describe_text(out, "Values");
    case PLAN_FILTER:
        return describe_text(out, "Filter");
    case PLAN_COMPUTE:
        return describe_text(out, "Compute");
    case PLAN_LOOP_JOIN:
    case PLAN_HASH_JOIN:
        return describe_join(out, plan);
    case PLAN_GROUP:
        return describe_group(out, plan);
    case PLAN_SORT:
        return describe_order(out, plan->sort.limit.count != NULL ? "Top-n sort by " : "Sort by ",
                              plan->sort.keys, plan->sort.count);
    case PLAN_LIMIT:
        return describe_limit(out, &plan->limit);
    case PLAN_UNION_ALL:
        return describe_text(out, plan->is_driven ? "Union all, each stream in turn" : "Union all");
    case PLAN_RANK:
    case PLAN_WINDOW:
        return describe_window(out, plan->window.definition);
    case PLAN_FUNCTION:
        return describe_after(out, "Rows of ", plan->function->function.call);
    case PLAN_RECURSION:
        return buffer_printf(&out->text, "Recursive union%s %s",
                             plan->recursion.definition->all ? " all" : "", plan->recursion.definition->name);
    case PLAN_WORK_TABLE:
        return buffer_printf(&out->text, "Read the last round of %s", plan->recursion.definition->name);
    case PLAN_ANALYZE:
        break;

    case PLAN_COMPARE_SETS:
        TRY(describe_text(out, plan->set.rel->set.kind == SET_EXCEPT ? "Hash except" : "Hash intersect"));
        return describe_text(out, plan->set.rel->set.all ? " all" : "");
    }
    return STATUS_OK;
}
