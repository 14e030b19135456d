/* Loading the cluster key, and moving frames through OpenSSL. */
#include "cluster/link.h"

#include <ctype.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/address.h"
#include "net/log.h"
#include "net/monotonic.h"

enum {
    SHORTEST_KEY = 16,
    LONGEST_KEY = 4096,
    READ_BYTES = 16 * 1024,
    MOST_READ = 2 * 1024 * 1024, /* in one call */
    KEPT_BYTES = 16 * 1024 * 1024
};

static unsigned give_key(SSL *tls, unsigned char *key)
{
    const struct credentials *credentials = SSL_CTX_get_app_data(SSL_get_SSL_CTX(tls));
    memcpy(key, credentials->key, sizeof credentials->key);
    return sizeof credentials->key;
}

static unsigned give_client_key(SSL *tls, const char *hint, char *identity, unsigned identity_size,
                                unsigned char *key, unsigned key_size)
{
    (void)hint;
    const struct credentials *credentials = SSL_CTX_get_app_data(SSL_get_SSL_CTX(tls));
    (void)snprintf(identity, identity_size, "%s", credentials->address);
    return key_size < sizeof credentials->key ? 0 : give_key(tls, key);
}

static unsigned give_server_key(SSL *tls, const char *identity, unsigned char *key, unsigned key_size)
{
    struct link *link = SSL_get_app_data(tls);
    (void)snprintf(link->name, sizeof link->name, "%s", identity);
    return key_size < SHA256_DIGEST_LENGTH ? 0 : give_key(tls, key);
}

/* Blanks and line ends around it do not count, since editors add them. */
static bool read_key(struct credentials *credentials, const char *path, FILE *file)
{
    unsigned char text[LONGEST_KEY + 1];
    struct stat about;
    if (file == NULL || fstat(fileno(file), &about) != 0)
        return log_line("Cannot read the cluster key %s: %s.", path, strerror(errno));
    if ((about.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        return log_line("Others can read or write the cluster key %s. Run: chmod 600 on it.", path);
    size_t size = fread(text, 1, sizeof text, file);
    size_t start = 0;
    size_t end = size;
    while (start < end && isspace(text[start]))
        start++;
    while (end > start && isspace(text[end - 1]))
        end--;
    (void)SHA256(text + start, end - start, credentials->key);
    OPENSSL_cleanse(text, sizeof text);
    return (end - start >= SHORTEST_KEY && size <= LONGEST_KEY) ||
           log_line("The cluster key %s must have %d to %d bytes. Make one with: openssl rand -hex 32", path,
                    SHORTEST_KEY, LONGEST_KEY);
}

/* A node has no certificate and trusts none, so only the key can complete a handshake. */
bool credentials_load(struct credentials *credentials, const char *key_file)
{
    FILE *file = fopen(key_file, "re");
    bool has_key = read_key(credentials, key_file, file);
    if (file != NULL)
        (void)fclose(file);
    if (!has_key)
        return false;
    SSL_CTX *tls = credentials->tls = SSL_CTX_new(TLS_method());
    if (tls == NULL || SSL_CTX_set_min_proto_version(tls, TLS1_3_VERSION) != 1 ||
        SSL_CTX_set_ciphersuites(tls, "TLS_AES_128_GCM_SHA256") != 1 ||
        SSL_CTX_set_num_tickets(tls, 0) != 1 || SSL_CTX_set_app_data(tls, credentials) != 1)
        return log_line("OpenSSL cannot set TLS 1.3 up.");

    SSL_CTX_set_psk_client_callback(tls, give_client_key);
    SSL_CTX_set_psk_server_callback(tls, give_server_key);
    SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_read_ahead(tls, 1);
    return true;
}

static struct link *open_link(const struct credentials *credentials, int socket, void (*set_side)(SSL *tls))
{
    struct link *link = socket < 0 ? NULL : malloc(sizeof *link);
    if (link == NULL) {
        if (socket >= 0)
            close(socket);
        return NULL;
    }
    *link = (struct link){ .socket = socket, .tls = SSL_new(credentials->tls), .heard_at = milliseconds() };
    (void)setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (link->tls != NULL && SSL_set_fd(link->tls, socket) == 1 && SSL_set_app_data(link->tls, link) == 1)
        set_side(link->tls);
    else
        link_close(&link);
    return link;
}

struct link *link_accept(const struct credentials *credentials, int listener)
{
    return open_link(credentials, accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC),
                     SSL_set_accept_state);
}

struct link *link_connect(const struct credentials *credentials, const struct sockaddr_storage *address,
                          socklen_t size)
{
    struct link *link =
        open_link(credentials, socket(address->ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                  SSL_set_connect_state);
    if (link != NULL && connect(link->socket, (const struct sockaddr *)address, size) != 0 &&
        errno != EINPROGRESS)
        link_close(&link);
    if (link != NULL)
        SSL_set_verify(link->tls, SSL_VERIFY_PEER, NULL);
    return link;
}

socklen_t link_resolve(const char *name, unsigned attempt, struct sockaddr_storage *address)
{
    struct addrinfo *all = address_resolve(name, &(const char *){ NULL });
    if (all == NULL)
        return 0;
    const struct addrinfo *found = all;
    for (unsigned i = 0; i < attempt % 60; i++)
        found = found->ai_next == NULL ? all : found->ai_next;
    socklen_t size = found->ai_addrlen;
    memcpy(address, found->ai_addr, size);
    freeaddrinfo(all);
    return size;
}

void link_close(struct link **link)
{
    if (*link == NULL)
        return;
    SSL_free((*link)->tls);
    close((*link)->socket);
    bytes_free(&(*link)->in);
    bytes_free(&(*link)->out);
    free(*link);
    *link = NULL;
}

size_t link_begin_frame(struct link *link, enum frame_type type)
{
    size_t place = put_length_later(&link->out);
    put_integer(&link->out, 1, type);
    return place;
}

void link_end_frame(struct link *link, size_t place)
{
    put_length_now(&link->out, place, 0);
    link->is_broken |= link->out.is_failed;
}

/* For a call of OpenSSL's that has moved no bytes. */
static void note_stop(struct link *link)
{
    int error = SSL_get_error(link->tls, 0);
    int reason = ERR_GET_REASON(ERR_peek_error());
    link->wants_to_write |= error == SSL_ERROR_WANT_WRITE;
    link->is_broken |= error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE;
    link->has_wrong_key |= reason == SSL_R_BINDER_DOES_NOT_VERIFY ||
                           reason == SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER ||
                           reason == SSL_R_TLSV1_ALERT_DECRYPT_ERROR;
    ERR_clear_error();
}

/* Moving the rest takes no longer than using up the front did. */
static void drop_used(struct bytes *bytes, size_t *used)
{
    if (*used < bytes->length / 2)
        return;
    bytes_drop_front(bytes, *used);
    *used = 0;
    if (bytes->length == 0 && bytes->capacity > KEPT_BYTES)
        bytes_free(bytes);
}

void link_send(struct link *link)
{
    link->wants_to_write = false;
    for (size_t count; !link->is_broken && link_backlog(link) > 0; link->sent += count) {
        if (SSL_write_ex(link->tls, link->out.data + link->sent, link_backlog(link), &count) != 1) {
            note_stop(link);
            break;
        }
    }
    drop_used(&link->out, &link->sent);
}

void link_receive(struct link *link)
{
    drop_used(&link->in, &link->taken);
    size_t start = link->in.length;
    link->has_more_to_read = !link->is_broken;
    while (link->has_more_to_read && link->in.length - start < MOST_READ) {
        size_t count = 0;
        link->is_broken |= !bytes_reserve(&link->in, READ_BYTES);
        link->has_more_to_read = !link->is_broken && SSL_read_ex(link->tls, link->in.data + link->in.length,
                                                                 READ_BYTES, &count) == 1;
        link->in.length += count;
        if (!link->has_more_to_read)
            note_stop(link);
    }
    if (link->in.length > start)
        link->heard_at = milliseconds();
}

bool link_next_frame(struct link *link, enum frame_type *type, struct reader *body)
{
    if (link->taken == link->in.length)
        return false;
    struct reader rest = { .next = link->in.data + link->taken, .left = link->in.length - link->taken };
    size_t length = (uint32_t)take_integer(&rest, 4);
    *body = (struct reader){ .next = take_bytes(&rest, length), .left = length };
    if (rest.is_malformed)
        return false;
    link->taken = link->in.length - rest.left;
    *type = (enum frame_type)take_integer(body, 1);
    return true;
}

short link_events(const struct link *link)
{
    return link->wants_to_write ? POLLIN | POLLOUT : POLLIN;
}
