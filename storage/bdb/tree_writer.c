/* One Berkeley DB handle in an environment of its own, with its writes sent to a pending file. While many
 * entries come for the end of the tree, or many in a row are deleted, the handle is closed and the pages are
 * written directly. */
#include "storage/bdb/tree_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "storage/bdb/io_hooks.h"
#include "storage/bdb/rand_state.h"
#include "storage/btree/appender.h"
#include "storage/btree/leaf_remover.h"
#include "storage/os/file.h"

enum {
    CACHE_BYTES = 256 * 1024, /* keys come in order, so only one path through the tree is in use */
    PUTS_BEFORE_APPENDING = 64
};

enum mode {
    THROUGH_HANDLE,
    APPENDING,
    REMOVING
};

struct tree_writer {
    const struct directory *directory;
    struct diag *diag;
    struct pending_file pending;
    struct io_context io;
    DB_ENV *env;
    DB *db;
    DBC *cursor;
    int puts; /* since the handle was opened */
    enum mode mode;
    struct page_writer pages; /* in the other two modes */
    union {
        struct appender appender;
        struct leaf_remover remover;
    };
};

static int outcome(struct tree_writer *writer, int error)
{
    error = io_end(&writer->io, error);
    if (error == 0)
        return STATUS_OK;
    struct tree_file file = { .directory = writer->directory, .tree = writer->pending.tree };
    struct file_name name = file_name(TREE_PREFIX, file.tree);
    if (error == EBADMSG)
        return tree_file_bad_page(&file, writer->diag, writer->io.bad_page);
    return error > 0 && error != EINVAL
               ? directory_error(writer->directory, writer->diag, error, "write", name.text)
               : directory_damaged_file(writer->directory, writer->diag, name.text);
}

static int count_pages(struct tree_writer *writer, uint64_t generation, uint32_t *count)
{
    struct tree_file file = { .directory = writer->directory, .tree = writer->pending.tree };
    int status = tree_file_open(&file, writer->diag, generation);
    *count = file.last_page + 1;

    tree_file_close(&file);
    return status == STATUS_END ? directory_missing_file(writer->directory, writer->diag,
                                                         file_name(TREE_PREFIX, file.tree).text)
                                : status;
}

/* Gives Berkeley DB's result code. */
static int open_tree(struct tree_writer *writer, const char *name)
{
    char path[PATH_MAX + FILE_NAME_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", writer->directory->home, name);
    int error = environment_open(NULL, CACHE_BYTES, 0, NULL, &writer->env);
    if (error == 0)
        error = db_create(&writer->db, writer->env, 0);
    if (error == 0)
        error = writer->db->set_pagesize(writer->db, PAGE_BYTES);
    if (error == 0)
        error = writer->db->set_flags(writer->db, DB_CHKSUM);
    if (error != 0)
        return error;
    rand_state_set_aside();
    error = writer->db->open(writer->db, NULL, path, NULL, DB_BTREE,
                             writer->pending.kind == PENDING_NEW ? DB_CREATE : 0, FILE_MODE);
    rand_state_restore();
    return error != 0 ? error : writer->db->cursor(writer->db, NULL, &writer->cursor, DB_CURSOR_BULK);
}

static int open_handle(struct tree_writer *writer)
{
    bool is_delta = writer->pending.kind == PENDING_DELTA;
    if (is_delta)
        TRY(count_pages(writer, writer->pending.generation, &writer->io.page_count));
    struct file_name name =
        is_delta ? file_name(TREE_PREFIX, writer->pending.tree) : pending_name(writer->pending);
    writer->puts = 0;
    io_begin(&writer->io);
    return outcome(writer, open_tree(writer, name.text));
}

int tree_writer_open(const struct directory *directory, struct diag *diag, struct pending_file pending,
                     struct tree_writer **writer)
{
    struct tree_writer *opened = *writer = malloc(sizeof *opened);
    TRY_ALLOC(opened);
    struct file_name name = pending_name(pending);
    *opened = (struct tree_writer){ .directory = directory,
                                    .diag = diag,
                                    .pending = pending,
                                    .io = { .skips_syncs = true, .is_tree = true } };
    opened->io.delta_fd = directory_create(directory, name.text, O_RDWR);
    if (opened->io.delta_fd < 0)
        return directory_error(directory, diag, errno, "create", name.text);
    if (pending.kind == PENDING_DELTA)
        TRY(count_pages(opened, NO_PENDING, &opened->io.kept_pages));
    return open_handle(opened);
}

static int close_tree(struct tree_writer *writer)
{
    int error = writer->cursor == NULL ? 0 : writer->cursor->close(writer->cursor);
    int db_error = writer->db == NULL ? 0 : writer->db->close(writer->db, 0);
    int env_error = writer->env == NULL ? 0 : writer->env->close(writer->env, 0);
    writer->cursor = NULL;
    writer->db = NULL;
    writer->env = NULL;
    return error != 0 ? error : db_error != 0 ? db_error : env_error;
}

static int delete_through_handle(struct tree_writer *writer, struct slice key)
{
    DBT key_dbt = dbt_of(key);
    DBT no_value = { .flags = DB_DBT_PARTIAL | DB_DBT_USERMEM };
    io_begin(&writer->io);
    int error = writer->cursor->get(writer->cursor, &key_dbt, &no_value, DB_SET);
    if (error == 0)
        error = writer->cursor->del(writer->cursor, 0);
    return outcome(writer, error == DB_NOTFOUND ? 0 : error);
}

static int leave_handle(struct tree_writer *writer, enum mode mode)
{
    io_begin(&writer->io);
    TRY(outcome(writer, close_tree(writer)));
    writer->mode = mode;
    return page_writer_open(&writer->pages, writer->directory, writer->diag, writer->pending,
                            writer->io.delta_fd, writer->io.kept_pages);
}

/* The handle is opened again if it is to be used, or the remover has left some entries to it. */
static int leave_pages(struct tree_writer *writer, int status, bool needs_handle)
{
    enum mode mode = writer->mode;
    if (mode == THROUGH_HANDLE)
        return status;
    writer->mode = THROUGH_HANDLE;
    if (status >= 0)
        status = first_error(status, mode == APPENDING ? appender_finish(&writer->appender)
                                                       : leaf_remover_finish(&writer->remover));
    status = page_writer_close(&writer->pages, status);
    size_t left = status >= 0 && mode == REMOVING ? writer->remover.named : 0;
    if (status >= 0 && (needs_handle || left > 0))
        TRY(open_handle(writer));
    for (size_t entry = 0; entry < left; entry++)
        TRY(delete_through_handle(writer, leaf_remover_key(&writer->remover, entry)));
    return status;
}

/* The disk is set to work at once, so that the sync at the end of the merge is short. */
int tree_writer_close(struct tree_writer **writer, int status)
{
    struct tree_writer *closed = *writer;
    if (closed == NULL)
        return status;
    int fd;
    status = leave_pages(closed, status, false);
    io_begin(&closed->io);
    if (closed->cursor != NULL && closed->db->fd(closed->db, &fd) == 0)
        (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    status = first_error(status, outcome(closed, close_tree(closed)));
    (void)sync_file_range(closed->io.delta_fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    file_close(&closed->io.delta_fd);
    free(closed);
    *writer = NULL;
    return status;
}

/* If the last put was at the end. */
static int start_appending(struct tree_writer *writer)
{
    DBT nothing[2] = { { .flags = DB_DBT_PARTIAL | DB_DBT_USERMEM },
                       { .flags = DB_DBT_PARTIAL | DB_DBT_USERMEM } };
    io_begin(&writer->io);
    int error = writer->cursor->get(writer->cursor, &nothing[0], &nothing[1], DB_NEXT);
    TRY(outcome(writer, error == DB_NOTFOUND ? 0 : error));
    if (error == 0)
        return STATUS_OK;
    TRY(leave_handle(writer, APPENDING));
    return appender_start(&writer->appender, &writer->pages);
}

int tree_writer_put(struct tree_writer *writer, struct slice key, struct slice value)
{
    int status = writer->mode == APPENDING ? appender_add(&writer->appender, key, value) : STATUS_END;
    if (status != STATUS_END)
        return status;
    TRY(leave_pages(writer, STATUS_OK, true));
    DBT key_dbt = dbt_of(key);
    DBT value_dbt = dbt_of(value);
    io_begin(&writer->io);
    TRY(outcome(writer, writer->cursor->put(writer->cursor, &key_dbt, &value_dbt, DB_KEYLAST)));
    return ++writer->puts % PUTS_BEFORE_APPENDING == 0 ? start_appending(writer) : STATUS_OK;
}

int tree_writer_delete(struct tree_writer *writer, struct slice key)
{
    int status = writer->mode == REMOVING ? leaf_remover_delete(&writer->remover, key) : STATUS_END;
    if (status != STATUS_END)
        return status;
    TRY(leave_pages(writer, STATUS_OK, true));
    return delete_through_handle(writer, key);
}

int tree_writer_expect_deletes(struct tree_writer *writer, struct slice key)
{
    if (writer->mode != THROUGH_HANDLE)
        return STATUS_OK;
    TRY(leave_handle(writer, REMOVING));
    return leaf_remover_start(&writer->remover, &writer->pages, key);
}
