/* The symbol table of the C program: a stack of names, with a hash table whose chains are in the same
 * order. */
#include "esql/c_source/c_names.h"

#include "base/hash.h"

static size_t bucket_of(struct slice text)
{
    return hash_bytes(0, text) % C_NAME_BUCKETS;
}

static struct c_name **chain_of(struct c_names *names, const struct c_name *name)
{
    return &names->buckets[bucket_of(slice_of_string(name->text))];
}

void c_names_add(struct c_names *names, struct c_name *name)
{
    struct c_name **chain = chain_of(names, name);
    name->older = names->newest;
    name->older_in_bucket = *chain;
    names->newest = name;
    *chain = name;
}

struct c_name *c_names_find(const struct c_names *names, struct slice text, enum c_name_kind kind)
{
    struct c_name *name = names->buckets[bucket_of(text)];
    while (name != NULL && (name->kind != kind || !c_name_is(name, text)))
        name = name->older_in_bucket;
    return name;
}

/* Gives the names that it took off, the oldest first. */
static struct c_name *take_deeper(struct c_names *names, int depth)
{
    struct c_name *taken = NULL;
    while (names->newest != NULL && names->newest->depth > depth) {
        struct c_name *name = names->newest;
        *chain_of(names, name) = name->older_in_bucket;
        names->newest = name->older;
        name->older = taken;
        taken = name;
    }
    return taken;
}

void c_names_leave(struct c_names *names, int depth)
{
    take_deeper(names, depth);
}

void c_names_leave_class(struct c_names *names, int depth)
{
    struct c_name *next;
    for (struct c_name *name = take_deeper(names, depth); name != NULL; name = next) {
        next = name->older;
        name->depth = depth;
        if (name->is_host)
            c_names_add(names, name);
    }
}
