/* Random expressions and predicates, expanded from patterns. In a pattern:
 *
 *     $c  the column that it is about     $v  a literal       $x  a literal, or rarely NULL
 *     $d  another column                  $e  an expression   $o  a comparison operator
 *     $p  a predicate                     $n  NOT, or nothing $l  a LIKE pattern
 *     $q  a subquery                      $s  a subquery of at most one row
 *
 * All are of the family of $c. $C, $V and $X are a second column and its literals,
 * and $Q a subquery of both. */
#include <stdio.h>

#include "tests/unit/random_sql.h"
#include "tests/unit/unit.h"

enum {
    DEEPEST_SUBQUERY = 2
};

static const char simple_predicates[] =
    "$c = $v|$c = $v|$c $o $x|$c $o $v|$v $o $c|$c $n BETWEEN $x AND $x|$c > $v AND $c <= $v|"
    "$c $n IN ($v, $x, $v)|$c IN ($v, $v, $v, $v, $v, $v, $v, $v, $x)|$c $n IN ($d, $v)|$c IS $n NULL|"
    "($c = $v OR $c $o $v)|($c < $v OR $c IS NULL OR $c BETWEEN $v AND $v)|$c $o $d|$e $o $e|"
    "$c = $v AND $C $o $V|$c IN ($v, $v) AND $C $n IN ($V, $X)|$c IS NULL AND $C $o $V|($c, $C) $o ($x, $X)|"
    "($c, $C) $n IN (($v, $V), ($x, $X))|($c = $v AND $C = $V OR $c = $v AND $C $o $V)|"
    "$c $n BETWEEN $d AND $e|($p OR $p)|($p OR $p)|($p AND $p)|NOT ($p)|($p) IS $n TRUE|($p) IS $n UNKNOWN";
static const char points[] = "$c = $v|$c = $v|$c IN ($v, $v, $x, $v)|$c IS NULL|($c = $v OR $c IS NULL)";
static const char spans[] =
    "$c $o $x|$v $o $c|$c $o $v AND $c $o $v|$c BETWEEN $v AND $v|($c $o $v OR $c $o $v)|"
    "($c BETWEEN $v AND $v OR $c > $v AND $c < $v OR $c IN ($v, $v))";
static const char subquery_predicates[] =
    "$c $n IN $q|$e $n IN $q|($c, $C) $n IN $Q|$n EXISTS $q|$n EXISTS $q|$c $o ANY $q|$c $o ALL $q|$c $o $s";
static const char any_expressions[] =
    "$v|COALESCE($c, $v)|COALESCE($c, $d)|NULLIF($c, $v)|CASE WHEN $p THEN $c ELSE $v END";
static const char number_expressions[] = "$c + 1|2 - $c|$c * 2|$c + $d|ABS($c)";

struct subject {
    const struct random_scope *scope;
    const struct random_column *column;
    const struct random_column *second;
};

void random_add_column(struct random_scope *scope, const char *table, int column, enum random_family family,
                       bool is_stored)
{
    CU_ASSERT_FATAL(scope->count < RANDOM_SCOPE_COLUMNS);
    struct random_column *added = &scope->columns[scope->count++];
    *added = (struct random_column){ .family = family, .is_stored = is_stored };
    snprintf(added->name, sizeof added->name, "%s.c%d", table, column);
}

void random_add_table(struct random_scope *scope, const char *name, const struct random_table *table)
{
    for (int column = 0; column < RANDOM_COLUMNS; column++)
        random_add_column(scope, name, column, table->types[column]->family, true);
}

const struct random_column *random_own_column(struct random_sql *sql, const struct random_scope *scope)
{
    return &scope->columns[scope->first_own + random_below(sql, scope->count - scope->first_own)];
}

/* One of the family from `first` up to `end`, or NULL. */
static const struct random_column *find_column(struct random_sql *sql, const struct random_scope *scope,
                                               int first, int end, enum random_family family)
{
    const struct random_column *chosen = NULL;
    int seen = 0;
    for (int i = first; i < end; i++) {
        if (scope->columns[i].family == family && random_below(sql, ++seen) == 0)
            chosen = &scope->columns[i];
    }
    return chosen;
}

static void write_column_or_literal(struct random_sql *sql, const struct random_column *column,
                                    enum random_family family)
{
    if (column != NULL)
        random_write(sql, "%s", column->name);
    else
        random_literal(sql, family);
}

static void write_subquery(struct random_sql *sql, const struct subject *subject, char mark)
{
    struct random_shape shape = { .count = mark == 'Q' ? 2 : 1,
                                  .families = { subject->column->family, subject->second->family } };
    random_subquery(sql, subject->scope, &shape, mark == 's');
}

static void expand_mark(struct random_sql *sql, const struct subject *subject, char mark)
{
    const struct random_scope *scope = subject->scope;
    const struct random_column *column = strchr("CVX", mark) != NULL ? subject->second : subject->column;
    if (strchr("xX", mark) != NULL && random_chance(sql, 10))
        random_write(sql, "NULL");
    else if (strchr("vVxX", mark) != NULL)
        random_literal(sql, column->family);
    else if (strchr("qQs", mark) != NULL)
        write_subquery(sql, subject, mark);
    else if (mark == 'd')
        write_column_or_literal(sql, find_column(sql, scope, 0, scope->count, column->family),
                                column->family);
    else if (mark == 'e')
        random_expression(sql, scope, column->family);
    else if (mark == 'p')
        random_predicate(sql, scope);
    else if (mark == 'o')
        random_write_choice(sql, "=|<>|<|<=|>|>=");
    else if (mark == 'n')
        random_write_choice(sql, "||NOT");
    else if (mark == 'l')
        random_write_choice(sql, "'a%'|'ab%'|'a'|'a '|'a %'|'a_'|'a_%'|'%'|''|'%b'|'é%'|'a!%%' ESCAPE '!'");
    else
        random_write(sql, "%s", column->name);
}

static void expand(struct random_sql *sql, const struct random_scope *scope,
                   const struct random_column *column, const char *patterns)
{
    struct subject subject = { .scope = scope, .column = column, .second = random_own_column(sql, scope) };
    struct slice pattern = random_choose(sql, patterns);
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.data[i] == '$')
            expand_mark(sql, &subject, pattern.data[++i]);
        else
            random_write(sql, "%c", pattern.data[i]);
    }
}

static bool wants_subquery(struct random_sql *sql, const struct random_scope *scope, int percent)
{
    return scope->depth < DEEPEST_SUBQUERY && scope->work < RANDOM_MOST_WORK && random_chance(sql, percent);
}

void random_expression(struct random_sql *sql, const struct random_scope *scope, enum random_family family)
{
    int first = random_chance(sql, 90) ? scope->first_own : 0;
    const struct random_column *column = find_column(sql, scope, first, scope->count, family);
    if (column == NULL || random_chance(sql, 75))
        write_column_or_literal(sql, column, family);
    else if (wants_subquery(sql, scope, 20))
        expand(sql, scope, column, "$s");
    else if (family == RANDOM_NUMBER && random_chance(sql, 50))
        expand(sql, scope, column, number_expressions);
    else
        expand(sql, scope, column, any_expressions);
}

void random_aggregate(struct random_sql *sql, const struct random_scope *scope, enum random_family family)
{
    const struct random_column *column = find_column(sql, scope, scope->first_own, scope->count, family);
    if (family == RANDOM_NUMBER && (column == NULL || random_chance(sql, 30))) {
        expand(sql, scope, random_own_column(sql, scope), "COUNT(*)|COUNT($c)|COUNT(DISTINCT $c)");
    } else if (column == NULL) {
        random_write(sql, "CASE WHEN COUNT(*) > 1 THEN ");
        random_literal(sql, family);
        random_write(sql, " END");
    } else if (family == RANDOM_NUMBER && random_chance(sql, 30)) {
        expand(sql, scope, column, "SUM($c)|SUM(DISTINCT $c)|SUM($c + 1)");
    } else {
        expand(sql, scope, column, "MIN($c)|MAX($c)");
    }
}

void random_predicate(struct random_sql *sql, const struct random_scope *scope)
{
    const struct random_column *column = random_own_column(sql, scope);
    if (random_chance(sql, 5))
        column = &scope->columns[random_below(sql, scope->count)];
    if (column->family == RANDOM_TEXT && column->is_stored && random_chance(sql, 30))
        expand(sql, scope, column, "$c $n LIKE $l");
    else
        expand(sql, scope, column, wants_subquery(sql, scope, 20) ? subquery_predicates : simple_predicates);
}

/* A predicate that a range of a key can stand for. */
void random_range(struct random_sql *sql, const struct random_scope *scope, int column, bool is_point)
{
    expand(sql, scope, &scope->columns[column], is_point ? points : spans);
}

/* Compares a column from `first_new` on with an earlier one, as a join or a correlation does. */
void random_link(struct random_sql *sql, const struct random_scope *scope, int first_new)
{
    const struct random_column *later = NULL;
    const struct random_column *earlier = NULL;
    for (int tries = 0; tries < 4 && earlier == NULL; tries++) {
        later = &scope->columns[first_new + random_below(sql, scope->count - first_new)];
        earlier = find_column(sql, scope, 0, first_new, later->family);
    }
    write_column_or_literal(sql, earlier, later->family);
    expand(sql, scope, later, random_chance(sql, 80) ? " = $c" : " $o $c");
}
