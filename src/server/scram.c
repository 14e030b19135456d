/* The exchange goes to its end whatever the verifier is, so it tells nothing of which users exist. */
#include "server/scram.h"

#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <stdio.h>
#include <string.h>

#define MECHANISM "SCRAM-SHA-256"
#define BOUND_HEADER "p=tls-server-end-point,,"

enum {
    KEY_BYTES = SHA256_DIGEST_LENGTH,
    KEY_CHARACTERS = 44,
    SALT_BYTES = 16,
    NONCE_BYTES = 18
};

enum request {
    SASL_BEGIN = 10,
    SASL_CONTINUE,
    SASL_FINAL
};

struct exchange {
    struct wire *wire;
    char iterations[10];
    char salt[90];
    unsigned char stored_key[KEY_BYTES + 1]; /* decoding writes one more */
    unsigned char server_key[KEY_BYTES + 1];
    struct bytes expected; /* the client's last message, up to its proof */
    struct bytes signed_text;
};

struct encoded {
    char text[256];
};

static struct encoded encode(const void *bytes, size_t size)
{
    struct encoded out;
    (void)EVP_EncodeBlock((unsigned char *)out.text, bytes, (int)size);
    return out;
}

static bool decode_key(const char *text, size_t length, unsigned char *key)
{
    return length == KEY_CHARACTERS && EVP_DecodeBlock(key, (const unsigned char *)text, KEY_CHARACTERS) > 0;
}

static bool sign(const void *key, size_t key_size, const char *text, size_t length, unsigned char *signature)
{
    return HMAC(EVP_sha256(), key, (int)key_size, (const unsigned char *)text, length, signature, NULL) !=
           NULL;
}

void scram_make_decoy(const unsigned char secret[SECRET_BYTES], const char *name,
                      char verifier[VERIFIER_SIZE])
{
    unsigned char salt[KEY_BYTES] = { 0 };
    const unsigned char no_key[KEY_BYTES] = { 0 };
    (void)sign(secret, SECRET_BYTES, name, strlen(name), salt);
    (void)snprintf(verifier, VERIFIER_SIZE, MECHANISM "$4096:%.24s$%.44s:%.44s",
                   encode(salt, SALT_BYTES).text, encode(no_key, KEY_BYTES).text,
                   encode(no_key, KEY_BYTES).text);
}

static bool read_verifier(struct exchange *exchange, const char *verifier)
{
    char stored[KEY_CHARACTERS + 1];
    char server[KEY_CHARACTERS + 1];
    return sscanf(verifier, MECHANISM "$%9[0-9]:%89[^$]$%44[^:]:%44s", exchange->iterations, exchange->salt,
                  stored, server) == 4 &&
           decode_key(stored, strlen(stored), exchange->stored_key) &&
           decode_key(server, strlen(server), exchange->server_key);
}

static bool ask(struct wire *wire, enum request request, const char *data, size_t length,
                struct reader *answer)
{
    char type = 0;
    put_integer(wire_begin(wire, 'R'), 4, request);
    put_bytes(&wire->out, data, length);
    wire_end(wire);
    return answer == NULL ||
           (wire_flush(wire) && wire_read(wire, LONGEST_LOGIN_MESSAGE, &type, answer) == WIRE_OK &&
            type == 'p');
}

static bool take_prefix(struct reader *text, const char *prefix)
{
    return text->left >= strlen(prefix) && memcmp(text->next, prefix, strlen(prefix)) == 0 &&
           take_bytes(text, strlen(prefix)) != NULL;
}

static struct reader take_attribute(struct reader *text)
{
    const char *comma = memchr(text->next, ',', text->left);
    size_t length = comma == NULL ? text->left : (size_t)(comma - text->next);
    return (struct reader){ .next = take_bytes(text, length), .left = length };
}

/* The digest of the certificate, as RFC 5929 has it. Its size is 0 if it has none. */
static unsigned digest_certificate(SSL *tls, unsigned char digest[EVP_MAX_MD_SIZE])
{
    X509 *certificate = tls == NULL ? NULL : SSL_get_certificate(tls);
    int kind = NID_undef;
    unsigned size = 0;
    if (certificate != NULL && X509_get_signature_info(certificate, &kind, NULL, NULL, NULL) == 1 &&
        kind != NID_undef)
        (void)X509_digest(certificate,
                          kind == NID_md5 || kind == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(kind),
                          digest, &size);
    return size;
}

/* A client that says y could have bound the channel, and saw no offer: so if there was one, it was removed.
 */
static bool take_header(struct exchange *exchange, struct reader *first)
{
    static const char offer[] = MECHANISM "-PLUS\0" MECHANISM "\0";
    unsigned char binding[sizeof BOUND_HEADER + EVP_MAX_MD_SIZE] = BOUND_HEADER;
    size_t digest_size = digest_certificate(exchange->wire->tls, binding + strlen(BOUND_HEADER));
    size_t unoffered = digest_size > 0 ? 0 : strlen(offer) + 1;
    if (!ask(exchange->wire, SASL_BEGIN, offer + unoffered, sizeof offer - unoffered, first))
        return false;
    const char *mechanism = take_string(first);
    (void)take_integer(first, 4);
    const char *header = first->next;
    if (digest_size > 0 && strcmp(mechanism, offer) == 0 && take_prefix(first, BOUND_HEADER))
        put_format(&exchange->expected, "c=%s", encode(binding, strlen(BOUND_HEADER) + digest_size).text);
    else if (strcmp(mechanism, MECHANISM) == 0 &&
             (take_prefix(first, "n,,") || (digest_size == 0 && take_prefix(first, "y,,"))))
        put_format(&exchange->expected, "c=%s", encode(header, strlen("n,,")).text);
    return exchange->expected.length > 0 && !first->is_malformed;
}

static bool challenge(struct exchange *exchange, struct reader first, struct reader *last)
{
    unsigned char random[NONCE_BYTES];
    struct bytes *text = &exchange->signed_text;
    put_format(text, "%.*s,", (int)first.left, first.next);
    bool is_valid =
        take_prefix(&first, "n=") && take_attribute(&first).next != NULL && take_prefix(&first, ",r=");
    struct reader nonce = take_attribute(&first);
    if (!is_valid || RAND_bytes(random, sizeof random) != 1)
        return false;
    size_t start = text->length;
    put_format(text, "r=%.*s%s", (int)nonce.left, nonce.next, encode(random, sizeof random).text);
    put_format(&exchange->expected, ",%s", text->is_failed ? "" : text->data + start);
    put_format(text, ",s=%s,i=%s", exchange->salt, exchange->iterations);
    return !text->is_failed && !exchange->expected.is_failed &&
           ask(exchange->wire, SASL_CONTINUE, text->data + start, text->length - start, last);
}

static bool check_proof(struct exchange *exchange, struct reader last)
{
    unsigned char key[KEY_BYTES + 1];
    unsigned char signature[KEY_BYTES];
    struct bytes *text = &exchange->signed_text;
    put_format(text, ",%s", exchange->expected.data);
    if (text->is_failed || !take_prefix(&last, exchange->expected.data) || !take_prefix(&last, ",p=") ||
        !decode_key(last.next, last.left, key) ||
        !sign(exchange->stored_key, KEY_BYTES, text->data, text->length, signature))
        return false;
    for (int i = 0; i < KEY_BYTES; i++)
        key[i] ^= signature[i];
    if (CRYPTO_memcmp(SHA256(key, KEY_BYTES, signature), exchange->stored_key, KEY_BYTES) != 0 ||
        !sign(exchange->server_key, KEY_BYTES, text->data, text->length, signature))
        return false;
    char answer[KEY_CHARACTERS + 3];
    (void)snprintf(answer, sizeof answer, "v=%.44s", encode(signature, KEY_BYTES).text);
    return ask(exchange->wire, SASL_FINAL, answer, strlen(answer), NULL);
}

enum scram_outcome scram_authenticate(struct wire *wire, const char *verifier)
{
    struct exchange exchange = { .wire = wire };
    struct reader first = { 0 };
    struct reader last;
    bool is_readable = read_verifier(&exchange, verifier);
    bool has_begun = is_readable && take_header(&exchange, &first);
    bool is_proved = has_begun && challenge(&exchange, first, &last) && check_proof(&exchange, last);
    bytes_free(&exchange.expected);
    bytes_free(&exchange.signed_text);
    return is_proved ? SCRAM_PROVED : has_begun || !is_readable ? SCRAM_FAILED : SCRAM_NOT_TRIED;
}
