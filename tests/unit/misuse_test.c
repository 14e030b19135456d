/* Every public call, used wrongly, gives an error or an empty answer, and leaves the connection usable. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "mxengine.h"
#include "tests/unit/unit.h"

enum {
    NO_CURRENT_ROW = -8013,
    PARAM_UNSET = -15016
};

static mx_conn *conn;

/* Whether the diagnostics hold this error, with these words. They are cleared,
 * so that none is heard twice. */
static bool says(int code, const char *words)
{
    const mx_condition *error = mx_condition_at(conn, 0);
    bool is_said = error != NULL && error->code == code && strstr(error->message, words) != NULL &&
                   strcmp(mx_sqlstate(conn), "00000") != 0;
    mx_exec(conn, "");
    return is_said;
}

#define ASSERT_FAILS(call, code, words) CU_ASSERT((call) == (code) && says(code, words))
#define ASSERT_MISUSE(call, words) ASSERT_FAILS(call, MX_MISUSE, words)

static void connect_to(const char *directory)
{
    CU_ASSERT_EQUAL_FATAL(mx_open(directory, "durability=write", &conn), MX_OK);
    CU_ASSERT_EQUAL_FATAL(mx_exec(conn, "CREATE TABLE t (n INT); INSERT INTO t VALUES (7)"), MX_OK);
}

static mx_stmt *prepared(const char *sql)
{
    mx_stmt *stmt;
    CU_ASSERT_EQUAL_FATAL(mx_prepare(conn, sql, 0, &stmt), MX_OK);
    return stmt;
}

static mx_stmt *on_its_row(const char *sql)
{
    mx_stmt *query = prepared(sql);
    CU_ASSERT_FATAL(mx_execute(query) == MX_OK && mx_fetch(query) == MX_OK);
    return query;
}

static void check_and_close(void)
{
    CU_ASSERT_EQUAL(mx_column_int64(on_its_row("SELECT SUM(n) FROM t"), 0), 7);
    CU_ASSERT_EQUAL(mx_close(conn), MX_OK);
}

/* What a connection that is NULL and one that failed to open have in common. */
static void assert_is_unusable(mx_conn *unusable)
{
    mx_stmt *stmt = (mx_stmt *)&stmt;
    int descriptor = 0;
    CU_ASSERT_EQUAL(mx_exec(unusable, "SELECT 1"), MX_MISUSE);
    CU_ASSERT(mx_prepare(unusable, "SELECT 1", 0, &stmt) == MX_MISUSE && stmt == NULL);
    CU_ASSERT(mx_poll_descriptor(unusable, &descriptor) == MX_MISUSE && descriptor == -1);
    CU_ASSERT_EQUAL(mx_abort_transaction(unusable), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_backup(unusable, "copy"), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_check(unusable, NULL, NULL), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_set_progress(unusable, NULL, NULL), MX_MISUSE);
    mx_cancel(unusable);
    mx_withdraw_cancel(unusable);
    CU_ASSERT_PTR_NULL(mx_directory(unusable));
    CU_ASSERT_EQUAL(mx_transaction_state(unusable), MX_TRANSACTION_NONE);
    CU_ASSERT(mx_rows_taken(unusable) == 0 && mx_rows_returned(unusable) == 0);
    CU_ASSERT(mx_row_count(unusable) == 0 && mx_last_syskey(unusable) == 0);
}

static void a_null_connection(void)
{
    CU_ASSERT_EQUAL(mx_open("unmade", NULL, NULL), MX_MISUSE);
    assert_is_unusable(NULL);
    CU_ASSERT(mx_condition_count(NULL) == 0 && mx_condition_at(NULL, 0) == NULL);
    UNIT_ASSERT_TEXT(mx_sqlstate(NULL), "HY001");
    UNIT_ASSERT_TEXT(mx_error_message(NULL), "Out of memory.");
    CU_ASSERT_PTR_NULL(mx_setting(NULL, "TIMEOUT", NULL));
    CU_ASSERT_EQUAL(mx_close(NULL), MX_OK);
}

static void a_connection_that_failed_to_open(void)
{
    static const struct {
        const char *directory;
        const char *options;
        int code;
    } cases[] = { { "", NULL, -8563 },
                  { "unmade", "colour=red", -2050 },
                  { "unmade", "timeout=soon", -2055 } };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ASSERT_FAILS(mx_open(cases[i].directory, cases[i].options, &conn), cases[i].code, "");
        assert_is_unusable(conn);
        CU_ASSERT(says(MX_MISUSE, "failed to open"));
        UNIT_ASSERT_TEXT(mx_setting(conn, "SCHEMA", NULL), "PUBLIC");
        CU_ASSERT_EQUAL(mx_close(conn), MX_OK);
    }
}

static void a_null_statement(void)
{
    int count = 1;
    size_t length = 1;
    CU_ASSERT(mx_execute(NULL) == MX_MISUSE && mx_close_cursor(NULL) == MX_MISUSE);
    CU_ASSERT(mx_fetch(NULL) == MX_MISUSE && mx_try_fetch(NULL) == MX_MISUSE);
    CU_ASSERT_EQUAL(mx_set_cursor_name(NULL, "c"), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_set_acknowledgement(NULL, 1, NULL, NULL), MX_MISUSE);
    CU_ASSERT(mx_bind_null(NULL, 0) == MX_MISUSE && mx_bind_int64(NULL, 0, 1) == MX_MISUSE);
    CU_ASSERT_EQUAL(mx_bind_double(NULL, 0, 1), MX_MISUSE);
    CU_ASSERT(mx_bind_text(NULL, 0, "a", 1) == MX_MISUSE && mx_bind_blob(NULL, 0, "a", 1) == MX_MISUSE);
    CU_ASSERT_EQUAL(mx_execute_rows(NULL, NULL, 0, 1), MX_MISUSE);
    CU_ASSERT(mx_fetch_rows(NULL, NULL, 0, 1, &count) == MX_MISUSE && count == 0);
    CU_ASSERT_EQUAL(mx_try_fetch_rows(NULL, NULL, 0, 1, NULL), MX_MISUSE);
    CU_ASSERT(mx_statement_kind(NULL) == MX_STATEMENT_OTHER && mx_statement_traits(NULL) == 0);
    CU_ASSERT(mx_param_count(NULL) == 0 && mx_param_index(NULL, "a") == -1);
    CU_ASSERT(mx_param_name(NULL, 0) == NULL && mx_param_type(NULL, 0) == NULL);
    CU_ASSERT(mx_column_count(NULL) == 0 && mx_column_type(NULL, 0) == NULL);
    CU_ASSERT(mx_column_name(NULL, 0) == NULL && mx_column_heading(NULL, 0) == NULL);
    CU_ASSERT(!mx_column_is_null(NULL, 0) && mx_column_int64(NULL, 0) == 0 && mx_column_double(NULL, 0) == 0);
    CU_ASSERT(mx_column_text(NULL, 0, &length) == NULL && length == 0);
    CU_ASSERT_PTR_NULL(mx_column_blob(NULL, 0, NULL));
    CU_ASSERT_EQUAL(mx_free(NULL), MX_OK);
}

static void null_pointers_and_bad_flags(void)
{
    connect_to("pointers");
    mx_stmt *stmt;
    ASSERT_MISUSE(mx_exec(conn, NULL), "NULL pointer");
    ASSERT_MISUSE(mx_prepare(conn, NULL, 0, &stmt), "NULL pointer");
    ASSERT_MISUSE(mx_prepare(conn, "SELECT 1", 0, NULL), "NULL pointer");
    ASSERT_MISUSE(mx_prepare(conn, "SELECT 1", 6, &stmt), "flags");
    ASSERT_FAILS(mx_prepare(conn, " ; -- nothing", 0, &stmt), MX_SYNTAX_ERROR, "no statement");
    ASSERT_FAILS(mx_prepare(conn, "SELECT 1; SELECT 2", 0, &stmt), MX_SYNTAX_ERROR, "second");
    ASSERT_MISUSE(mx_poll_descriptor(conn, NULL), "NULL pointer");
    ASSERT_MISUSE(mx_exec(conn, "SELECT * FROM (DELETE FROM t) AS d"), "discards rows");
    CU_ASSERT(mx_setting(conn, NULL, NULL) == NULL && mx_setting(conn, "colour", NULL) == NULL);

    stmt = prepared("SELECT n FROM t WHERE n = ?a");
    CU_ASSERT_EQUAL(mx_param_index(stmt, NULL), -1);
    ASSERT_MISUSE(mx_set_cursor_name(stmt, NULL), "NULL pointer");
    ASSERT_FAILS(mx_set_cursor_name(stmt, ""), MX_SYNTAX_ERROR, "cannot name");
    ASSERT_FAILS(mx_set_cursor_name(stmt, "c; DELETE FROM t"), MX_SYNTAX_ERROR, "cannot name");
    ASSERT_FAILS(mx_set_cursor_name(stmt, "c;"), MX_SYNTAX_ERROR, "cannot name");
    CU_ASSERT_EQUAL(mx_set_cursor_name(stmt, "c"), MX_OK);
    ASSERT_MISUSE(mx_set_cursor_name(prepared("SELECT 1"), "C"), "already");
    check_and_close();
}

static void indexes_out_of_range(void)
{
    static const int bad[] = { INT_MIN, -1, 1, INT_MAX };
    connect_to("indexes");
    mx_stmt *insert = prepared("INSERT INTO t VALUES (?a)");
    mx_stmt *query = on_its_row("SELECT n FROM t");
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        ASSERT_MISUSE(mx_bind_null(insert, bad[i]), "no parameter");
        ASSERT_MISUSE(mx_bind_int64(insert, bad[i], 1), "no parameter");
        ASSERT_MISUSE(mx_bind_double(insert, bad[i], 1), "no parameter");
        ASSERT_MISUSE(mx_bind_text(insert, bad[i], "1", 1), "no parameter");
        ASSERT_MISUSE(mx_bind_blob(insert, bad[i], "1", 1), "no parameter");
        CU_ASSERT(mx_param_name(insert, bad[i]) == NULL && mx_param_type(insert, bad[i]) == NULL);
        CU_ASSERT(mx_column_name(query, bad[i]) == NULL && mx_column_heading(query, bad[i]) == NULL);
        CU_ASSERT_PTR_NULL(mx_column_type(query, bad[i]));
        CU_ASSERT(!mx_column_is_null(query, bad[i]) && says(MX_MISUSE, "no column"));
        CU_ASSERT(mx_column_int64(query, bad[i]) == 0 && says(MX_MISUSE, "no column"));
        CU_ASSERT(mx_column_double(query, bad[i]) == 0 && says(MX_MISUSE, "no column"));
        CU_ASSERT(mx_column_blob(query, bad[i], NULL) == NULL && says(MX_MISUSE, "no column"));
        CU_ASSERT(mx_column_text(query, bad[i], NULL) == NULL && mx_condition_at(conn, bad[i]) == NULL);
    }
    CU_ASSERT_EQUAL(mx_column_int64(query, 0), 7);
    check_and_close();
}

static void calls_that_take_no_handle(void)
{
    static const int beyond[] = { INT_MIN, -1, INT_MAX };
    for (size_t i = 0; i < sizeof beyond / sizeof beyond[0]; i++) {
        CU_ASSERT(mx_setting_name(beyond[i]) == NULL && mx_function_name(beyond[i]) == NULL);
        CU_ASSERT(mx_keyword(beyond[i], NULL) == NULL && mx_error_summary(beyond[i], NULL, NULL) == NULL);
    }
    CU_ASSERT_EQUAL(mx_split_statement(NULL, 5, &(mx_split){ 0 }), MX_SPLIT_EMPTY);
    CU_ASSERT_EQUAL(mx_split_statement("a;", 2, NULL), MX_SPLIT_EMPTY);
    CU_ASSERT_NOT_EQUAL(mx_split_statement("a;", 2, &(mx_split){ 99, 99, UINT_MAX, UINT_MAX }),
                        MX_SPLIT_COMPLETE);
}

static void assert_has_no_row(mx_stmt *query)
{
    CU_ASSERT(!mx_column_is_null(query, 0) && says(NO_CURRENT_ROW, "not on a row"));
    CU_ASSERT(mx_column_int64(query, 0) == 0 && says(NO_CURRENT_ROW, "not on a row"));
    CU_ASSERT(mx_column_double(query, 0) == 0 && says(NO_CURRENT_ROW, "not on a row"));
    CU_ASSERT(mx_column_text(query, 0, NULL) == NULL && says(NO_CURRENT_ROW, "not on a row"));
    CU_ASSERT(mx_column_blob(query, 0, NULL) == NULL && says(NO_CURRENT_ROW, "not on a row"));
}

static void assert_cannot_fetch(mx_stmt *stmt, const char *words)
{
    int count;
    mx_array unwanted = { .kind = MX_ARRAY_NONE };
    ASSERT_FAILS(mx_fetch(stmt), MX_CURSOR_CLOSED, words);
    ASSERT_FAILS(mx_try_fetch(stmt), MX_CURSOR_CLOSED, words);
    ASSERT_FAILS(mx_fetch_rows(stmt, &unwanted, mx_column_count(stmt), 2, &count), MX_CURSOR_CLOSED, words);
    CU_ASSERT_EQUAL(mx_close_cursor(stmt), MX_OK);
}

static void calls_out_of_order(void)
{
    static const char *const queries[] = { "SELECT n FROM t", "UPDATE t SET n = n RETURNING n",
                                           "SELECT n FROM (UPDATE t SET n = n) AS u" };
    connect_to("order");
    for (size_t i = 0; i < sizeof queries / sizeof queries[0]; i++) {
        mx_stmt *query = prepared(queries[i]);
        assert_cannot_fetch(query, "not open");
        assert_has_no_row(query);
        CU_ASSERT_EQUAL(mx_execute(query), MX_OK);
        assert_has_no_row(query);
        CU_ASSERT_EQUAL(mx_fetch(query), MX_OK);
        CU_ASSERT_EQUAL(mx_fetch(query), MX_NO_DATA);
        CU_ASSERT_EQUAL(mx_fetch(query), MX_NO_DATA);
        assert_has_no_row(query);
        CU_ASSERT(mx_execute(query) == MX_OK && mx_fetch(query) == MX_OK && mx_close_cursor(query) == MX_OK);
        assert_has_no_row(query);
        assert_cannot_fetch(query, "not open");
        CU_ASSERT(mx_exec(conn, "BEGIN") == MX_OK && mx_execute(query) == MX_OK && mx_fetch(query) == MX_OK);
        CU_ASSERT_EQUAL(mx_exec(conn, "ROLLBACK"), MX_OK);
        assert_has_no_row(query);
        assert_cannot_fetch(query, "not open");
    }
    assert_cannot_fetch(prepared("DELETE FROM t"), "no rows");
    assert_cannot_fetch(prepared("DROP TABLE t"), "no rows");
    assert_cannot_fetch(prepared("COMMIT"), "no rows");
    check_and_close();
}

static void unbound_parameters_and_bad_values(void)
{
    connect_to("parameters");
    ASSERT_FAILS(mx_execute(prepared("SELECT n FROM t WHERE n = :wanted")), PARAM_UNSET, "?wanted");
    ASSERT_FAILS(mx_execute(prepared("SET TABLE t TIMEOUT ?")), PARAM_UNSET, "index 0");
    ASSERT_FAILS(mx_exec(conn, "DELETE FROM t WHERE n = ?"), PARAM_UNSET, "index 0");

    mx_stmt *insert = prepared("INSERT INTO t VALUES (?)");
    ASSERT_FAILS(mx_execute(insert), PARAM_UNSET, "index 0");
    CU_ASSERT_EQUAL(mx_bind_int64(insert, 0, 1), MX_OK);
    ASSERT_MISUSE(mx_bind_text(insert, 0, NULL, 1), "NULL pointer");
    ASSERT_MISUSE(mx_bind_blob(insert, 0, NULL, 1), "NULL pointer");
    ASSERT_FAILS(mx_bind_text(insert, 0, "1", SIZE_MAX), -3243, "limit");
    ASSERT_FAILS(mx_bind_blob(insert, 0, "1", SIZE_MAX), -3243, "limit");
    ASSERT_FAILS(mx_bind_text(insert, 0, "\xFF", 1), -8433, "UTF-8");
    ASSERT_FAILS(mx_bind_text(insert, 0, NULL, 0), -8413, "index 0");
    ASSERT_FAILS(mx_bind_blob(insert, 0, NULL, 0), -15015, "index 0");
    ASSERT_FAILS(mx_bind_double(insert, 0, NAN), -8411, "no value");
    ASSERT_FAILS(mx_bind_int64(insert, 0, INT64_MIN), -8411, "index 0");
    ASSERT_FAILS(mx_execute(insert), PARAM_UNSET, "index 0");
    check_and_close();
}

static void getters_of_the_wrong_type(void)
{
    connect_to("getters");
    mx_stmt *query = on_its_row("SELECT 'a', 1e300");
    CU_ASSERT(mx_column_int64(query, 0) == 0 && says(-4035, "not a number"));
    CU_ASSERT(mx_column_double(query, 0) == 0 && says(-4035, "not a number"));
    CU_ASSERT(mx_column_int64(query, 1) == 0 && says(-8411, "LARGEINT"));
    CU_ASSERT(mx_column_blob(query, 1, NULL) == NULL && says(-4035, "not a BLOB"));
    check_and_close();
}

static void bad_rowsets(void)
{
    connect_to("rowsets");
    int count;
    const char *pointers[] = { NULL };
    mx_array numbers = { .kind = MX_ARRAY_INT32, .values = (int32_t[]){ 1 } };
    mx_array bad_arrays[] = { { .kind = MX_ARRAY_INT32 },
                              { .kind = MX_ARRAY_BLOB, .values = pointers },
                              { .kind = MX_ARRAY_BLOB, .values = pointers } };
    memset(&bad_arrays[2].kind, 0xFF, sizeof bad_arrays[2].kind);
    mx_stmt *insert = prepared("INSERT INTO t VALUES (?)");
    mx_stmt *query = prepared("SELECT n FROM t");
    CU_ASSERT_EQUAL(mx_execute(query), MX_OK);
    for (size_t i = 0; i < sizeof bad_arrays / sizeof bad_arrays[0]; i++) {
        ASSERT_MISUSE(mx_execute_rows(insert, &bad_arrays[i], 1, 1), "Array 0");
        ASSERT_MISUSE(mx_fetch_rows(query, &bad_arrays[i], 1, 1, &count), "Array 0");
    }
    ASSERT_FAILS(mx_execute_rows(insert, &(mx_array){ .kind = MX_ARRAY_NONE }, 1, 1), PARAM_UNSET, "index 0");
    ASSERT_MISUSE(mx_execute_rows(insert, &(mx_array){ .kind = MX_ARRAY_TEXT, .values = pointers }, 1, 1),
                  "NULL pointer");
    ASSERT_MISUSE(mx_execute_rows(insert, NULL, 1, 1), "NULL");
    ASSERT_MISUSE(mx_execute_rows(insert, &numbers, 2, 1), "2 array");
    ASSERT_MISUSE(mx_execute_rows(insert, &numbers, 1, -1), "-1 rows");
    ASSERT_MISUSE(mx_execute_rows(query, NULL, 0, 1), "Only an INSERT");
    ASSERT_MISUSE(mx_execute_rows(prepared("COMMIT"), NULL, 0, 1), "Only an INSERT");
    ASSERT_MISUSE(mx_fetch_rows(query, NULL, 1, 1, &count), "NULL");
    ASSERT_MISUSE(mx_fetch_rows(query, &numbers, -1, 1, &count), "-1 array");
    ASSERT_MISUSE(mx_try_fetch_rows(query, &numbers, 1, 0, &count), "0 rows");
    ASSERT_MISUSE(mx_try_fetch_rows(query, &numbers, 1, 1, NULL), "NULL");
    CU_ASSERT(mx_fetch_rows(query, &numbers, 1, 1, &count) == MX_OK && count == 1);
    check_and_close();
}

static void care_of_the_data(void)
{
    CU_ASSERT_EQUAL(mx_open_existing("care", NULL, NULL), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_open_existing("care", NULL, &conn), -8563);
    assert_is_unusable(conn);
    mx_close(conn);
    connect_to("care");
    ASSERT_MISUSE(mx_backup(conn, NULL), "NULL");
    ASSERT_FAILS(mx_backup(conn, ""), -8563, "empty");
    CU_ASSERT(mx_set_progress(conn, NULL, NULL) == MX_OK && mx_exec(conn, "BEGIN WORK") == MX_OK);
    ASSERT_FAILS(mx_check(conn, NULL, NULL), -8603, "inside a transaction");
    check_and_close();
}

UNIT_SUITE(UNIT_CASE(a_null_connection), UNIT_CASE(a_connection_that_failed_to_open),
           UNIT_CASE(a_null_statement), UNIT_CASE(null_pointers_and_bad_flags),
           UNIT_CASE(indexes_out_of_range), UNIT_CASE(calls_that_take_no_handle),
           UNIT_CASE(calls_out_of_order), UNIT_CASE(unbound_parameters_and_bad_values),
           UNIT_CASE(getters_of_the_wrong_type), UNIT_CASE(bad_rowsets), UNIT_CASE(care_of_the_data))
