/* What the project's tests, and embedded SQL at exit, may ask of a connection. Not exported. */
#ifndef API_INSPECT_H
#define API_INSPECT_H

#include "mxengine.h"

/* From any thread: whether the connection is asleep in a wait, with no wake-up on its way. */
bool inspect_is_waiting(const mx_conn *conn);

#endif
