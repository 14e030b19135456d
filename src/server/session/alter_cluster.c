/* ALTER CLUSTER, which a superuser asks of the leader. */
#include <string.h>

#include "cluster/cluster.h"
#include "mxengine.h"
#include "net/bytes.h"
#include "server/session/command.h"
#include "server/session/portal.h"
#include "server/session/session.h"
#include "server/session/words.h"

static bool parse(const char *rest, enum cluster_request *request, struct bytes *address)
{
    address->length = 0;
    put_bytes(address, "", 0);
    *request = words_take(&rest, "DROP NODE") ? REQUEST_DROP_NODE : REQUEST_TRANSFER;
    if (*request == REQUEST_TRANSFER && !words_take(&rest, "TRANSFER LEADERSHIP"))
        return false;
    bool has_address = *request == REQUEST_DROP_NODE || words_take(&rest, "TO");
    return (!has_address || (words_take_string(&rest, address) && address->length > 0)) &&
           words_at_end(rest) && !address->is_failed;
}

/* Only a superuser may read that view. */
static bool require_superuser(struct session *session)
{
    int code = mx_exec(session->conn, "SELECT 1 FROM INFORMATION_SCHEMA.DATABASE_STATUS");
    if (code < 0 && strcmp(mx_sqlstate(session->conn), "42501") == 0)
        return session_error(session, "42501", "Only a superuser may alter the cluster.");
    return session_check(session, code);
}

static bool refuse_as_follower(struct session *session)
{
    static const char sql[] =
        "SELECT 'The leader is ' || node_address || ', whose clients connect to ' || client_address"
        " FROM INFORMATION_SCHEMA.NODES WHERE node_role = 'LEADER'";
    mx_stmt *query = NULL;
    bool is_known = mx_prepare(session->conn, sql, 0, &query) == MX_OK && mx_execute(query) == MX_OK &&
                    mx_fetch(query) == MX_OK;
    const char *leader = is_known ? mx_column_text(query, 0, NULL) : NULL;
    (void)session_error(session, "25006", "This node is a follower, and cannot alter the cluster. %s.",
                        leader != NULL ? leader : "No leader is known at the moment");
    (void)mx_free(query);
    return false;
}

bool alter_cluster(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    enum cluster_request request;
    struct bytes *address = &session->scratch;
    if (!parse(command_rest(portal->statement), &request, address))
        return command_syntax_error(
            session, "ALTER CLUSTER {DROP NODE 'host:port' | TRANSFER LEADERSHIP [TO 'host:port']}");
    if (session->cluster == NULL)
        return session_error(session, "55000",
                             "This server is in no cluster. It was started without --node.");
    if (session->block != BLOCK_NONE)
        return session_error(session, "25001", "ALTER CLUSTER cannot run inside a transaction block.");
    if (!require_superuser(session))
        return false;
    if (session_is_on_follower(session))
        return refuse_as_follower(session);
    const char *fault = cluster_ask(session->cluster, request, address->data);
    if (fault != NULL)
        return session_error(session, "55000", "Cannot %s%s%s: %s.",
                             request == REQUEST_DROP_NODE ? "drop the node" : "hand over",
                             address->length == 0           ? ""
                             : request == REQUEST_DROP_NODE ? " "
                                                            : " to ",
                             address->data, fault);
    return command_done(session, "ALTER CLUSTER", -1);
}
