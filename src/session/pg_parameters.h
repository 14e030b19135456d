/* PostgreSQL's run-time parameters, as SET and SHOW name them. */
#ifndef SESSION_PG_PARAMETERS_H
#define SESSION_PG_PARAMETERS_H

#include "mxengine.h"

struct diag;
struct settings;

/* The name may also be that of a setting of ours. A NULL value resets. */
int pg_parameter_set(struct settings *settings, struct diag *diag, const char *name, const char *value);

/* NULL if there is no such parameter or setting. */
const char *pg_parameter_value(const mx_conn *conn, const char *name);

#endif
