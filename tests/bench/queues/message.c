/* Makes and verifies messages. */
#include "tests/bench/queues/message.h"

#include <string.h>

#include "tests/crash/crew.h"

void message_make(struct message *message, int64_t number, int64_t now)
{
    message->number = number;
    message->sent_at = now;
    for (size_t i = 0; i < sizeof message->filling; i++)
        message->filling[i] = (unsigned char)((uint64_t)number + i);
}

void message_read(struct message *message, const void *bytes, size_t length)
{
    if (bytes == NULL || length != MESSAGE_BYTES)
        crew_fail("a message of %zu bytes arrived", length);
    struct message head;
    memcpy(&head, bytes, offsetof(struct message, filling));
    message_make(message, head.number, head.sent_at);
    if (memcmp(message, bytes, MESSAGE_BYTES) != 0)
        crew_fail("message %lld arrived damaged", (long long)message->number);
}
