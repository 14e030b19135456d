/* Storage's own structures: what the processes of a database share, and what each keeps of it. */
#ifndef STORAGE_DATABASE_H
#define STORAGE_DATABASE_H

#include <db.h>
#include <limits.h>
#include <stdalign.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "storage/counter.h"
#include "storage/store.h"
#include "storage/watch.h"

#define FORMAT_FILE "format"
#define NEW_FORMAT_FILE "format.mxengine-new"
#define UNFINISHED_FILE "backup.unfinished"
#define SHARED_FILE "shared"
#define TREE_PREFIX "tree."
#define LOST_SUFFIX ".lost" /* of a tree's file that the user has given up */
#define LOG_PREFIX "log."
#define REGION_PREFIX "__db."
#define DOORBELL_PREFIX "wake."

enum {
    SHARED_VERSION = 4, /* of struct shared */
    SHARED_ALIGNMENT = 64 * 1024,
    CACHE_LINE = 64,
    LOG_FILE_BYTES = 4 * 1024 * 1024,
    PAGE_BYTES = 4096, /* a larger write can be torn by SIGKILL alone */
    REBUILD_MARK_SIZE = 256,
    WATCHED_TREES = 8, /* of one update; see slack.c */
    SHRUNK_TREES = 64,
    REGION_MAPPINGS = 64,
    FILE_MODE = 0600,
    DIRECTORY_MODE = 0700,
};

struct shared_slot {
    alignas(CACHE_LINE) _Atomic uint32_t wake_count;
    atomic_bool is_sleeping;
    atomic_bool is_polled; /* the next waker is to ring its doorbell */
    atomic_bool has_doorbell;
    atomic_bool is_abandoned; /* its link closed without a visit */
    atomic_bool needs_log;    /* for a backup */
    _Atomic uint32_t ticket;  /* its process's, or 0 if it is free */
    _Atomic uint64_t process; /* see base/process.h */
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

/* What the first process in learns from those who did not close in order. A power cut may leave it out of
 * date, so each fact must be one that stays true. */
struct remains {
    _Atomic uint64_t synced_position; /* the log is on disk as far as this */
    _Atomic uint32_t checkpoint_log;  /* this log file or a later one has the last checkpoint; or 0 */
    atomic_int sync_error;            /* of the log, which has to be written again */
    bool needs_whole_log;             /* a recovery has passed over a missing file */
};

/* Tells a file from its copies; see location.c. */
struct stamp {
    uint64_t inode;
    int64_t seconds;
    int64_t nanoseconds;
};

/* The start of the shared file. What is not atomic belongs to the holder of the gate. */
struct shared {
    uint64_t version; /* first, in every release */
    struct remains remains;
    bool has_remains; /* there has been a recovery, or one is due */
    uint64_t cache_bytes;
    struct stamp format;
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
    int64_t allowance;            /* see space.c */
    bool is_short_of_space;
    uint64_t last_session;
    atomic_int slot_limit;
    struct rebuild rebuild;
    uint64_t shrunk_trees[SHRUNK_TREES]; /* each at its id, modulo the count */

    alignas(CACHE_LINE) _Atomic uint64_t written; /* see flush.c */
    _Atomic uint64_t written_position;            /* the log files are written as far as this */
    _Atomic uint32_t log_number;
    _Atomic uint32_t named_log_number; /* the directory has been synced since this log file was made */
    _Atomic uint64_t durable;
    _Atomic int64_t leader_since;
    _Atomic int64_t sync_time; /* of the last round */
    _Atomic uint32_t flush_round;
    atomic_bool flush_has_waiters;
    atomic_bool flush_was_shared; /* the last round had waiters */
    _Atomic uint64_t doubt_after; /* commits after this, up to doubt_through, met a failed sync */
    _Atomic uint64_t doubt_through;
    atomic_int doubt_error;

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

struct access {
    mode_t mode;
    uid_t owner;
    gid_t group; /* counts only if `mode` gives it something */
};

struct regions {
    struct mapping {
        void *start;
        void *end;
        uint64_t inode;
    } mappings[REGION_MAPPINGS];
    int count;
    bool is_complete;
};

/* One for each directory that a process has open, shared by its links. */
struct database {
    struct database *next; /* these three are guarded by the registry's mutex */
    int link_count;
    bool is_inherited;

    char *path;       /* where the directory was when it was opened */
    const char *home; /* a path that leads to it wherever it is; `path` if /proc is not mounted */
    char descriptor_path[48];
    dev_t device;
    ino_t inode;
    struct access access; /* of each file that is made */
    bool is_being_created;
    bool has_older_format; /* when it was opened */
    int directory_fd;
    int format_fd;
    dev_t format_device;
    char format_path[PATH_MAX + sizeof FORMAT_FILE];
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
    struct regions regions;
    struct watch watch;
    DB_TXN *update;
    uint64_t written_before_update; /* these two are readings of watch.bytes_written */
    uint64_t written_and_charged;
    bool may_use_margin;
    struct written_tree written[WATCHED_TREES];
    int written_count;
    uint32_t generation;
    uint32_t removals;
    struct tree_handle *handles; /* in order of id */
    int handle_count;
    int handle_capacity;
    uint64_t handle_uses;
    char complaint[256]; /* the first thing that Berkeley DB said in this visit, or since its last failure */
};

static inline DBT dbt_of(struct slice bytes)
{
    return (DBT){ .data = (void *)bytes.data, .size = (u_int32_t)bytes.length };
}

static inline struct slice slice_of_dbt(const DBT *dbt)
{
    return slice_of(dbt->data, dbt->size);
}

static inline uint64_t log_position_of(DB_LSN place)
{
    return (uint64_t)place.file * LOG_FILE_BYTES + place.offset;
}

/* file.c: each gives 0 or an errno value. The first reads `wanted` bytes, or up to the end of the file. */
int file_read(int fd, char *bytes, size_t wanted, off_t offset, size_t *size);
int file_write(int fd, const char *bytes, size_t size, off_t offset, size_t *done);
int file_allocate(int fd, size_t offset, size_t size);

/* directory.c: the directory, and the names in it. */
int directory_open(struct database *database, struct diag *diag, const char *path);
int directory_lock(struct database *database, struct diag *diag, int64_t patience);
void directory_unlock(struct database *database);
bool directory_has(const struct database *database, const char *name);
int directory_find_any(struct database *database, struct diag *diag, char name[NAME_MAX + 1]); /* or "" */
int directory_list_numbers(struct database *database, struct diag *diag, const char *prefix,
                           struct buffer *numbers);
int directory_sync(struct database *database, struct diag *diag);
int directory_remove_files(struct database *database, struct diag *diag, const char *prefix);
int directory_error(const struct database *database, struct diag *diag, int error, const char *action,
                    const char *file);
int directory_missing_file(const struct database *database, struct diag *diag, const char *file);
int directory_unusable(struct diag *diag, const char *path, int error);

/* file_system.c */
int file_system_require_local(const struct database *database, struct diag *diag);

/* location.c: whether the database is still where it was opened. The first follows shared_attach. */
int location_note(struct database *database, struct diag *diag);
bool location_is_lost(const struct database *database);
int location_check_if_due(struct store *store);

/* format.c: the file that makes a directory a database. */
int format_require(struct diag *diag, const char *path);
int format_inspect(struct database *database, struct diag *diag);
int format_begin(struct database *database, struct diag *diag, const char *marker);
int format_raise(struct database *database, struct diag *diag);
int format_finish(struct database *database, struct diag *diag, const char *marker);

/* access.c: the last two give a descriptor as open does. access_adopt closes one that it fails with. */
void access_make_private(struct database *database);
void access_take_from(struct database *database, const struct stat *format);
int access_create(const struct database *database, const char *name, int flags);
int access_adopt(const struct database *database, int fd);

/* space.c: the last two need the gate. */
uint64_t space_for_cache(const struct database *database, uint64_t wanted);
void space_begin_update(struct database *database);
int space_charge(struct store *store, uint64_t tree, int64_t new_pages); /* after each write */

/* destination.c: a backup's directory. Close it even if opening fails; a failed `status` discards it. */
struct destination {
    struct database database; /* only its directory is open */
    bool was_made;
    bool is_claimed;
};
int destination_open(struct destination *destination, struct store *store, const char *path);
int destination_close(struct destination *destination, struct diag *diag, int status);

/* shared.c: the shared file, and who is alive. */
int shared_attach(struct database *database, struct diag *diag, const struct store_options *options);
void shared_detach(struct database *database);
void *shared_area(const struct database *database);
bool shared_has_others(const struct database *database);
bool shared_ticket_is_alive(const struct database *database, uint32_t ticket);

/* gate.c: the lock alone, with no recovery. */
int gate_acquire(struct store *store);
void gate_release(struct store *store);

/* environment.c: Berkeley DB's environment. All but the first need the gate. */
int environment_refuse_config(const struct database *database, struct diag *diag);
int environment_open_afresh(struct store *store, u_int32_t flags);
int environment_join(struct store *store);
int environment_close_in_order(struct store *store);
int environment_close(struct store *store); /* abandons one that is stale */
void environment_abandon(struct database *database);
int environment_error(struct store *store, int error, const char *action, const char *file);

/* Replays the whole log of a store that nobody else can open, and leaves it closed in order. */
int environment_recover_copy(struct database *copy, struct diag *diag);

/* regions.c: the first two go before and after the opening of an environment. All need the gate. */
void regions_list(const struct database *database, struct regions *before);
void regions_note_new(struct database *database, const struct regions *before);
void regions_unmap(struct database *database);

/* recovery.c and checkpoint.c. All need the gate. */
int recovery_make_current(struct store *store);     /* at the start of each visit */
int recovery_prepare_to_close(struct store *store); /* by the last one out */
int checkpoint_take(struct store *store);

/* forest.c: which file a tree is in. All need the gate. */
int tree_find_file(struct store *store, uint64_t tree, uint64_t *file);
int tree_find_file_name(struct store *store, uint64_t tree, char name[FILE_NAME_SIZE]);
int tree_exchange_files(struct store *store, uint64_t tree, uint64_t other);

/* rebuild.c and backup.c. All need the gate. */
uint64_t rebuild_copy_of(const struct store *store, uint64_t tree,
                         struct slice key); /* to change too, or 0 */
void rebuild_note_removal(struct store *store, uint64_t tree);
void rebuild_forget_if_dead(struct store *store);
bool backup_needs_log(struct store *store);

/* handle.c: open trees. All need the gate. */
void tree_file_name(char name[FILE_NAME_SIZE], uint64_t file);
bool tree_file_is_cut(const struct database *database, const char *name);
int handle_missing_file(struct store *store, uint64_t tree, const char *name);
int tree_error(struct store *store, int error, const char *action, uint64_t tree);
int handle_find(struct store *store, uint64_t tree, DB **db);
int handle_create(struct store *store, uint64_t tree);
uint32_t handle_last_page(DB *db);
int handle_close_all(struct store *store);
int handle_tidy(struct store *store);

/* tree.c: moves any Berkeley DB cursor, and gives its result code. */
int cursor_move(DBC *cursor, u_int32_t how, struct slice key, DBT *found_key, DBT *found_value);
int cursor_move_before(DBC *cursor, struct slice key, DBT *found_key, DBT *found_value);

/* An update is atomic. Once it has ended it survives the death of any process; see flush.h for more.
 * tree_update_end commits if `status` is STATUS_OK and otherwise undoes, and returns the outcome. */
int tree_update_begin(struct store *store);
int tree_update_end(struct store *store, int status);

/* The update in hand is not to be refused for want of room while the disk has any; see space.c. */
void tree_update_use_margin(struct store *store);

int tree_put(struct store *store, uint64_t tree, struct slice key, struct slice value);
int tree_delete(struct store *store, uint64_t tree, struct slice key); /* a missing key is no error */

/* slack.c: inside an update. */
void slack_note_write(struct store *store, uint64_t tree, DB *db); /* before it */
int slack_end_update(struct store *store);

/* counter.c */
int counter_load(struct store *store);
int counter_save_exactly(struct store *store);

/* log_file.c */
void log_file_name(char name[FILE_NAME_SIZE], uint32_t number);
int log_file_open(const struct database *database, uint32_t number, int flags); /* as open does */
int log_file_open_newest(struct store *store);      /* as link->log_fd; gives 0 or an errno value */
int log_file_end(struct store *store, DB_LSN *end); /* gives Berkeley DB's result code */
void log_file_note_update(struct store *store, bool is_written);
void log_file_note_checkpoint(struct database *database, DB_LSN end);
void log_file_start_writeback(struct store *store); /* outside a visit */
int log_file_secure_all(struct store *store);       /* before a recovery */

/* log_check.c: before the recovery of a store that nobody had open. */
int log_check(struct store *store);

/* flush.c */
int flush_inside_visit(struct store *store);
void flush_note_recovery(struct store *store);

static inline void raise_mark(_Atomic uint64_t *mark, uint64_t to)
{
    uint64_t seen = *mark;
    while (seen < to && !atomic_compare_exchange_weak(mark, &seen, to))
        continue;
}

/* doorbell.c */
void doorbell_ring(const struct database *database, struct shared_slot *slot);
void doorbell_remove(const struct database *database, uint64_t session);
void doorbell_close(struct store *store);

/* wake.c */
void wake_deliver(struct store *store);
int wake_take_cancel(struct store *store);

#endif
