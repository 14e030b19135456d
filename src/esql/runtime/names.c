/* The names of cursors, prepared statements and descriptors. */
#include "esql/runtime/call.h"
#include "value/scan.h"
#include "value/text.h"

/* A reserved word will do, since a name in a host variable is data. */
int name_store(struct esql_call *call, struct slice text, const char **stored)
{
    text = scan_trim(text);
    bool is_delimited = text.length >= 2 && text.data[0] == '"' && text.data[text.length - 1] == '"';
    if (is_delimited)
        text = text_without_padding(slice_of(text.data + 1, text.length - 2));
    if (text.length == 0)
        return diag_error(call->diag, ERR_NO_CURSOR,
                          "The name of a cursor, a statement or a descriptor is empty.");
    char *name = arena_alloc(&call->thread->scratch, text.length + 1);
    TRY_ALLOC(*stored = name);
    for (size_t i = 0; i < text.length; i++) {
        *name++ = (char)(is_delimited ? text.data[i] : text_ascii_case(text.data[i], LETTERS_UPPER));
        if (is_delimited && text.data[i] == '"')
            i++;
    }
    *name = '\0';
    return STATUS_OK;
}

int name_read(struct esql_call *call, enum entry_kind kind, struct entry_key *key)
{
    bool is_cursor = kind == ENTRY_CURSOR;
    const struct mx_esql_variable *variable = is_cursor ? call->arguments->cursor : call->arguments->prepared;
    const char *spelled = is_cursor ? call->statement->cursor : call->statement->prepared;
    struct slice text = slice_of(spelled, spelled == NULL ? 0 : strlen(spelled));
    if (variable != NULL)
        TRY(host_read_string(call->thread, call->diag, variable, "The name of a cursor or a statement",
                             &text));
    *key = (struct entry_key){ .kind = kind, .owner = variable != NULL ? NULL : call->statement->module };
    return name_store(call, text, &key->name);
}

struct thread_entry *name_find(const struct esql_call *call, struct entry_key key)
{
    struct thread_entry *entry = thread_find(call->thread, &key);
    key.owner = key.owner == NULL ? call->statement->module : NULL;
    return entry != NULL ? entry : thread_find(call->thread, &key);
}
