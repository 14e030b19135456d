/* Translating each kind of EXEC SQL statement. */
#ifndef ESQL_EXEC_SQL_EMBEDDED_H
#define ESQL_EXEC_SQL_EMBEDDED_H

#include "esql/exec_sql/request.h"

/* Translates the statement whose EXEC SQL is at `start`, and says where the C text goes on.
 * `must_be_statement` is true after a label or an if, where even a declarative statement has to leave a C
 * statement. Fails only if memory runs out. */
int embedded_translate(struct unit *unit, struct span start, bool must_be_statement, int *end);

/* Reports what is still open at the end of the file. */
int embedded_finish(struct unit *unit);

/* Each of these reads one kind of statement, from after the words that name it. One that leaves the request
 * without a kind has done all its work. */
typedef int embedded_reader(struct sql_reader *reader, struct request *request);

/* declarative.c */
embedded_reader embedded_begin_section, embedded_end_section, embedded_whenever, embedded_module,
    embedded_control_default, embedded_declare_catalog, embedded_declare_schema, embedded_declare_nametype;

/* cursors.c */
embedded_reader embedded_declare_cursor, embedded_open, embedded_fetch, embedded_close;

/* An error unless a cursor of this name has been declared. */
int embedded_check_cursor(struct unit *unit, const struct request_name *name);

/* Reports the undeclared host variables of cursors that no OPEN has looked up. */
int embedded_check_unopened(struct unit *unit);

/* dynamic.c */
embedded_reader embedded_prepare, embedded_execute, embedded_execute_immediate, embedded_deallocate,
    embedded_allocate_descriptor, embedded_deallocate_descriptor, embedded_describe;

/* items.c */
embedded_reader embedded_get_diagnostics, embedded_get_descriptor, embedded_set_descriptor;

/* static.c: any other. */
struct ast_statement;
int embedded_static(struct sql_reader *reader, struct request *request, struct ast_statement **tree);

#endif
