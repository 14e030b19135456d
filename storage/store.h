/* Storage's own structures: what the processes of a database share, and what each keeps of it. */
#ifndef STORAGE_STORE_H
#define STORAGE_STORE_H

#include <db.h>
#include <stdalign.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "storage/counter.h"
#include "storage/link.h"

#define FORMAT_FILE "format"
#define UNFINISHED_FILE "backup.unfinished"
#define SHARED_FILE "shared"
#define TREE_PREFIX "tree."
#define LOG_PREFIX "log."
#define REGION_PREFIX "__db."
#define DOORBELL_PREFIX "wake."

enum {
    SHARED_VERSION = 2, /* of struct shared */
    SHARED_ALIGNMENT = 64 * 1024,
    CACHE_LINE = 64,
    LOG_FILE_BYTES = 4 * 1024 * 1024,
    PAGE_BYTES = 4096, /* a larger write can be torn by SIGKILL alone */
    REBUILD_MARK_SIZE = 256,
    WATCHED_TREES = 8, /* of one update; see slack.c */
    SHRUNK_TREES = 64,
    FILE_MODE = 0600,
    FILE_NAME_SIZE = 32,
};

struct shared_slot {
    alignas(CACHE_LINE) _Atomic uint32_t wake_count;
    atomic_bool is_sleeping;
    atomic_bool is_polled; /* the next waker is to ring its doorbell */
    atomic_bool has_doorbell;
    atomic_bool is_abandoned; /* its link closed without a visit */
    atomic_bool needs_log;    /* for a backup */
    _Atomic uint32_t ticket;  /* its process's, or 0 if it is free */
    atomic_int pid;
    _Atomic uint64_t session;
    _Atomic int64_t asleep_since;
};

/* The one tree that is being rebuilt; see rebuild.c. Its rebuilder can give up without a visit. */
struct rebuild {
    _Atomic uint64_t session; /* the rebuilder's, or 0 */
    int slot;
    _Atomic uint64_t tree; /* or 0 */
    uint64_t copy;
    size_t mark_length;
    char mark[REBUILD_MARK_SIZE]; /* how the last key that was copied begins */
};

/* The start of the shared file. What is not atomic belongs to the holder of the gate. */
struct shared {
    uint64_t version; /* first, in every release */
    uint64_t cache_bytes;
    uint32_t last_ticket; /* guarded by the directory's lock */

    alignas(CACHE_LINE) _Atomic uint32_t gate; /* see gate.c */
    _Atomic uint32_t progress;
    atomic_bool needs_recovery;
    enum area_state area_state;
    uint32_t generation;     /* counts recoveries */
    uint32_t removals;       /* counts the times that trees have lost their files */
    bool is_armed;           /* a crash from now on is sure to be noticed; nothing is written before */
    bool counters_are_known; /* they have been read from the store */
    uint64_t next[COUNTER_COUNT];
    uint64_t ceiling[COUNTER_COUNT];
    uint64_t log_position;        /* after the last update */
    uint64_t checkpoint_position; /* in the log, when the last one was begun */
    uint32_t stretch_round;       /* flush_round when the log began its present stretch; see log_file.c */
    uint64_t last_session;
    atomic_int slot_limit;
    struct rebuild rebuild;
    uint64_t shrunk_trees[SHRUNK_TREES]; /* each at its id, modulo the count */

    alignas(CACHE_LINE) _Atomic uint64_t written; /* see flush.c */
    _Atomic uint32_t log_number;
    _Atomic uint32_t named_log_number; /* the directory has been synced since this log file was made */
    _Atomic uint64_t durable;
    _Atomic int64_t leader_since;
    _Atomic int64_t sync_time; /* of the last round */
    _Atomic uint32_t flush_round;
    atomic_bool flush_has_waiters;
    atomic_bool flush_was_shared; /* the last round had waiters */
    atomic_int sync_error;
    _Atomic uint64_t doubt_after; /* commits after this, up to doubt_through, met a failed sync */
    _Atomic uint64_t doubt_through;

    struct shared_slot slots[LIMIT_CONNECTIONS];
};

struct tree_handle {
    uint64_t tree;
    uint64_t file;
    DB *db;
    uint64_t last_use;
};

struct written_tree {
    uint64_t tree;
    DB *db;
    uint32_t last_page; /* before the update */
};

/* One for each directory that a process has open, shared by its links. */
struct store {
    struct store *next; /* these three are guarded by the registry's mutex */
    int link_count;
    bool is_inherited;

    char *path;
    dev_t device;
    ino_t inode;
    int directory_fd;
    int shared_fd;
    int liveness_fd; /* holds the lock on byte `ticket` of the shared file */
    uint32_t ticket;
    struct shared *shared;
    size_t mapped_size;

    /* Guarded by the gate. */
    void *annex;
    size_t annex_offset;
    size_t annex_size;
    DB_ENV *env;
    DB_TXN *update;
    struct written_tree written[WATCHED_TREES];
    int written_count;
    uint32_t generation;
    uint32_t removals;
    struct tree_handle *handles; /* in order of id */
    int handle_count;
    int handle_capacity;
    uint64_t handle_uses;
    char complaint[256]; /* the first thing that Berkeley DB said since the last failure was reported */
};

static inline DBT dbt_of(struct slice bytes)
{
    return (DBT){ .data = (void *)bytes.data, .size = (u_int32_t)bytes.length };
}

static inline struct slice slice_of_dbt(const DBT *dbt)
{
    return slice_of(dbt->data, dbt->size);
}

/* directory.c: the directory and its format file. */
int directory_open(struct store *store, struct diag *diag, const char *path);
int directory_lock(struct store *store, struct diag *diag, int64_t patience);
void directory_unlock(struct store *store);
int directory_inspect(struct store *store, struct diag *diag, bool *is_new);
int directory_require_database(struct diag *diag, const char *path);
int directory_is_empty(struct store *store, struct diag *diag, bool *is_empty);
int directory_write_format(struct store *store, struct diag *diag, const char *name);
int directory_list_numbers(struct store *store, struct diag *diag, const char *prefix,
                           struct buffer *numbers);
int directory_finish_creation(struct store *store, struct diag *diag);
int directory_sync(struct store *store, struct diag *diag);
int directory_remove_files(struct store *store, struct diag *diag, const char *prefix);
int directory_error(const struct store *store, struct diag *diag, int error, const char *action,
                    const char *file);

/* Reads `wanted` bytes, or up to the end of the file. Gives 0 or an errno value. */
int file_read(int fd, char *bytes, size_t wanted, off_t offset, size_t *size);

/* destination.c: a backup's directory. Close it even if opening fails; a failed `status` discards it. */
struct destination {
    struct store store; /* only its directory is open */
    bool was_made;
    bool is_claimed;
};
int destination_open(struct destination *destination, struct link *link, const char *path);
int destination_close(struct destination *destination, struct diag *diag, int status);

/* shared.c: the shared file, and who is alive. */
int shared_attach(struct store *store, struct diag *diag, const struct link_options *options);
void shared_detach(struct store *store);
void *shared_area(const struct store *store);
bool shared_has_others(const struct store *store);
bool shared_ticket_is_alive(const struct store *store, uint32_t ticket);

/* gate.c: the lock alone, with no recovery. */
int gate_acquire(struct link *link);
void gate_release(struct link *link);

/* environment.c: Berkeley DB's environment. All need the gate. */
int environment_make_current(struct link *link);
int environment_close(struct link *link, bool is_last);
int environment_checkpoint(struct link *link);
int environment_checkpoint_named(struct link *link); /* if every tree's name is on disk */
int environment_error(struct link *link, int error, const char *action, const char *file);

/* Replays the whole log of a store that nobody else can open, and leaves it closed in order. */
int environment_recover_copy(struct store *copy, struct diag *diag);

/* forest.c: which file a tree is in. All need the gate. */
int tree_find_file(struct link *link, uint64_t tree, uint64_t *file);
int tree_find_file_name(struct link *link, uint64_t tree, char name[FILE_NAME_SIZE]);
int tree_exchange_files(struct link *link, uint64_t tree, uint64_t other);

/* rebuild.c and backup.c. All need the gate. */
uint64_t rebuild_copy_of(const struct link *link, uint64_t tree, struct slice key); /* to change too, or 0 */
void rebuild_note_removal(struct link *link, uint64_t tree);
void rebuild_forget_if_dead(struct link *link);
bool backup_needs_log(struct link *link);

/* handle.c: open trees. All need the gate. */
void tree_file_name(char name[FILE_NAME_SIZE], uint64_t file);
int handle_missing_file(struct link *link, uint64_t tree, const char *name);
int tree_error(struct link *link, int error, const char *action, uint64_t tree);
int handle_find(struct link *link, uint64_t tree, DB **db);
int handle_create(struct link *link, uint64_t tree);
int handle_close_all(struct link *link);
int handle_tidy(struct link *link);

/* tree.c: moves any Berkeley DB cursor, and gives its result code. */
int cursor_move(DBC *cursor, u_int32_t how, struct slice key, DBT *found_key, DBT *found_value);
int cursor_move_before(DBC *cursor, struct slice key, DBT *found_key, DBT *found_value);

/* slack.c: inside an update. */
void slack_note_write(struct link *link, uint64_t tree, DB *db); /* before it */
int slack_end_update(struct link *link);

/* counter.c */
int counter_load(struct link *link);
int counter_save_exactly(struct link *link);

/* log_file.c */
void log_file_name(char name[FILE_NAME_SIZE], uint32_t number);
int log_file_open(const struct store *store, uint32_t number, int flags); /* as open does */
int log_file_open_newest(struct link *link);      /* as link->log_fd; gives 0 or an errno value */
int log_file_end(struct link *link, DB_LSN *end); /* gives Berkeley DB's result code */
void log_file_note_update(struct link *link);
void log_file_start_writeback(struct link *link); /* outside a visit */
int log_file_rewrite(struct link *link);

/* flush.c */
int flush_inside_visit(struct link *link);
void flush_note_recovery(struct link *link);

/* doorbell.c */
void doorbell_ring(const struct store *store, struct shared_slot *slot);
void doorbell_remove(const struct store *store, uint64_t session);
void doorbell_close(struct link *link);

/* wake.c */
void wake_deliver(struct link *link);
int wake_take_cancel(struct link *link);

#endif
