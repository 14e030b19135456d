/* In every version a status begins with that version (4), and the number 1 in the sender's byte order (4). */
#include "cluster/status.h"

#include <stdio.h>
#include <string.h>

#include "net/monotonic.h"

enum {
    PROTOCOL_VERSION = 1 /* of frames, entries and the database's log */
};

static const uint32_t byte_order = 1;

void status_send(struct link *link, const struct status *own, const char *to)
{
    struct bytes *out = &link->out;
    size_t place = link_begin_frame(link, FRAME_STATUS);
    put_integer(out, 4, PROTOCOL_VERSION);
    put_bytes(out, &byte_order, sizeof byte_order);
    put_integer(out, 8, (int64_t)own->cluster_id);
    put_integer(out, 8, (int64_t)own->id);
    put_integer(out, 8, (int64_t)own->term);
    put_integer(out, 8, (int64_t)own->applied);
    put_integer(out, 8, own->node.commit);
    put_integer(out, 1, own->node.role);
    put_integer(out, 1, own->is_member);
    put_integer(out, 1, own->says_removed);
    put_string(out, own->node.address);
    put_string(out, own->node.serves);
    put_string(out, own->leader);
    put_string(out, to);
    link_end_frame(link, place);
}

static bool may_be_one_cluster(uint64_t a, uint64_t b)
{
    return a == b || (a >> 32 == b >> 32 && !(cluster_id_is_established(a) && cluster_id_is_established(b)));
}

const char *status_take(struct reader *body, const struct status *own, struct status *other)
{
    *other = (struct status){ .node.contact = milliseconds() * 1000 };
    if (take_integer(body, 4) != PROTOCOL_VERSION)
        return "it runs an incompatible version of mxserve";
    const char *order = take_bytes(body, sizeof byte_order);
    if (order == NULL || memcmp(order, &byte_order, sizeof byte_order) != 0)
        return "its processor has another byte order";
    other->cluster_id = (uint64_t)take_integer(body, 8);
    other->id = (raft_id)take_integer(body, 8);
    other->term = (raft_term)take_integer(body, 8);
    other->applied = (raft_index)take_integer(body, 8);
    other->node.commit = take_integer(body, 8);
    other->node.role = (enum mx_node_role)take_integer(body, 1);
    other->is_member = take_integer(body, 1) != 0;
    other->says_removed = take_integer(body, 1) != 0;
    (void)snprintf(other->node.address, LONGEST_ADDRESS + 1, "%s", take_string(body));
    (void)snprintf(other->node.serves, sizeof other->node.serves, "%s", take_string(body));
    (void)snprintf(other->leader, LONGEST_ADDRESS + 1, "%s", take_string(body));
    const char *to = take_string(body);
    if (!reader_is_done(body) || other->node.address[0] == '\0')
        return "its status cannot be read";
    if (strcmp(other->node.address, own->node.address) == 0)
        return "it has the same --node as this one";
    if (strcmp(to, own->node.address) != 0)
        return "it has another address for this node than its --node";
    if (own->id != 0 && other->id != 0 && !may_be_one_cluster(own->cluster_id, other->cluster_id))
        return "it has another database. Only one can found a cluster, and must start before the empty "
               "nodes. Look at both before you move either aside";
    return NULL;
}
