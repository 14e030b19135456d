/* A sieve: the parts of a scan's condition that confine a column of exact numbers or datetimes to an
 * interval. It tests many stored rows at once, with no branch on their values, and reads no other column. */
#ifndef EXEC_SIEVE_H
#define EXEC_SIEVE_H

#include "exec/run.h"

enum {
    SIEVE_MESHES = 8
};

/* One comparison of a column with a constant or a parameter. */
struct mesh {
    int column;
    enum comparison comparison; /* with the column on the left */
    const struct expr *operand;
    int128 least;
    int128 greatest;
};

struct sieve {
    const struct layout *layout;
    struct mesh meshes[SIEVE_MESHES];
    int count;
    bool is_whole; /* a row that passes meets the whole condition */
    bool has_cutoff;
    struct mesh cutoff; /* has no operand */
};

/* For a PLAN_SCAN. The sieve may be left with no meshes, and then passes every row. */
void sieve_init(struct sieve *sieve, const struct run *run, const struct plan *scan);

/* For each execution: takes the values of the parameters. */
void sieve_open(struct sieve *sieve, const struct run *run);

/* Until it is opened again, it may stop rows that are not before the one in the slots by this key, which is
 * the same each time. */
void sieve_cut_off(struct sieve *sieve, const struct run *run, const struct plan *scan,
                   const struct sort_key *key);

/* Of the *count records that `chosen` lists, leaves listed those that pass, in order. */
int sieve_sift(const struct sieve *sieve, struct diag *diag, const struct record *records, int *chosen,
               int *count);

#endif
