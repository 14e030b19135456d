/* Constructors of names, and of lists and paths of them. */
#ifndef GRAMMAR_MAKE_NAME_H
#define GRAMMAR_MAKE_NAME_H

#include "grammar/parser.h"

/* How many parts a name may have, less one. */
enum name_level {
    NAME_OF_CATALOG,
    NAME_OF_SCHEMA,
    NAME_OF_OBJECT
};

/* What stands between the quotes, with doubled ones made single and a NUL after it. NULL without memory. */
char *make_unquoted(struct parser *parser, struct slice quoted, size_t *length);

/* An error if the name is too long. */
int make_name_fit(struct parser *parser, struct span span, struct slice name);

int make_name(struct parser *parser, struct token token, struct ast_name *name);

/* These add to a list. */
int make_names(struct parser *parser, struct ast_names *names, struct ast_name name);
int make_more_names(struct parser *parser, struct ast_names *names, struct ast_names more);
int make_path(struct parser *parser, struct ast_names *path, struct ast_name name);

/* The path inside a string, as in SET SCHEMA 'sales.north'. */
int make_quoted_path(struct parser *parser, struct token string, struct ast_names *path);

/* The path may be empty. */
int make_qualified_name(struct parser *parser, struct ast_names path, enum name_level level,
                        struct ast_object_name *name);

int make_object_name(struct parser *parser, struct ast_names path, enum name_level level,
                     struct ast_object_name **name);

#endif
