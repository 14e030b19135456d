/* Making the log's files. */
#include "storage/wal/wal.h"
#include "tests/unit/unit.h"

static ino_t inode_of(const struct directory *directory, uint64_t generation)
{
    struct stat file;
    return fstatat(directory->fd, file_name(WAL_PREFIX, generation).text, &file, 0) == 0 ? file.st_ino : 0;
}

static void a_retired_file_is_used_again_but_replaces_none(void)
{
    struct diag diag = { 0 };
    struct directory directory = { .fd = -1 };
    struct wal wal = { .directory = &directory };
    CU_ASSERT_FATAL(directory_open(&directory, &diag, "logs") == STATUS_OK);
    CU_ASSERT_EQUAL(wal_prepare_file(&wal, &diag, 1, 0), STATUS_OK);
    ino_t first = inode_of(&directory, 1);
    CU_ASSERT_EQUAL(wal_prepare_file(&wal, &diag, 3, 1), STATUS_OK);
    CU_ASSERT_EQUAL(inode_of(&directory, 3), first);

    CU_ASSERT_EQUAL(wal_prepare_file(&wal, &diag, 5, 0), STATUS_OK);
    ino_t made = inode_of(&directory, 5);
    CU_ASSERT_EQUAL(wal_prepare_file(&wal, &diag, 5, 3), STATUS_OK);
    CU_ASSERT_EQUAL(inode_of(&directory, 5), made);
    directory_close(&directory);
}

UNIT_SUITE(UNIT_CASE(a_retired_file_is_used_again_but_replaces_none))
