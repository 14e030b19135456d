/* Commands and replies on a socket. Both ends are the same program, so numbers go as they are in memory. */
#include "tests/support/reply.h"

#include <errno.h>
#include <sys/socket.h>

#include "tests/support/text.h"

void reply_fault(struct reply *reply, const char *message)
{
    reply->head.kind = REPLY_FAULT;
    reply->texts[TEXT_MESSAGE].length = 0;
    text_add(&reply->texts[TEXT_MESSAGE], message);
}

void reply_free(struct reply *reply)
{
    for (int i = 0; i < TEXT_COUNT; i++)
        buffer_free(&reply->texts[i]);
    *reply = (struct reply){ 0 };
}

bool send_bytes(int socket, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool receive_bytes(int socket, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = recv(socket, (char *)bytes + done, length - done, 0);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool send_text(int socket, const char *text)
{
    size_t length = strlen(text);
    return send_bytes(socket, &length, sizeof length) && send_bytes(socket, text, length);
}

bool receive_text(int socket, struct buffer *text)
{
    size_t length;
    text->length = 0;
    if (!receive_bytes(socket, &length, sizeof length) || buffer_reserve(text, length + 1) != STATUS_OK ||
        !receive_bytes(socket, text->data, length))
        return false;
    text->length = length;
    text->data[length] = '\0';
    return true;
}

bool send_reply(int socket, const struct reply *reply)
{
    bool sent = send_bytes(socket, &reply->head, sizeof reply->head);
    for (int i = 0; sent && i < TEXT_COUNT; i++)
        sent = send_text(socket, text_of(&reply->texts[i]));
    return sent;
}

bool receive_reply(int socket, struct reply *reply)
{
    bool received = receive_bytes(socket, &reply->head, sizeof reply->head);
    for (int i = 0; received && i < TEXT_COUNT; i++)
        received = receive_text(socket, &reply->texts[i]);
    return received;
}
