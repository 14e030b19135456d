/* The process's table of time zones. It only grows, and takes no lock, so that a fork cannot leave it held.
 */
#include "value/zone.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/descriptor.h"
#include "value/datetime.h"
#include "value/text.h"

enum {
    NAME_SIZE = 64,
    LARGEST_FILE = 64 * 1024
};

struct zone {
    char name[NAME_SIZE];
    struct zone_rules rules;
    char file[];
};

static _Atomic(struct zone *) zones[LIMIT_ZONES]; /* zone 1 is the first */

/* Opens the entry of a directory that has this name in any case, and closes the directory. */
static int open_entry(int directory, const char *name)
{
    DIR *entries = fdopendir(directory);
    if (entries == NULL) {
        int error = errno;
        close(directory);
        errno = error;
        return -1;
    }
    const struct dirent *entry;
    while ((entry = readdir(entries)) != NULL &&
           (entry->d_name[0] == '.' || c_strcasecmp(entry->d_name, name) != 0))
        continue;
    int file = entry == NULL ? -1 : descriptor_open(directory, entry->d_name, O_RDONLY);
    int error = entry == NULL ? ENOENT : errno;
    closedir(entries);
    errno = error;
    return file;
}

/* Gives the size, or -1 and errno. */
static ssize_t read_zone_file(const char *name, char *bytes)
{
    const char *root = secure_getenv("TZDIR");
    int file = descriptor_open(AT_FDCWD, root != NULL && root[0] != '\0' ? root : "/usr/share/zoneinfo",
                               O_RDONLY | O_DIRECTORY);
    char path[NAME_SIZE];
    snprintf(path, sizeof path, "%s", name);
    for (char *rest = path; file >= 0 && rest != NULL;)
        file = open_entry(file, strsep(&rest, "/"));
    if (file < 0)
        return -1;
    ssize_t size = read(file, bytes, LARGEST_FILE);
    int error = errno;
    close(file);
    errno = error;
    return size;
}

static int refuse(struct diag *diag, struct slice name)
{
    bool is_offset = name.length > 0 && strchr("+-0123456789", name.data[0]) != NULL;
    return diag_error(
        diag, ERR_BAD_ZONE, "There is no time zone %s. %s", value_quote_text(name).text,
        is_offset ? "The sign of a bare offset can be read either way. For two hours ahead of UTC, write "
                    "'Etc/GMT-2'."
                  : "Write a name such as 'Europe/Berlin' or 'UTC'. The names come from the package tzdata.");
}

static int read_rules(struct diag *diag, struct zone *zone)
{
    struct slice name = slice_of_string(zone->name);
    if (c_strcasecmp(zone->name, "UTC") == 0)
        return zone_rules_read_posix(slice_of_string("UTC0"), &zone->rules) ? STATUS_OK : refuse(diag, name);
    ssize_t size = read_zone_file(zone->name, zone->file);
    if (size < 0 && errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
        return diag_system_error(diag, errno, "read the time zone", zone->name);
    bool is_valid = size < 0 ? zone_rules_read_posix(name, &zone->rules)
                             : zone_rules_read_file(slice_of(zone->file, (size_t)size), &zone->rules);
    return is_valid ? STATUS_OK : refuse(diag, name);
}

/* Its memory is mapped, so that the part which the file leaves unused costs nothing. */
static int load(struct diag *diag, struct slice name, _Atomic(struct zone *) *place)
{
    size_t size = sizeof(struct zone) + LARGEST_FILE;
    struct zone *zone = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (zone == MAP_FAILED)
        return STATUS_NO_MEMORY;
    slice_copy(zone->name, name);
    int status = read_rules(diag, zone);
    struct zone *none = NULL;
    if (status != STATUS_OK || !atomic_compare_exchange_strong(place, &none, zone))
        munmap(zone, size);
    return status;
}

int zone_find(struct diag *diag, struct slice name, uint16_t *zone)
{
    name = text_without_padding(name);
    if (name.length == 0 || name.length >= NAME_SIZE || memchr(name.data, '\0', name.length) != NULL)
        return refuse(diag, name);
    for (int i = 0; i < LIMIT_ZONES; i++) {
        if (zones[i] == NULL)
            TRY(load(diag, name, &zones[i]));
        const char *known = atomic_load(&zones[i])->name;
        *zone = (uint16_t)(i + 1);
        if (known[name.length] == '\0' && c_strncasecmp(known, name.data, name.length) == 0)
            return STATUS_OK;
    }
    return diag_error(diag, ERR_LIMIT, "A process can use at most %d time zones.", LIMIT_ZONES);
}

struct zone_period zone_period(uint16_t zone, int64_t utc)
{
    if (zone == 0)
        return (struct zone_period){ .abbreviation = "UTC" };
    utc = MIN(MAX(utc, DATETIME_FIRST), DATETIME_LAST);
    return zone_rules_period(&atomic_load(&zones[zone - 1])->rules,
                             (utc - DATETIME_FIRST) / MICROSECONDS_PER_SECOND +
                                 DATETIME_FIRST / MICROSECONDS_PER_SECOND);
}

static int64_t offset_at(uint16_t zone, int64_t utc)
{
    return zone == 0 ? 0 : zone_period(zone, utc).offset * MICROSECONDS_PER_SECOND;
}

int64_t zone_to_local(uint16_t zone, int64_t utc)
{
    return utc + offset_at(zone, utc);
}

int64_t zone_to_utc(uint16_t zone, int64_t local)
{
    int64_t later = offset_at(zone, local + MICROSECONDS_PER_DAY);
    if (offset_at(zone, local - later) == later)
        return local - later;
    return local - offset_at(zone, local - MICROSECONDS_PER_DAY);
}
