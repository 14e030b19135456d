/* Packs some slots into bytes, for a sort or a hash table to keep, and puts them back. */
#ifndef EXEC_PACKER_H
#define EXEC_PACKER_H

#include "exec/run.h"

struct packer {
    struct run *run;
    struct slot_list slots;
    struct type *types;
    struct value *values;
    struct buffer bytes;
};

/* A zeroed packer, or one whose creation failed, can be freed. */
int packer_create(struct packer *packer, struct run *run, struct slot_list slots);
void packer_free(struct packer *packer);

/* The slots as a key, equal for rows that are not distinct. It is valid until the next call. */
int packer_key(struct packer *packer, struct slice *key);

/* The slots as a row, valid until the next call; or copied to an arena. */
int packer_pack(struct packer *packer, struct slice *row);
int packer_keep(struct packer *packer, struct arena *arena, struct slice *row);

/* Text in the slots then points into the row. */
int packer_unpack(const struct packer *packer, struct slice row);

#endif
