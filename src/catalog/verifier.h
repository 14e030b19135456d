/* The SCRAM-SHA-256 verifier of a password (RFC 5802 and 7677), in the form that PostgreSQL stores. */
#ifndef CATALOG_VERIFIER_H
#define CATALOG_VERIFIER_H

struct arena;
struct diag;

/* With a new salt. A password that is such a verifier already, as in a dump, is given as it is. */
int verifier_make(struct arena *arena, struct diag *diag, const char *password, const char **verifier);

#endif
