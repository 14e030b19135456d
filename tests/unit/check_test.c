/* mx_check against real damage: entries written behind the engine's back, and pages changed on disk. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "session/session.h"
#include "storage/btree/page.h"
#include "storage/tree.h"
#include "tests/unit/connect.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

#define SHOP                                                                                                 \
    "CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1), (2);"                                    \
    "CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(3) CONSTRAINT one UNIQUE, n SMALLINT NOT NULL"         \
    " CONSTRAINT small CHECK (100 / n > 1), parent LARGEINT CONSTRAINT up REFERENCES p);"                    \
    "INSERT INTO t VALUES (1, 'a', 1, 1), (2, NULL, 2, NULL), (3, NULL, 3, 2)"

#define LONG_ROWS                                                                                            \
    "CREATE TABLE d (n INT); INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"         \
    "CREATE TABLE t (k TEXT PRIMARY KEY); INSERT INTO t SELECT REPEAT('k', 100 + 200 * c.n) ||"              \
    " CAST(a.n * 10 + b.n AS TEXT) FROM d a, d b, d c; DELETE FROM t WHERE k LIKE '%7'"

static mx_conn *conn;
static char faults[16384];

static void note_fault(void *context, const mx_condition *fault)
{
    size_t length = strlen(faults);
    CU_ASSERT(context == faults && fault->code == MX_DAMAGED);
    snprintf(faults + length, sizeof faults - length, "%s\n", fault->message);
}

/* The faults must be these: as many, each with its words, in order. */
static void assert_faults(const char *const *wanted)
{
    faults[0] = '\0';
    int code = mx_check(conn, note_fault, faults);
    bool matches = code == (*wanted == NULL ? MX_OK : MX_DAMAGED);
    const char *line = faults;
    for (; matches && *wanted != NULL; wanted++) {
        const char *words = strstr(line, *wanted);
        matches = words != NULL && words < strchr(line, '\n');
        line += matches ? strcspn(line, "\n") + 1 : 0;
    }
    UNIT_ASSERT_TEXT(matches && *line == '\0' ? "as wanted" : faults, "as wanted");
}

#define ASSERT_FAULTS(...) assert_faults((const char *const[]){ __VA_ARGS__, NULL })

static const struct layout *layout_of(const char *table)
{
    CU_ASSERT_EQUAL_FATAL(catalog_refresh(conn->txn, &conn->diag, &conn->catalog), STATUS_OK);
    return &catalog_find_table(conn->catalog, &(struct object_name){ "MX", "PUBLIC", table })->layout;
}

/* No value is a delete. */
static void write_entry(uint64_t tree, struct slice key, struct slice value)
{
    uint64_t owner = layout_of("T")->id;
    struct backend *backend = txn_backend(conn->txn);
    CU_ASSERT_EQUAL_FATAL(backend_latch(backend), STATUS_OK);
    int status = value.data == NULL ? batch_delete(&backend->batch, tree, key)
                                    : batch_put(&backend->batch, tree, key, value);
    CU_ASSERT_EQUAL(backend_write(backend, status), STATUS_OK);
    struct table_state *table;
    CU_ASSERT_EQUAL_FATAL(shared_table(&backend->store, owner, &table), STATUS_OK);
    table->last_commit = counter_last(&backend->store, COUNTER_COMMIT);
    backend_unlatch(backend);
}

enum {
    PUT_ROW = 1,
    PUT_ENTRY = 2,
    DELETE_ENTRY = 4,
    NO_VALUE = -1
};

/* Writes a row of T under the key `place`, or its entry in the index ONE, or both. */
static void forge(int what, int place, int id, const char *code, int n, int parent)
{
    const struct layout *layout = layout_of("T");
    struct value values[] = { value_exact(place),
                              { .bytes = slice_of(code, strlen(code)) },
                              n == NO_VALUE ? value_null() : value_exact(n),
                              value_exact(parent) };
    struct buffer key = { 0 };
    struct buffer row = { 0 };
    CU_ASSERT_EQUAL(layout_append_key(&key, layout, 1, values), STATUS_OK);
    char entry[] = { 1, (char)key.length };
    CU_ASSERT_EQUAL(layout_append_key(&key, layout, 0, values), STATUS_OK);
    values[0] = value_exact(id);
    CU_ASSERT(buffer_append(&row, "\1\0", 2) == STATUS_OK &&
              row_encode(&row, layout->types, values, 4) == STATUS_OK);
    if (what & PUT_ROW)
        write_entry(layout->id, slice_from(buffer_slice(&key), (size_t)entry[1]), buffer_slice(&row));
    if (what & (PUT_ENTRY | DELETE_ENTRY))
        write_entry(layout->keys[1].tree, buffer_slice(&key),
                    slice_of(what & PUT_ENTRY ? entry : NULL, sizeof entry));
    buffer_free(&key);
    buffer_free(&row);
}

static void values_of_every_type_are_whole(void)
{
    conn = connect_afresh(
        "CREATE TABLE t (a CHAR(3), b BOOLEAN, c NUMERIC(20,2), d REAL, e DATE, f TIME(2), g TIMESTAMP,"
        " h INTERVAL DAY TO SECOND, i BLOB, j TEXT CHECK (j <> '')); CREATE INDEX i ON t (a DESC, d, g);"
        "INSERT INTO t VALUES ('é', TRUE, -1.5, 0.1, DATE '2026-01-31', TIME '01:02:03.45', "
        "CURRENT_TIMESTAMP,"
        " INTERVAL '1 02:03:04' DAY TO SECOND, X'FF', 'x'); INSERT INTO t (a) VALUES (NULL);"
        "ALTER TABLE t ADD COLUMN k INT DEFAULT 4 NOT NULL; CREATE UNIQUE INDEX k ON t (k, b)");
    assert_faults((const char *const[]){ NULL });
    mx_close(conn);
}

static void each_constraint_is_held_against_the_rows(void)
{
    conn = connect_afresh(SHOP);
    forge(PUT_ROW | PUT_ENTRY, 4, 4, "b", 4, 1);
    assert_faults((const char *const[]){ NULL });
    forge(PUT_ROW | PUT_ENTRY, 5, 5, "a", 5, 1);
    forge(PUT_ROW | PUT_ENTRY, 6, 6, "c", NO_VALUE, 1);
    forge(PUT_ROW | PUT_ENTRY, 7, 7, "d", 500, 9);
    forge(PUT_ROW | PUT_ENTRY, 8, 8, "e", 0, 1);
    ASSERT_FAULTS("Table MX.PUBLIC.T: the row with (ID) = (6) has NULL in the NOT NULL column N",
                  "(ID) = (7) has no parent for the foreign key UP",
                  "is unique, but the row with (ID) = (5) is not the first with (CODE) = ('a')",
                  "(ID) = (7) violates the constraint SMALL", "SMALL cannot be tested on every row");
    mx_close(conn);
}

static void an_index_is_held_against_its_table_both_ways(void)
{
    conn = connect_afresh(SHOP);
    forge(DELETE_ENTRY, 1, 1, "a", 1, 1);
    forge(PUT_ENTRY, 9, 9, "b", 1, 1);
    forge(PUT_ENTRY, 2, 2, "c", 1, 1);
    write_entry(layout_of("T")->keys[1].tree, slice_of("\0", 1), slice_of("\1\77", 2));
    ASSERT_FAULTS("X'00' cannot be read", "has no row", "does not match its row, with (ID) = (2)",
                  "ONE of MX.PUBLIC.T has no entry for the row with (ID) = (1)");
    mx_close(conn);
}

static void rows_must_decode_and_fit_their_types_and_keys(void)
{
    conn = connect_afresh(SHOP "; ALTER TABLE t DROP CONSTRAINT small");
    forge(PUT_ROW | PUT_ENTRY, 4, 4, "long", 1, 1);
    forge(PUT_ROW | PUT_ENTRY, 5, 5, "\377", 1, 1);
    forge(PUT_ROW | PUT_ENTRY, 6, 6, "b", 40000, 1);
    forge(PUT_ROW | PUT_ENTRY, 7, 70, "c", 1, 1);
    write_entry(layout_of("T")->id, slice_of("\0", 1), slice_of("\1\0\3", 3));
    write_entry(layout_of("T")->id, slice_of("\0\1", 2), slice_of("\377\377\177\0\0", 5));
    write_entry(layout_of("T")->id, slice_of("\0\2", 2), slice_of("\377", 1));
    ASSERT_FAULTS("X'0001' was written by no commit", "X'0002' was written by no commit",
                  "X'00' cannot be read", "(ID) = (4), column CODE has a value that is no VARCHAR(3)",
                  "(ID) = (5), column CODE", "(ID) = (6), column N has a value that is no SMALLINT",
                  "(ID) = (70) is stored under another key");
    mx_close(conn);
}

static void trees_files_and_owners_must_agree(void)
{
    conn = connect_afresh(SHOP);
    char directory[4096];
    char path[4200];
    char stray[4200];
    write_entry(999, slice_of("k", 1), slice_of("v", 1));
    snprintf(directory, sizeof directory, "%s", mx_directory(conn));
    snprintf(path, sizeof path, "%s/tree.%d", directory, (int)layout_of("T")->keys[1].tree);
    snprintf(stray, sizeof stray, "%s/tree.500", directory);
    mx_close(conn);
    CU_ASSERT_EQUAL(rename(path, stray), 0);
    CU_ASSERT_EQUAL_FATAL(mx_open_existing(directory, NULL, &conn), MX_OK);
    ASSERT_FAULTS("tree.500 is no part of the database", "is missing. The file holds index",
                  "Tree 999 has entries, but belongs to no table");
    mx_close(conn);
}

static void make_checksum_right(char *page)
{
    uint32_t sum = 0;
    memset(page + PAGE_CHECKSUM, 0, sizeof sum);
    for (size_t i = 0; i < PAGE_BYTES; i++)
        sum = sum * 33 + (unsigned char)page[i];
    memcpy(page + PAGE_CHECKSUM, &sum, sizeof sum);
}

/* Each changes a byte of the last page of its type. */
static const struct harm {
    enum page_type type;
    int offset; /* if negative, into the page's third item */
    char bits;
    bool keeps_checksum;
    const char *fault;
} harms[] = {
    { PAGE_LEAF, 2000, 1, false, "fails its checksum. The file holds table MX.PUBLIC.T" },
    { PAGE_FREE, 2000, 1, false, "fails its checksum" },
    { PAGE_LEAF, PAGE_NEXT + 1, 0x40, true, "is not linked" },
    { PAGE_LEAF, PAGE_PREVIOUS + 1, 0x40, true, "is not linked" },
    { PAGE_LEAF, PAGE_LEVEL, 2, true, "is not the kind of page" },
    { PAGE_LEAF, PAGE_ITEM_COUNT, 1, true, "impossible number" },
    { PAGE_LEAF, -ITEM_KIND, 4, true, "has an entry that cannot be read" },
    { PAGE_LEAF, PAGE_HEADER_SIZE + 5, 0x40, true, "has an entry that cannot be read" },
    { PAGE_BRANCH, -(ITEM_PAGE + 2), 1, true, "the file ends before it" },
    { PAGE_OVERFLOW, PAGE_OVERFLOW_LENGTH, 1, true, "long entry" },
    { PAGE_FREE, PAGE_TYPE, PAGE_LEAF, true, "is listed as free" },
};

static void try_harm(const char *directory, int fd, const struct harm *harm)
{
    char whole[PAGE_BYTES];
    char page[PAGE_BYTES];
    off_t place = lseek(fd, 0, SEEK_END);
    do {
        place -= PAGE_BYTES;
        CU_ASSERT_FATAL(place > 0 && pread(fd, whole, PAGE_BYTES, place) == PAGE_BYTES);
    } while (whole[PAGE_TYPE] != (char)harm->type || page_u32(whole, PAGE_NUMBER) == 0);
    memcpy(page, whole, PAGE_BYTES);
    size_t at = harm->offset > 0 ? (size_t)harm->offset
                                 : page_u16(page, PAGE_HEADER_SIZE + 4) + (size_t)-harm->offset;
    page[at] = (char)(page[at] ^ harm->bits);
    if (harm->keeps_checksum)
        make_checksum_right(page);
    CU_ASSERT_EQUAL(pwrite(fd, page, PAGE_BYTES, place), PAGE_BYTES);
    CU_ASSERT_EQUAL_FATAL(mx_open_existing(directory, NULL, &conn), MX_OK);
    ASSERT_FAULTS(harm->fault);
    mx_close(conn);
    CU_ASSERT_EQUAL(pwrite(fd, whole, PAGE_BYTES, place), PAGE_BYTES);
}

static int close_and_open_file(char directory[4096])
{
    char path[4200];
    assert_faults((const char *const[]){ NULL });
    snprintf(directory, 4096, "%s", mx_directory(conn));
    snprintf(path, sizeof path, "%s/tree.%d", directory, (int)layout_of("T")->id);
    mx_close(conn);
    return open(path, O_RDWR);
}

static void damaged_pages_are_named(void)
{
    char directory[4096];
    conn = connect_afresh(LONG_ROWS);
    int fd = close_and_open_file(directory);
    for (size_t i = 0; i < COUNT_OF(harms); i++)
        try_harm(directory, fd, &harms[i]);
    close(fd);

    conn = connect_afresh(SHOP);
    fd = close_and_open_file(directory);
    try_harm(directory, fd, &(struct harm){ PAGE_LEAF, -LEAF_ITEM_HEADER, 0x40, true, "out of order" });
    close(fd);
}

UNIT_SUITE(UNIT_CASE(values_of_every_type_are_whole), UNIT_CASE(each_constraint_is_held_against_the_rows),
           UNIT_CASE(an_index_is_held_against_its_table_both_ways),
           UNIT_CASE(rows_must_decode_and_fit_their_types_and_keys),
           UNIT_CASE(trees_files_and_owners_must_agree), UNIT_CASE(damaged_pages_are_named))
