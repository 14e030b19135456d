/* Writing a number after a pattern of PostgreSQL's TO_CHAR, such as 'FM9,990.00'. */
#ifndef FUNC_NUMBER_PATTERN_H
#define FUNC_NUMBER_PATTERN_H

#include "func/family.h"

/* The arguments are a NUMERIC with no precision, and the pattern. */
call_build_fn number_pattern_write;

#endif
