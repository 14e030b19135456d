/* The server's log, on standard error. */
#ifndef NET_LOG_H
#define NET_LOG_H

#include "net/bytes.h"

/* One line, in which a control character is shown as a question mark. Always false. */
bool log_line(const char *format, ...) PRINTF_LIKE(1);

#endif
