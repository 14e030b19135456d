/* Which of PostgreSQL's types stands for each of the engine's. */
#include "server/wire/types.h"

/* The first of a kind is the one that it is given as. */
static const struct wire_type types[] = {
    { OID_TEXT, MX_TYPE_VARCHAR, -1 },       { OID_INT4, MX_TYPE_INTEGER, 4 },
    { OID_INT8, MX_TYPE_LARGEINT, 8 },       { OID_INT2, MX_TYPE_SMALLINT, 2 },
    { OID_BOOL, MX_TYPE_BOOLEAN, 1 },        { OID_BYTEA, MX_TYPE_BLOB, -1 },
    { OID_NUMERIC, MX_TYPE_NUMERIC, -1 },    { OID_FLOAT4, MX_TYPE_REAL, 4 },
    { OID_FLOAT8, MX_TYPE_DOUBLE, 8 },       { OID_BPCHAR, MX_TYPE_CHAR, -1 },
    { OID_DATE, MX_TYPE_DATE, 4 },           { OID_TIME, MX_TYPE_TIME, 8 },
    { OID_TIMESTAMP, MX_TYPE_TIMESTAMP, 8 }, { OID_TIMESTAMPTZ, MX_TYPE_TIMESTAMPTZ, 8 },
    { OID_INTERVAL, MX_TYPE_INTERVAL, 16 },  { OID_JSONB, MX_TYPE_JSON, -1 },
    { OID_UUID, MX_TYPE_UUID, 16 },          { OID_VARCHAR, MX_TYPE_VARCHAR, -1 },
    { OID_NAME, MX_TYPE_VARCHAR, -1 },       { OID_JSON, MX_TYPE_JSON, -1 },
    { OID_OID, MX_TYPE_INTEGER, 4 },
};

const struct wire_type *type_by_oid(int64_t oid)
{
    static const struct wire_type unknown = { OID_UNKNOWN, MX_TYPE_NULL, -1 };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].oid == oid)
            return &types[i];
    }
    return &unknown;
}

/* The dialect types 1 + 1 as a NUMERIC, where a driver expects an integer. */
const struct wire_type *type_for(const mx_type *type)
{
    if (type->kind == MX_TYPE_NUMERIC || type->kind == MX_TYPE_DECIMAL) {
        bool is_integer = type->scale == 0 && !type->scale_varies && type->precision <= 18;
        return type_by_oid(!is_integer ? OID_NUMERIC : type->precision <= 9 ? OID_INT4 : OID_INT8);
    }
    if (type->kind == MX_TYPE_VARCHAR && type->length > 0)
        return type_by_oid(OID_VARCHAR);
    if (type->is_unsigned && (type->kind == MX_TYPE_SMALLINT || type->kind == MX_TYPE_INTEGER))
        return type_by_oid(type->kind == MX_TYPE_SMALLINT ? OID_INT4 : OID_INT8);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].kind == type->kind)
            return &types[i];
    }
    return type_by_oid(OID_TEXT);
}

int type_modifier(const mx_type *type)
{
    enum oid oid = type_for(type)->oid;
    if (oid == OID_NUMERIC && !type->scale_varies)
        return (type->precision << 16 | type->scale) + 4;
    return oid == OID_VARCHAR || oid == OID_BPCHAR ? type->length + 4 : -1;
}
