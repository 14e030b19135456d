/* The system views SCHEMATA, TABLES, COLUMNS and VIEWS. */
#include <float.h>

#include "catalog/system/row.h"

static const struct system_column schemata_columns[] = { TEXT_COLUMN("CATALOG_NAME"),
                                                         TEXT_COLUMN("SCHEMA_NAME") };

/* A catalog stands for its INFORMATION_SCHEMA, so even an empty one has a row. */
static int describe_schema(const struct system_rows *rows, const struct definition *object)
{
    if (object->kind != OBJECT_CATALOG && object->kind != OBJECT_SCHEMA)
        return STATUS_OK;
    struct system_row row = { 0 };
    system_put_text(&row, object->name.catalog);
    system_put_text(&row, object->kind == OBJECT_CATALOG ? INFORMATION_SCHEMA : object->name.schema);
    return system_add(rows, &row);
}

const struct system_view system_schemata =
    SYSTEM_VIEW("SCHEMATA", schemata_columns, .describe = describe_schema);

static const struct system_column tables_columns[] = { NAME_COLUMNS("TABLE"), TEXT_COLUMN("TABLE_TYPE") };

static int describe_table(const struct system_rows *rows, const struct definition *object)
{
    if (object->kind != OBJECT_TABLE && object->kind != OBJECT_VIEW)
        return STATUS_OK;
    struct system_row row = { 0 };
    system_put_name(&row, &object->name, object->name.object);
    system_put_text(&row, object->kind == OBJECT_TABLE ? "BASE TABLE" : "VIEW");
    return system_add(rows, &row);
}

const struct system_view system_tables = SYSTEM_VIEW("TABLES", tables_columns, .describe = describe_table);

static const struct system_column columns_columns[] = {
    NAME_COLUMNS("TABLE"),
    TEXT_COLUMN("COLUMN_NAME"),
    NUMBER_COLUMN("ORDINAL_POSITION"),
    TEXT_COLUMN("COLUMN_DEFAULT"),
    TEXT_COLUMN("IS_NULLABLE"),
    TEXT_COLUMN("DATA_TYPE"),
    NUMBER_COLUMN("CHARACTER_MAXIMUM_LENGTH"),
    NUMBER_COLUMN("NUMERIC_PRECISION"),
    NUMBER_COLUMN("NUMERIC_PRECISION_RADIX"),
    NUMBER_COLUMN("NUMERIC_SCALE"),
    NUMBER_COLUMN("DATETIME_PRECISION"),
    TEXT_COLUMN("IS_IDENTITY"),
    TEXT_COLUMN("IDENTITY_GENERATION"),
    LARGE_COLUMN("IDENTITY_START"),
    LARGE_COLUMN("IDENTITY_INCREMENT"),
    LARGE_COLUMN("IDENTITY_MAXIMUM"),
    LARGE_COLUMN("IDENTITY_MINIMUM"),
    TEXT_COLUMN("COLUMN_TYPE"),
    TEXT_COLUMN("HEADING"),
    NUMBER_COLUMN("CLUSTERING_POSITION"),
    TEXT_COLUMN("CLUSTERING_ORDER"),
};

static void put_type(struct system_row *row, const struct type *type)
{
    bool is_exact = type_is_exact(type);
    int bits = type->kind == TYPE_REAL ? FLT_MANT_DIG : DBL_MANT_DIG;
    system_put_text(row, type_standard_name(type->kind));
    system_put_number_if(row, type_is_text(type) && type->length > 0, type->length);
    system_put_number_if(row, type_is_number(type), is_exact ? type_digits(type) : bits);
    system_put_number_if(row, type_is_number(type), is_exact ? 10 : 2);
    system_put_number_if(row, type_is_fixed(type), type->scale);
    system_put_number_if(row, type_is_datetime(type) || type->kind == TYPE_INTERVAL, type->scale);
}

static void put_identity(struct system_row *row, const struct column *column)
{
    bool is_identity = column->identity != NULL;
    struct identity identity = is_identity ? *column->identity : (struct identity){ 0 };
    const char *generation = identity.always ? "ALWAYS" : "BY DEFAULT";
    system_put_flag(row, is_identity);
    system_put_text(row, is_identity ? generation : NULL);
    system_put_number_if(row, is_identity, identity.start);
    system_put_number_if(row, is_identity, identity.increment);
    system_put_number_if(row, is_identity, identity.maximum);
    system_put_number_if(row, is_identity, identity.minimum);
}

static int describe_columns(const struct system_rows *rows, const struct definition *object)
{
    const struct column *typed = object->columns;
    if (object->kind == OBJECT_VIEW && object->is_format_1)
        TRY(rows->bind_view(rows, object, &typed));
    for (int i = 0; i < object->column_count; i++) {
        const struct column *column = &object->columns[i];
        struct type_name spelled = type_name(&typed[i].type);
        int part = object->kind == OBJECT_TABLE ? key_find_part(&object->keys[0], i) : -1;
        struct system_row row = { 0 };
        system_put_name(&row, &object->name, object->name.object);
        system_put_text(&row, column->name);
        system_put_number(&row, i + 1);
        system_put_text(&row, column->default_sql);
        system_put_flag(&row, !column->not_null);
        put_type(&row, &typed[i].type);
        put_identity(&row, column);
        system_put_text(&row, spelled.text);
        system_put_text(&row, column->heading);
        system_put_number_if(&row, part >= 0, part + 1);
        system_put_text(&row, part >= 0 ? system_direction(&object->keys[0].parts[part]) : NULL);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

const struct system_view system_columns =
    SYSTEM_VIEW("COLUMNS", columns_columns, .describe = describe_columns);

static const struct system_column views_columns[] = {
    NAME_COLUMNS("TABLE"),
    TEXT_COLUMN("VIEW_DEFINITION"),
    TEXT_COLUMN("CHECK_OPTION"),
    TEXT_COLUMN("IS_UPDATABLE"),
};

static int describe_view(const struct system_rows *rows, const struct definition *object)
{
    if (object->kind != OBJECT_VIEW)
        return STATUS_OK;
    struct system_row row = { 0 };
    system_put_name(&row, &object->name, object->name.object);
    system_put_text(&row, object->query_sql);
    system_put_text(&row, check_option_name(object->check_option));
    system_put_flag(&row, object->updatable);
    return system_add(rows, &row);
}

const struct system_view system_views = SYSTEM_VIEW("VIEWS", views_columns, .describe = describe_view);
