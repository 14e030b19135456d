/* Refusing network file systems. On one, two machines could open the database at once, and would not see each
 * other's locks and shared memory. */
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "base/descriptor.h"
#include "base/diag.h"
#include "storage/os/directory.h"

enum {
    FUSE_MAGIC = 0x65735546
};

static const struct {
    uint32_t magic;
    const char *name;
} network_magics[] = {
    { 0x6969, "NFS" },       { 0x517B, "SMB" },        { 0xFF534D42, "CIFS" },     { 0xFE534D42, "SMB" },
    { 0x5346414F, "AFS" },   { 0x6B414653, "AFS" },    { 0x00C36400, "Ceph" },     { 0x73757245, "Coda" },
    { 0x564C, "NCP" },       { 0x0BD00BD0, "Lustre" }, { 0x47504653, "GPFS" },     { 0x01161970, "GFS2" },
    { 0x7461636F, "OCFS2" }, { 0x19830326, "BeeGFS" }, { 0x20030528, "OrangeFS" }, { 0xAAD7AAEA, "PanFS" },
};

/* Containers and virtual machines use FUSE and 9p for local disks, so those go by the mount table. A driver
 * has its name there in the type, as in fuse.sshfs, or at the start of the source, as in sshfs#host:. */
static const char *const network_drivers[] = {
    "alluxio-fuse", "blobfuse",  "blobfuse2", "ceph",     "ceph-fuse", "cubefs",  "curlftpfs",
    "davfs",        "fuse_dfs",  "gcsfuse",   "geesefs",  "glusterfs", "goofys",  "google-drive-ocamlfuse",
    "gvfsd-fuse",   "juicefs",   "kio-fuse",  "lizardfs", "mfs",       "moosefs", "mountpoint-s3",
    "nfs",          "onedriver", "ossfs",     "rclone",   "s3fs",      "s3ql",    "seaweedfs",
    "smbnetfs",     "sshfs",
};

static const char *driver_named(const char *text)
{
    size_t length = strcspn(text, "#:");
    for (size_t i = 0; i < COUNT_OF(network_drivers); i++) {
        if (strlen(network_drivers[i]) == length && strncmp(text, network_drivers[i], length) == 0)
            return network_drivers[i];
    }
    return NULL;
}

/* A URL, or user@host:path. */
static bool is_remote(const char *source)
{
    const char *at = strchr(source, '@');
    return source[0] != '/' && (strstr(source, "://") != NULL || (at != NULL && strchr(at, ':') != NULL));
}

/* Takes apart "TYPE SOURCE OPTIONS". */
static const char *network_name_of_mount(char *fields)
{
    const char *type = strsep(&fields, " ");
    const char *source = strsep(&fields, " ");
    if (fields == NULL)
        return NULL;
    if (strcmp(type, "9p") == 0)
        return strstr(fields, "trans=tcp") != NULL || strstr(fields, "trans=rdma") != NULL ? "9p" : NULL;
    if (strncmp(type, "fuse", strlen("fuse")) != 0)
        return NULL;
    const char *subtype = strchr(type, '.');
    const char *driver = driver_named(subtype != NULL ? subtype + 1 : source);
    return driver == NULL && is_remote(source) ? "FUSE" : driver;
}

/* A line is "ID PARENT MAJOR:MINOR ROOT PLACE OPTIONS... - TYPE SOURCE OPTIONS", with blanks in them escaped.
 */
static const char *network_name_in_mount_table(dev_t device)
{
    FILE *table = descriptor_open_stream("/proc/self/mountinfo");
    if (table == NULL)
        return NULL;
    char numbers[32];
    (void)snprintf(numbers, sizeof numbers, " %u:%u ", major(device), minor(device));
    const char *name = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (name == NULL && getline(&line, &capacity, table) > 0) {
        const char *found = strstr(line, numbers);
        char *separator = strstr(line, " - ");
        if (found != NULL && separator != NULL && found < separator)
            name = network_name_of_mount(separator + strlen(" - "));
    }
    free(line);
    (void)fclose(table);
    return name;
}

/* NULL for a local file system. */
static const char *network_name(const struct directory *directory)
{
    struct statfs system;
    if (fstatfs(directory->fd, &system) != 0)
        return NULL;
    if (system.f_type == FUSE_MAGIC || system.f_type == V9FS_MAGIC)
        return network_name_in_mount_table(directory->device);
    for (size_t i = 0; i < COUNT_OF(network_magics); i++) {
        if ((uint32_t)system.f_type == network_magics[i].magic)
            return network_magics[i].name;
    }
    return NULL;
}

int directory_require_local(const struct directory *directory, struct diag *diag)
{
    const char *name = network_name(directory);
    if (name == NULL)
        return STATUS_OK;
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "%s is on a network file system (%s), where processes cannot safely share a database. "
                      "Use a local disk.",
                      directory->path, name);
}
