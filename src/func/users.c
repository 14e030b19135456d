/* Who is running the statement. There are no SQL users, so it is the process's effective user. */
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "base/utf8.h"
#include "func/family.h"

enum {
    ENTRY_SIZE = 4096 /* for the strings of a user's entry */
};

/* A user without a name that SQL can hold goes by number. */
static int user(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)call;
    (void)diag;
    (void)args;
    struct passwd entry;
    struct passwd *found = NULL;
    char room[ENTRY_SIZE];
    if (getpwuid_r(geteuid(), &entry, room, sizeof room, &found) == ENOMEM)
        return STATUS_NO_MEMORY;
    size_t size = found == NULL ? 0 : strlen(found->pw_name);
    if (size > 0 && size <= LIMIT_NAME_CHARACTERS && utf8_valid_prefix(found->pw_name, size) == size)
        return call_return_copy(arena, found->pw_name, size, result);
    return call_return_copy(arena, room, (size_t)snprintf(room, sizeof room, "%u", geteuid()), result);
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
