/* Writing a backend's status, and reading another's. It is written without the latch, so a reader trusts
 * nothing in it. */
#include "txn/shm/status.h"

#include <errno.h>
#include <stdio.h>

#include "base/utf8.h"
#include "storage/store.h"
#include "txn/shm/backend.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"

enum {
    WORD = sizeof(uint64_t),
    READ_TRIES = 100
};

int status_start(struct backend *backend)
{
    struct backend_status *backend_status = &backend->shared->statuses[backend->store.slot];
    TRY(store_reserve_area(&backend->store, backend_status, sizeof *backend_status));

    backend_status->phase = CALL_NONE;
    backend_status->shown = 0;
    backend_status->texts[0].length = 0;
    for (int i = 0; i < STATUS_TEXTS; i++)
        backend_status->texts[i].version = 0;
    backend->backend_status = backend_status;
    return status_show_program(backend);
}

int status_show_program(struct backend *backend)
{
    const char *name = backend->settings->application;
    TRY(store_latch(&backend->store));
    (void)snprintf(backend->backend_status->program, STATUS_PROGRAM_BYTES, "%s",
                   name[0] != '\0' ? name : program_invocation_short_name);
    store_unlatch(&backend->store);
    return STATUS_OK;
}

static void write_text(struct status_text *place, struct slice text)
{
    size_t length = text.length < STATUS_TEXT_BYTES ? text.length : STATUS_TEXT_BYTES - 1;
    uint32_t version = atomic_load_explicit(&place->version, memory_order_relaxed);
    atomic_store_explicit(&place->version, version + 1, memory_order_relaxed);
    for (size_t at = 0; at < length; at += WORD) {
        uint64_t word = 0;
        memcpy(&word, text.data + at, length - at < WORD ? length - at : WORD);
        atomic_store_explicit(&place->words[at / WORD], word, memory_order_release);
    }
    atomic_store_explicit(&place->length, (uint32_t)length, memory_order_release);
    atomic_store_explicit(&place->version, version + 2, memory_order_release);
}

void status_show_statement(struct backend *backend, uint64_t number, struct slice text)
{
    int place = number == 0 ? 0 : 1 + (int)(number % (STATUS_TEXTS - 1));
    if (number == 0 || backend->shown_statements[place] != number)
        write_text(&backend->backend_status->texts[place], text);
    backend->shown_statements[place] = number;
    atomic_store_explicit(&backend->backend_status->shown, place, memory_order_release);
}

/* False if it changed meanwhile. */
static bool read_text(const struct status_text *place, char text[STATUS_TEXT_BYTES])
{
    uint32_t version = place->version;
    size_t length = place->length % STATUS_TEXT_BYTES;
    for (size_t at = 0; at < length; at += WORD) {
        uint64_t word = place->words[at / WORD];
        memcpy(text + at, &word, WORD);
    }
    text[length] = '\0';
    return version % 2 == 0 && place->version == version;
}

/* A text may have been cut inside a character, and a program's name is any bytes. */
static void make_utf8(char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; (at += utf8_valid_prefix(text + at, length - at)) < length;)
        text[at] = '?';
}

void status_read(const struct backend_status *backend_status, char program[STATUS_PROGRAM_BYTES],
                 char statement[STATUS_TEXT_BYTES])
{
    memcpy(program, backend_status->program, STATUS_PROGRAM_BYTES);
    program[STATUS_PROGRAM_BYTES - 1] = '\0';
    make_utf8(program);

    bool is_whole = false;
    for (int tries = 0; tries < READ_TRIES && !is_whole; tries++)
        is_whole =
            read_text(&backend_status->texts[(unsigned)backend_status->shown % STATUS_TEXTS], statement);
    if (!is_whole)
        statement[0] = '\0';
    make_utf8(statement);
}
