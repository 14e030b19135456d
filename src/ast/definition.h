/* CREATE, ALTER and DROP in the syntax tree. */
#ifndef AST_DEFINITION_H
#define AST_DEFINITION_H

#include "ast/change.h"
#include "ast/query.h"

enum ast_action {
    AST_NO_ACTION,
    AST_RESTRICT,
    AST_CASCADE,
    AST_SET_NULL,
    AST_SET_DEFAULT
};

struct ast_reference {
    struct ast_object_name table;
    struct ast_names columns;
    enum ast_action on_update;
    enum ast_action on_delete;
    bool says_on_update; /* the clause was written, if only with NO ACTION */
    bool says_on_delete;
};

enum ast_constraint_kind {
    AST_NOT_NULL,    /* key: one column */
    AST_PRIMARY_KEY, /* key */
    AST_UNIQUE,      /* key */
    AST_CHECK,       /* check */
    AST_FOREIGN_KEY, /* key, reference */
};

enum ast_droppable {
    AST_DROPPABLE_UNSAID,
    AST_DROPPABLE,
    AST_NOT_DROPPABLE
};

/* One that was written with a column has that column as its key, a CHECK too. */
struct ast_constraint {
    enum ast_constraint_kind kind;
    struct span span;
    struct ast_object_name name;
    struct ast_key key;
    struct ast_stored_expr check;
    struct ast_reference reference;
    enum ast_droppable droppable;
};

struct ast_constraints {
    int count;
    struct ast_constraint *items;
};

struct ast_option_number {
    bool given;
    bool declined; /* NO MINVALUE or NO MAXVALUE */
    int64_t value;
};

struct ast_identity {
    struct span span;
    bool always;
    bool cycle;
    struct ast_option_number start;
    struct ast_option_number increment;
    struct ast_option_number minimum;
    struct ast_option_number maximum;
};

/* A column has at most one of default_value, no_default and identity. */
struct ast_column_definition {
    struct span span;
    struct ast_name name;
    struct type type;
    struct ast_stored_expr default_value;
    bool no_default;
    struct ast_identity *identity;
    const char *heading; /* "" for NO HEADING */
    bool says_null;      /* NULL was written, as opposed to NOT NULL */
};

/* Columns, and the constraints written with them or apart, each in the order of the text. */
struct ast_elements {
    int column_count;
    struct ast_column_definition *columns;
    struct ast_constraints constraints;
};

/* What follows the columns of a table or an index. LOCATION and ATTRIBUTES leave no trace. */
struct ast_storage {
    bool by_primary_key;     /* STORE BY PRIMARY KEY */
    struct ast_key store_by; /* STORE BY (columns) */
    struct ast_key partition_by;
};

/* From `elements`, from `like`, or from `query` with `elements` or `query_columns` or neither. */
struct ast_create_table {
    struct ast_elements elements;
    struct ast_storage storage;
    struct ast_object_name like;
    bool like_constraints;
    bool like_headings;
    struct ast_query *query;
    struct ast_names query_columns;
    bool no_data; /* WITH NO DATA */
};

struct ast_create_index {
    bool unique;
    struct ast_object_name table;
    struct ast_key key;
    struct ast_storage storage;
    struct ast_stored_expr condition; /* of a partial one */
};

enum ast_check_option {
    AST_CHECK_OPTION_NONE,
    AST_CHECK_OPTION_CASCADED,
    AST_CHECK_OPTION_LOCAL
};

struct ast_create_view {
    bool or_replace;
    struct ast_names columns;
    struct ast_query *query;
    const char *sql; /* of the query, which parse_query reads back; it has no parameters */
    enum ast_check_option check_option;
};

enum ast_alter_kind {
    AST_ADD_COLUMN,         /* elements: one column and its constraints */
    AST_ADD_CONSTRAINT,     /* elements: one constraint */
    AST_DROP_COLUMN,        /* column */
    AST_DROP_CONSTRAINT,    /* name */
    AST_RENAME_TABLE,       /* name: the new one */
    AST_RENAME_COLUMN,      /* column, new_column */
    AST_RESTART_COLUMN,     /* column, restart, exhausts */
    AST_RETYPE_COLUMN,      /* column, type */
    AST_SET_NOT_NULL,       /* column */
    AST_DROP_NOT_NULL,      /* column */
    AST_SET_COLUMN_DEFAULT, /* column, default_value: none for DROP DEFAULT */
};

/* One clause of ALTER TABLE. */
struct ast_alter_table {
    enum ast_alter_kind kind;
    bool conditional; /* ADD COLUMN IF NOT EXISTS, or DROP ... IF EXISTS */
    struct ast_elements elements;
    struct ast_name column;
    struct ast_name new_column;
    struct ast_option_number restart;
    bool exhausts; /* RESTART WITH NULL */
    struct ast_object_name name;
    struct type type;
    struct ast_stored_expr default_value;
    bool cascade;
};

/* ATTRIBUTES leaves none. */
struct ast_alter_clauses {
    int count;
    struct ast_alter_table *items;
};

struct ast_subscription {
    /* CREATE */
    struct ast_object_name table;
    bool reads_changes;
    struct ast_expr *retention; /* a literal, or NULL */

    /* ALTER ... RESTART */
    struct ast_stored_expr place; /* none for the end of the log */
    bool is_at_time;
};

/* Of CREATE or ALTER SEQUENCE. */
struct ast_sequence {
    struct ast_identity options;
    bool says_cycle;  /* CYCLE or NO CYCLE */
    struct type type; /* TYPE_UNKNOWN if it is not said */
    bool restarts;
    struct ast_option_number restart;
    bool exhausts; /* RESTART WITH NULL */
};

struct ast_trigger {
    bool or_replace;
    bool is_before;
    bool is_per_row;
    unsigned events;          /* a bit for each enum ast_change_kind */
    struct ast_names columns; /* UPDATE OF */
    struct ast_object_name table;
    struct ast_name old_name;
    struct ast_name new_name;
    const char *sql; /* WHEN and the action, which parse_action reads back */
    int sql_offset;
};

struct ast_comment {
    struct ast_name column; /* of COMMENT ON COLUMN, whose object is the table or view */
    const char *text;       /* or NULL */
};

struct ast_truncate {
    int count;
    struct ast_object_name *tables;
    bool restarts_identity;
};

struct ast_user {
    bool says_password;
    const char *password; /* or NULL */
    bool says_superuser;
    bool is_superuser;
};

struct ast_grant {
    unsigned privileges; /* 0 for ALL */
    bool is_for_schema;  /* ON ALL TABLES IN SCHEMA, or ALL SEQUENCES; the objects are then schemas */
    int object_count;
    struct ast_object_name *objects;
    struct ast_names users;
};

enum ast_verb {
    AST_CREATE,
    AST_ALTER,
    AST_DROP,
    AST_COMMENT,
    AST_TRUNCATE,
    AST_GRANT,
    AST_REVOKE
};

enum ast_object_kind {
    AST_OBJECT_CATALOG,
    AST_OBJECT_SCHEMA,
    AST_OBJECT_TABLE,
    AST_OBJECT_INDEX,
    AST_OBJECT_VIEW,
    AST_OBJECT_SUBSCRIPTION,

    AST_OBJECT_SEQUENCE,
    AST_OBJECT_TRIGGER,
    AST_OBJECT_USER, /* whose name is in the place of a catalog */
};

struct ast_definition {
    enum ast_verb verb;
    enum ast_object_kind object;
    struct ast_object_name name;
    bool conditional;               /* IF NOT EXISTS for CREATE, otherwise IF EXISTS */
    bool cascade;                   /* of DROP */
    struct ast_definition *earlier; /* of a DROP of several objects: the one before this */
    union {
        struct ast_create_table table;
        struct ast_create_index index;
        struct ast_create_view view;
        struct ast_subscription subscription;
        struct ast_alter_clauses alter;

        struct ast_sequence sequence;
        struct ast_trigger trigger; /* DROP has at most its table */
        struct ast_comment comment;
        struct ast_truncate truncate;
        struct ast_user user;
        struct ast_grant grant;
    };
};

#endif
