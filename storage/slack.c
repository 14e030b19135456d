/* Keeping a tree's last page out of use.
 *
 * When the last page of a file is freed, Berkeley DB cuts it off, and first syncs the log, inside the gate
 * and whatever the durability. A queue that fills and drains would pay that every time. Free pages are used
 * again last in, first out, so a few spare ones with the file's last page freed first keep that page from
 * being used. They are made when a file that has shrunk grows again, which is when it has no other free
 * pages. */
#include "storage/database.h"

enum {
    SPARE_PAGES = 16,
    SPARE_KEY_SIZE = 24
};

void slack_note_write(struct store *store, uint64_t tree, DB *db)
{
    struct database *database = store->database;
    int known = 0;
    while (known < database->written_count && database->written[known].tree != tree)
        known++;
    if (known == database->written_count && known < WATCHED_TREES)
        database->written[database->written_count++] =
            (struct written_tree){ tree, db, handle_last_page(db) };
}

/* An entry this large has a page to itself. It is gone again before the update ends. Gives Berkeley DB's
 * result code. */
static int change_spare(DB *db, DB_TXN *update, int number, bool adds)
{
    static const char filling[PAGE_BYTES / 2];
    char name[SPARE_KEY_SIZE];
    memset(name, 0xFF, sizeof name);
    name[sizeof name - 1] = (char)number;
    DBT key = dbt_of(slice_of(name, sizeof name));
    DBT value = dbt_of(slice_of(filling, sizeof filling));
    return adds ? db->put(db, update, &key, &value, DB_NOOVERWRITE) : db->del(db, update, &key, 0);
}

/* The very last page is freed last, and is the only one that is cut off. */
static int add_spare_pages(DB *db, DB_TXN *update)
{
    int error = 0;
    int added = 0;
    while (added <= SPARE_PAGES && (error = change_spare(db, update, added, true)) == 0)
        added++;
    if (error == DB_KEYEXIST)
        error = 0;
    for (int i = added - 2; error == 0 && i >= 0; i--)
        error = change_spare(db, update, i, false);
    return error == 0 && added > 0 ? change_spare(db, update, added - 1, false) : error;
}

int slack_end_update(struct store *store)
{
    struct database *database = store->database;
    for (const struct written_tree *written = database->written;
         written < database->written + database->written_count; written++) {
        uint64_t *shrunk = &database->shared->shrunk_trees[written->tree % SHRUNK_TREES];
        uint32_t page = handle_last_page(written->db);
        if (page < written->last_page) {
            *shrunk = written->tree;
        } else if (page > written->last_page && *shrunk == written->tree) {
            *shrunk = 0;
            int error = add_spare_pages(written->db, database->update);
            if (error != 0)
                return tree_error(store, error, "write", written->tree);
        }
    }
    return STATUS_OK;
}
