/* SCRAM-SHA-256$iterations:salt$StoredKey:ServerKey, each in base 64. */
#include "catalog/verifier.h"

#include <nettle/base64.h>
#include <nettle/hmac.h>
#include <nettle/pbkdf2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <uninorm.h>

#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"

#define PREFIX "SCRAM-SHA-256$"

enum {
    ITERATIONS = 4096,
    SALT_BYTES = 16,
    LONGEST_PASSWORD = 1024
};

struct encoded {
    char text[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1];
};

static struct encoded encode(const uint8_t *bytes, size_t size)
{
    struct encoded out = { "" };
    base64_encode_raw(out.text, size, bytes);
    return out;
}

static void sign(const uint8_t *key, const char *text, uint8_t *signature)
{
    struct hmac_sha256_ctx context;
    hmac_sha256_set_key(&context, SHA256_DIGEST_SIZE, key);
    hmac_sha256_update(&context, strlen(text), (const uint8_t *)text);
    hmac_sha256_digest(&context, SHA256_DIGEST_SIZE, signature);
}

/* Clients put a password in form NFKC first. */
static int salt_password(const char *password, const uint8_t *salt, uint8_t *salted)
{
    size_t length = 0;
    uint8_t *normal = u8_normalize(UNINORM_NFKC, (const uint8_t *)password, strlen(password), NULL, &length);
    TRY_ALLOC(normal);
    pbkdf2_hmac_sha256(length, normal, ITERATIONS, SALT_BYTES, salt, SHA256_DIGEST_SIZE, salted);
    free(normal);
    return STATUS_OK;
}

int verifier_make(struct arena *arena, struct diag *diag, const char *password, const char **verifier)
{
    uint8_t salt[SALT_BYTES];
    uint8_t salted[SHA256_DIGEST_SIZE];
    uint8_t stored_key[SHA256_DIGEST_SIZE];
    uint8_t server_key[SHA256_DIGEST_SIZE];
    struct sha256_ctx digest;
    *verifier = password;
    if (password[0] == '\0' || strlen(password) > LONGEST_PASSWORD)
        return diag_error(diag, ERR_BAD_DEFINITION,
                          "A password has from 1 to %d bytes. For none, write PASSWORD NULL.",
                          LONGEST_PASSWORD);
    if (strncmp(password, PREFIX, strlen(PREFIX)) == 0)
        return STATUS_OK;
    if (getrandom(salt, sizeof salt, 0) != sizeof salt)
        return diag_error(diag, ERR_IO, "The kernel gave no random bytes for the password's salt.");
    TRY(salt_password(password, salt, salted));
    sign(salted, "Server Key", server_key);
    sign(salted, "Client Key", stored_key);
    sha256_init(&digest);
    sha256_update(&digest, sizeof stored_key, stored_key);
    sha256_digest(&digest, sizeof stored_key, stored_key);
    TRY_ALLOC(*verifier = arena_printf(
                  arena, PREFIX "%d:%s$%s:%s", ITERATIONS, encode(salt, sizeof salt).text,
                  encode(stored_key, sizeof stored_key).text, encode(server_key, sizeof server_key).text));
    return STATUS_OK;
}
