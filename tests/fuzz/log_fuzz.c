/* The write-ahead log, as recovery reads it. The first byte says what the rest is: a whole file, what follows
 * a good header, or the entries of a record whose checksum is right. Opening must give the entries or an
 * error. */
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/database.h"
#include "storage/tree.h"
#include "tests/fuzz/fuzz.h"

#define DATABASE "log"

enum part {
    WHOLE_FILE,
    AFTER_HEADER,
    ENTRIES,
    PART_COUNT
};

static const struct store_options options = { .memtable_bytes = 1 << 20, .patience = FOREVER };

/* A database that was left with one generation begun, and that generation's header. */
static struct wal_header begin(void)
{
    struct diag diag = { 0 };
    struct store store;
    uint64_t commit;
    FUZZ_REQUIRE(store_open(&store, &diag, DATABASE, &options) == STATUS_OK &&
                 store_latch(&store) == STATUS_OK);
    FUZZ_REQUIRE(counter_take(&store, COUNTER_COMMIT, 1, &commit) == STATUS_OK);
    struct wal_header header = wal_present_file(&store.database->wal)->header;
    store_unlatch(&store);
    wal_present_file(&store.database->wal)->offset = 0; /* so closing makes no checkpoint */
    FUZZ_REQUIRE(store_close(&store) == STATUS_OK);
    return header;
}

static void write_log(const struct wal_header *header, enum part part, struct slice input)
{
    struct buffer file = { 0 };
    struct record_header record = { .length = sizeof record + input.length, .last = { 1 } };
    FUZZ_REQUIRE(buffer_append(&file, header, part == WHOLE_FILE ? 0 : sizeof *header) == STATUS_OK &&
                 buffer_append(&file, &record, part == ENTRIES ? sizeof record : 0) == STATUS_OK &&
                 buffer_append_slice(&file, input) == STATUS_OK);
    if (part == ENTRIES) {
        record.checksum = checksum_after(header->checksum, file.data + sizeof *header, record.length);
        memcpy(file.data + sizeof *header, &record, sizeof record);
    }
    int fd = open(DATABASE "/wal.1", O_WRONLY | O_TRUNC);
    FUZZ_REQUIRE(fd >= 0 && file_write(fd, file.data, file.length, 0) == 0 && close(fd) == 0);
    buffer_free(&file);
}

static void read_trees(struct store *store)
{
    struct buffer trees = { 0 };
    struct tree_batch batch = { 0 };
    FUZZ_REQUIRE(store_latch(store) == STATUS_OK);
    for (size_t i = 0, count = tree_list(store, &trees) == STATUS_OK ? trees.length / sizeof(uint64_t) : 0;
         i < count; i++) {
        struct tree_request request = { .tree = ((const uint64_t *)trees.data)[i],
                                        .backward = i % 2 != 0,
                                        .bytes = 1 << 20 };
        int status = tree_read(store, &request, &batch);
        FUZZ_REQUIRE(status == STATUS_OK || status == -ERR_DAMAGED);
        for (int j = 1; status == STATUS_OK && j < batch.count; j++)
            FUZZ_REQUIRE((slice_compare(batch.entries[j - 1].key, batch.entries[j].key) > 0) ==
                         request.backward);
    }
    store_unlatch(store);
    tree_batch_free(&batch);
    buffer_free(&trees);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct wal_header header;
    if (header.generation == 0)
        header = begin();
    if (size == 0)
        return 0;
    write_log(&header, data[0] % PART_COUNT, slice_of(data + 1, size - 1));
    struct diag diag = { 0 };
    struct store store;
    int status = store_open(&store, &diag, DATABASE, &options);
    FUZZ_REQUIRE(status == STATUS_OK || status == -ERR_DAMAGED);
    if (status == STATUS_OK) {
        read_trees(&store);
        wal_present_file(&store.database->wal)->offset = 0;
    }
    FUZZ_REQUIRE(store_close(&store) == STATUS_OK);
    return 0;
}
