/* The database directory: making it, locking it, and listing and removing the names in it. */
#include "storage/os/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/c_locale.h"
#include "base/characters.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/diag.h"
#include "storage/os/file.h"

int directory_error(const struct directory *directory, struct diag *diag, int error, const char *action,
                    const char *file)
{
    char path[512];
    (void)snprintf(path, sizeof path, "%s/%s", directory->path, file);
    return diag_system_error(diag, error, action, path);
}

int directory_missing_file(const struct directory *directory, struct diag *diag, const char *file)
{
    return diag_error(diag, ERR_DAMAGED, "The database is damaged: the file %s/%s is missing.",
                      directory->path, file);
}

int directory_unusable(struct diag *diag, const char *path, int error)
{
    if (error == ENOMEM)
        return STATUS_NO_MEMORY;
    if (error == ENOSPC || error == EDQUOT)
        return diag_system_error(diag, error, "make", path);
    return diag_error(diag, ERR_CANNOT_OPEN, "Cannot use %s as a database directory: %s.", path,
                      c_strerror(error));
}

/* A new directory is only sure to outlive a power cut once its parent has been synced. */
static int make_directory(const char *path)
{
    if (mkdir(path, DIRECTORY_MODE) != 0)
        return errno == EEXIST ? 0 : errno;
    (void)chmod(path, DIRECTORY_MODE); /* whatever the umask */
    int made = descriptor_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (made < 0)
        return errno;
    int parent = descriptor_open(made, "..", O_RDONLY | O_DIRECTORY);
    int error = parent >= 0 && TEMP_FAILURE_RETRY(fsync(parent)) != 0 ? errno : 0;
    file_close(&parent);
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

/* Berkeley DB takes no descriptor for a directory, only a path. */
static void find_home(struct directory *directory)
{
    struct stat found;
    (void)snprintf(directory->descriptor_path, sizeof directory->descriptor_path, "/proc/thread-self/fd/%d",
                   directory->fd);
    bool leads_there = stat(directory->descriptor_path, &found) == 0 && found.st_dev == directory->device &&
                       found.st_ino == directory->inode;
    directory->home = leads_there ? directory->descriptor_path : directory->path;
}

int directory_open(struct directory *directory, struct diag *diag, const char *path)
{
    if (path[0] == '\0')
        return diag_error(diag, ERR_CANNOT_OPEN, "The name of the database directory is empty.");
    int error = access(path, F_OK) != 0 && errno == ENOENT ? make_directories(path) : 0;
    if (error != 0)
        return directory_unusable(diag, path, error);

    struct stat status;
    directory->fd = descriptor_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (directory->fd < 0 || fstat(directory->fd, &status) != 0)
        return directory_unusable(diag, path, errno);
    directory->device = status.st_dev;
    directory->inode = status.st_ino;
    directory->path = realpath(path, NULL);
    if (directory->path == NULL)
        return directory_unusable(diag, path, errno);
    find_home(directory);
    return STATUS_OK;
}

int directory_lock(struct directory *directory, struct diag *diag, int64_t patience)
{
    int64_t deadline = clock_deadline(patience);
    while (flock(directory->fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return diag_system_error(diag, errno, "lock", directory->path);
        if (clock_steady() > deadline)
            return diag_error(diag, ERR_LOCK_TIMEOUT,
                              "Timed out waiting for another process to finish opening or closing %s.",
                              directory->path);
        usleep(500);
    }
    return STATUS_OK;
}

void directory_unlock(struct directory *directory)
{
    flock(directory->fd, LOCK_UN);
}

int directory_sync(const struct directory *directory, struct diag *diag)
{
    return TEMP_FAILURE_RETRY(fsync(directory->fd)) == 0
               ? STATUS_OK
               : diag_system_error(diag, errno, "sync", directory->path);
}

static int each_file(const struct directory *directory, struct diag *diag,
                     int (*visit)(void *context, const char *name), void *context)
{
    bool were_reserved = descriptor_reserve_standard();
    DIR *listing = opendir(directory->home);
    descriptor_release_standard(were_reserved);
    if (listing == NULL)
        return diag_system_error(diag, errno, "list", directory->path);
    int status = STATUS_OK;
    for (struct dirent *entry; status == STATUS_OK && (entry = readdir(listing)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = visit(context, entry->d_name);
    }
    closedir(listing);
    return status;
}

static int collect_name(void *names, const char *name)
{
    return buffer_append(names, name, strlen(name) + 1);
}

int directory_list(const struct directory *directory, struct diag *diag, struct buffer *names)
{
    return each_file(directory, diag, collect_name, names);
}

int directory_remove_files(const struct directory *directory, struct diag *diag, const char *prefix)
{
    struct buffer names = { 0 };
    int status = directory_list(directory, diag, &names);
    for (const char *name = NULL; status == STATUS_OK && next_name(&names, &name);) {
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            status = directory_remove(directory, diag, name);
    }
    buffer_free(&names);
    return status;
}

static int stop_at_file(void *found, const char *name)
{
    if (strcmp(name, "lost+found") == 0)
        return STATUS_OK;
    (void)snprintf(found, NAME_MAX + 1, "%s", name);
    return STATUS_END;
}

int directory_find_any(const struct directory *directory, struct diag *diag, char name[NAME_MAX + 1])
{
    name[0] = '\0';
    return end_is_ok(each_file(directory, diag, stop_at_file, name));
}

void directory_close(struct directory *directory)
{
    file_close(&directory->fd);
    free(directory->path);
    *directory = (struct directory){ .fd = -1 };
}

/* Takes apart an absolute path that has no links in it. */
static bool is_within(char *path, const struct directory *database)
{
    for (char *slash = path + strlen(path); slash != NULL; slash = strrchr(path, '/')) {
        struct stat directory;
        *slash = '\0';
        if (stat(path, &directory) == 0 && directory.st_dev == database->device &&
            directory.st_ino == database->inode)
            return true;
    }
    return false;
}

int directory_require_outside(const struct directory *directory, struct diag *diag, const char *purpose,
                              const char *path)
{
    struct stat found;
    char *name = strdup(path);
    TRY_ALLOC(name);
    char *real = realpath(lstat(path, &found) == 0 ? name : dirname(name), NULL);
    int error = real == NULL ? errno : 0;
    bool is_inside = real != NULL && is_within(real, directory);
    free(real);
    free(name);
    if (error == ENOMEM)
        return STATUS_NO_MEMORY;
    if (error == 0 && !is_inside)
        return STATUS_OK;
    return diag_error(diag, ERR_CANNOT_OPEN, "Cannot %s into %s: %s.", purpose, path,
                      is_inside ? "it is the database's own directory, or lies inside it"
                                : c_strerror(error));
}

int directory_sync_file(const struct directory *directory, struct diag *diag, const char *name)
{
    int fd = descriptor_open(directory->fd, name, O_RDONLY);
    int error = fd < 0 ? errno : file_sync(fd);
    file_close(&fd);
    return directory_check(directory, diag, error, "sync", name);
}

struct file_name file_name(const char *prefix, uint64_t number)
{
    struct file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%" PRIu64, prefix, number);
    return name;
}

const char *file_name_number(const char *name, const char *prefix, uint64_t *number)
{
    size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0 || !character_is_digit(name[length]))
        return NULL;
    char *end;
    *number = strtoull(name + length, &end, 10);
    return end;
}

bool directory_has(const struct directory *directory, const char *name)
{
    return faccessat(directory->fd, name, F_OK, 0) == 0;
}

int directory_damaged_file(const struct directory *directory, struct diag *diag, const char *file)
{
    return diag_error(diag, ERR_DAMAGED, "The database is damaged: %s/%s is cut short or overwritten.",
                      directory->path, file);
}

int directory_remove(const struct directory *directory, struct diag *diag, const char *name)
{
    return unlinkat(directory->fd, name, 0) == 0 || errno == ENOENT
               ? STATUS_OK
               : directory_error(directory, diag, errno, "remove", name);
}
