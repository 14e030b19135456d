/* Making the key that a row has in one of its table's trees, also if that is an index on expressions or a
 * partial one. */
#ifndef TXN_WRITESET_INDEX_KEY_H
#define TXN_WRITESET_INDEX_KEY_H

struct backend;
struct buffer;
struct layout;
struct value;

/* Sets `out` to the key's own parts, from a row as layout_read_key gives it. It is empty if the row has no
 * entry. */
int index_key_make(const struct backend *backend, struct buffer *out, const struct layout *layout, int key,
                   const struct value *values);

/* The same, but it is empty too unless the key is one that no other row may have. */
int index_key_make_unique(const struct backend *backend, struct buffer *out, const struct layout *layout,
                          int key, const struct value *values);

#endif
