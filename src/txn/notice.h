/* What the board holds only for those who watch: a table's counts, and a connection's notice. */
#ifndef TXN_NOTICE_H
#define TXN_NOTICE_H

#include <stdatomic.h>
#include <stdint.h>

/* Rows, since the table's entry on the board was made. */
struct table_counts {
    int64_t published;
    int64_t consumed;
    int64_t rolled_back;
    int64_t discarded;
    int64_t uncomputable; /* times that a consumer passed one over */
};

enum {
    NOTICE_PROGRAM_BYTES = 64,
    NOTICE_TEXT_BYTES = 1024,
    NOTICE_TEXTS = 8,
};

enum call_phase {
    CALL_NONE,
    CALL_RUNNING,
    CALL_WAITING
};

/* Its owner writes it outside any visit, and may stop or die half way. */
struct notice_text {
    _Atomic uint32_t version; /* odd while it is being written */
    _Atomic uint32_t length;
    _Atomic uint64_t words[NOTICE_TEXT_BYTES / sizeof(uint64_t)];
};

/* There are several texts, so that a loop over a few prepared statements copies none. */
struct notice {
    char program[NOTICE_PROGRAM_BYTES];
    atomic_int phase; /* an enum call_phase */
    atomic_int shown; /* which of the texts */
    struct notice_text texts[NOTICE_TEXTS];
};

#endif
