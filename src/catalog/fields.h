/* Tagged fields, of which stored definitions are made: a varint tag, a varint length, and that many bytes.
 *
 * Fields are written and read in order of tag. A number that is 0, a flag that is false and a text that is
 * NULL are left out. Writers and readers remember their first failure and do nothing after it, so the status
 * is looked at once, at the end. */
#ifndef CATALOG_FIELDS_H
#define CATALOG_FIELDS_H

#include "base/arena.h"
#include "base/buffer.h"

/* A zeroed writer is ready. */
struct field_writer {
    struct buffer bytes;
    int status;
};

void field_put_text(struct field_writer *writer, int tag, const char *text);
void field_put_number(struct field_writer *writer, int tag, uint64_t number);

/* Puts what another writer holds as one field, and frees it. */
void field_put_nested(struct field_writer *writer, int tag, struct field_writer *nested);

struct field_reader {
    struct slice rest;
    struct arena *arena; /* for texts */
    int status;          /* STATUS_NO_MEMORY, or -ERR_DAMAGED for the caller to describe */
};

/* Each takes the next field if it has this tag. */
bool field_take_bytes(struct field_reader *reader, int tag, struct slice *bytes);
const char *field_take_text(struct field_reader *reader, int tag); /* UTF-8 with no NUL in it */
uint64_t field_take_number(struct field_reader *reader, int tag, uint64_t most);
bool field_take_flag(struct field_reader *reader, int tag);

/* Takes a field that holds fields. Close `nested` with field_end. */
bool field_take_nested(struct field_reader *reader, int tag, struct field_reader *nested);

/* Fails the reader with a status, unless that is STATUS_OK. */
void field_note(struct field_reader *reader, int status);

/* Fails the reader as damaged unless the condition holds. */
void field_require(struct field_reader *reader, bool condition);

/* The reader's status. A field that was not taken is damage. */
int field_end(struct field_reader *reader);

#endif
