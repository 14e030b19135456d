/* What a query returned, in a form that can be compared whatever order the rows came in. */
#ifndef TESTS_UNIT_ANSWER_H
#define TESTS_UNIT_ANSWER_H

#include "mxengine.h"
#include "tests/unit/random_sql.h"

struct answer {
    int code; /* MX_NO_DATA if all went well */
    size_t rows;
    uint64_t digest;     /* the sum of the rows' hashes */
    bool is_in_order;    /* as the shape's ORDER BY says, judged without the engine's help */
    char beginning[400]; /* of the rows, or the error, for a person to read */
};

struct answer answer_to(mx_conn *conn, const char *query, const struct random_shape *shape);

/* Both went well, are in order and have the same rows. */
bool answers_agree(const struct answer *a, const struct answer *b);

void answer_show(const char *title, const struct answer *answer);

#endif
