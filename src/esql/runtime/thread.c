/* Each thread's state for embedded SQL: its connection, and a tree of its statements, cursors and names.
 * It is freed when the thread ends, or with the process if that thread is the one that exits. */
#include "esql/runtime/thread.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "api/inspect.h"
#include "esql/runtime/descriptor.h"
#include "esql/runtime/query.h"
#include "txn/txn.h"

static _Thread_local struct esql_thread own_thread;

/* The key serves only to have a session ended with its thread. */
static struct {
    pthread_once_t once;
    pthread_key_t key;
    bool has_key;
} at_thread_exit = { .once = PTHREAD_ONCE_INIT };

static void free_entry(void *pointer)
{
    struct thread_entry *entry = pointer;
    if (entry->query != NULL)
        arena_free(&entry->query->element_arena);
    descriptor_free(entry->descriptor);
    arena_free(&entry->arena);
    free(entry);
}

static void end_thread(void *pointer)
{
    struct esql_thread *thread = pointer;
    (void)mx_close(thread->conn);
    tdestroy(thread->entries, free_entry);
    arena_free(&thread->scratch);
    *thread = (struct esql_thread){ 0 };
}

static void make_key(void)
{
    at_thread_exit.has_key = pthread_key_create(&at_thread_exit.key, end_thread) == 0;
}

/* This runs after the program's own atexit functions and destructors, which may still use SQL. A signal
 * handler can exit from inside a call; that transaction is rolled back as those of other threads are, by the
 * process's death. */
__attribute__((destructor(101))) static void end_at_exit(void)
{
    struct esql_thread *thread = thread_current();
    if (!thread->is_running && (thread->conn == NULL || !inspect_is_waiting(thread->conn)))
        end_thread(thread);
}

struct esql_thread *thread_current(void)
{
    struct esql_thread *thread = &own_thread;
    if (thread->conn != NULL && thread->conn->txn != NULL && txn_is_inherited(thread->conn->txn))
        end_thread(thread);
    return thread;
}

static int open_connection(struct esql_thread *thread)
{
    (void)mx_close(thread->conn);
    thread->conn = NULL;
    if (pthread_once(&at_thread_exit.once, make_key) != 0 || !at_thread_exit.has_key ||
        pthread_setspecific(at_thread_exit.key, thread) != 0)
        return STATUS_NO_MEMORY;
    TRY(mx_open(NULL, NULL, &thread->conn));
    thread->conn->transaction.autocommit = false;
    return STATUS_OK;
}

int thread_begin_call(struct esql_thread *thread)
{
    thread->outcome = (struct outcome){ .command = "", .dynamic_command = "" };
    thread->compound = (struct compound_run){ 0 };
    if (thread->conn == NULL || thread->conn->txn == NULL)
        TRY(open_connection(thread));
    return call_begin(thread->conn);
}

static int compare_keys(const void *left, const void *right)
{
    const struct entry_key *a = left;
    const struct entry_key *b = right;
    if (a->owner != b->owner)
        return (uintptr_t)a->owner < (uintptr_t)b->owner ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

struct thread_entry *thread_find(struct esql_thread *thread, const struct entry_key *key)
{
    struct thread_entry **node = tfind(key, &thread->entries, compare_keys);
    return node == NULL ? NULL : *node;
}

int thread_enter(struct esql_thread *thread, const struct entry_key *key, struct thread_entry **entry)
{
    *entry = thread_find(thread, key);
    if (*entry != NULL)
        return STATUS_OK;
    size_t name_size = strlen(key->name) + 1;
    struct thread_entry *added = calloc(1, sizeof *added + name_size);
    TRY_ALLOC(added);
    added->key = (struct entry_key){ key->kind, key->owner, memcpy(added + 1, key->name, name_size) };
    if (tsearch(added, &thread->entries, compare_keys) == NULL) {
        free(added);
        return STATUS_NO_MEMORY;
    }
    *entry = added;
    return STATUS_OK;
}

void thread_remove(struct esql_thread *thread, struct thread_entry *entry)
{
    (void)tdelete(entry, &thread->entries, compare_keys);
    free_entry(entry);
}
