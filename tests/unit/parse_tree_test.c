/* The trees that the parser builds. */
#include "ast/statement.h"
#include "grammar/parse.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static struct arena arena;
static struct diag diag;

/* Each of these frees the tree before. */
static struct slice start(const char *sql)
{
    arena_reset(&arena);
    diag_clear(&diag);
    return slice_of(sql, strlen(sql));
}

static struct ast_statement *statement_of(const char *sql)
{
    struct ast_statement *statement;
    size_t used;
    if (parse_statement(&arena, &diag, start(sql), &statement, &used) != STATUS_OK)
        UNIT_ASSERT_TEXT(diag.conditions[0].message, sql);
    CU_ASSERT_PTR_NOT_NULL_FATAL(statement);
    return statement;
}

static struct ast_expr *expr_of(const char *sql)
{
    struct ast_expr *expr = NULL;
    if (parse_expression(&arena, &diag, start(sql), &expr) != STATUS_OK)
        UNIT_ASSERT_TEXT(diag.conditions[0].message, sql);
    CU_ASSERT_PTR_NOT_NULL_FATAL(expr);
    return expr;
}

/* As name(arg arg ...). */
static const char *show(const struct ast_expr *expr)
{
    static const char *const kinds[] = {
        [AST_PARAMETER] = "?",     [AST_CAST] = "cast",
        [AST_ROW] = "row",         [AST_COMPARE] = "compare",
        [AST_AND] = "and",         [AST_OR] = "or",
        [AST_NOT] = "not",         [AST_IS_NULL] = "null",
        [AST_IS_TRUE] = "true",    [AST_IS_DISTINCT] = "distinct",
        [AST_BETWEEN] = "between", [AST_IN_LIST] = "in",
        [AST_CASE] = "case",       [AST_SIMPLE_CASE] = "switch",
        [AST_SUBQUERY] = "query",  [AST_EXISTS] = "exists",
        [AST_ANY] = "any",         [AST_ALL] = "all",
    };
    if (expr->kind == AST_COLUMN)
        return expr->column.name;
    if (expr->kind == AST_LITERAL)
        return arena_strdup(&arena, expr->literal.value.is_null
                                        ? "NULL"
                                        : value_quote(&expr->literal.type, &expr->literal.value).text);
    const char *text =
        arena_printf(&arena, "%s(", expr->kind == AST_CALL ? expr->call.name : kinds[expr->kind]);
    for (int i = 0; i < expr->arg_count; i++)
        text = arena_printf(&arena, "%s%s%s", text, i == 0 ? "" : " ", show(expr->args[i]));
    return arena_printf(&arena, "%s)", text);
}

static void expressions_have_their_shape(void)
{
    static const char *const examples[][2] = {
        { "a + b * c - d", "-(+(A *(B C)) D)" },
        { "-a ** b ** -2", "**(-(A) **(B -2))" },
        { "a || b + 1 % 2", "||(A +(B MOD(1 2)))" },
        { "a or b and not c = 1 and d or e", "or(A and(B not(compare(C 1)) D) E)" },
        { "a not between 1 and 2 and b", "and(not(between(A 1 2)) B)" },
        { "not a = b is not true", "not(not(true(compare(A B))))" },
        { "a is not distinct from b + 1", "not(distinct(A +(B 1)))" },
        { "(a, b) is not null", "and(not(null(A)) not(null(B)))" },
        { "a not like 'it''s' escape '!'", "not(LIKE(A 'it''s' '!'))" },
        { "a in (1, (select 1))", "in(A 1 query())" },
        { "(a, b) not in ((select 1, 2))", "not(any(row(A B)))" },
        { "a > all (select 1) or exists (values (1))", "or(all(A) exists())" },
        { "case when a then 1 end", "case(A 1 NULL)" },
        { "case end when 1 then end else end end", "switch(END 1 END END)" },
        { "substring(s from 1 for n) || substring(s, 2)", "||(SUBSTRING(S 1 N) SUBSTRING(S 2))" },
        { "position(position in s)", "POSITION(POSITION S)" },
        { "trim(leading 'x' from trim(trailing from trim(c from s)))", "LTRIM(RTRIM(TRIM(S C)) 'x')" },
        { "extract(year from year)", "YEAR(YEAR)" },
        { "dateformat(dateadd(day, day, d), default)", "DATEFORMAT(DATEADD('DAY' DAY D) 'DEFAULT')" },
        { "translate(s using ucs2toutf8)", "TRANSLATE(S 'UCS2TOUTF8')" },
        { "current(3) - current_date", "-(CURRENT_TIMESTAMP(3) CURRENT_DATE())" },
        { "insert(left(left, 1), 1, 0, \"a\"\"b  \")", "INSERT(LEFT(LEFT 1) 1 0 a\"b)" },
        { "interval - 1", "-(INTERVAL 1)" },
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        UNIT_ASSERT_TEXT(show(expr_of(examples[i][0])), examples[i][1]);
}

static void literals_are_typed_values(void)
{
    CU_ASSERT(expr_of("interval -'2' second")->literal.value.exact == -2000000);
    CU_ASSERT(expr_of("interval '2-7' year to month")->literal.value.exact == 31);
    CU_ASSERT_EQUAL(expr_of("date '2026-01-31'")->literal.type.kind, TYPE_DATE);
    CU_ASSERT(expr_of("- 1.50")->literal.value.exact == -150);
    CU_ASSERT(slice_equal(expr_of("x'00 fF'")->literal.value.bytes, slice_of("\0\xFF", 2)));
}

static void types_are_as_declared(void)
{
    static const char *const examples[][2] = {
        { "bigint", "largeint" },
        { "numeric(9)", "numeric(9, 0) signed" },
        { "decimal", "numeric" },
        { "pic s9(4) v99 comp", "numeric(6, 2)" },
        { "picture 99 display", "decimal(2) unsigned" },
        { "pic x(3)x upshift", "char(4) character set ucs2 upshift collate default" },
        { "national character varying(5)", "varchar(5)" },
        { "varchar", "text" },
        { "float(22)", "double precision" },
        { "timestamp without time zone", "timestamp(6)" },
        { "interval second", "interval second(2, 6)" },
        { "interval day to second", "interval day(2) to second(6)" },
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct type_name names[2];
        for (int j = 0; j < 2; j++) {
            char sql[100];
            snprintf(sql, sizeof sql, "cast(a as %s)", examples[i][j]);
            names[j] = type_name(&expr_of(sql)->cast);
        }
        UNIT_ASSERT_TEXT(names[0].text, names[1].text);
    }
    UNIT_ASSERT_TEXT(type_name(&expr_of("cast(a as pic 9(7)v99 comp)")->cast).text, "NUMERIC(9, 2) UNSIGNED");
}

static void a_statement_ends_at_its_semicolon(void)
{
    struct ast_statement *statement;
    size_t used;
    CU_ASSERT_EQUAL_FATAL(parse_statement(&arena, &diag, start(" commit work ; \xFF'"), &statement, &used),
                          STATUS_OK);
    CU_ASSERT_EQUAL(statement->kind, AST_STATEMENT_COMMIT);
    CU_ASSERT(statement->span.offset == 1 && statement->span.length == 11 && used == 14);
    CU_ASSERT_EQUAL(parse_statement(&arena, &diag, start("/**/;commit"), &statement, &used), STATUS_OK);
    CU_ASSERT(statement == NULL && used == 5);
}

static void parameters_are_numbered_as_they_appear(void)
{
    const struct ast_statement *statement = statement_of("values (?b, ?, :from, :b, ?B, ?)");
    static const int numbers[] = { 0, 1, 2, 0, 3, 4 };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        CU_ASSERT_EQUAL(statement->query->values.rows[0].items[i]->parameter, numbers[i]);
    CU_ASSERT_EQUAL_FATAL(statement->parameter_count, 5);
    UNIT_ASSERT_TEXT(statement->parameter_names[1], NULL);
    UNIT_ASSERT_TEXT(statement->parameter_names[2], "from");
}

static void a_dequeue_keeps_every_clause(void)
{
    const struct ast_query *query =
        statement_of(
            "select [first 2] * from (delete from stream(c.s.q) after last row set on rollback "
            "(n, m) = (n + 1, 0) where n < 3 skip conflict access ordered per (k) return old.*, n x) "
            "as q (a, b) order by a desc nulls last")
            ->query;
    UNIT_ASSERT_TEXT(show(query->select.first), "2");
    CU_ASSERT(query->order_by.items[0].descending && query->order_by.items[0].nulls == AST_NULLS_LAST);
    const struct ast_table *from = query->select.from;
    CU_ASSERT_FATAL(from->kind == AST_TABLE_EMBEDDED && from->columns.count == 2);
    const struct ast_change *change = from->change;
    CU_ASSERT(change->kind == AST_DELETE && change->access == AST_ACCESS_SKIP_CONFLICT);
    CU_ASSERT(change->target->is_stream && change->target->after_last_row);
    UNIT_ASSERT_TEXT(change->target->name.catalog, "C");
    CU_ASSERT_EQUAL_FATAL(change->on_rollback.count, 2);
    UNIT_ASSERT_TEXT(change->on_rollback.items[1].columns.items[0].text, "M");
    UNIT_ASSERT_TEXT(show(change->where), "compare(N 3)");
    UNIT_ASSERT_TEXT(change->groups->columns.items[0].text, "K");
    UNIT_ASSERT_TEXT(change->returning.items[0].star.object, "OLD");
    UNIT_ASSERT_TEXT(change->returning.items[1].alias.text, "X");
}

static void set_operations_are_flat_and_intersect_binds_tighter(void)
{
    const struct ast_query *query =
        statement_of("table a union table b union table c intersect table d union all table e limit 1")
            ->query;
    CU_ASSERT_FATAL(query->kind == AST_QUERY_SET && query->set.all && query->set.count == 2);
    CU_ASSERT_PTR_NOT_NULL(query->limit);
    const struct ast_set *first = &query->set.arms[0]->set;
    CU_ASSERT_FATAL(first->kind == AST_UNION && !first->all && first->count == 3);
    CU_ASSERT_EQUAL(first->arms[2]->set.kind, AST_INTERSECT);
}

static void clauses_outside_parentheses_apply_to_the_result(void)
{
    CU_ASSERT_EQUAL(statement_of("(table t limit 3) order by 1")->query->kind, AST_QUERY_NESTED);
    CU_ASSERT_EQUAL(statement_of("(table t order by 1) limit 3")->query->order_by.count, 1);
    CU_ASSERT_EQUAL(statement_of("(table t union table u limit 1) union table v")->query->set.count, 2);
}

static void access_options_stand_before_or_after_order_by(void)
{
    static const char *const examples[] = {
        "select a from t serializable access in share mode order by a for update of a",
        "select a from t where a in share mode order by a for repeatable read access for update",
        "select a from t order by a in share mode limit 1 for serializable access for update",
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const struct ast_statement *statement = statement_of(examples[i]);
        CU_ASSERT_EQUAL(statement->query->access, AST_ACCESS_SERIALIZABLE);
        CU_ASSERT_EQUAL(statement->query->lock_mode, AST_LOCK_SHARE);
        CU_ASSERT_EQUAL(statement->query->cursor->use, AST_CURSOR_UPDATE);
        CU_ASSERT_PTR_NULL(statement->query->select.from->alias.text);
    }
}

static void joins_bind_tighter_than_commas(void)
{
    const struct ast_table *from =
        statement_of("select * from a, b left join c join d using (k) on x natural full join e")
            ->query->select.from;
    CU_ASSERT_FATAL(from->table_count == 5 && from->join.kind == AST_JOIN_CROSS);
    const struct ast_join *full = &from->join.right->join;
    CU_ASSERT_FATAL(full->kind == AST_JOIN_FULL && full->natural);
    CU_ASSERT_FATAL(full->left->join.kind == AST_JOIN_LEFT && full->left->join.on != NULL);
    CU_ASSERT_EQUAL(full->left->join.right->join.using.count, 1);
}

static void definitions_keep_the_text_that_the_catalog_stores(void)
{
    const struct ast_elements *elements =
        &statement_of("create table t (a int default (1 + 2) * -3 not null not droppable primary key desc, "
                      "constraint c check ( (a) in (1, 2) /* c */))")
             ->definition->table.elements;
    UNIT_ASSERT_TEXT(elements->columns[0].default_value.sql, "(1 + 2) * -3");
    CU_ASSERT_EQUAL_FATAL(elements->constraints.count, 3);
    const struct ast_constraint *constraints = elements->constraints.items;
    CU_ASSERT(constraints[0].kind == AST_NOT_NULL && constraints[0].droppable == AST_NOT_DROPPABLE);
    CU_ASSERT(constraints[1].kind == AST_PRIMARY_KEY && constraints[1].key.parts[0].descending);
    UNIT_ASSERT_TEXT(constraints[1].key.parts[0].column.text, "A");
    UNIT_ASSERT_TEXT(constraints[2].name.object, "C");
    UNIT_ASSERT_TEXT(constraints[2].check.sql, "(a) in (1, 2)");

    static const char text[] = "with w as (values (1)) (table w) union select 2 order by 1 browse access";
    UNIT_ASSERT_TEXT(
        statement_of("create view v as with w as (values (1)) (table w) union select 2 order by 1 "
                     "browse access with check option")
            ->definition->view.sql,
        text);
    struct ast_query *query;
    CU_ASSERT_EQUAL_FATAL(parse_query(&arena, &diag, start(text), &query), STATUS_OK);
    CU_ASSERT(query->with.count == 1 && query->access == AST_ACCESS_READ_UNCOMMITTED);
}

static void control_statements_keep_their_values(void)
{
    const struct ast_statement *statement = statement_of("set schema 'c.\"s\"'");
    UNIT_ASSERT_TEXT(statement->name.catalog, "C");
    UNIT_ASSERT_TEXT(statement->name.schema, "s");
    statement = statement_of("set table * stream timeout -1");
    CU_ASSERT(statement->timeout.is_stream && statement->timeout.value->literal.value.exact == -1);
    statement = statement_of("cqd timeout '20'");
    UNIT_ASSERT_TEXT(statement->control.attribute.text, "TIMEOUT");
    UNIT_ASSERT_TEXT(statement->control.value, "20");
    statement = statement_of("set transaction isolation level repeatable read, read only");
    CU_ASSERT(statement->transaction.isolation == AST_ACCESS_SERIALIZABLE &&
              statement->transaction.read_only == AST_ON);
    UNIT_ASSERT_TEXT(statement_of("rollback work to savepoint")->savepoint.text, "SAVEPOINT");
}

UNIT_SUITE(UNIT_CASE(expressions_have_their_shape), UNIT_CASE(literals_are_typed_values),
           UNIT_CASE(types_are_as_declared), UNIT_CASE(a_statement_ends_at_its_semicolon),
           UNIT_CASE(parameters_are_numbered_as_they_appear), UNIT_CASE(a_dequeue_keeps_every_clause),
           UNIT_CASE(set_operations_are_flat_and_intersect_binds_tighter),
           UNIT_CASE(clauses_outside_parentheses_apply_to_the_result),
           UNIT_CASE(access_options_stand_before_or_after_order_by),
           UNIT_CASE(joins_bind_tighter_than_commas),
           UNIT_CASE(definitions_keep_the_text_that_the_catalog_stores),
           UNIT_CASE(control_statements_keep_their_values))
