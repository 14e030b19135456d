/* The stored form of a definition, which README describes. */
#ifndef CATALOG_STORED_H
#define CATALOG_STORED_H

#include "catalog/definition.h"

/* Everything but the id, which is the key of the definition's row. The bytes are allocated from `arena`. */
int definition_encode(struct arena *arena, const struct definition *definition, struct slice *bytes);

/* The definition lives in `arena` and points into the bytes. ERR_DAMAGED unless they are well formed and
 * every count, position and name in them is in range. */
int definition_decode(struct arena *arena, struct diag *diag, uint64_t id, struct slice bytes,
                      struct definition *definition);

#endif
