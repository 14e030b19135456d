/* SQL descriptors: lists of values, with their types, that stand in for host variables in dynamic SQL. */
#ifndef ESQL_RUNTIME_DESCRIPTOR_H
#define ESQL_RUNTIME_DESCRIPTOR_H

#include "esql/runtime/call.h"

/* One VALUE. It is kept in `cell`, unless the program has given the address of its own memory. */
struct descriptor_value {
    struct type type; /* of TYPE_UNKNOWN until it is described or set */
    int code;         /* TYPE */
    bool nullable;
    const char *name; /* or NULL */
    struct cell cell;
    bool is_null; /* as INDICATOR_DATA has set it, whatever the cell holds */
    bool has_data;
    void *address;
    short *indicator;
    int element_size; /* ROWSET_VAR_LAYOUT_SIZE: not 0 if the address is an array's */
    int indicator_size;
};

struct descriptor {
    int capacity;
    int count;
    int rowset_size;
    struct arena names;
    struct descriptor_value values[];
};

/* descriptor.c */
int descriptor_find(struct esql_call *call, const struct mx_esql_variable *name,
                    struct descriptor **descriptor);
void descriptor_free(struct descriptor *descriptor); /* which may be NULL */

/* If the list is a descriptor's name, puts its values in the place of that. */
int descriptor_expand(struct esql_call *call, bool is_input, struct hosts *hosts);

/* descriptor_type.c: the codes of NonStop SQL/MX for TYPE and DATETIME_CODE. The setters are false for a code
 * that is none. */
int descriptor_type_code(const struct type *type);
int descriptor_datetime_code(const struct type *type);
bool descriptor_set_type(struct descriptor_value *value, int code);
bool descriptor_set_datetime(struct descriptor_value *value, int code);

/* LENGTH: the characters of a string or of a datetime's text, and the bytes of a number. */
int descriptor_length(const struct descriptor_value *value);

/* How the value lies at its address. */
struct mx_esql_variable descriptor_layout(const struct descriptor_value *value, int rowset_size);

#endif
