/* Constructors of SQL/MX's SAMPLE, TRANSPOSE and SEQUENCE BY. */
#ifndef GRAMMAR_MAKE_MINING_H
#define GRAMMAR_MAKE_MINING_H

#include "grammar/parser.h"

/* The sets of one TRANSPOSE, while they are read. */
struct transposition {
    struct ast_names columns;
    int count;
    struct ast_exprs *rows; /* each as long as `columns` was after its set */
};

int make_mining(struct parser *parser, struct ast_mining **mining);
int make_sample_size(struct parser *parser, struct token number, bool is_percent, struct ast_stratum **size);

/* *sample may be NULL. `condition` is NULL outside BALANCE, and for its ELSE. */
int make_stratum(struct parser *parser, struct ast_sample **sample, struct ast_expr *condition,
                 struct ast_stratum size);

/* `period` and `order` may be NULL. */
int make_sample(struct parser *parser, struct ast_mining *mining, struct token method,
                struct ast_sample *sample, struct ast_expr *period, const struct ast_query *order);

/* *sets may be NULL. `key` has no text if there is no KEY BY. */
int make_transpose_set(struct parser *parser, struct transposition **sets, struct ast_exprs items,
                       struct ast_names columns);
int make_transpose(struct parser *parser, struct ast_mining *mining, struct span from,
                   struct transposition *sets, struct ast_name key);

int make_sequence_by(struct parser *parser, struct ast_mining *mining, const struct ast_query *order);

#endif
