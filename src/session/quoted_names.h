/* To PostgreSQL "jobs" and jobs are one name, and its drivers quote what the server has shown them. The
 * server shows the regular name JOBS as jobs. So for a served client a quoted name in lower case stands for
 * the regular one, unless the database has an object or a column that is spelt just so. */
#ifndef SESSION_QUOTED_NAMES_H
#define SESSION_QUOTED_NAMES_H

#include "session/session.h"

/* Makes *text a copy in which such names are in upper case, if it has any. No position changes. */
int quoted_names_fold(mx_conn *conn, struct arena *arena, struct slice *text);

#endif
