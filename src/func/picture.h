/* Writing a datetime after a picture, such as 'DD Mon YYYY HH24:MI'. Names are English in every locale. */
#ifndef FUNC_PICTURE_H
#define FUNC_PICTURE_H

#include "value/value.h"

/* Sets *size, and writes that many bytes unless `out` is NULL. The errors do not depend on the moment. */
int picture_write(struct diag *diag, struct slice picture, const struct type *type, int64_t moment, char *out,
                  size_t *size);

#endif
