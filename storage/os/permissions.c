/* Who may use a database. Every file that is made in it gets the permissions and the group of its format
 * file, whatever the umask, and its owner too if root makes it. So chgrp and chmod are all that sharing
 * takes. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/os/directory.h"

enum {
    READ_AND_WRITE = 0666,
    GROUP_SHIFT = 3
};

void directory_make_private(struct directory *directory)
{
    directory->access = (struct access){ .mode = FILE_MODE, .owner = geteuid() };
    (void)fchmod(directory->fd, DIRECTORY_MODE);
}

void directory_take_permissions(struct directory *directory, const struct stat *format)
{
    directory->access =
        (struct access){ (format->st_mode & READ_AND_WRITE) | FILE_MODE, format->st_uid, format->st_gid };
}

/* Gives 0 or an errno value. */
static int conform(const struct access *access, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return errno;
    mode_t mode = access->mode;
    if (file.st_uid != access->owner)
        (void)!fchown(fd, access->owner, (gid_t)-1);
    /* What was meant for one group must not go to another. */
    if ((mode & S_IRWXG) != 0 && file.st_gid != access->group && fchown(fd, (uid_t)-1, access->group) != 0)
        mode = (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << GROUP_SHIFT;
    /* The file may be another user's from before, or on a file system that has no permissions. */
    if ((file.st_mode & ALLPERMS) == mode || fchmod(fd, mode) == 0 || errno == EPERM || errno == EOPNOTSUPP)
        return 0;
    return errno;
}

int directory_adopt(const struct directory *directory, int fd)
{
    int error = fd < 0 ? 0 : conform(&directory->access, fd);
    if (error == 0)
        return fd;
    close(fd);
    errno = error;
    return -1;
}

int directory_create(const struct directory *directory, const char *name, int flags)
{
    return directory_adopt(directory, descriptor_open(directory->fd, name, flags | O_CREAT));
}
