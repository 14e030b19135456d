/* Who may use a database, and where: permissions whatever the umask, sharing between two users, and network
 * file systems, which fstatfs and the mount table are made to report. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tests/crash/cue.h"
#include "tests/crash/disk.h"

enum {
    ANN = 61001,
    BOB = 61002,
    STRANGER = 61003,
    TEAM = 61000,
    FUSE = 0x65735546,
    NINE_P = 0x01021997
};

static uint32_t pretended_magic;
static char pretended_mounts[256];

__attribute__((visibility("default"))) int fstatfs(int fildes, struct statfs *buf)
{
    int result = (int)syscall(SYS_fstatfs, fildes, buf);
    if (pretended_magic != 0)
        buf->f_type = pretended_magic;
    return result;
}

__attribute__((visibility("default"))) FILE *fopen(const char *filename, const char *modes)
{
    if (strcmp(filename, "/proc/self/mountinfo") == 0)
        return fmemopen(pretended_mounts, strlen(pretended_mounts), modes);
    int fd = open(filename, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : fdopen(fd, modes);
}

/* Leaves every kind of file, and a second log file if `is_long`. */
static mx_conn *work_in(const char *directory, bool is_long)
{
    int descriptor;
    mx_conn *conn = sql_open(directory, "memory_budget=1M");
    sql_check(conn, mx_poll_descriptor(conn, &descriptor), "mx_poll_descriptor");
    sql_run(conn, "CREATE TABLE IF NOT EXISTS notes (body TEXT); CREATE TABLE IF NOT EXISTS of%u (n INT)",
            geteuid());
    sql_run(conn, "INSERT INTO notes VALUES (REPEAT('x', %d))", is_long ? 4500000 : 1);
    return conn;
}

/* An owner or group of -1 may be any. */
static bool all_files_have(const char *directory, mode_t mode, int owner, int group)
{
    int count = 0;
    bool have = true;
    DIR *listing = opendir(directory);
    for (struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
        struct stat file;
        if (entry->d_name[0] == '.' || fstatat(dirfd(listing), entry->d_name, &file, 0) != 0)
            continue;
        count++;
        if ((file.st_mode & ALLPERMS) == mode && (owner < 0 || file.st_uid == (uid_t)owner) &&
            (group < 0 || file.st_gid == (gid_t)group))
            continue;
        printf("# %s has mode %o, owner %u and group %u\n", entry->d_name, file.st_mode, file.st_uid,
               file.st_gid);
        have = false;
    }
    if (listing != NULL)
        closedir(listing);
    return have && count > 0;
}

static bool is_private(const char *directory)
{
    struct stat about;
    return stat(directory, &about) == 0 && (about.st_mode & ACCESSPERMS) == 0700 &&
           all_files_have(directory, 0600, -1, -1);
}

static void test_privacy(const char *directory, mode_t mask, bool exists)
{
    char copy[64];
    snprintf(copy, sizeof copy, "%s.copy", directory);
    umask(0);
    if (exists)
        mkdir(directory, 0755);
    umask(mask);
    mx_conn *conn = work_in(directory, false);
    sql_check(conn, mx_backup(conn, copy), "mx_backup");
    tap_case(is_private(directory) && is_private(copy),
             "a database in %s directory and its backup are private under umask %03o",
             exists ? "an existing" : "a new", mask);
    mx_close(conn);
    umask(022);
}

/* The engine uses the absolute path, and others cannot pass through the test's directory. */
static void become(int user)
{
    umask(077);
    if (chroot(".") != 0 || setgroups(user == STRANGER ? 0 : 1, &(gid_t){ TEAM }) != 0 ||
        setgid((gid_t)user) != 0 || setuid((uid_t)user) != 0)
        crew_fail("cannot become user %d", user);
}

static void work_and_close(int user)
{
    become(user);
    sql_check(NULL, mx_close(work_in("team", false)), "mx_close");
}

static void work_and_die(int user)
{
    become(user);
    work_in("team", true);
}

static void be_refused(int user)
{
    mx_conn *conn;
    become(user);
    int code = mx_open("team", NULL, &conn);
    if (!cue_is_error(conn, code, -ERR_CANNOT_OPEN, strerror(EACCES)))
        crew_fail("user %d is not refused", user);
}

static void share(void)
{
    DIR *listing = opendir("team");
    for (struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
        if (strcmp(entry->d_name, "..") != 0 &&
            (fchownat(dirfd(listing), entry->d_name, (uid_t)-1, TEAM, 0) != 0 ||
             fchmodat(dirfd(listing), entry->d_name, entry->d_name[0] == '.' ? 0770 : 0660, 0) != 0))
            crew_fail("cannot share %s", entry->d_name);
    }
    if (listing != NULL)
        closedir(listing);
}

static void test_users(void)
{
    if (geteuid() != 0 || mkdir("users", 0755) != 0 || mkdir("users/team", 0755) != 0 ||
        chown("users/team", ANN, ANN) != 0 || chdir("users") != 0) {
        tap_skip("several users", "only root can be them");
        return;
    }
    tap_case(crew_succeeds(work_and_close, ANN) && crew_succeeds(be_refused, BOB), "another user is refused");
    mx_conn *conn = work_in("team", false);
    tap_case(all_files_have("team", 0600, ANN, -1), "what root makes in a user's database is that user's");
    mx_close(conn);
    chmod("team", 0500);
    tap_case(crew_succeeds(be_refused, ANN), "a read-only directory is refused");
    share();
    tap_case(crew_succeeds(work_and_die, BOB) && all_files_have("team", 0660, -1, TEAM),
             "after chgrp and chmod, every file that a member makes is the group's");
    tap_case(crew_succeeds(work_and_close, ANN), "another member can recover it");
    conn = sql_open("team", NULL);
    tap_case(crew_succeeds(work_and_close, BOB) && sql_number(conn, "SELECT COUNT(*) FROM notes") == 5,
             "or join those who are in it");
    mx_close(conn);
    tap_case(crew_succeeds(be_refused, STRANGER), "a user outside the group is still refused");
}

/* `mount` is the type, source and options in the mount table. A `name` of NULL means that it is accepted. */
static void test_file_system(uint32_t magic, const char *mount, const char *name)
{
    mx_conn *conn;
    struct stat here;
    stat(".", &here);
    snprintf(pretended_mounts, sizeof pretended_mounts,
             "7 1 9999:1 / /far rw - fuse.sshfs far: rw\n8 1 %u:%u / /my\\040disk rw shared:1 - %s\n",
             major(here.st_dev), minor(here.st_dev), mount);
    pretended_magic = magic;
    const char *directory = name != NULL ? "remote" : "local";
    int code = mx_open(directory, NULL, &conn);
    char words[64];
    snprintf(words, sizeof words, "network file system (%s)", name != NULL ? name : "");
    tap_case(name != NULL ? cue_is_error(conn, code, -ERR_CANNOT_OPEN, words) && rmdir(directory) == 0
                          : code == MX_OK,
             "%s is %s", mount, name != NULL ? "refused, and nothing is written" : "accepted");
    mx_close(conn);
    pretended_magic = 0;
}

int main(void)
{
    disk_skip_syncs();
    test_privacy("open", 0, false);
    test_privacy("tight", 0377, false);
    test_privacy("old", 022, true);
    test_file_system(0x6969, "nfs4 far:/srv rw", "NFS");
    test_file_system(0xFF534D42, "cifs //far/srv rw", "CIFS");
    test_file_system(0x00C36400, "ceph far:/ rw", "Ceph");
    test_file_system(FUSE, "fuse.sshfs far:/srv rw", "sshfs");
    test_file_system(FUSE, "fuse.rclone drive: rw", "rclone");
    test_file_system(FUSE, "fuse mountpoint-s3 rw", "mountpoint-s3");
    test_file_system(FUSE, "fuse curlftpfs#ftp://far/ rw", "curlftpfs");
    test_file_system(FUSE, "fuse https://far/dav rw", "FUSE");
    test_file_system(FUSE, "fuse.novel ann@far:/srv rw", "FUSE");
    test_file_system(NINE_P, "9p far rw,trans=tcp", "9p");
    test_file_system(FUSE, "fuse.fuse-overlayfs fuse-overlayfs rw", NULL);
    test_file_system(FUSE, "fuse.mergerfs 1:2 rw", NULL);
    test_file_system(FUSE, "fuseblk /dev/sda1 rw", NULL);
    test_file_system(FUSE, "virtiofs sshfs rw", NULL);
    test_file_system(NINE_P, "9p share rw,trans=virtio", NULL);
    test_users();
    return tap_end();
}
