/* Allocating a descriptor, describing a statement into it, and using it as a statement's inputs or outputs.
 */
#include "esql/runtime/descriptor.h"

#include <stdlib.h>

#include "ast/statement.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/status.h"
#include "bind/tree.h"
#include "catalog/name.h"
#include "esql/runtime/host.h"
#include "esql/runtime/query.h"
#include "esql/runtime/thread.h"
#include "exec/program/program.h"
#include "mxengine.h"
#include "mxesql.h"
#include "session/statement.h"
#include "value/type.h"
#include "value/value.h"

enum {
    DEFAULT_CAPACITY = 500
};

static int read_key(struct esql_call *call, const struct mx_esql_variable *name, struct entry_key *key)
{
    struct slice text;
    TRY(host_read_string(call->thread, call->diag, name, "The name of a descriptor", &text));
    *key = (struct entry_key){ .kind = ENTRY_DESCRIPTOR };
    return name_store(call, text, &key->name);
}

static int find_entry(struct esql_call *call, const struct mx_esql_variable *name,
                      struct thread_entry **entry)
{
    struct entry_key key;
    TRY(read_key(call, name, &key));
    *entry = thread_find(call->thread, &key);
    if (*entry != NULL && (*entry)->descriptor != NULL)
        return STATUS_OK;
    return diag_error(call->diag, ERR_NO_DESCRIPTOR, "No descriptor named %s is allocated.",
                      name_quote_part(key.name).text);
}

int descriptor_find(struct esql_call *call, const struct mx_esql_variable *name,
                    struct descriptor **descriptor)
{
    struct thread_entry *entry;
    TRY(find_entry(call, name, &entry));
    *descriptor = entry->descriptor;
    return STATUS_OK;
}

static void clear(struct descriptor *descriptor)
{
    for (int i = 0; i < descriptor->capacity; i++) {
        arena_free(&descriptor->values[i].cell.arena);
        descriptor->values[i] = (struct descriptor_value){ .cell.value = value_null(), .nullable = true };
    }
    arena_free(&descriptor->names);
    descriptor->count = descriptor->rowset_size = 0;
}

void descriptor_free(struct descriptor *descriptor)
{
    if (descriptor != NULL)
        clear(descriptor);
    free(descriptor);
}

int esql_allocate_descriptor(struct esql_call *call)
{
    struct entry_key key;
    struct thread_entry *entry;
    int capacity = DEFAULT_CAPACITY;
    TRY(read_key(call, call->arguments->text, &key));
    if (call->arguments->condition != NULL)
        TRY(host_read_count(call->thread, call->diag, call->arguments->condition, "WITH MAX", 1,
                            LIMIT_PARAMETERS, &capacity));
    TRY(thread_enter(call->thread, &key, &entry));
    if (entry->descriptor != NULL)
        return diag_error(call->diag, ERR_MISUSE,
                          "The descriptor %s is allocated already. DEALLOCATE it first.",
                          name_quote_part(key.name).text);
    TRY_ALLOC(entry->descriptor =
                  calloc(1, sizeof *entry->descriptor + (size_t)capacity * sizeof(struct descriptor_value)));
    entry->descriptor->capacity = capacity;
    clear(entry->descriptor);
    return STATUS_OK;
}

int esql_deallocate_descriptor(struct esql_call *call)
{
    struct thread_entry *entry;
    TRY(find_entry(call, call->arguments->text, &entry));
    thread_remove(call->thread, entry);
    return STATUS_OK;
}

int esql_describe(struct esql_call *call)
{
    bool is_input = call->statement->kind == MX_ESQL_DESCRIBE_INPUT;
    struct descriptor *descriptor;
    struct query *query;
    TRY(descriptor_find(call, call->arguments->text, &descriptor));
    TRY(esql_find_prepared(call, &query));
    const mx_stmt *stmt = query->stmt;
    int count = is_input ? mx_param_count(stmt) : mx_column_count(stmt);
    if (count > descriptor->capacity)
        return diag_error(
            call->diag, ERR_LIMIT,
            "The statement has %d %s, and the descriptor has room for %d. Allocate it WITH MAX %d.", count,
            is_input ? "parameters" : "columns", descriptor->capacity, count);
    clear(descriptor);
    for (int i = 0; i < count; i++) {
        struct descriptor_value *value = &descriptor->values[i];
        const char *name = is_input ? stmt->ast->parameter_names[i] : mx_column_name(stmt, i);
        value->type = is_input ? parameter_type(stmt, i)
                               : stmt->program->bound->slots[stmt->program->bound->columns[i].slot].type;
        value->code = descriptor_type_code(&value->type);
        value->nullable = is_input || mx_column_type(stmt, i)->nullable;
        if (name != NULL)
            TRY_ALLOC(value->name = arena_strdup(&descriptor->names, name));
    }
    descriptor->count = count;
    descriptor->rowset_size = is_input ? stmt->ast->rowset_size : 0;
    return STATUS_OK;
}

static int check_value(struct esql_call *call, const struct descriptor *descriptor, int index, bool is_input)
{
    const struct descriptor_value *value = &descriptor->values[index];
    const char *flaw = NULL;
    if (value->type.kind == TYPE_UNKNOWN && (!is_input || value->address != NULL))
        flaw = "has no TYPE. Set that, or DESCRIBE the statement";
    else if (is_input && value->address == NULL && !value->has_data && !value->is_null)
        flaw = "has neither VARIABLE_DATA nor VARIABLE_POINTER";
    else if (value->element_size > 0 && (value->address == NULL || descriptor->rowset_size == 0))
        flaw = "has a ROWSET_VAR_LAYOUT_SIZE, and so needs a VARIABLE_POINTER and a ROWSET_SIZE";
    else if (value->element_size > 0 && descriptor_layout(value, 1).size != (size_t)value->element_size)
        flaw = "has a ROWSET_VAR_LAYOUT_SIZE that is not the size of its type";
    return flaw == NULL
               ? STATUS_OK
               : diag_error(call->diag, ERR_MISUSE, "Value %d of the descriptor %s.", index + 1, flaw);
}

int descriptor_expand(struct esql_call *call, bool is_input, struct hosts *hosts)
{
    static struct cell null_cell = { .value.is_null = true };
    struct descriptor *descriptor;
    if (hosts->count != 1 || (hosts->items->variable->form & MX_ESQL_DESCRIPTOR) == 0)
        return STATUS_OK;
    TRY(descriptor_find(call, hosts->items->variable, &descriptor));
    struct mx_esql_variable *variables =
        ARENA_ARRAY(&call->thread->scratch, struct mx_esql_variable, descriptor->count + 1);
    TRY_ALLOC(variables);
    for (int i = 0; i < descriptor->count; i++) {
        const struct descriptor_value *value = &descriptor->values[i];
        TRY(check_value(call, descriptor, i, is_input));
        variables[i] = value->address != NULL ? descriptor_layout(value, descriptor->rowset_size)
                                              : (struct mx_esql_variable){ .form = MX_ESQL_CONSTANT };
    }
    TRY(hosts_describe(call->thread, call->diag, variables, descriptor->count, hosts));
    for (int i = 0; i < descriptor->count; i++) {
        struct descriptor_value *value = &descriptor->values[i];
        struct host *host = &hosts->items[i];
        host->is_unterminated =
            host->form == MX_ESQL_CHAR && variables[i].size <= (size_t)descriptor_length(value);
        value->is_null &= is_input;
        if (value->address == NULL) {
            host->type = value->type.kind == TYPE_UNKNOWN ? type_of(TYPE_VARCHAR) : value->type;
            host->cell = value->is_null ? &null_cell : &value->cell;
            value->has_data |= !is_input;
        }
    }
    return STATUS_OK;
}
