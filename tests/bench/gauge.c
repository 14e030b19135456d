/* Reads /proc. */
#include "tests/bench/gauge.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/crash/crew.h"

static int64_t number_after(pid_t pid, const char *file, const char *label)
{
    char path[64];
    char text[4096];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    FILE *stream = fopen(path, "r");
    if (stream == NULL)
        crew_fail("cannot read %s", path);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    fclose(stream);
    const char *found = strstr(text, label);
    if (found == NULL)
        crew_fail("%s has no %s", path, label);
    return strtoll(found + strlen(label), NULL, 10);
}

int64_t gauge_cpu_nanoseconds(pid_t pid)
{
    return number_after(pid, "schedstat", "");
}

int64_t gauge_sleeps(pid_t pid)
{
    return number_after(pid, "status", "\nvoluntary_ctxt_switches:");
}

int64_t gauge_private_kilobytes(pid_t pid)
{
    return number_after(pid, "status", "RssAnon:");
}

int64_t gauge_directory_kilobytes(const char *directory)
{
    int64_t blocks = 0;
    DIR *listing = opendir(directory);
    if (listing == NULL)
        crew_fail("cannot list %s", directory);
    for (struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        struct stat file;
        if (fstatat(dirfd(listing), entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode))
            blocks += file.st_blocks;
    }
    closedir(listing);
    return blocks / 2;
}

bool gauge_is_wanted(const char *part, int argc, char **argv)
{
    bool is_wanted = argc == 1;
    for (int arg = 1; arg < argc; arg++)
        is_wanted |= strcmp(argv[arg], part) == 0;
    return is_wanted;
}
