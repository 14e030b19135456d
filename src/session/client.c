/* The process's user and time zone. Both are looked up when they are needed, since a program may change
 * them. */
#include "session/client.h"

#include "base/limits.h"
#include "base/utf8.h"
#include <errno.h>
#include <pwd.h>
#include <time.h>
#include <unistd.h>

enum {
    ENTRY_SIZE = 4096 /* for the strings of a user's entry */
};

/* A user without a name that SQL can hold goes by number. */
static int effective_user(const struct client *client, struct arena *arena, struct slice *name)
{
    (void)client;
    struct passwd entry;
    struct passwd *found = NULL;
    char room[ENTRY_SIZE];
    if (getpwuid_r(geteuid(), &entry, room, sizeof room, &found) == ENOMEM)
        return STATUS_NO_MEMORY;
    size_t size = found == NULL ? 0 : strlen(found->pw_name);
    bool has_name =
        size > 0 && size <= LIMIT_NAME_CHARACTERS && utf8_valid_prefix(found->pw_name, size) == size;
    const char *text = has_name ? arena_strdup(arena, found->pw_name) : arena_printf(arena, "%u", geteuid());
    TRY_ALLOC(text);
    *name = slice_of(text, strlen(text));
    return STATUS_OK;
}

static bool local_offset(const struct client *client, int64_t time, int64_t *offset)
{
    (void)client;
    struct tm local;
    if (localtime_r(&(time_t){ time }, &local) == NULL)
        return false;
    *offset = local.tm_gmtoff;
    return true;
}

const struct client process_client = { effective_user, local_offset };
