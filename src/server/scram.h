/* The server's side of SCRAM-SHA-256 (RFC 5802 and 7677), with channel binding under TLS. */
#ifndef SERVER_SCRAM_H
#define SERVER_SCRAM_H

#include "server/wire/wire.h"

enum {
    LONGEST_LOGIN_MESSAGE = 10000,
    VERIFIER_SIZE = 256,
    SECRET_BYTES = 32
};

/* One that no password fits, but whose salt is always the same for a name and a secret, as a real one's is.
 */
void scram_make_decoy(const unsigned char secret[SECRET_BYTES], const char *name,
                      char verifier[VERIFIER_SIZE]);

enum scram_outcome {
    SCRAM_PROVED,
    SCRAM_FAILED,
    SCRAM_NOT_TRIED /* the client has left without a guess */
};

/* It sends no error. */
enum scram_outcome scram_authenticate(struct wire *wire, const char *verifier);

#endif
