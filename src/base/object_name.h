/* The full name of a table or of another object. */
#ifndef BASE_OBJECT_NAME_H
#define BASE_OBJECT_NAME_H

/* Names are as stored: regular identifiers in upper case, delimited ones as written. */
struct object_name {
    const char *catalog;
    const char *schema;
    const char *object;
};

#endif
