/* The user and the time zone belong to a session, and not to the process. */
#include "session/session.h"
#include "tests/unit/connect.h"

static int visitor(const struct client *client, struct arena *arena, struct slice *name)
{
    (void)client;
    (void)arena;
    *name = slice_of("a visitor", strlen("a visitor"));
    return STATUS_OK;
}

/* No real zone is so, so the process's own cannot be taken for it. */
static bool seven_seconds_ahead(const struct client *client, int64_t time, int64_t *offset)
{
    (void)client;
    (void)time;
    *offset = 7;
    return true;
}

static void two_sessions_have_their_own(void)
{
    static const struct client client = { .user = visitor, .utc_offset = seven_seconds_ahead };
    static const char query[] = "SELECT CURRENT_USER = 'a visitor', name = 'a visitor', "
                                "LOCALTIMESTAMP = CURRENT_TIMESTAMP + INTERVAL '7' SECOND FROM v";
    mx_conn *own = connect_afresh("CREATE VIEW v (name) AS VALUES (CURRENT_USER)");
    mx_conn *other = connect_beside(own);
    other->client = client;
    CU_ASSERT_STRING_EQUAL(rows_of(other, query), "TRUE,TRUE,TRUE");
    CU_ASSERT_STRING_EQUAL(rows_of(own, query), "FALSE,FALSE,FALSE");
    mx_close(other);
    mx_close(own);
}

UNIT_SUITE(UNIT_CASE(two_sessions_have_their_own))
