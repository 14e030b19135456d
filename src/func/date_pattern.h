/* Writing a datetime after a pattern, such as 'DD Mon YYYY HH24:MI'. Names are English in every locale. */
#ifndef FUNC_DATE_PATTERN_H
#define FUNC_DATE_PATTERN_H

#include "value/value.h"

/* Sets *size, and writes that many bytes unless `out` is NULL. The errors do not depend on the moment. */
int date_pattern_write(struct diag *diag, struct slice pattern, const struct type *type, int64_t moment,
                       char *out, size_t *size);

#endif
