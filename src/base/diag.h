/* The diagnostics area: the error and the warnings of one API call.
 *
 * It never allocates, so that it works when memory has run out. The first error is kept, and stands first;
 * later ones are consequences of it and are dropped. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/object_name.h"
#include "base/status.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum {
    DIAG_MAX_CONDITIONS = 8,
    DIAG_MESSAGE_SIZE = 1024,
    DIAG_NAME_SIZE = 4 * LIMIT_NAME_CHARACTERS + 1
};

/* A stretch of the statement's text, in bytes. A negative offset means that the place is not known. */
struct span {
    int offset;
    int length;
};

#define NO_SPAN ((struct span){ -1, 0 })

struct condition {
    int code; /* negative for an error, positive for a warning */
    char sqlstate[6];
    struct span span;
    char message[DIAG_MESSAGE_SIZE]; /* whole sentences; always UTF-8 */
};

/* What the error concerns. A name that is not known is empty. */
struct subject {
    char catalog[DIAG_NAME_SIZE];
    char schema[DIAG_NAME_SIZE];
    char table[DIAG_NAME_SIZE];
    char column[DIAG_NAME_SIZE];
    char constraint[DIAG_NAME_SIZE];
};

struct diag {
    int count;
    int row;          /* of the rowset, that the error concerns; or -1 */
    bool has_subject; /* set anew by each error */
    struct condition conditions[DIAG_MAX_CONDITIONS];
    struct subject subject;

    /* Whether its reader may not be told what a table's rows hold. NULL if it always may. */
    bool (*hides_rows)(const struct diag *diag, uint64_t table);
};

static inline void diag_clear(struct diag *diag)
{
    diag->count = 0;
}

static inline bool diag_failed(const struct diag *diag)
{
    return diag->count > 0 && diag->conditions[0].code < 0;
}

/* Records a condition; use the macros below. A warning that is there already is not repeated. */
void diag_add(struct diag *diag, int code, struct span span, const char *format, ...) PRINTF_LIKE(4);

/* Record an error and give its status: `return diag_error(diag, ERR_OVERFLOW, "...");`. They are macros so
 * that the compiler and the analyser see that the status is never STATUS_OK. */
#define diag_error_at(diag, number, span, ...)                                                               \
    (diag_add(diag, -(int)(number), span, __VA_ARGS__), -(int)(number))
#define diag_error(diag, number, ...) diag_error_at(diag, number, NO_SPAN, __VA_ARGS__)
#define diag_warning(diag, number, ...) diag_add(diag, (int)(number), NO_SPAN, __VA_ARGS__)

/* Records a failed system call as "Cannot <action> <path>: <reason>."; `error` decides the number. */
int diag_system_error(struct diag *diag, int error, const char *action, const char *path);

/* Adds a sentence to the error's message, for a caller that knows the column or row it concerns. */
void diag_append(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

/* Gives the error a place if it has none. Returns `status`. */
int diag_locate(struct diag *diag, int status, struct span span);

/* Says what the error with this status concerns, unless that has been said. Any name may be NULL. */
void diag_set_subject(struct diag *diag, int status, const struct object_name *table, const char *column,
                      const char *constraint);

/* The same, and returns `status`, in sight of the compiler and the analyser. */
static inline int diag_about(struct diag *diag, int status, const struct object_name *table,
                             const char *column, const char *constraint)
{
    if (status < 0)
        diag_set_subject(diag, status, table, column, constraint);
    return status;
}

/* Makes the error a warning with this number, whose message begins with `preface`. */
void diag_demote_error(struct diag *diag, int number, const char *preface);

/* Forgets the error and keeps the warnings, for a caller that has another way to go on. */
void diag_forget_error(struct diag *diag);

#endif
