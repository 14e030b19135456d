/* An entry is one put or delete, as log records and sorted runs hold it. Numbers are varints:
 *
 *     flags (1), [tree, owner], key length, value length, [commit_at], [syskey_at], [time_at], key, value
 *
 * It is encoded before its commit has a number and a time, or its rows have SYSKEYs. So it says where those
 * go, and they are filled in when it is read, as a linker relocates code. */
#ifndef STORAGE_WAL_ENTRY_H
#define STORAGE_WAL_ENTRY_H

#include "base/buffer.h"
#include "base/limits.h"

enum {
    LONGEST_KEY = 2 * LIMIT_KEY_BYTES + 64
};

enum entry_flag {
    ENTRY_DELETES = 1,
    ENTRY_IS_STAMPED = 2,  /* the commit number, as a varint, is put before the value */
    ENTRY_HAS_COMMIT = 4,  /* it also replaces 8 bytes of the key */
    ENTRY_HAS_SYSKEY = 8,  /* 8 bytes of the key or the value are a provisional SYSKEY */
    ENTRY_NAMES_RUN = 16,  /* the value is a struct run_place, and the tree's entries are there */
    ENTRY_NAMES_TREE = 32, /* else the tree and the owner are those of the entry before */
    ENTRY_HAS_TIME = 64,   /* the commit's time replaces 8 bytes of the value */
};

struct batch_entry {
    uint64_t tree;
    uint64_t owner; /* the table that the tree belongs to, or 0 */
    struct slice key;
    struct slice value;
    unsigned flags;
    size_t commit_at;
    size_t syskey_at; /* counted through the key and on into the value */
    size_t time_at;
};

struct relocation {
    uint64_t commit;
    uint64_t syskey_shift; /* what provisional SYSKEYs are too large by */
    int64_t time;
};

int entry_encode(struct buffer *out, const struct batch_entry *entry);

/* Takes an entry off the front of `in`. False if the bytes are damaged. */
bool entry_decode(struct slice *in, struct batch_entry *entry);

/* The key as it is stored. `room` is as long as the key, and is used if that needs changing. */
struct slice entry_final_key(const struct batch_entry *entry, const struct relocation *relocation,
                             char *room);

/* Writes the value as it is stored, which may be VARINT_MAX_SIZE longer, and gives its length. */
size_t entry_final_value(const struct batch_entry *entry, const struct relocation *relocation, char *out);

#endif
