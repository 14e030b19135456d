/* Who is running the statement: the user of the session's client. */
#include "func/family.h"

static int user(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)diag;
    (void)args;
    return call->client->user(call->client, arena, &result->bytes);
}

static int user_type(struct call *call, const struct argument *args, struct diag *diag)
{
    (void)args;
    (void)diag;
    call->result = call_text_type(LIMIT_NAME_CHARACTERS);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "CURRENT_USER", .reads_user = true, .type = user_type, .call = user },
    { .name = "SESSION_USER", .reads_user = true, .type = user_type, .call = user },
    { .name = "USER", .reads_user = true, .type = user_type, .call = user },
};

const struct function_family family_users = { functions, COUNT_OF(functions) };
