/* The 100 bytes that every system carries. All but the time follow from the number, so damage shows. */
#ifndef TESTS_BENCH_QUEUES_MESSAGE_H
#define TESTS_BENCH_QUEUES_MESSAGE_H

#include <stddef.h>
#include <stdint.h>

enum {
    MESSAGE_BYTES = 100,
    MESSAGE_FAREWELL = -1 /* the number that tells a consumer to stop */
};

/* The first MESSAGE_BYTES are sent. */
struct message {
    int64_t number;
    int64_t sent_at;
    unsigned char filling[MESSAGE_BYTES - 2 * sizeof(int64_t)];
};

void message_make(struct message *message, int64_t number, int64_t now);

/* Ends the process unless the bytes are a message. */
void message_read(struct message *message, const void *bytes, size_t length);

#endif
