/* The catalog as one transaction sees it at one moment: constant, and shared by counting references. A
 * prepared statement keeps the catalog that it was bound against. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "base/object_name.h"
#include "txn/changelog/subscription.h"
#include "txn/sequence.h"
#include "txn/table/layout.h"

struct catalog;
struct definition;
struct foreign_key;
struct table_sample;
struct txn;

#define DEFAULT_CATALOG "MX"
#define DEFAULT_SCHEMA "PUBLIC"
#define INFORMATION_SCHEMA "INFORMATION_SCHEMA"

/* From the latest RESTART on, values count from this one and not from the start. */
struct identity_restart {
    bool happened;
    int64_t value;
    int64_t ordinal; /* of that value, among those that the table has given out; at least -1 */
};

/* The values are start, start + increment and so on, for as long as they lie between the bounds. */
struct identity {
    bool always; /* GENERATED ALWAYS, as opposed to BY DEFAULT */
    int64_t start;
    int64_t increment; /* not 0 */
    int64_t minimum;   /* both bounds fit the column's type */
    int64_t maximum;
    struct identity_restart restart;
};

/* The value with this ordinal, from 0. False if it is past the bounds. */
bool identity_value(const struct identity *identity, uint64_t ordinal, int64_t *value);

/* The bound that the values move towards. */
static inline int64_t identity_limit(const struct identity *identity)
{
    return identity->increment > 0 ? identity->maximum : identity->minimum;
}

/* A type that a column had until ALTER TABLE rewrote it. A change log may still have rows from then. */
struct former_type {
    struct type type;
    int field_count; /* of the table then, which the change raised */
};

struct column {
    const char *name;
    struct type type;
    bool not_null;
    bool no_default;         /* NO DEFAULT was declared */
    const char *default_sql; /* an expression, or NULL */
    const char *heading;     /* or NULL; empty for NO HEADING */

    const char *comment; /* or NULL */
    bool not_null_droppable;
    const char *not_null_name;       /* of the constraint, or NULL */
    const struct value *absent;      /* its value in rows that are older than it; NULL if that is NULL */
    const struct identity *identity; /* or NULL */

    int field; /* in a stored row; it tells a column from any other that the table ever has */
    int former_count;
    const struct former_type *former; /* oldest first */
};

struct table {
    struct object_name name;
    uint64_t shape; /* changes with each ALTER TABLE; CREATE INDEX leaves it alone */
    const struct column *columns;
    int former_field_count;              /* the greatest among its columns' former types, or 0 */
    struct layout layout;                /* id, printable name, column count, keys and indexes */
    const struct definition *definition; /* its keys are numbered as the layout's are */

    struct table_sample *sample; /* the one thing that changes; see statistics.h. NULL for a draft */
};

/* The position after the table's last column is that of SYSKEY. */
const struct column *table_column(const struct table *table, int position);

/* The position in `now` of a column of an earlier definition of the table. -1 if it has been dropped, or has
 * had a type since then that cannot be read as the earlier one. */
int table_follow_column(const struct table *earlier, int position, const struct table *now);

/* Two objects can have the same name only if they are in different name spaces. */
enum name_space {
    SPACE_CATALOG,
    SPACE_SCHEMA,
    SPACE_TABLE, /* views too */
    SPACE_INDEX,
    SPACE_CONSTRAINT,
    SPACE_SUBSCRIPTION,

    SPACE_SEQUENCE,
    SPACE_TRIGGER,
    SPACE_USER, /* its one part is in the place of a catalog */
};

/* Makes *catalog current: keeps it if it still is, else releases it (it may be NULL) and loads another.
 * On failure *catalog is as it was. */
int catalog_refresh(struct txn *txn, struct diag *diag, struct catalog **catalog);

struct catalog *catalog_retain(struct catalog *catalog);
void catalog_release(struct catalog *catalog);

/* The txn_schema_version that it was loaded at. */
uint64_t catalog_version(const struct catalog *catalog);

/* NULL if there is none. */
const struct table *catalog_find_table(const struct catalog *catalog, const struct object_name *name);
const struct table *catalog_table_by_id(const struct catalog *catalog, uint64_t id);
const struct definition *catalog_find_view(const struct catalog *catalog, const struct object_name *name);
const struct definition *catalog_by_id(const struct catalog *catalog, uint64_t id);

/* What a transaction needs to know of a subscription. Its pointers last as long as the catalog. */
struct subscription catalog_subscription(const struct catalog *catalog, const struct definition *definition);

/* The same of a sequence. */
struct sequence_counter catalog_sequence(const struct catalog *catalog, const struct definition *sequence);

/* A table's triggers, in the order of their names, which is that in which they fire. Returns how many there
 * are. */
size_t catalog_triggers(const struct catalog *catalog, uint64_t table,
                        const struct definition *const **triggers);

/* A foreign key, seen from the table that it refers to. */
struct referrer {
    const struct table *child;
    const struct foreign_key *key;
};

/* The foreign keys that refer to a table, its own included. Returns how many there are. */
size_t catalog_referrers(const struct catalog *catalog, uint64_t parent, const struct referrer **referrers);

/* As catalog_find_table, but a miss is an error: `number` (ERR_NO_TABLE or ERR_NO_OBJECT) with a near name if
 * there is one, or the error for a missing catalog or schema. */
int catalog_require_table(const struct catalog *catalog, struct diag *diag, enum error_number number,
                          const struct object_name *name, const struct table **table);

/* An error unless the catalog exists and, if name->schema is not NULL, the schema. */
int catalog_require_schema(const struct catalog *catalog, struct diag *diag, const struct object_name *name);

/* The definition that holds a name, which for an index or a constraint is its table's. NULL if none does. The
 * parts of a name that its space does not have are NULL. */
const struct definition *catalog_find(const struct catalog *catalog, enum name_space space,
                                      const struct object_name *name);

/* As catalog_find, but a miss is an error, as for catalog_require_table. */
int catalog_require(const struct catalog *catalog, struct diag *diag, enum error_number number,
                    enum name_space space, const struct object_name *name, const struct definition **found);

/* The error for such a miss, in which the object is called a `noun`. */
int catalog_missing(const struct catalog *catalog, struct diag *diag, enum error_number number,
                    enum name_space space, const char *noun, const struct object_name *name);

/* Every definition, oldest first, so that a schema comes after its catalog and before what it holds. */
size_t catalog_count(const struct catalog *catalog);
const struct definition *catalog_at(const struct catalog *catalog, size_t position);
size_t catalog_position(const struct catalog *catalog, uint64_t id); /* catalog_count if there is none */

#endif
