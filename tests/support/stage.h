/* Plays one case: its scratch database, its actors and its steps. */
#ifndef TESTS_SUPPORT_STAGE_H
#define TESTS_SUPPORT_STAGE_H

#include "base/buffer.h"
#include "tests/support/script.h"

/* `patience` is how long a step may take. If the case fails, `report` says where and how. */
bool stage_play(const struct script *script, const struct scene *scene, int64_t patience,
                struct buffer *report);

#endif
