/* Encoding some of a run's slots as bytes, for a sort or a hash table to keep, and decoding them again. */
#ifndef EXEC_SPILL_SLOT_CODEC_H
#define EXEC_SPILL_SLOT_CODEC_H

#include "exec/run/run.h"

struct slot_codec {
    struct run *run;
    struct slot_list slots;
    struct type *types;
    struct value *values;
    struct buffer bytes;
};

/* A zeroed codec, or one whose creation failed, can be freed. */
int slot_codec_create(struct slot_codec *codec, struct run *run, struct slot_list slots);
void slot_codec_free(struct slot_codec *codec);

/* The slots as a key, equal for rows that are not distinct. It is valid until the next call. */
int slot_codec_key(struct slot_codec *codec, struct slice *key);

/* The slots as a row, valid until the next call; or copied to an arena. */
int slot_codec_encode(struct slot_codec *codec, struct slice *row);
int slot_codec_keep(struct slot_codec *codec, struct arena *arena, struct slice *row);

/* Text in the slots then points into the row. */
int slot_codec_decode(const struct slot_codec *codec, struct slice row);

/* The error for a row that cannot be decoded. */
int slot_codec_damaged(struct diag *diag);

#endif
