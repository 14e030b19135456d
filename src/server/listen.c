/* The local socket is reached through the directory's descriptor, since its path may be too long for an
 * address.
 */
#include "server/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "net/address.h"
#include "net/log.h"

#define SOCKET_NAME ".s.PGSQL.5432"

static bool add_listener(struct listeners *listeners, const struct sockaddr *address, socklen_t size)
{
    errno = EMFILE;
    int made = listeners->count == MOST_LISTENERS
                   ? -1
                   : socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (made < 0)
        return false;
    listeners->sockets[listeners->count++] = made;
    (void)setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
    (void)setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 1 }, sizeof(int));
    return bind(made, address, size) == 0 && listen(made, SOMAXCONN) == 0;
}

/* Who can reach the socket is left to the directory's permissions. */
bool listen_locally(struct listeners *listeners, const char *directory)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    listeners->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    listeners->lock = openat(listeners->directory, SOCKET_NAME ".lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (listeners->lock < 0 || flock(listeners->lock, LOCK_EX | LOCK_NB) != 0)
        return log_line("Cannot serve %s: %s.", directory,
                        errno == EWOULDBLOCK ? "another server does" : strerror(errno));
    listeners->has_local = true;
    (void)unlinkat(listeners->directory, SOCKET_NAME, 0);
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME,
                   listeners->directory);
    if (strlen(directory) + sizeof "/" SOCKET_NAME > sizeof address.sun_path)
        (void)log_line("The path %s is too long for clients of its socket. Give them a symbolic link to it.",
                       directory);
    return (add_listener(listeners, (struct sockaddr *)&address, sizeof address) &&
            fchmodat(listeners->directory, SOCKET_NAME, 0777, 0) == 0) ||
           log_line("Cannot listen in %s: %s.", directory, strerror(errno));
}

void listeners_load_secret(const struct listeners *listeners, unsigned char *secret, int size)
{
    if (pread(listeners->lock, secret, (size_t)size, 0) != size && RAND_bytes(secret, size) == 1)
        (void)!pwrite(listeners->lock, secret, (size_t)size, 0);
}

static bool is_loopback(const struct addrinfo *found)
{
    if (found->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)(const void *)found->ai_addr)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)(const void *)found->ai_addr)->sin_addr.s_addr) >> 24 ==
           IN_LOOPBACKNET;
}

/* A name may also have an address of a family that this machine lacks. */
bool listen_on_tcp(struct listeners *listeners, const char *address, bool has_tls)
{
    const char *fault = NULL;
    struct addrinfo *all = address_resolve(address, &fault);
    int count = 0;
    for (const struct addrinfo *found = all; found != NULL; found = found->ai_next)
        fault = has_tls || is_loopback(found)
                    ? fault
                    : "off the loopback it needs TLS; give --tls-cert and --tls-key";
    for (const struct addrinfo *found = all; fault == NULL && found != NULL; found = found->ai_next) {
        int before = listeners->count;
        if (add_listener(listeners, found->ai_addr, found->ai_addrlen))
            count++;
        else if ((errno != EAFNOSUPPORT && errno != EADDRNOTAVAIL) || (count == 0 && found->ai_next == NULL))
            fault = strerror(errno);
        else if (listeners->count > before)
            close(listeners->sockets[--listeners->count]);
    }
    if (all != NULL)
        freeaddrinfo(all);
    return fault == NULL || log_line("Cannot listen on %s: %s.", address, fault);
}

void listeners_close(struct listeners *listeners)
{
    while (listeners->count > 0)
        close(listeners->sockets[--listeners->count]);
    if (listeners->has_local)
        (void)unlinkat(listeners->directory, SOCKET_NAME, 0);
    if (listeners->lock >= 0)
        close(listeners->lock);
    if (listeners->directory >= 0)
        close(listeners->directory);
}

SSL_CTX *listen_load_tls(const char *certificate, const char *key)
{
    struct stat about;
    if (stat(key, &about) == 0 && (about.st_mode & S_IRWXO) != 0) {
        (void)log_line("Others can use the key %s. Run: chmod o= on it.", key);
        return NULL;
    }
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (context != NULL && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1 &&
        SSL_CTX_use_certificate_chain_file(context, certificate) == 1 &&
        SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) == 1 &&
        SSL_CTX_check_private_key(context) == 1) {
        SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
        SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
        SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
        return context;
    }
    unsigned long error = ERR_get_error();
    (void)log_line("Cannot use the certificate %s with the key %s: %s.", certificate, key,
                   ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error))
                                           : ERR_reason_error_string(error));
    SSL_CTX_free(context);
    return NULL;
}
