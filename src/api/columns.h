/* Reading a column of the cursor's row as a C value, for the getters and for arrays. */
#ifndef API_COLUMNS_H
#define API_COLUMNS_H

#include "session/statement.h"

/* These describe a failure; text and bytes go in the row arena. */
int column_number(mx_stmt *stmt, int column, enum type_kind kind, struct value *number);
int column_text(mx_stmt *stmt, int column, struct slice *text);
int column_bytes(mx_stmt *stmt, int column, struct slice *bytes);

#endif
