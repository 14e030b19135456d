/* Beside the directory, and named by inode:
 *
 *     disk/live.N      a hard link, which keeps the file's latest bytes and its inode number
 *     disk/synced.N    its bytes at its last sync
 *     disk/names       "N name" for each entry at the directory's last sync
 *
 * A sync copies first and returns afterwards, so whatever a process was told is durable is in the copy. */
#include "tests/crash/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MODEL "disk"

enum {
    BLOCK = 4096,
    SECTOR = 512,
    PATH_SIZE = 320
};

static const char *watched;
static bool skips_syncs;
static int (*before_fdatasync)(void);
static int (*before_fsync)(void);

struct path {
    char text[PATH_SIZE];
};

static struct path model_path(const char *kind, ino_t inode)
{
    struct path path;
    snprintf(path.text, sizeof path.text, MODEL "/%s.%lu", kind, (unsigned long)inode);
    return path;
}

static struct path path_in(const char *directory, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", directory, name);
    return path;
}

static int create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (fd < 0)
        crew_fail("cannot create %s", path);
    return fd;
}

/* Copies the sectors of a file, if it exists, each with a chance of so many percent. */
static void copy_blocks(const char *from_path, int to, unsigned percent, uint64_t *random)
{
    int from = open(from_path, O_RDONLY);
    if (from < 0)
        return;
    char block[BLOCK];
    off_t unit = percent == 100 ? BLOCK : SECTOR;
    for (off_t at = lseek(from, 0, SEEK_DATA); at >= 0; at = lseek(from, at + unit, SEEK_DATA)) {
        ssize_t size =
            percent == 100 || crew_random(random, 100) < percent ? pread(from, block, (size_t)unit, at) : 0;
        if (size > 0 && pwrite(to, block, (size_t)size, at) != size)
            crew_fail("cannot copy %s", from_path);
    }
    close(from);
}

static void keep_file(const char *path, ino_t inode)
{
    int copy = create(MODEL "/next");
    copy_blocks(path, copy, 100, NULL);
    close(copy);
    linkat(AT_FDCWD, path, AT_FDCWD, model_path("live", inode).text, AT_SYMLINK_FOLLOW);
    rename(MODEL "/next", model_path("synced", inode).text);
}

static void keep_names(bool with_bytes)
{
    int names = create(MODEL "/next-names");
    DIR *listing = opendir(watched);
    for (struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
        struct path path = path_in(watched, entry->d_name);
        if (entry->d_name[0] == '.')
            continue;
        link(path.text, model_path("live", entry->d_ino).text);
        dprintf(names, "%lu %s\n", (unsigned long)entry->d_ino, entry->d_name);
        if (with_bytes)
            keep_file(path.text, entry->d_ino);
    }
    if (listing != NULL)
        closedir(listing);
    close(names);
    rename(MODEL "/next-names", MODEL "/names");
}

static int model_sync(int fd, long call)
{
    struct stat file;
    struct stat directory;
    if (skips_syncs)
        return 0;
    if (watched == NULL || fstat(fd, &file) != 0 || stat(watched, &directory) != 0)
        return (int)syscall(call, fd);
    int lock = open(MODEL, O_RDONLY);
    flock(lock, LOCK_EX);
    if (S_ISREG(file.st_mode)) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        keep_file(path, file.st_ino);
    } else if (file.st_ino == directory.st_ino) {
        keep_names(false);
    }
    close(lock);
    return 0;
}

static int sync_unless_failed(int (*hook)(void), int fd, long call)
{
    int error = hook == NULL ? 0 : hook();
    if (error == 0)
        return model_sync(fd, call);
    errno = error;
    return -1;
}

__attribute__((visibility("default"))) int fsync(int fd)
{
    return sync_unless_failed(before_fsync, fd, SYS_fsync);
}

__attribute__((visibility("default"))) int fdatasync(int fildes)
{
    return sync_unless_failed(before_fdatasync, fildes, SYS_fdatasync);
}

void disk_skip_syncs(void)
{
    skips_syncs = true;
}

void disk_intercept(int (*hook)(void))
{
    before_fdatasync = hook;
}

void disk_intercept_fsync(int (*hook)(void))
{
    before_fsync = hook;
}

static void empty(const char *directory)
{
    DIR *listing = opendir(directory);
    if (listing == NULL)
        return;
    for (struct dirent *entry; (entry = readdir(listing)) != NULL;)
        unlink(path_in(directory, entry->d_name).text);
    closedir(listing);
}

void disk_watch(const char *directory)
{
    mkdir(MODEL, 0700);
    watched = directory;
    keep_names(true);
}

void disk_cut_power(unsigned percent_kept, uint64_t *random)
{
    FILE *names = fopen(MODEL "/names", "r");
    if (names == NULL)
        crew_fail("the model of the disk has no names");
    empty(watched);
    for (char line[PATH_SIZE]; fgets(line, sizeof line, names) != NULL;) {
        char *name;
        ino_t inode = strtoul(line, &name, 10);
        name[strcspn(name, "\n")] = '\0';
        int file = create(MODEL "/next");
        copy_blocks(model_path("synced", inode).text, file, 100, random);
        copy_blocks(model_path("live", inode).text, file, percent_kept, random);
        close(file);
        link(model_path("live", inode).text, path_in(watched, name + 1).text);
        file = create(path_in(watched, name + 1).text);
        copy_blocks(MODEL "/next", file, 100, NULL);
        close(file);
    }
    fclose(names);
    empty(MODEL);
    watched = NULL;
}
