/* What came of a command, and how commands and replies cross between the player and an actor. */
#ifndef TESTS_SUPPORT_REPLY_H
#define TESTS_SUPPORT_REPLY_H

#include "base/buffer.h"

enum reply_kind {
    REPLY_OK,
    REPLY_ROWS,
    REPLY_END,
    REPLY_ERROR,
    REPLY_BLOCKS,
    REPLY_FAULT /* no answer of the engine's, so it matches no outcome: a crash, a hang, a senseless step */
};

enum reply_text {
    TEXT_MESSAGE,  /* of an error or a fault */
    TEXT_WARNINGS, /* a line each: the number, a space, the message */
    TEXT_COLUMNS,
    TEXT_TYPES,
    TEXT_ROWS, /* as an outcome spells them */
    TEXT_COUNT
};

/* A zeroed reply is plain success. */
struct reply {
    struct {
        int64_t kind;
        int64_t error;
        int64_t changed;
        int64_t rows;
    } head;
    struct buffer texts[TEXT_COUNT];
};

void reply_fault(struct reply *reply, const char *message);
void reply_free(struct reply *reply);

/* Each is false if the other side has gone. */
bool send_bytes(int socket, const void *bytes, size_t length);
bool receive_bytes(int socket, void *bytes, size_t length);
bool send_text(int socket, const char *text);
bool receive_text(int socket, struct buffer *text);
bool send_reply(int socket, const struct reply *reply);
bool receive_reply(int socket, struct reply *reply);

#endif
