/* Statements as large as programs generate them work, and larger ones are refused by name. All run in a
 * thread with the stack that the manual asks for, and in a process of at most 2,000,000 KiB. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "tests/unit/connect.h"

/* The sanitizers have larger frames, and reserve terabytes of addresses. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED true
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED false
#endif

enum {
    STACK_BYTES = (IS_SANITIZED ? 8 : 1) * 1024 * 1024,
    ADDRESS_KIB = 2000000,
    MILLION = 1000 * 1000,
    DEEP = LIMIT_NESTING - 5,
    DEEP_QUERIES = LIMIT_QUERY_NESTING - 1,
};

/* In `shape`, each part in braces stands `count` times, with # as 1, 2... and @ as one less. $ is `count`.
 * `outcome` is the first value of the last statement, or words of the error. */
struct example {
    const char *shape;
    int count;
    const char *outcome;
};

static void write_part(struct buffer *sql, const char *part, size_t length, int number)
{
    int status = STATUS_OK;
    for (const char *end = part + length; part < end && status == STATUS_OK;) {
        size_t plain = strcspn(part, "#@${}");
        status =
            plain > 0 ? buffer_append(sql, part, plain) : buffer_printf(sql, "%d", number - (*part == '@'));
        part += plain > 0 ? plain : 1;
    }
    if (status != STATUS_OK)
        CU_FAIL_FATAL("there is no memory for the statement");
}

static void write_out(struct buffer *sql, const struct example *example)
{
    bool is_repeated = false;
    for (const char *part = example->shape; *part != '\0'; is_repeated = !is_repeated) {
        size_t length = strcspn(part, "{}");
        for (int number = is_repeated ? 1 : example->count; number <= example->count; number++)
            write_part(sql, part, length, number);
        part += length + (part[length] != '\0');
    }
    CU_ASSERT_EQUAL_FATAL(buffer_append(sql, "", 1), STATUS_OK);
}

struct trial {
    mx_conn *conn;
    char *sql;
    int code;
    char outcome[512];
};

static void *run_trial(void *context)
{
    struct trial *trial = context;
    char *last = strrchr(trial->sql, ';');
    mx_stmt *stmt = NULL;
    if (last != NULL) {
        *last = '\0';
        trial->code = mx_exec(trial->conn, trial->sql);
    }
    if (trial->code == MX_OK)
        trial->code = mx_prepare(trial->conn, last == NULL ? trial->sql : last + 1, 0, &stmt);
    if (trial->code == MX_OK)
        trial->code = mx_execute(stmt);
    if (trial->code == MX_OK)
        trial->code = mx_fetch(stmt);
    (void)snprintf(trial->outcome, sizeof trial->outcome, "%s",
                   trial->code == MX_OK ? mx_column_text(stmt, 0, NULL) : mx_error_message(trial->conn));
    mx_free(stmt);
    return NULL;
}

static void run_on_small_stack(struct trial *trial)
{
    pthread_attr_t attributes;
    pthread_t thread;
    CU_ASSERT_FATAL(pthread_attr_init(&attributes) == 0 &&
                    pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    CU_ASSERT_FATAL(pthread_create(&thread, &attributes, run_trial, trial) == 0);
    CU_ASSERT(pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
}

static void try_all(const struct example *examples, size_t count, bool are_refused)
{
    struct rlimit addresses = { (rlim_t)ADDRESS_KIB * 1024, (rlim_t)ADDRESS_KIB * 1024 };
    CU_ASSERT(IS_SANITIZED || setrlimit(RLIMIT_AS, &addresses) == 0);
    mx_conn *conn =
        connect_afresh("CREATE TABLE t (a INT PRIMARY KEY, b INT, c TEXT); CREATE INDEX i ON t (b);"
                       "INSERT INTO t VALUES (1, 1, 'x'), (2, 2, 'y')");
    for (const struct example *example = examples; example < examples + count; example++) {
        struct buffer sql = { 0 };
        write_out(&sql, example);
        must_run(conn, "BEGIN");
        struct trial trial = { .conn = conn, .sql = sql.data };
        run_on_small_stack(&trial);
        bool is_right = are_refused ? trial.code < 0 && strstr(trial.outcome, example->outcome) != NULL
                                    : trial.code == MX_OK && strcmp(trial.outcome, example->outcome) == 0;
        UNIT_ASSERT_TEXT(is_right ? example->shape : trial.outcome, example->shape);
        UNIT_ASSERT_TEXT(rows_of(conn, "SELECT MAX(a) FROM t"), "2");
        must_run(conn, "ROLLBACK");
        buffer_free(&sql);
    }
    mx_close(conn);
}

static void long_lists_work(void)
{
    static const struct example examples[] = {
        { "SELECT a FROM t WHERE b IN ({-#, }2)", MILLION, "2" },
        { "SELECT a FROM t WHERE c NOT IN ({'#', }'x')", 100000, "2" },
        { "SELECT a FROM t WHERE (a, b) IN ({(#, 0), }(2, 2))", 10000, "2" },
        { "SELECT a FROM t WHERE {a = -# OR }a = 2", 100000, "2" },
        { "SELECT a FROM t WHERE {a = # AND b = 0 OR }a = 2", 10000, "2" },
        { "SELECT a FROM t WHERE {(a = -# OR b > 1) AND }a > 0", 20000, "2" },
        { "SELECT a FROM t WHERE {a > -# AND }a = 2 OR {b > -# AND }b = 2", 20000, "2" },
        { "SELECT t.a FROM t, t u WHERE {t.a = u.a AND u.a > -# AND }u.b = 2", 20000, "2" },
        { "SELECT a FROM t WHERE {EXISTS (SELECT # FROM t u WHERE u.a = t.a) AND }a = 2", 2000, "2" },
        { "SELECT COUNT(*) FROM (VALUES {(#), }(0)) v", MILLION, "1000001" },
        { "INSERT INTO t VALUES {(-#, #, 'z'), }(0, 0, ''); SELECT COUNT(*) FROM t", 10000, "10003" },
        { "SELECT COUNT(*) FROM ({SELECT # UNION ALL }SELECT 1) v", 100000, "100001" },
        { "SELECT COUNT(*) FROM ({SELECT # UNION }SELECT 1) v", 5000, "5000" },
        { "SELECT a FROM t{ EXCEPT SELECT 2 - #}", 5000, "2" },
        { "SELECT CASE $ {WHEN # THEN -# }END", 100000, "-100000" },
        { "SELECT CASE {WHEN a = -# THEN # }ELSE 0 END FROM t GROUP BY 1", 10000, "0" },
        { "CREATE TABLE w (a INT{, CHECK (a > #)}); SELECT COUNT(*) FROM w", LIMIT_CONSTRAINTS, "0" },
    };
    try_all(examples, COUNT_OF(examples), false);
}

static void the_deepest_statements_fit_the_stack(void)
{
    static const struct example examples[] = {
        { "SELECT {(}7{)}", 4000, "7" },
        { "SELECT 0{ + a} FROM t", DEEP, "995" },
        { "SELECT {ABS(}a{)} FROM t GROUP BY 1", DEEP, "1" },
        { "SELECT {CASE }a{ WHEN 1 THEN 1 END} FROM t", DEEP, "1" },
        { "SELECT {CAST(CAST(}a{ AS TEXT) AS INT)} FROM t", DEEP / 2, "1" },
        { "SELECT {NULLIF(}a{, 7)} FROM t", DEEP, "1" },
        { "SELECT {(}a = 1{) IN (TRUE, NULL)} FROM t", DEEP, "TRUE" },
        { "SELECT {(}a = 1{) BETWEEN TRUE AND TRUE} FROM t", DEEP, "TRUE" },
        { "SELECT a FROM t WHERE {NOT }a = 1", DEEP, "2" },
        { "SELECT a FROM t WHERE {a > 0 AND (b = -# OR (}a = 2{))}", DEEP / 2, "2" },
        { "SELECT a FROM t WHERE {c > '' AND (b = -# OR (}a = 2{))}", DEEP / 2, "2" },
        { "SELECT a FROM t WHERE {(}a = 2{ OR a = -#)}", DEEP, "2" },
        { "{SELECT (}SELECT a{) FROM t WHERE a = 2}", DEEP_QUERIES, "2" },
        { "{SELECT a FROM t WHERE a IN (}SELECT 2{)}", DEEP_QUERIES, "2" },
        { "{SELECT a FROM t WHERE a IN (}SELECT {ABS(ABS(ABS(ABS(ABS(ABS(ABS(}2{)))))))}{)}", DEEP_QUERIES,
          "2" },
        { "{SELECT DISTINCT a FROM (}SELECT a FROM t{) x GROUP BY a ORDER BY 1 DESC LIMIT 5}", DEEP_QUERIES,
          "2" },
        { "SELECT COUNT(*) FROM t t0{ LEFT JOIN t t# ON t#.a = t@.a}", LIMIT_JOINED_TABLES - 1, "2" },
        { "SELECT COUNT(*) FROM t t0{ NATURAL FULL JOIN t t#}", LIMIT_JOINED_TABLES - 1, "2" },
        { "WITH w0 AS (SELECT t0.a FROM t t0{ LEFT JOIN t t# ON t#.a = t@.a}),"
          " w1 AS (SELECT t0.a FROM w0 t0{ LEFT JOIN t t# ON t#.a = t@.a}),"
          " w2 AS (SELECT t0.a FROM w1 t0{ LEFT JOIN t t# ON t#.a = t@.a})"
          " SELECT COUNT(*) FROM w2 t0{ LEFT JOIN t t# ON t#.a = t@.a}",
          DEEP / 4, "2" },
        { "CREATE VIEW v0 AS SELECT a FROM t; {CREATE VIEW v# AS SELECT a FROM v@ WHERE a < # WITH CHECK "
          "OPTION; }"
          "INSERT INTO v$ VALUES (0); SELECT COUNT(*) FROM v$",
          DEEP_QUERIES - 1, "1" },
        { "CREATE TABLE f0 (a INT PRIMARY KEY); INSERT INTO f0 VALUES (1); {CREATE TABLE f# (a INT PRIMARY "
          "KEY"
          " REFERENCES f@ ON DELETE CASCADE); INSERT INTO f# VALUES (1); }DELETE FROM f0; SELECT COUNT(*) "
          "FROM f$",
          200, "0" },
    };
    try_all(examples, COUNT_OF(examples), false);
}

static void deeper_statements_are_refused(void)
{
    static const struct example examples[] = {
        { "SELECT {(}1{)}", MILLION, "more than 1000 deep" },
        { "SELECT 1{+1}", MILLION, "more than 1000 deep" },
        { "SELECT {NOT }TRUE", MILLION, "more than 1000 deep" },
        { "SELECT {- }1", MILLION, "more than 1000 deep" },
        { "SELECT {CASE WHEN TRUE THEN }1{ END}", 100000, "more than 1000 deep" },
        { "SELECT {CAST(}1{ AS INT)}", 100000, "more than 1000 deep" },
        { "{SELECT (}SELECT 1{)}", 100000, "more than 1000 deep" },
        { "{SELECT * FROM (}SELECT 1{) x}", LIMIT_QUERY_NESTING + 1, "more than 100 deep" },
        { "SELECT 1{ UNION SELECT 1 EXCEPT SELECT 1}", 100000, "more than 1000 deep" },
        { "SELECT 1 FROM t{ JOIN t t# ON TRUE}", 100000, "more than 256 tables" },
        { "SELECT (0{, #}) < (0{, #})", 1000, "more than 1000 deep" },
        { "WITH w0 AS (SELECT 1 a){, w# AS (SELECT a FROM w@)} SELECT * FROM w$", 900, "more than 100 deep" },
        { "CREATE VIEW v0 AS SELECT 1 a; {CREATE VIEW v# AS SELECT a FROM v@; }SELECT 1", 200,
          "more than 100 deep" },
    };
    try_all(examples, COUNT_OF(examples), true);
}

/* Each level joins many tables above the level before it, which the statement names last. */
static void try_stacked_joins(int levels, const char *outcome, bool is_refused)
{
    struct buffer shape = { 0 };
    int status = buffer_append_text(
        &shape, "CREATE TABLE o (z INT); INSERT INTO o VALUES (1); WITH w0 AS (SELECT a FROM t"
                " WHERE {ABS(ABS(ABS(}a{)))} = 2)");
    for (int level = 1; level <= levels && status == STATUS_OK; level++)
        status = buffer_printf(&shape, ", w%d AS (SELECT a FROM {o o#, }w%d)", level, level - 1);
    CU_ASSERT_FATAL(status == STATUS_OK && buffer_printf(&shape, " SELECT a FROM w%d", levels) == STATUS_OK);
    try_all(&(struct example){ shape.data, 240, outcome }, 1, is_refused);
    buffer_free(&shape);
}

static void a_plan_deeper_than_its_statement_has_its_own_limit(void)
{
    try_stacked_joins(LIMIT_PLAN_DEPTH / 250, "2", false);
    try_stacked_joins(DEEP_QUERIES / 3, "more than 2000 joins", true);
}

static void statements_that_outgrow_memory_are_refused(void)
{
    static const struct example examples[] = {
        { "SELECT '{xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}'", LIMIT_STATEMENT_BYTES / 32, "longer than 64 MiB" },
        { "SELECT {xxxxxxxx}", MILLION, "128 characters" },
        { "SELECT {99999999}", MILLION, "at most 38" },
        { "SELECT 1 IN ({1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,}1)", LIMIT_STATEMENT_BYTES / 32 - 1, "512 MiB" },
        { "CREATE TABLE w (a INT{, c# INT}); {SELECT * FROM w UNION ALL SELECT * FROM w UNION ALL }SELECT * "
          "FROM w",
          LIMIT_COLUMNS - 1, "512 MiB" },
        { "CREATE TABLE w (a INT{, c# INT}); CREATE VIEW v AS"
          " {SELECT * FROM w UNION ALL SELECT * FROM w UNION ALL }SELECT * FROM w",
          LIMIT_COLUMNS - 1, "512 MiB" },
        { "WITH w0 AS (SELECT 1 a){, w# AS (SELECT a FROM w@ UNION ALL SELECT a FROM w@)} SELECT * FROM w$",
          40, "256 MiB" },
        { "CREATE TABLE w (a INT{, CHECK (a > #)})", LIMIT_CONSTRAINTS + 1, "at most 4000" },
        { "CREATE TABLE w (a INT{, FOREIGN KEY (a) REFERENCES t})", LIMIT_CONSTRAINTS + 1, "at most 4000" },
    };
    try_all(examples, COUNT_OF(examples), true);
}

static void values_that_outgrow_memory_are_refused(void)
{
    static const struct example examples[] = {
        { "SELECT REPEAT('abcd', 1073741824)", 0, "REPEAT would be too long" },
        { "SELECT LPAD('a', 4000000000, 'x')", 0, "LPAD would be too long" },
        { "SELECT SPACE(4000000000)", 0, "SPACE would be too long" },
        { "SELECT REPLACE(REPEAT('x', $), 'x', REPEAT('y', $))", MILLION, "REPLACE would be too long" },
        { "WITH w0 AS (SELECT c FROM t){, w# AS (SELECT c || c AS c FROM w@)} SELECT * FROM w$", 40,
          "|| would be too long" },
        { "SELECT a{, SPACE(60000000 + a)} FROM t", 100, "1024 MiB" },
        { "SELECT a{, CAST(c AS CHAR(16000000))} FROM t", 1000, "1024 MiB" },
        { "SELECT {UPPER(}REPEAT(c, 60000000){)} FROM t", 100, "1024 MiB" },
    };
    try_all(examples, COUNT_OF(examples), true);
}

static void like_is_never_exponential(void)
{
    static const struct example answered[] = {
        { "SELECT REPEAT('a', 1000000) LIKE '{%a}b'", 1000, "FALSE" },
        { "SELECT REPEAT('a', 1000000) LIKE '{%a_}%b%'", 1000, "FALSE" },
        { "SELECT REPEAT('a', 1000000) LIKE '%{a}b%'", 100000, "FALSE" },
        { "SELECT REPEAT('a', 100000) || 'b' LIKE '%{a_}b%'", 50, "TRUE" },
    };
    static const struct example refused[] = {
        { "SELECT REPEAT('a', 2000000) LIKE '%{aaaaaaa_}b%'", 100000, "in vain" },
    };
    try_all(answered, COUNT_OF(answered), false);
    try_all(refused, COUNT_OF(refused), true);
}

UNIT_SUITE(UNIT_CASE(long_lists_work), UNIT_CASE(the_deepest_statements_fit_the_stack),
           UNIT_CASE(deeper_statements_are_refused),
           UNIT_CASE(a_plan_deeper_than_its_statement_has_its_own_limit),
           UNIT_CASE(statements_that_outgrow_memory_are_refused),
           UNIT_CASE(values_that_outgrow_memory_are_refused), UNIT_CASE(like_is_never_exponential))
