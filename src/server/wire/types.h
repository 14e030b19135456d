/* PostgreSQL's types, and values in their text and binary forms. */
#ifndef SERVER_WIRE_TYPES_H
#define SERVER_WIRE_TYPES_H

#include "mxengine.h"
#include "net/bytes.h"

enum oid {
    OID_UNSAID = 0,
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_NAME = 19,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_OID = 26,
    OID_JSON = 114,
    OID_FLOAT4 = 700,
    OID_FLOAT8 = 701,
    OID_UNKNOWN = 705,
    OID_BPCHAR = 1042,
    OID_VARCHAR = 1043,
    OID_DATE = 1082,
    OID_TIME = 1083,
    OID_TIMESTAMP = 1114,
    OID_TIMESTAMPTZ = 1184,
    OID_INTERVAL = 1186,
    OID_NUMERIC = 1700,
    OID_UUID = 2950,
    OID_JSONB = 3802
};

/* Binary datetimes count from the start of 2000, and binary numerics have digits of base 10000. */
#define MICROSECONDS INT64_C(1000000)
#define DAY (86400 * MICROSECONDS)
#define EPOCH_2000 INT64_C(946684800)
#define NUMERIC_NEGATIVE 0x4000

struct wire_type {
    enum oid oid;
    enum mx_type_kind kind;
    int size; /* of its binary form; -1 if that varies */
};

/* For an oid that is not known, its kind is MX_TYPE_NULL. */
const struct wire_type *type_by_oid(int64_t oid);
const struct wire_type *type_for(const mx_type *type);
int type_modifier(const mx_type *type);

/* encode.c: a value that is not NULL. False if the engine could not give it. */
bool encode_value(struct bytes *out, mx_stmt *stmt, int column, bool is_binary);

/* decode.c: an SQLCODE, or DECODE_MALFORMED. `scratch` is for its own use. */
#define DECODE_MALFORMED 1
int decode_value(mx_stmt *stmt, int param, const struct wire_type *type, bool is_binary, struct reader value,
                 struct bytes *scratch);

#endif
