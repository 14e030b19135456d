/* A backend's status: its program and the statement that it is running, in shared memory for the
 * monitoring views. */
#ifndef TXN_SHM_STATUS_H
#define TXN_SHM_STATUS_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/bytes.h"

struct backend;

enum {
    STATUS_PROGRAM_BYTES = 64,
    STATUS_TEXT_BYTES = 1024,
    STATUS_TEXTS = 8,
    STATUS_HELD_BYTES = 16 * 1024,
};

enum call_phase {
    CALL_NONE,
    CALL_RUNNING,
    CALL_WAITING
};

/* Its owner writes it outside the latch, and may stop or die half way. */
struct status_text {
    _Atomic uint32_t version; /* odd while it is being written */
    _Atomic uint32_t length;
    _Atomic uint64_t words[STATUS_TEXT_BYTES / sizeof(uint64_t)];
};

/* There are several texts, so that a loop over a few prepared statements copies none. */
struct backend_status {
    char program[STATUS_PROGRAM_BYTES];
    atomic_int phase; /* an enum call_phase */
    atomic_int shown; /* which of the texts */
    struct status_text texts[STATUS_TEXTS];
    _Alignas(uint64_t) char held_rows[STATUS_HELD_BYTES]; /* under the latch */
};

/* Under the latch that takes the slot. */
int status_start(struct backend *backend);

/* After APPLICATION_NAME has changed. */
int status_show_program(struct backend *backend);

/* The statement that the connection is at. A text is copied only once for as long as its `number`, which
 * stands for no other text, is in frequent use. 0 is for a text that is run once. */
void status_show_statement(struct backend *backend, uint64_t number, struct slice text);

/* Both texts are UTF-8, and empty if they are not known. */
void status_read(const struct backend_status *backend_status, char program[STATUS_PROGRAM_BYTES],
                 char statement[STATUS_TEXT_BYTES]);

#endif
