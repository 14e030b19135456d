/* The database directory and its format file. Nothing is written in a directory until it is known to be empty
 * or ours.
 *
 * A database is created under the marker NEW_FORMAT_FILE, which is renamed when all else is on disk. So a
 * directory is whole, or is known to be half made and is begun again. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/crash_point.h"
#include "storage/store.h"

#define NEW_FORMAT_FILE "format.mxengine-new"
#define FORMAT_PREFIX "mxengine database format "

enum {
    FORMAT_VERSION = 1,
    DIRECTORY_MODE = 0700
};

int directory_error(const struct store *store, struct diag *diag, int error, const char *action,
                    const char *file)
{
    char path[512];
    (void)snprintf(path, sizeof path, "%s/%s", store->path, file);
    return diag_system_error(diag, error, action, path);
}

static int cannot_open(struct diag *diag, const char *path, int error)
{
    char reason[128];
    if (error == ENOMEM)
        return STATUS_NO_MEMORY;
    return diag_error(diag, ERR_CANNOT_OPEN, "Cannot use %s as a database directory: %s.", path,
                      strerror_r(error, reason, sizeof reason));
}

/* A new directory is only sure to outlive a power cut once its parent has been synced. */
static int make_directory(const char *path)
{
    if (mkdir(path, DIRECTORY_MODE) != 0)
        return errno == EEXIST ? 0 : errno;
    int made = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (made < 0)
        return errno;
    int parent = openat(made, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int error = parent >= 0 && fsync(parent) != 0 ? errno : 0;
    if (parent >= 0)
        close(parent);
    close(made);
    return error;
}

/* Gives 0 or an errno value. */
static int make_directories(const char *path)
{
    char *copy = strdup(path);
    if (copy == NULL)
        return ENOMEM;
    int error = 0;
    for (char *slash = strchr(copy + 1, '/'); slash != NULL && error == 0; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        error = access(copy, F_OK) == 0 ? 0 : make_directory(copy);
        *slash = '/';
    }
    free(copy);
    return error != 0 ? error : make_directory(path);
}

int directory_open(struct store *store, struct diag *diag, const char *path)
{
    if (path[0] == '\0')
        return diag_error(diag, ERR_CANNOT_OPEN, "The name of the database directory is empty.");
    int error = access(path, F_OK) != 0 && errno == ENOENT ? make_directories(path) : 0;
    if (error != 0)
        return cannot_open(diag, path, error);

    struct stat status;
    store->directory_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->directory_fd < 0 || fstat(store->directory_fd, &status) != 0)
        return cannot_open(diag, path, errno);
    store->device = status.st_dev;
    store->inode = status.st_ino;
    store->path = realpath(path, NULL);
    return store->path == NULL ? cannot_open(diag, path, errno) : STATUS_OK;
}

/* Polls, because the holder may have been stopped and flock has no time limit. */
int directory_lock(struct store *store, struct diag *diag, int64_t patience)
{
    int64_t deadline = clock_deadline(patience);
    while (flock(store->directory_fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return diag_system_error(diag, errno, "lock", store->path);
        if (clock_steady() > deadline)
            return diag_error(diag, ERR_LOCK_TIMEOUT,
                              "Timed out waiting for another process to finish opening or closing %s.",
                              store->path);
        usleep(500);
    }
    return STATUS_OK;
}

void directory_unlock(struct store *store)
{
    flock(store->directory_fd, LOCK_UN);
}

int directory_sync(struct store *store, struct diag *diag)
{
    return fsync(store->directory_fd) == 0 ? STATUS_OK : diag_system_error(diag, errno, "sync", store->path);
}

typedef int visit_file_fn(struct store *store, struct diag *diag, const char *name, const void *context);

static int each_file(struct store *store, struct diag *diag, visit_file_fn *visit, const void *context)
{
    DIR *listing = opendir(store->path);
    if (listing == NULL)
        return diag_system_error(diag, errno, "list", store->path);
    int status = STATUS_OK;
    for (struct dirent *entry; status == STATUS_OK && (entry = readdir(listing)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = visit(store, diag, entry->d_name, context);
    }
    closedir(listing);
    return status;
}

static int remove_file(struct store *store, struct diag *diag, const char *name, const void *prefix)
{
    if (strncmp(name, prefix, strlen(prefix)) != 0 || unlinkat(store->directory_fd, name, 0) == 0)
        return STATUS_OK;
    return directory_error(store, diag, errno, "remove", name);
}

int directory_remove_files(struct store *store, struct diag *diag, const char *prefix)
{
    return each_file(store, diag, remove_file, prefix);
}

struct listing {
    const char *prefix;
    struct buffer *numbers;
};

static int list_number(struct store *store, struct diag *diag, const char *name, const void *context)
{
    (void)store;
    (void)diag;
    const struct listing *listing = context;
    size_t length = strlen(listing->prefix);
    if (strncmp(name, listing->prefix, length) != 0 || name[length] < '1' || name[length] > '9')
        return STATUS_OK;
    char *end;
    uint64_t number = strtoull(name + length, &end, 10);
    return *end == '\0' ? buffer_append(listing->numbers, &number, sizeof number) : STATUS_OK;
}

/* Appends, as an array of uint64_t, the N of each file that is named prefixN. */
int directory_list_numbers(struct store *store, struct diag *diag, const char *prefix, struct buffer *numbers)
{
    return each_file(store, diag, list_number, &(struct listing){ prefix, numbers });
}

static int stop_at_file(struct store *store, struct diag *diag, const char *name, const void *allowed)
{
    (void)store;
    (void)diag;
    return strcmp(name, allowed) == 0 ? STATUS_OK : STATUS_END;
}

int directory_is_empty(struct store *store, struct diag *diag, bool *is_empty)
{
    int status = each_file(store, diag, stop_at_file, "lost+found");
    *is_empty = status == STATUS_OK;
    return end_is_ok(status);
}

int file_read(int fd, char *bytes, size_t wanted, off_t offset, size_t *size)
{
    for (*size = 0; *size < wanted;) {
        ssize_t count = pread(fd, bytes + *size, wanted - *size, offset + (off_t)*size);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return errno;
        *size += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

static int not_a_database(struct store *store, struct diag *diag, const char *name)
{
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "%s is not an mxengine database: it holds something else (%s). Name a new or empty "
                      "directory to create one.",
                      store->path, name);
}

static int refuse_file(struct store *store, struct diag *diag, const char *name, const void *allowed)
{
    return strcmp(name, allowed) == 0 ? STATUS_OK : not_a_database(store, diag, name);
}

static int check_format(struct store *store, struct diag *diag, int fd)
{
    char text[64] = "";
    if (read(fd, text, sizeof text - 1) < 0 && errno != EISDIR)
        return directory_error(store, diag, errno, "read", FORMAT_FILE);
    char *end = text;
    unsigned long version = 0;
    if (strncmp(text, FORMAT_PREFIX, strlen(FORMAT_PREFIX)) == 0)
        version = strtoul(text + strlen(FORMAT_PREFIX), &end, 10);
    if (version == 0 || *end != '\n')
        return not_a_database(store, diag, "a file named " FORMAT_FILE " that names no format of ours");
    if (version > FORMAT_VERSION)
        return diag_error(diag, ERR_NEWER_FORMAT,
                          "%s was written in format %lu by a newer mxengine; this one reads up to format %d.",
                          store->path, version, FORMAT_VERSION);
    return STATUS_OK;
}

int directory_write_format(struct store *store, struct diag *diag, const char *name)
{
    int fd = openat(store->directory_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FILE_MODE);
    if (fd < 0)
        return directory_error(store, diag, errno, "create", name);
    int error = dprintf(fd, FORMAT_PREFIX "%d\n", FORMAT_VERSION) < 0 || fsync(fd) != 0 ? errno : 0;
    close(fd);
    return error == 0 ? directory_sync(store, diag) : directory_error(store, diag, error, "write", name);
}

static int unfinished_backup(struct diag *diag, const char *path)
{
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "%s holds a backup that is not finished. If none is running, remove the directory.",
                      path);
}

int directory_require_database(struct diag *diag, const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return cannot_open(diag, path, errno);
    int status = STATUS_OK;
    if (faccessat(fd, FORMAT_FILE, F_OK, 0) != 0 && errno == ENOENT)
        status = faccessat(fd, UNFINISHED_FILE, F_OK, 0) == 0
                     ? unfinished_backup(diag, path)
                     : diag_error(diag, ERR_CANNOT_OPEN, "%s holds no database.", path);
    close(fd);
    return status;
}

static int begin_creation(struct store *store, struct diag *diag)
{
    static const char *const leftovers[] = { SHARED_FILE, REGION_PREFIX, LOG_PREFIX, TREE_PREFIX };
    if (faccessat(store->directory_fd, UNFINISHED_FILE, F_OK, 0) == 0)
        return unfinished_backup(diag, store->path);
    if (faccessat(store->directory_fd, NEW_FORMAT_FILE, F_OK, 0) != 0) {
        TRY(each_file(store, diag, refuse_file, "lost+found"));
    } else {
        for (size_t i = 0; i < COUNT_OF(leftovers); i++)
            TRY(directory_remove_files(store, diag, leftovers[i]));
    }
    return directory_write_format(store, diag, NEW_FORMAT_FILE);
}

/* With the directory locked: accepts a database of ours, or begins to create one. */
int directory_inspect(struct store *store, struct diag *diag, bool *is_new)
{
    int fd = openat(store->directory_fd, FORMAT_FILE, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *is_new = fd < 0 && errno == ENOENT;
    if (*is_new)
        return begin_creation(store, diag);
    if (fd < 0)
        return directory_error(store, diag, errno, "open", FORMAT_FILE);
    int status = check_format(store, diag, fd);
    close(fd);
    if (status == STATUS_OK && faccessat(store->directory_fd, "DB_CONFIG", F_OK, 0) == 0)
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s holds a file named DB_CONFIG, which would override the engine's Berkeley DB "
                          "settings. Remove it.",
                          store->path);
    return status;
}

int directory_finish_creation(struct store *store, struct diag *diag)
{
    crash_point("create.before-rename");
    if (renameat(store->directory_fd, NEW_FORMAT_FILE, store->directory_fd, FORMAT_FILE) != 0)
        return directory_error(store, diag, errno, "create", FORMAT_FILE);
    return directory_sync(store, diag);
}
