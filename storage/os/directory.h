/* A database directory: opening and locking it, and making, listing and removing its files. */
#ifndef STORAGE_OS_DIRECTORY_H
#define STORAGE_OS_DIRECTORY_H

#include <limits.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/diag.h"

#define TREE_PREFIX "tree."

enum {
    FILE_NAME_SIZE = 56,
    FILE_MODE = 0600,
    DIRECTORY_MODE = 0700,
};

struct access {
    mode_t mode;
    uid_t owner;
    gid_t group; /* counts only if `mode` gives it something */
};

/* Files are reached through `fd`, so a directory that takes this one's place is never touched. */
struct directory {
    int fd;
    char *path;       /* for messages */
    const char *home; /* a path that leads through `fd`, for calls that take no descriptor */
    char descriptor_path[FILE_NAME_SIZE];
    dev_t device;
    ino_t inode;
    struct access access; /* of each file that is made */
};

/* Makes it if it is missing. Set `fd` to -1 first, and close it even if this fails. */
int directory_open(struct directory *directory, struct diag *diag, const char *path);
void directory_close(struct directory *directory);

/* ERR_CANNOT_OPEN on a network file system. */
int directory_require_local(const struct directory *directory, struct diag *diag);

/* ERR_CANNOT_OPEN if `path` lies in this directory, or is missing from one that is missing too. `purpose` is
 * a verb for the message. */
int directory_require_outside(const struct directory *directory, struct diag *diag, const char *purpose,
                              const char *path);

/* Keeps out other processes that are opening or closing the database. */
int directory_lock(struct directory *directory, struct diag *diag, int64_t patience);
void directory_unlock(struct directory *directory);

int directory_sync(const struct directory *directory, struct diag *diag);
int directory_sync_file(const struct directory *directory, struct diag *diag, const char *name);

/* ---- Making files ---- */

/* Which permissions new files get: the owner's alone, or those of the format file. */
void directory_make_private(struct directory *directory);
void directory_take_permissions(struct directory *directory, const struct stat *format);

/* These give a descriptor as open does. The second is for a file just made, and closes it if it fails. */
int directory_create(const struct directory *directory, const char *name, int flags);
int directory_adopt(const struct directory *directory, int fd);

/* ---- Names ---- */

struct file_name {
    char text[FILE_NAME_SIZE];
};

struct file_name file_name(const char *prefix, uint64_t number);

/* If the name is the prefix and then a number, gives what follows that. Else NULL. */
const char *file_name_number(const char *name, const char *prefix, uint64_t *number);

bool directory_has(const struct directory *directory, const char *name);

/* Appends every name, for next_name to read. */
int directory_list(const struct directory *directory, struct diag *diag, struct buffer *names);

/* Start with *name NULL. */
static inline bool next_name(const struct buffer *names, const char **name)
{
    *name = *name == NULL ? names->data : *name + strlen(*name) + 1;
    return names->length > 0 && *name < names->data + names->length;
}

/* Gives "" if the directory is empty. */
int directory_find_any(const struct directory *directory, struct diag *diag, char name[NAME_MAX + 1]);

/* A missing file is no error. */
int directory_remove(const struct directory *directory, struct diag *diag, const char *name);
int directory_remove_files(const struct directory *directory, struct diag *diag, const char *prefix);

/* ---- Errors ---- */

int directory_error(const struct directory *directory, struct diag *diag, int error, const char *action,
                    const char *file);
int directory_missing_file(const struct directory *directory, struct diag *diag, const char *file);
int directory_damaged_file(const struct directory *directory, struct diag *diag, const char *file);
int directory_unusable(struct diag *diag, const char *path, int error);

/* For the outcome of a call that gives 0 or an errno value. */
static inline int directory_check(const struct directory *directory, struct diag *diag, int error,
                                  const char *action, const char *file)
{
    return error == 0 ? STATUS_OK : directory_error(directory, diag, error, action, file);
}

#endif
