/* Each is defined in SQL over INFORMATION_SCHEMA, so it shows a user what that does. They have the columns
 * that psql 14 and later ask a server of version 14 for, and those of features that are missing here are
 * empty. An oid is a hash of the object's name. */
#include "catalog/system/pg_catalog.h"

#include <string.h>

#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"

#define VIEW(word, sql)                                                                                      \
    {                                                                                                        \
        .kind = OBJECT_VIEW, .name = { DEFAULT_CATALOG, "PG_CATALOG", word }, .query_sql = (sql)             \
    }

/* clang-format off */
static const struct definition views[] = {
    VIEW("PG_AM",
        "SELECT 2::oid AS oid, 'btree' AS amname"),
    VIEW("PG_ATTRDEF",
        "SELECT PG_OID('r', table_catalog, table_schema, table_name) AS adrelid, ordinal_position AS "
        "adnum, column_default AS adbin FROM information_schema.columns WHERE column_default IS NOT "
        "NULL"),
    VIEW("PG_ATTRIBUTE",
        "SELECT PG_OID('r', table_catalog, table_schema, table_name) AS attrelid, "
        "PG_NAME(column_name) AS attname, COALESCE(t.oid, 25) AS atttypid, ordinal_position AS "
        "attnum, COALESCE(4 + CASE WHEN t.oid = 1700 AND column_type LIKE '%(%' THEN 65536 * "
        "numeric_precision + numeric_scale ELSE character_maximum_length END, -1) AS atttypmod, "
        "is_nullable = 'NO' AS attnotnull, column_default IS NOT NULL AS atthasdef, FALSE AS "
        "attisdropped, 0::oid AS attcollation, DECODE(identity_generation, 'ALWAYS', 'a'::text, 'BY "
        "DEFAULT', 'd', '') AS attidentity, ''::text AS attgenerated, 'p' AS attstorage, ''::text AS "
        "attcompression, -1 AS attstattarget FROM information_schema.columns LEFT JOIN pg_type t ON "
        "sqlname = CASE WHEN column_type = 'TEXT' THEN 'TEXT'::text ELSE DECODE(data_type, 'DECIMAL', "
        "'NUMERIC', 'BYTEA', 'BINARY LARGE OBJECT', data_type) END"),
    VIEW("PG_CLASS",
        "SELECT oid, PG_NAME(name) AS relname, PG_OID('n', cat, sch, '') AS relnamespace, kind AS "
        "relkind, 10::oid AS relowner, kind = 'r' AS relhasindex, kind = 'r' AS relhastriggers, "
        "(SELECT COUNT(*) FROM pg_constraint k WHERE k.conrelid = r.oid AND k.contype = 'c') AS "
        "relchecks, 0::oid AS relam, 0::oid AS reltablespace, 0::oid AS reloftype, 0::oid AS "
        "reltoastrelid, 'p' AS relpersistence, 'd' AS relreplident, FALSE AS relhasrules, FALSE AS "
        "relrowsecurity, FALSE AS relforcerowsecurity, FALSE AS relispartition, NULL::text AS "
        "relpartbound, NULL::text AS reloptions FROM (SELECT PG_OID('r', table_catalog, table_schema, "
        "table_name), table_catalog, table_schema, table_name, DECODE(table_type, 'VIEW', 'v', 'r') "
        "FROM information_schema.tables UNION ALL SELECT PG_OID('S', sequence_catalog, "
        "sequence_schema, sequence_name), sequence_catalog, sequence_schema, sequence_name, 'S' FROM "
        "information_schema.sequences UNION ALL SELECT indexrelid, cat, sch, name, 'i' FROM pg_index) "
        "r (oid, cat, sch, name, kind)"),
    VIEW("PG_COLLATION",
        "SELECT 0::oid AS oid, ''::text AS collname WHERE FALSE"),
    VIEW("PG_CONSTRAINT",
        "WITH keys AS (SELECT constraint_catalog, constraint_schema, constraint_name, table_name AS "
        "owner, STRING_AGG(PG_NAME(column_name), ', ' ORDER BY ordinal_position) AS names FROM "
        "information_schema.key_column_usage GROUP BY 1, 2, 3, 4) SELECT PG_OID('c', "
        "constraint_catalog, constraint_schema, constraint_name) AS oid, PG_NAME(constraint_name) AS "
        "conname, PG_OID('n', table_catalog, table_schema, '') AS connamespace, "
        "LOWER(LEFT(constraint_type, 1)) AS contype, PG_OID('r', table_catalog, table_schema, "
        "table_name) AS conrelid, PG_OID('c', constraint_catalog, constraint_schema, constraint_name) "
        "AS conindid, COALESCE(PG_OID('r', parent.cat, parent.sch, parent.name), 0) AS confrelid, "
        "0::oid AS conparentid, FALSE AS condeferrable, FALSE AS condeferred, constraint_type || ' (' "
        "|| COALESCE(check_clause, names) || ')' || COALESCE(' REFERENCES ' || PG_NAME(parent.name) "
        "|| '(' || parent.key || ')' || COALESCE(' ON UPDATE ' || NULLIF(update_rule, 'NO ACTION'), "
        "'') || COALESCE(' ON DELETE ' || NULLIF(delete_rule, 'NO ACTION'), ''), '') AS definition "
        "FROM information_schema.table_constraints NATURAL LEFT JOIN keys NATURAL LEFT JOIN "
        "information_schema.check_constraints NATURAL LEFT JOIN "
        "information_schema.referential_constraints LEFT JOIN keys parent (cat, sch, target, name, "
        "key) ON (parent.cat, parent.sch, target) = (unique_constraint_catalog, "
        "unique_constraint_schema, unique_constraint_name)"),
    VIEW("PG_DEPEND",
        "SELECT 0::oid AS objid, 0::oid AS refobjid, 0::oid AS refclassid, 0::oid AS classid, "
        "''::text AS deptype WHERE FALSE"),
    VIEW("PG_INDEX",
        "SELECT PG_OID(DECODE(kind, 'INDEX', 'i', 'c'), cat, sch, name) AS indexrelid, PG_OID('r', "
        "cat, sch, tab) AS indrelid, kind = 'PRIMARY KEY' AS indisprimary, is_unique = 'YES' AS "
        "indisunique, FALSE AS indisclustered, TRUE AS indisvalid, FALSE AS indisreplident, test AS "
        "indpred, cat, sch, name, 'CREATE ' || DECODE(is_unique, 'YES', 'UNIQUE '::text, '') || "
        "'INDEX ' || PG_NAME(name) || ' ON ' || PG_NAME(tab) || ' USING btree (' || parts || ')' || "
        "COALESCE(' WHERE ' || test, '') AS definition FROM (SELECT table_catalog, table_schema, "
        "table_name, index_name, 'INDEX'::text, is_unique, filter_condition, "
        "STRING_AGG(COALESCE(expression, PG_NAME(column_name)) || DECODE(sort_order, 'DESC', ' "
        "DESC'::text, ''), ', ' ORDER BY ordinal_position) FROM information_schema.indexes NATURAL "
        "JOIN information_schema.index_columns GROUP BY 1, 2, 3, 4, 6, 7 UNION ALL SELECT "
        "table_catalog, table_schema, table_name, constraint_name, constraint_type, 'YES', NULL, "
        "STRING_AGG(PG_NAME(column_name), ', ' ORDER BY ordinal_position) FROM "
        "information_schema.table_constraints NATURAL JOIN information_schema.key_column_usage WHERE "
        "constraint_type <> 'FOREIGN KEY' GROUP BY 1, 2, 3, 4, 5) i (cat, sch, tab, name, kind, "
        "is_unique, test, parts)"),
    VIEW("PG_INHERITS",
        "SELECT 0::oid AS inhrelid, 0::oid AS inhparent, 0::oid AS inhseqno, FALSE AS "
        "inhdetachpending WHERE FALSE"),
    VIEW("PG_NAMESPACE",
        "SELECT PG_OID('n', catalog_name, schema_name, '') AS oid, PG_NAME(schema_name) AS nspname, "
        "10::oid AS nspowner FROM information_schema.schemata"),
    VIEW("PG_POLICY",
        "SELECT ''::text AS polname, 0::oid AS polrelid, ''::text AS polcmd, FALSE AS polpermissive, "
        "''::text AS polroles, ''::text AS polqual, ''::text AS polwithcheck WHERE FALSE"),
    VIEW("PG_PUBLICATION",
        "SELECT 0::oid AS oid, ''::text AS pubname, FALSE AS puballtables WHERE FALSE"),
    VIEW("PG_PUBLICATION_REL",
        "SELECT 0::oid AS prpubid, 0::oid AS prrelid WHERE FALSE"),
    VIEW("PG_ROLES",
        "SELECT 10::oid AS oid, 'owner' AS rolname"),
    VIEW("PG_STATISTIC_EXT",
        "SELECT 0::oid AS oid, 0::oid AS stxrelid, ''::text AS stxname, 0::oid AS stxnamespace, "
        "''::text AS stxkind, 0::oid AS stxstattarget WHERE FALSE"),
    VIEW("PG_TABLES",
        "SELECT PG_NAME(table_schema) AS schemaname, PG_NAME(table_name) AS tablename, 'owner' AS "
        "tableowner FROM information_schema.tables WHERE table_type <> 'VIEW'"),
    VIEW("PG_TRIGGER",
        "SELECT PG_OID('t', trigger_catalog, trigger_schema, trigger_name) AS oid, "
        "PG_NAME(trigger_name) AS tgname, PG_OID('r', trigger_catalog, trigger_schema, "
        "event_object_table) AS tgrelid, 'O' AS tgenabled, FALSE AS tgisinternal, 0::oid AS "
        "tgparentid, 0::oid AS tgconstraint, 'CREATE TRIGGER ' || PG_NAME(trigger_name) || ' ' || "
        "action_timing || ' ' || STRING_AGG(event_manipulation, ' OR ') || ' ON ' || "
        "PG_NAME(event_object_table) || ' FOR EACH ' || action_orientation || ' ' || action_statement "
        "AS definition FROM information_schema.triggers GROUP BY trigger_catalog, trigger_schema, "
        "trigger_name, event_object_table, action_timing, action_orientation, action_statement"),
    VIEW("PG_TYPE",
        "SELECT oid::oid AS oid, typname::text AS typname, 11::oid AS typnamespace, 'b' AS typtype, "
        "0::oid AS typarray, 0::oid AS typelem, 0::oid AS typcollation, shown::text AS shown, sqlname "
        "FROM (VALUES (16, 'bool', 'boolean', 'BOOLEAN'), (17, 'bytea', 'bytea', 'BINARY LARGE "
        "OBJECT'), (20, 'int8', 'bigint', 'BIGINT'), (21, 'int2', 'smallint', 'SMALLINT'), (23, "
        "'int4', 'integer', 'INTEGER'), (25, 'text', 'text', 'TEXT'), (700, 'float4', 'real', "
        "'REAL'), (701, 'float8', 'double precision', 'DOUBLE PRECISION'), (1042, 'bpchar', "
        "'character', 'CHARACTER'), (1043, 'varchar', 'character varying', 'CHARACTER VARYING'), "
        "(1082, 'date', 'date', 'DATE'), (1083, 'time', 'time without time zone', 'TIME'), (1114, "
        "'timestamp', 'timestamp without time zone', 'TIMESTAMP'), (1184, 'timestamptz', 'timestamp "
        "with time zone', 'TIMESTAMP WITH TIME ZONE'), (1186, 'interval', 'interval', 'INTERVAL'), "
        "(1700, 'numeric', 'numeric', 'NUMERIC'), (2950, 'uuid', 'uuid', 'UUID'), (3802, 'jsonb', "
        "'jsonb', 'JSON')) t (oid, typname, shown, sqlname)"),
};

/* The names are quoted, so that none can hide one in the argument. */
#define LOOK_UP(value, from, key) \
    "(SELECT \"value\" FROM (SELECT " key ", " value " FROM " from ") \"found\" (\"key\", \"value\") WHERE \"key\" = $1)"

static const struct pg_function functions[] = {
    { "COL_DESCRIPTION", 2, 2,
        "(SELECT \"text\" FROM (SELECT PG_OID('r', object_catalog, object_schema, object_name), "
        "ordinal_position, comment_text FROM information_schema.comments m JOIN "
        "information_schema.columns c ON (object_catalog, object_schema, object_name, m.column_name) "
        "= (table_catalog, table_schema, table_name, c.column_name)) \"found\" (\"key\", \"place\", \"text\") "
        "WHERE \"key\" = $1 AND \"place\" = $2)" },
    { "CURRENT_DATABASE", 0, 0,
        "PG_NAME(CURRENT_SETTING('CATALOG'))" },
    { "CURRENT_SCHEMA", 0, 0,
        "PG_NAME(CURRENT_SETTING('SCHEMA'))" },
    { "FORMAT_TYPE", 2, 2,
        LOOK_UP("shown", "pg_type", "oid") "|| CASE WHEN COALESCE($2, -1) < 0 THEN '' WHEN $1 = 1700 THEN CONCAT('(', ($2 / 65536)::INT, "
        "',', MOD($2 - 4, 65536), ')') ELSE CONCAT('(', $2 - 4, ')') END" },
    { "OBJ_DESCRIPTION", 1, 2,
        LOOK_UP("comment_text", "information_schema.comments WHERE object_type IN ('TABLE', 'VIEW')", "PG_OID('r', object_catalog, object_schema, object_name)") },
    { "PG_ADVISORY_UNLOCK_ALL", 0, 0,
        "NULL::text" }, /* pools call it to clean a connection, and none can be held */
    { "PG_GET_CONSTRAINTDEF", 1, 2,
        LOOK_UP("definition", "pg_constraint", "oid") },
    { "PG_GET_EXPR", 2, 3,
        "$1" },
    { "PG_GET_INDEXDEF", 1, 3,
        LOOK_UP("definition", "pg_index", "indexrelid") },
    { "PG_GET_STATISTICSOBJDEF_COLUMNS", 1, 1,
        "NULL::text" },
    { "PG_GET_TRIGGERDEF", 1, 2,
        LOOK_UP("definition", "pg_trigger", "oid") },
    { "PG_GET_USERBYID", 1, 1,
        LOOK_UP("rolname", "pg_roles", "oid") },
    { "PG_GET_VIEWDEF", 1, 2,
        LOOK_UP("view_definition", "information_schema.views", "PG_OID('r', table_catalog, table_schema, table_name)") },
    { "PG_IS_IN_RECOVERY", 0, 0,
        "CURRENT_SETTING('in_hot_standby') = 'on'" },
    { "PG_NAME", 1, 1,
        "CASE WHEN $1 ~ '^[A-Z_][A-Z0-9_]*$' THEN LOWER($1) ELSE $1 END" },
    { "PG_RELATION_IS_PUBLISHABLE", 1, 1,
        "FALSE" },
    { "PG_RELATION_NAME", 1, 1,
        LOOK_UP("relname", "pg_class", "oid") },
    { "PG_TABLE_IS_VISIBLE", 1, 1,
        LOOK_UP("relnamespace", "pg_class", "oid") "= PG_OID('n', CURRENT_SETTING('CATALOG'), CURRENT_SETTING('SCHEMA'), '')" },
    { "TO_REGCLASS", 1, 1,
        "CASE WHEN $1 ~ '^[0-9]+$' THEN CAST(CAST($1 AS TEXT) AS BIGINT) ELSE (SELECT MAX(\"key\") FROM "
        "(SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
        "WHERE relkind <> 'i') \"found\" (\"key\", \"schema\", \"name\") WHERE REPLACE(PG_NAME($1), '\"', '') "
        "IN (\"schema\" || '.' || \"name\", CASE \"schema\" WHEN CURRENT_SCHEMA() THEN \"name\" END)) END" },
    { "VERSION", 0, 0,
        "'PostgreSQL ' || CURRENT_SETTING('server_version')" },
};
/* clang-format on */

const struct definition *pg_catalog_view(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (strcmp(views[i].name.object, name) == 0)
            return &views[i];
    }
    return NULL;
}

const struct pg_function *pg_catalog_function(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    }
    return NULL;
}
