/* A definition: all that is stored about one object, as plain data. The catalog's own are constant. DDL edits
 * a draft, which is a new definition or a copy of one, and stores it when it is valid. */
#ifndef CATALOG_DEFINITION_H
#define CATALOG_DEFINITION_H

#include "catalog/catalog.h"

#define SYSKEY_NAME "SYSKEY"

/* The numbers are stored. */
enum object_kind {
    OBJECT_CATALOG = 1,
    OBJECT_SCHEMA = 2,
    OBJECT_TABLE = 3,
    OBJECT_VIEW = 4,
    OBJECT_SUBSCRIPTION = 5,

    OBJECT_SEQUENCE = 6,
    OBJECT_TRIGGER = 7,
    OBJECT_USER = 8,
};

/* Why a key exists. The numbers are stored. */
enum key_role {
    KEY_STORAGE = 1, /* a table key that is not the primary key: the STORE BY columns, if any, then SYSKEY */
    KEY_PRIMARY = 2,
    KEY_UNIQUE = 3, /* a UNIQUE constraint */
    KEY_INDEX = 4,
    KEY_UNIQUE_INDEX = 5,
};

struct key_definition {
    enum key_role role;
    uint64_t tree;
    const char *name; /* of the constraint or the index; NULL for KEY_STORAGE */
    bool name_generated;
    bool droppable; /* KEY_PRIMARY: it was declared DROPPABLE */
    int part_count;
    const struct key_part *parts; /* SYSKEY is never listed; the column of an expression is -1 */
    const char *comment;          /* or NULL */

    /* Only an index that has expressions or a condition has these, as in struct layout_key. */
    const struct key_expression
        *expressions; /* one for each part, whose `sql` is NULL for a column; else NULL */
    const char *condition;
    int read_count;
    const int *reads;
};

struct sequence_definition {
    struct type type;
    struct identity
        values; /* its restart is where the counter starts, and has been taken if the ordinal is -1 */
    bool cycles;
    uint64_t counter; /* an id; RESTART gives it a new one */
};

/* The numbers are stored. */
enum trigger_event {
    ON_INSERT = 1,
    ON_UPDATE = 2,
    ON_DELETE = 4,
};

struct trigger_definition {
    bool is_before;
    bool is_per_row;
    unsigned events;
    int field_count; /* UPDATE OF the columns with these fields; none for any */
    int *fields;
    const char *old_name;
    const char *new_name;
};

struct grant {
    uint64_t object; /* an id; the object may have been dropped since */
    unsigned privileges;
};

struct user_definition {
    const char *verifier; /* or NULL, and then nobody can log in */
    bool is_superuser;
    int grant_count;
    struct grant *grants;
};

struct check_definition {
    const char *name;
    bool name_generated;
    const char *sql; /* a condition, in which columns are named without a qualifier */
};

/* What becomes of a child when its parent is deleted or has its key changed. The numbers are stored. */
enum reference_action {
    ACTION_NO_ACTION = 0,
    ACTION_RESTRICT = 1,
    ACTION_CASCADE = 2,
    ACTION_SET_NULL = 3,
    ACTION_SET_DEFAULT = 4,
};

/* Each column's type is compatible with its parent's, and need not be equal to it. */
struct foreign_key {
    const char *name;
    bool name_generated;
    uint64_t parent;      /* the table's id */
    uint64_t parent_tree; /* of a unique key of that table: see definition_key_by_tree */
    enum reference_action on_delete;
    enum reference_action on_update;
    int column_count;
    const int *columns; /* in the order of the parent key's parts */
};

/* The numbers are stored. */
enum check_option {
    CHECK_OPTION_NONE = 0,
    CHECK_OPTION_CASCADED = 1,
    CHECK_OPTION_LOCAL = 2,
};

struct definition {
    enum object_kind kind;
    uint64_t id; /* 0 for the default catalog and schema, which are not stored */
    struct object_name name;
    const char *comment; /* or NULL */
    bool is_format_1; /* it was stored in that format, whose arithmetic gave a view's columns other types */

    /* OBJECT_TABLE and OBJECT_VIEW. A view's columns have a name and a type, and say whether they can be
     * NULL. */
    int column_count;
    struct column *columns;

    /* OBJECT_TABLE */
    uint64_t shape;
    int field_count; /* of a row that is written now, the unused ones included */
    int key_count;
    struct key_definition *keys; /* keys[0] is the table key */
    int check_count;
    struct check_definition *checks;
    int foreign_key_count;
    struct foreign_key *foreign_keys;

    /* OBJECT_VIEW. A trigger has its WHEN and its action as a query, and dependencies. */
    const char *query_sql; /* with whole names and no *, so that it always means the same */
    enum check_option check_option;
    bool updatable;
    int dependency_count;
    uint64_t *dependencies; /* the ids of the tables, views and sequences that the query names */

    /* OBJECT_SUBSCRIPTION. A trigger has a table_id too. */
    uint64_t table_id;
    bool reads_changes; /* ON CHANGES OF */
    int64_t retention;  /* RETAIN, in microseconds; or 0 */

    struct sequence_definition sequence;
    struct trigger_definition trigger;
    struct user_definition user;
};

static inline enum name_space key_name_space(const struct key_definition *key)
{
    return key->role == KEY_INDEX || key->role == KEY_UNIQUE_INDEX ? SPACE_INDEX : SPACE_CONSTRAINT;
}

enum name_space definition_name_space(const struct definition *definition);

/* "table", "view" and so on; and "TABLE", "VIEW". */
const char *definition_noun(const struct definition *definition);
const char *object_kind_keyword(enum object_kind kind);

/* As DDL spells them: "SET NULL", "CASCADED". */
const char *reference_action_name(enum reference_action action);
const char *check_option_name(enum check_option option);

/* Positions, or -1. */
int definition_find_column(const struct definition *definition, const char *name);
int definition_find_key(const struct definition *definition, enum name_space space, const char *name);
int definition_key_by_tree(const struct definition *definition, uint64_t tree);
int definition_find_check(const struct definition *definition, const char *name);
int definition_find_foreign_key(const struct definition *definition, const char *name);
int definition_find_not_null(const struct definition *definition, const char *name); /* of the column */
int key_find_part(const struct key_definition *key, int column);

int definition_find_field(const struct definition *table, int field); /* its column */

/* As a part, or in an expression or the condition. */
bool key_depends_on(const struct key_definition *key, int column);

bool foreign_key_has_column(const struct foreign_key *key, int column);

/* Whether a view's query names the object. */
bool definition_depends_on(const struct definition *view, uint64_t id);

/* The draft shares the table's names and values, so it must not outlive it. */
int definition_copy(struct arena *arena, const struct definition *table, struct definition *draft);

/* For drafts. What is added is copied shallowly, and goes last. A column gets the next field. */
int definition_add_column(struct arena *arena, struct definition *draft, const struct column *column);
int definition_add_key(struct arena *arena, struct definition *draft, const struct key_definition *key);
int definition_add_check(struct arena *arena, struct definition *draft, const struct check_definition *check);
int definition_add_foreign_key(struct arena *arena, struct definition *draft, const struct foreign_key *key);
int definition_add_dependency(struct arena *arena, struct definition *draft, uint64_t id);
void definition_remove_key(struct definition *draft, int key);
void definition_remove_check(struct definition *draft, int check);
void definition_remove_foreign_key(struct definition *draft, int key);

/* Renumbers the columns after it. No key or foreign key may list it. */
int definition_remove_column(struct arena *arena, struct definition *draft, int column);

#endif
