/* Who may use a database. Every file that is made in it gets the permissions and the group of its format
 * file, whatever the umask, and its owner too if root makes it. So chgrp and chmod are all that sharing
 * takes. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/database.h"

enum {
    READ_AND_WRITE = 0666,
    GROUP_SHIFT = 3
};

/* The directory of another owner stays as that owner has it; the files are private all the same. */
void access_make_private(struct database *database)
{
    database->access = (struct access){ .mode = FILE_MODE, .owner = geteuid() };
    (void)fchmod(database->directory_fd, DIRECTORY_MODE);
}

void access_take_from(struct database *database, const struct stat *format)
{
    database->access =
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

int access_adopt(const struct database *database, int fd)
{
    int error = fd < 0 ? 0 : conform(&database->access, fd);
    if (error == 0)
        return fd;
    close(fd);
    errno = error;
    return -1;
}

int access_create(const struct database *database, const char *name, int flags)
{
    return access_adopt(database, descriptor_open(database->directory_fd, name, flags | O_CREAT));
}
