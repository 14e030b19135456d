/* A session ends with its thread, or with the process if that thread is the one that exits. */
#include "esql/session.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "api/inspect.h"
#include "esql/query.h"
#include "txn/txn.h"

static _Thread_local struct session own_session;

/* The key serves only to have a session ended with its thread. */
static struct {
    pthread_once_t once;
    pthread_key_t key;
    bool has_key;
} ending = { .once = PTHREAD_ONCE_INIT };

static void free_entry(void *pointer)
{
    struct session_entry *entry = pointer;
    if (entry->query != NULL)
        arena_free(&entry->query->element_arena);
    arena_free(&entry->arena);
    free(entry);
}

static void end_session(void *pointer)
{
    struct session *session = pointer;
    (void)mx_close(session->conn);
    tdestroy(session->entries, free_entry);
    arena_free(&session->scratch);
    *session = (struct session){ 0 };
}

static void make_key(void)
{
    ending.has_key = pthread_key_create(&ending.key, end_session) == 0;
}

/* This runs after the program's own atexit functions and destructors, which may still use SQL. A signal
 * handler can exit from inside a call; that transaction is rolled back as those of other threads are, by the
 * process's death. */
__attribute__((destructor(101))) static void end_at_exit(void)
{
    struct session *session = session_of_thread();
    if (!session->is_running && (session->conn == NULL || !inspect_is_waiting(session->conn)))
        end_session(session);
}

struct session *session_of_thread(void)
{
    struct session *session = &own_session;
    if (session->conn != NULL && session->conn->txn != NULL && txn_is_inherited(session->conn->txn))
        end_session(session);
    return session;
}

static int open_connection(struct session *session)
{
    (void)mx_close(session->conn);
    session->conn = NULL;
    if (pthread_once(&ending.once, make_key) != 0 || !ending.has_key ||
        pthread_setspecific(ending.key, session) != 0)
        return STATUS_NO_MEMORY;
    TRY(mx_open(NULL, NULL, &session->conn));
    session->conn->transaction.autocommit = false;
    return STATUS_OK;
}

int session_begin_call(struct session *session)
{
    session->outcome = (struct outcome){ .command = "", .dynamic_command = "" };
    if (session->conn == NULL || session->conn->txn == NULL)
        TRY(open_connection(session));
    return call_begin(session->conn);
}

static int compare_keys(const void *left, const void *right)
{
    const struct entry_key *a = left;
    const struct entry_key *b = right;
    if (a->owner != b->owner)
        return (uintptr_t)a->owner < (uintptr_t)b->owner ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

struct session_entry *session_find(struct session *session, const struct entry_key *key)
{
    struct session_entry **node = tfind(key, &session->entries, compare_keys);
    return node == NULL ? NULL : *node;
}

int session_enter(struct session *session, const struct entry_key *key, struct session_entry **entry)
{
    *entry = session_find(session, key);
    if (*entry != NULL)
        return STATUS_OK;
    size_t name_size = strlen(key->name) + 1;
    struct session_entry *added = calloc(1, sizeof *added + name_size);
    TRY_ALLOC(added);
    added->key = (struct entry_key){ key->kind, key->owner, memcpy(added + 1, key->name, name_size) };
    if (tsearch(added, &session->entries, compare_keys) == NULL) {
        free(added);
        return STATUS_NO_MEMORY;
    }
    *entry = added;
    return STATUS_OK;
}

void session_remove(struct session *session, struct session_entry *entry)
{
    (void)tdelete(entry, &session->entries, compare_keys);
    free_entry(entry);
}
