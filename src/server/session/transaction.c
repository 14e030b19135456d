/* Transaction blocks as PostgreSQL has them. The engine runs with AUTOCOMMIT off, so it commits only when it
 * is told to here. */
#include "server/session/command.h"
#include "server/session/words.h"

static void leave_block(struct session *session)
{
    session->block = BLOCK_NONE;
    session->has_savepoint = false;
    portals_close(session, false);
}

bool transaction_begin(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    if (session->block != BLOCK_NONE)
        (void)report(session->wire, "WARNING", "25001", "A transaction is open already.");
    else if (!session_check(session, mx_execute(portal->handle)))
        return false;
    session->block = BLOCK_OPEN;
    return command_done(session, portal->statement->command->words, -1);
}

/* A client that has hung up may never have had the rows that it would acknowledge. */
static bool is_gone_with_rows(struct session *session)
{
    return mx_rows_taken(session->conn) > 0 && ((session->has_unsent_rows && !wire_flush(session->wire)) ||
                                                session->wire->is_broken || *session->must_end);
}

bool transaction_commit(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    bool rolls_back = session->block == BLOCK_FAILED || is_gone_with_rows(session);
    bool succeeded =
        rolls_back ? session_exec(session, "ROLLBACK") : session_check(session, mx_execute(portal->handle));
    leave_block(session);
    return succeeded && command_done(session, rolls_back ? "ROLLBACK" : "COMMIT", -1);
}

bool transaction_roll_back(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    const char *rest = command_rest(portal->statement);
    (void)(words_take(&rest, "WORK") || words_take(&rest, "TRANSACTION"));
    if (!session_check(session, mx_execute(portal->handle)))
        return false;
    if (words_take(&rest, "TO"))
        session->block = BLOCK_OPEN;
    else
        leave_block(session);
    return command_done(session, "ROLLBACK", -1);
}

bool transaction_savepoint(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    if (session->block == BLOCK_NONE)
        return session_error(session, "25P01", "A savepoint needs a transaction block. Send BEGIN first.");
    session->has_savepoint = true;
    return session_check(session, mx_execute(portal->handle)) && command_done(session, "SAVEPOINT", -1);
}

bool transaction_end_implicit(struct session *session)
{
    if (session->block != BLOCK_NONE)
        return true;
    bool succeeded =
        mx_transaction_state(session->conn) == MX_TRANSACTION_NONE || session_exec(session, "COMMIT");
    leave_block(session);
    return succeeded;
}

/* With no savepoint to go back to, the rows and locks need not wait for the client's ROLLBACK. */
void transaction_fail(struct session *session)
{
    session->tag[0] = '\0';
    if (session->block == BLOCK_NONE) {
        (void)mx_exec(session->conn, "ROLLBACK");
        leave_block(session);
        return;
    }
    session->block = BLOCK_FAILED;
    if (!session->has_savepoint)
        (void)mx_abort_transaction(session->conn);
}
