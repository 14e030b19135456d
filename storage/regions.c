/* Where Berkeley DB has mapped its regions. It leaves them mapped when it fails to open or is closed after a
 * panic, and does not say where they are; the kernel does. The process may have the same files mapped for
 * another store, as a second copy of the library does, so ours are those that appear while we open. Nobody
 * else maps them meanwhile, because we hold the gate. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/descriptor.h"
#include "storage/database.h"

/* "START-END MODE OFFSET DEVICE INODE PATH" */
static bool parse_region(const char *line, struct mapping *mapping)
{
    const char *name = strrchr(line, '/');
    int inode_at = 0;
    if (name == NULL || strncmp(name + 1, REGION_PREFIX, strlen(REGION_PREFIX)) != 0 ||
        sscanf(line, "%p-%p %*s %*s %*s %n", &mapping->start, &mapping->end, &inode_at) != 2)
        return false;
    mapping->inode = strtoull(line + inode_at, NULL, 10);
    return true;
}

static bool is_listed(const struct regions *regions, struct mapping mapping)
{
    for (int i = 0; i < regions->count; i++) {
        if (regions->mappings[i].start == mapping.start && regions->mappings[i].inode == mapping.inode)
            return true;
    }
    return false;
}

static bool is_in(const char *line, const char *directory)
{
    const char *path = strchr(line, '/');
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && path + length == strrchr(path, '/');
}

/* Those in `directory` that are not `known`; or, if that is NULL, those that are. */
static void find(const char *directory, const struct regions *known, struct regions *found)
{
    *found = (struct regions){ 0 };
    FILE *maps = descriptor_open_stream("/proc/self/maps");
    if (maps == NULL)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (found->count < REGION_MAPPINGS && getline(&line, &capacity, maps) > 0) {
        struct mapping mapping;
        if (parse_region(line, &mapping) &&
            (directory == NULL ? is_listed(known, mapping)
                               : is_in(line, directory) && !is_listed(known, mapping)))
            found->mappings[found->count++] = mapping;
    }
    found->is_complete = feof(maps);
    free(line);
    (void)fclose(maps);
}

void regions_list(const struct database *database, struct regions *before)
{
    find(database->path, &(struct regions){ 0 }, before);
}

void regions_note_new(struct database *database, const struct regions *before)
{
    database->regions.count = 0;
    if (before->is_complete)
        find(database->path, before, &database->regions);
}

/* Berkeley DB may have unmapped some, and their addresses may be in other use. */
void regions_unmap(struct database *database)
{
    struct regions left;
    find(NULL, &database->regions, &left);
    for (const struct mapping *each = left.mappings; each < left.mappings + left.count; each++)
        munmap(each->start, (size_t)((char *)each->end - (char *)each->start));
}
