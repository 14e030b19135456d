/* Process ids that carry their pid namespace. The upper half of the word is the inode of the namespace, or
 * 0 where /proc is not mounted. */
#include "base/process.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static uint32_t own_namespace(void)
{
    struct stat about;
    return stat("/proc/self/ns/pid", &about) == 0 ? (uint32_t)about.st_ino : 0;
}

uint64_t process_self(void)
{
    return (uint64_t)own_namespace() << 32 | (uint32_t)getpid();
}

int process_pid(uint64_t process)
{
    return process >> 32 == own_namespace() ? (int)(uint32_t)process : 0;
}

struct process_name process_name(uint64_t process)
{
    struct process_name name;
    (void)snprintf(name.text, sizeof name.text, "%u%s", (unsigned)process,
                   process_pid(process) == 0 ? " of another pid namespace" : "");
    return name;
}
