/* The change logs of all tables, in one tree. A commit appends only while the table has a subscriber.
 *
 *     table (8), commit (8), order of the row's first write (8) -> counted table key, row */
#ifndef TXN_CHANGE_LOG_H
#define TXN_CHANGE_LOG_H

#include "base/bytes.h"

struct log_position {
    uint64_t commit;
    uint64_t order;
};

struct log_key {
    char bytes[3 * sizeof(uint64_t)];
};

static inline struct slice log_key(struct log_key *key, uint64_t table, struct log_position position)
{
    put_u64(key->bytes, table);
    put_u64(key->bytes + sizeof table, position.commit);
    put_u64(key->bytes + 2 * sizeof table, position.order);
    return slice_of(key->bytes, sizeof key->bytes);
}

static inline struct log_position log_position_of(const char *key)
{
    return (struct log_position){ get_u64(key + sizeof(uint64_t)), get_u64(key + 2 * sizeof(uint64_t)) };
}

static inline bool log_is_before(struct log_position a, struct log_position b)
{
    return a.commit < b.commit || (a.commit == b.commit && a.order < b.order);
}

#define LOG_START ((struct log_position){ 0, 0 })
#define LOG_END ((struct log_position){ UINT64_MAX, UINT64_MAX })

#endif
